//! Makes a scatter two kernels: one clears the result, and the next adds to it atomically.

use super::cuts::Cutter;
use crate::ir::{AxisKind, DType, Id, Ir, Move, Op, OpSet};
use crate::scalar::{Alu, Elem};

/// The store of a kernel's scatter, and the `AFTER` that orders it.
fn update(ir: &Ir, sink: Id) -> Option<(Id, Id)> {
    ir.find(sink, OpSet::of(&[Op::Store])).into_iter().find_map(|store| {
        let after = *ir[ir[ir[store].src[0]].src[0]].src.first()?;
        (ir[after].op == Op::After && matches!(ir[ir.storage(after)].op, Op::Global(_)))
            .then_some((store, after))
    })
}

impl Cutter<'_> {
    /// The nests that replace a kernel that has passed no stage, each with its note, if it is a scatter.
    pub(super) fn scatter(&mut self, sink: Id) -> Option<Vec<(Id, &'static str)>> {
        let (store, after) = update(self.ir, sink)?;
        let (place, (_, term)) = (self.ir[store].src[0], self.ir.as_binary(self.ir[store].src[1], Alu::Add)?);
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
        let src = [&[view], &ir[place].src[1..]].concat();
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
