//! Stage 8 simplifies the new indices, and moves the condition of `WHERE(c, INDEX(…), 0)` into the gate.

use super::{Kernel, Stage, settled};
use crate::ir::{Id, Ir, OpSet};
use crate::rewrite::{Direction, Rule, rewrite};
use crate::scalar::Alu;
use crate::target::Target;

pub(super) const STAGE: Stage =
    Stage { name: "post_opt_symbolic", run, holds: |ir, kernel, target| settled(ir, kernel, target, run) };

const RULES: &[Rule] = &[Rule::new("condition-into-gate", OpSet::alus(&[Alu::Select]), condition_into_gate)];

fn run(ir: &mut Ir, kernel: &mut Kernel, _: &Target) {
    loop {
        let simple = ir.simplify(kernel.sink);
        kernel.sink = rewrite(ir, simple, &[RULES], Direction::TopDown);
        if kernel.sink == simple {
            break;
        }
    }
}

/// Only clauses that need no range and no load that the read lacks move, so that it runs no more often.
fn condition_into_gate(ir: &mut Ir, id: Id) -> Option<Id> {
    let [condition, read, zero] = ir[id].src[..] else { return None };
    if !ir.is_read(read) || !ir.is_zero(zero) {
        return None;
    }
    let can_move = |&clause: &Id| ir.varies_within(clause, read) && !ir.reaches(clause, OpSet::MEMORY);
    let (moved, kept): (Vec<Id>, Vec<Id>) = ir.conjuncts(condition).into_iter().partition(can_move);
    (!moved.is_empty()).then(|| {
        let (moved, kept) = (ir.all(&moved), ir.all(&kept));
        let read = ir.gated(read, moved);
        ir.select(kept, read, zero)
    })
}
