//! The operations on elements that are not a single [`Alu`], each with `std`'s results.
//!
//! Operands have one shape or rank 0, and are not half floats.

use super::Builder;
use crate::graph::{NodeId, Size};
use crate::scalar::{Alu, Elem, Scalar};

/// Up to this exponent, repeated multiplication stays within 4 ULP.
const MAX_MULTIPLIED: i128 = 4;

/// Up to this exponent, multiplying in `f64` is quicker than `powf`.
const MAX_WIDENED: i128 = 256;

pub(super) const CLAMP_ORDER: &str = "the bounds of `clamp` are not in order: they are {0} and {1}";

impl Builder {
    /// An operation on `x` and a small constant of its type.
    pub fn with_number(&mut self, alu: Alu, x: NodeId, value: f64) -> NodeId {
        let value = self.number(self[x].elem, value);
        self.alu(alu, &[x, value])
    }

    /// Whether an integer is provably not negative.
    pub(super) fn is_natural(&mut self, x: NodeId) -> bool {
        let value = self.bounds.analyse(&self.function.graph, x).value;
        self.proves(Some(value), &[])
    }

    /// A quotient or a remainder. For integers, the call fails if the divisor is zero.
    pub fn divide(&mut self, alu: Alu, a: NodeId, b: NodeId) -> NodeId {
        let result = self.alu(alu, &[a, b]);
        if self[b].elem.is_float() || self.sketching {
            return result;
        }
        let divisor = self.bounds.analyse(&self.function.graph, b);
        if !divisor.range.contains(0) {
            return result;
        }
        let context = self.context();
        if self.proves(divisor.value.plus(-1), &context)
            || self.proves(divisor.value.gap_below(&Size::constant(0)), &context)
        {
            return result;
        }
        let ok = self.with_number(Alu::Ne, b, 0.0);
        self.check(result, ok, &[a], "integer division by zero: the dividend is {0}".to_owned())
    }

    /// A quotient of integers, rounded up.
    pub fn div_ceil(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let (quotient, rest) = (self.divide(Alu::Div, a, b), self.alu(Alu::Rem, &[a, b]));
        let zero = self.number(self[a].elem, 0.0);
        let [is_above, rises] = [rest, b].map(|x| self.alu(Alu::Lt, &[zero, x]));
        let (is_alike, is_inexact) =
            (self.compare(Alu::Eq, is_above, rises), self.alu(Alu::Ne, &[rest, zero]));
        let is_short = self.and(is_alike, is_inexact);
        let more = self.cast(is_short, self[a].elem);
        self.alu(Alu::Add, &[quotient, more])
    }

    /// A comparison of numbers or of `bool`s.
    pub fn compare(&mut self, alu: Alu, a: NodeId, b: NodeId) -> NodeId {
        if self[a].elem != Elem::Bool {
            return self.alu(alu, &[a, b]);
        }
        let (alu, a) = match alu {
            Alu::Ne => (Alu::Xor, a),
            Alu::Eq => (Alu::Xor, self.not(a)),
            Alu::Lt => (Alu::And, self.not(a)),
            _ => (Alu::Or, self.not(a)),
        };
        self.alu(alu, &[a, b])
    }

    /// A shift or a rotation by a count of any integer type.
    pub fn shift(&mut self, alu: Alu, x: NodeId, count: NodeId) -> NodeId {
        let count = self.cast(count, self[x].elem);
        self.alu(alu, &[x, count])
    }

    /// `1 / x`.
    pub fn recip(&mut self, x: NodeId) -> NodeId {
        let one = self.number(self[x].elem, 1.0);
        self.alu(Alu::Div, &[one, x])
    }

    /// `x`, or 0 if it is negative. NaN stays.
    pub fn relu(&mut self, x: NodeId) -> NodeId {
        self.with_number(if self[x].elem.is_float() { Alu::Maximum } else { Alu::Max }, x, 0.0)
    }

    /// `x.clamp(low, high)`. Where `std` panics, the call fails.
    pub fn clamp(&mut self, x: NodeId, low: NodeId, high: NodeId) -> NodeId {
        let mut result = x;
        if self[x].elem.is_float() {
            let is_low = self.alu(Alu::Lt, &[result, low]);
            result = self.alu(Alu::Select, &[is_low, low, result]);
            let is_high = self.alu(Alu::Lt, &[high, result]);
            result = self.alu(Alu::Select, &[is_high, high, result]);
        } else {
            result = self.alu(Alu::Max, &[result, low]);
            result = self.alu(Alu::Min, &[result, high]);
        }
        self.check_order(result, [low, high], &[low, high], CLAMP_ORDER.to_owned())
    }

    /// A float to an integer power.
    pub fn powi(&mut self, x: NodeId, exponent: NodeId) -> NodeId {
        let elem = self[x].elem;
        let wide = self.cast(x, Elem::F64);
        let power = match self.as_constant(exponent).map(Scalar::as_int) {
            Some(n @ 0..=MAX_MULTIPLIED) => self.pow_constant(x, n.unsigned_abs(), Self::product),
            Some(-1) => self.recip(x),
            Some(n) if elem == Elem::F32 && n.abs() <= MAX_WIDENED => {
                let power = self.pow_constant(wide, n.unsigned_abs(), Self::product);
                if n < 0 { self.recip(power) } else { power }
            }
            _ => {
                let exponent = self.cast(exponent, Elem::F64);
                self.alu(Alu::Powf, &[wide, exponent])
            }
        };
        self.cast(power, elem)
    }

    /// An integer to the power of a `u32`, wrapping.
    pub fn pow(&mut self, x: NodeId, exponent: NodeId) -> NodeId {
        if let Some(n) = self.as_constant(exponent) {
            return self.pow_constant(x, n.bits.into(), Self::product);
        }
        let greatest = self.bounds.analyse(&self.function.graph, exponent).range.high.max(1);
        let (mut power, mut square) = (self.number(self[x].elem, 1.0), x);
        for bit in 0..=greatest.ilog2() {
            let masked = self.with_number(Alu::And, exponent, f64::from(1u32 << bit));
            let is_set = self.with_number(Alu::Ne, masked, 0.0);
            let product = self.alu(Alu::Mul, &[power, square]);
            power = self.alu(Alu::Select, &[is_set, product, power]);
            square = self.alu(Alu::Mul, &[square, square]);
        }
        power
    }

    fn product(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.alu(Alu::Mul, &[a, b])
    }

    pub(super) fn pow_constant(
        &mut self,
        x: NodeId,
        exponent: u128,
        product: fn(&mut Self, NodeId, NodeId) -> NodeId,
    ) -> NodeId {
        let Some(top) = exponent.checked_ilog2() else {
            let one = self.number(self[x].elem, 1.0);
            return self.broadcast(one, &self[x].shape.clone());
        };
        (0..top).rev().fold(x, |power, bit| {
            let square = product(self, power, power);
            if exponent >> bit & 1 == 1 { product(self, square, x) } else { square }
        })
    }
}
