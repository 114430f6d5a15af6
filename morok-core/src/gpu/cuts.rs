//! Cuts kernels apart where blocks would have to wait for one another, or where there would be too few of them.
//!
//! The chunks depend on the sizes alone, and their results combine in a fixed order, so the bits do not vary.

use super::contraction::{Chain, Contraction};
use super::flat::{self, Point, instantiate, pad_terms};
use super::nest::{Direction, Root, direction, planned_size, size};
use super::rows::Row;
use super::scan::{Scan, fold};
use super::{BLOCK, BUSY_THREADS, PROCESSORS, power_above};
use crate::ir::reduction::Slot;
use crate::ir::{AxisKind, DType, Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Elem};
use crate::schedule::{Hidden, Nest, Schedule, Temporaries, Temporary, share_temporaries};
use crate::stages::{Kernel, SHARED_STAGES, STAGES};
use crate::target::{Gpu, Target};

/// The most chunks of a reduction or a scan.
const MOST_CHUNKS: f64 = 4096.0;
/// The fewest terms of a chunk for each thread that shares it.
const TERMS_A_THREAD: i64 = 32;
/// The fewest terms in a chunk of a contraction.
const CONTRACTED_TERMS: i64 = 192;
/// The outputs in a block of a contraction that has few.
const CONTRACTED_TILE: f64 = 4096.0;
/// The fewest terms in a chunk of a scan.
const SCANNED_TERMS: i64 = 2048;
/// The most rows of scratch between two contractions that are fused.
const CHAINED_ROWS: usize = 4;
const BUFFERIZE: OpSet = OpSet::of(&[Op::Bufferize]);

/// Gives a GPU the kernels that it needs in place of the scheduler's. `first` is the number of the first temporary.
pub(crate) fn split(ir: &mut Ir, schedule: &mut Schedule, first: u32, target: &Target) {
    let Some(gpu) = target.gpu else { return };
    ir.product_type = super::halves::product_type(ir, &schedule.kernels);
    let nests = std::mem::take(&mut schedule.kernels);
    let mut cutter = Cutter { ir, schedule, first, gpu };
    for mut nest in nests {
        if let Some(mut parts) = cutter.scatter(nest.sink) {
            let (last, note) = parts.remove(parts.len() - 1);
            for (body, note) in parts {
                let sink = cutter.sink(body);
                let sink = cutter.cut(sink);
                cutter.push(sink, note);
            }
            nest.sink = cutter.sink(last);
            nest.notes.push(note.into());
        }
        nest.sink = cutter.cut(nest.sink);
        cutter.schedule.kernels.push(nest);
    }
    cutter.narrow_temporaries();
    for mut nest in std::mem::take(&mut cutter.schedule.kernels) {
        nest.sink = cutter.reveal_masked(nest.sink);
        cutter.schedule.kernels.push(nest);
    }
    share_temporaries(ir, schedule, first);
}

/// A root with every row of scratch computed at each read.
fn without_rows(ir: &mut Ir, root: &Root) -> Option<Root> {
    let mut body = root.body;
    while let Some(&filled) = ir.find(body, BUFFERIZE).last() {
        body = Row::of(ir, body, filled)?.recomputed(ir, body);
    }
    Some(Root { ranges: root.ranges.clone(), body: ir.simplify(body) })
}

pub(super) struct Cutter<'a> {
    pub ir: &'a mut Ir,
    pub schedule: &'a mut Schedule,
    pub first: u32,
    pub gpu: Gpu,
}

/// How a loop is cut.
struct Chunks {
    /// The most chunks that would help, for one output.
    wanted: f64,
    /// The fewest terms in a chunk.
    shortest: i64,
    /// What the length of a chunk is a multiple of.
    multiple: i64,
}

impl Cutter<'_> {
    pub fn temporary(&mut self, elem: Elem, shape: &[Id]) -> Id {
        let number = self.first + self.schedule.temporaries.len() as u32;
        self.schedule.temporaries.push(Temporary { elem, shape: shape.to_vec() });
        self.ir.node(Op::Global(number), DType::pointer(elem), &[])
    }

    fn sink(&mut self, body: Id) -> Id {
        self.ir.node(Op::Sink, DType::VOID, &[body])
    }

    fn push(&mut self, sink: Id, note: &str) {
        self.schedule.kernels.push(Nest { sink, undo: None, notes: vec![note.into()] });
    }

    /// A kernel as its mapping will see it. Strides show only once its indices are flat.
    pub fn root(&mut self, sink: Id) -> Root {
        let (mut kernel, target) = (Kernel::new(self.ir, sink), Target::cuda(self.gpu));
        STAGES[..SHARED_STAGES].iter().for_each(|stage| (stage.run)(self.ir, &mut kernel, &target));
        Root::of(self.ir, kernel.sink)
    }

    /// What is left of a kernel once those that must run before it have been added.
    fn cut(&mut self, sink: Id) -> Id {
        if !self.ir.reaches(sink, OpSet::REDUCE.union(OpSet::of(&[Op::Fold]))) {
            return sink;
        }
        let (mut root, before) = (self.root(sink), self.schedule.kernels.len());
        if !self.fuse_or_store_rows(&mut root) {
            self.cut_nests(&mut root);
            if self.schedule.kernels.len() == before {
                return sink;
            }
        }
        let body = self.ir.end(root.body, &root.ranges);
        self.sink(body)
    }

    fn cut_nests(&mut self, root: &mut Root) {
        *root = super::serial::prepare(self.ir, root);
        self.isolate_contraction(root);
        self.cut_reductions(root);
        self.cut_scan(root);
    }

    /// A contraction is fast only across many rows, so each row of scratch that one makes or takes is stored whole. If
    /// instead the rows join two contractions that can be fused, this writes them out in full, and says so.
    fn fuse_or_store_rows(&mut self, root: &mut Root) -> bool {
        let mut passed = 0;
        loop {
            let rows = self.ir.find(root.body, BUFFERIZE);
            let Some(&filled) = rows.get(passed) else { return self.is_chain(root) };
            let row = Row::of(self.ir, root.body, filled)
                .filter(|row| root.holds(self.ir, filled) && row.meets_contraction(self.ir, root));
            let Some(row) = row else {
                passed += 1;
                continue;
            };
            if let Some(whole) = (rows.len() <= CHAINED_ROWS).then(|| without_rows(self.ir, root)).flatten()
                && self.is_chain(&whole)
            {
                *root = whole;
                return true;
            }
            let outer = root.used_by(self.ir, filled);
            let ranges = [&outer[..], &row.ranges].concat();
            let (body, stored) = self.store(&[row.value], &ranges);
            let mut own = Root { ranges, body: self.ir.simplify(body) };
            self.cut_nests(&mut own);
            self.launch(&own, "stores all the rows of a value, since a contraction makes or takes it");
            let body = Row { value: stored[0], ..row }.recomputed(self.ir, root.body);
            root.body = self.ir.simplify(body);
        }
    }

    /// A kernel that, if it is a chain and skips what a mask rules out, still gives the NaNs that those terms would.
    fn reveal_masked(&mut self, sink: Id) -> Id {
        if self.ir.find(sink, OpSet::REDUCE).len() < 2 || !self.ir.reaches(sink, OpSet::alus(&[Alu::Select]))
        {
            return sink;
        }
        let root = self.root(sink);
        let Some(hidden) = Chain::of(self.ir, self.gpu, &root).and_then(|chain| chain.hidden(self.ir)) else {
            return sink;
        };
        let Schedule { kernels, temporaries: all, .. } = self.schedule;
        let mut temporaries = Temporaries { all, first: self.first };
        let body = Hidden::reveal(self.ir, &[hidden], root.body, &mut temporaries, kernels);
        let body = self.ir.end(body, &root.ranges);
        self.sink(body)
    }

    fn is_chain(&mut self, root: &Root) -> bool {
        Chain::of(self.ir, self.gpu, root).is_some()
    }

    /// The reductions of a root that a kernel of their own could compute, sources first.
    fn movable(&self, root: &Root) -> Vec<Id> {
        let (ir, mut nests) = (&*self.ir, root.nests(self.ir));
        nests.retain(|&nest| {
            matches!(ir[nest].op, Op::Reduce(_))
                && !ir.reaches(nest, OpSet::BUFFER)
                && ir.closed(nest).iter().all(|&range| ir.is_fixed(ir.extent(range)))
        });
        nests
    }

    /// The mapping for a contraction has room for no other nest, so the others go first.
    fn isolate_contraction(&mut self, root: &mut Root) {
        while let reductions @ [first, _, ..] = &self.movable(root)[..]
            && reductions.iter().any(|&reduce| Contraction::of(self.ir, root, reduce).is_some())
        {
            self.hoist(
                root,
                *first,
                "reduces apart from its readers, so that a contraction has a kernel to itself",
                true,
            );
        }
    }

    /// Gives a reduction a kernel that stores its results, which may be cut in turn.
    fn hoist(&mut self, root: &mut Root, reduce: Id, note: &str, may_cut: bool) {
        let (ranges, results) = (root.used_by(self.ir, reduce), self.ir.results(reduce));
        let (body, stored) = self.store(&results, &ranges);
        let mut own = Root { ranges, body };
        if may_cut {
            self.cut_reductions(&mut own);
        }
        self.launch(&own, note);
        root.body = self.ir.replace_results(root.body, reduce, &stored);
    }

    fn launch(&mut self, root: &Root, note: &str) {
        let body = self.ir.end(root.body, &root.ranges);
        let sink = self.sink(body);
        self.push(sink, note);
    }

    /// The effect that stores values in new temporaries, for each iteration of some loops, and the reads of them.
    fn store(&mut self, values: &[Id], ranges: &[Id]) -> (Id, Vec<Id>) {
        let shape: Vec<Id> = ranges.iter().map(|&range| self.ir.extent(range)).collect();
        let (offset, always) = (self.ir.flatten(ranges, &shape), self.ir.bool(true));
        let (mut stores, mut reads) = (Vec::new(), Vec::new());
        for &value in values {
            let buffer = self.temporary(self.ir[value].dtype.elem(), &shape);
            stores.push(self.ir.write(buffer, offset, always, value));
            reads.push(self.ir.read(buffer, offset, always));
        }
        (self.ir.group(&stores), reads)
    }

    fn cut_reductions(&mut self, root: &mut Root) {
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
    fn chunks(&mut self, root: &Root, reduce: Id) -> Option<Chunks> {
        let (outer, is_contraction) =
            (root.used_by(self.ir, reduce), Contraction::of(self.ir, root, reduce).is_some());
        let (ir, ranges) = (&*self.ir, self.ir.closed(reduce));
        let outputs = size(ir, &outer);
        let (chunks, is_idle) = if is_contraction {
            let wanted = 2.0 * PROCESSORS * CONTRACTED_TILE;
            (Chunks { wanted, shortest: CONTRACTED_TERMS, multiple: 64 }, 3.0 * outputs < wanted)
        } else {
            let is_along = direction(ir, &[reduce], &outer) == Direction::Along;
            let members = if is_along { BLOCK } else { (BLOCK / power_above(outputs)).max(8) };
            let wanted = 8.0 * BUSY_THREADS / members as f64 * if members > 8 { 1.0 } else { 4.0 };
            let chunks = Chunks { wanted, shortest: TERMS_A_THREAD * members, multiple: 16 * members };
            (chunks, outputs * (members as f64) < BUSY_THREADS)
        };
        (is_idle && planned_size(ir, ranges, &outer) >= 3.0 * chunks.shortest as f64).then_some(chunks)
    }

    /// A loop over the chunks of `range`, a loop over one of them, and the point that they stand for.
    fn chunked(&mut self, range: Id, outer: &[Id], chunks: &Chunks) -> (Id, Id, Point) {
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
        let (chunk, part) = (ir.range(count, 0, AxisKind::Loop), ir.range_like(range, length));
        let position = ir.affine(chunk, length, part);
        (chunk, part, Point::at(ir, &[range], position))
    }

    /// Replaces a reduction by one over the results of its chunks, and gives that.
    fn cut_reduction(&mut self, root: &mut Root, reduce: Id, mut chunks: Chunks) -> Id {
        let ir = &mut *self.ir;
        let (outer, slots, mut ranges) =
            (root.used_by(ir, reduce), ir.slots(reduce), ir.closed(reduce).to_vec());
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
        ranges[at] = part;

        let (terms, ir) = (self.ir.body(reduce).to_vec(), &mut *self.ir);
        let terms = instantiate(ir, &terms, &[&point], &[]);
        let terms = pad_terms(ir, reduce, &terms, point.active);
        let partial = ir.reduce(&slots, &terms, &ranges);
        let (results, ranges) = (ir.results(partial), [&[chunk], &outer[..]].concat());
        let (body, stored) = self.store(&results, &ranges);
        self.launch(
            &Root { ranges, body },
            "reduces a long axis in chunks, so that many blocks can share it",
        );

        let ir = &mut *self.ir;
        let again = ir.range(ir.extent(chunk), 0, AxisKind::Reduce);
        let terms = ir.copy(&stored, &[(chunk, again)]);
        let total = ir.reduce(&slots, &terms, &[again]);
        let results = ir.results(total);
        root.body = ir.replace_results(root.body, reduce, &results);
        total
    }

    /// Cuts a long scan with few rows in three: the total of each chunk, a scan of those, and the scan of each chunk.
    fn cut_scan(&mut self, root: &mut Root) {
        let Some(scan) = Scan::of(self.ir, root) else { return };
        let (rows, terms) = (size(self.ir, &root.ranges), planned_size(self.ir, &[scan.range], &root.ranges));
        if 4.0 * rows > MOST_CHUNKS || terms < 4.0 * SCANNED_TERMS as f64 {
            return;
        }
        let chunks = Chunks { wanted: 2.0 * MOST_CHUNKS, shortest: SCANNED_TERMS, multiple: 256 };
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
