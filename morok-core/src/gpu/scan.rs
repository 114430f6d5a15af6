//! Scans. One that may be reassociated has a warp for each row. Any other keeps its order in one thread.

use super::flat::{Point, instantiate};
use super::nest::{Root, accesses_inside, inside, is_contiguous, is_leaf, size, vector_width, weight};
use super::{BUSY_THREADS, Mapper};
use crate::ir::reduction::Slot;
use crate::ir::{AxisKind, DType, Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Reducer};
use crate::target::Gpu;

/// The warps in a block.
const WARPS: i64 = 4;
/// The steps that a thread takes together.
const STEPS: i64 = 8;
/// The most code that they may be, in additions.
const UNROLLED_WEIGHT: f64 = 800.0;

/// A `FOLD` that writes each value of one accumulator, which it combines with terms in a way that may be reassociated.
pub(super) struct Scan {
    pub range: Id,
    pub effect: Id,
    pub init: Id,
    pub term: Id,
    /// The accumulator after the term.
    pub step: Id,
    pub slot: Slot,
}

impl Scan {
    pub fn of(ir: &Ir, root: &Root) -> Option<Self> {
        let fold = root.body;
        let (Op::Fold, &[effect, proceed, carry, step, range]) = (ir[fold].op, &ir[fold].src[..]) else {
            return None;
        };
        let (Op::Alu(alu), &[a, b]) = (ir[step].op, &ir[step].src[..]) else { return None };
        let is_int = ir[step].dtype.is_int();
        let reducer = match alu {
            Alu::Add if is_int || ir.options.fast_math => Reducer::Sum,
            Alu::Mul if is_int => Reducer::Prod,
            Alu::Max if is_int => Reducer::Max,
            Alu::Min if is_int => Reducer::Min,
            _ => return None,
        };
        let term = if a == carry { b } else { (b == carry).then_some(a)? };
        let uses_carry = |root: Id, stop: Id| ir.walk(root, |id| id != stop).contains(&carry);
        (ir.is_true(proceed)
            && ir.is_fixed(ir.extent(range))
            && is_leaf(ir, fold)
            && !ir.reaches(fold, OpSet::BUFFER)
            && !root.must_end_at_faults(ir)
            && !uses_carry(term, fold)
            && !uses_carry(effect, step))
        .then(|| Self { range, effect, init: ir[carry].src[0], term, step, slot: Slot::Value(reducer) })
    }

    pub fn combine(&self, ir: &mut Ir, a: Id, b: Id) -> Id {
        ir.combine(&[self.slot], &[a], &[b], true)[0]
    }

    /// The term at a point, or the identity if the point is not active.
    pub fn term_at(&self, ir: &mut Ir, point: &Point) -> Id {
        let term = instantiate(ir, &[self.term], &[point], &[])[0];
        let identity = ir.identity(self.slot, ir[term].dtype);
        ir.select(point.active, term, identity)
    }

    /// The effect at a point, given the accumulator there.
    pub fn effect_at(&self, ir: &mut Ir, point: &Point, value: Id) -> Id {
        instantiate(ir, &[self.effect], &[point], &[(self.step, value)])[0]
    }
}

/// A `FOLD` over `range` of one accumulator. `body` gets its value, and gives the effect and its next value.
pub(super) fn fold(
    ir: &mut Ir,
    init: Id,
    range: Id,
    outer: &[Id],
    body: impl FnOnce(&mut Ir, Id) -> (Id, Id),
) -> Id {
    let carry = ir.carries(&[init], range, outer)[0];
    let (effect, step) = body(ir, carry);
    ir.fold(effect, &[carry], &[step], range)
}

impl Mapper<'_> {
    /// Each thread scans a few terms, the warp scans their totals by shuffles, and a carry joins one such tile to
    /// the next.
    pub(super) fn scan(&mut self, root: &Root) -> Option<Id> {
        let scan = Scan::of(self.ir, root)?;
        let (ir, accesses) = (&*self.ir, accesses_inside(self.ir, root.body));
        let is_along = accesses.iter().any(|&access| is_contiguous(ir, access, scan.range));
        if size(ir, &[scan.range]) < 64.0 || !is_along && size(ir, &root.ranges) >= BUSY_THREADS / 32.0 {
            return None;
        }
        let width = vector_width(self.ir, self.gpu, &accesses, scan.range).unwrap_or(1).clamp(4, STEPS);
        let (rows, tiles) = (
            super::flat::count(self.ir, &root.ranges),
            self.ir.div_ceil(self.ir.extent(scan.range), Gpu::WARP * width),
        );
        let warps = self.ir[rows].max.clamp(1, WARPS.into()) as i64;
        let (block, warp) = (self.blocks(rows, warps), self.counter(warps, AxisKind::Local));
        let (lane, tile) = (self.counter(Gpu::WARP, AxisKind::Warp), self.range(tiles, AxisKind::Ordered));

        let ir = &mut *self.ir;
        let body = fold(ir, scan.init, tile, &[&root.ranges[..], &[lane]].concat(), |ir, carry| {
            let (unit, mut points, mut own) =
                (ir.affine(tile, Gpu::WARP, lane), Vec::new(), Vec::<Id>::new());
            for at in 0..width {
                let at = ir.int(at);
                let point = Point::in_vector(ir, &[scan.range], unit, width, at);
                let term = scan.term_at(ir, &point);
                own.push(own.last().map_or(term, |&before| scan.combine(ir, before, term)));
                points.push(point);
            }
            let identity = ir.identity(scan.slot, ir[carry].dtype);
            let earlier = |ir: &mut Ir, value: Id, distance: i64| {
                let (from, exists) = (ir.sub(lane, distance), ir.le(distance, lane));
                let other = ir.exchange(value, from);
                ir.select(exists, other, identity)
            };
            let total = [1, 2, 4, 8, 16].into_iter().fold(own[own.len() - 1], |total, distance| {
                let other = earlier(ir, total, distance);
                scan.combine(ir, other, total)
            });
            let before = earlier(ir, total, 1);
            let before = scan.combine(ir, carry, before);
            let effect = |(point, own): (&Point, Id)| {
                let value = scan.combine(ir, before, own);
                scan.effect_at(ir, point, value)
            };
            let effects: Vec<Id> = points.iter().zip(own).map(effect).collect();
            let last = ir.int(Gpu::WARP - 1);
            let whole = ir.exchange(total, last);
            (ir.node(Op::Group, DType::VOID, &effects), scan.combine(ir, carry, whole))
        });
        let row = ir.affine(block, warps, warp);
        let point = Point::at(ir, &root.ranges, row);
        let body = instantiate(ir, &[body], &[&point], &[])[0];
        self.plan.note("a warp scans each row by shuffles".into());
        Some(self.ir.end(body, &[block, warp, lane]))
    }

    /// A scan that takes several steps in each iteration, in order. Their loads then overlap, and may merge.
    pub(super) fn unroll_scan(&mut self, fold: Id) -> Id {
        let ir = &mut *self.ir;
        let (Op::Fold, &[effect, proceed, ref values @ .., range]) = (ir[fold].op, &ir[fold].src[..]) else {
            return fold;
        };
        let values = values.to_vec();
        if !ir.is_true(proceed)
            || !is_leaf(ir, fold)
            || size(ir, &[range]) < STEPS as f64
            || weight(ir, &inside(ir, fold)) * STEPS as f64 > UNROLLED_WEIGHT
        {
            return fold;
        }
        let count = ir.div_ceil(ir.extent(range), STEPS);
        let (unit, ir) = (self.range(count, AxisKind::Ordered), &mut *self.ir);
        let ((old, steps), outer) = (values.split_at(values.len() / 2), ir.live(fold).to_vec());
        let inits: Vec<Id> = old.iter().map(|&carry| ir[carry].src[0]).collect();
        let carries = ir.carries(&inits, unit, &outer);
        let (mut current, mut effects) = (carries.clone(), Vec::new());
        for at in 0..STEPS {
            let at = ir.int(at);
            let point = Point::in_vector(ir, &[range], unit, STEPS, at);
            let pairs: Vec<(Id, Id)> = old.iter().copied().zip(current).collect();
            // Nothing reads the accumulators of a scan after its last step, so the idle ones need not keep them.
            current = instantiate(ir, &[steps, &[effect]].concat(), &[&point], &pairs);
            effects.extend(current.pop());
        }
        self.plan.note(format!("the scan keeps its order, {STEPS} steps at a time"));
        let effect = ir.group(&effects);
        ir.fold(effect, &carries, &current, unit)
    }
}
