//! Hopper's products by groups of warps, and the packing of operands.

use morok_core::Gpu;

use crate::contractions::{CAUSAL, LAYOUTS, attention, product};
use crate::support::{Sizes, case};

#[test]
fn groups_multiply_any_layout_in_ragged_tiles() {
    for (layout, elem) in LAYOUTS.into_iter().zip(["bf16", "f16", "f16", "bf16"]) {
        case(&product(elem, layout), &[72, 88, 40])
            .runs_as((Gpu::SM90, Sizes::Exact), &["wgmma.m64n64k16", "bulk copies"]);
    }
}

#[test]
fn bulk_copies_find_each_matrix_of_a_batch() {
    let source =
        "fn f<B, M, K>(a: &Tensor<f16, M, B, K>, b: &Tensor<f16, 2, K, 48>) -> Tensor<f16, B, M, 40> {
        tensor([B, M, 40], |h, i, j| sum(|k| a[[i, h, k]] * b[[h % 2, k, j + 8]]))
    }";
    for sizes in [Sizes::Exact, Sizes::Bounded] {
        case(source, &[3, 41, 24]).runs_as((Gpu::SM90, sizes), &["bulk copies", "reads 2 (`a`, `b`)"]);
    }
}

#[test]
fn the_largest_tile_goes_round_its_ring() {
    case(&product("bf16", [false; 2]), &[136, 400, 200])
        .runs_as((Gpu::SM90, Sizes::Large), &["128×256×64", "4 stages"]);
    case(&product("f16", [true; 2]), &[72, 72, 136]).runs_as((Gpu::SM90, Sizes::Large), &["128×256×64"]);
}

#[test]
fn a_sum_of_no_terms_or_of_unknown_length_is_right() {
    for depth in [0, 72] {
        case(&product("f16", [false; 2]), &[40, depth, 40]).runs_as((Gpu::SM90, Sizes::Large), &["wgmma"]);
    }
    case(&product("f16", [false; 2]), &[40, 72, 40]).runs_as((Gpu::SM90, Sizes::Multiples), &["wgmma"]);
}

#[test]
fn thin_or_unaligned_products_stay_with_single_warps() {
    case(&product("bf16", [false; 2]), &[16, 64, 64]).runs_as((Gpu::SM90, Sizes::Exact), &["m16n8k16"]);
    case(&product("bf16", [false; 2]), &[40, 37, 40]).runs_as((Gpu::SM90, Sizes::Exact), &["m16n8k16"]);
}

#[test]
fn groups_run_a_chain() {
    let window =
        "select(tensor([T, S], |i, j| j > i + 70 && j < i + 200 && j != i + 100), s, lowest).softmax(-1)";
    for (elem, scores, sizes) in [
        ("f16", CAUSAL, [2, 70, 140, 16]),
        ("f16", "s.softmax(-1)", [2, 34, 260, 72]),
        ("f16", window, [2, 70, 280, 16]),
        ("bf16", "s.relu()", [2, 33, 40, 128]),
    ] {
        case(&attention(elem, scores), &sizes).runs_as((Gpu::SM90, Sizes::Exact), &["in a chain", "wgmma"]);
    }
    let tall = attention("f16", CAUSAL).replace("S, D>(", "S>(").replace("D>", "24>");
    case(&tall, &[1, 200, 136]).runs_as((Gpu::SM90, Sizes::Large), &["in a chain", "wgmma"]);
}

#[test]
fn operands_of_odd_lengths_are_packed() {
    for (layout, gpu) in LAYOUTS.into_iter().zip([Gpu::SM90, Gpu::SM80, Gpu::SM90, Gpu::SM90]) {
        case(&product("bf16", layout), &[35, 45, 37])
            .runs_as((gpu, Sizes::Large), &["packs", "!through registers"]);
    }
    case(&product("f16", [false; 2]), &[40, 21, 40])
        .runs_as((Gpu::SM90, Sizes::Large), &["packs", "!through registers"]);
    case(&product("f16", [false; 2]), &[35, 45, 37]).shows(&["!packs"]);
}

#[test]
fn a_computed_operand_is_packed() {
    let source = "fn f<M, K, N>(x: &Tensor<bf16, M, K>, q: &Tensor<i8, N, K>) -> Tensor<f32, M, N> {
        x.matmul(q.t() as bf16) as f32
    }";
    case(source, &[40, 24, 48]).runs_as((Gpu::SM90, Sizes::Large), &["packs", "wgmma"]);
}

#[test]
fn overlapping_windows_are_packed_once() {
    for (step, dilation) in [(1, 1), (2, 1), (1, 2)] {
        let source = format!(
            "fn f<B, O>(x: &Tensor<f16, B, 14, 7, 6>, w: &Tensor<f16, O, 14, 3, 3>) -> Tensor<f16, B, O, 4, 3> {{
                tensor([B, O, 4, 3], |b, o, i, j| sum(|c, p, q| {{
                    x.get([b, c, {step} * i + {dilation} * p - 1, {step} * j + {dilation} * q - 1]).unwrap_or(0.0).relu()
                        * w[[o, c, p, q]]
                }}))
            }}"
        );
        let (sizes, way) = ([8, 8], (Gpu::SM90, Sizes::Large));
        let case = case(&source, &sizes);
        let program = case.runs_as(way, &["packs", "wgmma"]);
        let pixels = (3 * step + 2 * dilation + 1) * (2 * step + 2 * dilation + 1);
        assert!(
            program.sequence(&sizes).temporaries.contains(&(8 * pixels * 16 * 2)),
            "{}",
            program.plan(&sizes).text
        );
    }
}
