//! Puts the loops of a nest in the order that walks memory.

use super::Reshaper;
use crate::ir::reduction::Slot;
use crate::ir::{AxisKind, Id};

/// The distance that an offset from data counts as.
const ANYWHERE: f64 = 1e9;

pub(super) fn by_strides(Reshaper { ir, survey, .. }: &mut Reshaper<'_>, nest: Id) -> Option<Id> {
    let ranges = ir.closed(nest).to_vec();
    // A loop of a scatter that only its place keeps free of order must stay inside the others.
    let is_free =
        |&range: &Id| ir.axis_kind(range) != Some(AxisKind::Ordered) && survey.obstacle(range).is_none();
    // Of equal extremes, a search keeps the first that it meets.
    let is_search = ir.slots(nest).contains(&Slot::Position);
    (ranges.len() > 1 && !is_search && ranges.iter().all(is_free)).then_some(())?;
    let mut accesses = survey.accesses(ir, nest);
    accesses.retain(|&id| ranges.iter().all(|&range| ir.varies(id, range)));
    let distance = |range: Id| {
        accesses
            .iter()
            .map(|&id| survey.step(id, range).likely().map_or(ANYWHERE, f64::abs).max(1.0).ln())
            .sum::<f64>()
    };
    let mut sorted = ranges.clone();
    sorted.sort_by(|&a, &b| distance(b).total_cmp(&distance(a)));
    (sorted != ranges).then(|| ir.with_ranges(nest, &sorted))
}
