//! Logarithms. All write `x = m 2^e` with `m` near 1, and use `ln(m) = 2 atanh((m - 1) / (m + 1))`.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_E};

use super::num::{Num, Operand, Table, two_to};
use super::tables::{ATANH, LOG10_2_DOUBLE, LOG10_2_SINGLE};
use crate::scalar::Elem;

/// `m` from `sqrt(1/2)` to `sqrt(2)`, and `e` as a float, for a positive finite `x`. For any other `x` they
/// are finite, and `m` is in that range.
pub fn decompose(x: Num<'_>) -> (Num<'_>, Num<'_>) {
    let shift = x.fraction_bits();
    // The bits that a subnormal would have if the exponent field could be negative.
    let extended = (x * two_to(shift)).bits() - (shift << shift);
    decompose_bits(x.lt(two_to(1 - x.bias())).select(extended, x.bits()))
}

fn decompose_bits(bits: Num<'_>) -> (Num<'_>, Num<'_>) {
    let (shift, least) = (bits.fraction_bits(), bits.bits_of(FRAC_1_SQRT_2));
    let (offset, exponent) = if bits.elem == Elem::U32 {
        let offset = bits - least;
        (offset, (offset.bitcast(Elem::I32) >> shift).cast(Elem::F32))
    } else {
        // Signed shifts and conversions of 64 bits are slow, so the exponent is kept 2048 too high and put
        // in the low bits of a float.
        let offset = bits - (least | i64::MIN);
        let shifted = ((offset >> shift) | bits.bits_of(two_to(shift))).bits_to_float();
        (offset, shifted - (two_to(shift) + 2048.0))
    };
    (((offset & ((1 << shift) - 1)) + least).bits_to_float(), exponent)
}

/// `ln(1 + f)`, where `atanh` holds the series that covers `s = f / (2 + f)`.
///
/// It is `2s + 2s^3 P(s^2)`, and `2s = f - sf`, so the leading term is exact.
pub fn ln_near_one<'a>(f: Num<'a>, atanh: &[f64]) -> Num<'a> {
    let minus_s = f / (-2.0 - f);
    let square = minus_s * minus_s;
    let scaled: Vec<_> = atanh.iter().map(|c| -2.0 * c).collect();
    minus_s.mul_add(square.mul_add(square.series(&scaled), f), f)
}

/// `ln(1 + f)` with the polynomial of a table.
pub fn ln_by_table<'a>(f: Num<'a>, atanh: &Table) -> Num<'a> {
    ln_near_one(f, f.coefficients(atanh))
}

/// A logarithm, given how to combine `ln(m)` and `e`.
fn logarithm<'a>(x: Num<'a>, combine: impl FnOnce(Num<'a>, Num<'a>) -> Num<'a>) -> Num<'a> {
    let (m, e) = decompose(x);
    with_special_values(x, combine(ln_by_table(m - 1.0, &ATANH), e))
}

/// `usual` where `x` is positive and finite, else the logarithm of `x`.
fn with_special_values<'a>(x: Num<'a>, usual: Num<'a>) -> Num<'a> {
    let mut floor = f64::NEG_INFINITY.like(x);
    if !x.fast_math() {
        floor = x.lt(0.0).select(f64::NAN, floor);
    }
    x.le(0.0).select(floor, x.lt(f64::INFINITY).select(usual, x))
}

pub fn ln(x: Num<'_>) -> Num<'_> {
    logarithm(x, |ln_m, e| e.mul_add(LN_2, ln_m))
}

pub fn log2(x: Num<'_>) -> Num<'_> {
    logarithm(x, |ln_m, e| ln_m.mul_add(LOG2_E, e))
}

/// Two pieces of `log10(2)` make the result exact at the powers of ten.
pub fn log10(x: Num<'_>) -> Num<'_> {
    let log10_2 = x.by_width(LOG10_2_SINGLE, LOG10_2_DOUBLE);
    logarithm(x, |ln_m, e| e.mul_add(log10_2[0], ln_m.mul_add(LOG10_E, e * log10_2[1])))
}

/// The logarithm of the rounded `1 + x`, corrected to first order for what the rounding lost.
pub fn ln_1p(x: Num<'_>) -> Num<'_> {
    let sum = x + 1.0;
    let (m, e) = decompose_bits(sum.bits());
    let lost = (x - (sum - 1.0)) / sum;
    let result = with_special_values(sum, e.mul_add(LN_2, ln_by_table(m - 1.0, &ATANH) + lost));
    x.eq(0.0).select(x, result)
}
