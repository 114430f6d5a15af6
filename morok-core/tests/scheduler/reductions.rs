//! Long reductions, and those that stride through memory.

use crate::check::Case;

const CUT: &str = "in chunks, which can be shared out";

#[test]
fn columns_are_reduced_in_chunks_of_rows_however_they_are_spelt() {
    let case = Case::new(
        "fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, N> {
            let top = x.t().max_axis(1);
            (x.t() - top.unsqueeze(1)).exp().sum_axis(1).ln() + top
        }",
    );
    case.check(CUT, &[&[40, 19], &[1, 1], &[3, 0]]);
    assert_eq!(case.plan(&[3001, 1003]).text.matches(CUT).count(), 2);
}

#[test]
fn the_border_of_tiled_columns_is_added_once() {
    let case =
        Case::new("fn f<M, N>(y: &mut Tensor<f32, N>, x: &Tensor<f32, M, N>) { *y += x.sum_axis(0); }");
    case.check("shared by the pool", &[&[17, 300], &[20, 5], &[0, 300]]);
}

#[test]
fn a_long_thin_product_is_cut_for_threads() {
    let case = Case::new("fn f<K, N>(x: &Tensor<f32, K, N>) -> Tensor<f32, N, N> { x.t().matmul(x) }");
    case.check(CUT, &[&[70, 5]]);
    assert!(case.plan(&[20011, 67]).text.contains("shared by the pool"));
}

#[test]
fn the_passes_over_a_row_share_one_nest() {
    let case = Case::new("fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> { x.softmax(1) }");
    case.check("fetches the next row", &[&[9, 70]]);
    let plan = case.plan(&[4096, 1024]);
    assert!(plan.kernels == 1 && plan.scratch_bytes < 8192, "{}", plan.text);
}

#[test]
fn a_search_over_any_length_finds_the_first_best_in_any_block() {
    // Values that are NaN, or that no other beats, come after the first block of the smallest machine.
    let mut late = [0.0; 60];
    for best in [f64::NAN, 9.0, -9.0] {
        (late[40], late[59]) = (best, best);
        for (result, body) in
            [("(i64, i64)", "(x.argmax(), x.argmin())"), ("i64", "argmax(|i| x[i] - f32::INFINITY)")]
        {
            Case::new(&format!("fn f<N>(x: &Tensor<f32, N>) -> {result} {{ {body} }}"))
                .with_values(&late)
                .check("", &[&[1500], &[447], &[1]]);
        }
        Case::new("fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<i64, M> { x.argmax_axis(1) }")
            .with_values(&late)
            .check("", &[&[2, 700], &[20, 70]]);
    }
}

#[test]
fn a_reduction_that_is_the_same_for_every_task_is_shared_out_once() {
    let case = Case::new(
        "fn f<N>(x: &Tensor<f32, N, 2>) -> Tensor<f32, N> { let low = x.min_axis(0); tensor(|i| x[[i, 1]] - low[0]) }",
    );
    case.check("reduces a long axis in chunks", &[&[70], &[1], &[0]]);
    assert!(case.plan(&[1_000_000]).text.contains("reduces a long axis in chunks"));
}
