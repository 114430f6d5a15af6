//! The action that computes the other operands of a contraction, those that its rows broadcast, into scratch.

use super::scratch::capacity;
use crate::access::stride;
use crate::ir::{Axis, AxisKind, Id, Ir, Op, OpSet};

/// The largest parts of a reduction's terms that read memory, and vary with its ranges but not with `lanes`.
pub(super) fn operands(ir: &Ir, reduce: Id, lanes: Id) -> Vec<Id> {
    let mut found = Vec::new();
    for id in ir.walk(reduce, |id| ir.varies(id, lanes)).into_iter().filter(|&id| ir[id].dtype.is_data()) {
        for &source in ir[id].src.iter().filter(|_| !ir.is_read(id)) {
            let is_value = ir[source].dtype.is_data() && !ir[source].dtype.is_index();
            let is_term = ir.closed(reduce).iter().any(|&range| ir.varies(source, range));
            // What a reduction inside this one reads is that one's own.
            let is_own = ir
                .live(source)
                .iter()
                .all(|range| ir.varies(reduce, *range) || ir.closed(reduce).contains(range));
            if is_value
                && is_term
                && is_own
                && !ir.varies(source, lanes)
                && ir.reaches(source, OpSet::MEMORY)
                && !found.contains(&source)
            {
                found.push(source);
            }
        }
    }
    found.retain(|&id| !ir.reaches(id, OpSet::CHECK));
    found
}

/// Stages those operands for each innermost reduction that varies along some lanes. `width` is the lanes of the copy.
pub(super) fn stage(ir: &mut Ir, sink: Id, along: Axis, width: u32) -> Id {
    let sink = ir.simplify(sink);
    let mut pairs = Vec::new();
    for reduce in ir.find(sink, OpSet::REDUCE) {
        let is_lanes = |&range: &Id| ir.is_lanes(range) && ir.axis(range) == Some(along);
        let Some(lanes) = ir.live(reduce).iter().copied().find(is_lanes) else { continue };
        let terms = ir.closed(reduce).to_vec();
        for operand in operands(ir, reduce, lanes) {
            let used: Vec<Id> = terms.iter().copied().filter(|&range| ir.varies(operand, range)).collect();
            pairs.extend(copy(ir, operand, &used, width).map(|read| (operand, read)));
        }
    }
    ir.replace(sink, &pairs)
}

/// An operand, read from scratch that has its values for these terms, a row of the register tile after a row.
fn copy(ir: &mut Ir, operand: Id, terms: &[Id], width: u32) -> Option<Id> {
    let rows: Vec<Id> = ir.live(operand).iter().copied().filter(|&range| ir.is_lanes(range)).collect();
    let (inside, last) = ([&rows[..], terms].concat(), *terms.last()?);
    if terms
        .iter()
        .any(|&range| ir.is_lanes(range) || terms.iter().any(|&other| ir.varies(ir.extent(range), other)))
    {
        return None;
    }
    let shape: Vec<Id> = inside.iter().map(|&range| capacity(ir, range)).collect::<Option<_>>()?;
    let mut outer = ir.live(operand).to_vec();
    outer.retain(|range| !inside.contains(range));
    let reads = ir.find(operand, OpSet::of(&[Op::Index]));
    // Narrow elements may come several to a lane.
    let is_contiguous = reads.iter().all(|&read| {
        let most = (4 / ir[read].dtype.elem().bytes() as i64).max(1);
        stride(ir, ir[read].src[1], last).is_some_and(|stride| (0..=most).contains(&stride))
    });

    let axis = ir.axis(last)?;
    // Rows that lie side by side in the source are copied together; otherwise a row is copied in vectors.
    let row_kind = if is_contiguous { AxisKind::Loop } else { AxisKind::Upcast };
    let twin = |range: Id| {
        let kind = if rows.contains(&range) { row_kind } else { AxisKind::Loop };
        (range, ir.range(ir.extent(range), axis, kind))
    };
    let mut pairs: Vec<(Id, Id)> = inside.iter().copied().map(twin).collect();
    let mut loops: Vec<Id> = pairs.iter().map(|pair| pair.1).collect();
    let (extent, at, always) = (ir.extent(last), pairs.len() - 1, ir.bool(true));
    let mut active = always;
    if is_contiguous {
        // The last vector of a row spills into the next, which is written later, or into the buffer's spare end.
        let (steps, lanes) = (ir.div_ceil(extent, i64::from(width)), ir.int(width.into()));
        let (step, lane) = (ir.range(steps, axis, AxisKind::Loop), ir.range(lanes, axis, AxisKind::Upcast));
        pairs[at].1 = ir.affine(step, lanes, lane);
        loops.splice(at.., [step, lane]);
        if !ir.is_multiple(extent, width.into()) {
            active = ir.lt(pairs[at].1, extent);
        }
    } else {
        loops.rotate_left(rows.len());
    }
    let counters: Vec<Id> = pairs.iter().map(|pair| pair.1).collect();
    let (value, size) = (ir.copy_masked(&[operand], &pairs, last, active)[0], ir.product(&shape));
    let (size, offset) = (ir.add(size, i64::from(width)), ir.flatten(&counters, &shape));
    let buffer = ir.buffer(ir[operand].dtype, size, &outer);
    let store = ir.write(buffer, offset, always, value);
    let fill = ir.end(store, &loops);
    let (filled, offset) = (ir.bufferize(buffer, fill), ir.flatten(&inside, &shape));
    Some(ir.read(filled, offset, always))
}
