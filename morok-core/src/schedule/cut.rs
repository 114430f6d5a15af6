//! Cuts a long reduction with few outputs in two, so that threads can share it: partial results, then their
//! total. The chunks depend on the sizes alone, so the result does not depend on the number of threads.

use super::temporaries::detached;
use super::{Nest, Schedule, Temporaries};
use crate::access::{Roles, stride};
use crate::ir::evaluate::{estimate, trips};
use crate::ir::{AxisKind, Id, Ir, Op, OpSet, Precise};
use crate::rewrite::movement::flattened;
use crate::target::Machine;

/// Chunks of an innermost range are multiples of this, so that they keep their alignment and have no tails.
const CHUNK_MULTIPLE: i64 = 256;

/// How many times as many rows a chunk of a contraction has as one of columns.
const DEEP: i64 = 4;

/// The results of a contraction that make a cache tile of the least size.
const TILE_RESULTS: f64 = 2048.0;

/// How a reduction is cut, on any target.
pub(crate) struct Chunks {
    /// The loop over the chunks.
    pub chunk: Id,
    /// The loop over one chunk, which takes the place of the reduction's range with this number.
    pub part: (usize, Id),
}

impl Chunks {
    /// The kernel that stores a reduction's results for each chunk and each iteration of `outer`, given its terms in
    /// one chunk; and the terms of their total, with the range of that.
    pub fn store(
        &self,
        ir: &mut Ir,
        (reduce, terms): (Id, &[Id]),
        outer: &[Id],
        temporaries: &mut Temporaries,
    ) -> (Nest, Vec<Id>, Id) {
        let (mut ranges, axis) = (ir.closed(reduce).to_vec(), ir.axis(self.chunk).unwrap_or(0));
        ranges[self.part.0] = self.part.1;
        let partial = ir.reduce(&ir.slots(reduce), terms, &ranges);
        let (again, loops) =
            (ir.range(ir.extent(self.chunk), axis, AxisKind::Reduce), [&[self.chunk], outer].concat());
        let (partial, loops) = detached(ir, partial, &loops);
        let note = "reduces a long axis in chunks, which can be shared out; the next kernel combines them";
        let (nest, terms) = temporaries.store(ir, partial, &loops, &[&[again], outer].concat(), note);
        (nest, terms, again)
    }
}

pub(super) fn long_reductions(ir: &mut Ir, machine: &Machine, schedule: &mut Schedule, first_temporary: u32) {
    for mut kernel in std::mem::take(&mut schedule.kernels) {
        // The ranges of the totals, which are cheap enough to repeat in later chunks.
        let mut totals = Vec::new();
        while let Some(found) = candidate(ir, machine, kernel.sink, &totals) {
            let mut temporaries = Temporaries { all: &mut schedule.temporaries, first: first_temporary };
            let (partial, total) = cut(ir, &mut kernel, found, &mut temporaries, &mut totals);
            schedule.kernels.push(partial);
            schedule.kernels.extend(store_total(ir, machine, &mut kernel, total, &mut temporaries));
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
            || !ir.live(reduce).iter().all(|&range| ir.is_fixed(ir.extent(range)))
            || !ranges.iter().all(|&range| ir.is_fixed(ir.extent(range)))
        {
            return None;
        }
        let longest = || ranges.iter().rev().max_by(|&&a, &&b| trips(ir, a).total_cmp(&trips(ir, b)));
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
            .filter(|&other| other != range)
            .collect::<Vec<Id>>();
        let likely = |other: Id| {
            if ir.is_fixed(ir.extent(other)) { ir.extent(other) } else { ir.int(trips(ir, other) as i64) }
        };
        let mut others: Vec<Id> = others.into_iter().map(likely).collect();
        let (mut fewest, mut most) = (1, machine.most_chunks);
        // One that is the same for all the outputs would be repeated by every task.
        if outputs > machine.few_outputs && !ir.is_invariant(reduce) {
            let own = ir.live(reduce).to_vec();
            let [results, terms] = [&own[..], ir.closed(reduce)]
                .map(|ranges| ranges.iter().map(|&range| trips(ir, range)).product::<f64>());
            let is_large =
                |speed: f64| machine.many_terms.is_some_and(|many| results * terms >= speed * many);
            let is_deep = nested.len() == 1 && terms >= (4 * DEEP * machine.chunk_rows) as f64;
            let deep = ((DEEP * machine.chunk_rows) as f64 * trips(ir, range) / terms).ceil() as i64;
            match shape_of(ir, reduce, range, &own) {
                Shape::Columns if results <= machine.few_columns => fewest = machine.chunk_rows,
                // Its outputs make too few cache tiles, and each chunk adds a set of them. One with loops inside it has
                // no such tiles.
                Shape::Contraction if is_deep && results <= machine.few_columns => fewest = deep,
                Shape::Contraction
                    if is_deep && is_large(128.0) && results <= most as f64 * TILE_RESULTS / 2.0 =>
                {
                    (fewest, most) = (deep, (2.0 * most as f64 * TILE_RESULTS / results) as i64);
                }
                // Rows are walked a few at a time.
                Shape::Other if outputs < 4.0 * most as f64 && is_large(8.0) => {
                    most = (16.0 * most as f64 / outputs).ceil() as i64;
                }
                _ => return None,
            }
            others.extend(own.iter().filter(|_| fewest > 1).map(|&range| ir.extent(range)));
        }
        let (per_step, terms) = (ir.product(&others), ir.int(machine.chunk_terms));
        let per_step = ir.clamp(per_step, 1, machine.chunk_terms);
        let shortest = ir.div_ceil(terms, per_step);
        let shortest = ir.max(shortest, fewest);
        let is_innermost = ir.closed(reduce).last() == Some(&range);
        // Any loop may become the lanes, if it is long enough for whole steps in each of many chunks.
        let steps = (trips(ir, range) as i64 / (most / 2).max(1)).clamp(if is_innermost { 8 } else { 1 }, 64);
        let (shortest, multiple) =
            (ir.simplify(shortest), if others.is_empty() { CHUNK_MULTIPLE } else { 1 << steps.ilog2() });
        let least = if ir.is_open(shortest) { ir[shortest].min as f64 } else { estimate(ir, shortest) };
        (ir.likely_most(ir.extent(range)) >= 4.0 * least).then(|| {
            let by_count = ir.div_ceil(ir.extent(range), most);
            let length = ir.max(shortest, by_count);
            let length = ir.round_up(length, multiple);
            Cut { reduce, range, length: ir.simplify(length) }
        })
    })
}

/// How a reduction with many results reads its operands.
enum Shape {
    /// It steps from row to row of something whose columns are its results. Threads that shared those would each
    /// read a short piece of every row.
    Columns,
    /// Each operand is reused along some of its results.
    Contraction,
    Other,
}

fn shape_of(ir: &mut Ir, reduce: Id, range: Id, results: &[Id]) -> Shape {
    if Roles::of(ir, reduce, results).sides().next().is_some() {
        return Shape::Contraction;
    }
    let mut reads = ir.find(reduce, OpSet::of(&[Op::Index]));
    reads.retain(|&read| ir.varies(read, range) && results.iter().any(|&result| ir.varies(read, result)));
    let mut is_by_rows = |read: Id| {
        let flat = flattened(ir, read);
        let offset = ir.simplify(ir[flat].src[1]);
        stride(ir, offset, range) != Some(1)
            && results.iter().all(|&result| ir.varies(offset, result))
            && results.iter().any(|&result| stride(ir, offset, result) == Some(1))
    };
    if !reads.is_empty() && reads.iter().all(|&read| is_by_rows(read)) {
        Shape::Columns
    } else {
        Shape::Other
    }
}

/// The kernel for the partial results, and the reduction of them that takes the old one's place.
fn cut(
    ir: &mut Ir,
    kernel: &mut Nest,
    Cut { reduce, range, length }: Cut,
    temporaries: &mut Temporaries,
    totals: &mut Vec<Op>,
) -> (Nest, Id) {
    let mut chunks = ir.div_ceil(ir.extent(range), length);
    // There are none if another range is empty, however long this one is.
    for other in ir.closed(reduce).to_vec().into_iter().filter(|&other| other != range) {
        chunks = ir.unless_empty(chunks, ir.extent(other));
    }
    let chunks = ir.simplify(chunks);
    let (axis, outer) = (ir.parts_of(range, "chunks"), ir.live(reduce).to_vec());
    let chunk = ir.range(chunks, axis, AxisKind::Loop);
    let part = ir.part_of(range, chunk, length);
    let counter = ir.affine(chunk, length, part);
    let (at, terms) =
        (ir.closed(reduce).iter().take_while(|&&other| other != range).count(), ir.body(reduce).to_vec());
    let terms = ir.copy(&terms, &[(range, counter)]);
    let (nest, terms, chunk) =
        Chunks { chunk, part: (at, part) }.store(ir, (reduce, &terms), &outer, temporaries);
    totals.push(ir[chunk].op);
    let precise = Precise::new(ir, &ir.slots(reduce), &terms);
    let total = ir.reduce(&precise.slots, &precise.terms, &[chunk]);
    let results = ir.results(total);
    let results = precise.rounded(ir, &results);
    kernel.sink = ir.replace_results(kernel.sink, reduce, &results);
    (nest, total)
}

/// A kernel for many totals that are broadcast, since a loop round them could be neither tiled nor shared out.
fn store_total(
    ir: &mut Ir,
    machine: &Machine,
    kernel: &mut Nest,
    total: Id,
    temporaries: &mut Temporaries,
) -> Option<Nest> {
    let (indices, root) = (ir.live(total).to_vec(), ir[kernel.sink].src[0]);
    let is_inner = |reduce: Id| reduce != total && ir.find(reduce, OpSet::REDUCE).contains(&total);
    let is_broadcast =
        ir.closed(root).len() > indices.len() || ir.find(root, OpSet::REDUCE).into_iter().any(is_inner);
    (is_broadcast && indices.iter().map(|&range| trips(ir, range)).product::<f64>() > machine.few_outputs)
        .then(|| {
            let (nest, reads) = temporaries.hoist(ir, total, "combines the chunks");
            kernel.sink = ir.replace_results(kernel.sink, total, &reads);
            nest
        })
}
