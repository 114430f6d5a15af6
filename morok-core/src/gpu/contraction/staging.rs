//! Brings slices of a contraction's operands into shared memory while earlier slices are being used.
//!
//! An operand has a ring of slots. One that is a plain read is copied asynchronously, several slices ahead. Any
//! other is computed in registers one slice ahead: its loads start before the arithmetic on the present slice, and
//! its stores follow that. Either way one barrier a slice suffices. It shows the slice that has arrived to all
//! threads, and keeps them from refilling a slot that some are still reading.

use super::{Block, Contraction, Pass};
use crate::gpu::Mapper;
use crate::gpu::flat::{self, Point, instantiate};
use crate::gpu::nest::{is_contiguous, is_global, reads};
use crate::ir::{AxisKind, DType, Id, Ir, Op, OpSet};
use crate::scalar::Alu;
use crate::target::Gpu;

/// How an operand lies in global memory.
#[derive(Clone)]
pub(super) struct Source {
    pub value: Id,
    /// 0 for a left operand, and 1 for a right.
    pub side: usize,
    /// The loops along its side, and those over its terms.
    ranges: [Vec<Id>; 2],
    /// Whether it is contiguous along the terms, and not along its side.
    pub along_terms: bool,
    /// How many consecutive elements one access can take.
    width: i64,
}

/// The part of an operand that a block wants.
#[derive(Clone, Copy)]
pub(super) struct Window {
    /// Where the first slice starts along the side.
    pub start: Id,
    /// The length of a slice along the side, and its terms.
    pub shape: [i64; 2],
    /// Which of those two later slices move along.
    pub moves: usize,
}

/// How a slice of it lies in shared memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// The side is contiguous, and 16 bytes of padding follow each term.
    Padded,
    /// As in global memory, but with the 16-byte pieces of each line permuted so that eight lines have any one piece in
    /// different banks.
    Swizzled,
}

/// An operand with its ring in shared memory.
pub(super) struct Staged {
    pub source: Source,
    layout: Layout,
    window: Window,
    is_async: bool,
    slots: i64,
}

impl Source {
    pub fn new(ir: &mut Ir, gpu: Gpu, contraction: &Contraction, mut value: Id, side: usize) -> Self {
        let ranges =
            [&contraction.sides[side], &contraction.depth].map(|ranges| merged(ir, &mut value, ranges));
        let mut reads = reads(ir, value);
        reads.retain(|&read| is_global(ir, read));
        let [by_side, by_terms] = ranges.each_ref().map(|ranges| {
            reads.iter().copied().rfind(|&read| is_contiguous(ir, read, ranges[ranges.len() - 1]))
        });
        let along_terms = by_side.is_none() && by_terms.is_some();
        let width = by_side.or(by_terms).filter(|_| gpu.aligned).and_then(|read| {
            let widest = Gpu::ALIGNMENT / i64::from(ir[read].dtype.bytes().max(ir[value].dtype.bytes()));
            let ranges = &ranges[usize::from(along_terms)];
            [8, 4, 2].into_iter().find(|&width| width <= widest && is_vector(ir, read, ranges, width))
        });
        Self { value, side, ranges, along_terms, width: width.unwrap_or(1) }
    }

    /// The bytes of an asynchronous copy of it, if it can have those.
    pub fn copied_bytes(&self, ir: &Ir, gpu: Gpu) -> Option<i64> {
        let bytes = self.width * i64::from(ir[self.value].dtype.bytes());
        let is_plain = is_global(ir, self.value) && !ir[self.value].dtype.is_bool();
        (gpu.has_tensor_cores() && is_plain && bytes >= 4).then_some(bytes)
    }
}

/// One loop in place of several, if a value can be rewritten over it without a division.
fn merged(ir: &mut Ir, value: &mut Id, ranges: &[Id]) -> Vec<Id> {
    let count = flat::count(ir, ranges);
    let whole = ir.range(count, 0, AxisKind::Loop);
    let point = Point::at(ir, ranges, whole);
    let copy = ir.copy(&[*value], &point.pairs)[0];
    let copy = ir.simplify(copy);
    let divides = |&id: &Id| ir[id].dtype.is_index() && ir.varies(id, whole);
    if ranges.len() == 1 || ir.find(copy, OpSet::alus(&[Alu::Div, Alu::Rem])).iter().any(divides) {
        return ranges.to_vec();
    }
    *value = copy;
    vec![whole]
}

/// Whether each `width` iterations of some loops read an aligned vector, all or none of it.
fn is_vector(ir: &mut Ir, read: Id, ranges: &[Id], width: i64) -> bool {
    let count = flat::count(ir, ranges);
    // One more unit than there is keeps the masks from folding away.
    let units = ir.add(count, 1);
    let unit = ir.range(units, 0, AxisKind::Loop);
    let mut first = None;
    (0..width).all(|lane| {
        let at = ir.int(lane);
        let point = Point::in_vector(ir, ranges, unit, width, at);
        let place = ir.copy(&[ir[read].src[1], ir.gate(read)], &point.pairs);
        let (start, gate) = (ir.sub(place[0], lane), ir.and(place[1], point.active));
        let found = [ir.simplify(start), ir.simplify(gate)];
        *first.get_or_insert(found) == found && ir.is_multiple(found[0], width)
    })
}

impl Staged {
    /// `stages` is the length of the ring if the operand is copied asynchronously.
    pub fn new(ir: &Ir, gpu: Gpu, source: Source, layout: Layout, window: Window, stages: i64) -> Self {
        let keeps_order = layout == Layout::Swizzled || !source.along_terms;
        let is_async = keeps_order && source.copied_bytes(ir, gpu).is_some();
        Self { source, layout, window, is_async, slots: if is_async { stages } else { 2 } }
    }

    /// The elements in 16 bytes.
    pub fn piece(&self, ir: &Ir) -> i64 {
        Gpu::ALIGNMENT / i64::from(ir[self.source.value].dtype.bytes())
    }

    fn slot_size(&self, ir: &Ir) -> i64 {
        (self.window.shape[0] + if self.layout == Layout::Padded { self.piece(ir) } else { 0 })
            * self.window.shape[1]
    }

    pub fn bytes(&self, ir: &Ir) -> i64 {
        self.slots * self.slot_size(ir) * i64::from(ir[self.source.value].dtype.bytes())
    }

    /// The offset in the ring of an element of a slice.
    pub fn offset(&self, ir: &mut Ir, slice: Id, row: Id, term: Id) -> Id {
        let (piece, slot) = (self.piece(ir), ir.rem(slice, self.slots));
        let within = if self.layout == Layout::Padded {
            ir.affine(term, self.window.shape[0] + piece, row)
        } else if self.source.along_terms {
            swizzle(ir, [row, term], self.window.shape[1], piece, 8)
        } else {
            // Single words are read from four lines at a time, in pairs of pieces.
            swizzle(ir, [term, row], self.window.shape[0], piece, if piece == 4 { 4 } else { 8 })
        };
        let offset = ir.affine(slot, self.slot_size(ir), within);
        ir.simplify(offset)
    }

    /// New shared memory for the ring, for each iteration of some loops.
    fn ring(&self, ir: &mut Ir, outer: &[Id]) -> Id {
        let size = ir.int(self.slots * self.slot_size(ir));
        ir.buffer(ir[self.source.value].dtype, size, outer)
    }

    /// The ring of an operand that has just one slice, once that has arrived.
    pub fn whole(&self, ir: &mut Ir, block: &Block) -> Id {
        let (ring, zero) = (self.ring(ir, &block.grid), ir.int(0));
        let pass = Pass { first: zero, slices: ir.int(1), outer: Vec::new() };
        let effects = self.fill(ir, block, &pass, zero, ring);
        let all = ir.group(&effects);
        let steps = if self.is_async { &[Op::Commit, Op::Wait(0)][..] } else { &[] };
        let arrived = steps.iter().fold(all, |effect, &op| ir.node(op, DType::VOID, &[effect]));
        ir.bufferize(ring, arrived)
    }

    /// The effects by which one thread does its share of bringing in a slice of a pass. A slice beyond the end is
    /// skipped or is zeros.
    fn fill(&self, ir: &mut Ir, block: &Block, pass: &Pass, slice: Id, ring: Id) -> Vec<Id> {
        let (&Source { value, ref ranges, along_terms, width, .. }, Window { start, shape, moves }) =
            (&self.source, self.window);
        let (fast, zero) = (usize::from(along_terms), ir.int(0));
        let (units, per_line) = (shape[0] * shape[1] / width, shape[fast] / width);
        let (number, is_due, mut corner) =
            (ir.add(pass.first, slice), ir.lt(slice, pass.slices), [start, zero]);
        corner[moves] = ir.affine(number, shape[moves], corner[moves]);
        let length = flat::count(ir, &ranges[moves]);
        let (is_whole, mut effects) = (ir.is_multiple(length, shape[moves]), Vec::new());
        for first in (0..units).step_by(block.threads as usize) {
            let unit = ir.add(block.thread, first);
            let (line, within, exists) = (ir.div(unit, per_line), ir.rem(unit, per_line), ir.lt(unit, units));
            for lane in 0..if self.is_async { 1 } else { width } {
                let [(row, across), (term, mut along)] = [0, 1].map(|axis| {
                    let (unit, width, lane) =
                        if axis == fast { (within, width, ir.int(lane)) } else { (line, 1, zero) };
                    let mut point = Point::beyond(ir, &ranges[axis], corner[axis], [unit, lane], width);
                    if axis == moves && is_whole {
                        point.active = if self.is_async { ir.bool(true) } else { is_due };
                    }
                    (ir.affine(unit, width, lane), point)
                });
                if !self.is_async {
                    along.active = ir.and(along.active, exists);
                }
                let element = instantiate(ir, &[value], &[&block.batch, &across, &along], &[])[0];
                let offset = self.offset(ir, slice, row, term);
                effects.push(if self.is_async {
                    let (dtype, gate) = (ir[ring].dtype.with_lanes(width as u32), ir.and(exists, is_due));
                    let (to, from) = ([ring, offset, gate], ir[element].src.to_vec());
                    let places = [ir.node(Op::Index, dtype, &to), ir.node(Op::Index, dtype, &from)];
                    ir.node(Op::CopyAsync, DType::VOID, &places)
                } else {
                    let padding = ir.zero(ir[element].dtype);
                    let element = ir.select(along.active, element, padding);
                    ir.write(ring, offset, exists, element)
                });
            }
        }
        effects
    }
}

/// The offset of an element of a line, once each piece has been exchanged with another according to the line's number.
/// The pattern repeats after `period` lines, or fewer if lines share the 128 bytes that the banks span.
fn swizzle(ir: &mut Ir, [line, element]: [Id; 2], length: i64, piece: i64, period: i64) -> Id {
    let pieces = (length / piece).min(8);
    let (phase, number, within) = (ir.rem(line, period), ir.div(element, piece), ir.rem(element, piece));
    let key = if period < pieces { ir.mul(phase, pieces / period) } else { ir.div(phase, period / pieces) };
    let (high, low) = (ir.div(number, pieces), ir.rem(number, pieces));
    let low = ir.alu(Alu::Xor, &[low, key]);
    let number = ir.affine(high, pieces, low);
    let element = ir.affine(number, piece, within);
    ir.affine(line, length, element)
}

/// What the arithmetic on one slice is given.
pub(super) struct Slice {
    /// Its number in the pass, which is a range.
    pub number: Id,
    /// The ring of each operand, once the slice has arrived.
    pub rings: Vec<Id>,
    pub accumulators: Vec<Id>,
    /// The effect that starts on later slices. It should come early.
    pub prefetch: Id,
}

impl Mapper<'_> {
    /// The accumulators after a pass, which start as `inits` and vary with the loops in `lanes`. `compute` gives an
    /// effect that orders its arithmetic, and their next values.
    pub(super) fn pipeline(
        &mut self,
        (block, pass): (&Block, &Pass),
        staged: &[Staged],
        (inits, lanes): (&[Id], &[Id]),
        compute: impl FnOnce(&mut Self, Slice) -> (Id, Vec<Id>),
    ) -> Vec<Id> {
        let (number, ir) = (self.range(pass.slices, AxisKind::Ordered), &mut *self.ir);
        let rings: Vec<Id> = staged.iter().map(|staged| staged.ring(ir, &pass.outer)).collect();
        let fill = |ir: &mut Ir, is_async: bool, slice: Id, after: &[Id]| {
            let mut effects = Vec::new();
            for (staged, &ring) in staged.iter().zip(&rings).filter(|pair| pair.0.is_async == is_async) {
                let ring = ir.after(ring, after);
                effects.extend(staged.fill(ir, block, pass, slice, ring));
            }
            let all = ir.node(Op::Group, DType::VOID, &effects);
            if is_async { ir.node(Op::Commit, DType::VOID, &[all]) } else { all }
        };
        let ahead = staged.iter().find(|staged| staged.is_async).map_or(0, |staged| staged.slots - 1);
        let mut started = Vec::new();
        for slice in 0..ahead {
            let slice = ir.int(slice);
            started = vec![fill(ir, true, slice, &started)];
        }
        let zero = ir.int(0);
        started.extend([fill(ir, false, zero, &[]), number]);

        let mut arrived = ir.node(Op::Group, DType::VOID, &started);
        if ahead > 0 {
            arrived = ir.node(Op::Wait(ahead as u32 - 1), DType::VOID, &[arrived]);
        }
        let barrier = ir.node(Op::Barrier, DType::VOID, &[arrived]);
        let (next, later) = (ir.add(number, 1), ir.add(number, ahead));
        let stores = fill(ir, false, next, &[barrier]);
        let mut early = vec![barrier];
        early.extend(reads(ir, stores).into_iter().filter(|&read| ir.varies(read, number)));
        early.extend((ahead > 0).then(|| fill(ir, true, later, &[barrier])));
        let prefetch = ir.node(Op::Group, DType::VOID, &early);

        let accumulators = ir.carries(inits, number, &[&pass.outer[..], &block.locals, lanes].concat());
        let rings = rings.iter().map(|&ring| ir.after(ring, &[barrier])).collect();
        let (order, steps) =
            compute(self, Slice { number, rings, accumulators: accumulators.clone(), prefetch });
        let effect = self.ir.group(&[order, stores]);
        let fold = self.ir.fold(effect, &accumulators, &steps, number);
        self.ir.finals(fold)
    }
}

/// Says how the operands are staged.
pub(super) fn describe(staged: &[Staged]) -> String {
    match staged.iter().find(|staged| staged.is_async) {
        Some(first) if staged.iter().all(|staged| staged.is_async) => {
            format!("{} stages of `cp.async`", first.slots)
        }
        Some(first) => format!("{} stages of `cp.async`, and two through registers", first.slots),
        None => "two stages through registers".into(),
    }
}
