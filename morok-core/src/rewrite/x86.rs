//! Rules that suit x86 vector instructions, for stage 17.

use super::Rule;
use crate::ir::{DType, Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Elem, Scalar};

/// The rules.
pub const RULES: &[Rule] = &[
    Rule::new(
        "extreme-with-constant",
        OpSet::alus(&[Alu::Min, Alu::Max, Alu::Minimum, Alu::Maximum]),
        extreme_with_constant,
    ),
    Rule::new("convert-through-i32", OpSet::of(&[Op::Cast]), convert_through_i32),
    Rule::new("convert-through-bits", OpSet::of(&[Op::Cast]), convert_through_bits),
    Rule::new("compare-in-32-bits", OpSet::alus(&[Alu::Lt, Alu::Le, Alu::Eq, Alu::Ne]), compare_in_32_bits),
    Rule::new("range-as-one-comparison", OpSet::alus(&[Alu::And]), range_as_one_comparison),
    Rule::new("offset-as-wide-as-an-address", OpSet::of(&[Op::Index]), wide_offset),
    Rule::new("widen-before-arithmetic", OpSet::of(&[Op::Cast]), widen_before_arithmetic),
];

/// `minps` and `maxps` are a comparison and a choice, which is enough when only one operand can be NaN.
fn extreme_with_constant(ir: &mut Ir, id: Id) -> Option<Id> {
    let (Op::Alu(alu), x, limit) = (ir[id].op, ir[id].src[0], ir[id].src[1]) else { return None };
    let value = ir.as_scalar(limit).filter(|value| value.elem.is_float())?.as_float();
    // Ignoring NaN means choosing the limit on a tie, which shows only if the limit is a zero.
    let (low, high, chosen) = match alu {
        _ if value.is_nan() => return None,
        Alu::Maximum => (x, limit, limit),
        Alu::Minimum => (limit, x, limit),
        Alu::Max if value != 0.0 => (limit, x, x),
        Alu::Min if value != 0.0 => (x, limit, x),
        _ => return None,
    };
    let less = ir.lt(low, high);
    Some(ir.select(less, chosen, if chosen == x { limit } else { x }))
}

/// Only signed 32-bit integers convert to floats in one instruction.
fn convert_through_i32(ir: &mut Ir, id: Id) -> Option<Id> {
    let (dtype, x) = (ir[id].dtype, ir[id].src[0]);
    let is_slow = matches!(ir[x].dtype.elem(), Elem::U32 | Elem::I64 | Elem::U64);
    (dtype.is_float() && dtype.lanes > 1 && is_slow && ir.fits(x, Elem::I32)).then(|| {
        let narrow = ir.cast(x, DType::value(Elem::I32));
        ir.cast(narrow, dtype)
    })
}

/// A small enough `i64`, added to the bits of 1.5 × 2^52, lands exactly in the mantissa of an `f64`.
fn convert_through_bits(ir: &mut Ir, id: Id) -> Option<Id> {
    let (dtype, x) = (ir[id].dtype, ir[id].src[0]);
    let is_small = ir[x].dtype.elem() == Elem::I64 && ir[x].min >= -(1 << 51) && ir[x].max < 1 << 51;
    (dtype.is_float() && dtype.lanes > 1 && is_small).then(|| {
        let magic = Scalar::float(Elem::F64, 1.5 * (1u64 << 52) as f64);
        let bits = ir.add(x, magic.bits as i64);
        let (shifted, magic) =
            (ir.lanewise(Op::Bitcast, DType::value(Elem::F64), &[bits]), ir.constant(magic));
        let exact = ir.sub(shifted, magic);
        ir.cast(exact, dtype)
    })
}

/// Vectors of 64-bit integers take two registers, which those that were widened to be compared do not need.
fn compare_in_32_bits(ir: &mut Ir, id: Id) -> Option<Id> {
    let (op, src, dtype) = (ir[id].op, ir[id].src.to_vec(), ir[ir[id].src[0]].dtype);
    let is_widened = |&x: &Id| {
        let is_free =
            ir[x].op == Op::Splat || ir[x].op == Op::Cast && ir[ir[x].src[0]].dtype.elem().bytes() <= 4;
        is_free && ir.fits(x, Elem::I32)
    };
    (dtype.lanes > 1 && dtype.is_int() && dtype.elem().bytes() == 8 && src.iter().all(is_widened)).then(
        || {
            let narrow: Vec<Id> = src.into_iter().map(|x| ir.cast(x, DType::value(Elem::I32))).collect();
            ir.node(op, ir[id].dtype, &narrow)
        },
    )
}

/// `0 <= x & x < n` is `x < n` without a sign, for scalars and an `n` that is not negative.
fn range_as_one_comparison(ir: &mut Ir, id: Id) -> Option<Id> {
    let range = |[low, high]: [usize; 2]| {
        let ((zero, x), (same, end)) =
            (ir.as_binary(ir[id].src[low], Alu::Le)?, ir.as_binary(ir[id].src[high], Alu::Lt)?);
        (x == same && ir.is_zero(zero) && ir[end].min >= 0 && ir[x].dtype.lanes == 1).then_some((x, end))
    };
    let (x, end) = range([0, 1]).or_else(|| range([1, 0]))?;
    let elem = Some(ir[x].dtype.elem()).filter(|elem| elem.is_signed() && !ir[x].dtype.is_index())?;
    let unsigned = Elem::int(elem.bits(), false);
    let [x, end] = [x, end].map(|id| ir.cast(id, DType::value(unsigned)));
    Some(ir.lt(x, end))
}

/// An address has 64 bits, so a narrower offset must be widened at each access.
fn wide_offset(ir: &mut Ir, id: Id) -> Option<Id> {
    let offset = ir[id].src[1];
    (ir[offset].dtype == DType::value(Elem::I32)).then(|| {
        let wide = widened(ir, offset);
        ir.with_source(id, 1, wide)
    })
}

/// Widening the operands of arithmetic that cannot wrap, rather than its result, lets a loop step a pointer.
fn widen_before_arithmetic(ir: &mut Ir, id: Id) -> Option<Id> {
    let narrow = &ir[ir[id].src[0]];
    let (Op::Alu(alu @ (Alu::Add | Alu::Sub | Alu::Mul)), &[a, b]) = (narrow.op, &narrow.src[..]) else {
        return None;
    };
    // Arithmetic that may wrap has the bounds of its type.
    let is_exact =
        narrow.dtype == DType::value(Elem::I32) && (narrow.min, narrow.max) != Elem::I32.int_range();
    (is_exact && ir[id].dtype == DType::value(Elem::I64)).then(|| {
        let operands = [widened(ir, a), widened(ir, b)];
        ir.alu(alu, &operands)
    })
}

fn widened(ir: &mut Ir, id: Id) -> Id {
    match ir.as_scalar(id) {
        Some(value) => ir.constant(value.cast(Elem::I64)),
        None => ir.cast(id, DType::value(Elem::I64)),
    }
}
