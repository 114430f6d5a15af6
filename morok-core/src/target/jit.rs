//! The processors as the JIT sees them. Cranelift has only 128-bit vectors, and the emitter for x86-64 has the wider ones.

use super::{Target, Timing};

impl Target {
    /// Every x86-64 processor, for Cranelift.
    pub const JIT_SSE2: Self =
        Self { name: "jit-sse2", streaming_bytes: None, timing: &Timing::CRANELIFT, ..Self::SSE2 };

    /// AVX2, for the emitter.
    pub const JIT_AVX2: Self = Self { name: "jit-avx2", is_bare: true, ..Self::AVX2 };

    /// AVX-512, for the emitter.
    pub const JIT_AVX512: Self = Self { name: "jit-avx512", is_bare: true, ..Self::AVX512 };

    /// What Cranelift finishes the plans for those two as, if the emitter is off.
    pub const JIT_FMA: Self = Self { name: "jit-fma", fma: true, ..Self::JIT_SSE2 };

    /// 64-bit Arm, for Cranelift.
    pub const JIT_NEON: Self = Self {
        name: "jit-neon",
        timing: &Timing::CRANELIFT,
        has_narrow_lanes: true,
        byte_dot: Self::NEON.byte_dot,
        registers: 32,
        fma: true,
        ..Self::PORTABLE
    };
}
