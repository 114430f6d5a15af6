//! The processors that Rust is generated for.

use super::{Machine, Target};
use crate::rewrite::x86;

impl Target {
    /// Any processor: vectors are arrays, which LLVM maps to what it has.
    pub const PORTABLE: Self = Self {
        name: "portable",
        features: "",
        lanes: 4,
        byte_lanes: None,
        registers: 16,
        fma: false,
        routines: false,
        l1_bytes: 32 << 10,
        l2_bytes: 512 << 10,
        streaming_bytes: None,
        rules: &[],
        machine: Machine::CPU,
        gpu: None,
    };

    /// Every x86-64 processor.
    pub const SSE2: Self = Self {
        name: "sse2",
        byte_lanes: Some(16),
        streaming_bytes: Some(12 << 20),
        rules: x86::RULES,
        ..Self::PORTABLE
    };

    /// x86-64 with AVX2, FMA and half-float conversions.
    pub const AVX2: Self = Self {
        name: "avx2",
        features: "avx2,fma,f16c",
        lanes: 8,
        byte_lanes: Some(32),
        fma: true,
        ..Self::SSE2
    };
}
