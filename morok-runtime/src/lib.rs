//! Morok's tensors, threads and SIMD support.

#[doc(hidden)]
pub mod simd;
