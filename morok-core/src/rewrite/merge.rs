//! Merges neighbouring ranges of a nest: `a, b` become `r/nb, r%nb`, if that leaves no more divisions than before.

use crate::ir::{AxisKind, Id, Ir, Op, OpSet};
use crate::scalar::Alu;

const DIVISIONS: OpSet = OpSet::alus(&[Alu::Div, Alu::Rem]);

/// A simplified kernel, with the ranges of each of these closers merged as far as they can be.
pub fn merge_ranges(ir: &mut Ir, sink: Id, closers: OpSet) -> Id {
    let merged = ir.transform(sink, closers, |ir, old, src| {
        let mut closer = ir.with_sources(old, src);
        for at in
            (1..ir.closed(closer).len()).rev().filter(|_| ir[old].own.meets(closers)).collect::<Vec<_>>()
        {
            closer = merge(ir, closer, at).unwrap_or(closer);
        }
        closer
    });
    ir.simplify(merged)
}

/// The nest with its ranges `at - 1` and `at` as one, if that is no worse.
fn merge(ir: &mut Ir, closer: Id, at: usize) -> Option<Id> {
    let (b, a) = (*ir.closed(closer).get(at)?, ir.closed(closer)[at - 1]);
    if ir.axis_kind(a) != ir.axis_kind(b)
        || !matches!(ir.axis_kind(a), Some(AxisKind::Loop | AxisKind::Reduce))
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
    // A fold names the loops round it only to stay inside them.
    let anchors = [row, column].map(|part| ir.simplify(part));
    let merged = ir.simplify(merged);
    let merged = ir.transform(merged, OpSet::of(&[Op::Carry(0)]), |ir, old, src| {
        let mut src = src.to_vec();
        if matches!(ir[old].op, Op::Carry(_)) {
            src[2..].iter_mut().filter(|anchor| anchors.contains(anchor)).for_each(|anchor| *anchor = whole);
        }
        ir.with_sources(old, &src)
    });
    let divisions = |id: Id| {
        ir.find(id, DIVISIONS)
            .into_iter()
            .filter(|&id| ir[id].dtype.is_index() && !ir.is_invariant(id))
            .count()
    };
    (ir[merged].op == ir[closer].op && ir.same_live(merged, closer) && divisions(merged) <= divisions(closer))
        .then_some(merged)
}
