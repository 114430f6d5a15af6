//! The primitive casts, on scalars and on vectors alike.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F32X4, F64, F64X2, I32, I32X4, I64, I64X2};
use cranelift_codegen::ir::{InstBuilder, Value};
use morok_core::ir::DType;
use morok_core::scalar::{Alu, Elem};

use super::emit::{Parts, register_type};
use super::{LANES, Lowering};

/// The difference between the exponent biases of `f32` and `f16`, in an `f32`'s exponent field.
const REBIAS: u64 = (127 - 15) << 23;

/// The bits of an `f32` that an `f16` has no room for.
const DROPPED: i64 = 13;

impl Lowering<'_> {
    pub(super) fn cast(&mut self, x: Parts, from: Elem, to: Elem) -> Parts {
        let ty = self.type_of(x[0]);
        match (from, to) {
            _ if from == to => x,
            (Elem::Bool, _) if ty.is_vector() => {
                let bit = self.and_with(x[0], 1);
                if ty.lane_count() as usize > LANES {
                    bit.into()
                } else {
                    self.cast(bit.into(), Elem::I32, to)
                }
            }
            (Elem::Bool, _) => {
                let bit = self.builder.ins().uextend(I32, x[0]);
                self.cast(bit.into(), Elem::I32, to)
            }
            _ if ty.lane_count() as usize > LANES => self.wrap(x[0], to).into(),
            (Elem::F16, _) => self.widen_f16(x[0]).into(),
            (Elem::Bf16, _) => {
                let bits = self.shift(x[0], 16);
                self.as_f32(bits).into()
            }
            (_, Elem::F16) => self.round_to_f16(x[0]).into(),
            (_, Elem::Bf16) => self.round_to_bf16(x[0]).into(),
            _ if ty.is_vector() => self.cast_vector(x, from, to),
            _ => self.cast_scalar(x[0], from, to).into(),
        }
    }

    pub(super) fn bitcast(&mut self, x: Value, to: DType) -> Value {
        let bits = self.reinterpret(x, register_type(to));
        self.wrap(bits, to.elem())
    }

    /// The low bits of integers, extended as their new type says.
    fn wrap(&mut self, x: Value, to: Elem) -> Value {
        if to.bits() >= self.type_of(x).lane_bits() {
            return x;
        }
        if !to.is_signed() {
            return self.and_with(x, (1 << to.bits()) - 1);
        }
        let spare = i64::from(self.type_of(x).lane_bits() - to.bits());
        let (high, count) = (self.shift(x, spare), self.builder.ins().iconst(I32, spare));
        self.builder.ins().sshr(high, count)
    }

    fn cast_scalar(&mut self, x: Value, from: Elem, to: Elem) -> Value {
        let (source, ty) = (self.type_of(x), register_type(DType::value(to)));
        let ins = self.builder.ins();
        let converted = match (source, ty) {
            _ if source == ty => x,
            (F32, F64) => ins.fpromote(F64, x),
            (F64, F32) => ins.fdemote(F32, x),
            (F32 | F64, _) if to.is_signed() => ins.fcvt_to_sint_sat(ty, x),
            (F32 | F64, _) => ins.fcvt_to_uint_sat(ty, x),
            (_, F32 | F64) if from.is_signed() => ins.fcvt_from_sint(ty, x),
            (_, F32 | F64) => ins.fcvt_from_uint(ty, x),
            (I64, _) => ins.ireduce(ty, x),
            _ if from.is_signed() => ins.sextend(ty, x),
            _ => ins.uextend(ty, x),
        };
        self.wrap(converted, to)
    }

    fn cast_vector(&mut self, x: Parts, from: Elem, to: Elem) -> Parts {
        let dtype = DType::value(to).with_lanes(LANES as u32);
        let (source, ty) = (self.type_of(x[0]), register_type(dtype));
        let converted: Parts = match (source, ty) {
            _ if source == ty => x,
            (I32X4, I64X2) => self.widen(x[0], from.is_signed()),
            (I64X2, I32X4) => self.narrow(x).into(),
            (I32X4, F32X4) if from == Elem::U32 => self.builder.ins().fcvt_from_uint(ty, x[0]).into(),
            (I32X4, F32X4) => self.builder.ins().fcvt_from_sint(ty, x[0]).into(),
            (F32X4, I32X4) if to == Elem::U32 => self.builder.ins().fcvt_to_uint_sat(ty, x[0]).into(),
            (F32X4, I32X4) => self.builder.ins().fcvt_to_sint_sat(ty, x[0]).into(),
            (I32X4 | F32X4, F64X2) => {
                let high = self.shuffle_words(x[0], x[0], [2, 3, 2, 3]);
                Parts::of(2, |part| self.low_lanes_to_f64([x[0], high][part], from))
            }
            (F64X2, F32X4) => {
                let halves = x.map(|x| self.builder.ins().fvdemote(x));
                self.shuffle_words(halves[0], halves[1], [0, 1, 4, 5]).into()
            }
            (F64X2, I32X4) if to == Elem::I32 => {
                let halves = x.map(|x| {
                    let (wide, zero) =
                        (self.builder.ins().fcvt_to_sint_sat(I64X2, x), self.constant(I64X2, 0));
                    self.builder.ins().snarrow(wide, zero)
                });
                self.shuffle_words(halves[0], halves[1], [0, 1, 4, 5]).into()
            }
            _ => {
                let scalars: [Value; LANES] = std::array::from_fn(|lane| {
                    let scalar = self.lane(x, from, lane);
                    self.cast_scalar(scalar, from, to)
                });
                return self.vectorize(&scalars, dtype);
            }
        };
        converted.map(|x| self.wrap(x, to))
    }

    fn low_lanes_to_f64(&mut self, x: Value, from: Elem) -> Value {
        match from {
            Elem::F32 => self.builder.ins().fvpromote_low(x),
            Elem::U32 => {
                let wide = self.builder.ins().uwiden_low(x);
                self.builder.ins().fcvt_from_uint(F64X2, wide)
            }
            _ => {
                let wide = self.builder.ins().swiden_low(x);
                self.builder.ins().fcvt_from_sint(F64X2, wide)
            }
        }
    }

    fn as_f32(&mut self, bits: Value) -> Value {
        self.reinterpret(bits, if self.type_of(bits).is_vector() { F32X4 } else { F32 })
    }

    /// Applies an operation to an `f32`, or to each lane, and a constant.
    fn with_f32(&mut self, alu: Alu, x: Value, constant: f32) -> Value {
        let constant = self.constant(self.type_of(x), constant.to_bits().into());
        self.on_floats(alu, x, constant)
    }

    fn widen_f16(&mut self, half: Value) -> Value {
        let size = self.and_with(half, 0x7fff);
        let moved = self.shift(size, DROPPED);
        // Infinities and NaN need twice the difference to reach the greatest exponent.
        let (finite, special) = (self.add_to(moved, REBIAS), self.add_to(moved, 2 * REBIAS));
        let is_special = self.compare_with(IntCC::SignedGreaterThan, size, 0x7bff);
        let normal = self.select(is_special, special, finite);
        let float = if self.type_of(half).is_vector() { F32X4 } else { F32 };
        let units = self.builder.ins().fcvt_from_sint(float, size);
        let subnormal = self.with_f32(Alu::Mul, units, 2f32.powi(-24));
        let (subnormal, is_normal) =
            (self.bits(subnormal), self.compare_with(IntCC::SignedGreaterThan, size, 0x3ff));
        let (magnitude, sign) =
            (self.select(is_normal, normal, subnormal), self.builder.ins().bxor(half, size));
        let sign = self.shift(sign, 16);
        let bits = self.builder.ins().bor(magnitude, sign);
        self.as_f32(bits)
    }

    fn round_to_f16(&mut self, x: Value) -> Value {
        // 65536 comes out as infinity, and so at first does NaN.
        let (size, limit) =
            (self.on_floats(Alu::Abs, x, x), self.constant(self.type_of(x), 65536f32.to_bits().into()));
        let size = self.first_if_beyond(true, size, limit);
        let size_bits = self.bits(size);
        let rebiased = self.add_to(size_bits, REBIAS.wrapping_neg());
        let normal = self.shift_to_nearest_even(rebiased, DROPPED);
        // Above 0.5, an `f32` has the spacing of the subnormal `f16`s.
        let aligned = self.with_f32(Alu::Add, size, 0.5);
        let aligned = self.bits(aligned);
        let (subnormal, is_subnormal) =
            (self.and_with(aligned, 0xffff), self.with_f32(Alu::Lt, size, 2f32.powi(-14)));
        let number = self.select(is_subnormal, subnormal, normal);
        let bits = self.bits(x);
        let (payload, high) = (self.shift(bits, -DROPPED), self.shift(bits, -16));
        let (payload, sign) = (self.and_with(payload, 0x1ff), self.and_with(high, 0x8000));
        let (nan, is_nan) = (self.add_to(payload, 0x7e00), self.on_floats(Alu::Ne, x, x));
        let magnitude = self.select(is_nan, nan, number);
        self.builder.ins().bor(magnitude, sign)
    }

    fn round_to_bf16(&mut self, x: Value) -> Value {
        let bits = self.bits(x);
        let (number, high) = (self.shift_to_nearest_even(bits, 16), self.shift(bits, -16));
        let quiet = self.constant(self.type_of(bits), 0x40);
        let (nan, is_nan) = (self.builder.ins().bor(high, quiet), self.on_floats(Alu::Ne, x, x));
        self.select(is_nan, nan, number)
    }

    fn shift_to_nearest_even(&mut self, x: Value, count: i64) -> Value {
        let kept = self.shift(x, -count);
        let (is_odd, nearly_half) = (self.and_with(kept, 1), self.add_to(x, (1 << (count - 1)) - 1));
        let raised = self.builder.ins().iadd(nearly_half, is_odd);
        self.shift(raised, -count)
    }
}
