//! The functions that compiled code calls.

use morok_core::scalar::{Alu, Elem, Scalar};

/// The operation with this number, on `f64`s. A unary one ignores `y`.
pub(super) extern "C" fn library(alu: usize, x: f64, y: f64) -> f64 {
    Alu::ALL[alu].apply(&[x, y].map(|value| Scalar::float(Elem::F64, value))).as_float()
}

/// The functions that Cranelift calls by name where the processor lacks the instruction.
pub(in crate::jit) fn substitutes() -> Vec<(&'static str, *const u8)> {
    macro_rules! substitutes {
        ($($name:ident($($x:ident),+): $float:ty;)*) => {
            vec![$({
                extern "C" fn $name($($x: $float),+) -> $float {
                    libm::$name($($x),+)
                }
                (stringify!($name), $name as *const u8)
            }),*]
        };
    }
    // libm's `rint` rounds ties to even, as `nearbyint` does in the default mode.
    mod libm {
        pub(super) use ::libm::{ceil, ceilf, floor, floorf, fma, fmaf, trunc, truncf};
        pub(super) use ::libm::{rint as nearbyint, rintf as nearbyintf};
    }
    substitutes! {
        ceilf(x): f32; floorf(x): f32; truncf(x): f32; nearbyintf(x): f32; fmaf(x, y, z): f32;
        ceil(x): f64; floor(x): f64; trunc(x): f64; nearbyint(x): f64; fma(x, y, z): f64;
    }
}
