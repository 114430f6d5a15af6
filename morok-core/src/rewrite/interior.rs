//! Splits a loop into an interior, in which some comparisons of indices hold for every inner index, and a border.

use super::Poly;
use super::engine::keep_in_loops;
use crate::ir::evaluate::estimate;
use crate::ir::{Axis, AxisKind, Id, IdMap, Ir, Op, OpSet};
use crate::scalar::Alu;

/// Conditions that leave less than this share of a loop, as those of a concatenation do, are better kept.
const LEAST_SHARE: f64 = 0.4;

/// A span of one loop of a nest.
pub(crate) struct Interior {
    closer: Id,
    range: Id,
    start: Id,
    end: Id,
    /// What some nodes are within it.
    erased: Vec<(Id, Id)>,
}

impl Interior {
    /// The whole loop.
    pub fn new(ir: &mut Ir, closer: Id, range: Id) -> Self {
        Self { closer, range, start: ir.int(0), end: ir.extent(range), erased: Vec::new() }
    }

    pub fn has_edges(&self) -> bool {
        !self.erased.is_empty()
    }

    /// Narrows it to where a comparison holds, if that is a span and is likely to be much of the loop. Says whether it has.
    pub fn assume(&mut self, ir: &mut Ir, condition: Id) -> bool {
        let always = ir.bool(true);
        self.erase(ir, condition, &[condition], always)
    }

    /// The same for some comparisons under which a node has a simpler value.
    pub fn erase(&mut self, ir: &mut Ir, node: Id, conditions: &[Id], value: Id) -> bool {
        let (mut start, mut end) = (self.start, self.end);
        for &condition in conditions {
            let condition = self.within(ir, condition);
            match solve(ir, self.closer, self.range, condition) {
                _ if ir.is_true(condition) => {}
                Some(Bound::From(first)) => start = ir.max(start, first),
                Some(Bound::Below(limit)) => end = ir.min(end, limit),
                None => return false,
            }
        }
        let length = ir.sub(end, start);
        let is_long = estimate(ir, length) >= LEAST_SHARE * estimate(ir, ir.extent(self.range));
        if is_long {
            let value = ir.replace(value, &self.erased);
            (self.start, self.end) = (start, end);
            self.erased.push((node, value));
        }
        is_long
    }

    /// What a formula is within it.
    pub fn within(&self, ir: &mut Ir, formula: Id) -> Id {
        let formula = ir.replace(formula, &self.erased);
        ir.simplify(formula)
    }

    /// Shortens it to whole steps.
    pub fn trim(&mut self, ir: &mut Ir, factor: i64) {
        let length = self.length(ir);
        let steps = ir.div(length, factor);
        self.end = ir.affine(steps, factor, self.start);
    }

    fn length(&self, ir: &mut Ir) -> Id {
        let length = ir.sub(self.end, self.start);
        ir.max(length, 0)
    }

    /// The nest as it is within the span. An access that then leaves the loop is made only if the span is not empty.
    fn without_edges(&self, ir: &mut Ir, length: Id) -> Id {
        let (mut map, runs) = (IdMap::default(), ir.lt(0, length));
        self.erased.iter().for_each(|&(node, value)| _ = map.insert(node, value));
        for old in ir.walk(self.closer, |id| !map.contains(id)) {
            let new = ir.rebuilt(old, &map);
            let leaves = matches!(ir[old].op, Op::Index | Op::Check(_))
                && ir.varies(old, self.range)
                && !ir.varies(new, self.range);
            let new = keep_in_loops(ir, old, new, &map);
            map.insert(old, if leaves { ir.gated(new, runs) } else { new });
        }
        map.or_same(self.closer)
    }

    /// The nest with the span and the rest as loops of their own. The rest is one copy of the loop, with the axis `border`,
    /// that runs once for each side. `finish` gets its nest.
    pub fn split(&self, ir: &mut Ir, border: Axis, finish: impl FnOnce(&mut Ir, Id) -> Id) -> Id {
        let (closer, range, length) = (self.closer, self.range, self.length(ir));
        let counter = ir.range_like(range, length);
        let position = ir.add(counter, self.start);
        let plain = self.without_edges(ir, length);
        let interior = part(ir, plain, range, position, &[counter]);

        let (kind, before) =
            (ir.axis_kind(range).unwrap_or(AxisKind::Loop), ir.min(self.start, ir.extent(range)));
        let (before, end) = (ir.simplify(before), ir.add(self.start, length));
        let after = ir.sub(ir.extent(range), end);
        let after = ir.max(after, 0);
        let rest = if ir.is_zero(before) {
            let counter = ir.range(after, border, kind);
            let position = ir.add(counter, end);
            part(ir, closer, range, position, &[counter])
        } else {
            let two = ir.int(2);
            let side = ir.range(two, Axis::MAX, kind);
            let is_before = ir.lt(side, 1);
            let length = ir.select(is_before, before, after);
            let counter = ir.range(length, border, kind);
            let position = ir.affine(side, end, counter);
            part(ir, closer, range, position, &[side, counter])
        };
        let rest = finish(ir, rest);
        join(ir, closer, range, interior, rest)
    }
}

/// The loops of a nest from `range` inwards, copied to run over `ranges` instead.
fn part(ir: &mut Ir, closer: Id, range: Id, position: Id, ranges: &[Id]) -> Id {
    let inner: Vec<Id> = ir.closed(closer).iter().copied().skip_while(|&other| other != range).collect();
    let nest = ir.with_ranges(closer, &inner);
    let nest = ir.renew(nest);
    ir.recount(nest, ir.closed(nest)[0], position, ranges)
}

/// Both parts, inside the loops of the nest that are outside `range`.
fn join(ir: &mut Ir, closer: Id, range: Id, interior: Id, rest: Id) -> Id {
    let outer: Vec<Id> = ir.closed(closer).iter().copied().take_while(|&other| other != range).collect();
    if ir[closer].op == Op::End {
        let both = ir.group(&[interior, rest]);
        return ir.end(both, &outer);
    }
    let (slots, a, b) = (ir.slots(closer), ir.results(interior), ir.results(rest));
    let terms = ir.combine(&slots, &a, &b, false);
    ir.reduce(&slots, &terms, &outer)
}

enum Bound {
    From(Id),
    Below(Id),
}

/// The values of `range` for which a comparison holds whatever the loops inside it do.
fn solve(ir: &mut Ir, closer: Id, range: Id, mask: Id) -> Option<Bound> {
    let (a, b) = ir.as_binary(mask, Alu::Lt)?;
    let mut poly = Poly::difference(ir, a, b)?;
    let scale = poly.coefficient(range);
    poly.add_term(range, scale.checked_neg()?)?;
    let outside: Vec<Id> = ir
        .live(closer)
        .iter()
        .chain(ir.closed(closer).iter().take_while(|&&other| other != range))
        .copied()
        .collect();
    let is_outside = |ir: &Ir, id: Id| {
        ir.live(id).iter().all(|range| outside.contains(range)) && !ir.reaches(id, OpSet::MEMORY)
    };
    let mut rest = ir.int(poly.constant);
    for (term, coefficient) in poly.terms {
        let worst = match ir.axis(term) {
            _ if is_outside(ir, term) => term,
            Some(_) if coefficient < 0 => continue,
            Some(_) if is_outside(ir, ir.extent(term)) => ir.sub(ir.extent(term), 1),
            _ => return None,
        };
        rest = ir.affine(worst, coefficient, rest);
    }
    if !ir.is_modest(rest) || scale == 0 {
        return None;
    }
    // `scale * range + rest < 0`
    let step = ir.int(scale.checked_abs()?);
    let floor = if scale.abs() == 1 { rest } else { ir.alu(Alu::DivEuclid, &[rest, step]) };
    Some(if scale > 0 { Bound::Below(ir.sub(0, floor)) } else { Bound::From(ir.add(floor, 1)) })
}
