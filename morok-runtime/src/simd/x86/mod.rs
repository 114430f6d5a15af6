//! SSE2, AVX2 and AVX-512. Each file wraps the instructions that its set has, and the macros build the rest.

#[macro_use]
mod convert;
#[macro_use]
mod derived;
#[macro_use]
mod memory;
#[macro_use]
mod packed;

pub mod avx2;
pub mod avx512;
pub mod sse2;

use std::arch::x86_64::{_MM_FROUND_NO_EXC, _MM_FROUND_TO_NEAREST_INT, _MM_FROUND_TO_ZERO};

const TO_NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;
const TOWARDS_ZERO: i32 = _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC;
