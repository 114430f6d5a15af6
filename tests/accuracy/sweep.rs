//! The worst error over every `f32`.
//!
//! Calling the reference 2^32 times takes minutes for each function. But over a run of neighbouring floats the
//! reference is a cubic, to a thousandth of a unit, and that is enough to see that none of their results beats
//! the worst so far. Any run that might is split, until its results are measured one by one.

use crate::functions::{Function, Promise};
use crate::measure::{Float, Worst, unit};

/// The length of a whole run. It is a power of two, so the floats in a run are evenly spaced.
const RUN: usize = 4096;
const PARTS: usize = 16;

/// Raises `worst` to the worst error of a function of one argument.
pub fn every_f32(function: &Function, mut worst: Worst) -> Worst {
    let (mut xs, mut results) = ([0.0; RUN], [0.0; RUN]);
    for first in (0..=u32::MAX).step_by(RUN) {
        for (i, x) in xs.iter_mut().enumerate() {
            *x = f32::from_bits(first + i as u32);
        }
        (function.single)(&xs, &xs, &mut results);
        search(function, &xs, &results, &mut worst);
    }
    worst
}

fn search(function: &Function, xs: &[f32], results: &[f32], worst: &mut Worst) {
    if xs.len() <= PARTS {
        for (&x, &got) in xs.iter().zip(results) {
            worst.record(function, x, 1.0, got);
        }
    } else if !is_no_worse(function, xs, results, worst.error) {
        let part = xs.len() / PARTS;
        for (xs, results) in xs.chunks(part).zip(results.chunks(part)) {
            search(function, xs, results, worst);
        }
    }
}

/// Whether every result of a run is seen to be within `error`.
fn is_no_worse(function: &Function, xs: &[f32], results: &[f32], error: f64) -> bool {
    // The first four points fix the cubic and the others test it. Uneven steps keep a sine from aliasing.
    let n = xs.len();
    let points = [0, n / 4 + 1, 3 * n / 4, n - 1, n / 9, n / 2, 9 * n / 10];
    let values = points.map(|i| (function.plain)(xs[i].into(), 1.0));
    let first = values[0] as f32;
    if !first.is_finite() {
        let is_same = |value: f32| (value == first) | (value.is_nan() & first.is_nan());
        return values.iter().all(|&v| is_same(v as f32))
            && results.iter().fold(true, |all, &r| all & is_same(r));
    }

    // Newton's divided differences.
    let (at, mut c) = (points.map(|i| i as f64), values);
    for order in 1..4 {
        for i in (order..4).rev() {
            c[i] = (c[i] - c[i - 1]) / (at[i] - at[i - order]);
        }
    }
    let cubic = |t: f64| c[0] + t * (c[1] + (t - at[1]) * (c[2] + (t - at[2]) * c[3]));

    let unit =
        unit::<f32>(function.promise, values.iter().fold(f64::INFINITY, |least, v| least.min(v.abs())));
    let slack = 1e-3 * unit * if function.promise == Promise::Ulp { 1.0 } else { f32::ACTIVATION_BOUND };
    let negative = first.is_sign_negative();
    let fits = at
        .iter()
        .zip(values)
        .all(|(&t, v)| (cubic(t) - v).abs() <= slack && v.is_sign_negative() == negative);
    let is_close = |(i, &r): (usize, &f32)| (f64::from(r) - cubic(f64::from(i as i32))).abs() <= error * unit;
    // Sums and folds vectorise, unlike `all`.
    fits && results.iter().fold(true, |all, r| all & (r.is_sign_negative() == negative))
        && results.iter().enumerate().map(|result| usize::from(is_close(result))).sum::<usize>() == n
}

#[test]
fn one_wrong_result_in_a_run_is_found() {
    let function = &crate::functions::exp::FUNCTION;
    let three_up: fn(f32) -> f32 = |y| f32::from_bits(y.to_bits() + 3);
    for (start, spoil) in
        [(1.0, three_up), (-96.0, three_up), (1.0, |_| f32::NAN), (-512.0, |y| -y), (512.0, |_| 1.0)]
    {
        let xs: Vec<_> = (0..RUN as u32).map(|i| f32::from_bits(f32::to_bits(start) + i)).collect();
        let mut results: Vec<_> = xs.iter().map(|x| x.exp()).collect();
        results[1234] = spoil(results[1234]);
        let mut worst = Worst { error: 2.0, ..Worst::default() };
        search(function, &xs, &results, &mut worst);
        assert_eq!(worst.arguments[0], f64::from(xs[1234]));
    }
}
