//! The actions that add scratch: a tile of accumulators, and packed operands.

use super::Plan;
use super::apply::{Padded, hint, pad, widen};
use crate::access::stride;
use crate::ir::{Axis, AxisKind, Id, IdMap, Ir, Op, OpSet, Scopes};
use crate::rewrite::merge_ranges;

/// The largest bound that counts as a tile's size.
const MAX_TILE: i128 = 1 << 14;

/// How many rows ahead of the one that it copies a packing loop asks for.
const ROWS_AHEAD: i64 = 8;

/// The most iterations of a range, as an index that depends on no loop.
pub(super) fn capacity(ir: &mut Ir, range: Id) -> Option<Id> {
    let extent = ir.simplify(ir.extent(range));
    if ir[extent].max <= MAX_TILE {
        return Some(ir.int(ir[extent].max.max(0) as i64));
    }
    ir.is_fixed(extent).then_some(extent)
}

/// New ranges for a copy of some loops that stores its values, each paired with its original.
fn twins(ir: &mut Ir, ranges: &[Id]) -> Vec<(Id, Id)> {
    let mut pairs = Vec::new();
    for &range in ranges {
        let (extent, kind) = (
            ir.copy(&[ir.extent(range)], &pairs)[0],
            if ir.is_lanes(range) { AxisKind::Upcast } else { AxisKind::Loop },
        );
        pairs.push((range, ir.range(extent, ir.axis(range).unwrap_or_default(), kind)));
    }
    pairs
}

/// Moves a reduction's loop over tiles outside the innermost loops of the nest that holds it.
pub(super) fn lift(ir: &mut Ir, nest: Id, axis: Axis, over: &[(Axis, Axis)], plan: &Plan) -> Id {
    let found = ir.find(nest, OpSet::REDUCE).into_iter().find(|&reduce| ir.range_of(reduce, axis).is_some());
    let inner: Option<Vec<Id>> = over.iter().map(|pair| ir.range_of(nest, pair.0)).collect();
    let (Some(reduce), Some(inner)) = (found, inner) else { return nest };
    let Some(mut shape) = inner.iter().map(|&range| capacity(ir, range)).collect::<Option<Vec<Id>>>() else {
        return nest;
    };
    let paddings: Vec<Option<(u32, bool)>> = (inner.iter().zip(over))
        .map(|(&range, pair)| {
            plan.padding(pair.0).filter(|padding| !ir.is_multiple(ir.extent(range), padding.0.into()))
        })
        .collect();
    for (size, padding) in shape.iter_mut().zip(&paddings) {
        *size = padding.map_or(*size, |(multiple, _)| ir.round_up(*size, multiple.into()));
    }
    if let [_, .., row] = &mut shape[..] {
        // Rows that are a power of two apart would compete for the same sets of the cache.
        *row = ir.add(*row, 16);
    }
    let outer: Vec<Id> = ir.live(reduce).iter().copied().filter(|range| !inner.contains(range)).collect();
    let outer =
        [outer, inner.iter().flat_map(|&range| ir.live(ir.extent(range))).copied().collect()].concat();

    let mut pairs = twins(ir, &inner);
    let mut updating: Vec<Id> = pairs.iter().map(|pair| pair.1).collect();
    // The loop over tiles has at least one, but a loop round it may be empty, and then nothing is stored.
    let (mut steps, mut progress, mut runs) = (Vec::new(), ir.int(0), ir.bool(true));
    for tiles in ir.closed(reduce).to_vec() {
        let extent = ir.copy(&[ir.extent(tiles)], &pairs)[0];
        let (step, has_steps) =
            (ir.range(extent, ir.axis(tiles).unwrap_or(axis), AxisKind::Ordered), ir.lt(0, extent));
        (progress, runs) = (ir.add(progress, step), ir.and(runs, has_steps));
        pairs.push((tiles, step));
        steps.push(step);
    }
    let (terms, slots) = (ir.body(reduce).to_vec(), ir.slots(reduce));
    let mut terms = ir.copy(&terms, &pairs);
    // The tile has room for the iterations that padding adds, so only the terms need masks.
    for (range, padding) in updating.iter_mut().zip(paddings) {
        let Some((multiple, repeat)) = padding else { continue };
        let padded = Padded::new(ir, *range, multiple, repeat);
        terms = padded.copy(ir, &terms, &[(*range, padded.counter)]);
        *range = padded.range;
    }
    let (size, offset) = (ir.product(&shape), ir.flatten(&updating, &shape));
    let (started, always) = (ir.lt(0, progress), ir.bool(true));
    let (mut buffers, mut so_far) = (Vec::new(), Vec::new());
    for (&term, &slot) in terms.iter().zip(&slots) {
        let buffer = ir.buffer(ir[term].dtype, size, &outer);
        let (stored, identity) = (ir.read(buffer, offset, started), ir.identity(slot, ir[term].dtype));
        so_far.push(ir.select(started, stored, identity));
        buffers.push(buffer);
    }
    let updated = ir.combine(&slots, &so_far, &terms, true);
    let stores: Vec<Id> =
        buffers.iter().zip(updated).map(|(&buffer, value)| ir.write(buffer, offset, always, value)).collect();
    let fill = ir.group(&stores);
    let fill = ir.end(fill, &[steps, updating].concat());

    let offset = ir.flatten(&inner, &shape);
    let mut totals = Vec::new();
    for (buffer, slot) in buffers.into_iter().zip(slots) {
        let filled = ir.bufferize(buffer, fill);
        let total = ir.read(filled, offset, runs);
        let identity = ir.identity(slot, ir[total].dtype);
        totals.push(ir.select(runs, total, identity));
    }
    let mut nest = ir.replace_results(nest, reduce, &totals);
    for (&range, pair) in inner.iter().zip(over) {
        let renamed = ir.range(ir.extent(range), pair.1, AxisKind::Loop);
        nest = ir.recount(nest, range, renamed, &[renamed]);
    }
    nest
}

/// Packs each operand that varies along some lanes and is reused across a loop.
pub(super) fn stage(ir: &mut Ir, sink: Id, along: Axis, across: Axis, block: u32) -> Id {
    let sink = ir.simplify(sink);
    let order = ir.topological(sink);
    let scopes = Scopes::new(ir, &order);
    let (mut operands, mut seen) = (Vec::new(), IdMap::<()>::default());
    for &reader in &order {
        let Some(&reuse) = ir
            .live(reader)
            .iter()
            .find(|&&range| ir.axis(range) == Some(across) && ir.axis_kind(range) != Some(AxisKind::Thread))
        else {
            continue;
        };
        for &operand in ir[reader]
            .src
            .iter()
            .filter(|&&source| ir[source].dtype.is_data() && ir.reaches(source, OpSet::MEMORY))
        {
            let is_inside =
                |&range: &Id| scopes.depth(Some(range)) > scopes.depth(Some(reuse)) || ir.is_lanes(range);
            let mut inside: Vec<Id> = ir.live(operand).iter().copied().filter(is_inside).collect();
            inside.sort_by_key(|&range| (ir.axis(range) == Some(along), scopes.depth(Some(range))));
            let has = |kind| inside.iter().any(|&range| ir.axis_kind(range) == Some(kind));
            let lanes = inside.iter().filter(|&&range| ir.is_lanes(range)).count();
            if !ir.varies(operand, reuse)
                && !ir[operand].dtype.is_index()
                && inside.last().is_some_and(|&range| ir.axis(range) == Some(along))
                && (lanes == 1 && has(AxisKind::Reduce) && !has(AxisKind::Ordered))
                && seen.insert(operand, ())
            {
                operands.push((operand, inside));
            }
        }
    }
    let pairs: Vec<(Id, Id)> = operands
        .iter()
        .filter_map(|(operand, inside)| Some((*operand, pack(ir, *operand, inside, block)?)))
        .collect();
    // A reduction over several axes may now read everything in order.
    let staged = ir.replace(sink, &pairs);
    let staged = ir.simplify(staged);
    merge_ranges(ir, staged, OpSet::REDUCE)
}

/// An operand, read from scratch that is filled over `inside`, whose last range is the lanes.
fn pack(ir: &mut Ir, operand: Id, inside: &[Id], block: u32) -> Option<Id> {
    let mut shape: Vec<Id> = inside.iter().map(|&range| capacity(ir, range)).collect::<Option<_>>()?;
    if let [_, terms, .., _] = &mut shape[..] {
        // Panels that are a power of two apart would compete for the same sets of the cache.
        *terms = ir.add(*terms, 1);
    }
    let outer: Vec<Id> = ir.live(operand).iter().copied().filter(|range| !inside.contains(range)).collect();
    let pairs = twins(ir, inside);
    let value = ir.copy(&[operand], &pairs)[0];
    let mut loops: Vec<Id> = pairs.iter().map(|pair| pair.1).collect();
    let (size, offset, always) = (ir.product(&shape), ir.flatten(&loops, &shape), ir.bool(true));
    let buffer = ir.buffer(ir[operand].dtype, size, &outer);
    let store = ir.write(buffer, offset, always, value);
    // The copy walks the source as nearly in its own order as it can: the longest strides outermost.
    let source = ir
        .find(value, OpSet::of(&[Op::Index]))
        .into_iter()
        .rfind(|&read| ir.varies(read, loops[loops.len() - 1]))?;
    let lanes = loops.len() - 1;
    if loops.iter().all(|&range| !ir.live(ir.extent(range)).iter().any(|other| loops.contains(other))) {
        loops[..lanes].sort_by_key(|&range| {
            stride(ir, ir[source].src[1], range).map_or(i64::MIN, |stride| -stride.saturating_abs())
        });
    }
    let ahead = prefetch(ir, source, &loops);
    let effect = ir.group(&ahead.into_iter().chain([store]).collect::<Vec<_>>());
    let mut fill = ir.end(effect, &loops);
    let (steps, axis) = (|range: Id| stride(ir, ir[source].src[1], range), ir.axis(loops[lanes - 1])?);
    if steps(loops[lanes]) != Some(1)
        && steps(loops[lanes - 1]) == Some(1)
        && ir[ir.extent(loops[lanes - 1])].max >= block.into()
    {
        fill = pad(ir, fill, loops[lanes - 1], block, false);
        fill = widen(ir, fill, ir.closed(fill)[lanes - 1], block, axis);
    }
    let (filled, offset) = (ir.bufferize(buffer, fill), ir.flatten(inside, &shape));
    Some(ir.read(filled, offset, always))
}

/// A hint for a copy that reads short pieces of many rows, which the processor cannot foresee.
fn prefetch(ir: &mut Ir, source: Id, loops: &[Id]) -> Option<Id> {
    let ([buffer, offset, _], [rows, .., lanes]) = (<[Id; 3]>::try_from(&ir[source].src[..]).ok()?, loops)
    else {
        return None;
    };
    let is_by_rows =
        stride(ir, offset, *lanes) == Some(1) && stride(ir, offset, *rows).is_none_or(|stride| stride > 64);
    (is_by_rows && matches!(ir[buffer].op, Op::Global(_)) && !ir.reaches(offset, OpSet::MEMORY))
        .then(|| hint(ir, source, *rows, ROWS_AHEAD, *lanes))
}
