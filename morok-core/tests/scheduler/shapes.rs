//! The other shapes that a nest can take, each forced, and the terms that are skipped.

use crate::check::Case;

fn reshaped(function: &str) -> Case {
    Case::new(&format!("#[morok(schedule = \"v1 reshape=on\")] {function}"))
}

#[test]
fn loops_follow_their_strides() {
    reshaped("fn f<M, N>(x: &Tensor<f32, M, N>) -> f32 { max([N, M], |j, i| x[[i, j]]) }")
        .check("order of their strides", &[&[3, 2], &[7, 9], &[0, 3], &[1, 1]]);
}

#[test]
fn an_interior_needs_no_rule_for_edges() {
    for place in
        ["(j + d).clamp(0, N - 1)", "(j + d).rem_euclid(N)", "(j + N + d) % N", "(j + d).abs().min(N - 1)"]
    {
        reshaped(&format!(
            "fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {{
                tensor([M, N], |i, j| {{
                    let a = {{ let d = -1; x[[i, {place}]] }};
                    let b = {{ let d = 2; x[[i, {place}]] }};
                    a - 3.0 * b
                }})
            }}"
        ))
        .check("edges have loops of their own", &[&[3, 41], &[2, 3], &[2, 2], &[1, 1], &[0, 5], &[5, 0]]);
    }
}

#[test]
fn a_divided_subscript_splits_its_loop() {
    reshaped(
        "fn f<N>(x: &Tensor<f32, N>, w: &Tensor<f32, 3>) -> Tensor<f32, { 3 * N + 1 }> {
            tensor([3 * N + 1], |i| x.get([i / 3]).unwrap_or(7.0) * w[i % 3])
        }",
    )
    .check("split by the divisor", &[&[29], &[1], &[0]]);
    reshaped("fn f<N>(x: &Tensor<f32, N>, s: &Tensor<f32, N>) -> f32 { sum([N], |k| x[k] * s[k / 4]) }")
        .check("split by the divisor", &[&[15], &[83], &[3], &[0]]);
}

#[test]
fn short_loops_are_written_out() {
    reshaped(
        "fn f<N>(x: &Tensor<f32, N, 3>) -> (Tensor<f32, N>, Tensor<i64, N>) {
            (tensor([N], |i| fold(3, 1.0, |a, c| 2.0 * a - x[[i, c]])), x.argmax_axis(1))
        }",
    )
    .with_values(&[f64::NAN, f64::INFINITY])
    .check("written out", &[&[37], &[1], &[0]]);
}

#[test]
fn recurrences_along_rows_run_side_by_side() {
    for (result, body) in [
        ("M, N", "x.scan_axis(1, 1.0, |a, v| v - a)"),
        ("M, N", "x.flip(1).scan_axis(1, 1.0, |a, v| v - a).flip(1)"),
        ("M", "tensor([M], |i| fold(N, x.get([i, 0]).unwrap_or(3.0), |a, j| x[[i, j]] - a) * 2.0)"),
    ] {
        reshaped(&format!("fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, {result}> {{ {body} }}"))
            .check("side by side", &[&[21, 75], &[33, 3], &[1, 1], &[9, 0], &[0, 9]]);
    }
}

#[test]
fn recurrences_down_columns_walk_memory_in_order() {
    reshaped("fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> { x.scan_axis(0, 1.0, |a, v| v - a) }")
        .check("walked in order", &[&[27, 45], &[3, 33], &[1, 1], &[9, 0], &[0, 9]]);
}

#[test]
fn a_reduction_that_a_choice_drops_is_skipped() {
    Case::new(
        "fn f<M, K>(a: &Tensor<f32, M, K>, b: &Tensor<f32, K, M>) -> Tensor<f32, M, M> {
            tensor([M, M], |i, j| if j <= i { sum([K], |k| a[[i, k]] * b[[k, j]]) } else { -1.0 })
        }",
    )
    .with_values(&[f64::NAN, f64::INFINITY])
    .check("no lane wants it", &[&[21, 11], &[1, 1], &[3, 0], &[0, 3]]);
}

#[test]
fn a_search_along_a_row_ends_early() {
    Case::new(
        "fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<bool, M> {
            tensor([M], |i| any([N], |j| j == 37 * i && x[[i, j]] < 9.0))
        }",
    )
    .check("once its answer is known", &[&[6, 149], &[2, 1], &[2, 0]]);
}

#[test]
fn an_edge_of_one_element_is_written_once_by_any_candidate() {
    for rank in 0..4 {
        Case::new(&format!(
            "#[morok(schedule = \"v1 reshape=on candidate={rank}\")]
            fn f(x: &Tensor<f32, 13, 3>) -> Tensor<f32, 13> {{ tensor([13], |i| x[[(i - 1).max(0), 1]] + 5.0) }}"
        ))
        .check("edges have loops of their own", &[&[]]);
    }
}
