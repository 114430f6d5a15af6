//! Stage 21 puts the nodes in a list. Each goes in the innermost loop that it depends on, which hoists
//! invariants; definitions come first, and the rest just before they are needed. A GPU's thread stalls at the first
//! use of what it has loaded, so there loads from global memory come in batches. There, too, a loop of at most one
//! iteration is a branch, and keeps the arithmetic that only it needs.

use super::{Kernel, Stage};
use crate::ir::{Id, IdMap, Ir, Op, OpSet, Scopes};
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
    if target.gpu.is_some() {
        kernel.matrices = ir.find(kernel.sink, OpSet::of(&[Op::Matrix]));
        let branches =
            ir.ranges_of(kernel.sink, |_| true).into_iter().filter(|&range| ir[ir.extent(range)].max <= 1);
        branches.for_each(|range| sink_into(ir, &mut kernel.order, range));
    }
}

/// Moves to the start of a loop the arithmetic before it that nothing outside it needs.
fn sink_into(ir: &Ir, order: &mut Vec<Id>, range: Id) {
    let Some(start) = order.iter().position(|&id| id == range) else { return };
    let (mut needed, mut moved, mut is_inside) = (IdMap::<()>::default(), Vec::new(), false);
    for (at, &id) in order.iter().enumerate().rev() {
        is_inside = is_inside && id != range || ir.closed(id) == [range];
        if at < start && ir[id].own.meets(OpSet::ALU) && !needed.contains(id) {
            moved.push(id);
        } else if !is_inside {
            ir[id].src.iter().for_each(|&source| _ = needed.insert(source, ()));
        }
    }
    let stays = |id: &Id| needed.contains(*id) || !ir[*id].own.meets(OpSet::ALU);
    let head: Vec<Id> =
        order[..start].iter().copied().filter(stays).chain([range]).chain(moved.into_iter().rev()).collect();
    order.splice(..=start, head);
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
