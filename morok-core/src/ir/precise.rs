//! Accumulators that hold more than their type does: the digits of a long sum, and the range of a product.

use super::reduction::Slot;
use super::{DType, Id, Ir, Op};
use crate::math;
use crate::scalar::{Alu, Elem, Reducer};

/// A way to hold one accumulator.
#[derive(Clone, Copy)]
enum Form {
    Plain,
    /// A sum of `f32` as an `f64`.
    Widened,
    /// A sum of `f64`, and its error.
    Compensated,
}

/// Accumulators in which every sum of floats has twice its precision, so that no number of terms makes it drift.
pub struct Precise {
    /// What to reduce with.
    pub slots: Vec<Slot>,
    /// The terms for those.
    pub terms: Vec<Id>,
    forms: Vec<Form>,
}

impl Precise {
    /// The accumulators that take the place of some plain ones.
    pub fn new(ir: &mut Ir, slots: &[Slot], terms: &[Id]) -> Self {
        let mut precise = Self { slots: Vec::new(), terms: Vec::new(), forms: Vec::new() };
        for (at, &term) in terms.iter().enumerate() {
            let form = match ir[term].dtype.elem() {
                _ if !drifts(ir, slots, terms, at) => Form::Plain,
                Elem::F64 => Form::Compensated,
                _ => Form::Widened,
            };
            precise.forms.push(form);
            precise.slots.push(slots[at]);
            precise.terms.push(if let Form::Widened = form {
                ir.cast(term, DType::value(Elem::F64))
            } else {
                term
            });
            if let Form::Compensated = form {
                precise.slots.push(Slot::Error);
                precise.terms.push(ir.zero(ir[term].dtype));
            }
        }
        precise
    }

    /// The results of the plain accumulators, given those of these.
    pub fn rounded(&self, ir: &mut Ir, results: &[Id]) -> Vec<Id> {
        let mut results = results.iter().copied();
        let mut next = || results.next().expect("each accumulator has a result");
        let round = |form: &Form| match form {
            Form::Plain => next(),
            Form::Widened => ir.cast(next(), DType::value(Elem::F32)),
            Form::Compensated => math::corrected(next(), next(), |alu, operands| ir.alu(alu, operands)),
        };
        self.forms.iter().map(round).collect()
    }
}

/// Whether an accumulator is a sum of floats with nothing to make up for its roundings.
fn drifts(ir: &Ir, slots: &[Slot], terms: &[Id], at: usize) -> bool {
    slots[at] == Slot::Value(Reducer::Sum)
        && ir[terms[at]].dtype.is_float()
        && slots.get(at + 1) != Some(&Slot::Error)
}

/// The layout of an `f32` or an `f64`.
struct Format {
    /// The integer of its size.
    bits: DType,
    fraction: i64,
    bias: i64,
}

impl Format {
    fn of(float: DType) -> Self {
        match float.elem() {
            Elem::F64 => Self { bits: DType::value(Elem::I64), fraction: 52, bias: 1023 },
            _ => Self { bits: DType::value(Elem::I32), fraction: 23, bias: 127 },
        }
    }
}

impl Ir {
    /// Whether a reduction has a sum whose error would grow with its length.
    pub fn drifts(&self, reduce: Id) -> bool {
        let slots = self.slots(reduce);
        (0..slots.len()).any(|at| drifts(self, &slots, self.body(reduce), at))
    }

    /// A scalar float as the terms of a product and of its [`Slot::Exponent`], which has the type `wide`.
    pub fn without_exponent(&mut self, x: Id, wide: DType) -> [Id; 2] {
        let Format { bits, fraction, bias } = Format::of(self[x].dtype);
        let [zero, least_normal, lift, infinity] =
            [0.0, 2f64.powi(1 - bias as i32), 2f64.powi(fraction as i32), f64::INFINITY]
                .map(|value| self.float_like(x, value));
        let magnitude = self.alu(Alu::Abs, &[x]);
        let (is_subnormal, lifted) = (self.lt(magnitude, least_normal), self.mul(x, lift));
        let normal = self.select(is_subnormal, lifted, x);
        let normal = self.lanewise(Op::Bitcast, bits, &[normal]);

        let field = self.with_integer(Alu::Shr, normal, fraction);
        let field = self.with_integer(Alu::And, field, 2 * bias + 1);
        let (usual, lowered) = (self.sub(field, bias), self.sub(field, bias + fraction));
        let exponent = self.select(is_subnormal, lowered, usual);

        let digits = self.with_integer(Alu::And, normal, !((2 * bias + 1) << fraction));
        let digits = self.or(digits, bias << fraction);
        let digits = self.lanewise(Op::Bitcast, self[x].dtype, &[digits]);
        let (is_not_zero, is_finite) = (self.lt(zero, magnitude), self.lt(magnitude, infinity));
        let is_ordinary = self.and(is_not_zero, is_finite);
        [self.select(is_ordinary, digits, x), self.cast(exponent, wide)]
    }

    /// A product of two floats in `1..2`, brought back there, and whether that took a halving.
    pub(super) fn below_two(&mut self, product: Id) -> (Id, Id) {
        let [two, half] = [2.0, 0.5].map(|value| self.float_like(product, value));
        let magnitude = self.alu(Alu::Abs, &[product]);
        let (is_over, halved) = (self.le(two, magnitude), self.mul(product, half));
        (self.select(is_over, halved, product), is_over)
    }

    /// The scalar float that a product and its [`Slot::Exponent`] stand for. It scales in two steps, of which only the
    /// second can overflow or round.
    pub fn with_exponent(&mut self, digits: Id, exponent: Id) -> Id {
        let Format { bits, fraction, bias } = Format::of(self[digits].dtype);
        let exponent = self.clamp(exponent, 2 - 2 * bias, 2 * bias);
        let exponent = self.cast(exponent, bits);
        let half = self.with_integer(Alu::Shr, exponent, 1);
        [half, self.sub(exponent, half)].into_iter().fold(digits, |value, step| {
            let field = self.add(step, bias);
            let power = self.with_integer(Alu::Shl, field, fraction);
            let power = self.lanewise(Op::Bitcast, self[digits].dtype, &[power]);
            self.mul(value, power)
        })
    }
}
