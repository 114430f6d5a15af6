//! Reads narrow integers that lie side by side as whole 32-bit words, and works on their bits in those.

use crate::access::stride;
use crate::ir::{DType, Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Elem};

/// The deepest expression that is rebuilt.
const DEPTH: u32 = 8;

/// A loop that is to be taken `each` iterations at a time, for which its extent is a multiple of that.
pub(super) struct Words {
    pub range: Id,
    pub each: i64,
    /// The loop that takes its place.
    pub group: Id,
}

impl Words {
    /// The low bits of an integer in some neighbouring iterations, side by side in an `i32` with the first lowest.
    pub fn of(&self, ir: &mut Ir, id: Id) -> Option<Id> {
        self.build(ir, id, DEPTH)
    }

    /// The same bits in each part of a word.
    fn repeated(&self, bits: i64) -> i64 {
        let width = 32 / self.each;
        i64::from(
            (0..self.each).map(|place| (bits & ((1 << width) - 1)) << (place * width)).sum::<i64>() as i32
        )
    }

    fn build(&self, ir: &mut Ir, id: Id, depth: u32) -> Option<Id> {
        let (op, src, depth, width) = (ir[id].op, ir[id].src.to_vec(), depth.checked_sub(1)?, 32 / self.each);
        (ir[id].dtype.is_int() && i64::from(ir[id].dtype.elem().bits()) >= width).then_some(())?;
        let (sign, by) = (1 << (width - 1), src.get(1).and_then(|&last| ir.as_int(last)));
        let is_within = |ir: &Ir, id: Id, end: i64| ir[id].min >= 0 && ir[id].max < end.into();
        Some(match op {
            Op::Index => return self.read(ir, id),
            Op::Cast => self.build(ir, src[0], depth)?,
            Op::Alu(alu @ (Alu::And | Alu::Or | Alu::Xor)) => {
                let word = self.build(ir, src[0], depth)?;
                match by {
                    Some(bits) => ir.with_integer(alu, word, self.repeated(bits)),
                    None => {
                        let other = self.build(ir, src[1], depth)?;
                        ir.alu(alu, &[word, other])
                    }
                }
            }
            Op::Alu(alu @ (Alu::Shl | Alu::Shr)) if alu == Alu::Shl || is_within(ir, src[0], 2 * sign) => {
                let (count, word) =
                    (by.filter(|count| (0..width).contains(count))?, self.build(ir, src[0], depth)?);
                let (moved, all) = (ir.with_integer(alu, word, count), 2 * sign - 1);
                ir.with_integer(
                    Alu::And,
                    moved,
                    self.repeated(if alu == Alu::Shl { all << count } else { all >> count }),
                )
            }
            // With the sign bit flipped, no part borrows from the next.
            Op::Alu(alu @ (Alu::Add | Alu::Sub)) if is_within(ir, src[0], sign) => {
                let less = if alu == Alu::Sub { by? } else { by?.checked_neg()? };
                let word = (0..=sign).contains(&less).then(|| self.build(ir, src[0], depth))??;
                let flipped = ir.with_integer(Alu::Add, word, self.repeated(sign - less));
                ir.with_integer(Alu::Xor, flipped, self.repeated(sign))
            }
            _ => return None,
        })
    }

    /// A read of an operand that no one writes, through a pointer to words. It need not be aligned.
    fn read(&self, ir: &mut Ir, read: Id) -> Option<Id> {
        let [buffer, offset, gate] = ir[read].src[..] else { return None };
        let is_plain = matches!(ir[buffer].op, Op::Global(_))
            && i64::from(ir[read].dtype.elem().bits()) * self.each == 32
            && stride(ir, offset, self.range) == Some(1)
            && !ir.varies(gate, self.range)
            && !ir.reaches(offset, OpSet::MEMORY);
        is_plain.then_some(())?;
        let zero = ir.int(0);
        let start = ir.copy(&[offset], &[(self.range, zero)])[0];
        ir.is_multiple(start, self.each).then_some(())?;
        let (first, words) =
            (ir.div(start, self.each), ir.node(ir[buffer].op, DType::pointer(Elem::I32), &[]));
        let offset = ir.add(first, self.group);
        Some(ir.read(words, offset, gate))
    }
}
