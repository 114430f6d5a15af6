//! Skips the terms of reductions that a mask on indices rules out, as a causal one does half of attention.
//!
//! Outside its mask, a term is often the same throughout a row, and one that need not be repeated: a zero or a NaN
//! in a sum, anything in a maximum. So a loop that keeps one such term can drop the others and change no result.
//! The rows of scratch that only such loops read are then filled no further either.

mod hidden;
mod value;

use crate::access::stride;
use crate::ir::evaluate::{estimate, trips};
use crate::ir::reduction::Slot;
use crate::ir::{Axis, Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Reducer};
use crate::target::Machine;
pub(crate) use hidden::Hidden;
pub(crate) use value::Span;
use value::{Masked, Values, reads_at};

/// Trimming pays if it is likely to leave no more than this share.
const MOST_KEPT: f64 = 0.8;

/// Loops of one extent that need only run over one span.
pub(super) struct Trim {
    axes: Vec<Axis>,
    extent: Id,
    span: Span,
    /// A trimmed loop starts and ends at multiples of this, so that it is whole vectors.
    alignment: i64,
    /// The innermost of the kernel's ranges that the span depends on. Each tile of it gets one span.
    pub rows: Option<Id>,
    /// The factors of the skipped terms that are not masked themselves.
    pub hidden: Vec<Hidden>,
}

impl Trim {
    /// What can be trimmed in a kernel. If its nest is to be cut into tiles along `tiled`, the span depends on no
    /// range inside that.
    pub fn find(ir: &mut Ir, machine: &Machine, nest: Id, tiled: Option<Id>) -> Option<Self> {
        let has_masks = ir.reaches(nest, OpSet::REDUCE) && ir.reaches(nest, OpSet::alus(&[Alu::Lt, Alu::Le]));
        if !has_masks || ir[nest].op != Op::End || ir.reaches(nest, OpSet::CHECK) {
            return None;
        }
        let outer = ir.closed(nest).to_vec();
        let outer =
            &outer[..outer.iter().position(|&range| Some(range) == tiled).map_or(outer.len(), |at| at + 1)];
        let (mut stored, mut ranges, mut span) = (Vec::new(), Vec::<Id>::new(), Span::EMPTY);
        let mut hidden = Vec::new();
        let loops = ir.find(nest, OpSet::REDUCE.union(OpSet::of(&[Op::Bufferize])));
        for &id in &loops {
            let Some((closer, range)) = only_loop(ir, machine, id) else { continue };
            let values = Values::new(ir, closer, range, &stored);
            if closer != id {
                stored.extend(values.of(ir, ir[ir[closer].src[0]].src[1]).map(|masked| (id, masked)));
            } else if let Some((needed, factors)) = needed(ir, id, &values)
                && needed.limits().all(|limit| ir.live(limit).iter().all(|range| outer.contains(range)))
                && ranges.iter().all(|&other| ir.extent(other) == ir.extent(range))
            {
                span = span.hull(&needed);
                ranges.push(range);
                hidden.extend(factors);
            }
        }
        let extent = ir.extent(*ranges.first()?);
        let reads = ir.find(nest, OpSet::of(&[Op::Index]));
        for &id in loops.iter().rev() {
            let Some((_, range)) = only_loop(ir, machine, id).filter(|pair| pair.0 != id) else { continue };
            let own: Vec<Id> = reads.iter().copied().filter(|&read| ir[read].src[0] == id).collect();
            let is_trimmed = |read: Id| ranges.iter().any(|&range| reads_at(ir, read, range));
            if !own.is_empty() && own.into_iter().all(is_trimmed) && ir.extent(range) == extent {
                ranges.push(range);
            }
        }
        let rows = outer.iter().copied().rfind(|&range| span.limits().any(|limit| ir.varies(limit, range)));
        let is_steady = |limit: Id| rows.is_none_or(|rows| stride(ir, limit, rows).is_some());
        span.limits().all(is_steady).then_some(())?;
        let axes = ranges.iter().filter_map(|&range| ir.axis(range)).collect();
        let trim = Self {
            axes,
            extent,
            span,
            hidden,
            alignment: machine.short_loop.div_ceil(2).into(),
            rows: rows.filter(|&rows| tiled.is_none_or(|tiled| tiled == rows)),
        };
        let (_, length) = trim.part(ir, &[]);
        (estimate(ir, length) <= MOST_KEPT * estimate(ir, extent)).then_some(trim)
    }

    /// Trims the loops under `root`. `ends` are the first and the last value of the rows in a tile.
    pub fn apply(&self, ir: &mut Ir, root: Id, ends: &[Id]) -> Id {
        let (start, length) = self.part(ir, ends);
        self.axes.iter().fold(root, |root, &axis| {
            ir.each_loop(root, axis, |ir, closer, range| {
                let part = ir.range_like(range, length);
                let counter = if ir.is_zero(start) { part } else { ir.add(start, part) };
                ir.recount(closer, range, counter, &[part])
            })
        })
    }

    /// The start and the length of the part to keep, which has a masked term on each side that loses any.
    fn part(&self, ir: &mut Ir, ends: &[Id]) -> (Id, Id) {
        let corners: Vec<Vec<(Id, Id)>> = match self.rows.filter(|_| !ends.is_empty()) {
            Some(rows) => ends.iter().map(|&end| vec![(rows, end)]).collect(),
            None => vec![Vec::new()],
        };
        let [first, limit] = self.span.over_tile(ir, &corners);
        let (mut start, mut end) = (ir.int(0), self.extent);
        if let Some(first) = first {
            let first = ir.min(first, self.extent);
            let before = ir.sub(first, 1);
            let before = ir.max(before, 0);
            let steps = ir.div(before, self.alignment);
            start = ir.mul(steps, self.alignment);
        }
        if let Some(limit) = limit {
            let masked = ir.max(limit, start);
            let after = ir.add(masked, 1);
            let after = ir.round_up(after, self.alignment);
            end = ir.min(after, end);
        }
        let length = ir.sub(end, start);
        let length = ir.max(length, 0);
        (ir.simplify(start), ir.simplify(length))
    }
}

/// The closer and the range of a long reduction over one range, or of the loop that fills a long row of scratch.
fn only_loop(ir: &Ir, machine: &Machine, id: Id) -> Option<(Id, Id)> {
    let closer = if ir[id].op == Op::Bufferize { ir[id].src[1] } else { id };
    let [range] = *ir.closed(closer) else { return None };
    let body = &ir[ir[closer].src[0]];
    let fills_in_order = || body.op == Op::Store && ir[body.src[0]].src[..2] == [ir[id].src[0], range];
    (ir.is_fixed(ir.extent(range))
        && trips(ir, range) >= 4.0 * f64::from(machine.short_loop)
        && (closer == id || fills_in_order()))
    .then_some((closer, range))
}

/// The span outside which one term of a reduction does as well as all, and the factors that must be finite for that.
fn needed(ir: &mut Ir, reduce: Id, values: &Values) -> Option<(Span, Vec<Hidden>)> {
    let (mut span, mut hidden) = (Span::EMPTY, Vec::new());
    for (at, slot) in ir.slots(reduce).into_iter().enumerate() {
        let term = ir[reduce].src[at];
        let vanishing = |ir: &Ir, id: Id| values.of(ir, id).filter(Masked::is_zero_or_nan);
        let masked = match (slot, vanishing(ir, term)) {
            (Slot::Value(Reducer::Max | Reducer::Min), _) => values.of(ir, term)?,
            (Slot::Value(Reducer::Sum), Some(masked)) => masked,
            (Slot::Value(Reducer::Sum), None) => {
                let (a, b) = ir.as_binary(term, Alu::Mul)?;
                let (masked, zero, other) =
                    [(a, b), (b, a)].into_iter().find_map(|(a, b)| Some((vanishing(ir, a)?, a, b)))?;
                if ir[term].dtype.is_float() && !ir.options.fast_math {
                    // The other factor is still read whole, so skipping must save something else.
                    (ir.reaches(zero, OpSet::MEMORY) || !ir.varies_within(zero, other)).then_some(())?;
                    hidden.push(Hidden::new(ir, reduce, at, other, vec![masked.span.clone()])?);
                }
                masked
            }
            _ => return None,
        };
        span = span.hull(&masked.span);
    }
    let is_limited = span.limits().next().is_some();
    is_limited.then_some((span, hidden))
}
