//! Operations on vectors of integers, and on masks.

use morok_core::ir::{DType, Id};
use morok_core::scalar::{Alu, Elem};
use smallvec::smallvec;

use super::scalars::{Test, logic};
use super::{Held, Parts, Selector, log};
use crate::jit::x86::code::{Inst, Value};
use crate::jit::x86::encode::When;
use crate::jit::x86::forms::*;

/// A mask in a general register.
#[derive(Clone, Copy)]
pub(super) struct Bits {
    pub value: Value,
    /// The bits that it has for each lane.
    pub each: u8,
}

impl Selector<'_> {
    /// These bits in every lane of this size.
    pub(super) fn repeated(&mut self, bytes: u8, bits: u64) -> Value {
        self.filled(self.width, bytes, |_| bits)
    }

    /// A bitwise operation on each lane and a constant.
    pub(super) fn with_bits(&mut self, alu: Alu, x: Value, bytes: u8, bits: u64) -> Value {
        let constant = self.repeated(bytes, bits);
        self.apply(&VLOGIC[logic(alu)], &[x, constant])
    }

    fn not(&mut self, x: Value) -> Value {
        self.complements.get(&x).copied().unwrap_or_else(|| {
            let complement = self.with_bits(Alu::Xor, x, 8, u64::MAX);
            self.complements.insert(complement, x);
            complement
        })
    }

    /// `a` where a mask with lanes of at least this size holds, and else `b`.
    pub(super) fn blend(&mut self, length: u8, bytes: u8, mask: Value, [a, b]: [Value; 2]) -> Value {
        let (mask, a, b) = self.complements.get(&mask).map_or((mask, a, b), |&opposite| (opposite, b, a));
        if self.depth(mask) == self.scopes.len() - 1
            && let Some((compare, bytes)) = self.comparisons.remove(&mask)
        {
            return self.pure_after(Some(compare), Inst::new(&GATED_BLEND[log(bytes)], length, &[b, a]));
        }
        self.pure(match (self.code.is_zero(a), self.code.is_zero(b)) {
            (_, true) => Inst::new(&VLOGIC[0], length, &[mask, a]),
            (true, _) => Inst::new(&AND_NOT, length, &[mask, b]),
            _ if self.has_evex() => Inst::new(&TERNARY, length, &[mask, a, b]).with(0xca),
            _ => Inst::new(&BLEND[usize::from(bytes >= 4)], length, &[b, a, mask]),
        })
    }

    /// The mask for a comparison that sets the gate. If a choice is its only use, it is never made.
    pub(super) fn mask_from(&mut self, compare: Inst, bytes: u8, length: u8) -> Value {
        let mask = self.pure_after(Some(compare.clone()), Inst::new(&FROM_GATE[log(bytes)], length, &[]));
        self.comparisons.insert(mask, (compare, bytes));
        mask
    }

    /// Sets the gate to a mask with lanes of this size.
    pub(super) fn gate(&self, mask: Value, bytes: u8) -> Inst {
        Inst::new(&TO_GATE[log(bytes)], self.width, &[mask])
    }

    pub(super) fn mask_bits(&mut self, mask: Id) -> Bits {
        let (bytes, mask) = (self.lane_bytes(self.ir[mask].dtype), self.value(mask));
        self.bits_of(mask, bytes)
    }

    fn bits_of(&mut self, mask: Value, bytes: u8) -> Bits {
        if self.has_evex() {
            let compare = self
                .comparisons
                .remove(&mask)
                .filter(|own| own.1 == bytes && self.depth(mask) == self.scopes.len() - 1);
            let gate = compare.map_or_else(|| self.gate(mask, bytes), |own| own.0);
            return Bits { value: self.pure_after(Some(gate), Inst::new(&GATE_BITS, 16, &[])), each: 1 };
        }
        Bits {
            value: self.apply(&SIGN_BITS[usize::from(bytes == 4)], &[mask]),
            each: if bytes == 2 { 2 } else { 1 },
        }
    }

    /// Whether a condition holds in all its lanes, or with `is_any` in some.
    fn throughout(&mut self, condition: Id, is_any: bool) -> Test {
        let dtype = self.ir[condition].dtype;
        if dtype.lanes == 1 {
            return self.test(condition);
        }
        let mask = match self.held(condition) {
            Held::Parts(parts) if parts.len() == 2 => self.apply(&VLOGIC[usize::from(is_any)], &parts),
            _ => self.value(condition),
        };
        let (mask, is_complement) =
            self.complements.get(&mask).map_or((mask, false), |&opposite| (opposite, true));
        let bits = self.bits_of(mask, self.lane_bytes(dtype));
        let count = dtype.lanes * u32::from(bits.each);
        let even = self.int(if is_any == is_complement { (u64::MAX >> (64 - count)) as i64 } else { 0 });
        self.compare(
            bits.value,
            even,
            if count > 32 { 8 } else { 4 },
            if is_any { !When::EQUAL } else { When::EQUAL },
        )
    }

    pub(super) fn any(&mut self, condition: Id) -> Test {
        self.throughout(condition, true)
    }

    pub(super) fn all(&mut self, condition: Id) -> Test {
        self.throughout(condition, false)
    }

    fn compare_ints(&mut self, alu: Alu, bytes: u8, is_signed: bool, [a, b]: [Value; 2]) -> Value {
        if self.has_evex() {
            let relation = [Alu::Eq, Alu::Lt, Alu::Le].iter().position(|&other| other == alu).unwrap_or(4);
            let compare = Inst::new(&ICMP_GATE[4 * usize::from(is_signed) + log(bytes)], 64, &[a, b])
                .with(relation as i32);
            return self.mask_from(compare, bytes, 64);
        }
        let opposite = match alu {
            Alu::Eq => return self.apply(&EQUAL[log(bytes)], &[a, b]),
            Alu::Lt if is_signed => return self.apply(&GREATER[log(bytes)], &[b, a]),
            Alu::Lt if bytes == 8 => {
                let moved = [b, a].map(|x| self.with_bits(Alu::Xor, x, 8, 1 << 63));
                return self.apply(&GREATER[3], &moved);
            }
            Alu::Le if !is_signed && bytes < 8 => {
                let least = self.apply(&IMIN[log(bytes)], &[a, b]);
                return self.apply(&EQUAL[log(bytes)], &[least, a]);
            }
            Alu::Lt => Alu::Le,
            Alu::Le => Alu::Lt,
            _ => Alu::Eq,
        };
        let mask = self.compare_ints(opposite, bytes, is_signed, [b, a]);
        self.not(mask)
    }

    /// Shifts each lane by a constant: left, right, or right with its sign.
    pub(super) fn shift(&mut self, direction: usize, bytes: u8, x: Value, count: u32) -> Value {
        match (bytes, direction) {
            _ if count == 0 => x,
            // Moving the range up to that of the unsigned type makes the shift a logical one.
            (1 | 8, 2) if bytes == 1 || !self.has_evex() => {
                let sign = 1 << (8 * bytes - 1);
                let moved = self.with_bits(Alu::Xor, x, bytes, sign);
                let args = [self.shift(1, bytes, moved, count), self.repeated(bytes, sign >> count)];
                self.apply(&ISUB[log(bytes)], &args)
            }
            (1, _) => {
                let pairs = self.shift(direction, 2, x, count);
                self.with_bits(Alu::And, pairs, 1, if direction == 0 { 0xff << count } else { 0xff >> count })
            }
            _ => self.apply_with(&VSHIFT_CONSTANT[3 * (log(bytes) - 1) + direction], &[x], count as i32),
        }
    }

    fn multiply(&mut self, bytes: u8, [a, b]: [Value; 2], nodes: [Id; 2]) -> Value {
        let fits = |elem: Elem| nodes.map(|id| self.ir.fits(id, elem));
        match (bytes, fits(Elem::U32)) {
            // The even and the odd bytes go through 16-bit lanes.
            (1, _) => {
                let odd = [self.shift(1, 2, a, 8), self.with_bits(Alu::And, b, 2, 0xff00)];
                let (even, odd) = (self.apply(&IMUL[0], &[a, b]), self.apply(&IMUL[0], &odd));
                let even = self.with_bits(Alu::And, even, 2, 0xff);
                self.apply(&VLOGIC[1], &[even, odd])
            }
            (8, [true, true]) => self.apply(&MUL_HALVES[0], &[a, b]),
            (8, _) if fits(Elem::I32) == [true; 2] => self.apply(&MUL_HALVES[1], &[a, b]),
            (8, is_short) if !self.has_evex() => {
                let mut product = self.apply(&MUL_HALVES[0], &[a, b]);
                for (x, y, _) in [(a, b, is_short[0]), (b, a, is_short[1])].into_iter().filter(|pair| !pair.2)
                {
                    let high = self.shift(1, 8, x, 32);
                    let crossed = self.apply(&MUL_HALVES[0], &[high, y]);
                    let crossed = self.shift(0, 8, crossed, 32);
                    product = self.apply(&IADD[3], &[product, crossed]);
                }
                product
            }
            _ => self.apply(&IMUL[log(bytes) - 1], &[a, b]),
        }
    }

    pub(super) fn on_vectors(&mut self, alu: Alu, id: Id) -> Parts {
        let (ir, src) = (self.ir, &self.ir[id].src[..]);
        let nodes = [src[src.len().saturating_sub(2)], src[src.len() - 1]];
        let dtype = ir[nodes[1]].dtype;
        if matches!(alu, Alu::Div | Alu::Rem) {
            let lane = |lane: usize| {
                let operands = nodes.map(|id| self.lane(id, lane));
                self.divide(alu, operands, nodes)
            };
            let lanes: Vec<Value> = (0..dtype.lanes as usize).map(lane).collect();
            return self.assemble(&lanes, dtype);
        }
        if let Some((dot, operands)) = ir.as_added_dot(id).filter(|_| self.has_vnni) {
            let operands = operands.map(|id| self.value(id));
            return smallvec![self.apply(&ADD_DOT[usize::from(dot == Alu::Dot)], &operands)];
        }
        let is_wide = |&id: &Id| matches!(self.held(id), Held::Parts(parts) if parts.len() == 2);
        let count = if dtype.is_bool() && src.iter().all(is_wide) { 2 } else { self.count(dtype) };
        let [masks, first, second] =
            [src[0], nodes[0], nodes[1]].map(|id| self.in_parts(self.held(id), ir[id].dtype, count));
        (0..count)
            .map(|part| self.on_part(alu, dtype, nodes, [masks[part], first[part], second[part]]))
            .collect()
    }

    /// One register of the result, from the last two operands and any mask.
    fn on_part(&mut self, alu: Alu, dtype: DType, nodes: [Id; 2], [mask, a, b]: [Value; 3]) -> Value {
        let (ir, bytes, elem) = (self.ir, self.lane_bytes(dtype), dtype.elem());
        // Below the sign bit, the signed order is right for either kind.
        let is_signed = elem.is_signed() || nodes.iter().all(|&id| ir[id].max < 1 << (8 * bytes - 1));
        let by_sign = 4 * usize::from(is_signed) + log(bytes);
        match alu {
            Alu::Select => self.blend(self.width, bytes, mask, [a, b]),
            Alu::Lt | Alu::Le | Alu::Eq | Alu::Ne => self.compare_ints(alu, bytes, is_signed, [a, b]),
            Alu::Add => self.apply(&IADD[log(bytes)], &[a, b]),
            Alu::Sub => self.apply(&ISUB[log(bytes)], &[a, b]),
            Alu::Mul => self.multiply(bytes, [a, b], nodes),
            Alu::MulHigh if bytes == 2 => self.apply(&MUL_HIGH[usize::from(elem.is_signed())], &[a, b]),
            Alu::MulHigh => {
                let odd = [a, b].map(|x| {
                    if self.uniform(nodes[1]).is_some() && x == b { x } else { self.shift(1, 8, x, 32) }
                });
                let [even, odd] =
                    [[a, b], odd].map(|args| self.apply(&MUL_HALVES[usize::from(elem.is_signed())], &args));
                let even = self.shift(1, 8, even, 32);
                self.pick(&(0..dtype.lanes as usize).map(|at| ([even, odd][at % 2], at)).collect::<Vec<_>>())
            }
            Alu::Average => self.apply(&AVERAGE[log(bytes)], &[a, b]),
            Alu::Dot => self.apply(&DOT, &[a, b]),
            Alu::DotMixed => {
                let zero = self.repeated(8, 0);
                self.apply(&ADD_DOT[0], &[zero, a, b])
            }
            Alu::DotSmall => {
                let args = [self.apply(&BYTE_PAIRS, &[a, b]), self.repeated(2, 1)];
                self.apply(&DOT, &args)
            }
            Alu::Not => self.not(a),
            Alu::And if self.complements.contains_key(&b) => self.apply(&AND_NOT, &[self.complements[&b], a]),
            Alu::And if self.complements.contains_key(&a) => self.apply(&AND_NOT, &[self.complements[&a], b]),
            Alu::And | Alu::Or | Alu::Xor => self.apply(&VLOGIC[logic(alu)], &[a, b]),
            Alu::Abs if ir[nodes[0]].min >= 0 => a,
            Alu::Abs if bytes < 8 => self.apply(&IABS[log(bytes)], &[a]),
            Alu::Neg | Alu::Abs => {
                let zero = self.repeated(8, 0);
                let negated = self.apply(&ISUB[log(bytes)], &[zero, a]);
                let is_negative =
                    (alu == Alu::Abs).then(|| self.compare_ints(Alu::Lt, bytes, true, [a, zero]));
                is_negative.map_or(negated, |mask| self.blend(self.width, bytes, mask, [negated, a]))
            }
            Alu::Min | Alu::Max if bytes == 8 && !self.has_evex() => {
                let less = self.compare_ints(Alu::Lt, 8, is_signed, [a, b]);
                self.blend(self.width, 8, less, if alu == Alu::Min { [a, b] } else { [b, a] })
            }
            Alu::Min => self.apply(&IMIN[by_sign], &[a, b]),
            Alu::Max => self.apply(&IMAX[by_sign], &[a, b]),
            Alu::SaturatingAdd => {
                self.apply(&SATURATING_ADD[2 * usize::from(elem.is_signed()) + log(bytes)], &[a, b])
            }
            Alu::SaturatingSub => {
                self.apply(&SATURATING_SUB[2 * usize::from(elem.is_signed()) + log(bytes)], &[a, b])
            }
            Alu::Shl | Alu::Shr => {
                let direction = usize::from(alu == Alu::Shr) << usize::from(ir[nodes[0]].min < 0);
                if let Some(count) = self.uniform(nodes[1]) {
                    return self.shift(direction, bytes, a, count as u32 % elem.bits());
                }
                let count = self.with_bits(Alu::And, b, bytes, u64::from(elem.bits()) - 1);
                if direction < 2 || bytes < 8 || self.has_evex() {
                    return self.apply(&VSHIFT[3 * (log(bytes) - 2) + direction], &[a, count]);
                }
                let (moved, sign) = (self.with_bits(Alu::Xor, a, 8, 1 << 63), self.repeated(8, 1 << 63));
                let shifted = [moved, sign].map(|x| self.apply(&VSHIFT[4], &[x, count]));
                self.apply(&ISUB[3], &shifted)
            }
            _ => unreachable!("stage 18 leaves no `{}` on vectors of `{elem}`", alu.name()),
        }
    }
}
