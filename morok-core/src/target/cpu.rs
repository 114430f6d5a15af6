//! The processors that Rust is generated for.

use super::{Machine, Target, Timing};
use crate::rewrite::x86;
use crate::scalar::Alu;

impl Target {
    /// Any processor: vectors are arrays, which LLVM maps to what it has.
    pub const PORTABLE: Self = Self {
        name: "portable",
        features: "",
        lanes: 4,
        has_narrow_lanes: false,
        byte_dot: None,
        table_registers: 0,
        registers: 16,
        fma: false,
        is_bare: false,
        is_fallback: false,
        l1_bytes: 32 << 10,
        l2_bytes: 512 << 10,
        streaming_bytes: None,
        rules: &[],
        machine: Machine::CPU,
        timing: &Timing::RUSTC,
        gpu: None,
    };

    /// Every x86-64 processor.
    pub const SSE2: Self = Self {
        name: "sse2",
        has_narrow_lanes: true,
        streaming_bytes: Some(12 << 20),
        rules: x86::RULES,
        ..Self::PORTABLE
    };

    /// x86-64 with AVX2, FMA and half-float conversions.
    pub const AVX2: Self = Self {
        name: "avx2",
        features: "avx2,fma,f16c",
        lanes: 8,
        fma: true,
        table_registers: 4,
        ..Self::SSE2.with_vnni(false)
    };

    /// x86-64 with the parts of AVX-512 that x86-64-v4 has. Its code needs VNNI too if it has a dot product.
    pub const AVX512: Self = Self {
        name: "avx512",
        features: "avx512f,avx512bw,avx512cd,avx512dq,avx512vl",
        lanes: 16,
        table_registers: 8,
        registers: 32,
        l2_bytes: 1 << 20,
        ..Self::AVX2.with_vnni(true)
    };

    /// Every AArch64 processor. It has 64-bit addresses and no plain `min` either, so the rules for x86 suit it.
    pub const NEON: Self = Self {
        name: "neon",
        byte_dot: Some(Alu::DotSigned),
        has_narrow_lanes: true,
        registers: 32,
        fma: true,
        rules: x86::RULES,
        ..Self::PORTABLE
    };

    /// What the macro generates for x86-64, from the set that every such processor has to the widest.
    pub const X86_64: [Self; 3] = [Self::SSE2, Self::AVX2, Self::AVX512];
}
