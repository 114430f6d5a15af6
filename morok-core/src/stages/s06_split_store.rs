//! Stage 6 splits each widened loop into an interior, which is whole tiles and has no masks, and a border.
//!
//! The border is everything before and after the interior. It is one copy of the loop, run once for each side,
//! in masked vectors.

use super::{Kernel, Stage};
use crate::ir::{Axis, Id, Ir, Op, OpSet};
use crate::optimise::Action;
use crate::rewrite::Interior;
use crate::scalar::Alu;
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "split_store",
    run,
    holds: |ir, kernel, _| {
        for (axis, factor, _) in unpadded(&kernel.plan.actions) {
            for range in ir.find(kernel.sink, OpSet::RANGE) {
                if ir.axis(range) == Some(axis) && !ir.is_multiple(ir.extent(range), factor) {
                    return Err((range, "an interior is not whole tiles"));
                }
            }
        }
        Ok(())
    },
};

fn run(ir: &mut Ir, kernel: &mut Kernel, target: &Target) {
    for (axis, factor, vector) in unpadded(&kernel.plan.actions) {
        let border = kernel.plan.labels.len() as Axis;
        let widened =
            |action: &Action| if let Action::Widen { axis, .. } = *action { Some(axis) } else { None };
        let widened: Vec<Axis> = kernel.plan.actions.iter().filter_map(widened).collect();
        let (mut was_split, mut had_masks) = (false, false);
        kernel.sink = ir.each_loop(kernel.sink, axis, |ir, closer, range| {
            // A loop cannot end at a different place for each lane or row of another.
            let is_widened =
                |&other: &Id| other != range && ir.axis(other).is_some_and(|axis| widened.contains(&axis));
            let mut masks = if vector { conditions(ir, closer, range) } else { Vec::new() };
            masks.retain(|&mask| !ir.live(mask).iter().any(is_widened));
            let mut interior = Interior::new(ir, closer, range);
            masks.into_iter().for_each(|mask| _ = interior.assume(ir, mask));
            interior.trim(ir, factor);
            if !interior.has_edges() && ir.is_multiple(ir.extent(range), factor) {
                return closer;
            }
            (was_split, had_masks) = (true, had_masks || interior.has_edges());
            interior.split(ir, border, |_, rest| rest)
        });
        if !was_split {
            continue;
        }
        let plan = &mut kernel.plan;
        plan.labelled_axis(format!("the border of {}", plan.label(axis)));
        plan.borders.push((axis, border));
        // A border that masks make long needs its sums in blocks too.
        let block = plan.actions.iter().find_map(|action| match *action {
            Action::Tile { axis: tiled, size, .. } if tiled == axis && had_masks => Some(size),
            _ => None,
        });
        if let Some(size) = block {
            let blocks = plan.tile(border, size);
            plan.actions.push(Action::Compensate(vec![blocks]));
        }
        if vector {
            plan.widen(border, target.lanes, true, true);
        }
    }
}

/// Each axis that is widened without being padded, with its factor and whether it is vectors.
fn unpadded(actions: &[Action]) -> Vec<(Axis, i64, bool)> {
    let is_padded = |wanted: Axis| {
        actions.iter().any(|action| matches!(*action, Action::PadTo { axis, .. } if axis == wanted))
    };
    let widened = |action: &Action| match *action {
        Action::Widen { axis, factor, vector, .. } if !is_padded(axis) => {
            Some((axis, i64::from(factor), vector))
        }
        _ => None,
    };
    actions.iter().filter_map(widened).collect()
}

/// The comparisons of indices that gate an access or choose a value, and vary with a range.
fn conditions(ir: &Ir, closer: Id, range: Id) -> Vec<Id> {
    let mut found = Vec::new();
    for id in ir.walk(closer, |id| id == closer || ir.varies(id, range)) {
        let condition = match ir[id].op {
            Op::Index => ir.gate(id),
            Op::Alu(Alu::Select) if !ir[id].dtype.is_index() => ir[id].src[0],
            _ => continue,
        };
        for clause in ir.conjuncts(condition) {
            if ir.as_binary(clause, Alu::Lt).is_some_and(|(a, _)| ir[a].dtype.is_index())
                && ir.varies(clause, range)
                && !found.contains(&clause)
            {
                found.push(clause);
            }
        }
    }
    found
}
