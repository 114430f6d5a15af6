//! Merges loops that play one part in a contraction, such as the two axes of a convolution's picture.
//!
//! The divisions that this adds stay outside the reduction. Without it, each value of the outer loop would be a
//! contraction of its own, with its own ragged edge and its own packing.

use super::lanes::{self, Contraction};
use super::survey::Survey;
use crate::ir::{AxisKind, Id, Ir, Op, OpSet};
use crate::target::Target;

/// With this many rows, a contraction gains little from more.
const ENOUGH_ROWS: f64 = 1024.0;
/// The same for its columns, which are merged reluctantly, since they are then packed a lane at a time.
const ENOUGH_COLUMNS: f64 = 24.0;
/// The rows that pay for such packing.
const ROWS_FOR_GATHERS: f64 = 192.0;

/// The kernel with such loops merged.
pub(super) fn regroup(ir: &mut Ir, mut sink: Id, target: &Target) -> Id {
    let has_room = |ir: &Ir, nest: Id| ir.closed(nest).len() > 2 && ir.reaches(nest, OpSet::REDUCE);
    while ir.find(sink, OpSet::of(&[Op::End])).into_iter().any(|nest| has_room(ir, nest)) {
        let survey = Survey::new(ir, sink);
        let choices = lanes::choose(ir, &survey, target);
        let found = survey
            .order
            .iter()
            .filter(|&&id| ir[id].op == Op::End)
            .find_map(|&nest| Some((nest, pair(ir, &survey, nest, choices.get(nest)?.lanes?)?)));
        let Some((nest, (outer, inner))) = found else { break };
        let merged = merge(ir, nest, outer, inner);
        let merged = ir.replace(sink, &[(nest, merged)]);
        sink = ir.simplify(merged);
    }
    sink
}

/// Two loops of a nest to merge, the outer first.
fn pair(ir: &Ir, survey: &Survey, nest: Id, lanes: Id) -> Option<(Id, Id)> {
    let Contraction { reduce, rows } = lanes::contraction(ir, survey, nest, lanes)?;
    let (ranges, accesses) = (ir.closed(nest), survey.accesses(ir, reduce));
    let is_free = |&range: &Id| {
        ir.axis_kind(range) == Some(AxisKind::Loop)
            && survey.obstacle(range).is_none()
            && ir.is_fixed(ir.extent(range))
    };
    if survey.children(ir, nest) != [reduce] || !ranges.contains(&rows) {
        return None;
    }
    let partner = |range: Id| {
        let is_alike = |&other: &Id| {
            other != range && accesses.iter().all(|&id| ir.varies(id, other) == ir.varies(id, range))
        };
        let other = ranges.iter().copied().filter(is_free).rfind(is_alike).filter(|_| is_free(&range))?;
        let first = ranges.iter().copied().find(|&id| id == range || id == other)?;
        Some(if first == other { (other, range) } else { (range, other) })
    };
    let is_narrow = survey.extent(lanes) < ENOUGH_COLUMNS && survey.extent(rows) >= ROWS_FOR_GATHERS;
    partner(rows)
        .filter(|_| survey.extent(rows) < ENOUGH_ROWS)
        .or_else(|| partner(lanes).filter(|_| is_narrow))
}

fn merge(ir: &mut Ir, nest: Id, outer: Id, inner: Id) -> Id {
    let (length, count) = (ir.extent(inner), ir.mul(ir.extent(outer), ir.extent(inner)));
    let count = ir.simplify(count);
    let whole = ir.range_like(inner, count);
    let (row, column) = (ir.div(whole, length), ir.rem(whole, length));
    let nest = ir.recount(nest, outer, row, &[]);
    ir.recount(nest, inner, column, &[whole])
}
