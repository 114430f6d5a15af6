//! Cheaper forms of arithmetic by constants, and of negations, for stage 18. The symbolic rules would undo some
//! of them, so they never run together.

use super::Rule;
use crate::ir::{DType, Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Elem, Scalar};

const DIVISIONS: OpSet = OpSet::alus(&[Alu::Div, Alu::Rem, Alu::DivEuclid, Alu::RemEuclid]);

/// The rules.
pub const RULES: &[Rule] = &[
    Rule::new("mul-as-shift", OpSet::alus(&[Alu::Mul]), mul_as_shift),
    Rule::new("div-as-shift", DIVISIONS, div_as_shift),
    Rule::new("div-as-mul", OpSet::alus(&[Alu::Div, Alu::Rem]), div_as_mul),
    Rule::new("div-as-reciprocal", OpSet::alus(&[Alu::Div]), div_as_reciprocal),
    Rule::new("negated-comparison", OpSet::alus(&[Alu::Not]), negated_comparison),
    Rule::new("de-morgan", OpSet::alus(&[Alu::And, Alu::Or]), de_morgan),
];

/// Those that come first on a CPU.
pub const CPU_RULES: &[Rule] = &[Rule::new("div-as-high-product", DIVISIONS, div_as_high_product)];

/// The first operand of an integer operation, and the second if that is a constant above 1.
fn by_constant(ir: &Ir, id: Id) -> Option<(Id, i64)> {
    Some((ir[id].src[0], ir.as_int(ir[id].src[1]).filter(|&c| c > 1)?))
}

fn exponent(value: i64) -> Option<i64> {
    (value.count_ones() == 1).then(|| value.trailing_zeros().into())
}

/// `x*2^k → x << k`.
fn mul_as_shift(ir: &mut Ir, id: Id) -> Option<Id> {
    let (x, c) = by_constant(ir, id)?;
    Some(ir.with_integer(Alu::Shl, x, exponent(c)?))
}

/// `x/2^k → x >> k` and `x%2^k → x & (2^k - 1)`. A truncating division first adds `2^k - 1` to a negative `x`.
fn div_as_shift(ir: &mut Ir, id: Id) -> Option<Id> {
    let (Op::Alu(alu), (x, c)) = (ir[id].op, by_constant(ir, id)?) else { return None };
    let (k, rounds_down) = (exponent(c)?, ir[x].min >= 0 || matches!(alu, Alu::DivEuclid | Alu::RemEuclid));
    let is_quotient = matches!(alu, Alu::Div | Alu::DivEuclid);
    if rounds_down {
        return Some(if is_quotient {
            ir.with_integer(Alu::Shr, x, k)
        } else {
            ir.with_integer(Alu::And, x, c - 1)
        });
    }
    let sign = ir.with_integer(Alu::Shr, x, i64::from(ir[x].dtype.elem().bits()) - 1);
    let bias = ir.with_integer(Alu::And, sign, c - 1);
    let biased = ir.add(x, bias);
    if is_quotient {
        return Some(ir.with_integer(Alu::Shr, biased, k));
    }
    let multiple = ir.with_integer(Alu::And, biased, -c);
    Some(ir.sub(x, multiple))
}

/// `x/d → (x*m) >> s` for `0 <= x <= max`, with `m = ceil(2^s/d)` and the least `s` for which
/// `(m*d - 2^s)*max < 2^s`; and `x%d → x - d*(x/d)`.
fn div_as_mul(ir: &mut Ir, id: Id) -> Option<Id> {
    let (x, d) = by_constant(ir, id).filter(|&(x, _)| ir[x].min >= 0 && ir.fits(x, Elem::U32))?;
    let (dtype, max, divisor) = (ir[x].dtype, ir[x].max, i128::from(d));
    let multiplier = |s: u32| ((1 << s) + divisor - 1) / divisor;
    let s = (0..64).find(|&s| (multiplier(s) * divisor - (1 << s)) * max < 1 << s)?;
    let wide = [Elem::U32, Elem::U64].into_iter().find(|elem| {
        multiplier(s) * max.max(1) <= elem.int_range().1.min(i64::MAX.into()) && s < elem.bits()
    })?;
    let widened = ir.cast(x, DType::value(wide));
    let product = ir.with_integer(Alu::Mul, widened, multiplier(s) as i64);
    let quotient = ir.with_integer(Alu::Shr, product, s.into());
    let quotient = ir.cast(quotient, dtype);
    if ir[id].op == Op::Alu(Alu::Div) {
        return Some(quotient);
    }
    let multiple = ir.with_integer(Alu::Mul, quotient, d);
    Some(ir.sub(x, multiple))
}

/// Any division by a constant that is no power of two, by Granlund and Montgomery's method. It needs no wider type than
/// `x` has, or than 16 bits.
fn div_as_high_product(ir: &mut Ir, id: Id) -> Option<Id> {
    let (Op::Alu(alu), (x, d)) = (ir[id].op, by_constant(ir, id)?) else { return None };
    let (dtype, is_signed, bits) = (ir[x].dtype, ir[x].min < 0, ir[x].dtype.elem().bits().max(16));
    let has_whole_product =
        bits > 16 && !is_signed && ir[x].max < if dtype.lanes > 1 { 1 << 15 } else { 1 << 31 };
    if exponent(d).is_some() || dtype.is_index() || has_whole_product && matches!(alu, Alu::Div | Alu::Rem) {
        return None;
    }
    let (most, divisor, length) = (ir[x].max.unsigned_abs(), d as u128, d.ilog2() + 1);
    let x = ir.cast(x, DType::value(Elem::int(bits, is_signed)));
    let multiplier = |shift: u32| (1u128 << (bits + shift)).div_ceil(divisor);
    let is_exact =
        |&shift: &u32| (multiplier(shift) * divisor - (1 << (bits + shift))) * most < 1 << (bits + shift);
    let shifted =
        |ir: &mut Ir, x: Id, by: u32| if by == 0 { x } else { ir.with_integer(Alu::Shr, x, by.into()) };
    let mut quotient = match (0..length).find(is_exact) {
        _ if is_signed => {
            let high = ir.with_integer(Alu::MulHigh, x, multiplier(length - 1) as i64);
            let whole = ir.add(high, x);
            let (floor, sign) = (shifted(ir, whole, length - 1), shifted(ir, x, bits - 1));
            ir.sub(floor, sign)
        }
        Some(shift) => {
            let high = ir.with_integer(Alu::MulHigh, x, multiplier(shift) as i64);
            shifted(ir, high, shift)
        }
        // The multiplier has one bit too many, which stands for `x` itself.
        None => {
            let high = ir.with_integer(Alu::MulHigh, x, multiplier(length) as i64);
            let rest = ir.sub(x, high);
            let half = shifted(ir, rest, 1);
            let sum = ir.add(half, high);
            shifted(ir, sum, length - 1)
        }
    };
    let multiple = ir.with_integer(Alu::Mul, quotient, d);
    let mut remainder = ir.sub(x, multiple);
    if is_signed && matches!(alu, Alu::DivEuclid | Alu::RemEuclid) {
        let sign = shifted(ir, remainder, bits - 1);
        let lacking = ir.with_integer(Alu::And, sign, d);
        (quotient, remainder) = (ir.add(quotient, sign), ir.add(remainder, lacking));
    }
    Some(ir.cast(if matches!(alu, Alu::Div | Alu::DivEuclid) { quotient } else { remainder }, dtype))
}

/// `x/c → x*(1/c)` if `c` is a power of two whose reciprocal is exact, or under `fast_math`.
fn div_as_reciprocal(ir: &mut Ir, id: Id) -> Option<Id> {
    let (dtype, divisor) =
        (ir[id].dtype, ir.as_scalar(ir[id].src[1]).filter(|value| value.elem.is_float())?.as_float());
    let reciprocal = Scalar::float(dtype.elem(), 1.0 / divisor);
    let is_exact =
        divisor.is_normal() && divisor.to_bits() << 12 == 0 && reciprocal.as_float() * divisor == 1.0;
    let is_close = ir.options.fast_math && (reciprocal.as_float() * divisor - 1.0).abs() < 1e-6;
    (is_exact || is_close).then(|| {
        let reciprocal = ir.filled(dtype, reciprocal);
        ir.mul(ir[id].src[0], reciprocal)
    })
}

/// `!(a < b) → b <= a`, `!(a <= b) → b < a` and `!(a == b) → a != b`, for integers: NaN would break the first two.
fn negated_comparison(ir: &mut Ir, id: Id) -> Option<Id> {
    let inner = ir[id].src[0];
    let (Op::Alu(alu), &[a, b]) = (ir[inner].op, &ir[inner].src[..]) else { return None };
    let opposite = match alu {
        Alu::Lt => Alu::Le,
        Alu::Le => Alu::Lt,
        Alu::Eq => Alu::Ne,
        Alu::Ne => Alu::Eq,
        _ => return None,
    };
    ir[a].dtype.is_int().then(|| ir.alu(opposite, &[b, a]))
}

/// `!a & !b → !(a | b)`, and its dual.
fn de_morgan(ir: &mut Ir, id: Id) -> Option<Id> {
    let negated = |at: usize| {
        Some(ir[id].src[at])
            .filter(|&source| ir[source].op == Op::Alu(Alu::Not))
            .map(|source| ir[source].src[0])
    };
    let operands = [negated(0)?, negated(1)?];
    let dual = ir.alu(if ir[id].op == Op::Alu(Alu::And) { Alu::Or } else { Alu::And }, &operands);
    Some(ir.not(dual))
}
