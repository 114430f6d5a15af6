//! Finds the kernels whose vectors of bytes can stay whole, a byte to a lane, instead of being split and widened.

use super::Splitter;
use crate::ir::{Id, Op, OpSet};
use crate::scalar::Alu;

/// What every target with vectors of bytes can do to any of them.
const ON_BYTES: OpSet = OpSet::of(&[Op::Cast])
    .union(OpSet::alus(&[Alu::Add, Alu::Sub, Alu::Mul, Alu::Neg, Alu::SaturatingAdd, Alu::SaturatingSub]))
    .union(OpSet::alus(&[Alu::Not, Alu::And, Alu::Or, Alu::Xor, Alu::Select]))
    .union(OpSet::alus(&[Alu::Lt, Alu::Le, Alu::Eq, Alu::Ne]));

impl Splitter<'_> {
    /// Whether a node is a vector of bytes that stays whole.
    pub(super) fn is_packed(&self, id: Id) -> bool {
        let dtype = self.ir[id].dtype;
        matches!(self.byte_lanes, Some(lanes) if lanes == dtype.lanes) && dtype.elem().bytes() == 1
    }

    /// Whether the target can do all that a kernel does with such vectors.
    pub(super) fn can_pack(&self, nodes: &[Id]) -> bool {
        let ir = &*self.ir;
        let is_fine = |&id: &Id| {
            let node = &ir[id];
            let packed_sources = node.src.iter().filter(|&&source| self.is_packed(source)).count();
            match node.op {
                _ if !self.is_packed(id) => packed_sources == 0 || node.op == Op::Store,
                Op::Splat | Op::Reg(_) | Op::After | Op::Load => true,
                Op::Index => ir[node.src[2]].dtype.lanes == 1 && self.is_consecutive(node.src[1]),
                _ if packed_sources < node.src.len() => false,
                Op::Alu(Alu::Shl | Alu::Shr) => ir.as_scalar(node.src[1]).is_some(),
                Op::Alu(Alu::Min | Alu::Max) => !node.dtype.is_bool(),
                _ => node.own.meets(ON_BYTES),
            }
        };
        nodes.iter().all(is_fine)
    }
}
