//! How narrow the lanes of a vector can be.

use crate::ir::{Id, Ir, Kind, Op, OpSet};
use crate::scalar::{Alu, Elem};
use crate::target::Target;

/// The fewest bytes that each lane must have for a node that is computed as a vector: 1, 2, or 4 for anything else.
pub(crate) fn lane_bytes(ir: &Ir, id: Id) -> u32 {
    let node = &ir[id];
    let bytes = |id: Id| match ir[id].dtype.kind {
        Kind::Value(elem) | Kind::Pointer(elem) => elem.bytes() as u32,
        Kind::Index => 4,
        Kind::Void => 1,
    };
    let needed = match node.op {
        Op::Alu(alu) => {
            let (last, by) = (node.src[node.src.len() - 1], ir.as_int(node.src[node.src.len() - 1]));
            bytes(last).max(match alu {
                Alu::Add
                | Alu::Sub
                | Alu::Mul
                | Alu::Neg
                | Alu::SaturatingAdd
                | Alu::SaturatingSub
                | Alu::Average => 1,
                Alu::Not | Alu::And | Alu::Or | Alu::Xor | Alu::Select | Alu::Min | Alu::Max => 1,
                Alu::Lt | Alu::Le | Alu::Eq | Alu::Ne => 1,
                Alu::Shl | Alu::Shr if by.is_some() => 1,
                Alu::Div | Alu::Rem | Alu::DivEuclid | Alu::RemEuclid => {
                    by.filter(|&by| by >= 2).map_or(4, |by| by.count_ones().min(2))
                }
                Alu::Abs => 2,
                _ => 4,
            })
        }
        Op::Cast if node.dtype.is_int() && !ir[node.src[0]].dtype.is_float() => bytes(node.src[0]),
        Op::Cast | Op::Bitcast | Op::Check(_) | Op::Patch(_) | Op::Exit => 4,
        _ => 1,
    };
    needed.max(bytes(id)).min(4)
}

/// If a read takes its places from data, in a buffer that is likely to fit a few registers: its length, unless it is a constant
/// table, and how many.
pub(crate) fn table(ir: &Ir, target: &Target, read: Id) -> Option<(Option<Id>, f64)> {
    let elem = ir[read].dtype.elem();
    let (length, most) = match ir[ir[read].src[0]].op {
        Op::Global(buffer) => (*ir.lengths.get(buffer as usize)?)
            .filter(|&length| !ir.is_open(length))
            .map(|length| (Some(length), ir.likely_most(length)))?,
        Op::Table(list) => (None, ir.values(list).len() as f64),
        _ => return None,
    };
    let registers = (most * elem.bytes() as f64 / f64::from(4 * target.lanes)).ceil();
    let is_wanted = ir.is_read(read)
        && ir.reaches(ir[read].src[1], OpSet::MEMORY)
        && elem.bytes() <= 4
        && elem != Elem::Bool;
    (is_wanted && registers <= target.table_registers.into()).then_some((length, registers))
}

/// Whether a target moves elements of this type that lie near each other sooner by whole vectors and shuffles.
pub(crate) fn can_shuffle(target: &Target, elem: Elem, is_masked: bool) -> bool {
    let has_masked_moves = target.lanes >= if elem.bytes() < 4 { 16 } else { 8 };
    elem != Elem::Bool && target.has_narrow_lanes && (has_masked_moves || !is_masked)
}
