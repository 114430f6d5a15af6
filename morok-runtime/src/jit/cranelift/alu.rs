//! The primitive operations, on scalars and on vectors alike.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I8X16, I16X8, I32, I64, I64X2};
use cranelift_codegen::ir::{InstBuilder, Value};
use morok_core::ir::{Id, Op};
use morok_core::scalar::{Alu, Elem};

use super::emit::{Parts, parts};
use super::{Lowering, routines};

impl Lowering<'_> {
    pub(super) fn alu(&mut self, alu: Alu, id: Id) -> Parts {
        let (ir, src) = (self.ir, &self.ir[id].src[..]);
        let last = src[src.len() - 1];
        let (elem, is_vector) = (ir[last].dtype.elem(), ir[id].dtype.lanes > 1);
        // Cranelift makes an `sdot` only of an addition that has the products first.
        if let Some((Alu::DotSigned, [addend, ..])) = ir.as_added_dot(id) {
            let (dot, addend) = (self.value(src[usize::from(src[0] == addend)])[0], self.value(addend)[0]);
            return Parts::of(1, |_| self.builder.ins().iadd(dot, addend));
        }
        match alu {
            Alu::Select if elem.is_float() && !elem.is_half() => {
                let compared = ir.as_binary(src[0], Alu::Lt);
                let is_least = compared == Some((src[1], src[2]));
                if is_least || compared == Some((src[2], src[1])) {
                    let (a, b) = (self.value(src[1]), self.value(src[2]));
                    return Parts::of(a.len(), |part| self.first_if_beyond(is_least, a[part], b[part]));
                }
            }
            Alu::Shl | Alu::Shr if is_vector && ir[last].op == Op::Splat => {
                let count = self.scalar(ir[last].src[0]);
                return self.value(src[0]).map(|x| self.on_ints(alu, elem, x, count));
            }
            Alu::Div | Alu::Rem if ir.as_int(last).is_some_and(|divisor| divisor > 0) => {
                let (x, divisor) = (self.value(src[0]), ir.as_int(last).unwrap_or(1) as u64);
                let divide = |this: &mut Self, lane: &[Value]| {
                    let divisor = this.constant(this.type_of(lane[0]), divisor);
                    this.divide(alu, elem, lane[0], divisor)
                };
                return x.map(|x| self.by_lanes(&[x], divide));
            }
            _ => {}
        }
        let is_wide = |&source: &Id| self.values.get(source).is_some_and(|held| held.len() == 2);
        let count = if elem == Elem::Bool && src.iter().all(is_wide) { 2 } else { parts(ir[last].dtype) };
        let mut operands = [Parts::default(); 3];
        for (operand, &source) in operands.iter_mut().zip(src) {
            *operand = self.in_parts(source, count);
        }
        Parts::of(count, |part| {
            let [a, b, c] = [0, 1, 2].map(|at: usize| operands[at.min(src.len() - 1)][part]);
            match alu {
                Alu::Select => self.select(a, b, c),
                Alu::MulAdd => self.builder.ins().fma(a, b, c),
                _ if elem.is_float() => self.on_floats(alu, a, b),
                _ => self.on_ints(alu, elem, a, b),
            }
        })
    }

    /// The usual value, or in the rare lanes the library's.
    pub(super) fn patch(&mut self, alu: Alu, id: Id) -> Parts {
        let src = &self.ir[id].src;
        let (rare, usual) = (self.scalar(src[0]), self.value(src[1]));
        let any = self.any(rare);
        let none = self.compare_with(IntCC::Equal, any, 0);
        let patched = |this: &mut Self| {
            let rare = this.in_parts(src[0], usual.len());
            let (x, y) = (this.value(src[2]), this.value(src[src.len() - 1]));
            Parts::of(usual.len(), |part| {
                let exact = this.library(alu, x[part], y[part]);
                this.select(rare[part], exact, usual[part])
            })
        };
        self.either(none, |_| usual, patched)
    }

    /// Calls the scalar library for each lane.
    fn library(&mut self, alu: Alu, x: Value, y: Value) -> Value {
        self.by_lanes(&[x, y], |this, lane| {
            let ty = this.type_of(lane[0]);
            let [x, y] =
                [lane[0], lane[1]].map(|x| if ty == F64 { x } else { this.builder.ins().fpromote(F64, x) });
            let number = this.builder.ins().iconst(I64, alu as i64);
            let call = this.call(routines::library as *const (), &[number, x, y], &[F64]);
            let result = this.builder.inst_results(call)[0];
            if ty == F64 { result } else { this.builder.ins().fdemote(ty, result) }
        })
    }

    /// `a` if it is less than `b`, or unless `is_least` greater; and else `b`. On x86 that is one instruction.
    pub(super) fn first_if_beyond(&mut self, is_least: bool, a: Value, b: Value) -> Value {
        let (ty, (low, high)) = (self.type_of(a), if is_least { (a, b) } else { (b, a) });
        let beyond = self.builder.ins().fcmp(FloatCC::LessThan, low, high);
        if !ty.is_vector() {
            return self.builder.ins().select(beyond, a, b);
        }
        let beyond = self.reinterpret(beyond, ty);
        self.builder.ins().bitselect(beyond, a, b)
    }

    pub(super) fn on_floats(&mut self, alu: Alu, a: Value, b: Value) -> Value {
        let ty = self.type_of(a);
        let sign = 1 << (ty.lane_bits() - 1);
        match alu {
            Alu::Add => self.builder.ins().fadd(a, b),
            Alu::Sub => self.builder.ins().fsub(a, b),
            Alu::Mul => self.builder.ins().fmul(a, b),
            Alu::Div => self.builder.ins().fdiv(a, b),
            Alu::Neg => self.builder.ins().fneg(a),
            Alu::Sqrt => self.builder.ins().sqrt(a),
            Alu::Floor => self.builder.ins().floor(a),
            Alu::Ceil => self.builder.ins().ceil(a),
            Alu::Trunc => self.builder.ins().trunc(a),
            Alu::RoundTiesEven => self.builder.ins().nearest(a),
            Alu::Lt => self.builder.ins().fcmp(FloatCC::LessThan, a, b),
            Alu::Le => self.builder.ins().fcmp(FloatCC::LessThanOrEqual, a, b),
            Alu::Eq => self.builder.ins().fcmp(FloatCC::Equal, a, b),
            Alu::Ne => self.builder.ins().fcmp(FloatCC::NotEqual, a, b),
            Alu::Abs if ty.is_vector() => self.and_with(a, !sign),
            Alu::Abs => self.builder.ins().fabs(a),
            Alu::Copysign if ty.is_vector() => {
                let (size, sign) = (self.and_with(a, !sign), self.and_with(b, sign));
                self.builder.ins().bor(size, sign)
            }
            Alu::Copysign => self.builder.ins().fcopysign(a, b),
            Alu::Min | Alu::Max | Alu::Minimum | Alu::Maximum => {
                let ordered = self.first_if_beyond(matches!(alu, Alu::Min | Alu::Minimum), b, a);
                let tested = if matches!(alu, Alu::Min | Alu::Max) { a } else { b };
                let is_nan = self.builder.ins().fcmp(FloatCC::Unordered, tested, tested);
                self.select(is_nan, b, ordered)
            }
            _ => self.library(alu, a, b),
        }
    }

    /// An operation on integers or `bool`s. The count of a shift may be one scalar for all lanes.
    fn on_ints(&mut self, alu: Alu, elem: Elem, a: Value, b: Value) -> Value {
        let (ty, is_signed) = (self.type_of(a), elem.is_signed());
        let is_scalar_only = match alu {
            Alu::Shl | Alu::Shr => self.type_of(b).is_vector(),
            _ => matches!(alu, Alu::Div | Alu::Rem | Alu::CountOnes | Alu::LeadingZeros),
        };
        if ty.is_vector() && is_scalar_only {
            return self.by_lanes(&[a, b], |this, lane| this.on_ints(alu, elem, lane[0], lane[1]));
        }
        let ordered = |signed: IntCC| if is_signed { signed } else { signed.unsigned() };
        let ins = self.builder.ins();
        match (alu, is_signed) {
            (Alu::Add, _) => ins.iadd(a, b),
            (Alu::Sub, _) => ins.isub(a, b),
            (Alu::Mul, _) if ty == I8X16 => self.multiply_bytes(a, b),
            (Alu::Mul, _) => ins.imul(a, b),
            (Alu::Div | Alu::Rem, _) => self.divide_by_anything(alu, elem, a, b),
            (Alu::MulHigh, true) if !ty.is_vector() => ins.smulhi(a, b),
            (Alu::MulHigh, false) if !ty.is_vector() => ins.umulhi(a, b),
            (Alu::MulHigh, _) => {
                let products = self.whole_products(is_signed, a, b).map(|product| {
                    let count = self.builder.ins().iconst(I32, 16);
                    self.builder.ins().sshr(product, count)
                });
                self.builder.ins().snarrow(products[0], products[1])
            }
            (Alu::Dot, _) => {
                let (a, b) = (self.reinterpret(a, I16X8), self.reinterpret(b, I16X8));
                let products = self.whole_products(true, a, b);
                self.builder.ins().iadd_pairwise(products[0], products[1])
            }
            (Alu::DotSigned, _) => {
                let (a, b) = (self.reinterpret(a, I8X16), self.reinterpret(b, I8X16));
                let pairs = self.whole_products(true, a, b).map(|products| {
                    let wide = self.widen(products, true);
                    self.builder.ins().iadd_pairwise(wide[0], wide[1])
                });
                self.builder.ins().iadd_pairwise(pairs[0], pairs[1])
            }
            (Alu::Average, _) => ins.avg_round(a, b),
            (Alu::Neg, _) => ins.ineg(a),
            (Alu::Abs, true) => ins.iabs(a),
            (Alu::Abs, false) => a,
            (Alu::Min | Alu::Max, _) if ty == I64X2 => {
                let less = ins.icmp(ordered(IntCC::SignedLessThan), a, b);
                if alu == Alu::Min { self.select(less, a, b) } else { self.select(less, b, a) }
            }
            (Alu::Min, true) => ins.smin(a, b),
            (Alu::Min, false) => ins.umin(a, b),
            (Alu::Max, true) => ins.smax(a, b),
            (Alu::Max, false) => ins.umax(a, b),
            (Alu::Not, _) if ty == I8 => ins.bxor_imm_u(a, 1),
            (Alu::Not, _) => ins.bnot(a),
            (Alu::And, _) => ins.band(a, b),
            (Alu::Or, _) => ins.bor(a, b),
            (Alu::Xor, _) => ins.bxor(a, b),
            (Alu::Shl, _) => ins.ishl(a, b),
            (Alu::Shr, true) => ins.sshr(a, b),
            (Alu::Shr, false) => ins.ushr(a, b),
            (Alu::CountOnes, _) => ins.popcnt(a),
            (Alu::LeadingZeros, _) => ins.clz(a),
            (Alu::SaturatingAdd, true) => ins.sadd_sat(a, b),
            (Alu::SaturatingAdd, false) => ins.uadd_sat(a, b),
            (Alu::SaturatingSub, true) => ins.ssub_sat(a, b),
            (Alu::SaturatingSub, false) => ins.usub_sat(a, b),
            (Alu::Lt, _) => ins.icmp(ordered(IntCC::SignedLessThan), a, b),
            (Alu::Le, _) => ins.icmp(ordered(IntCC::SignedLessThanOrEqual), a, b),
            (Alu::Eq, _) => ins.icmp(IntCC::Equal, a, b),
            (Alu::Ne, _) => ins.icmp(IntCC::NotEqual, a, b),
            _ => unreachable!("stage 18 leaves no `{}` on `{elem}`", alu.name()),
        }
    }

    /// The products of the low lanes and of the high ones, in lanes of twice the size.
    fn whole_products(&mut self, is_signed: bool, a: Value, b: Value) -> Parts {
        let (a, b) = (self.widen(a, is_signed), self.widen(b, is_signed));
        Parts::of(2, |part| self.builder.ins().imul(a[part], b[part]))
    }

    /// x86 multiplies no bytes, so the even and the odd ones go through 16-bit lanes.
    fn multiply_bytes(&mut self, a: Value, b: Value) -> Value {
        let (a, b) = (self.reinterpret(a, I16X8), self.reinterpret(b, I16X8));
        let (odd_a, odd_b) = (self.shift(a, -8), self.and_with(b, 0xff00));
        let (even, odd) = (self.builder.ins().imul(a, b), self.builder.ins().imul(odd_a, odd_b));
        let even = self.and_with(even, 0xff);
        let product = self.builder.ins().bor(even, odd);
        self.reinterpret(product, I8X16)
    }

    /// A scalar quotient or remainder, by a divisor that cannot trap.
    fn divide(&mut self, alu: Alu, elem: Elem, a: Value, b: Value) -> Value {
        match (alu, elem.is_signed()) {
            (Alu::Div, true) => self.builder.ins().sdiv(a, b),
            (Alu::Div, false) => self.builder.ins().udiv(a, b),
            (_, true) => self.builder.ins().srem(a, b),
            (_, false) => self.builder.ins().urem(a, b),
        }
    }

    /// Divides by 1 in place of 0 and -1. Their remainder is then right, and their quotient is `a * b`.
    fn divide_by_anything(&mut self, alu: Alu, elem: Elem, a: Value, b: Value) -> Value {
        debug_assert!(matches!(self.type_of(a), I32 | I64));
        let traps = if elem.is_signed() {
            let next = self.add_to(b, 1);
            self.compare_with(IntCC::UnsignedLessThan, next, 2)
        } else {
            self.compare_with(IntCC::Equal, b, 0)
        };
        let one = self.constant(self.type_of(b), 1);
        let divisor = self.select(traps, one, b);
        let result = self.divide(alu, elem, a, divisor);
        if alu == Alu::Rem {
            return result;
        }
        let product = self.builder.ins().imul(a, b);
        self.select(traps, product, result)
    }
}
