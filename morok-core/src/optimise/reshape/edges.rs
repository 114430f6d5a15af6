//! Gives a loop an interior, in which its clamps, wraps and choices are the identity.

use super::{Reshaper, with_own_axes};
use crate::ir::evaluate::estimate;
use crate::ir::{AxisKind, Id, Ir, Op, OpSet};
use crate::rewrite::Interior;
use crate::scalar::Alu;

const EDGES: OpSet = OpSet::alus(&[Alu::Min, Alu::Max, Alu::Rem, Alu::RemEuclid, Alu::Lt, Alu::Eq, Alu::Ne]);

pub(super) fn apart(reshaper: &mut Reshaper<'_>, nest: Id) -> Option<Id> {
    let ranges = reshaper.ir.closed(nest).to_vec();
    let at = ranges.iter().rposition(|&range| reshaper.is_long(range, 1.0))?;
    let is_free = |&range: &Id| {
        reshaper.ir.axis_kind(range) != Some(AxisKind::Ordered) && reshaper.survey.obstacle(range).is_none()
    };
    let slots = reshaper.ir.slots(nest);
    (reshaper.ir.reaches(nest, EDGES)
        && ranges[at..].iter().all(is_free)
        && slots.iter().all(|slot| slot.is_plain()))
    .then_some(())?;
    // Stage 6 sees to the masks along a loop that is the lanes as it is.
    interior(reshaper.ir, nest, ranges[at]).filter(|found| found.1 || at + 1 < ranges.len())?;
    let (nest, range) = reshaper.in_tiles(nest, ranges[at], 1)?;
    let (interior, _) = interior(reshaper.ir, nest, range)?;
    let plan = &mut *reshaper.plan;
    let border = plan.labelled_axis(format!("the edges of {}", plan.label(reshaper.ir.axis(range)?)));
    Some(interior.split(reshaper.ir, border, |ir, rest| with_own_axes(ir, plan, rest)))
}

/// The span of a loop that has no edges, and whether any of those is more than a mask.
fn interior(ir: &mut Ir, nest: Id, range: Id) -> Option<(Interior, bool)> {
    let (mut interior, mut is_more) = (Interior::new(ir, nest, range), false);
    for id in ir.walk(nest, |id| id == nest || ir.varies(id, range)) {
        let Op::Alu(alu) = ir[id].op else { continue };
        if !ir[id].own.meets(EDGES) || !ir[ir[id].src[0]].dtype.is_index() || ir.reaches(id, OpSet::MEMORY) {
            continue;
        }
        let is_erased = forms(ir, &interior, id, range)
            .into_iter()
            .any(|(conditions, value)| interior.erase(ir, id, &conditions, value));
        is_more |= is_erased && alu != Alu::Lt;
    }
    let offsets = ir.find(nest, OpSet::of(&[Op::Index])).into_iter().map(|access| ir[access].src[1]);
    is_more |= offsets
        .flat_map(|offset| ir.find(offset, OpSet::alus(&[Alu::Select])))
        .any(|choice| ir.varies(choice, range));
    interior.has_edges().then_some((interior, is_more))
}

/// The simpler values that a node may have, each after the conditions for it.
fn forms(ir: &mut Ir, interior: &Interior, id: Id, range: Id) -> Vec<(Vec<Id>, Id)> {
    let (Op::Alu(alu), a, b) = (ir[id].op, ir[id].src[0], ir[id].src[ir[id].src.len() - 1]) else {
        return Vec::new();
    };
    let [yes, no] = [true, false].map(|value| ir.bool(value));
    let [less, at_most, at_least, greater] =
        [ir.lt(a, b), ir.le(a, b), ir.le(b, a), ir.lt(b, a)].map(|condition| vec![condition]);
    let mut forms = match alu {
        Alu::Min => vec![(at_most, a), (at_least, b)],
        Alu::Max => vec![(at_least, a), (at_most, b)],
        Alu::Lt => vec![(less, yes), (at_least, no)],
        Alu::Eq => vec![(less, no), (greater, no)],
        Alu::Ne => vec![(less, yes), (greater, yes)],
        _ if ir.varies(b, range) => Vec::new(),
        _ => {
            let dividend = interior.within(ir, a);
            let quotient = (estimate(ir, dividend) / estimate(ir, b).max(1.0)).floor().clamp(0.0, 1e6) as i64;
            let rest = ir.affine(b, -quotient, a);
            vec![(vec![ir.le(0, rest), ir.lt(rest, b)], rest)]
        }
    };
    // What holds in the middle of the loop comes first.
    let fails = |ir: &mut Ir, condition: Id| {
        let condition = interior.within(ir, condition);
        ir.as_binary(condition, Alu::Lt).is_some_and(|(a, b)| estimate(ir, a) >= estimate(ir, b))
    };
    forms.sort_by_cached_key(|form| form.0.iter().any(|&condition| fails(ir, condition)));
    forms
}
