//! The vector operations that generated code calls: one module for each instruction set, all with the same
//! names, of which generated code glob-imports one.
//!
//! Every vector of a module has `LANES` lanes, so `F64` and `I64` take two registers.
//!
//! | Vector | Holds |
//! |---|---|
//! | `F32`, `F64` | `f32`, `f64` |
//! | `I32` | integers of up to 32 bits, extended as their type says, and the bits of `f16` and `bf16` |
//! | `I64` | `i64`, `u64` |
//! | `Mask` | `bool`, as 32 equal bits, or with AVX-512 as one |
//!
//! An operation is named `{op}_{type}` and means what `morok_core::scalar::Alu` says. A conversion is named
//! `{to}_from_{from}` and means what `as` does. Unsigned types have their own names only where the sign
//! matters. Beyond those:
//!
//! | Name | Meaning |
//! |---|---|
//! | `splat`, `pack`, `unpack` | a vector from one value, from an array, and to an array |
//! | `shuffle` | the listed lanes of two vectors, those of the second counted from `LANES` |
//! | `look_up` | the lanes of the second vector that those of the first number, modulo `LANES`; only with AVX2 and AVX-512 |
//! | `min_fast`, `max_fast` | `if a < b { a } else { b }`, `if a > b { a } else { b }` |
//! | `shl_by`, `shr_by` | every lane shifted by the same count |
//! | `wrap_u8` and the like | the low bits of each lane, extended again |
//! | `load`, `store` | the `LANES` elements from `p + offset` on; a narrow store truncates |
//! | `load_masked`, `store_masked` | the same for the lanes that are on; an idle lane loads as zero |
//! | `stream` | a store that bypasses the cache if the address is a multiple of 16 |
//!
//! All but `portable` also have `dot_i32`, and the modules `words` and `packed`, whose vectors hold twice as many lanes
//! of 16 bits and four times as many of 8. A set has its target's dot product of bytes. Those with `add` before their
//! names take an accumulator first.
//!
//! `morok tune` compiles these files with rustc alone, so only `host` may use the rest of this crate, or any other
//! crate but `libm`.
//!
//! # Safety
//!
//! The processor must have the module's instruction set. The element of each lane that is on must be valid
//! to read or write, but a vector needs no alignment of its own, and an idle lane's address may be anything.
//! A thread that has streamed must call `fence` before that memory is accessed again.

#[macro_use]
mod common;
#[cfg(any(
    target_arch = "x86_64",
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")
))]
#[macro_use]
mod narrow;
#[cfg(any(
    target_arch = "x86_64",
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")
))]
#[macro_use]
mod registers;
#[macro_use]
mod tables;

mod host;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
pub mod neon;
pub mod portable;
pub mod scalar;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use host::*;
#[cfg(target_arch = "x86_64")]
pub use x86::{avx2, avx512, sse2};
