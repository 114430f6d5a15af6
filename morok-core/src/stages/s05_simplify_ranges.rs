//! Stage 5 merges neighbouring ranges of one nest where that adds no division, shortens the loops whose
//! iterations are all alike, and numbers the axes.

use std::collections::BTreeMap;

use super::{Kernel, Stage};
use crate::ir::{Axis, Id, IdMap, Ir, Op, OpSet};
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
    let labels = labels(ir, kernel.sink, merged);
    number_axes(ir, kernel, shortened, labels);
}

/// The label of each of the scheduler's axes, with those of the loops that have been merged into it.
fn labels(ir: &Ir, before: Id, after: Id) -> BTreeMap<Axis, String> {
    let kept: Vec<Option<Axis>> =
        ir.find(after, OpSet::RANGE).into_iter().map(|range| ir.axis(range)).collect();
    let mut labels = BTreeMap::new();
    for closer in ir.find(before, OpSet::CLOSERS) {
        let mut outer = None;
        for axis in ir.closed(closer).iter().filter_map(|&range| ir.axis(range)) {
            let own = ir.labels.get(axis as usize).cloned().unwrap_or_default();
            match outer.filter(|_| !kept.contains(&Some(axis))).and_then(|outer| labels.get_mut(&outer)) {
                Some(label) => *label = format!("{label}, {own}"),
                None => (outer, _) = (Some(axis), labels.insert(axis, own)),
            }
        }
    }
    labels
}

/// Gives the ranges the axes 0, 1, …, outer loops first.
fn number_axes(ir: &mut Ir, kernel: &mut Kernel, sink: Id, labels: BTreeMap<Axis, String>) {
    let mut axes = IdMap::<u32>::default();
    for closer in ir.find(sink, OpSet::CLOSERS).into_iter().rev() {
        for &range in ir.closed(closer) {
            let label = ir.axis(range).and_then(|axis| labels.get(&axis).cloned());
            axes.insert(range, kernel.plan.labelled_axis(label.unwrap_or_default()));
        }
    }
    kernel.sink = ir.transform(sink, OpSet::RANGE, |ir, old, src| match (ir[old].op, axes.get(old)) {
        (Op::Range { axis, kind, .. }, Some(new)) if axis != new => ir.range(src[0], new, kind),
        _ => ir.with_sources(old, src),
    });
}
