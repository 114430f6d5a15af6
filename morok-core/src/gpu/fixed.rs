//! Sums of `f64` as integers, which are the same in any order.
//!
//! Each term is rounded to 60 bits below the greatest, which loses less than an addition of floats would. Those bits are
//! cut into digits, and each digit has an `i64` with room for the sum of all the terms'. If some term is not finite, the
//! first two digits instead count the terms that are not below infinity, and those that are not above its negative.

use crate::ir::{DType, Id, Ir, Op};
use crate::scalar::{Alu, Elem, Scalar};

const BITS: i64 = 60;
/// No scatter lives to add 2 to the power of this many terms to one place.
const MOST_TERM_BITS: f64 = 52.0;
const FRACTION: i64 = 52;
const BIAS: i64 = 1023;
/// The exponent of the infinities and of NaN.
const SPECIAL: i64 = 2047;
const WHOLE: DType = DType::value(Elem::I64);
const FLOAT: DType = DType::value(Elem::F64);

pub(super) struct Fixed {
    pub digits: i64,
    /// The bits of each.
    width: i64,
}

fn float(ir: &mut Ir, value: f64) -> Id {
    ir.constant(Scalar::float(Elem::F64, value))
}

/// `x * 2^power`, in two steps, since the factor may be beyond the range of floats.
fn scaled(ir: &mut Ir, x: Id, power: Id) -> Id {
    let half = ir.with_integer(Alu::Shr, power, 1);
    [half, ir.sub(power, half)].into_iter().fold(x, |x, power| {
        let exponent = ir.add(power, BIAS);
        let exponent = ir.cast(exponent, WHOLE);
        let bits = ir.with_integer(Alu::Shl, exponent, FRACTION);
        let factor = ir.node(Op::Bitcast, FLOAT, &[bits]);
        ir.mul(x, factor)
    })
}

/// The power of two that is the unit of the terms whose greatest exponent is this.
fn unit(ir: &mut Ir, exponent: Id) -> Id {
    ir.sub(exponent, BIAS - 1 + BITS)
}

impl Fixed {
    /// The form for at most this many terms.
    pub fn for_terms(most: f64) -> Self {
        let width = (62 - most.log2().ceil().clamp(0.0, MOST_TERM_BITS) as i64).min(BITS / 2);
        Self { digits: (BITS + width - 1) / width, width }
    }

    /// The biased exponent of a term, as an `i32`.
    pub fn exponent(ir: &mut Ir, term: Id) -> Id {
        let bits = ir.node(Op::Bitcast, WHOLE, &[term]);
        let high = ir.with_integer(Alu::Shr, bits, FRACTION);
        let exponent = ir.with_integer(Alu::And, high, SPECIAL);
        ir.cast(exponent, DType::value(Elem::I32))
    }

    /// A digit of a term, counted from the lowest, given the greatest exponent. Only the highest has a sign.
    pub fn digit(&self, ir: &mut Ir, term: Id, exponent: Id, which: Id) -> Id {
        let unit = unit(ir, exponent);
        let power = ir.sub(0, unit);
        let whole = scaled(ir, term, power);
        let whole = ir.alu(Alu::RoundTiesEven, &[whole]);
        let (whole, is_special) = (ir.cast(whole, WHOLE), ir.eq(exponent, SPECIAL));
        let [high, low] = [f64::INFINITY, f64::NEG_INFINITY].map(|value| float(ir, value));
        let (is_tame, mut chosen) = ([ir.lt(term, high), ir.lt(low, term)], None);
        for number in (0..self.digits).rev() {
            let mut digit = ir.with_integer(Alu::Shr, whole, number * self.width);
            if chosen.is_some() {
                digit = ir.with_integer(Alu::And, digit, (1 << self.width) - 1);
            }
            let is_wild = ir.not(is_tame[number as usize % 2]);
            let count = ir.cast(is_wild, WHOLE);
            let (digit, is_it) = (ir.select(is_special, count, digit), ir.eq(which, number));
            chosen = Some(chosen.map_or(digit, |higher| ir.select(is_it, digit, higher)));
        }
        chosen.expect("there are digits")
    }

    /// The sum, given that of each digit and the greatest exponent.
    pub fn value(&self, ir: &mut Ir, digits: &[Id], exponent: Id) -> Id {
        let [zero, base, high, low] = [0.0, (1i64 << self.width) as f64, f64::INFINITY, f64::NEG_INFINITY]
            .map(|value| float(ir, value));
        let whole = digits.iter().rev().fold(zero, |whole, &digit| {
            let digit = ir.cast(digit, FLOAT);
            ir.affine(whole, base, digit)
        });
        let (unit, is_special) = (unit(ir, exponent), ir.eq(exponent, SPECIAL));
        let [above, below] = [(digits[0], high), (digits[1], low)].map(|(count, infinity)| {
            let is_met = ir.lt(0, count);
            ir.select(is_met, infinity, zero)
        });
        let (special, finite) = (ir.add(above, below), scaled(ir, whole, unit));
        ir.select(is_special, special, finite)
    }
}
