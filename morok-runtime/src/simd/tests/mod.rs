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

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use morok_core::scalar::{Alu, Elem, Scalar};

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

/// Checks a dot product of bytes, given as a function of one lane.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn check_byte_dot(alu: Alu, dot: impl Fn(i32, i32) -> i32) {
    let word = |turn: usize| {
        i32::from_le_bytes([1, 5, 25, 125].map(|step| [0x80, 0x7f, 0xff, 0, 3][turn / step % 5]))
    };
    for (a, b) in (0..625 * 625).step_by(7).map(|turn| (word(turn), word(turn / 625))) {
        let expected = alu.apply(&[a, b].map(|bits| Scalar::int(Elem::I32, bits.into())));
        assert_eq!(i128::from(dot(a, b)), expected.as_int(), "{alu:?} of {a:#x} and {b:#x}");
    }
}

macro_rules! byte_dots {
    ($($test:ident: $arch:literal, $isa:ident, $alu:ident, |$a:ident, $b:ident| $dot:expr;)*) => {$(
        #[cfg(target_arch = $arch)]
        #[test]
        fn $test() {
            use crate::simd::{has_vnni, is_supported, $isa::*};
            if !is_supported(stringify!($isa)) || Alu::$alu == Alu::DotMixed && !has_vnni(stringify!($isa)) {
                return println!("skipped: this processor lacks the instruction");
            }
            // SAFETY: it has it.
            check_byte_dot(Alu::$alu, |a, b| unsafe {
                let ($a, $b) = (splat_i32(a), splat_i32(b));
                unpack_i32($dot)[LANES - 1]
            });
        }
    )*};
}

byte_dots! {
    small_bytes_with_avx2: "x86_64", avx2, DotSmall, |a, b| dot_small_i32(a, b);
    small_bytes_with_avx512: "x86_64", avx512, DotSmall, |a, b| dot_small_i32(a, b);
    mixed_bytes_with_vnni: "x86_64", avx512, DotMixed, |a, b| sub_i32(add_dot_mixed_i32(b, a, b), b);
    signed_bytes_with_neon: "aarch64", neon, DotSigned, |a, b| sub_i32(add_dot_signed_i32(b, a, b), b);
}

macro_rules! look_ups {
    ($($test:ident: $isa:ident;)*) => {$(
        #[cfg(target_arch = "x86_64")]
        #[test]
        fn $test() {
            use crate::simd::{is_supported, $isa::*};
            if !is_supported(stringify!($isa)) {
                return println!("skipped: this processor lacks {}", stringify!($isa));
            }
            let table: [i32; LANES] = std::array::from_fn(|at| 1000 - 77 * at as i32);
            let numbers: [i32; LANES] = std::array::from_fn(|at| 7 * at as i32 - 20);
            // SAFETY: the processor has the instruction set.
            let found = unsafe { unpack_i32(look_up_i32(pack_i32(numbers), pack_i32(table))) };
            assert_eq!(found, numbers.map(|number| table[number.rem_euclid(LANES as i32) as usize]));
        }
    )*};
}

look_ups! {
    avx2_looks_up: avx2;
    avx512_looks_up: avx512;
}
