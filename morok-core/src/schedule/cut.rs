//! Cuts a long reduction with few outputs in two, so that threads can share it: partial results, then their
//! total. The chunks depend on the sizes alone, so the result does not depend on the number of threads.

use super::{Nest, Schedule, Temporary};
use crate::ir::evaluate::trips;
use crate::ir::{AxisKind, DType, Id, Ir, Op, OpSet};

/// With more outputs than this, threads share those instead.
const FEW_OUTPUTS: f64 = 16.0;
/// The fewest terms in a chunk.
const MIN_CHUNK: i64 = 1 << 15;
/// The most chunks.
const MAX_CHUNKS: i64 = 128;
/// Chunks of an innermost range are multiples of this, so that they keep their alignment and have no tails.
const CHUNK_MULTIPLE: i64 = 256;

pub(super) fn long_reductions(ir: &mut Ir, schedule: &mut Schedule, first_temporary: u32) {
    for mut kernel in std::mem::take(&mut schedule.kernels) {
        // The ranges of the totals, which are cheap enough to repeat in later chunks.
        let mut totals = Vec::new();
        while let Some((reduce, range)) = candidate(ir, kernel.sink, &totals) {
            let partial =
                cut(ir, &mut kernel, reduce, range, &mut schedule.temporaries, first_temporary, &mut totals);
            schedule.kernels.push(partial);
        }
        schedule.kernels.push(kernel);
    }
}

/// A reduction to cut, and the range to cut it along.
fn candidate(ir: &Ir, sink: Id, totals: &[Op]) -> Option<(Id, Id)> {
    if !ir.reaches(sink, OpSet::REDUCE) || ir.reaches(sink, OpSet::BUFFER) {
        return None;
    }
    let root = ir[sink].src[0];
    let outer = if ir[root].op == Op::End { ir.closed(root) } else { &[] };
    if outer.iter().map(|&range| trips(ir, range)).product::<f64>() > FEW_OUTPUTS {
        return None;
    }
    let is_total = |closer: Id| ir.closed(closer).iter().all(|&range| totals.contains(&ir[range].op));
    ir.find(sink, OpSet::REDUCE).into_iter().find_map(|reduce| {
        let ranges = ir.closed(reduce);
        let is_fixed =
            |&range: &Id| ir.is_invariant(ir.extent(range)) && !ir.reaches(ir.extent(range), OpSet::MEMORY);
        if is_total(reduce)
            || !ir.live(reduce).iter().all(|range| outer.contains(range))
            || !ranges.iter().all(is_fixed)
        {
            return None;
        }
        let longest = || ranges.iter().max_by(|&&a, &&b| trips(ir, a).total_cmp(&trips(ir, b)));
        let range = *ranges.iter().find(|&&range| trips(ir, range) >= MAX_CHUNKS as f64).or_else(longest)?;
        let nested: Vec<Id> =
            ir.find(reduce, OpSet::CLOSERS).into_iter().filter(|&closer| !is_total(closer)).collect();
        let most_terms =
            nested.iter().flat_map(|&closer| ir.closed(closer)).map(|&range| ir[ir.extent(range)].max as f64);
        // Each chunk would repeat a loop that runs once for all of them.
        let repeats = nested
            .iter()
            .any(|&closer| closer != reduce && ir.live(closer).iter().all(|range| outer.contains(range)));
        (most_terms.product::<f64>() >= 4.0 * MIN_CHUNK as f64 && !repeats).then_some((reduce, range))
    })
}

fn cut(
    ir: &mut Ir,
    kernel: &mut Nest,
    reduce: Id,
    range: Id,
    temporaries: &mut Vec<Temporary>,
    first: u32,
    totals: &mut Vec<Op>,
) -> Nest {
    let (extent, always) = (ir.extent(range), ir.bool(true));
    let others: Vec<Id> = ir
        .find(reduce, OpSet::RANGE)
        .into_iter()
        .filter(|&other| other != range && !ir.varies(reduce, other))
        .collect();
    let others: Vec<Id> = others
        .iter()
        .map(|&other| ir.extent(other))
        .filter(|&extent| ir.is_invariant(extent) && !ir.reaches(extent, OpSet::MEMORY))
        .collect();
    let (per_step, fewest) = (ir.product(&others), ir.int(MIN_CHUNK));
    let per_step = ir.clamp(per_step, 1, MIN_CHUNK);
    let (by_work, by_count) = (ir.div_ceil(fewest, per_step), ir.div_ceil(extent, MAX_CHUNKS));
    let length = ir.max(by_work, by_count);
    let length = ir.round_up(length, if others.is_empty() { CHUNK_MULTIPLE } else { 1 });
    let length = ir.simplify(length);
    let chunks = ir.div_ceil(extent, length);
    let chunks = ir.simplify(chunks);

    let outer = ir.live(reduce).to_vec();
    let shape: Vec<Id> = [chunks].into_iter().chain(outer.iter().map(|&range| ir.extent(range))).collect();
    let ranges: Vec<Id> = shape.iter().map(|&extent| ir.range(extent, 0, AxisKind::Loop)).collect();
    let pairs: Vec<(Id, Id)> = outer.iter().copied().zip(ranges[1..].iter().copied()).collect();
    let copy = ir.copy(&[reduce], &pairs)[0];
    let range = ir.closed(copy)
        [ir.closed(reduce).iter().position(|&other| other == range).expect("the range is the reduction's")];
    let part = ir.part_of(range, ranges[0], length);
    let counter = ir.affine(ranges[0], length, part);
    let partial = ir.recount(copy, range, counter, &[part]);

    let chunk = ir.range(chunks, 0, AxisKind::Reduce);
    totals.push(ir[chunk].op);
    let (written, read) = (ir.flatten(&ranges, &shape), ir.flatten(&[&[chunk], &outer[..]].concat(), &shape));
    let (mut stores, mut terms) = (Vec::new(), Vec::new());
    for result in ir.results(partial) {
        let elem = ir[result].dtype.elem();
        let buffer = ir.node(Op::Global(first + temporaries.len() as u32), DType::pointer(elem), &[]);
        temporaries.push(Temporary { elem, shape: shape.clone() });
        stores.push(ir.write(buffer, written, always, result));
        terms.push(ir.read(buffer, read, always));
    }
    let total = ir.reduce(&ir.slots(reduce), &terms, &[chunk]);
    let results = ir.results(total);
    kernel.sink = ir.replace_results(kernel.sink, reduce, &results);
    let stores = ir.group(&stores);
    let body = ir.end(stores, &ranges);
    let notes =
        vec!["reduces a long axis in chunks, which threads can share; the next kernel combines them".into()];
    Nest { sink: ir.node(Op::Sink, DType::VOID, &[body]), undo: None, notes }
}
