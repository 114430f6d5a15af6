//! Contractions, in registers and on tensor cores.

use morok_core::Gpu;

use crate::support::{Sizes, case};

/// A product whose operands are each stored either way round.
pub fn product(elem: &str, [left, right]: [bool; 2]) -> String {
    let (a, a_at) = if left { ("K, M", "k, i") } else { ("M, K", "i, k") };
    let (b, b_at) = if right { ("N, K", "j, k") } else { ("K, N", "k, j") };
    format!(
        "fn f<M, K, N>(a: &Tensor<{elem}, {a}>, b: &Tensor<{elem}, {b}>, c: &Tensor<{elem}, N>) -> Tensor<{elem}, M, N> {{
            tensor(|i, j| (sum(|k| a[[{a_at}]] * b[[{b_at}]]) + c[j]).max(-20.0))
        }}"
    )
}

pub const LAYOUTS: [[bool; 2]; 4] = [[false, false], [false, true], [true, false], [true, true]];

#[test]
fn products_in_registers_take_any_layout_and_size() {
    for layout in LAYOUTS {
        case(&product("f32", layout), &[24, 40, 16])
            .shows(&["accumulators in each thread", "tensor cores: not used"])
            .runs();
    }
    case(&product("f32", [false; 2]), &[35, 19, 13]).runs_every_way();
    case(&product("f64", [false; 2]), &[10, 18, 12]).runs();
}

#[test]
fn half_floats_use_tensor_cores_in_any_layout() {
    for (layout, elem) in LAYOUTS.into_iter().zip(["bf16", "f16", "f16", "bf16"]) {
        case(&product(elem, layout), &[24, 136, 40])
            .shows(&[&format!("m16n8k16` on {elem}"), "stages of `cp.async`", "ldmatrix"])
            .runs();
    }
    case(&product("bf16", [false; 2]), &[16, 24, 16]).runs_every_way();
}

#[test]
fn ragged_and_unaligned_operands_use_tensor_cores_too() {
    case(&product("bf16", [false; 2]), &[35, 37, 13]).shows(&["m16n8k16", "through registers"]).runs();
    case(&product("f16", [false; 2]), &[9, 34, 36]).shows(&["copy_async_4", "copy_async_8"]).runs();
}

#[test]
fn tf32_must_be_asked_for() {
    for layout in LAYOUTS {
        case(&format!("#[morok(tf32)] {}", product("f32", layout)), &[20, 52, 35]).shows(&["m16n8k8"]).runs();
    }
    let mixed =
        "fn f<N>(a: &Tensor<f32, N, N>, b: &Tensor<bf16, N, N>) -> Tensor<f32, N, N> { a.matmul(b as f32) }";
    case(mixed, &[64]).shows(&["tensor cores: not used"]);
}

#[test]
fn older_gpus_have_no_tensor_cores() {
    let program = case(&product("f16", [false; 2]), &[256; 3]).compile(Gpu::SM60, Sizes::Exact);
    let source = morok_core::render::cuda(&program);
    assert!(!["mma.sync", "ldmatrix", "cp.async"].iter().any(|word| source.contains(word)));
}

#[test]
fn large_tiles_are_right() {
    // The estimates choose the tiles, and the call is small enough to simulate.
    for (elem, tiles) in [("bf16", "128×128×64"), ("f32", "128×128×16")] {
        case(&product(elem, [false; 2]), &[4096; 3]).shows(&[tiles]);
        case(&product(elem, [false; 2]), &[136, 24, 72]).runs_on(&[(Gpu::SM80, Sizes::Large)]);
    }
    case(&product("bf16", [false, true]), &[70, 35, 101]).runs_on(&[(Gpu::SM80, Sizes::Large)]);
}

#[test]
fn a_deep_product_with_few_outputs_is_cut() {
    case(&product("bf16", [false; 2]), &[16, 600, 16])
        .shows(&["in chunks", "m16n8k16", "!through registers"])
        .runs();
    case(&product("f32", [false; 2]), &[9, 581, 9]).shows(&["in chunks"]).runs();
}

#[test]
fn a_convolution_is_a_contraction() {
    for elem in ["f32", "bf16"] {
        let source = format!(
            "fn f<B, C, H, W, O>(x: &Tensor<{elem}, B, C, H, W>, w: &Tensor<{elem}, O, C, 3, 3>) -> Tensor<{elem}, B, O, H, W> {{
                tensor([B, O, H, W], |b, o, i, j| sum(|c, p, q| x.get([b, c, i + p - 1, j + q - 1]).unwrap_or(0.0) * w[[o, c, p, q]]))
            }}"
        );
        case(&source, &[2, 8, 3, 5, 10])
            .shows(&["a contraction"])
            .runs_on(&[(Gpu::SM80, Sizes::Exact), (Gpu::SM80, Sizes::About)]);
    }
}

#[test]
fn other_terms_and_reducers_are_padded_with_their_identities() {
    let source = "fn f<B, M, K>(a: &Tensor<f32, B, M, K>, w: &Tensor<f32, K>) -> Tensor<i64, B, M, M> {
        tensor(|b, i, j| argmin(|k| (a[[b, i, k]] - a[[b, j, k]]).abs() + w[k] + 4.0))
    }";
    case(source, &[2, 11, 21]).shows(&["a contraction"]).runs_every_way();
}

#[test]
fn two_products_have_a_kernel_each() {
    let source =
        "fn f<N>(x: &Tensor<f16, N, N>, u: &Tensor<f16, N, N>, v: &Tensor<f16, N, N>) -> Tensor<f16, N, N> {
        x.matmul(u) - x.matmul(v)
    }";
    let case = case(source, &[24]);
    assert_eq!(case.runs().text().matches("m16n8k16` on f16").count(), 2);
}

/// Attention whose scores are `scores`, a function of their product `s`.
pub fn attention(elem: &str, scores: &str) -> String {
    format!(
        "fn f<B, T, S, D>(q: &Tensor<{elem}, B, T, D>, k: &Tensor<{elem}, B, S, D>, v: &Tensor<{elem}, B, S, D>) -> Tensor<{elem}, B, T, D> {{
            let s = q.matmul(k.t()) * 0.125;
            let lowest = f32::NEG_INFINITY as {elem};
            ({scores}).matmul(v)
        }}"
    )
}

pub const CAUSAL: &str = "select(tensor([T, S], |i, j| j <= i), s, lowest).softmax(-1)";

#[test]
fn attention_keeps_its_weights_in_registers() {
    let shown = ["in a chain", "running maximum", "!kernel 2"];
    case(&attention("bf16", CAUSAL), &[128, 2048, 2048, 64]).shows(&shown).shows(&[
        "skipped",
        "finds the factors that are not finite",
        "128×64",
        "!scratch:",
    ]);
    case(&attention("f16", CAUSAL), &[2, 70, 70, 16]).shows(&shown).runs();
    case(&attention("f16", "s.softmax(-1)"), &[2, 10, 67, 21])
        .shows(&shown)
        .shows(&["!skipped", "!kernel 1"])
        .runs();
}

#[test]
fn the_tallest_and_the_widest_tiles_of_a_chain_are_right() {
    for (head, sizes) in [("24>", [1, 136, 72]), ("128>", [1, 12, 130])] {
        let source = attention("f16", "select(tensor([T, S], |i, j| j <= i + 60), s, lowest).softmax(-1)");
        let case = case(&source.replace("S, D>(", "S>(").replace("D>", head), &sizes);
        let plan = case.compile(Gpu::SM80, Sizes::Large).plan(&sizes).text;
        assert!(plan.contains(if head == "24>" { "tiles of 128×64" } else { "2 stages" }), "{plan}");
        case.runs_on(&[(Gpu::SM80, Sizes::Large)]);
    }
}

#[test]
fn every_product_of_a_transformer_block_is_on_tensor_cores() {
    let source = "fn f<B, T>(x: &Tensor<bf16, B, T, 256>, w: &Tensor<bf16, 4, 256, 256>, u: &Tensor<bf16, 256, 1024>) -> Tensor<bf16, B, T, 256> {
        let normal = x * ((x * x).mean_keepdim(-1) + 0.001).rsqrt();
        let heads = |at| normal.matmul(w.narrow(0, at, 1).squeeze(0)).reshape([B, T, 4, 64]).permute([0, 2, 1, 3]);
        let scores = heads(0).matmul(heads(1).t()) * 0.125;
        let mixed = select(tensor([T, T], |i, j| j <= i), scores, f32::NEG_INFINITY as bf16).softmax(-1).matmul(heads(2));
        let y = x + mixed.permute([0, 2, 1, 3]).reshape([B, T, 256]).matmul(w.narrow(0, 3, 1).squeeze(0));
        y + y.matmul(u).gelu().matmul(u.t())
    }";
    let text = case(source, &[8, 512]).shows(&["in a chain"]).text();
    assert_eq!(text.matches("m16n8k16` on bf16").count(), 3 + 1 + 1 + 2);
}

#[test]
fn a_temporary_that_is_only_an_operand_is_stored_as_half_floats() {
    let source =
        "fn f<N>(a: &Tensor<f16, N, N>) -> Tensor<f16, N, N> { let b = a.matmul(a) % 5.0; b.matmul(b) }";
    case(source, &[24]).shows(&["kernel 1", "!through registers", "!const f32*"]).runs();
}

#[test]
fn a_window_skips_slices_on_both_sides_and_an_empty_one_gives_nan() {
    let window = "select(tensor([T, S], |i, j| j > i + 70 && j < i + 80), s, lowest).softmax(-1)";
    case(&attention("f16", window), &[2, 70, 135, 9]).shows(&["skipped"]).runs();
}

#[test]
fn a_chain_needs_no_exponential() {
    case(&attention("bf16", "s.relu()"), &[2, 20, 70, 24]).shows(&["in a chain", "!running maximum"]).runs();
}

#[test]
fn a_chain_that_cannot_be_fused_is_stored() {
    case(&attention("f32", CAUSAL), &[2, 12, 20, 18])
        .shows(&["!in a chain", "a contraction, in tiles"])
        .runs_every_way();
    case(&attention("bf16", "s - s.min_keepdim(-1)"), &[2, 12, 20, 18])
        .shows(&["!in a chain", "m16n8k16"])
        .runs();
}
