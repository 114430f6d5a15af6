//! What the compiler knows of a machine.

use crate::rewrite::{Rule, x86};

/// A processor to generate code for.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The name of the instruction set, and of the runtime's module for it.
    pub name: &'static str,
    /// What `#[target_feature]` must enable.
    pub features: &'static str,
    /// The lanes in a vector of any element type. A vector of 64-bit elements takes two registers.
    pub lanes: u32,
    /// The lanes of a vector of bytes, in a loop that computes nothing wider, if the target has such vectors.
    pub byte_lanes: Option<u32>,
    /// The number of vector registers.
    pub registers: u32,
    /// Whether a product and a sum can round once, at full speed.
    pub fma: bool,
    /// The bytes of the first-level data cache.
    pub l1_bytes: i64,
    /// The bytes of the largest cache that a core has to itself.
    pub l2_bytes: i64,
    /// The size from which an output is written past the caches, or `None` if nothing can be.
    pub streaming_bytes: Option<i64>,
    /// The target's own rules, for stage 17.
    pub rules: &'static [Rule],
}

impl Target {
    /// Any processor: vectors are arrays, which LLVM maps to what it has.
    pub const PORTABLE: Self = Self {
        name: "portable",
        features: "",
        lanes: 4,
        byte_lanes: None,
        registers: 16,
        fma: false,
        l1_bytes: 32 << 10,
        l2_bytes: 512 << 10,
        streaming_bytes: None,
        rules: &[],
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

/// The most memory streams that one loop may walk before fusing more into it costs time.
pub const STREAM_BUDGET: usize = 8;
