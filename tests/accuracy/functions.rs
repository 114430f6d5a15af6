//! Each function as a kernel in both types, beside its references.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI};

use crate::wide::{LN_2, ONE, PI, Wide};

/// Writes the function of each pair of arguments. A function of one argument ignores the second.
pub type Kernel<T> = fn(&[T], &[T], &mut [T]);

/// What the language promises of a function.
#[derive(Clone, Copy, PartialEq)]
pub enum Promise {
    /// At most 4 units in the last place.
    Ulp,
    /// A small error, relative above 1 and absolute below.
    Activation,
}

pub struct Function {
    pub name: &'static str,
    pub is_binary: bool,
    pub promise: Promise,
    pub single: Kernel<f32>,
    pub double: Kernel<f64>,
    /// From `std`, or libm where that has none: the reference for `f32`, and for special values.
    pub plain: fn(f64, f64) -> f64,
    /// The reference for `f64`.
    pub wide: fn(Wide, Wide) -> Wide,
}

macro_rules! kernel_of {
    ($type:ident, $name:ident) => {{
        morok::kernel! {
            #[morok(aot, threads = 1)]
            fn apply<N>(x: &Tensor<$type, N>) -> Tensor<$type, N> { x.$name() }
        }
        |x, _, results| apply::into(results, x).expect("the lengths agree")
    }};
    ($type:ident, $name:ident, $second:ident) => {{
        morok::kernel! {
            #[morok(aot, threads = 1)]
            fn apply<N>(x: &Tensor<$type, N>, y: &Tensor<$type, N>) -> Tensor<$type, N> { x.$name(y) }
        }
        |x, y, results| apply::into(results, x, y).expect("the lengths agree")
    }};
}

macro_rules! functions {
    ($($promise:ident $name:ident($x:ident $(, $y:ident)?) = $plain:expr, $wide:expr;)*) => {$(
        pub mod $name {
            use super::*;

            pub const FUNCTION: Function = Function {
                name: stringify!($name),
                is_binary: !stringify!($($y)?).is_empty(),
                promise: Promise::$promise,
                single: kernel_of!(f32, $name $(, $y)?),
                double: kernel_of!(f64, $name $(, $y)?),
                plain: |x, y| { let ($x, $($y,)? ..) = (x, y); $plain },
                wide: |x, y| { let ($x, $($y,)? ..) = (x, y); $wide },
            };

            #[test]
            fn quick() {
                crate::quick(&FUNCTION);
            }

            #[test]
            #[ignore = "takes from seconds to minutes, in release"]
            fn thorough() {
                crate::thorough(&FUNCTION);
            }
        }
    )*};
}

functions! {
    Ulp cbrt(x) = x.cbrt(), (x.abs().ln() / 3.0).exp() * x.to_f64().signum();
    Ulp hypot(x, y) = x.hypot(y), (x * x + y * y).sqrt();
    Ulp powf(x, y) = x.powf(y), (x.abs().ln() * y).exp() * x.to_f64().signum().powf(y.to_f64());
    Ulp exp(x) = x.exp(), x.exp();
    Ulp exp2(x) = x.exp2(), (x * LN_2).exp();
    Ulp exp_m1(x) = x.exp_m1(), x.exp_m1();
    Ulp ln(x) = x.ln(), x.ln();
    Ulp log2(x) = x.log2(), x.ln() / LN_2;
    Ulp log10(x) = x.log10(), x.ln() / Wide::from(10.0).ln();
    Ulp ln_1p(x) = x.ln_1p(), x.ln_1p();
    Ulp sin(x) = x.sin(), periodic(x, f64::sin, |sin, _| sin);
    Ulp cos(x) = x.cos(), periodic(x, f64::cos, |_, cos| cos);
    Ulp tan(x) = x.tan(), periodic(x, f64::tan, |sin, cos| sin / cos);
    Ulp asin(x) = x.asin(), x.atan2((ONE - x * x).sqrt());
    Ulp acos(x) = x.acos(), (ONE - x * x).sqrt().atan2(x);
    Ulp atan(x) = x.atan(), x.atan2(ONE);
    Ulp atan2(y, x) = y.atan2(x), y.atan2(x);
    Ulp sinh(x) = x.sinh(), (x.exp_m1() - (-x).exp_m1()) / 2.0;
    Ulp cosh(x) = x.cosh(), (x.exp() + (-x).exp()) / 2.0;
    Ulp tanh(x) = x.tanh(), (x + x).exp_m1() / ((x + x).exp() + 1.0);
    Ulp erf(x) = libm::erf(x), x.erf();
    Ulp erfc(x) = libm::erfc(x), x.erfc();
    Activation sigmoid(x) = sigmoid(x), x.sigmoid();
    Activation gelu(x) = gate(x, libm::erfc(-x * FRAC_1_SQRT_2) / 2.0), x * (-x / (ONE + ONE).sqrt()).erfc() / 2.0;
    Activation gelu_tanh(x) = gate(x, sigmoid(2.0 * FRAC_2_PI.sqrt() * (x + 0.044715 * x * x * x))),
        x * ((Wide::from(8.0) / PI).sqrt() * (x + x * x * x * 44715.0 / 1e6)).sigmoid();
    Activation silu(x) = gate(x, sigmoid(x)), x * x.sigmoid();
    Activation softplus(x) = x.max(0.0) + (-x.abs()).exp().ln_1p(), (x + x.abs()) / 2.0 + (-x.abs()).exp().ln_1p();
}

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// `x * weight`, and its limit at minus infinity.
fn gate(x: f64, weight: f64) -> f64 {
    x.max(f64::MIN) * weight
}

/// A function of the sine and cosine. `Wide` cannot reduce a huge argument, so there `std` is the reference.
fn periodic(x: Wide, plain: fn(f64) -> f64, combine: fn(Wide, Wide) -> Wide) -> Wide {
    if x.to_f64().abs() > 1e15 {
        return plain(x.to_f64()).into();
    }
    let (sin, cos) = x.sin_cos();
    combine(sin, cos)
}
