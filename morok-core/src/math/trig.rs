//! Trigonometric functions and their inverses.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, PI};

use super::num::{Num, Operand, Rounded, two_to};
use super::tables::{self, ASIN, ATAN, COS, SIN, TAN};
use crate::scalar::{Alu, Elem};

/// `|x| = turns * pi / 2 + r`, with `|r|` at most a little over `pi / 4`.
struct Reduced<'a> {
    /// An unsigned integer, of which only the low bits mean anything.
    turns: Num<'a>,
    r: Num<'a>,
    /// Where `x` is too large for this reduction.
    is_huge: Num<'a>,
}

impl<'a> Reduced<'a> {
    /// Subtracts `pi / 2` in pieces. Every step that cancels is exact, because it is fused or its piece is
    /// short, so `r` keeps its relative accuracy next to a multiple of `pi / 2`.
    fn new(x: Num<'a>, extra_turns: i64) -> Self {
        let magnitude = x.abs();
        let turns = Rounded::product(magnitude, FRAC_2_PI, extra_turns);
        let (elem, pieces, limit) = match (x.elem, x.has_fma()) {
            (Elem::F32, true) => (Elem::F32, tables::HALF_PI_SINGLE, 16),
            (Elem::F32, false) => (Elem::F64, tables::HALF_PI_SINGLE_UNFUSED, 16),
            (_, true) => (Elem::F64, tables::HALF_PI_DOUBLE, 40),
            (_, false) => (Elem::F64, tables::HALF_PI_DOUBLE_UNFUSED, 20),
        };
        let n = turns.value().cast(elem);
        let r = pieces.iter().fold(magnitude.cast(elem), |rest, piece| n.mul_add(-piece, rest));
        Self { turns: turns.low_bits(), r: r.cast(x.elem), is_huge: magnitude.gt(two_to(limit)) }
    }

    fn is_odd(&self) -> Num<'a> {
        // Comparing floats is quick at either width, unlike comparing 64-bit integers.
        ((self.turns & 1) << self.r.fraction_bits()).bits_to_float().gt(0.0)
    }

    /// `sin(turns * pi / 2 + r)`.
    fn sine(&self) -> Num<'a> {
        let square = self.r * self.r;
        let value = self.is_odd().select(square.poly(&COS).mul_add(square, 1.0), self.r.odd_series(&SIN));
        value.times_sign_of(self.turns << (i64::from(value.elem.bits()) - 2))
    }
}

pub fn sin(x: Num<'_>) -> Num<'_> {
    let reduced = Reduced::new(x, 0);
    reduced.sine().times_sign_of(x).patch(reduced.is_huge, Alu::Sin, x)
}

pub fn cos(x: Num<'_>) -> Num<'_> {
    let reduced = Reduced::new(x, 1);
    reduced.sine().patch(reduced.is_huge, Alu::Cos, x)
}

pub fn tan(x: Num<'_>) -> Num<'_> {
    let reduced = Reduced::new(x, 0);
    let tangent = reduced.r.odd_series(&TAN);
    reduced.is_odd().select(-1.0 / tangent, tangent).times_sign_of(x).patch(reduced.is_huge, Alu::Tan, x)
}

/// Whether `|x| > 1/2`, and an angle: there `acos(|x|) / 2`, elsewhere `asin(|x|)`.
fn small_arcsine(x: Num<'_>) -> (Num<'_>, Num<'_>) {
    let magnitude = x.abs();
    let is_large = magnitude.gt(0.5);
    let square = is_large.select(magnitude.mul_add(-0.5, 0.5), x * x);
    let sine = is_large.select(square.sqrt(), magnitude);
    (is_large, (sine * square).mul_add(square.poly(&ASIN), sine))
}

pub fn asin(x: Num<'_>) -> Num<'_> {
    let (is_large, angle) = small_arcsine(x);
    is_large.select(angle.mul_add(-2.0, FRAC_PI_2), angle).times_sign_of(x)
}

pub fn acos(x: Num<'_>) -> Num<'_> {
    let (is_large, angle) = small_arcsine(x);
    let signed = angle.times_sign_of(x);
    is_large.select(signed.mul_add(2.0, x.lt(0.0).select(PI, 0.0.like(x))), FRAC_PI_2 - signed)
}

/// The angle in the first quadrant whose tangent is `ratio`, or its cotangent where `is_steep` holds.
fn first_quadrant<'a>(ratio: Num<'a>, is_steep: Num<'a>) -> Num<'a> {
    let angle = ratio.odd_series(&ATAN);
    is_steep.select(FRAC_PI_2 - angle, angle)
}

pub fn atan(x: Num<'_>) -> Num<'_> {
    let magnitude = x.abs();
    first_quadrant(magnitude.at_most(1.0 / magnitude), magnitude.gt(1.0)).times_sign_of(x)
}

pub fn atan2<'a>(y: Num<'a>, x: Num<'a>) -> Num<'a> {
    let (rise, run) = (y.abs(), x.abs());
    let ratio = rise.at_most(run) / run.at_least(rise);
    // Two zeros lie on the axis and two infinities on the diagonal.
    let ratio = rise.eq(run).select(run.gt(0.0).select(1.0, run), ratio);
    let angle = first_quadrant(ratio, run.lt(rise));
    1.0.like(x).times_sign_of(x).lt(0.0).select(PI - angle, angle).times_sign_of(y)
}
