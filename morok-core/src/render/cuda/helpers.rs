//! The types and functions that kernels use. All inline PTX is here, but for [`products`](super::products).

const TYPES: &str = "\
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef u16 f16;
typedef u16 bf16;
typedef float f32;
typedef double f64;
";

/// NVRTC cannot see through these, and so cannot turn an operation on the sign's bit back into arithmetic.
const F32_WITH_BITS: &str = r#"f32 f32_with_bits(u32 x) {
    f32 y;
    asm("mov.b32 %0, %1;" : "=f"(y) : "r"(x));
    return y;
}"#;

const F64_WITH_BITS: &str = r#"f64 f64_with_bits(u64 x) {
    f64 y;
    asm("mov.b64 %0, %1;" : "=d"(y) : "l"(x));
    return y;
}"#;

/// The identity, as an instruction that NVIDIA's assembler keeps. From compute capability 9.0 on it joins two minima or
/// maxima of integers into one instruction, and in doing so drops a negation: `max(max(-a, b), c)` becomes
/// `max(max(a, b), c)`. That was seen in NVRTC 13.0.
const APART: &str = r#"Int apart(Int x) {
#if __CUDA_ARCH__ >= 900
    u32 low;
    asm("prmt.b32 %0, %1, 0, 0x3210;" : "=r"(low) : "r"((u32)x));
    return (Int)((u64)x >> 32 << 32 | low);
#else
    return x;
#endif
}"#;

const F32_FROM_F16: &str = r#"f32 f32_from_f16(f16 x) {
    f32 y;
    asm("cvt.f32.f16 %0, %1;" : "=f"(y) : "h"(x));
    return y;
}"#;

const F16_FROM_F32: &str = r#"f16 f16_from_f32(f32 x) {
    f16 y;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(y) : "f"(x));
    return y;
}"#;

const F32_FROM_BF16: &str = "f32 f32_from_bf16(bf16 x) {
    return __uint_as_float((u32)x << 16);
}";

const BF16_FROM_F32: &str = r#"bf16 bf16_from_f32(f32 x) {
#if __CUDA_ARCH__ >= 800
    bf16 y;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(y) : "f"(x));
    return y;
#else
    const u32 bits = __float_as_uint(x);
    return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
#endif
}"#;

const ROUGH_EXP2: &str = r#"f32 rough_exp2(f32 x) {
    f32 y;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
}"#;

/// The power is within 2 ULP, and the reciprocal within 1. Rounding the argument costs more the larger it is, but by
/// then the result is near 1, or near 0 where the error may be absolute. A sum beyond 2^126 gives 0.
const SIGMOID: &str = r#"f32 sigmoid_f32(f32 x) {
    const f32 sum = __fadd_rn(1.0f, rough_exp2(__fmul_rn(x, -1.44269502f)));
    f32 y;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(sum));
    return y;
}"#;

/// The product tends to zero where the weight does, even at minus infinity.
const SILU: &str = "f32 silu_f32(f32 x) {
    const f32 weight = sigmoid_f32(x);
    return weight == 0.0f ? -0.0f : __fmul_rn(x, weight);
}";

const GELU_TANH: &str = "f32 gelu_tanh_f32(f32 x) {
    const f32 weight = sigmoid_f32(__fmul_rn(x, __fmaf_rn(__fmul_rn(x, x), 0.0713548163f, 1.59576912f)));
    return weight == 0.0f ? -0.0f : __fmul_rn(x, weight);
}";

const TF32: &str = r#"u32 to_tf32(u32 x) {
    u32 y;
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(y) : "f"(__uint_as_float(x)));
    return y;
}"#;

const COMMIT: &str = r#"void commit_copies() {
    asm volatile("cp.async.commit_group;" : : : "memory");
}"#;

const WAIT: &str = r#"void wait_for_copies() {
    asm volatile("cp.async.wait_group %0;" : : "n"(PENDING) : "memory");
}"#;

/// Each batch of bulk copies ends a phase of one of 16 barriers in turn, which is more than are ever unawaited. Thread 0
/// tells the barrier what bytes to expect, and arrives at it to close the batch.
const BATCHES: &str = r#"struct __align__(64) Map { u64 words[16]; };
struct Batches { u32 barriers, committed, awaited; };

__device__ __forceinline__ Batches start_batches(const void* place) {
    const u32 barriers = (u32)__cvta_generic_to_shared(place);
    if (threadIdx.x == 0) {
        for (u32 n = 0; n < 16; ++n) asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" : : "r"(barriers + 8 * n) : "memory");
        asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
    }
    __syncthreads();
    return {barriers, 0, 0};
}

__device__ __forceinline__ void copy_square(void* to, const Map* map, i32 element, i32 line, i32 start, Batches batches) {
    const u32 barrier = batches.barriers + batches.committed % 16 * 8;
    asm volatile("mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [%0], 8192;" : : "r"(barrier) : "memory");
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4}], [%5];"
        : : "r"((u32)__cvta_generic_to_shared(to)), "l"(map), "r"(element), "r"(line), "r"(start), "r"(barrier) : "memory");
}

__device__ __forceinline__ void commit_squares(Batches& batches) {
    const u32 barrier = batches.barriers + batches.committed++ % 16 * 8;
    if (threadIdx.x == 0) asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" : : "r"(barrier) : "memory");
}

__device__ __forceinline__ void wait_for_squares(u32 pending, Batches& batches) {
    while (batches.committed - batches.awaited > pending) {
        u32 has_ended;
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
            : "=r"(has_ended) : "r"(batches.barriers + batches.awaited % 16 * 8), "r"(batches.awaited / 16 % 2) : "memory");
        batches.awaited += has_ended;
    }
}"#;

/// The types, and the functions that some kernels call.
pub(super) fn used_by(kernels: &str) -> String {
    let inline = |text: &str| format!("__device__ __forceinline__ {text}");
    // Each is paired with the text that shows that it is needed, and follows those that it calls.
    let mut helpers: Vec<(String, String)> = [
        ("f32_with_bits(", inline(F32_WITH_BITS)),
        ("f64_with_bits(", inline(F64_WITH_BITS)),
        ("apart<", format!("template <class Int> {}", inline(APART))),
        ("f32_from_f16(", inline(F32_FROM_F16)),
        ("f32_from_bf16(", inline(F32_FROM_BF16)),
        ("f16_from_f32(", inline(F16_FROM_F32)),
        ("bf16_from_f32(", inline(BF16_FROM_F32)),
        ("bf16_pair(", inline(&pair("bf16"))),
        ("f16_pair(", inline(&pair("f16"))),
        ("rough_exp2(", inline(ROUGH_EXP2)),
        ("sigmoid_f32(", inline(SIGMOID)),
        ("silu_f32(", inline(SILU)),
        ("gelu_tanh_f32(", inline(GELU_TANH)),
        ("commit_copies(", inline(COMMIT)),
        ("wait_for_copies<", format!("template <int PENDING> {}", inline(WAIT))),
        ("load_matrices(", inline(&load_matrices("load_matrices", ""))),
        ("load_transposed(", inline(&load_matrices("load_transposed", ".trans"))),
        ("start_batches(", BATCHES.into()),
        ("to_tf32(", inline(TF32)),
    ]
    .map(|(call, text)| (call.into(), text))
    .into();
    helpers.extend(["f16", "bf16", "tf32"].map(|kind| (format!("mma_{kind}("), inline(&mma(kind)))));
    helpers.extend([4, 8, 16].map(|bytes| (format!("copy_async_{bytes}("), inline(&copy_async(bytes)))));
    // These serve only rare arguments, and are long.
    helpers.extend(["sin", "cos", "tan"].map(|name| {
        let text = format!("__device__ __noinline__ f64 exact_{name}(f64 x) {{\n    return {name}(x);\n}}");
        (format!("exact_{name}("), text)
    }));
    let mut used = String::new();
    for (call, helper) in helpers.into_iter().rev() {
        if calls(kernels, &call) || calls(&used, &call) {
            used = format!("\n{helper}\n{used}");
        }
    }
    format!("{TYPES}{used}")
}

/// Whether some text has a call, and not as the end of a longer name.
fn calls(text: &str, call: &str) -> bool {
    text.match_indices(call).any(|(at, _)| !text[..at].ends_with(char::is_alphanumeric))
}

/// Rounds two numbers to the halves of a word.
fn pair(elem: &str) -> String {
    format!(
        r#"u32 {elem}_pair(f32 low, f32 high) {{
#if __CUDA_ARCH__ >= 800
    u32 y;
    asm("cvt.rn.{elem}x2.f32 %0, %1, %2;" : "=r"(y) : "f"(high), "f"(low));
    return y;
#else
    return {elem}_from_f32(low) | (u32){elem}_from_f32(high) << 16;
#endif
}}"#
    )
}

fn load_matrices(name: &str, modifier: &str) -> String {
    format!(
        r#"uint4 {name}(const void* row) {{
    uint4 m;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4{modifier}.shared.b16 {{%0, %1, %2, %3}}, [%4];"
        : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w) : "r"((u32)__cvta_generic_to_shared(row)) : "memory");
    return m;
}}"#
    )
}

fn copy_async(bytes: u32) -> String {
    // Only the widest copy can bypass the first-level cache.
    let cache = if bytes == 16 { "cg" } else { "ca" };
    format!(
        r#"void copy_async_{bytes}(void* to, const void* from, bool present) {{
    asm volatile("cp.async.{cache}.shared.global [%0], [%1], {bytes}, %2;"
        : : "r"((u32)__cvta_generic_to_shared(to)), "l"(__cvta_generic_to_global(from)), "r"(present ? {bytes} : 0)
        : "memory");
}}"#
    )
}

fn mma(kind: &str) -> String {
    let (shape, rounding) = if kind == "tf32" { ("m16n8k8", "to_tf32") } else { ("m16n8k16", "") };
    let operands = ["a.x", "a.y", "a.z", "a.w", "b.x", "b.y"].map(|word| match rounding {
        "" => format!("\"r\"({word})"),
        _ => format!("\"r\"({rounding}({word}))"),
    });
    format!(
        r#"uint4 mma_{kind}(uint4 a, uint2 b, uint4 c) {{
    f32 x = __uint_as_float(c.x), y = __uint_as_float(c.y), z = __uint_as_float(c.z), w = __uint_as_float(c.w);
    asm volatile("mma.sync.aligned.{shape}.row.col.f32.{kind}.{kind}.f32 "
        "{{%0, %1, %2, %3}}, {{%4, %5, %6, %7}}, {{%8, %9}}, {{%0, %1, %2, %3}};"
        : "+f"(x), "+f"(y), "+f"(z), "+f"(w)
        : {});
    return make_uint4(__float_as_uint(x), __float_as_uint(y), __float_as_uint(z), __float_as_uint(w));
}}"#,
        operands.join(", ")
    )
}
