//! Cuts long reductions and scans into chunks, where their outputs alone would leave the GPU idle.
//!
//! The chunks depend on the sizes alone, and their results combine in a fixed order, so the bits do not vary.

use super::contraction::Contraction;
use super::cuts::Cutter;
use super::flat::{self, Point, instantiate, pad_terms};
use super::nest::{Direction, Root, direction, planned_size, size};
use super::scan::{Scan, fold};
use super::{BLOCK, BUSY_THREADS, PROCESSORS, power_above};
use crate::ir::reduction::Slot;
use crate::ir::{AxisKind, Id};
use crate::schedule::{Chunks, Schedule, Temporaries};

/// The most chunks of a reduction or a scan.
const MOST_CHUNKS: f64 = 4096.0;
/// The fewest terms of a chunk for each thread that shares it.
const TERMS_A_THREAD: i64 = 32;
/// The fewest terms in a chunk of a contraction, in registers and on tensor cores.
const REGISTER_TERMS: i64 = 128;
const TENSOR_TERMS: i64 = 192;
/// The fewest partial sums that a multiprocessor should have of each kind of contraction, and the most of either.
const REGISTER_SUMS: f64 = 16384.0;
const TENSOR_SUMS: f64 = 8192.0;
const MOST_SUMS: f64 = 32768.0;
/// The terms of a chunk that repay storing more than the fewest, which allows larger tiles.
const LONG_CHUNK: f64 = 4096.0;
/// The fewest terms in a chunk of a scan.
const SCANNED_TERMS: i64 = 2048;

/// How a loop is cut.
struct Grain {
    /// The most chunks that would help, for one output.
    wanted: f64,
    /// The fewest terms in a chunk.
    shortest: i64,
    /// What the length of a chunk is a multiple of.
    multiple: i64,
}

impl Cutter<'_> {
    pub(super) fn cut_reductions(&mut self, root: &mut Root) {
        let mut passed = 0;
        while let Some(&reduce) = self.movable(root).get(passed) {
            let Some(chunks) = self.chunks(root, reduce) else {
                passed += 1;
                continue;
            };
            let total = self.cut_reduction(root, reduce, chunks);
            if self.ir.live(total).len() < root.ranges.len() {
                self.hoist(root, total, "combines the chunks of a long reduction", false);
            } else {
                passed += 1;
            }
        }
    }

    /// How to cut a reduction, if its outputs alone would leave the GPU idle.
    fn chunks(&mut self, root: &Root, reduce: Id) -> Option<Grain> {
        let (outer, contraction) = (root.used_by(self.ir, reduce), Contraction::of(self.ir, root, reduce));
        let on_tensor_cores = contraction.map(|contraction| contraction.uses_tensor_cores(self.ir, self.gpu));
        let (ir, ranges) = (&*self.ir, self.ir.closed(reduce));
        let outputs = size(ir, &outer);
        let (chunks, is_idle) = if let Some(on_tensor_cores) = on_tensor_cores {
            let (fewest, shortest) =
                if on_tensor_cores { (TENSOR_SUMS, TENSOR_TERMS) } else { (REGISTER_SUMS, REGISTER_TERMS) };
            let wanted =
                (outputs * size(ir, ranges) / LONG_CHUNK).clamp(PROCESSORS * fewest, PROCESSORS * MOST_SUMS);
            (Grain { wanted, shortest, multiple: 64 }, 3.0 * outputs < wanted)
        } else {
            let is_along = direction(ir, &[reduce], &outer) == Direction::Along;
            let members = if is_along { BLOCK } else { (BLOCK / power_above(outputs)).max(8) };
            let wanted = 8.0 * BUSY_THREADS / members as f64 * if members > 8 { 1.0 } else { 4.0 };
            let chunks = Grain { wanted, shortest: TERMS_A_THREAD * members, multiple: 16 * members };
            (chunks, outputs * (members as f64) < BUSY_THREADS)
        };
        (is_idle && planned_size(ir, ranges, &outer) >= 3.0 * chunks.shortest as f64).then_some(chunks)
    }

    /// A loop over the chunks of `range`, a loop over one of them, and the point that they stand for.
    fn chunked(&mut self, range: Id, outer: &[Id], chunks: &Grain) -> (Id, Id, Point) {
        let ir = &mut *self.ir;
        let (outputs, wanted) = (flat::count(ir, outer), ir.int(chunks.wanted as i64));
        let outputs = ir.max(outputs, 1);
        let count = ir.div(wanted, outputs);
        let count = ir.clamp(count, 1, MOST_CHUNKS as i64);
        let length = ir.div_ceil(ir.extent(range), count);
        let length = ir.max(length, chunks.shortest);
        let length = ir.round_up(length, chunks.multiple);
        let length = ir.simplify(length);
        let count = ir.div_ceil(ir.extent(range), length);
        let count = ir.min(count, MOST_CHUNKS as i64);
        let count = ir.simplify(count);
        let axis = ir.parts_of(range, "chunks");
        let (chunk, part) = (ir.range(count, axis, AxisKind::Loop), ir.range_like(range, length));
        let position = ir.affine(chunk, length, part);
        (chunk, part, Point::at(ir, &[range], position))
    }

    /// Replaces a reduction by one over the results of its chunks, and gives that.
    fn cut_reduction(&mut self, root: &mut Root, reduce: Id, mut chunks: Grain) -> Id {
        let ir = &mut *self.ir;
        let (outer, slots, ranges) = (root.used_by(ir, reduce), ir.slots(reduce), ir.closed(reduce).to_vec());
        // Positions combine rightly only if the chunks are in their order.
        let longest = (0..ranges.len())
            .rev()
            .max_by(|&a, &b| size(ir, &ranges[a..=a]).total_cmp(&size(ir, &ranges[b..=b])));
        let at = longest.filter(|_| !slots.contains(&Slot::Position)).unwrap_or(0);
        if ranges.len() > 1 {
            let others = size(ir, &ranges) / size(ir, &ranges[at..=at]);
            chunks.shortest = (chunks.shortest as f64 / others).ceil() as i64;
            chunks.multiple = if at + 1 == ranges.len() { 16 } else { 1 };
        }
        let (chunk, part, point) = self.chunked(ranges[at], &outer, &chunks);
        let (terms, ir) = (self.ir.body(reduce).to_vec(), &mut *self.ir);
        let terms = instantiate(ir, &terms, &[&point], &[]);
        let terms = pad_terms(ir, reduce, &terms, point.active);
        let Schedule { kernels, temporaries: all, .. } = self.schedule;
        let mut temporaries = Temporaries { all, first: self.first };
        let (nest, terms, again) =
            Chunks { chunk, part: (at, part) }.store(ir, (reduce, &terms), &outer, &mut temporaries);
        kernels.push(nest);
        let total = ir.reduce(&slots, &terms, &[again]);
        let results = ir.results(total);
        root.body = ir.replace_results(root.body, reduce, &results);
        total
    }

    /// Cuts a long scan with few rows in three: the total of each chunk, a scan of those, and the scan of each chunk.
    pub(super) fn cut_scan(&mut self, root: &mut Root) {
        let Some(scan) = Scan::of(self.ir, root) else { return };
        let (rows, terms) = (size(self.ir, &root.ranges), planned_size(self.ir, &[scan.range], &root.ranges));
        if 4.0 * rows > MOST_CHUNKS || terms < 4.0 * SCANNED_TERMS as f64 {
            return;
        }
        let chunks = Grain { wanted: 2.0 * MOST_CHUNKS, shortest: SCANNED_TERMS, multiple: 256 };
        let (chunk, part, point) = self.chunked(scan.range, &root.ranges, &chunks);
        let ranges = [&root.ranges[..], &[chunk]].concat();

        let ir = &mut *self.ir;
        let (term, unordered) = (scan.term_at(ir, &point), ir.range(ir.extent(part), 0, AxisKind::Reduce));
        let terms = ir.copy(&[term], &[(part, unordered)]);
        let total = ir.reduce(&[scan.slot], &terms, &[unordered]);
        let totals = ir.results(total);
        let (body, totals) = self.store(&totals, &ranges);
        self.launch(&Root { ranges: ranges.clone(), body }, "reduces each chunk of a long scan");

        let (store, ends) = self.store(&totals, &ranges);
        let ir = &mut *self.ir;
        let ordered = ir.range(ir.extent(chunk), 0, AxisKind::Ordered);
        let body = fold(ir, scan.init, ordered, &root.ranges, |ir, carry| {
            let total = ir.copy(&totals, &[(chunk, ordered)])[0];
            let step = scan.combine(ir, carry, total);
            (ir.copy(&[store], &[(chunk, ordered), (totals[0], step)])[0], step)
        });
        self.launch(&Root { ranges: root.ranges.clone(), body }, "scans the totals of the chunks");

        let ir = &mut *self.ir;
        let previous = Point { pairs: vec![(chunk, ir.sub(chunk, 1))], active: ir.lt(0, chunk) };
        let end = instantiate(ir, &ends, &[&previous], &[])[0];
        let init = ir.select(previous.active, end, scan.init);
        let body = fold(ir, init, part, &ranges, |ir, carry| {
            let step = scan.combine(ir, carry, term);
            (scan.effect_at(ir, &point, step), step)
        });
        *root = Root { ranges, body };
    }
}
