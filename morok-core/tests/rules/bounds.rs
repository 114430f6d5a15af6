//! The interval arithmetic: every operation on every pair of intervals between small integers and the ends of a type.

use morok_core::ir::{DType, Id, Ir, Op};
use morok_core::scalar::{Alu, Elem, Scalar};

use crate::arithmetic::{cast, on_integers, wrap};
use crate::formula::{Builder, dtype};
use crate::values::{self, REACH};

/// A node whose bounds are two of some values, and their positions.
struct Interval {
    node: Id,
    first: usize,
    last: usize,
}

fn intervals(ir: &mut Ir, dtype: DType, values: &[i128]) -> Vec<Interval> {
    let any = ir.node(Op::Var(0, 0), DType::value(dtype.elem()), &[]);
    let any = ir.cast(any, dtype);
    let mut intervals = Vec::new();
    for first in 0..values.len() {
        for last in first..values.len() {
            let [low, high] = [first, last].map(|at| ir.filled(dtype, Scalar::int(dtype.elem(), values[at])));
            let node = ir.clamp(any, low, high);
            assert_eq!((ir[node].min, ir[node].max), (values[first], values[last]));
            intervals.push(Interval { node, first, last });
        }
    }
    intervals
}

/// An index does not wrap, so its bounds hold for the exact result.
fn result(dtype: DType, exact: i128) -> i128 {
    if dtype.is_index() { exact } else { wrap(dtype.elem(), exact) }
}

fn check_operations(dtype: DType) {
    let elem = dtype.elem();
    let mut values = values::constants(elem);
    if *REACH == 2 {
        values.retain(|value| value.abs() <= 2 || [elem.int_range().0, elem.int_range().1].contains(value));
    }
    let is_defined = |alu: Alu| match dtype.is_bool() {
        true => matches!(alu, Alu::Not | Alu::And | Alu::Or | Alu::Xor | Alu::Min | Alu::Max),
        false => on_integers(alu, elem, 0, 0).is_some(),
    };
    for &alu in Alu::ALL.iter().filter(|&&alu| is_defined(alu)) {
        let mut ir = Ir::default();
        let intervals = intervals(&mut ir, dtype, &values);
        let to = if alu.is_comparison() { DType::BOOL } else { dtype };
        let row = |&x: &i128| values.iter().map(move |&y| result(to, on_integers(alu, elem, x, y).unwrap()));
        let table: Vec<i128> = values.iter().flat_map(row).collect();
        let (table, width) = (&table[..], values.len());
        for a in &intervals {
            for b in &intervals[..if alu.arity() == 1 { 1 } else { intervals.len() }] {
                let node = ir.node(Op::Alu(alu), to, &[a.node, b.node][..alu.arity()]);
                let (min, max, mut x, mut y) = (ir[node].min, ir[node].max, a.first, b.first);
                while x <= a.last {
                    let value = table[x * width + y];
                    // Bounds stop growing at 2^120, far beyond any index that matters.
                    assert!(
                        min <= value && value <= max || value.abs() > 1 << 120,
                        "{}({}, {}) of {dtype} is {value}, outside {min}..={max} for {:?} and {:?}",
                        alu.name(),
                        values[x],
                        values[y],
                        values[a.first]..=values[a.last],
                        values[b.first]..=values[b.last],
                    );
                    (x, y) = if y == b.last { (x + 1, b.first) } else { (x, y + 1) };
                }
            }
        }
    }
}

const TYPES: [&str; 10] = ["bool", "u8", "i8", "int", "u16", "i16", "u32", "i32", "u64", "i64"];

#[test]
fn operations_stay_within_their_bounds() {
    for name in &TYPES[..if *REACH == 2 { 4 } else { TYPES.len() }] {
        check_operations(dtype(name).unwrap());
    }
}

#[test]
fn casts_stay_within_their_bounds() {
    for from in TYPES.map(|name| dtype(name).unwrap()) {
        let (mut ir, values) = (Ir::default(), values::of_type(from.elem()));
        for interval in intervals(&mut ir, from, &values) {
            for to in TYPES.map(|name| dtype(name).unwrap()) {
                let node = ir.cast(interval.node, to);
                let (min, max) = (ir[node].min, ir[node].max);
                for &x in &values[interval.first..=interval.last] {
                    let value = result(to, cast(from.elem(), to.elem(), x));
                    assert!(min <= value && value <= max, "{x} of {from} as {to} is outside {min}..={max}");
                }
            }
        }
    }
}

/// The whole type is always safe, so this pins how much is known.
#[test]
fn bounds_are_tight() {
    let mut builder = Builder::new(DType::value(Elem::I32), false);
    for (formula, min, max) in [
        ("i<5", 0, 4),
        ("(range (sub n 9))", 0, 0),
        ("(lanes/7/-2)", -2, 7),
        ("(gep/1 (vector a..3 -5))", -5, 3),
        ("(check a..3 p)", 0, 3),
        ("(where p a..3 -5)", -5, 3),
        ("(neg a..3)", -3, 0),
        ("(abs (sub a..7 5))", 0, 5),
        ("(abs (sub a..2 5))", 3, 5),
        ("(count_ones x)", 0, 32),
        ("(add a..3 b..4)", 0, 7),
        ("(sub a..3 b..4)", -4, 3),
        ("(mul (sub a..3 1) (sub b..4 3))", -6, 3),
        ("(shl (sub a..3 1) 2)", -4, 8),
        ("(shl a..3 0)", 0, 3),
        ("(shr (sub a..9 1) 2)", -1, 2),
        ("(shr x 31)", -1, 0),
        ("(div (sub a..9 1) 2)", 0, 4),
        ("(div_euclid (sub a..9 1) 2)", -1, 4),
        ("(div (add a..3 2) b..4)", 0, 5),
        ("(rem (sub a..9 1) 4)", -1, 3),
        ("(rem x -4)", -3, 3),
        ("(rem_euclid x -4)", 0, 3),
        ("(and a..3 b..9)", 0, 3),
        ("(and x 7)", 0, 7),
        ("(xor i<5 j<3)", 0, 7),
        ("(xor i<4 j<4)", 0, 3),
        ("(not (lt a..3 4))", 0, 0),
        ("(and p false)", 0, 0),
        ("(or p true)", 1, 1),
        ("(lt a..3 0)", 0, 0),
        ("(le a..3 3)", 1, 1),
        ("(le a..3 -1)", 0, 0),
        ("(eq a..3 4)", 0, 0),
        ("(eq a..3 -1)", 0, 0),
        ("(ne a..3 4)", 1, 1),
        ("(ne a..3 -1)", 1, 1),
    ] {
        let node = builder.build(formula);
        assert_eq!((builder.ir[node].min, builder.ir[node].max), (min, max), "{formula}");
    }
    let size = builder.build("u..9223372036854775807:int");
    let volume = builder.ir.product(&[size; 3]);
    assert!(builder.ir[volume].min == 0 && !builder.ir.fits(volume, Elem::U64));
}
