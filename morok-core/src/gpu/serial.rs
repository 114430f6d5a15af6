//! Changes to the loops that one thread runs by itself.

use super::Mapper;
use super::flat::{self, Point, instantiate};
use super::nest::{Root, inside, is_leaf, most, weight};
use super::rows::Row;
use crate::ir::{AxisKind, Id, Ir, Op, OpSet};

/// The most terms of a reduction that is unrolled although threads could share it.
const FEW_TERMS: i64 = 16;
/// The same, for one inside another loop.
const INNER_TERMS: i64 = 64;
/// The most code that unrolling one may give, in additions.
const UNROLLED_WEIGHT: f64 = 600.0;
/// The largest row of scratch that is kept if it is cheap to recompute, in bytes.
const KEPT_BYTES: f64 = 16384.0;
/// The most code that recomputing a row at all its reads may give, in additions.
const RECOMPUTED_WEIGHT: f64 = 400.0;
/// The terms in a block of a long sum.
const SUM_BLOCK: i64 = 64;

/// The root, without short reductions or rows of scratch that registers can stand in for.
pub(super) fn prepare(ir: &mut Ir, root: &Root) -> Root {
    let mut root = Root { body: unroll(ir, root), ranges: root.ranges.clone() };
    let mut passed = 0;
    while let Some(&filled) = ir.find(root.body, OpSet::of(&[Op::Bufferize])).get(passed) {
        match recompute(ir, &root, filled) {
            Some(body) => root.body = ir.simplify(body),
            None => passed += 1,
        }
    }
    root
}

/// The body with its short reductions written out in order. Their reads can then be merged, and hoisted.
fn unroll(ir: &mut Ir, root: &Root) -> Id {
    let body = ir.replace_reductions(root.body, |ir, reduce| unrolled(ir, root, reduce));
    ir.simplify(body)
}

/// The results of a reduction without its loops, if it is short.
fn unrolled(ir: &mut Ir, root: &Root, reduce: Id) -> Option<Vec<Id>> {
    let (ranges, terms, slots) = (ir.closed(reduce).to_vec(), ir.body(reduce).to_vec(), ir.slots(reduce));
    let limit = match () {
        () if !root.holds(ir, reduce) => INNER_TERMS,
        () if root.depth_of(ir, reduce) == root.ranges.len() => FEW_TERMS,
        // Threads that had an element each would all repeat it.
        () => return None,
    };
    let count = flat::count(ir, &ranges);
    let count = ir.as_int(count).filter(|count| (1..=limit).contains(count))?;
    if !is_leaf(ir, reduce) || weight(ir, &inside(ir, reduce)) * count as f64 > UNROLLED_WEIGHT {
        return None;
    }
    let mut results: Option<Vec<Id>> = None;
    for number in 0..count {
        let number = ir.int(number);
        let point = Point::at(ir, &ranges, number);
        let next = instantiate(ir, &terms, &[&point], &[]);
        results = Some(results.map(|results| ir.combine(&slots, &results, &next, true)).unwrap_or(next));
    }
    results
}

/// The body with a row of scratch computed at each read. Where the loops that read it are then unrolled alike, the
/// copies become one again, and the row is in registers. A row that is too long for that is cheaper to recompute than
/// to keep in global memory.
fn recompute(ir: &mut Ir, root: &Root, filled: Id) -> Option<Id> {
    let row = Row::of(ir, root.body, filled).filter(|row| is_leaf(ir, row.fill))?;
    let is_sweep = |&read: &Id| {
        let offset = ir[read].src[1];
        ir.axis(offset).is_some()
            && ir.live(read).iter().all(|&range| range == offset || ir.varies(filled, range))
    };
    let is_long = most(ir, &row.ranges) * f64::from(ir[row.value].dtype.bytes()) > KEPT_BYTES;
    let is_cheap = weight(ir, &inside(ir, row.fill)) * row.reads.len() as f64 <= RECOMPUTED_WEIGHT;
    (is_cheap && (is_long || row.reads.iter().all(is_sweep))).then(|| row.recomputed(ir, root.body))
}

impl Mapper<'_> {
    /// Adds the actions that cut each long sum of floats into blocks, so that its error stays small.
    pub(super) fn block_long_sums(&mut self, sink: Id) {
        let (ir, mut tiled) = (&mut *self.ir, Vec::new());
        let mut sums = ir.find(sink, OpSet::REDUCE);
        sums.retain(|&reduce| ir.drifts(reduce));
        for reduce in sums {
            let mut loops = ir.closed(reduce).to_vec();
            loops.retain(|&range| ir.axis_kind(range) == Some(AxisKind::Reduce));
            let Some(at) = (0..loops.len()).rfind(|&at| most(ir, &loops[at..]) > SUM_BLOCK as f64) else {
                continue;
            };
            let Some(axis) = ir.axis(loops[at]).filter(|axis| !tiled.contains(axis)) else { continue };
            let size = ir.int((SUM_BLOCK as f64 / most(ir, &loops[at + 1..])) as i64);
            let blocks = self.plan.tile(axis, size);
            self.plan.compensate(vec![blocks], most(ir, &loops), SUM_BLOCK);
            tiled.push(axis);
        }
    }
}
