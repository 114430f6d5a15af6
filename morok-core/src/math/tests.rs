//! Runs the expansions directly on numbers.

use super::{Emit, bare, expand, expand_cast, expand_narrowing, is_primitive, is_primitive_cast};
use crate::scalar::Alu::{self, *};
use crate::scalar::{Elem, Scalar};

/// Evaluates each primitive as it is emitted, and refuses anything else.
#[derive(Clone, Copy, Debug)]
struct Direct {
    fma: bool,
    fast: bool,
    /// How many operations gave a subnormal float.
    subnormals: usize,
}

const FUSED: Direct = Direct { fma: true, fast: false, subnormals: 0 };
const UNFUSED: Direct = Direct { fma: false, ..FUSED };

impl Emit for Direct {
    type Value = Scalar;

    fn has_fma(&self) -> bool {
        self.fma
    }

    fn fast_math(&self) -> bool {
        self.fast
    }

    fn elem(&self, value: Scalar) -> Elem {
        value.elem
    }

    fn constant(&mut self, value: Scalar) -> Scalar {
        value
    }

    fn alu(&mut self, op: Alu, operands: &[Scalar]) -> Scalar {
        let elem = operands[operands.len() - 1].elem;
        assert!(is_primitive(op, elem) && (self.fma || op != MulAdd), "emitted {op:?} on {elem}");
        assert_eq!(operands.len(), op.arity());
        assert_eq!(operands[0].elem, if op == Select { Elem::Bool } else { elem });
        assert_eq!(operands[operands.len() / 2].elem, elem);
        let result = op.apply(operands);
        let size = if result.elem.is_float() { result.as_float().abs() } else { 0.0 };
        self.subnormals += usize::from(size > 0.0 && size < least_normal(elem));
        result
    }

    fn cast(&mut self, value: Scalar, to: Elem) -> Scalar {
        assert!(is_primitive_cast(value.elem, to), "emitted a cast from {} to {to}", value.elem);
        value.cast(to)
    }

    fn bitcast(&mut self, value: Scalar, to: Elem) -> Scalar {
        assert_eq!(value.elem.bits(), to.bits());
        value.bitcast(to)
    }

    fn patch(&mut self, op: Alu, rare: Scalar, usual: Scalar, operands: &[Scalar]) -> Scalar {
        Select.apply(&[rare, op.apply(operands), usual])
    }
}

impl Direct {
    fn run(mut self, op: Alu, operands: &[Scalar]) -> Scalar {
        expand(&mut self, op, &operands[..op.arity()]).expect("not a primitive")
    }
}

fn least_normal(elem: Elem) -> f64 {
    if elem == Elem::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE }
}

/// Evenly spread bit patterns, from a Weyl sequence.
fn patterns(count: u64) -> impl Iterator<Item = u64> + Clone {
    (1..=count).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// The values at which functions change their behaviour, with both signs.
fn edges(elem: Elem) -> Vec<Scalar> {
    let infinity = Scalar::highest(elem).bits;
    let least_normal = 1 << infinity.trailing_zeros();
    let limits = [0, 1, least_normal - 1, least_normal, infinity - 1, infinity, infinity + least_normal - 1];
    let plain = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 8388609.0, 4503599627370497.0, 1e30];
    let near = [0.5, 1.0].map(|x| Scalar::float(elem, x).bits).map(|bits| [bits - 1, bits + 1]);
    let bits = limits.into_iter().chain(plain.map(|x| Scalar::float(elem, x).bits)).chain(near.concat());
    bits.flat_map(|bits| [bits, bits | (1 << (elem.bits() - 1))].map(|b| Scalar::from_bits(elem, b)))
        .collect()
}

/// Floats of every exponent, and more of them in the ranges where functions vary.
fn samples(elem: Elem) -> Vec<Scalar> {
    let mut values: Vec<_> =
        patterns(300).map(|p| Scalar::from_bits(elem, p >> (64 - elem.bits()))).collect();
    for reach in [1.0, 4.0, 30.0, if elem == Elem::F32 { 160.0 } else { 1100.0 }] {
        values.extend(patterns(300).map(|p| Scalar::float(elem, reach * p as i64 as f64 / 2f64.powi(63))));
    }
    values
}

fn all_pairs(values: &[Scalar]) -> Vec<[Scalar; 2]> {
    values.iter().flat_map(|&x| values.iter().map(move |&y| [x, y])).collect()
}

fn float_operands(op: Alu, elem: Elem) -> Vec<[Scalar; 2]> {
    let (edges, samples) = (edges(elem), samples(elem));
    if op.arity() == 1 {
        return edges.iter().chain(&samples).map(|&x| [x, x]).collect();
    }
    let mixed = samples.iter().enumerate().map(|(i, &x)| [x, samples[i * 7 % samples.len()]]);
    all_pairs(&edges).into_iter().chain(mixed).collect()
}

/// Checks `op` in both float types against libm's `f64` function. `allowed` gives the greatest error, from the
/// type and the size of the right answer.
fn check_floats(mode: Direct, op: Alu, allowed: impl Fn(Elem, f64) -> f64) {
    for elem in [Elem::F32, Elem::F64] {
        for operands in float_operands(op, elem) {
            let got = mode.run(op, &operands).as_float();
            let want = op.apply(&operands.map(|x| x.cast(Elem::F64))).as_float();
            let rounded = Scalar::float(elem, want).as_float();
            let is_right = if want.is_nan() {
                got.is_nan() || mode.fast
            } else {
                (got == rounded || (got - want).abs() <= allowed(elem, want.abs()) && rounded.is_finite())
                    && (got.is_sign_negative() == want.is_sign_negative() || mode.fast)
            };
            let [x, y] = operands;
            assert!(is_right, "{op:?}({x}, {y}) in {elem} is {got:e}, not {want:e}, with {mode:?}");
        }
    }
}

/// The spacing of floats at a size.
fn ulp(elem: Elem, size: f64) -> f64 {
    let binade = f64::from_bits(size.max(least_normal(elem)).to_bits() & f64::INFINITY.to_bits());
    binade * if elem == Elem::F32 { f32::EPSILON.into() } else { f64::EPSILON }
}

const FUNCTIONS: [Alu; 22] = [
    Cbrt, Hypot, Powf, Exp, Exp2, ExpM1, Ln, Log2, Log10, Ln1p, Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh,
    Cosh, Tanh, Erf, Erfc,
];
const ACTIVATIONS: [Alu; 5] = [Sigmoid, Gelu, GeluTanh, Silu, Softplus];
const EXACT: [Alu; 4] = [DivEuclid, RemEuclid, Signum, Round];
const ON_INTEGERS: [&[Alu]; 4] = [
    &[Add, Sub, Mul, Div, Rem, DivEuclid, RemEuclid, Neg, Abs, Signum],
    &[Min, Max, SaturatingAdd, SaturatingSub],
    &[Not, And, Or, Xor, Shl, Shr, RotateLeft, CountOnes, LeadingZeros],
    &[Lt, Le, Eq, Ne],
];

#[test]
fn every_operation_is_a_primitive_or_is_checked_here() {
    let checked = [&FUNCTIONS[..], &ACTIVATIONS, &EXACT, &ON_INTEGERS.concat(), &Alu::INTERNAL].concat();
    for &op in Alu::ALL {
        assert!(is_primitive(op, Elem::F32) || checked.contains(&op), "no list has {op:?}");
    }
}

#[test]
fn functions_are_within_four_ulp() {
    for op in FUNCTIONS {
        for mode in [FUSED, UNFUSED] {
            check_floats(mode, op, |elem, size| if size == 0.0 { 0.0 } else { 4.0 * ulp(elem, size) });
        }
    }
}

#[test]
fn activations_are_within_their_bound() {
    for op in ACTIVATIONS {
        for mode in [FUSED, UNFUSED] {
            check_floats(mode, op, |elem, size| size.max(1.0) * if elem == Elem::F32 { 1e-6 } else { 1e-14 });
        }
    }
}

#[test]
fn fast_math_is_within_its_bound() {
    let mode = Direct { fast: true, ..UNFUSED };
    for op in FUNCTIONS {
        check_floats(mode, op, |elem, size| 1e-4 * size + ulp(elem, size));
    }
    for op in ACTIVATIONS {
        check_floats(mode, op, |_, size| 1e-4 * size + 1e-6);
    }
}

#[test]
fn results_that_people_know_are_exact() {
    let mut cases = vec![(Exp, 0.0, 0.0, 1.0), (Cos, 0.0, 0.0, 1.0), (Cosh, 0.0, 0.0, 1.0)];
    cases.extend([(Tanh, 60.0, 0.0, 1.0), (Tanh, -60.0, 0.0, -1.0), (Hypot, 3.0, 4.0, 5.0)]);
    cases.extend([(Erf, 7.0, 0.0, 1.0), (Erfc, 0.0, 0.0, 1.0), (Sigmoid, 0.0, 0.0, 0.5)]);
    cases.extend([(Sigmoid, 50.0, 0.0, 1.0), (Gelu, 50.0, 0.0, 50.0), (GeluTanh, 50.0, 0.0, 50.0)]);
    for op in [Sigmoid, Gelu, GeluTanh, Silu, Softplus] {
        cases.push((op, f64::NEG_INFINITY, 0.0, 0.0));
    }
    for n in -126..128 {
        cases.extend([(Exp2, n.into(), 0.0, 2f64.powi(n)), (Log2, 2f64.powi(n), 0.0, n.into())]);
    }
    cases.extend((0..=10).map(|n| (Log10, 10u64.pow(n) as f64, 0.0, n.into())));
    for n in (-255..=255).map(f64::from) {
        cases.extend([(Cbrt, n * n * n, 0.0, n), (Powf, n, 3.0, n * n * n), (Powf, n * n, 0.5, n.abs())]);
    }
    for (op, x, y, want) in cases {
        for (mode, elem) in [FUSED, UNFUSED].into_iter().flat_map(|m| [(m, Elem::F32), (m, Elem::F64)]) {
            let got = mode.run(op, &[Scalar::float(elem, x), Scalar::float(elem, y)]);
            assert_eq!(got.as_float(), want, "{op:?}({x}, {y}) in {elem} with {mode:?}");
        }
    }
}

/// Subnormals are slow on some processors, and softmax feeds `exp` these all the time.
#[test]
fn exp_of_a_masked_score_makes_no_subnormal() {
    for x in [f64::NEG_INFINITY, f32::MIN.into(), -1e9, -1e4, -120.0, -80.0] {
        for mut mode in [FUSED, UNFUSED] {
            expand(&mut mode, Exp, &[Scalar::float(Elem::F32, x)]);
            assert_eq!(mode.subnormals, 0, "exp({x})");
        }
    }
}

fn assert_same(got: Scalar, want: Scalar, what: std::fmt::Arguments<'_>) {
    let both_nan = got.elem == want.elem && got.as_float().is_nan() && want.as_float().is_nan();
    assert!(got == want || both_nan, "{what} is {got:?}, not {want:?}");
}

fn check_exact(op: Alu, operands: &[[Scalar; 2]]) {
    for pair @ [x, y] in operands {
        assert_same(UNFUSED.run(op, pair), op.apply(pair), format_args!("{op:?}({x}, {y}) in {}", x.elem));
    }
}

#[test]
fn exact_float_operations() {
    for op in EXACT {
        for elem in [Elem::F32, Elem::F64] {
            check_exact(op, &float_operands(op, elem));
        }
    }
}

/// Integers near every `step`th power of two, and their negations.
fn integers(elem: Elem, step: usize) -> Vec<Scalar> {
    let powers = (0..elem.bits()).step_by(step).chain([elem.bits() - 1]).map(|k| 1i128 << k);
    powers.flat_map(|p| [p - 1, p, p + 1, -p, -p - 1]).map(|n| Scalar::int(elem, n)).collect()
}

#[test]
fn integer_operations() {
    for elem in Elem::ALL.into_iter().filter(|elem| elem.is_int()) {
        let bytes = || (0..256).map(|n| Scalar::int(elem, n)).collect();
        let values: Vec<_> = if elem.bits() == 8 { bytes() } else { integers(elem, 5) };
        let (singles, pairs): (Vec<_>, _) = (values.iter().map(|&x| [x, x]).collect(), all_pairs(&values));
        for op in ON_INTEGERS.concat().into_iter().filter(|&op| !is_primitive(op, elem)) {
            check_exact(op, if op.arity() == 1 { &singles } else { &pairs });
        }
        let own =
            [(Average, matches!(elem, Elem::U8 | Elem::U16)), (Dot, elem == Elem::I32), (MulHigh, true)];
        let own = own.into_iter().chain([DotSigned, DotMixed, DotSmall].map(|op| (op, elem == Elem::I32)));
        own.filter(|op| op.1).for_each(|(op, _)| check_exact(op, &pairs));
        for op in [Div, Rem, CountOnes, LeadingZeros].into_iter().filter(|_| elem.bits() >= 32) {
            for pair @ [x, y] in &pairs {
                let Some(got) = bare::operation(&mut { UNFUSED }, op, &pair[..op.arity()]) else { break };
                assert_same(got, op.apply(pair), format_args!("the bare {op:?}({x}, {y}) in {elem}"));
            }
        }
    }
    for op in [Min, Max] {
        check_exact(op, &all_pairs(&[false, true].map(Scalar::bool)));
    }
}

/// Values next to the ties of `f16` and `bf16`, where rounding twice would go wrong.
fn near_ties(elem: Elem) -> Vec<Scalar> {
    let ties = (12..63).flat_map(|k| [8, 11].map(|digits| (1i128 << k, 1i128 << (k - digits))));
    let near = ties.flat_map(|(power, half)| [half - 1, half, half + 1, 3 * half - 1].map(|d| power + d));
    let wide = near.flat_map(|n| [n, -n]).map(|n| Scalar::int(Elem::I64, n).cast(elem));
    let scaled = |x| Mul.apply(&[x, Scalar::float(elem, 2f64.powi(-40))]);
    wide.flat_map(|x| [x, if elem == Elem::F64 { scaled(x) } else { x }]).collect()
}

#[test]
fn casts() {
    for from in Elem::ALL {
        let values = match from {
            Elem::Bool => [false, true].map(Scalar::bool).to_vec(),
            _ if from.is_float() => [edges(from), samples(from), near_ties(from)].concat(),
            _ => [integers(from, 1), near_ties(from)].concat(),
        };
        for (to, &x) in Elem::ALL.into_iter().flat_map(|to| values.iter().map(move |x| (to, x))) {
            let expanded = expand_cast(&mut { UNFUSED }, x, to);
            assert_eq!(expanded.is_none(), is_primitive_cast(from, to));
            let bare = [false, true].map(|is_vector| bare::cast(&mut { UNFUSED }, x, to, is_vector));
            for got in bare.into_iter().chain([expanded, expand_narrowing(&mut { UNFUSED }, x, to)]).flatten()
            {
                assert_same(got, x.cast(to), format_args!("{x} as {from} as {to}"));
            }
        }
    }
}
