//! Stage 5 merges neighbouring ranges of one nest where that adds no division, shortens the loops whose
//! iterations are all alike, and numbers the axes.

use super::{Kernel, Stage};
use crate::ir::{Id, IdMap, Ir, Op, OpSet};
use crate::rewrite::{merge_ranges, shorten_repeats};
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

fn run(ir: &mut Ir, kernel: &mut Kernel, _: &Target) {
    let merged = merge_ranges(ir, kernel.sink, OpSet::CLOSERS);
    let shortened = shorten_repeats(ir, merged);
    number_axes(ir, kernel, shortened);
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
