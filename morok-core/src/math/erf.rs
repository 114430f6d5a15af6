//! The error function and its complement.

use super::exp::exp_of_pair;
use super::num::Num;
use super::pair::Pair;
use super::tables::{ERF, ERF_STRETCH, ERFC};
use crate::scalar::Elem;

pub fn erf(x: Num<'_>) -> Num<'_> {
    if x.elem == Elem::F32 {
        // `w / sqrt(1 + w^2)` has the shape of erf, and forgives errors in `w` as it levels off. So one
        // short polynomial covers the whole range.
        let x = x.within(4.5);
        let w = x.mul_add((x * x).poly(&ERF_STRETCH), x);
        return w / w.mul_add(w, 1.0).sqrt();
    }
    let magnitude = x.abs();
    let large = (1.0 - upper_tail(magnitude.at_most(6.0))).times_sign_of(x);
    magnitude.lt(1.0).select(x.mul_add((x * x).poly(&ERF), x), large)
}

pub fn erfc(x: Num<'_>) -> Num<'_> {
    let tail = upper_tail(x.abs().at_most(x.by_width(10.1, 27.3)));
    x.lt(0.0).select(2.0 - tail, tail)
}

/// `erfc(a)`, from 0 to where it rounds to 0. It is `exp(-a^2)` over a nearly straight line.
fn upper_tail(a: Num<'_>) -> Num<'_> {
    let (n, gaussian) = exp_of_pair(Pair::product(a, -a));
    let bend = ((a - 3.0) / (a + 3.0)).poly(&ERFC);
    n.scale(gaussian / a.mul_add(2.0, a.mul_add(bend, 1.0)))
}
