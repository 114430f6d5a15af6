//! Moves arithmetic on narrow integers into the narrowest type that gives the same result, where a register has more lanes.
//! These rules run before a kernel is mapped for a CPU.

use super::Rule;
use crate::ir::{DType, Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Elem};

/// The most nodes that one expression may have, counting shared ones again.
const FUEL: u32 = 256;

/// The rules.
pub const RULES: &[Rule] = &[
    Rule::new("mean-of-two", OpSet::of(&[Op::Cast]), mean_of_two),
    Rule::new("compute-in-16-bits", OpSet::of(&[Op::Cast]), compute_in_16_bits),
];

/// `((x as wide + y as wide + 1) / 2) as T → average(x, y)`, for unsigned `x` and `y` of type `T`.
fn mean_of_two(ir: &mut Ir, id: Id) -> Option<Id> {
    let (dtype, half) = (ir[id].dtype, ir[id].src[0]);
    let by =
        |alu: Alu, constant: i64| ir.as_binary(half, alu).filter(|pair| ir.as_int(pair.1) == Some(constant));
    let (a, b) = ir.as_binary(by(Alu::Shr, 1).or_else(|| by(Alu::Div, 2))?.0, Alu::Add)?;
    let terms = [(a, b), (b, a)]
        .into_iter()
        .find_map(|(sum, third)| ir.as_binary(sum, Alu::Add).map(|(a, b)| [a, b, third]))?;
    let is_widened = |&&term: &&Id| ir[term].op == Op::Cast && ir[ir[term].src[0]].dtype == dtype;
    let operands: Vec<Id> = terms.iter().filter(is_widened).map(|&term| ir[term].src[0]).collect();
    let is_mean = operands.len() == 2 && terms.iter().any(|&term| ir.as_int(term) == Some(1));
    let has_room = ir[half].dtype.is_int() && ir[half].dtype.elem().bits() > dtype.elem().bits();
    (is_mean && has_room && matches!(dtype.elem(), Elem::U8 | Elem::U16))
        .then(|| ir.alu(Alu::Average, &operands))
}

/// A cast to a narrow integer needs only the low 16 bits of its operand.
fn compute_in_16_bits(ir: &mut Ir, id: Id) -> Option<Id> {
    let (dtype, wide) = (ir[id].dtype, ir[id].src[0]);
    let is_narrowing =
        dtype.is_int() && dtype.elem().bits() <= 16 && is_wide(ir, wide) && matches!(ir[wide].op, Op::Alu(_));
    let low =
        low_half(ir, Some(wide).filter(|&wide| is_narrowing && !ir.is_fixed(wide))?, Elem::U16, &mut {
            FUEL
        })?;
    Some(ir.cast(low, dtype))
}

fn is_wide(ir: &Ir, id: Id) -> bool {
    ir[id].dtype.is_int() && ir[id].dtype.elem().bits() > 16
}

/// The type of 16 bits that has every value of some integers.
fn holding(ir: &Ir, values: &[Id]) -> Option<Elem> {
    [Elem::I16, Elem::U16].into_iter().find(|&elem| values.iter().all(|&value| ir.fits(value, elem)))
}

/// The low 16 bits of an integer as this type, if nothing wider has to be computed for them.
fn low_half(ir: &mut Ir, id: Id, elem: Elem, fuel: &mut u32) -> Option<Id> {
    *fuel = fuel.checked_sub(1)?;
    let (src, dtype) = (ir[id].src.to_vec(), DType::value(elem));
    let low = match ir[id].op {
        _ if ir.as_scalar(id).is_some() => ir.constant(ir.as_scalar(id)?.cast(elem)),
        _ if !is_wide(ir, id) || ir.is_fixed(id) => id,
        Op::Cast if !ir[src[0]].dtype.is_float() => return low_half(ir, src[0], elem, fuel),
        Op::Alu(Alu::Select) => {
            let condition = condition(ir, src[0], fuel);
            let (a, b) = (low_half(ir, src[1], elem, fuel)?, low_half(ir, src[2], elem, fuel)?);
            ir.select(condition, a, b)
        }
        Op::Alu(alu) => {
            let by = ir.as_int(src[src.len() - 1]);
            let own = match alu {
                Alu::Add | Alu::Sub | Alu::Mul | Alu::Neg | Alu::Not | Alu::And | Alu::Or | Alu::Xor => elem,
                Alu::Shl if (0..16).contains(&by?) => elem,
                Alu::Shr if (0..16).contains(&by?) => holding(ir, &src)?,
                Alu::Div | Alu::Rem | Alu::DivEuclid | Alu::RemEuclid if by? > 1 => holding(ir, &src)?,
                Alu::Min | Alu::Max | Alu::Abs => holding(ir, &src)?,
                _ => return None,
            };
            let operands: Vec<Id> =
                src.iter().map(|&source| low_half(ir, source, own, fuel)).collect::<Option<_>>()?;
            ir.alu(alu, &operands)
        }
        _ => return None,
    };
    Some(ir.cast(low, dtype))
}

/// A condition, with 16-bit operands if it is a comparison that can have them.
fn condition(ir: &mut Ir, id: Id, fuel: &mut u32) -> Id {
    let (Op::Alu(alu), &[a, b]) = (ir[id].op, &ir[id].src[..]) else { return id };
    let own = holding(ir, &[a, b]).filter(|_| alu.is_comparison() && is_wide(ir, a));
    let operands = own.and_then(|own| Some([low_half(ir, a, own, fuel)?, low_half(ir, b, own, fuel)?]));
    operands.map_or(id, |operands| ir.alu(alu, &operands))
}
