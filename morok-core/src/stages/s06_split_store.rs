//! Stage 6 splits each widened loop into an interior, which is whole tiles and has no masks, and a border.
//!
//! The border is everything before and after the interior. It is one copy of the loop, run once for each side,
//! in masked vectors.

use super::{Kernel, Stage};
use crate::ir::evaluate::estimate;
use crate::ir::{Axis, AxisKind, Id, Ir, Op, OpSet};
use crate::optimise::Action;
use crate::rewrite::Poly;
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
            let interior = Interior::find(ir, closer, range, factor, &masks);
            if interior.masks.is_empty() && ir.is_multiple(ir.extent(range), factor) {
                return closer;
            }
            (was_split, had_masks) = (true, had_masks || !interior.masks.is_empty());
            interior.split(ir, closer, range, border)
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

/// The span of a loop in which some masks hold for every inner index, trimmed to whole tiles.
struct Interior {
    start: Id,
    length: Id,
    masks: Vec<Id>,
}

impl Interior {
    fn find(ir: &mut Ir, closer: Id, range: Id, factor: i64, candidates: &[Id]) -> Self {
        let extent = ir.extent(range);
        let (mut start, mut end, mut masks) = (ir.int(0), extent, Vec::new());
        for &mask in candidates {
            match solve(ir, closer, range, mask) {
                Some(Bound::From(first)) => start = ir.max(start, first),
                Some(Bound::Below(limit)) => end = ir.min(end, limit),
                None => continue,
            }
            masks.push(mask);
        }
        start = ir.min(start, extent);
        let mut length = ir.sub(end, start);
        // Masks that leave little interior, as those of a concatenation do, are better kept.
        if masks.is_empty() || estimate(ir, length) < 0.4 * estimate(ir, extent) {
            (start, length, masks) = (ir.int(0), extent, Vec::new());
        }
        let length = ir.max(length, 0);
        let tiles = ir.div(length, factor);
        Self { start, length: ir.mul(tiles, factor), masks }
    }

    fn split(self, ir: &mut Ir, closer: Id, range: Id, border: Axis) -> Id {
        let always = ir.bool(true);
        let erased: Vec<(Id, Id)> = self.masks.iter().map(|&mask| (mask, always)).collect();
        let counter = ir.range_like(range, self.length);
        let position = ir.add(counter, self.start);
        let interior = part(ir, closer, range, position, &[counter], &erased);

        let kind = ir.axis_kind(range).unwrap_or(AxisKind::Loop);
        let end = ir.add(self.start, self.length);
        let after = ir.sub(ir.extent(range), end);
        let after = ir.max(after, 0);
        let start = ir.simplify(self.start);
        let rest = if ir.is_zero(start) {
            let counter = ir.range(after, border, kind);
            let position = ir.add(counter, end);
            part(ir, closer, range, position, &[counter], &[])
        } else {
            let two = ir.int(2);
            let side = ir.range(two, Axis::MAX, kind);
            let is_before = ir.lt(side, 1);
            let length = ir.select(is_before, self.start, after);
            let counter = ir.range(length, border, kind);
            let position = ir.affine(side, end, counter);
            part(ir, closer, range, position, &[side, counter], &[])
        };
        join(ir, closer, range, interior, rest)
    }
}

/// The loops of a nest from `range` inwards, copied to run over `ranges` instead.
fn part(ir: &mut Ir, closer: Id, range: Id, position: Id, ranges: &[Id], erased: &[(Id, Id)]) -> Id {
    let inner: Vec<Id> = ir.closed(closer).iter().copied().skip_while(|&other| other != range).collect();
    let nest = ir.with_ranges(closer, &inner);
    let nest = ir.replace(nest, erased);
    let nest = ir.renew(nest);
    ir.recount(nest, ir.closed(nest)[0], position, ranges)
}

/// Both parts, inside the loops of the nest that are outside `range`.
fn join(ir: &mut Ir, closer: Id, range: Id, interior: Id, rest: Id) -> Id {
    let outer: Vec<Id> = ir.closed(closer).iter().copied().take_while(|&other| other != range).collect();
    if ir[closer].op == Op::End {
        let both = ir.group(&[interior, rest]);
        return ir.end(both, &outer);
    }
    let (slots, a, b) = (ir.slots(closer), ir.results(interior), ir.results(rest));
    let terms = ir.combine(&slots, &a, &b, false);
    ir.reduce(&slots, &terms, &outer)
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

enum Bound {
    From(Id),
    Below(Id),
}

/// The values of `range` for which a comparison holds whatever the loops inside it do.
fn solve(ir: &mut Ir, closer: Id, range: Id, mask: Id) -> Option<Bound> {
    let (a, b) = ir.as_binary(mask, Alu::Lt)?;
    let mut poly = Poly::difference(ir, a, b)?;
    let scale = poly.coefficient(range);
    poly.add_term(range, scale.checked_neg()?)?;
    let outside: Vec<Id> = ir
        .live(closer)
        .iter()
        .chain(ir.closed(closer).iter().take_while(|&&other| other != range))
        .copied()
        .collect();
    let is_outside = |ir: &Ir, id: Id| {
        ir.live(id).iter().all(|range| outside.contains(range)) && !ir.reaches(id, OpSet::MEMORY)
    };
    let mut rest = ir.int(poly.constant);
    for (term, coefficient) in poly.terms {
        let worst = match ir.axis(term) {
            _ if is_outside(ir, term) => term,
            Some(_) if coefficient < 0 => continue,
            Some(_) if is_outside(ir, ir.extent(term)) => ir.sub(ir.extent(term), 1),
            _ => return None,
        };
        rest = ir.affine(worst, coefficient, rest);
    }
    if !ir.is_modest(rest) || scale == 0 {
        return None;
    }
    // `scale * range + rest < 0`
    let step = ir.int(scale.checked_abs()?);
    let floor = if scale.abs() == 1 { rest } else { ir.alu(Alu::DivEuclid, &[rest, step]) };
    Some(if scale > 0 { Bound::Below(ir.sub(0, floor)) } else { Bound::From(ir.add(floor, 1)) })
}
