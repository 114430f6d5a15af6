//! Exponentials and hyperbolic functions. All write `x = n ln(2) + r` and approximate `exp(r)`.

use std::f64::consts::{LN_2, LOG2_E};

use super::num::{Num, Operand, Rounded, two_to};
use super::pair::Pair;
use super::tables::{EXP, EXP_M1, EXP2, LN_2_DOUBLE, LN_2_SINGLE};

/// `ln(2)` as a part whose product with any exponent is exact, and the rest.
pub fn split_ln_2(x: Num<'_>) -> (f64, f64) {
    let pieces = x.by_width(LN_2_SINGLE, LN_2_DOUBLE);
    (pieces[0], pieces[1])
}

/// The greatest argument whose `n` [`Rounded::scale`] can take. It is far beyond overflow.
pub fn limit(x: Num<'_>) -> f64 {
    (2 * x.bias()) as f64 * LN_2
}

/// `n`, with this offset, and `r`.
fn reduce(x: Num<'_>, offset: i64) -> (Rounded<'_>, Num<'_>) {
    let rounded = Rounded::product(x, LOG2_E, offset);
    let n = rounded.value();
    if x.fast_math() {
        return (rounded, n.mul_add(-LN_2, x));
    }
    let (high, low) = split_ln_2(x);
    (rounded, n.mul_add(-low, n.mul_add(-high, x)))
}

pub fn exp(x: Num<'_>) -> Num<'_> {
    let (n, r) = reduce(x.within(limit(x)), 2 * x.bias());
    n.scale(r.poly(&EXP).mul_add(r, 1.0))
}

pub fn exp2(x: Num<'_>) -> Num<'_> {
    let x = x.within((2 * x.bias()) as f64);
    let n = Rounded::new(x, 2 * x.bias());
    let r = x - n.value();
    n.scale(r.poly(&EXP2).mul_add(r, 1.0))
}

/// `n` and `exp(r)`, for [`Rounded::scale`], of an argument within [`limit`]. Nearly all of the error is the
/// last rounding, so a result that is a float comes out exactly.
pub fn exp_of_pair(x: Pair<'_>) -> (Rounded<'_>, Num<'_>) {
    let rounded = Rounded::product(x.high, LOG2_E, 2 * x.high.bias());
    let n = rounded.value();
    let (high, low) = split_ln_2(n);
    let (exact, correction) = (n.mul_add(-high, x.high), n.mul_add(-low, x.low));
    let r = exact + correction;
    let linear = Pair::sum(1.0.like(r), exact);
    (rounded, linear.high + (r * r).mul_add(r.poly(&EXP_M1), linear.low + correction))
}

/// `2^n / 4` and `exp(r) - 1`. A quarter of the exponential is finite wherever `cosh` is.
fn quarter_exp(x: Num<'_>) -> (Num<'_>, Num<'_>) {
    let (n, r) = reduce(x.at_most((x.bias() as f64 + 2.4) * LN_2), x.bias() - 2);
    (n.power_of_two(), (r * r).mul_add(r.poly(&EXP_M1), r))
}

/// `(exp(x) - 1) / 4`.
fn quarter_exp_m1(x: Num<'_>) -> Num<'_> {
    let (scale, excess) = quarter_exp(x);
    scale.mul_add(excess, scale - 0.25)
}

/// Whether `x * x` is lost beside `x`, given `|x|`.
fn is_tiny(magnitude: Num<'_>) -> Num<'_> {
    magnitude.lt(two_to(-magnitude.fraction_bits() - 2))
}

pub fn exp_m1(x: Num<'_>) -> Num<'_> {
    is_tiny(x.abs()).select(x, quarter_exp_m1(x.at_least(-40.0)) * 4.0)
}

/// With `e = exp(|x|) - 1`, it is `(e + e / (e + 1)) / 2`, in which nothing cancels.
pub fn sinh(x: Num<'_>) -> Num<'_> {
    let magnitude = x.abs();
    let quarter = quarter_exp_m1(magnitude);
    let result = quarter.mul_add(2.0, quarter / (quarter + 0.25) * 0.5);
    is_tiny(magnitude).select(x, result.times_sign_of(x))
}

pub fn cosh(x: Num<'_>) -> Num<'_> {
    let (scale, excess) = quarter_exp(x.abs());
    let quarter = scale.mul_add(excess, scale);
    quarter.mul_add(2.0, 0.125 / quarter)
}

/// With `h = (exp(2|x|) - 1) / 2`, it is `h / (h + 1)`. The factors of two are folded into the constants.
pub fn tanh(x: Num<'_>) -> Num<'_> {
    let magnitude = x.abs().at_most(x.by_width(10.0, 20.0));
    let n = Rounded::product(magnitude, 2.0 * LOG2_E, x.bias());
    // One piece of ln(2) is enough: the result flattens faster than this error grows.
    let r = n.value().mul_add(-0.5 * LN_2, magnitude);
    let doubled: Vec<_> = x.coefficients(&EXP_M1).iter().zip(1..).map(|(c, k)| c * two_to(k)).collect();
    let scale = n.power_of_two();
    let half = scale.mul_add((r * r).mul_add(r.series(&doubled), r), scale.mul_add(0.5, -0.5));
    (half / (half + 1.0)).times_sign_of(x)
}
