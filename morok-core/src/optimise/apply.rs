//! Applies actions to a kernel.

use super::{Action, Plan, idle, rows, scratch};
use crate::access::stride;
use crate::ir::reduction::Slot;
use crate::ir::{Axis, AxisKind, DType, Id, Ir, Op, OpSet, Precise};
use crate::scalar::Elem;

/// The kernel after every action of a plan.
pub fn apply(ir: &mut Ir, mut sink: Id, plan: &Plan) -> Id {
    for action in &plan.actions {
        sink = match *action {
            Action::Tile { axis, size, outer } => {
                ir.each_loop(sink, axis, |ir, closer, range| tile(ir, closer, range, size, outer))
            }
            Action::Compensate(ref axes) => compensate(ir, sink, axes),
            Action::Swap(a, b) => ir.each_loop(sink, a, |ir, closer, range| swap(ir, closer, range, b)),
            Action::Lift { axis, ref over } => {
                ir.each_loop(sink, over[0].0, |ir, closer, _| scratch::lift(ir, closer, axis, over, plan))
            }
            Action::Thread { axis, extent, chunk } => thread(ir, sink, axis, extent, chunk, plan),
            Action::PadTo { axis, multiple, repeat } => {
                ir.each_loop(sink, axis, |ir, closer, range| pad(ir, closer, range, multiple, repeat))
            }
            Action::Widen { axis, factor, inner, .. } => {
                ir.each_loop(sink, axis, |ir, closer, range| widen(ir, closer, range, factor, inner))
            }
            Action::Stage { along, across, block } => scratch::stage(ir, sink, along, across, block),
            Action::StageRows { along, width } => rows::stage(ir, sink, along, width),
            Action::Prefetch { along, rows } => prefetch(ir, sink, along, rows),
            Action::Stream { along, when } => stream(ir, sink, along, when),
        };
    }
    if plan.skips { idle::skip(ir, sink) } else { sink }
}

impl Ir {
    /// Rebuilds each nest that has a loop of this axis. `edit` gets the closer and the range.
    pub fn each_loop(&mut self, sink: Id, axis: Axis, mut edit: impl FnMut(&mut Self, Id, Id) -> Id) -> Id {
        self.transform(sink, OpSet::CLOSERS, |ir, old, src| {
            let id = ir.with_sources(old, src);
            match ir.range_of(id, axis) {
                Some(range) => edit(ir, id, range),
                None => id,
            }
        })
    }

    /// The loop of this axis that a node closes. Tasks are not loops.
    pub fn range_of(&self, closer: Id, axis: Axis) -> Option<Id> {
        self.closed(closer)
            .iter()
            .copied()
            .find(|&range| self.axis(range) == Some(axis) && self.axis_kind(range) != Some(AxisKind::Thread))
    }
}

fn tile(ir: &mut Ir, closer: Id, range: Id, size: Id, axis: Axis) -> Id {
    let is_reduction = ir[closer].op != Op::End;
    let (nest, outer) = if ir.as_int(size) == Some(1) && is_reduction {
        let outer = ir.range(ir.extent(range), axis, AxisKind::Reduce);
        (ir.recount(closer, range, outer, &[outer]), outer)
    } else {
        let count = ir.div_ceil(ir.extent(range), size);
        // A reduction has a tile even if it has no terms, so that a tile of accumulators is always set.
        let count = ir.max(count, i64::from(is_reduction));
        let outer = ir.range(count, axis, if is_reduction { AxisKind::Reduce } else { AxisKind::Loop });
        let inner = ir.part_of(range, outer, size);
        let counter = ir.affine(outer, size, inner);
        (ir.recount(closer, range, counter, &[outer, inner]), outer)
    };
    if !is_reduction {
        return nest;
    }
    let ranges = ir.closed(nest).to_vec();
    let (outside, inside) = ranges.split_at(ranges.iter().take_while(|&&range| range != outer).count() + 1);
    let (slots, mut terms) = (ir.slots(nest), ir.body(nest).to_vec());
    let mut starts = vec![None; slots.len()];
    for at in (0..slots.len()).filter(|&at| slots[at] == Slot::Position) {
        if let Some((start, local)) = within_tile(ir, terms[at], inside) {
            (starts[at], terms[at]) = (Some(start), local);
        }
    }
    let partial = ir.reduce(&slots, &terms, inside);
    let mut results = ir.results(partial);
    for (result, start) in results.iter_mut().zip(starts) {
        let Some(start) = start else { continue };
        let wide = ir.cast(*result, ir[start].dtype);
        *result = ir.add(start, wide);
    }
    ir.reduce(&slots, &results, outside)
}

/// A wide position as that of a tile's start, and a narrow one within the tile, if it counts the tile's one loop.
fn within_tile(ir: &mut Ir, position: Id, ranges: &[Id]) -> Option<(Id, Id)> {
    let [part] = *ranges else { return None };
    let is_count = ir[position].op == Op::Cast && stride(ir, position, part) == Some(1);
    (is_count && ir[position].dtype.elem() == Elem::I64 && ir.fits(part, Elem::I32)).then(|| {
        let zero = ir.int(0);
        (ir.copy(&[position], &[(part, zero)])[0], ir.cast(part, DType::value(Elem::I32)))
    })
}

fn compensate(ir: &mut Ir, sink: Id, axes: &[Axis]) -> Id {
    ir.replace_reductions(sink, |ir, reduce| {
        (axes.iter().any(|&axis| ir.range_of(reduce, axis).is_some()) && ir.drifts(reduce)).then(|| {
            let (terms, ranges) = (ir.body(reduce).to_vec(), ir.closed(reduce).to_vec());
            let precise = Precise::new(ir, &ir.slots(reduce), &terms);
            let reduce = ir.reduce(&precise.slots, &precise.terms, &ranges);
            let results = ir.results(reduce);
            precise.rounded(ir, &results)
        })
    })
}

fn swap(ir: &mut Ir, closer: Id, range: Id, other: Axis) -> Id {
    let Some(other) = ir.range_of(closer, other) else { return closer };
    let exchanged = |&id: &Id| {
        if id == range {
            other
        } else if id == other {
            range
        } else {
            id
        }
    };
    let ranges: Vec<Id> = ir.closed(closer).iter().map(exchanged).collect();
    ir.with_ranges(closer, &ranges)
}

fn thread(ir: &mut Ir, sink: Id, axis: Axis, extent: Id, chunk: Id, plan: &Plan) -> Id {
    let count = ir.div_ceil(extent, chunk);
    let count = ir.simplify(count);
    let task = ir.range(count, axis, AxisKind::Thread);
    let is_tiled = |inner: Axis| {
        plan.actions.iter().any(|action| matches!(*action, Action::Tile { axis: tiled, outer, .. } if (tiled, outer) == (inner, axis)))
    };
    let border =
        plan.borders.iter().find(|border| border.0 == axis || is_tiled(border.0)).map(|border| border.1);
    let mut sink = ir.each_loop(sink, axis, |ir, closer, range| {
        if ir.as_int(chunk) == Some(1) && border.is_none() {
            let nest = ir.recount(closer, range, task, &[]);
            let ranges = ir.closed(nest).to_vec();
            return ir.end(ir[nest].src[0], &ranges);
        }
        let inner = ir.part_of(range, task, chunk);
        let counter = ir.affine(task, chunk, inner);
        ir.recount(closer, range, counter, &[inner])
    });
    if let Some(border) = border {
        // The last task has the fewest iterations, so it takes the border too.
        sink = ir.each_loop(sink, border, |ir, closer, range| {
            let (next, zero) = (ir.add(task, 1), ir.int(0));
            let is_last = ir.le(count, next);
            let extent = ir.select(is_last, ir.extent(range), zero);
            let own = ir.range_like(range, extent);
            ir.recount(closer, range, own, &[own])
        });
    }
    let effects = ir[sink].src.to_vec();
    let body = ir.group(&effects);
    let body = ir.end(body, &[task]);
    ir.with_sources(sink, &[body])
}

pub(super) fn pad(ir: &mut Ir, closer: Id, range: Id, multiple: u32, repeat: bool) -> Id {
    let extent = ir.extent(range);
    if ir.is_multiple(extent, multiple.into()) {
        return closer;
    }
    let padded = Padded::new(ir, range, multiple, repeat);
    let (body, slots) = (ir.body(closer).to_vec(), ir.slots(closer));
    ir.recount_body(closer, range, padded.counter, &[padded.range], |ir, pairs| {
        let mut body = padded.copy(ir, &body, pairs);
        // A term that is repeated changes only a sum or a product.
        for (term, &slot) in body.iter_mut().zip(&slots).filter(|(_, slot)| !repeat || slot.counts()) {
            let identity = ir.identity(slot, ir[*term].dtype);
            *term = ir.select(padded.active, *term, identity);
        }
        body
    })
}

/// A loop whose extent is rounded up.
pub(super) struct Padded {
    old: Id,
    pub range: Id,
    /// What takes the place of the old counter.
    pub counter: Id,
    /// Whether an iteration is one of the old loop's.
    active: Id,
    repeat: bool,
}

impl Padded {
    pub fn new(ir: &mut Ir, old: Id, multiple: u32, repeat: bool) -> Self {
        let extent = ir.extent(old);
        let rounded = ir.round_up(extent, multiple.into());
        let range = ir.range_like(old, rounded);
        let (active, last) = (ir.lt(range, extent), ir.sub(extent, 1));
        Self { old, range, counter: if repeat { ir.min(range, last) } else { range }, active, repeat }
    }

    /// A copy of some nodes for this loop, in which the added iterations have no effect.
    pub fn copy(&self, ir: &mut Ir, roots: &[Id], pairs: &[(Id, Id)]) -> Vec<Id> {
        if !self.repeat {
            return ir.copy_masked(roots, pairs, self.old, self.active);
        }
        ir.copy_with(roots, pairs, |ir, _, copy| match ir[copy].op {
            Op::Index if !ir.is_read(copy) => ir.gated(copy, self.active),
            _ => copy,
        })
    }
}

pub(super) fn widen(ir: &mut Ir, closer: Id, range: Id, factor: u32, axis: Axis) -> Id {
    let (steps, factor) = (ir.div(ir.extent(range), i64::from(factor)), ir.int(factor.into()));
    let outer = ir.range_like(range, steps);
    let inner =
        ir.range(factor, axis, if ir[closer].op == Op::End { AxisKind::Upcast } else { AxisKind::Unroll });
    let counter = ir.affine(outer, factor, inner);
    let nest = ir.recount(closer, range, counter, &[outer]);
    let ranges = [ir.closed(nest), &[inner]].concat();
    ir.with_ranges(nest, &ranges)
}

fn stream(ir: &mut Ir, sink: Id, along: Axis, when: Id) -> Id {
    ir.transform(sink, OpSet::of(&[Op::Store]), |ir, old, src| {
        let is_lanes = |place: Id| {
            ir.live(place)
                .iter()
                .any(|&range| ir.axis(range) == Some(along) && stride(ir, ir[place].src[1], range) == Some(1))
        };
        if ir[old].op == Op::Store && matches!(ir[ir[src[0]].src[0]].op, Op::Global(_)) && is_lanes(src[0]) {
            return ir.with_sources(old, &[src[0], src[1], when]);
        }
        ir.with_sources(old, src)
    })
}

fn prefetch(ir: &mut Ir, sink: Id, along: Axis, rows: Axis) -> Id {
    ir.each_loop(sink, along, |ir, nest, lanes| {
        let is_rows =
            |&range: &Id| ir.axis(range) == Some(rows) && ir.axis_kind(range) == Some(AxisKind::Loop);
        let Some(row) = ir.live(nest).iter().copied().find(is_rows) else { return nest };
        let mut effects = vec![ir[nest].src[0]];
        for read in ir.walk(effects[0], |id| ir.varies(id, lanes)) {
            if ir.is_read(read) && is_streamed(ir, read, row, lanes) {
                effects.push(hint(ir, read, row, 1, lanes));
            }
        }
        let body = ir.group(&effects);
        ir.with_source(nest, 0, body)
    })
}

/// A hint that asks for what a read will want in its first lane, some rows from now.
pub(super) fn hint(ir: &mut Ir, read: Id, rows: Id, distance: i64, lanes: Id) -> Id {
    let (buffer, offset) = (ir[read].src[0], ir[read].src[1]);
    let (zero, mut pairs) = (ir.int(0), vec![(rows, ir.add(rows, distance))]);
    let is_lanes = |&&range: &&Id| range == lanes || ir.is_lanes(range);
    pairs.extend(ir.live(offset).iter().filter(is_lanes).map(|&range| (range, zero)));
    let ahead = ir.copy(&[offset], &pairs)[0];
    ir.node(Op::Prefetch, DType::VOID, &[buffer, ahead])
}

/// Whether a read walks along a row of a tensor in memory, and along another for the next row.
pub(super) fn is_streamed(ir: &Ir, read: Id, rows: Id, lanes: Id) -> bool {
    let (buffer, offset) = (ir[read].src[0], ir[read].src[1]);
    matches!(ir[buffer].op, Op::Global(_))
        && ir.varies(offset, rows)
        && stride(ir, offset, lanes) == Some(1)
        && !ir.reaches(offset, OpSet::MEMORY)
}
