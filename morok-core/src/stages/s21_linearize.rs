//! Stage 21 puts the nodes in a list. Each goes in the innermost loop that it depends on, which hoists
//! invariants; definitions come first, and the rest just before they are needed. A GPU's thread stalls at the first
//! use of what it has loaded, so there loads from global memory come in batches.

use super::{Kernel, Stage};
use crate::ir::{Id, IdMap, Ir, Op, Scopes};
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "linearize",
    run,
    holds: |_, kernel, _| {
        if kernel.order.last() == Some(&kernel.sink) {
            Ok(())
        } else {
            Err((kernel.sink, "the list does not end at the SINK"))
        }
    },
};

fn run(ir: &mut Ir, kernel: &mut Kernel, target: &Target) {
    let (mut definitions, mut rest) = (Vec::new(), Vec::new());
    for id in ir.topological(kernel.sink) {
        match ir[id].op {
            Op::Global(buffer) => definitions.push((0, buffer, id)),
            Op::Var(var, _) => definitions.push((1, var, id)),
            Op::Reg(_) => definitions.push((2, definitions.len() as u32, id)),
            Op::Const(_) => {}
            _ => rest.push(id),
        }
    }
    definitions.sort_unstable();
    kernel.order = definitions
        .into_iter()
        .map(|definition| definition.2)
        .chain(Scopes::new(ir, &rest).arrange(ir, &rest))
        .collect();
    let is_boundary = |&id: &Id| matches!(ir[id].op, Op::Range { .. } | Op::End | Op::Exit | Op::Barrier);
    let arrange = if target.gpu.is_some() { batch_loads } else { bypass_last };
    kernel.order =
        kernel.order.split_inclusive(is_boundary).flat_map(|stretch| arrange(ir, stretch)).collect();
}

/// Some nodes with no loop among them, with the stores that may bypass the caches after the last load. A load would
/// wait for such a store at the same offset in another page. Nothing in the kernel reads what they write.
fn bypass_last(ir: &Ir, stretch: &[Id]) -> Vec<Id> {
    let bypasses = |id: &Id| ir[*id].op == Op::Store && ir[*id].src.len() > 2;
    let Some(first) = stretch.iter().position(bypasses) else { return stretch.to_vec() };
    let end = stretch.iter().rposition(|&id| ir[id].op == Op::Load).map_or(first, |last| first.max(last + 1));
    let is_effect = |id: &Id| matches!(ir[*id].op, Op::Store | Op::Group | Op::After);
    let (effects, values): (Vec<Id>, Vec<Id>) = stretch[first..end].iter().partition(|id| is_effect(id));
    if !effects.iter().all(|id| bypasses(id) || ir[*id].op == Op::Group) {
        return stretch.to_vec();
    }
    [&stretch[..first], &values, &effects, &stretch[end..]].concat()
}

/// The bytes that a thread may have on their way at once. Each load has at least a register.
const BATCH_BYTES: u32 = 128;

/// Some nodes with no loop among them, with each load from global memory followed by as many later ones as make a
/// batch.
fn batch_loads(ir: &Ir, stretch: &[Id]) -> Vec<Id> {
    let is_load = |id: Id| ir[id].op == Op::Load && matches!(ir[ir.storage(ir[id].src[0])].op, Op::Global(_));
    let (mut order, mut waiting) = (Vec::with_capacity(stretch.len()), IdMap::<bool>::default());
    stretch.iter().for_each(|&id| _ = waiting.insert(id, true));
    for (at, &id) in stretch.iter().enumerate() {
        if waiting.get(id) != Some(true) {
            continue;
        }
        if !is_load(id) {
            waiting.insert(id, false);
            order.push(id);
            continue;
        }
        let mut bytes = 0;
        for &load in stretch[at..].iter().filter(|&&id| is_load(id)) {
            for needed in ir.walk(load, |id| waiting.get(id) == Some(true)) {
                waiting.insert(needed, false);
                order.push(needed);
            }
            bytes += ir[load].dtype.bytes().max(4);
            if bytes >= BATCH_BYTES {
                break;
            }
        }
    }
    order
}
