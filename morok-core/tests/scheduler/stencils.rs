//! Overlapped tiles, and transposes.

use morok_core::optimise::Form;

use crate::check::Case;

const OVERLAPPED: &str = "overlapped tiles";

#[test]
fn a_costly_value_under_a_stencil_is_kept_in_overlapped_tiles() {
    let case = Case::new(
        "fn f<H, W>(x: &Tensor<f32, H, W>) -> Tensor<f32, H, W> {
            let e = x.exp();
            tensor([H, W], |i, j| sum([3, 3], |p, q| e.get([i + p - 1, j + q - 1]).unwrap_or(0.0)))
        }",
    );
    case.check("", &[&[40, 5], &[1, 1], &[0, 3], &[3, 0]]);
    let plan = case.plan(&[4096, 4096]);
    assert!(
        plan.kernels == 1 && plan.scratch_bytes < 1 << 20 && plan.text.contains(OVERLAPPED),
        "{}",
        plan.text
    );
}

#[test]
fn stencils_chain_and_stride() {
    Case::new(
        "fn f<B, H, W>(x: &Tensor<f32, B, H, W>) -> Tensor<f32, B, { H / 2 }, W> {
            let e = x.tanh();
            let s = tensor([B, H, W], |b, i, j| (e.get([b, i - 1, j]).unwrap_or(1.0) + e[[b, i, j]]).sin());
            tensor([B, H / 2, W], |b, i, j| s[[b, 2 * i, j]] + s[[b, 2 * i + 1, j]] + s[[b, 2 * i, W - 1 - j]])
        }",
    )
    .check(OVERLAPPED, &[&[2, 19, 3], &[1, 70, 2], &[1, 1, 1]]);
}

#[test]
fn a_filter_has_overlapped_tiles_too() {
    Case::new(
        "fn f<N>(x: &Tensor<f32, N>) -> Tensor<f32, { N - 2 }> {
            let e = x.exp();
            tensor([N - 2], |i| e[i] + e[i + 1] + e[i + 2])
        }",
    )
    .check(OVERLAPPED, &[&[23], &[2], &[4200]]);
}

#[test]
fn a_large_transpose_goes_through_tiles_of_scratch() {
    Case::new(
        "fn f<B, M, N>(a: &Tensor<f64, B, M, N>, b: &Tensor<u8, B, N, M>, c: &Tensor<f32, B, N, M>) -> Tensor<f64, B, M, N> {
            a + b.t() as f64 * c.t() as f64
        }",
    )
    .check("long runs", &[&[2, 37, 42], &[2, 13, 10], &[1, 270, 9], &[1, 9, 270], &[1, 0, 3], &[1, 1, 1]]);
}

#[test]
fn passes_over_the_rows_of_a_transposed_input_read_a_band_of_scratch() {
    let signature = "fn f<B, M, N>(x: &Tensor<f32, B, M, N>) -> Tensor<f32, B, N, M>";
    let case = Case::new(&format!("{signature} {{ x.t().softmax(2) }}"));
    case.check(
        "rows of a transposed input",
        &[&[2, 13, 19], &[1, 9, 70], &[1, 0, 3], &[1, 3, 0], &[1, 1, 1]],
    );
    assert!(case.plan(&[1, 1024, 1024]).scratch_bytes < 1 << 19);
}

#[test]
fn a_stencil_bypasses_the_caches_only_if_its_rows_are_aligned() {
    let case = Case::new(
        "#[morok(schedule = \"v1 rows=3\")]
        fn f<H, W>(x: &Tensor<f32, { H + 2 }, { W + 1 }>, y: &Tensor<f32, H, W>) -> Tensor<f32, H, W> {
            tensor([H, W], |i, j| x[[i, j]] + x[[i + 1, j]] * x[[i + 2, j]])
        }",
    );
    case.check_form(|form| form == Form::Stencil, "", &[&[25, 136], &[26, 131], &[1, 1], &[7, 0]]);
    for (width, bypasses) in [(4096, true), (4008, true), (4001, false), (64, false)] {
        for plan in [case.plan(&[4096, width]), case.generic_plan(&[4096, width])] {
            assert_eq!(plan.text.contains("past the caches"), bypasses, "{}", plan.text);
        }
    }
}

#[test]
fn a_last_tile_of_one_row_does_not_count_as_work_for_threads() {
    let case = Case::new("fn f<N>(x: &Tensor<f32, N, N>) -> Tensor<f32, N, N> { x.t() }");
    for (side, is_shared) in [(256, false), (257, false), (1025, true)] {
        let plan = case.generic_plan(&[side]).text;
        assert_eq!(plan.contains("shared by the pool"), is_shared, "{plan}");
    }
}
