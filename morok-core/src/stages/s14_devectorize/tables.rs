//! Keeps a small table in registers, and looks up whole vectors of subscripts in it.

use super::{Lanes, Piece, Splitter};
use crate::ir::{DType, Id, Ir, Op};
use crate::scalar::{Alu, Elem, Scalar};

impl Splitter<'_> {
    /// The length of the table that a load reads, if it is known to fit.
    pub(super) fn table_length(&self, load: Id) -> Option<i64> {
        let (buffer, elem) = (self.ir[self.ir[load].src[0]].src[0], self.ir[load].dtype.elem());
        let length = match self.ir[buffer].op {
            Op::Table(list) => self.ir.values(list).len() as i64,
            _ => self.ir.as_int(self.tables.iter().find(|table| table.0 == buffer)?.1)?,
        };
        let (bytes, most) =
            (length * elem.bytes() as i64, i64::from(4 * self.usual * self.target.table_registers));
        let is_plain = self.width == self.usual
            && elem.bytes() <= 4
            && elem != Elem::Bool
            && !self.written.contains(buffer);
        (is_plain && (1..=most).contains(&bytes)).then_some(length)
    }

    pub(super) fn look_up(&mut self, load: Id, lanes: Lanes, length: i64) -> Option<Id> {
        let [buffer, offset, gate] = self.ir[self.ir[load].src[0]].src[..] else { return None };
        let [offset, gate] = self.need([offset, gate].map(|id| (id, Piece::Vector(lanes))))?[..] else {
            return None;
        };
        let (dtype, words) =
            (self.ir[load].dtype.with_lanes(self.width), DType::value(Elem::I32).with_lanes(self.width));
        // Narrow elements lie several to a lane.
        let each = 4 / dtype.elem().bytes() as i64;
        let registers = (0..length).step_by(self.width as usize * each as usize);
        let registers: Vec<Id> = registers.map(|first| self.register(buffer, first, length)).collect();

        let ir = &mut *self.ir;
        let offset = ir.cast(offset, words);
        let number = ir.with_integer(Alu::Shr, offset, each.ilog2().into());
        let mut found: Vec<Id> =
            registers.into_iter().map(|table| ir.node(Op::Lookup, words, &[number, table])).collect();
        for bit in (self.width.ilog2()..).take(found.len().next_power_of_two().ilog2() as usize) {
            let is_later = ir.with_integer(Alu::Shl, number, (31 - bit).into());
            let is_later = ir.with_integer(Alu::Lt, is_later, 0);
            found = found.chunks(2).map(|pair| ir.select(is_later, pair[pair.len() - 1], pair[0])).collect();
        }
        let mut value = found[0];
        if each > 1 {
            let count = ir.with_integer(Alu::Shl, offset, dtype.elem().bits().ilog2().into());
            value = ir.alu(Alu::Shr, &[value, count]);
            value = ir.cast(value, DType::value(Elem::int(dtype.elem().bits(), dtype.elem().is_signed())));
        }
        if ir[value].dtype != dtype {
            value = ir.node(Op::Bitcast, dtype, &[value]);
        }
        let zero = ir.zero(dtype);
        Some(ir.select(gate, value, zero))
    }

    /// The bits of a table's elements from `first` on, as one vector of `i32`. What lies beyond its end is never chosen.
    fn register(&mut self, buffer: Id, first: i64, length: i64) -> Id {
        let (ir, width) = (&mut *self.ir, i64::from(self.usual));
        let (elem, words) = (ir[buffer].dtype.elem(), DType::value(Elem::I32).with_lanes(self.usual));
        let (each, bits) = (4 / elem.bytes() as i64, Elem::int(elem.bits(), false));
        let count = (width * each).min(length - first);
        let always = ir.bool(true);
        let load = |ir: &mut Ir, at: i64, lanes: i64| {
            let (offset, lanes) = (ir.int(first + at), lanes as u32);
            let place = ir.node(Op::Index, DType::pointer(elem).with_lanes(lanes), &[buffer, offset, always]);
            let value = ir.node(Op::Load, DType::value(elem).with_lanes(lanes), &[place]);
            if elem.is_float() {
                ir.node(Op::Bitcast, DType::value(bits).with_lanes(lanes), &[value])
            } else {
                ir.cast(value, DType::value(bits))
            }
        };
        if count == width * each && !elem.is_half() {
            let whole = load(ir, 0, count);
            return if each == 1 {
                ir.cast(whole, words)
            } else {
                let parts = ir.cast(whole, DType::value(if each == 4 { Elem::U8 } else { Elem::I16 }));
                ir.node(Op::Repack, words, &[parts])
            };
        }
        let word = |lane: i64| {
            let mut word = ir.constant(Scalar::zero(Elem::I32));
            for at in lane * each..((lane + 1) * each).min(count) {
                let part = load(ir, at, 1);
                let part = ir.cast(part, DType::value(Elem::I32));
                let part = ir.with_integer(Alu::Shl, part, at % each * i64::from(elem.bits()));
                word = ir.alu(Alu::Or, &[word, part]);
            }
            word
        };
        let lanes: Vec<Id> = (0..width).map(word).collect();
        self.vectorize(&lanes)
    }
}
