//! Compares every function of every instruction set with plain scalar Rust.

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[macro_use]
mod narrow;
#[macro_use]
mod memory;
#[macro_use]
mod operations;
mod reference;
mod samples;

/// The whole suite for one module, as tests that run only if the processor has it.
macro_rules! suite {
    ($isa:ident $(, $more:ident)?) => {
        mod $isa {
            use super::memory::Guarded;
            use super::reference;
            use super::samples::{Sample, assert_same, cases, patterns, spares_bochs};
            use crate::simd::$isa::*;
            use std::array::from_fn;

            fn skipped() -> bool {
                let supported = crate::simd::is_supported(stringify!($isa));
                if !supported {
                    println!("skipped: this processor lacks {}", stringify!($isa));
                }
                !supported
            }

            operation_tests!();
            memory_tests!();
            $($more!();)?
        }
    };
}

suite!(portable);
#[cfg(target_arch = "x86_64")]
suite!(sse2, narrow_tests);
#[cfg(target_arch = "x86_64")]
suite!(avx2, narrow_tests);
#[cfg(target_arch = "x86_64")]
suite!(avx512, narrow_tests);
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
suite!(neon, narrow_tests);
