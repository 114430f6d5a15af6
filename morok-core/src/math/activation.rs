//! Activation functions. Their bound is relative or absolute, which leaves room for shorter formulas.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, LOG2_E, SQRT_2};

use super::erf::erfc;
use super::exp::exp;
use super::log::ln_by_table;
use super::num::{Num, Operand, Rounded};
use super::tables::{ATANH_WIDE, GELU, LOGISTIC};
use crate::scalar::Elem;

/// `1 + exp(-x P(x^2))` for a polynomial that makes it fall as `x` rises, and `x` raised to where that
/// becomes infinite. The second over the first is therefore a zero, not NaN, at minus infinity.
fn logistic<'a>(x: Num<'a>, polynomial: &[f64]) -> (Num<'a>, Num<'a>) {
    let slope: Vec<_> = polynomial.iter().map(|c| -LOG2_E * c).collect();
    // Clamping `x` bounds the exponent too: at one end it makes the power of two infinite, and at the other
    // it is lost beside the 1.
    let raised = x.at_least(-reach(&slope, x.bias() + 1));
    let x = raised.at_most(reach(&slope, x.fraction_bits() + 4));
    let slope = if let [constant] = slope[..] { constant.like(x) } else { (x * x).series(&slope) };
    let n = Rounded::product(x, slope, x.bias());
    let r = x.mul_add(slope, n.negated());
    (r.poly(&LOGISTIC).mul_add(r, 1.0).mul_add(n.power_of_two(), 1.0), raised)
}

/// The positive `x` at which `x P(x^2)` has fallen to `-depth`, by bisection.
fn reach(slope: &[f64], depth: i64) -> f64 {
    let (mut x, mut step) = (0.0, 512.0);
    while step > 1e-5 {
        let next = x + step;
        if next * slope.iter().rfold(0.0, |sum, c| sum * next * next + c) > -depth as f64 {
            x = next;
        }
        step /= 2.0;
    }
    x
}

/// `x sigmoid(x P(x^2))`.
fn gated<'a>(x: Num<'a>, polynomial: &[f64]) -> Num<'a> {
    let (divisor, raised) = logistic(x, polynomial);
    raised / divisor
}

pub fn sigmoid(x: Num<'_>) -> Num<'_> {
    1.0 / logistic(x, &[1.0]).0
}

pub fn silu(x: Num<'_>) -> Num<'_> {
    gated(x, &[1.0])
}

/// `(1 + tanh(u)) / 2` is `sigmoid(2u)`.
pub fn gelu_tanh(x: Num<'_>) -> Num<'_> {
    const SCALE: f64 = SQRT_2 * FRAC_2_SQRT_PI;
    gated(x, &[SCALE, SCALE * 0.044715])
}

pub fn gelu(x: Num<'_>) -> Num<'_> {
    if x.elem == Elem::F32 {
        return gated(x, x.coefficients(&GELU));
    }
    x.at_least(-40.0) * 0.5 * erfc(x * -FRAC_1_SQRT_2)
}

pub fn softplus(x: Num<'_>) -> Num<'_> {
    x.at_least(0.0) + ln_by_table(exp(-x.abs()), &ATANH_WIDE)
}
