//! Gives each lane of a sum of narrow integers two or four terms at once, as a dot product.

use super::Expander;
use crate::access::{Dots, byte_dot, lane_bytes};
use crate::ir::{DType, Id, Op, OpSet};
use crate::scalar::{Alu, Elem};

impl Expander<'_> {
    /// The terms of a reduction that has these lanes and folds the last of them, with so many neighbours added in each lane.
    pub(super) fn dots(&mut self, reduce: Id, all: &[Id]) -> Option<(Vec<Id>, u32)> {
        let (ir, along) = (&*self.ir, *all.last()?);
        let dots = Dots::of(ir, self.target, reduce)
            .filter(|_| self.target.has_narrow_lanes && ir.closed(reduce).contains(&along))?;
        let mut bytes = dots.bytes;
        for &factor in dots.factors.iter().flatten() {
            // Narrow lanes have no masks, and no accumulators but the sum's.
            let is_read = |id: Id| ir.is_read(id) && !ir.varies(ir.gate(id), along);
            let (mut stack, mut seen) = (vec![factor], Vec::new());
            while let Some(id) = stack.pop() {
                if ir.varies(id, along) && !seen.contains(&id) {
                    let is_plain = is_read(id) || ir[id].own.meets(OpSet::ALU) || ir[id].op == Op::Cast;
                    bytes =
                        bytes.max(if is_plain && seen.len() < MOST_NODES { lane_bytes(ir, id) } else { 4 });
                    (bytes < 4).then_some(())?;
                    stack.extend(ir[id].src.iter().filter(|_| !is_read(id)));
                    seen.push(id);
                }
            }
        }
        let (each, narrow) = (4 / bytes, DType::value(if bytes == 1 { Elem::U8 } else { Elem::I16 }));
        (self.extent(along) as u32).is_multiple_of(each * self.target.lanes).then_some(())?;
        let (words, mut terms) = (DType::value(Elem::I32).with_lanes(self.width(all) / each), Vec::new());
        for (mut factors, term) in dots.factors.into_iter().zip(self.ir.body(reduce).to_vec()) {
            let mut dot = Alu::Dot;
            if let (1, &[a, b]) = (bytes, &factors[..]) {
                let (alu, ordered) = byte_dot(self.ir, self.target, [a, b])?;
                (dot, factors) = (alu, ordered.to_vec());
            }
            let word = |factor: Id| {
                let factor = self.aligned(factor, all);
                let factor = self.ir.cast(factor, narrow);
                self.ir.node(Op::Repack, words, &[factor])
            };
            let operands: Vec<Id> = factors.into_iter().map(word).collect();
            let sum = match operands[..] {
                [mut alone] => {
                    if bytes == 1 {
                        let odd = self.ir.with_integer(Alu::Shr, alone, 8);
                        let halves =
                            [alone, odd].map(|bytes| self.ir.with_integer(Alu::And, bytes, 0x00ff_00ff));
                        alone = self.ir.alu(Alu::Add, &halves);
                    }
                    self.ir.with_integer(Alu::Dot, alone, 0x0001_0001)
                }
                _ => self.ir.alu(dot, &operands),
            };
            terms.push(self.ir.cast(sum, self.ir[term].dtype));
        }
        Some((terms, each))
    }
}

/// The most nodes in a factor.
const MOST_NODES: usize = 64;
