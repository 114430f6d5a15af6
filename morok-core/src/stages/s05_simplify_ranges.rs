//! Stage 5 merges neighbouring ranges of one nest where that adds no division, and numbers the axes.

use super::{Kernel, Stage};
use crate::ir::{AxisKind, Id, IdMap, Ir, Op, OpSet};
use crate::scalar::Alu;
use crate::target::Target;

pub(super) const STAGE: Stage = Stage {
    name: "simplify_ranges",
    run,
    holds: |ir, kernel, _| {
        let mut ranges = ir.find(kernel.sink, OpSet::RANGE);
        ranges.sort_by_key(|&range| ir.axis(range));
        let stray = ranges.into_iter().zip(0..).find(|&(range, axis)| ir.axis(range) != Some(axis));
        stray.map_or(Ok(()), |(range, _)| Err((range, "a range has no axis of its own")))
    },
};

const DIVISIONS: OpSet = OpSet::alus(&[Alu::Div, Alu::Rem]);

fn run(ir: &mut Ir, kernel: &mut Kernel, _: &Target) {
    let merged = ir.transform(kernel.sink, OpSet::CLOSERS, |ir, old, src| {
        let mut closer = ir.with_sources(old, src);
        for at in (1..ir.closed(closer).len()).rev() {
            closer = merge(ir, closer, at).unwrap_or(closer);
        }
        closer
    });
    let merged = ir.simplify(merged);
    number_axes(ir, kernel, merged);
}

/// The nest with its ranges `at - 1` and `at` as one, if that is no worse.
fn merge(ir: &mut Ir, closer: Id, at: usize) -> Option<Id> {
    let (b, a) = (*ir.closed(closer).get(at)?, ir.closed(closer)[at - 1]);
    if ir.axis_kind(a) != ir.axis_kind(b)
        || ir.axis_kind(a) == Some(AxisKind::Ordered)
        || ir.varies(ir.extent(b), a)
    {
        return None;
    }
    // An access that uses only one of the two is sure to need a division.
    let varying = ir.walk(closer, |id| id == closer || ir.varies(id, a) || ir.varies(id, b));
    if varying
        .iter()
        .any(|&id| matches!(ir[id].op, Op::Index | Op::Buffer(_)) && ir.varies(id, a) != ir.varies(id, b))
    {
        return None;
    }
    let (rows, columns) = (ir.extent(a), ir.extent(b));
    let extent = ir.mul(rows, columns);
    let extent = ir.simplify(extent);
    // The product must be one that a loop can count to.
    if ir[extent].min > i128::from(i64::MAX) || ir.reaches(extent, OpSet::MEMORY) {
        return None;
    }
    let whole = ir.range_like(a, extent);
    let (row, column) = (ir.div(whole, columns), ir.rem(whole, columns));
    let merged = ir.recount(closer, b, column, &[]);
    let merged = ir.recount(merged, a, row, &[whole]);
    let merged = ir.simplify(merged);
    let divisions = |id: Id| {
        ir.find(id, DIVISIONS)
            .into_iter()
            .filter(|&id| ir[id].dtype.is_index() && !ir.is_invariant(id))
            .count()
    };
    (ir[merged].op == ir[closer].op && ir.same_live(merged, closer) && divisions(merged) <= divisions(closer))
        .then_some(merged)
}

/// Gives the ranges the axes 0, 1, …, outer loops first.
fn number_axes(ir: &mut Ir, kernel: &mut Kernel, sink: Id) {
    let mut axes = IdMap::<u32>::default();
    for closer in ir.find(sink, OpSet::CLOSERS).into_iter().rev() {
        for &range in ir.closed(closer) {
            axes.insert(range, kernel.plan.new_axis());
        }
    }
    kernel.sink = ir.transform(sink, OpSet::RANGE, |ir, old, src| match (ir[old].op, axes.get(old)) {
        (Op::Range { axis, kind, .. }, Some(new)) if axis != new => ir.range(src[0], new, kind),
        _ => ir.with_sources(old, src),
    });
}
