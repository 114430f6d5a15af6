//! The processors as Cranelift sees them: with 128-bit vectors.

use super::{Target, Timing};

impl Target {
    /// Every x86-64 processor.
    pub const JIT_SSE2: Self = Self { name: "jit-sse2", timing: &Timing::CRANELIFT, ..Self::SSE2 };

    /// x86-64 with AVX2 and FMA, whose full width only the routines use.
    pub const JIT_AVX2: Self = Self { name: "jit-avx2", fma: true, routines: true, ..Self::JIT_SSE2 };

    /// 64-bit Arm.
    pub const JIT_NEON: Self = Self {
        name: "jit-neon",
        timing: &Timing::CRANELIFT,
        byte_lanes: Some(16),
        registers: 32,
        fma: true,
        ..Self::PORTABLE
    };
}
