//! Which instruction sets this processor has, and the text of the modules for them.

use morok_core::Target;

/// Every instruction set. Of those that one processor can have, the best comes first.
pub const TARGETS: [Target; 5] = [Target::AVX512, Target::AVX2, Target::SSE2, Target::NEON, Target::PORTABLE];

/// Whether this processor, and its operating system, can run the instruction set with this name.
pub fn is_supported(name: &str) -> bool {
    #[cfg(target_arch = "x86_64")]
    macro_rules! has {
        ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    match name {
        #[cfg(target_arch = "x86_64")]
        "avx512" => is_supported("avx2") && has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl"),
        #[cfg(target_arch = "x86_64")]
        "avx2" => has!("avx2" "fma" "f16c"),
        "sse2" => cfg!(target_arch = "x86_64"),
        "neon" => cfg!(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")),
        _ => name == "portable",
    }
}

/// Whether this processor has VNNI at the width of the instruction set with this name.
pub fn has_vnni(name: &str) -> bool {
    match name {
        #[cfg(target_arch = "x86_64")]
        "avx512" => is_x86_feature_detected!("avx512vnni"),
        #[cfg(target_arch = "x86_64")]
        "avx2" => is_x86_feature_detected!("avxvnni"),
        _ => false,
    }
}

macro_rules! sources {
    ($($path:literal)*) => { &[("host.rs", ""), $(($path, include_str!($path))),*] };
}

/// The path and text of each file of this module, for compiling generated code outside Cargo. This one is empty.
pub const SOURCES: &[(&str, &str)] = sources! {
    "mod.rs" "common.rs" "narrow.rs" "neon.rs" "portable.rs" "registers.rs" "scalar.rs" "tables.rs" "x86/mod.rs" "x86/avx2.rs"
    "x86/avx512.rs" "x86/convert.rs" "x86/derived.rs" "x86/memory.rs" "x86/packed.rs" "x86/sse2.rs"
};
