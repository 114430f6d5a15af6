//! Brings slices of a contraction's operands into shared memory while earlier slices are being used.
//!
//! An operand has a ring of slots. One that is a plain read is copied asynchronously, several slices ahead. Any
//! other is computed in registers one slice ahead: its loads start before the arithmetic on the present slice, and
//! its stores follow that. Either way one barrier a slice suffices. It shows the slice that has arrived to all
//! threads, and keeps them from refilling a slot that some are still reading.

use super::source::Source;
use super::{Block, Pass};
use crate::gpu::Mapper;
use crate::gpu::flat::{self, Point, instantiate};
use crate::gpu::nest::reads;
use crate::ir::{AxisKind, DType, Id, Ir, Op};
use crate::scalar::Alu;
use crate::target::Gpu;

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
    /// In swizzled squares, as a `GROUP_PRODUCT` reads them. Those of the first 64 terms come first.
    Squares,
}

/// The side of a square of [`Layout::Squares`].
pub(super) const LINE: i64 = 64;

/// The slots of an operand that is copied asynchronously. Any other has two.
#[derive(Clone, Copy)]
pub(super) struct Ring {
    pub stages: i64,
    /// For how many barriers after the next a slice is still being read.
    pub lag: i64,
}

/// An operand with its ring in shared memory.
pub(super) struct Staged {
    pub source: Source,
    layout: Layout,
    window: Window,
    is_async: bool,
    slots: i64,
    /// How many slices early it is sent for.
    ahead: i64,
}

impl Staged {
    pub fn new(ir: &Ir, gpu: Gpu, source: Source, layout: Layout, window: Window, ring: Ring) -> Self {
        // Single elements can be copied to anywhere.
        let keeps_order = layout != Layout::Padded || !source.along_terms || source.width == 1;
        let is_async = keeps_order && source.copied_bytes(ir, gpu).is_some();
        let slots = if is_async { ring.stages } else { 2 };
        Self { source, layout, window, is_async, slots, ahead: slots - 1 - ring.lag }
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
        let within = match self.layout {
            Layout::Padded => ir.affine(term, self.window.shape[0] + piece, row),
            Layout::Swizzled if self.source.along_terms => {
                swizzle(ir, [row, term], self.window.shape[1], piece, 8)
            }
            // Single words are read from four lines at a time, in pairs of pieces.
            Layout::Swizzled => {
                swizzle(ir, [term, row], self.window.shape[0], piece, if piece == 4 { 4 } else { 8 })
            }
            Layout::Squares => {
                let (down, along) = (ir.div(row, LINE), ir.div(term, LINE));
                let (row, term) = (ir.rem(row, LINE), ir.rem(term, LINE));
                let place = if self.source.along_terms { [row, term] } else { [term, row] };
                let (square, within) =
                    (ir.affine(along, self.window.shape[0] / LINE, down), swizzle(ir, place, LINE, piece, 8));
                ir.affine(square, LINE * LINE, within)
            }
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
        if let Some(matrix) = self.source.matrix.filter(|_| self.layout == Layout::Squares) {
            return self.copy_squares(ir, block, matrix, (ring, slice, is_due), corner);
        }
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

    /// The bulk copies of a slice, whose first row and term are at `corner`.
    fn copy_squares(
        &self,
        ir: &mut Ir,
        block: &Block,
        (matrix, start): (Id, Id),
        (ring, slice, is_due): (Id, Id, Id),
        corner: [Id; 2],
    ) -> Vec<Id> {
        let (leads, start) = (ir.lt(block.thread, 1), ir.copy(&[start], &block.batch.pairs)[0]);
        let (gate, mut effects) = (ir.and(leads, is_due), Vec::new());
        for term in (0..self.window.shape[1]).step_by(LINE as usize) {
            for row in (0..self.window.shape[0]).step_by(LINE as usize) {
                let (row, term) = (ir.int(row), ir.int(term));
                let offset = self.offset(ir, slice, row, term);
                let to = ir.node(Op::Index, ir[ring].dtype, &[ring, offset, gate]);
                let (row, term) = (ir.add(corner[0], row), ir.add(corner[1], term));
                let (element, line) = if self.source.along_terms { (term, row) } else { (row, term) };
                effects.push(ir.node(Op::CopySquare, DType::VOID, &[to, matrix, element, line, start]));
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
        let ahead = staged.iter().find(|staged| staged.is_async).map_or(0, |staged| staged.ahead);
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
    let is_bulk = |staged: &Staged| staged.layout == Layout::Squares && staged.source.matrix.is_some();
    match staged.iter().find(|staged| staged.is_async) {
        Some(first) if staged.iter().all(is_bulk) => format!("{} stages of bulk copies", first.slots),
        Some(first) if staged.iter().all(|staged| staged.is_async) => {
            format!("{} stages of `cp.async`", first.slots)
        }
        Some(first) => format!("{} stages of `cp.async`, and two through registers", first.slots),
        None => "two stages through registers".into(),
    }
}
