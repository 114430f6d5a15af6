//! Counts through several loops with one number, and copies their bodies at a value of it.

use crate::ir::{Id, Ir};

/// Loops whose extents do not depend on one another, seen as one that counts units. A unit is `factor` consecutive
/// iterations of each loop, and each factor divides its extent.
pub(super) struct Flat(Vec<(Id, i64)>);

/// A value for each of some loops, which may lie beyond their ends.
#[derive(Clone)]
pub(super) struct Point {
    pub pairs: Vec<(Id, Id)>,
    /// Whether it lies within them.
    pub active: Id,
}

impl Flat {
    pub fn new(ranges: &[Id], factors: &[i64]) -> Self {
        Self(ranges.iter().copied().zip(factors.iter().copied()).collect())
    }

    /// Units that are `width` iterations of the last loop.
    pub fn vectors(ranges: &[Id], width: i64) -> Self {
        let factor = |at: usize| if at + 1 == ranges.len() { width } else { 1 };
        Self(ranges.iter().enumerate().map(|(at, &range)| (range, factor(at))).collect())
    }

    fn extents(&self, ir: &mut Ir) -> Vec<Id> {
        let extent = |&(range, factor): &(Id, i64)| {
            let units = ir.div(ir.extent(range), factor);
            ir.simplify(units)
        };
        self.0.iter().map(extent).collect()
    }

    /// The number of units.
    pub fn count(&self, ir: &mut Ir) -> Id {
        let extents = self.extents(ir);
        let count = ir.product(&extents);
        ir.simplify(count)
    }

    /// An iteration of a unit. `lanes` says which, for the last loops.
    pub fn at(&self, ir: &mut Ir, unit: Id, lanes: &[Id]) -> Point {
        let (extents, count) = (self.extents(ir), self.count(ir));
        let (mut pairs, mut rest, mut lanes) = (Vec::new(), unit, lanes.iter().rev());
        for (at, &(range, factor)) in self.0.iter().enumerate().rev() {
            let digit = if at == 0 { rest } else { ir.rem(rest, extents[at]) };
            let lane = lanes.next().copied().unwrap_or_else(|| ir.int(0));
            let value = ir.affine(digit, factor, lane);
            pairs.push((range, ir.simplify(value)));
            rest = ir.div(rest, extents[at]);
        }
        let active = ir.lt(unit, count);
        Point { pairs, active: ir.simplify(active) }
    }
}

impl Point {
    /// The iteration of some loops that has this number.
    pub fn at(ir: &mut Ir, ranges: &[Id], number: Id) -> Self {
        Flat::vectors(ranges, 1).at(ir, number, &[])
    }

    /// The iteration `start + unit * width + lane`, where `width` divides `start`.
    pub fn beyond(ir: &mut Ir, ranges: &[Id], start: Id, [unit, lane]: [Id; 2], width: i64) -> Self {
        let first = ir.div(start, width);
        let unit = ir.add(first, unit);
        Self::in_vector(ir, ranges, unit, width, lane)
    }

    /// The iteration `unit * width + lane`. If it can be, whether it is active is the same for all the lanes.
    pub fn in_vector(ir: &mut Ir, ranges: &[Id], unit: Id, width: i64, lane: Id) -> Self {
        if ranges.last().is_some_and(|&last| ir.is_multiple(ir.extent(last), width)) {
            return Flat::vectors(ranges, width).at(ir, unit, &[lane]);
        }
        let number = ir.affine(unit, width, lane);
        Self::at(ir, ranges, number)
    }
}

/// The number of iterations of some loops.
pub(super) fn count(ir: &mut Ir, ranges: &[Id]) -> Id {
    Flat::vectors(ranges, 1).count(ir)
}

/// Copies `roots` at some points, with `values` in place of some nodes. What depends on the loops of a point has no
/// effect where that point is not active.
pub(super) fn instantiate(ir: &mut Ir, roots: &[Id], points: &[&Point], values: &[(Id, Id)]) -> Vec<Id> {
    let pairs: Vec<(Id, Id)> = points.iter().flat_map(|point| &point.pairs).chain(values).copied().collect();
    ir.copy_with(roots, &pairs, |ir, old, mut copy| {
        for point in points {
            if !ir.is_true(point.active) && point.pairs.iter().any(|pair| ir.varies(old, pair.0)) {
                copy = ir.masked(old, copy, point.active);
            }
        }
        copy
    })
}

/// The terms of a reduction, with identities in their place where `active` is false.
pub(super) fn pad_terms(ir: &mut Ir, reduce: Id, terms: &[Id], active: Id) -> Vec<Id> {
    let slots = ir.slots(reduce);
    let pad = |(&term, slot): (&Id, _)| {
        let identity = ir.identity(slot, ir[term].dtype);
        ir.select(active, term, identity)
    };
    terms.iter().zip(slots).map(pad).collect()
}
