//! Makes a scatter two kernels: one clears the result, and the next adds to it atomically. Where many terms
//! meet in few places, each block first adds its own up in shared memory.

use super::cuts::Cutter;
use super::flat::{self, Point, instantiate};
use super::nest::{Root, size};
use super::{BLOCK, Mapper};
use crate::ir::{AxisKind, DType, Id, Ir, Move, Op, OpSet};
use crate::scalar::{Alu, Elem};

/// The largest result that a block keeps a copy of, in elements.
const FEW_PLACES: i64 = 4096;
/// The terms that a block takes for each element of its copy, and for each thread. They repay clearing and merging it.
const TERMS_A_PLACE: i64 = 16;

/// The store of a kernel's scatter, its term, and the `AFTER` that orders it. A write in place may have an `AFTER` too,
/// but does not read through it.
fn update(ir: &Ir, sink: Id) -> Option<[Id; 3]> {
    ir.find(sink, OpSet::of(&[Op::Store])).into_iter().find_map(|store| {
        let (place, (old, term)) = (ir[store].src[0], ir.as_binary(ir[store].src[1], Alu::Add)?);
        let after = *ir[ir[place].src[0]].src.first()?;
        let is_global = matches!(ir[ir.storage(after)].op, Op::Global(_));
        (ir[after].op == Op::After && is_global && ir[old].src == ir[place].src)
            .then_some([store, term, after])
    })
}

impl Cutter<'_> {
    /// The nests that replace a kernel that has passed no stage, each with its note, if it is a scatter.
    pub(super) fn scatter(&mut self, sink: Id) -> Option<Vec<(Id, &'static str)>> {
        let [store, term, after] = update(self.ir, sink)?;
        let place = self.ir[store].src[0];
        let (mut view, mut clear) = (self.ir[place].src[0], self.ir[after].src[1]);
        let (mut flat, ranges) = (self.ir[after].src[0], self.ir.only_ranges(&self.ir[after].src[2..]));
        let (dtype, mut narrowing) = (self.ir[term].dtype, None);
        let wide = if dtype.bytes() < 4 { DType::value(Elem::I32) } else { dtype };
        if wide != dtype {
            // There are no narrower atomics, and sums that wrap have the same low bits at any width.
            let zeroing = if self.ir[clear].op == Op::End { self.ir[clear].src[0] } else { clear };
            let (cell, rank) = (self.ir[zeroing].src[0], self.ir[place].src.len() - 2);
            let shape = self.ir[view].src[1..=rank].to_vec();
            flat = self.temporary(wide.elem(), &shape);
            let ir = &mut *self.ir;
            view = ir.node(Op::Move(Move::Reshape), ir[flat].dtype, &[&[flat], &shape[..]].concat());
            let src = [&[view], &ir[cell].src[1..]].concat();
            let (sum, own, zero) =
                (ir.node(Op::Index, wide, &src), ir.node(Op::Index, ir[flat].dtype, &src), ir.zero(wide));
            let sum = ir.cast(sum, dtype);
            let stores = [ir.with_sources(zeroing, &[cell, sum]), ir.with_sources(zeroing, &[own, zero])];
            let [narrow, cleared] = stores.map(|store| ir.replace(clear, &[(zeroing, store)]));
            (narrowing, clear) = (Some((narrow, "narrows the sums of the scatter")), cleared);
        }
        let ir = &mut *self.ir;
        // Each iteration must add its term, even where neither that nor its place depends on the loop.
        let flat = ir.after(flat, &ranges);
        let view = ir.with_source(view, 0, flat);
        let mut src = [&[view], &ir[place].src[1..]].concat();
        for axis in 1..src.len() - 1 {
            // This changes no subscript that passes the gate, and lets the mapping see how few places there are.
            if let Some(extent @ 1..=FEW_PLACES) = ir.as_int(ir[view].src[axis]) {
                src[axis] = ir.clamp(src[axis], 0, extent - 1);
            }
        }
        let (place, term) = (ir.node(Op::Index, ir[flat].dtype, &src), ir.cast(term, wide));
        let add = ir.node(Op::AtomicAdd, DType::VOID, &[place, term]);
        let mut pairs = Vec::new();
        for range in ranges {
            let extent = ir.copy(&[ir.extent(range)], &pairs)[0];
            pairs.push((range, ir.range(extent, 0, AxisKind::Loop)));
        }
        let add = ir.copy(&[add], &pairs)[0];
        let add = ir.end(add, &pairs.iter().map(|pair| pair.1).collect::<Vec<_>>());
        let nests = [(clear, "clears the result of a scatter"), (add, "adds the scatter's terms atomically")];
        Some(nests.into_iter().chain(narrowing).collect())
    }
}

impl Mapper<'_> {
    /// A scatter with few places, through a copy of them in each block's shared memory.
    pub(super) fn histogram(&mut self, root: &Root) -> Option<Id> {
        let ir = &mut *self.ir;
        let (Op::AtomicAdd, &[place, term]) = (ir[root.body].op, &ir[root.body].src[..]) else { return None };
        let (result, offset, dtype) = (ir.storage(place), ir[place].src[1], ir[term].dtype);
        if ir[offset].min < 0 || ir[offset].max >= FEW_PLACES.into() || ir.reaches(root.body, OpSet::CLOSERS)
        {
            return None;
        }
        let places = ir[offset].max as i64 + 1;
        let sweeps = (places + BLOCK - 1) / BLOCK;
        if size(ir, &root.ranges) < (4 * TERMS_A_PLACE * sweeps * BLOCK) as f64 {
            return None;
        }
        let terms = flat::count(ir, &root.ranges);
        let (block, thread) =
            (self.blocks(terms, TERMS_A_PLACE * sweeps * BLOCK), self.counter(BLOCK, AxisKind::Local));
        let [clearing, step, merging] =
            [1, TERMS_A_PLACE, 1].map(|each| self.counter(each * sweeps, AxisKind::Loop));
        self.plan.note(format!("each block adds into its own {places} places in shared memory first"));

        let ir = &mut *self.ir;
        let (cells, zero, always) = (ir.int(sweeps * BLOCK), ir.zero(dtype), ir.bool(true));
        let (copy, cell) = (ir.buffer(dtype, cells, &[block]), ir.affine(clearing, BLOCK, thread));
        let clear = ir.write(copy, cell, always, zero);
        let clear = ir.end(clear, &[clearing]);
        let cleared = ir.bufferize(copy, clear);

        let own = ir.with_source(ir[place].src[0], 0, cleared);
        let own = ir.with_source(place, 0, own);
        let (add, number) =
            (ir.with_source(root.body, 0, own), ir.affine(block, TERMS_A_PLACE * sweeps, step));
        let number = ir.affine(number, BLOCK, thread);
        let point = Point::at(ir, &root.ranges, number);
        let add = instantiate(ir, &[add], &[&point], &[])[0];
        let add = ir.end(add, &[step]);

        // A cell that is still zero may not be a place in the result.
        let (filled, cell) = (ir.bufferize(cleared, add), ir.affine(merging, BLOCK, thread));
        let sum = ir.read(filled, cell, always);
        let is_used = ir.alu(Alu::Ne, &[sum, zero]);
        let place = ir.node(Op::Index, ir[result].dtype, &[result, cell, is_used]);
        let merge = ir.with_sources(root.body, &[place, sum]);
        Some(ir.end(merge, &[block, thread, merging]))
    }
}
