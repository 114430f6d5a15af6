//! The types and functions that kernels use. All inline PTX is here.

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

/// `exp2f` and `__fdividef` are each within 2 ULP. Rounding the argument costs more the larger it is, but by then the
/// result is near 1, or near 0 where the error may be absolute. A sum beyond 2^126 gives 0.
const SIGMOID: &str = "f32 sigmoid_f32(f32 x) {
    return __fdividef(1.0f, 1.0f + exp2f(__fmul_rn(x, -1.44269502f)));
}";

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

/// The types, and the functions that some kernels call.
pub(super) fn used_by(kernels: &str) -> String {
    let inline = |text: &str| format!("__device__ __forceinline__ {text}");
    // Each is paired with the text that shows that it is needed, and follows those that it calls.
    let mut helpers: Vec<(String, String)> = [
        ("f32_with_bits(", inline(F32_WITH_BITS)),
        ("f64_with_bits(", inline(F64_WITH_BITS)),
        ("f32_from_f16(", inline(F32_FROM_F16)),
        ("f32_from_bf16(", inline(F32_FROM_BF16)),
        (" f16_from_f32(", inline(F16_FROM_F32)),
        ("bf16_from_f32(", inline(BF16_FROM_F32)),
        ("sigmoid_f32(", inline(SIGMOID)),
        ("silu_f32(", inline(SILU)),
        ("gelu_tanh_f32(", inline(GELU_TANH)),
        ("commit_copies(", inline(COMMIT)),
        ("wait_for_copies<", format!("template <int PENDING> {}", inline(WAIT))),
        ("load_matrices(", inline(&load_matrices("load_matrices", ""))),
        ("load_transposed(", inline(&load_matrices("load_transposed", ".trans"))),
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
        if kernels.contains(&call) || used.contains(&call) {
            used = format!("\n{helper}\n{used}");
        }
    }
    format!("{TYPES}{used}")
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
