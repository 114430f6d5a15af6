//! The rules, on random formulas: a rewritten formula must agree with the original at every point, and each
//! node must stay within its bounds.

use morok_core::ir::{AxisKind, DType, Id, IdMap, Ir, Op, OpSet, print};
use morok_core::rewrite::{Direction, Rule, SYMBOLIC, rewrite, strength, x86};
use morok_core::scalar::{Alu, Elem, Scalar};

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// The value of a formula, given those of its leaves.
fn evaluate(ir: &Ir, root: Id, leaves: &[(Id, Scalar)]) -> Scalar {
    let mut values = IdMap::<Option<Scalar>>::default();
    for id in ir.topological(root) {
        let (node, elem) = (&ir[id], ir[id].dtype.elem());
        let src: Vec<Scalar> = node.src.iter().filter_map(|&source| values.get(source)?).collect();
        let value = match node.op {
            Op::Const(bits) => Scalar { elem, bits },
            Op::Alu(alu) => alu.apply(&src),
            Op::Cast => src[0].cast(elem),
            Op::Bitcast => src[0].bitcast(elem),
            Op::Rounded | Op::Splat => src[0],
            _ => leaves.iter().find(|leaf| leaf.0 == id).unwrap().1,
        };
        assert!(
            elem.is_float() || (node.min..=node.max).contains(&value.as_int()),
            "{value} is outside the bounds of\n{}",
            print::graph(ir, id)
        );
        values.insert(id, Some(value));
    }
    values.get(root).flatten().unwrap()
}

fn assert_agree(ir: &Ir, before: Id, after: Id, leaves: &[(Id, Scalar)]) {
    let (want, got) = (evaluate(ir, before, leaves), evaluate(ir, after, leaves));
    let both_nan = want.elem.is_float() && want.as_float().is_nan() && got.as_float().is_nan();
    assert!(
        want == got || both_nan,
        "at {leaves:?},\n{}is {want}, but\n{}is {got}",
        print::graph(ir, before),
        print::graph(ir, after)
    );
}

fn index_formula(ir: &mut Ir, random: &mut Random, leaves: &[Id], depth: u32) -> Id {
    if depth == 0 {
        return random.pick(leaves);
    }
    let x = index_formula(ir, random, leaves, depth - 1);
    let (c, shallower) = (random.pick(&[2, 2, 3, 4, 4, 6, 8, 12]), random.below(depth as usize) as u32);
    let y = index_formula(ir, random, leaves, shallower);
    match random.below(12) {
        0 => ir.sub(x, y),
        1 => ir.add(x, random.pick(&[-7, -4, -1, 1, 3, 4, 8])),
        2 | 3 => ir.affine(x, random.pick(&[c, c, -c]), y),
        4 | 5 => ir.div(x, c),
        6 | 7 => ir.rem(x, c),
        8 => {
            let (quotient, rest) = (ir.div(x, c), ir.rem(x, c));
            ir.affine(quotient, random.pick(&[c, c, 4]), rest)
        }
        9 => {
            let divisor = ir.int(random.pick(&[c, -c]));
            ir.alu(random.pick(&[Alu::DivEuclid, Alu::RemEuclid, Alu::Div, Alu::Rem]), &[x, divisor])
        }
        10 => ir.alu(random.pick(&[Alu::Min, Alu::Max, Alu::Mul, Alu::Add]), &[x, y]),
        _ => {
            let other = if random.below(2) == 0 { y } else { ir.int(c - 5) };
            let mut holds = ir.alu(random.pick(&[Alu::Lt, Alu::Le, Alu::Eq]), &[x, other]);
            holds = if random.below(2) == 0 { ir.not(holds) } else { holds };
            ir.select(holds, x, y)
        }
    }
}

#[test]
fn the_index_algebra_keeps_every_value() {
    let (mut random, mut changed) = (Random(1), 0);
    for _ in 0..3000 {
        let mut ir = Ir::default();
        let extents = [random.pick(&[2, 3, 4]), random.pick(&[4, 7, 9])];
        let ranges = extents.map(|extent| {
            let extent = ir.int(extent);
            ir.range(extent, 0, AxisKind::Loop)
        });
        let depth = 2 + random.below(3) as u32;
        let before = index_formula(&mut ir, &mut random, &ranges, depth);
        let after = ir.simplify(before);
        changed += usize::from(after != before);
        for point in 0..extents[0] * extents[1] {
            let index = |value: i64| Scalar::int(Elem::I64, value.into());
            assert_agree(
                &ir,
                before,
                after,
                &[(ranges[0], index(point / extents[1])), (ranges[1], index(point % extents[1]))],
            );
        }
    }
    assert!(changed > 1500, "only {changed} formulas were rewritten");
}

#[test]
fn rows_and_columns_of_a_run_time_size_come_apart() {
    let mut ir = Ir::default();
    let [m, n] = [0, 1].map(|var| ir.node(Op::Var(var, 1 << 48), DType::INDEX, &[]));
    let (i, j) = (ir.range(m, 0, AxisKind::Loop), ir.range(n, 1, AxisKind::Loop));
    let offset = ir.affine(i, n, j);
    let (row, column, swapped) = (ir.div(offset, n), ir.rem(offset, n), ir.rem(offset, m));
    assert_eq!([row, column].map(|id| ir.simplify(id)), [i, j]);
    let swapped = ir.simplify(swapped);
    assert_eq!(ir[swapped].op, Op::Alu(Alu::Rem));
}

fn edge_values(elem: Elem) -> Vec<Scalar> {
    if elem.is_float() {
        let tiny = if elem == Elem::F32 { 1e-45 } else { 5e-324 };
        let values = [
            0.0,
            -0.0,
            1.0,
            -1.0,
            0.5,
            3.0,
            -4.0,
            tiny,
            2f64.powi(127),
            f64::INFINITY,
            f64::NEG_INFINITY,
            f64::NAN,
        ];
        return values.map(|value| Scalar::float(elem, value)).to_vec();
    }
    let (min, max) = elem.int_range();
    [0, 1, 2, 3, 4, 7, 8, 10, 64, -1, -2, -7, -8, min, min + 1, max - 1, max]
        .map(|value| Scalar::int(elem, value))
        .to_vec()
}

#[test]
fn arithmetic_with_a_constant_keeps_every_edge_value() {
    let common = [
        Alu::Add,
        Alu::Sub,
        Alu::Mul,
        Alu::Div,
        Alu::Rem,
        Alu::Min,
        Alu::Max,
        Alu::Lt,
        Alu::Le,
        Alu::Eq,
        Alu::Ne,
    ];
    let (ints, floats) = (
        [Alu::DivEuclid, Alu::RemEuclid, Alu::And, Alu::Or, Alu::Xor, Alu::Shl, Alu::Shr],
        [Alu::Minimum, Alu::Maximum],
    );
    for elem in [Elem::U8, Elem::I8, Elem::I32, Elem::U32, Elem::I64, Elem::U64, Elem::F32, Elem::F64] {
        let (mut ir, values) = (Ir::default(), edge_values(elem));
        let x = ir.node(Op::Var(0, 0), DType::value(elem), &[]);
        for &alu in common.iter().chain(if elem.is_float() { &floats[..] } else { &ints }) {
            for (&constant, flipped) in values.iter().flat_map(|value| [(value, false), (value, true)]) {
                let constant = ir.constant(constant);
                let mut before = ir.alu(alu, &if flipped { [constant, x] } else { [x, constant] });
                before = if alu.is_comparison() { ir.not(before) } else { before };
                for sets in [SYMBOLIC, &[strength::RULES], &[x86::RULES]] {
                    let after = rewrite(&mut ir, before, sets, Direction::TopDown);
                    values.iter().for_each(|&value| assert_agree(&ir, before, after, &[(x, value)]));
                }
            }
        }
    }
}

#[test]
fn division_by_multiplication_is_exact_up_to_its_bound() {
    for (divisor, max) in [3, 5, 6, 7, 10, 100, 641]
        .into_iter()
        .flat_map(|divisor| [255, 9999, i64::from(i32::MAX)].map(|max| (divisor, max)))
    {
        let mut ir = Ir::default();
        let x = ir.node(Op::Var(0, max), DType::value(Elem::I32), &[]);
        for before in [ir.div(x, divisor), ir.rem(x, divisor)] {
            let after = rewrite(&mut ir, before, &[strength::RULES], Direction::TopDown);
            assert!(ir.find(after, OpSet::alus(&[Alu::Div, Alu::Rem])).is_empty(), "{divisor} up to {max}");
            for value in (0..200).chain((max - 700).max(0)..=max) {
                assert_agree(&ir, before, after, &[(x, Scalar::int(Elem::I32, value.into()))]);
            }
        }
    }
}

#[test]
fn bounded_integers_convert_to_floats_exactly() {
    for (max, float) in
        [i64::from(i32::MAX), (1 << 51) - 1].into_iter().flat_map(|max| [(max, Elem::F32), (max, Elem::F64)])
    {
        let mut ir = Ir::default();
        let x = ir.node(Op::Var(0, max), DType::value(Elem::I64), &[]);
        let signed = ir.sub(x, max / 2);
        let lanes = ir.splat(signed, 4);
        let before = ir.cast(lanes, DType::value(float));
        let after = rewrite(&mut ir, before, &[x86::RULES], Direction::TopDown);
        assert_ne!(after, before);
        for value in [0, 1, max / 2 - 1, max / 2, max / 2 + (1 << 24) + 1, max] {
            assert_agree(&ir, before, after, &[(x, Scalar::int(Elem::I64, value.into()))]);
        }
    }
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let mut ir = Ir::default();
    let x = ir.node(Op::Var(0, 0), DType::value(Elem::I32), &[]);
    let chain = (0..200_000).fold(x, |value, _| ir.mul(value, 1));
    assert_eq!(ir.simplify(chain), x);
}

#[test]
fn rules_that_undo_each_other_are_named() {
    const RULES: &[Rule] = &[Rule::new("commute", OpSet::alus(&[Alu::Add]), |ir, id| {
        Some(ir.add(ir[id].src[1], ir[id].src[0]))
    })];
    let mut ir = Ir::default();
    let x = ir.node(Op::Var(0, 0), DType::value(Elem::I32), &[]);
    let sum = ir.add(x, 1);
    assert_eq!(rewrite(&mut ir, sum, &[RULES], Direction::TopDown), sum);
    assert_eq!(ir.take_failure().as_deref(), Some("the rule `commute` does not settle"));
}
