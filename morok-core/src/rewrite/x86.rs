//! Rules that suit x86 vector instructions, for stage 17.

use super::Rule;
use crate::ir::{DType, Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Elem};

/// The rules.
pub const RULES: &[Rule] = &[
    Rule::new(
        "extreme-with-constant",
        OpSet::alus(&[Alu::Min, Alu::Max, Alu::Minimum, Alu::Maximum]),
        extreme_with_constant,
    ),
    Rule::new("convert-through-i32", OpSet::of(&[Op::Cast]), convert_through_i32),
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
