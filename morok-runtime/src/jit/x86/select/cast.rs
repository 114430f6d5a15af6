//! The casts that stage 18 leaves, and changes of the size of lanes.

use morok_core::ir::{DType, Id};
use morok_core::scalar::{Alu, Elem, Scalar};
use smallvec::smallvec;

use super::floats::{AT_MOST, EQUAL_TO};
use super::scalars::length;
use super::{Parts, Selector, is_float, log};
use crate::jit::x86::code::{Inst, Value};
use crate::jit::x86::encode::When;
use crate::jit::x86::forms::*;

/// The place of a change between lanes of these sizes in its families.
fn resizing(short: u8, long: u8) -> usize {
    if long == 4 * short { 3 } else { log(short) }
}

impl Selector<'_> {
    pub(super) fn cast(&mut self, id: Id) -> Parts {
        let (ir, source, dtype) = (self.ir, self.ir[id].src[0], self.ir[id].dtype);
        let (x, from, to) = (self.parts(source), ir[source].dtype.elem(), dtype.elem());
        if dtype.lanes == 1 {
            return smallvec![self.cast_scalar(source, to)];
        }
        let bytes = self.lane_bytes(dtype);
        let register = match (from, to) {
            _ if from == to => return x,
            (Elem::Bool, _) => self.with_bits(Alu::And, x[0], bytes, 1),
            (Elem::Bf16, _) => self.shift(0, 4, x[0], 16),
            (Elem::F16, _) => {
                let halves = self.compact(x[0], [2, 4], false);
                self.apply(&FROM_F16, &[halves])
            }
            (_, Elem::F16) => {
                let halves = self.apply(&TO_F16, &x);
                self.extend(halves, [2, 4], false)
            }
            (_, Elem::F64) => {
                let form = if from == Elem::F32 { &RESIZE[0] } else { &TO_FLOATS[1] };
                return [x[0], self.high_half(x[0], self.width)]
                    .into_iter()
                    .map(|half| self.apply(form, &[half]))
                    .collect();
            }
            (Elem::F64, Elem::F32) => {
                let halves = [x[0], x[1]].map(|part| self.apply(&RESIZE[1], &[part]));
                self.join(halves, self.width)
            }
            (_, Elem::F32) => self.apply(&TO_FLOATS[0], &x),
            (Elem::F32, _) => {
                let (floats, limit) = (ir[source].dtype, self.repeated(4, 2f32.powi(31).to_bits().into()));
                let args = [self.apply(&TO_INTS[0], &x), self.compare_floats(AT_MOST, floats, [limit, x[0]])];
                let args = [self.apply(&VLOGIC[2], &args), self.compare_floats(EQUAL_TO, floats, [x[0]; 2])];
                self.apply(&VLOGIC[0], &args)
            }
            (Elem::F64, _) => {
                let (floats, limit) = (ir[source].dtype, self.repeated(8, f64::from(i32::MAX).to_bits()));
                let halves = [x[0], x[1]].map(|part| {
                    let is_number = self.compare_floats(EQUAL_TO, floats, [part; 2]);
                    let number = self.apply(&VLOGIC[0], &[part, is_number]);
                    let bounded = self.arithmetic(&FMIN, floats, &[number, limit]);
                    self.apply(&TO_INTS[1], &[bounded])
                });
                self.join(halves, self.width)
            }
            _ if x.len() == 2 && bytes == 8 => return x,
            _ if bytes == 8 => return self.widen(x[0], from.is_signed()),
            _ => {
                let low = if x.len() == 2 { self.narrow(&x) } else { x[0] };
                if ir.fits(source, to) { low } else { self.wrap(low, dtype) }
            }
        };
        smallvec![register]
    }

    fn cast_scalar(&mut self, source: Id, to: Elem) -> Value {
        let (x, node) = (self.value(source), &self.ir[source]);
        let (from, zeros) = (node.dtype.elem(), self.filled(16, 8, |_| 0));
        let by_sizes =
            |float: Elem, int: Elem| 2 * usize::from(float == Elem::F64) + usize::from(int.bytes() == 8);
        match (from, to) {
            _ if from == to => x,
            (Elem::F16 | Elem::Bf16, _) => {
                let bits = if from == Elem::F16 {
                    x
                } else {
                    self.pure(Inst::new(&SHIFT_CONSTANT[0], 4, &[x]).with(16))
                };
                let vector = self.pure(Inst::new(&TO_VECTOR[0], 16, &[bits]));
                if from == Elem::F16 { self.pure(Inst::new(&FROM_F16, 16, &[vector])) } else { vector }
            }
            (_, Elem::F16) => {
                let half = self.pure(Inst::new(&TO_F16, 16, &[x]));
                let bits = self.float_bits(half, Elem::F32);
                self.wrap_scalar(bits, to)
            }
            // The other lanes come from zeros, so that the result waits for nothing else.
            (Elem::F32, Elem::F64) => self.pure(Inst::new(&RESIZE[2], 16, &[zeros, x])),
            (Elem::F64, Elem::F32) => self.pure(Inst::new(&RESIZE[3], 16, &[zeros, x])),
            (_, Elem::F32 | Elem::F64) => {
                self.pure(Inst::new(&TO_FLOAT[by_sizes(to, from)], 16, &[zeros, x]))
            }
            (Elem::F32 | Elem::F64, _) => {
                let end = Scalar::float(from, 2f64.powi(to.bits() as i32 - 1)).bits;
                let end = self.filled(16, length(from), |_| end);
                let compare = Inst::new(&FCMP_FLAGS[usize::from(from == Elem::F64)], 16, &[x, end]);
                let (greatest, zero) = (self.int(to.int_range().1 as i64), self.int(0));
                let truncated = self.pure(Inst::new(&TO_INT[by_sizes(from, to)], 16, &[x]));
                let bounded = self.choose((compare.clone(), !When::BELOW), greatest, truncated);
                self.choose((compare, When::UNORDERED), zero, bounded)
            }
            _ if to.bytes() == 8 => self.wide(source),
            _ if self.ir.fits(source, to) && (node.min >= 0 || from.bytes() < 8) => x,
            _ => self.wrap_scalar(x, to),
        }
    }

    pub(super) fn bitcast(&mut self, id: Id) -> Parts {
        let (source, dtype) = (self.ir[id].src[0], self.ir[id].dtype);
        let (x, from, to) = (self.parts(source), self.ir[source].dtype.elem(), dtype.elem());
        smallvec![match (dtype.lanes, is_float(from), is_float(to)) {
            (1, true, false) => self.float_bits(x[0], from),
            (1, false, true) => self.pure(Inst::new(&TO_VECTOR[usize::from(to == Elem::F64)], 16, &x)),
            _ if to.bytes() >= 4 || from.is_signed() == to.is_signed() => return x,
            (1, ..) => self.wrap_scalar(x[0], to),
            _ => self.wrap(x[0], dtype),
        }]
    }

    /// The low bits of each lane, extended as this type says.
    fn wrap(&mut self, x: Value, to: DType) -> Value {
        let (bytes, bits) = (self.lane_bytes(to), to.elem().bits());
        match 8 * u32::from(bytes) - bits {
            0 => x,
            _ if !to.elem().is_signed() => self.with_bits(Alu::And, x, bytes, (1 << bits) - 1),
            spare => {
                let high = self.shift(0, bytes, x, spare);
                self.shift(2, bytes, high, spare)
            }
        }
    }

    /// A whole vector from the short lanes at the low end of another.
    pub(super) fn extend(&mut self, x: Value, [short, long]: [u8; 2], is_signed: bool) -> Value {
        if short == long {
            return x;
        }
        let extended = self.apply(&EXTEND[4 * usize::from(is_signed) + resizing(short, long)], &[x]);
        self.compacts.insert(extended, (x, short));
        extended
    }

    /// The other way, for lanes whose values fit.
    pub(super) fn compact(&mut self, x: Value, [short, long]: [u8; 2], is_signed: bool) -> Value {
        match self.compacts.get(&x) {
            _ if short == long => return x,
            Some(&(source, bytes)) if bytes == short => return source,
            _ if self.has_evex() => return self.apply(&TRUNCATE[resizing(short, long)], &[x]),
            _ => {}
        }
        let (high, family) = (self.high_half(x, 32), 2 * usize::from(is_signed));
        let packed = self.pure(Inst::new(&PACK[family + log(long) - 1], 16, &[x, high]));
        if long == 2 * short { packed } else { self.pure(Inst::new(&PACK[family], 16, &[packed, packed])) }
    }

    /// 32-bit lanes, extended to 64.
    pub(super) fn widen(&mut self, x: Value, is_signed: bool) -> Parts {
        [x, self.high_half(x, self.width)]
            .into_iter()
            .map(|half| self.extend(half, [4, 8], is_signed))
            .collect()
    }

    /// The low halves of 64-bit lanes.
    pub(super) fn narrow(&mut self, parts: &[Value]) -> Value {
        let words = usize::from(self.width / 4);
        self.pick(&(0..words).map(|word| (parts[2 * word / words], 2 * word % words)).collect::<Vec<_>>())
    }
}
