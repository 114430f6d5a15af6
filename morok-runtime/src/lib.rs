//! Morok's tensors, threads and SIMD support.
