//! Stage 22 puts each store that has a scalar gate between `IF` and `ENDIF`. A vector of gates stays, as a mask.

use super::{Kernel, Stage};
use crate::ir::{DType, Id, Ir, Op, OpSet};
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "cleanup_if",
    run,
    holds: |ir, kernel, _| {
        let is_bare = |pair: &&[Id]| {
            scalar_gate(ir, pair[1])
                .is_some_and(|gate| !matches!(ir[pair[0]].op, Op::If(_)) || ir[pair[0]].src[0] != gate)
        };
        kernel
            .order
            .windows(2)
            .find(is_bare)
            .map_or(Ok(()), |pair| Err((pair[1], "a gated store is outside its IF")))
    },
};

fn scalar_gate(ir: &Ir, id: Id) -> Option<Id> {
    let (true, &[place, ..]) = (ir[id].own.meets(OpSet::WRITES), &ir[id].src[..]) else { return None };
    (ir[place].op == Op::Index)
        .then(|| ir.gate(place))
        .filter(|&gate| ir[gate].dtype.lanes == 1 && !ir.is_true(gate))
}

fn run(ir: &mut Ir, kernel: &mut Kernel, _: &Target) {
    for id in std::mem::take(&mut kernel.order) {
        match scalar_gate(ir, id) {
            Some(gate) => {
                let condition = Op::If(ir.fresh());
                let open = ir.node(condition, DType::VOID, &[gate]);
                kernel.order.extend([open, id, ir.node(Op::EndIf, DType::VOID, &[open])]);
            }
            None => kernel.order.push(id),
        }
    }
}
