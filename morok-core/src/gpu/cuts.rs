//! Cuts kernels apart where blocks would have to wait for one another, or where there would be too few of them.

use super::BUSY_THREADS;
use super::contraction::{Chain, Contraction};
use super::nest::{Direction, Root, direction, most, size, varies_with_any, work};
use super::rows::Row;
use crate::ir::{AxisKind, DType, Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Elem};
use crate::schedule::{Hidden, Nest, Schedule, Temporaries, Temporary, share_temporaries};
use crate::target::Gpu;

/// The most rows of scratch between two contractions that are fused.
const CHAINED_ROWS: usize = 4;
/// The least work of a term that is worth storing, and of all of them, in additions.
const HEAVY_TERM: f64 = 256.0;
const LEAST_WORK: f64 = (1 << 17) as f64;
/// The most terms that are likely to be stored.
const MOST_STORED_TERMS: f64 = (1 << 26) as f64;
const BUFFERIZE: OpSet = OpSet::of(&[Op::Bufferize]);

/// What takes a kernel's sink through the stages that come before any mapping.
type Flatten = fn(&mut Ir, Id) -> Id;

/// Gives a GPU the kernels that it needs in place of the scheduler's. `first` is the number of the first temporary.
pub(crate) fn split(ir: &mut Ir, schedule: &mut Schedule, first: u32, gpu: Gpu, flatten: Flatten) {
    ir.product_type = super::halves::product_type(ir, &schedule.kernels);
    let nests = std::mem::take(&mut schedule.kernels);
    let mut cutter = Cutter { ir, schedule, first, gpu, flatten };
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
        nest.sink = cutter.pack_operands(nest.sink);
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
    flatten: Flatten,
}

impl Cutter<'_> {
    pub fn temporary(&mut self, elem: Elem, shape: &[Id]) -> Id {
        let number = self.first + self.schedule.temporaries.len() as u32;
        self.schedule.temporaries.push(Temporary { elem, shape: shape.to_vec() });
        self.ir.node(Op::Global(number), DType::pointer(elem), &[])
    }

    pub fn sink(&mut self, body: Id) -> Id {
        self.ir.node(Op::Sink, DType::VOID, &[body])
    }

    fn push(&mut self, sink: Id, note: &str) {
        self.schedule.kernels.push(Nest { sink, undo: None, notes: vec![note.into()] });
    }

    /// A kernel as its mapping will see it. Strides show only once its indices are flat.
    pub fn root(&mut self, sink: Id) -> Root {
        let flat = (self.flatten)(self.ir, sink);
        Root::of(self.ir, flat)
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
        self.store_heavy_terms(root);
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
    pub fn movable(&self, root: &Root) -> Vec<Id> {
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

    /// One thread would run all of a term, so terms that have long loops of their own are first stored by a kernel, in
    /// which each is a row. The mean of the losses of a batch is such a reduction.
    fn store_heavy_terms(&mut self, root: &mut Root) {
        let mut passed = 0;
        while let Some(&reduce) = self.movable(root).get(passed) {
            passed += 1;
            let (outer, ir) = (root.used_by(self.ir, reduce), &mut *self.ir);
            let old = [&outer[..], ir.closed(reduce)].concat();
            let within = Root { ranges: old.clone(), body: reduce };
            let mut nests = within.nests(ir);
            nests.retain(|&nest| varies_with_any(ir, nest, ir.closed(reduce)));
            let (count, each) = (size(ir, &old), nests.iter().map(|&nest| work(ir, nest)).sum::<f64>());
            let is_awkward = count < BUSY_THREADS / 4.0
                || direction(ir, &nests, &old) == Direction::Along
                || nests.iter().any(|&nest| Contraction::of(ir, &within, nest).is_some());
            let is_modest = count <= MOST_STORED_TERMS && most(ir, &old) <= 8.0 * MOST_STORED_TERMS;
            if !is_awkward || !is_modest || each < HEAVY_TERM || each * count < LEAST_WORK {
                continue;
            }
            let mut terms = ir.body(reduce).to_vec();
            terms.retain(|&term| ir.reaches(term, OpSet::CLOSERS) && !ir[term].dtype.is_index());
            let ranges: Vec<Id> =
                old.iter().map(|&range| ir.range(ir.extent(range), 0, AxisKind::Loop)).collect();
            let values =
                ir.copy(&terms, &old.iter().copied().zip(ranges.iter().copied()).collect::<Vec<_>>());
            let (body, stored) = self.store(&values, &ranges);
            let reads = self.ir.copy(&stored, &ranges.iter().copied().zip(old).collect::<Vec<_>>());
            let mut own = Root { ranges, body: self.ir.simplify(body) };
            self.cut_nests(&mut own);
            self.launch(&own, "stores the terms of a reduction, since each has a long loop of its own");
            let pairs: Vec<(Id, Id)> = terms.into_iter().zip(reads).collect();
            let src: Vec<Id> = self.ir[reduce]
                .src
                .iter()
                .map(|&id| pairs.iter().find(|pair| pair.0 == id).map_or(id, |pair| pair.1))
                .collect();
            let light = self.ir.with_sources(reduce, &src);
            root.body = self.ir.replace(root.body, &[(reduce, light)]);
        }
    }

    /// Gives a reduction a kernel that stores its results, which may be cut in turn.
    pub fn hoist(&mut self, root: &mut Root, reduce: Id, note: &str, may_cut: bool) {
        let (ranges, results) = (root.used_by(self.ir, reduce), self.ir.results(reduce));
        let (body, stored) = self.store(&results, &ranges);
        let mut own = Root { ranges, body };
        if may_cut {
            self.cut_reductions(&mut own);
        }
        self.launch(&own, note);
        root.body = self.ir.replace_results(root.body, reduce, &stored);
    }

    pub fn launch(&mut self, root: &Root, note: &str) {
        let body = self.ir.end(root.body, &root.ranges);
        let sink = self.sink(body);
        self.push(sink, note);
    }

    /// The effect that stores values in new temporaries, for each iteration of some loops, and the reads of them.
    pub fn store(&mut self, values: &[Id], ranges: &[Id]) -> (Id, Vec<Id>) {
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
}
