//! Compares every function of every instruction set with plain scalar Rust.

#[macro_use]
mod memory;
#[macro_use]
mod operations;
mod reference;
mod samples;

/// The whole suite for one module, as tests that run only if `$supported`.
macro_rules! suite {
    ($isa:ident, $supported:expr) => {
        mod $isa {
            use super::memory::Guarded;
            use super::reference;
            use super::samples::{Sample, assert_same, cases};
            use crate::simd::$isa::*;
            use std::array::from_fn;

            fn skipped() -> bool {
                let supported = $supported;
                if !supported {
                    println!("skipped: this processor lacks {}", stringify!($isa));
                }
                !supported
            }

            operation_tests!();
            memory_tests!();
        }
    };
}

suite!(portable, true);
#[cfg(target_arch = "x86_64")]
suite!(sse2, true);
#[cfg(target_arch = "x86_64")]
suite!(
    avx2,
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") && is_x86_feature_detected!("f16c")
);
