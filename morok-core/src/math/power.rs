//! Powers and roots.

use std::f64::consts::LOG2_E;

use super::exp::{self, exp_of_pair, split_ln_2};
use super::log::{decompose, ln_near_one};
use super::num::{Num, Operand, Rounded, two_to};
use super::pair::Pair;
use super::tables::{ATANH_TAIL, CBRT, POW_ATANH, POW_EXP2};
use crate::scalar::Elem;

/// Takes a power of eight out of `x`, then improves a guess at the root of the rest by Halley's method.
pub fn cbrt(x: Num<'_>) -> Num<'_> {
    let magnitude = x.abs();
    let (m, e) = decompose(magnitude);
    let third = Rounded::product(e, 1.0 / 3.0, x.bias());
    let rest = m * Rounded::new(third.value().mul_add(-3.0, e), x.bias()).power_of_two();
    let mut root = rest.poly(&CBRT);
    for _ in 0..x.by_width(1, 2) {
        // With an exact square, the root of a perfect cube comes out exactly.
        let short = root.upper_half();
        let quotient = rest / (short * short);
        root = short.mul_add((quotient - short) / short.mul_add(2.0, quotient), short);
    }
    let ordinary = magnitude.gt(0.0) & magnitude.lt(f64::INFINITY);
    ordinary.select((root * third.power_of_two()).times_sign_of(x), x)
}

/// Scales both sides by a power of two, so that the greater square neither overflows nor underflows.
pub fn hypot<'a>(x: Num<'a>, y: Num<'a>) -> Num<'a> {
    let (x, y) = (x.abs(), y.abs());
    let greater = x.at_least(y).at_least(two_to(1 - x.bias())).at_most(two_to(x.bias() - 1));
    let scale = greater.bits() & x.bits_of(f64::INFINITY);
    let inverse = (x.bits_of(two_to(x.bias())).like(scale) - scale).bits_to_float();
    let (a, b) = (x * inverse, y * inverse);
    let length = a.mul_add(a, b * b).sqrt() * scale.bits_to_float();
    (x.eq(f64::INFINITY) | y.eq(f64::INFINITY)).select(f64::INFINITY, length)
}

pub fn powf<'a>(x: Num<'a>, y: Num<'a>) -> Num<'a> {
    let base = x.abs();
    let (m, e) = decompose(base);
    // Beyond this, every power is even, and is 0, 1 or infinite.
    let power = y.within(two_to(70));
    let ordinary = if x.elem == Elem::F32 { pow_single(m, e, power) } else { pow_double(m, e, power) };

    let is_infinite = base.eq(f64::INFINITY);
    let extreme = (is_infinite ^ y.lt(0.0)).select(f64::INFINITY, 0.0.like(x));
    let is_fraction = power.trunc().ne(power);
    let ordinary = (x.lt(0.0) & is_fraction).select(f64::NAN, ordinary);
    let magnitude = (is_infinite | base.eq(0.0)).select(extreme, ordinary);
    let half = power * 0.5;
    let is_odd = half.trunc().ne(half) & !is_fraction;
    let signed = is_odd.select(magnitude.times_sign_of(x), magnitude);
    let result = (x.ne(x) | y.ne(y)).select(f64::NAN, signed);
    (x.eq(1.0) | y.eq(0.0)).select(1.0, result)
}

/// `(m 2^e)^y` for `f32`, computed in `f64` with short polynomials.
fn pow_single<'a>(m: Num<'a>, e: Num<'a>, y: Num<'a>) -> Num<'a> {
    let [f, e, y] = [m - 1.0, e, y].map(|value| value.cast(Elem::F64));
    let exponent = (ln_near_one(f, POW_ATANH.double).mul_add(LOG2_E, e) * y).within(200.0);
    let n = Rounded::new(exponent, y.bias());
    let r = exponent - n.value();
    (r.series(POW_EXP2.double).mul_add(r, 1.0) * n.power_of_two()).cast(Elem::F32)
}

/// `(m 2^e)^y` for `f64`. An error in the logarithm grows by up to 745, so that needs 11 more bits.
fn pow_double<'a>(m: Num<'a>, e: Num<'a>, y: Num<'a>) -> Num<'a> {
    let Pair { high, low } = ln_as_pair(m, e).times(y);
    // `low` is this large only where `high` is clamped too.
    let (n, fraction) = exp_of_pair(Pair { high: high.within(exp::limit(y)), low: low.within(1e-9) });
    n.scale(fraction)
}

/// `e ln(2) + 2s + 2s^3 (1/3 + s^2 P(s^2))` with `s = (m - 1) / (m + 1)`, to about 64 bits.
fn ln_as_pair<'a>(m: Num<'a>, e: Num<'a>) -> Pair<'a> {
    const THIRD: f64 = 1.0 / 3.0;
    let f = m - 1.0;
    let divisor = Pair::sum(2.0.like(f), f);
    let reciprocal = 1.0 / divisor.high;
    let s = f * reciprocal;
    let back = divisor.times(s);
    let s_low = (f - back.high - back.low) * reciprocal;

    let square = Pair::product(s, s);
    let z = square.high;
    let cube = square.times(s);
    let factor = Pair::sum(THIRD.like(z), z.mul_add(z.poly(&ATANH_TAIL), THIRD * two_to(-54)));
    let cubic = cube.times(factor.high);
    let atanh = Pair::sum(s, cubic.high);
    // The slope of atanh is 1 + z + z^2 + ...
    let drift = s_low.mul_add(z.mul_add(z, z), s_low);
    let atanh_low = cube.high.mul_add(factor.low, cubic.low) + drift + atanh.low;

    let (ln_2, ln_2_low) = split_ln_2(e);
    let total = Pair::sum(e * ln_2, atanh.high * 2.0);
    Pair::sum(total.high, e.mul_add(ln_2_low, atanh_low.mul_add(2.0, total.low)))
}
