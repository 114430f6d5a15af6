//! Merges loops that play one part in a contraction, such as the two axes of a convolution's picture.
//!
//! The divisions that this adds stay outside the reduction. Without it, each value of the outer loop would be a
//! contraction of its own, with its own ragged edge and its own packing.

use super::propose::Mapping;
use super::rank::Ranking;
use super::reshape::MOST_KEPT;
use super::{Form, Plan};
use crate::access::{Roles, Survey, is_seldom};
use crate::ir::{Axis, AxisKind, Id, Ir, Op, OpSet};
use crate::target::Target;

/// With this many rows, a contraction gains little from more.
const ENOUGH_ROWS: f64 = 1024.0;
/// The same for its columns, which are merged reluctantly, since they are then packed a lane at a time.
const ENOUGH_COLUMNS: f64 = 24.0;
/// The rows that pay for such packing.
const ROWS_FOR_GATHERS: f64 = 192.0;

/// The kernel with such loops merged.
pub(super) fn regroup(ir: &mut Ir, sink: Id, plan: &mut Plan, target: &Target) -> Ranking {
    let mut ranking = Ranking::new(ir, sink);
    loop {
        let mut nests = ir.find(ranking.sink, OpSet::of(&[Op::End]));
        nests.retain(|&nest| ir.closed(nest).len() > 2 && ir.reaches(nest, OpSet::REDUCE));
        let Some((merged, axes)) =
            nests.into_iter().find_map(|nest| regrouped(ir, target, &mut ranking, nest))
        else {
            return ranking;
        };
        if let [Some(outer), Some(inner)] = axes {
            plan.labels[inner as usize] =
                format!("{}, {}", plan.labels[outer as usize], plan.labels[inner as usize]);
        }
        ranking = merged;
    }
}

/// The kernel with two loops of a nest merged, and their axes.
fn regrouped(
    ir: &mut Ir,
    target: &Target,
    ranking: &mut Ranking,
    nest: Id,
) -> Option<(Ranking, [Option<Axis>; 2])> {
    // A side that is too short for tiles may be long enough once it is merged.
    let ranked = ranking.of(ir, target, nest, &[]);
    let contractions = ranked.iter().filter(|(mapping, _)| matches!(mapping.form, Form::Contraction { .. }));
    let (rank, (outer, inner)) = contractions
        .enumerate()
        .find_map(|(rank, (mapping, _))| Some((rank, pair(ir, &ranking.survey, nest, mapping)?)))?;
    let merged = merge(ir, nest, outer, inner);
    let merged = ir.replace(ranking.sink, &[(nest, merged)]);
    let merged = ir.simplify(merged);
    let mut merged = Ranking::new(ir, merged);
    // What suits only a runner-up must make it clearly the best, since merged lanes are packed more slowly.
    (rank == 0 || merged.price(ir, target).cycles() < MOST_KEPT * ranking.price(ir, target).cycles())
        .then(|| (merged, [outer, inner].map(|range| ir.axis(range))))
}

/// Two loops of a nest to merge for a contraction, the outer first.
fn pair(ir: &Ir, survey: &Survey, nest: Id, contraction: &Mapping) -> Option<(Id, Id)> {
    let (ranges, rows, lanes) = (ir.closed(nest), contraction.rows?.range, contraction.lanes?.range);
    let is_free = |&range: &Id| {
        ir.axis_kind(range) == Some(AxisKind::Loop)
            && survey.obstacle(range).is_none()
            && ir.is_fixed(ir.extent(range))
    };
    let mut children = survey.children(ir, nest);
    children.retain(|&child| !is_seldom(ir, child));
    if children != contraction.reductions[..1] || !ranges.contains(&rows) {
        return None;
    }
    let roles = Roles::of(ir, contraction.reductions[0], ranges);
    let partner = |range: Id| {
        let other = roles.alike(range).iter().copied().filter(is_free).rfind(|&other| other != range);
        let other = other.filter(|_| is_free(&range))?;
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
