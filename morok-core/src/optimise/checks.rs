//! Checks a subscript from data before the access that it guards, which then needs no mask for it.
//!
//! A failed check ends the task. So the gate keeps only a `CHECK` of `true`, which orders the access after it and costs
//! nothing. The check also leaves the loops that only the rest of the offset varies with.

use crate::ir::{DType, Id, Ir, Op, OpSet};
use crate::scalar::Alu;

pub(super) fn check_first(ir: &mut Ir, sink: Id) -> Id {
    ir.transform(sink, OpSet::CHECK, |ir, old, src| {
        let id = ir.with_sources(old, src);
        if matches!(ir[id].op, Op::Check(_)) { moved(ir, id).unwrap_or(id) } else { id }
    })
}

fn moved(ir: &mut Ir, check: Id) -> Option<Id> {
    let (op, mut src) = (ir[check].op, ir[check].src.to_vec());
    let value = src[0];
    let gate = if ir.is_read(value) { ir.gate(value) } else { value };
    let mut clauses = ir.conjuncts(gate);
    // The condition is that the subscript is in bounds, or that the access is not wanted anyway.
    let mut excuses = ir.walk(src[1], |id| ir[id].op == Op::Alu(Alu::Or));
    excuses = excuses.iter().flat_map(|&or| ir[or].src.to_vec()).chain([src[1]]).collect();
    excuses.retain(|&id| ir[id].op != Op::Alu(Alu::Or));
    let is_bound = |&id: &Id| is_from_data(ir, id) && ir.implies(gate, id);
    let bounds = ir.conjuncts(excuses.remove(excuses.iter().position(is_bound)?));
    clauses.retain(|clause| !bounds.contains(clause));
    let rest = ir.all(&clauses);
    for excuse in excuses {
        let is_empty_loop = ir.as_binary(excuse, Alu::Lt).is_some_and(|(extent, one)| {
            ir.as_int(one) == Some(1) && ir.live(value).iter().any(|&range| ir.extent(range) == extent)
        });
        if !is_empty_loop {
            // Even an unwanted value must stay the same, since another kernel may compute it too, and use this one's gates.
            let wanted = ir.not(excuse);
            let wanted = ir.simplify(wanted);
            ir.implies(rest, wanted).then_some(())?;
        }
    }
    src[0] = ir.bool(true);
    let mut first = ir.node(op, DType::BOOL, &src);
    for range in ir.live(check).to_vec() {
        if !ir.varies(first, range) {
            let runs = ir.lt(0, ir.extent(range));
            first = ir.gated(first, runs);
        }
    }
    clauses.push(first);
    let gate = ir.all(&clauses);
    Some(if ir.is_read(value) { ir.with_source(value, ir[value].src.len() - 1, gate) } else { gate })
}

/// Whether a condition is more than a formula of indices, which a loop's interior could be spared.
fn is_from_data(ir: &Ir, id: Id) -> bool {
    let is_from_float = |cast: Id| ir[ir[cast].src[0]].dtype.is_float();
    ir.reaches(id, OpSet::MEMORY) || ir.find(id, OpSet::of(&[Op::Cast])).into_iter().any(is_from_float)
}
