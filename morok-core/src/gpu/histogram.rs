//! Where many terms of a scatter meet in few places, each block first combines its own in shared memory.

use super::flat::{self, Point, instantiate};
use super::nest::{Root, size};
use super::{BLOCK, Mapper};
use crate::ir::{AxisKind, DType, Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Elem};

/// The largest result that a block keeps a copy of, in elements.
pub(super) const FEW_PLACES: i64 = 4096;
/// The terms that a block takes for each element of its copy, and for each thread. They repay clearing and merging it.
const TERMS_A_PLACE: i64 = 16;

/// How a block's copy holds a place. Shared memory adds only integers of 32 bits in one instruction, so a wider one is
/// cut into pieces whose sums fit those.
struct Pieces {
    dtype: DType,
    count: i64,
    /// The bits of each.
    width: i64,
}

impl Pieces {
    fn new(ir: &Ir, term: Id, places: i64, terms: i64) -> Self {
        let (dtype, width) = (ir[term].dtype, 31 - i64::from((terms as u64).next_power_of_two().ilog2()));
        let count = (i64::from(ir[term].max.max(-ir[term].min).max(1).ilog2()) + width) / width;
        let is_cut = dtype.is_int() && dtype.bytes() > 4 && count * places <= 2 * FEW_PLACES;
        if is_cut {
            Self { dtype: DType::value(Elem::I32), count, width }
        } else {
            Self { dtype, count: 1, width }
        }
    }

    /// A piece of a term, counted from the lowest. Only the highest has a sign.
    fn of(&self, ir: &mut Ir, mut term: Id, number: i64) -> Id {
        if number > 0 {
            term = ir.with_integer(Alu::Shr, term, number * self.width);
        }
        if number + 1 < self.count {
            term = ir.with_integer(Alu::And, term, (1 << self.width) - 1);
        }
        ir.cast(term, self.dtype)
    }
}

impl Mapper<'_> {
    pub(super) fn histogram(&mut self, root: &Root) -> Option<Id> {
        let ir = &mut *self.ir;
        let (Op::Atomic(_), &[place, term]) = (ir[root.body].op, &ir[root.body].src[..]) else { return None };
        let (result, offset, dtype) = (ir.storage(place), ir[place].src[1], ir[term].dtype);
        if ir[offset].min < 0 || ir[offset].max >= FEW_PLACES.into() || ir.reaches(root.body, OpSet::CLOSERS)
        {
            return None;
        }
        let places = ir[offset].max as i64 + 1;
        let sweeps = (places + BLOCK - 1) / BLOCK;
        let (cells, share) = (sweeps * BLOCK, TERMS_A_PLACE * sweeps * BLOCK);
        if size(ir, &root.ranges) < (4 * share) as f64 {
            return None;
        }
        let (terms, pieces) = (flat::count(ir, &root.ranges), Pieces::new(ir, term, cells, share));
        let (block, thread) = (self.blocks(terms, share), self.counter(BLOCK, AxisKind::Local));
        let [clearing, step, merging] =
            [pieces.count, TERMS_A_PLACE, 1].map(|each| self.counter(each * sweeps, AxisKind::Loop));
        self.plan.note(format!("each block adds into its own {places} places in shared memory first"));

        let ir = &mut *self.ir;
        let (room, zero, always) = (ir.int(pieces.count * cells), ir.zero(pieces.dtype), ir.bool(true));
        let (copy, cell) = (ir.buffer(pieces.dtype, room, &[block]), ir.affine(clearing, BLOCK, thread));
        let clear = ir.write(copy, cell, always, zero);
        let clear = ir.end(clear, &[clearing]);
        let cleared = ir.bufferize(copy, clear);

        let own = ir.after(cleared, &root.ranges);
        let add = |number: i64| {
            let (offset, piece) = (ir.add(offset, number * cells), pieces.of(ir, term, number));
            let place = ir.node(Op::Index, ir[own].dtype, &[own, offset, ir.gate(place)]);
            ir.with_sources(root.body, &[place, piece])
        };
        let adds: Vec<Id> = (0..pieces.count).map(add).collect();
        let (add, number) = (ir.group(&adds), ir.affine(block, TERMS_A_PLACE * sweeps, step));
        let number = ir.affine(number, BLOCK, thread);
        let point = Point::at(ir, &root.ranges, number);
        let add = instantiate(ir, &[add], &[&point], &[])[0];
        let add = ir.end(add, &[step]);

        let (filled, cell) = (ir.bufferize(cleared, add), ir.affine(merging, BLOCK, thread));
        let piece = |number: i64| {
            let cell = ir.add(cell, number * cells);
            let piece = ir.read(filled, cell, always);
            let piece = ir.cast(piece, dtype);
            if number == 0 { piece } else { ir.with_integer(Alu::Shl, piece, number * pieces.width) }
        };
        let parts: Vec<Id> = (0..pieces.count).map(piece).collect();
        let (sum, zero) = (parts[1..].iter().fold(parts[0], |sum, &part| ir.add(sum, part)), ir.zero(dtype));
        // A cell that is still zero may not be a place in the result.
        let is_used = ir.alu(Alu::Ne, &[sum, zero]);
        let place = ir.node(Op::Index, ir[result].dtype, &[result, cell, is_used]);
        let merge = ir.with_sources(root.body, &[place, sum]);
        Some(ir.end(merge, &[block, thread, merging]))
    }
}
