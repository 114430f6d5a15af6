//! Cuts a long reduction with few outputs in two, so that threads can share it: partial results, then their
//! total. The chunks depend on the sizes alone, so the result does not depend on the number of threads.

use super::{Nest, Schedule, Temporary};
use crate::ir::evaluate::trips;
use crate::ir::{AxisKind, DType, Id, Ir, Move, Op, OpSet};
use crate::target::Machine;

/// Chunks of an innermost range are multiples of this, so that they keep their alignment and have no tails.
const CHUNK_MULTIPLE: i64 = 256;

pub(super) fn long_reductions(ir: &mut Ir, machine: &Machine, schedule: &mut Schedule, first_temporary: u32) {
    for mut kernel in std::mem::take(&mut schedule.kernels) {
        // The ranges of the totals, which are cheap enough to repeat in later chunks.
        let mut totals = Vec::new();
        while let Some(found) = candidate(ir, machine, kernel.sink, &totals) {
            let partial =
                cut(ir, &mut kernel, found, &mut schedule.temporaries, first_temporary, &mut totals);
            schedule.kernels.push(partial);
        }
        schedule.kernels.push(kernel);
    }
}

/// A reduction to cut.
struct Cut {
    reduce: Id,
    /// The range to cut it along.
    range: Id,
    /// The iterations of that range in a chunk.
    length: Id,
}

fn candidate(ir: &mut Ir, machine: &Machine, sink: Id, totals: &[Op]) -> Option<Cut> {
    if !ir.reaches(sink, OpSet::REDUCE) || ir.reaches(sink, OpSet::BUFFER) || ir.options.inline {
        return None;
    }
    let root = ir[sink].src[0];
    let outer = if ir[root].op == Op::End { ir.closed(root).to_vec() } else { Vec::new() };
    let outputs: f64 = outer.iter().map(|&range| trips(ir, range)).product();
    let is_total =
        |ir: &Ir, closer: Id| ir.closed(closer).iter().all(|&range| totals.contains(&ir[range].op));
    let is_outer = |ir: &Ir, closer: Id| ir.live(closer).iter().all(|range| outer.contains(range));
    ir.find(sink, OpSet::REDUCE).into_iter().find_map(|reduce| {
        let ranges = ir.closed(reduce);
        if is_total(ir, reduce)
            || !is_outer(ir, reduce)
            || !ranges.iter().all(|&range| ir.is_fixed(ir.extent(range)))
        {
            return None;
        }
        let longest = || ranges.iter().max_by(|&&a, &&b| trips(ir, a).total_cmp(&trips(ir, b)));
        let range =
            *ranges.iter().find(|&&range| trips(ir, range) >= machine.most_chunks as f64).or_else(longest)?;
        let nested: Vec<Id> =
            ir.find(reduce, OpSet::CLOSERS).into_iter().filter(|&closer| !is_total(ir, closer)).collect();
        // Each chunk would repeat a loop that runs once for all of them.
        if nested.iter().any(|&closer| closer != reduce && is_outer(ir, closer)) {
            return None;
        }
        let others = nested
            .iter()
            .flat_map(|&closer| ir.closed(closer))
            .copied()
            .filter(|&other| other != range && ir.is_fixed(ir.extent(other)));
        let mut others: Vec<Id> = others.map(|other| ir.extent(other)).collect();
        let by_columns = outputs > machine.few_outputs
            && outputs <= machine.few_columns
            && walks_columns(ir, reduce, range, &outer);
        if by_columns {
            others.extend(outer.iter().map(|&range| ir.extent(range)));
        } else if outputs > machine.few_outputs {
            return None;
        }
        let (per_step, terms) = (ir.product(&others), ir.int(machine.chunk_terms));
        let per_step = ir.clamp(per_step, 1, machine.chunk_terms);
        let shortest = ir.div_ceil(terms, per_step);
        let shortest = ir.max(shortest, if by_columns { machine.chunk_rows } else { 1 });
        let (shortest, multiple) =
            (ir.simplify(shortest), if others.is_empty() { CHUNK_MULTIPLE } else { 8 });
        (ir[ir.extent(range)].max >= 4 * ir[shortest].min).then(|| {
            let by_count = ir.div_ceil(ir.extent(range), machine.most_chunks);
            let length = ir.max(shortest, by_count);
            let length = ir.round_up(length, multiple);
            Cut { reduce, range, length: ir.simplify(length) }
        })
    })
}

/// Whether a reduction steps from row to row of something whose columns are its outputs, and reuses nothing
/// between them. Threads that shared those outputs would each read a short piece of every row.
fn walks_columns(ir: &Ir, reduce: Id, range: Id, outer: &[Id]) -> bool {
    let mut reads = ir.find(reduce, OpSet::of(&[Op::Index]));
    reads.retain(|&read| ir.varies(read, range) && outer.iter().any(|&output| ir.varies(read, output)));
    let is_by_rows = |&read: &Id| match (&ir[read].src[..], outer.last()) {
        (&[view, _, .., column, _], Some(&last)) => {
            ir[view].op == Op::Move(Move::Reshape)
                && ir.varies(column, last)
                && !ir.varies(column, range)
                && outer.iter().all(|&output| ir.varies(read, output))
        }
        _ => false,
    };
    !reads.is_empty() && reads.iter().all(is_by_rows)
}

fn cut(
    ir: &mut Ir,
    kernel: &mut Nest,
    Cut { reduce, range, length }: Cut,
    temporaries: &mut Vec<Temporary>,
    first: u32,
    totals: &mut Vec<Op>,
) -> Nest {
    let (extent, always) = (ir.extent(range), ir.bool(true));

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
