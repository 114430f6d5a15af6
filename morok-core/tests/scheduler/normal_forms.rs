//! The graph's rules. The evaluator takes each function as it was written.

use crate::check::Case;

const SPECIALS: [f64; 3] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];

#[test]
fn long_windows_share_their_terms() {
    for reduction in ["sum", "max", "min"] {
        let case = Case::new(&format!(
            "fn f<N>(x: &Tensor<f32, N>, W: usize) -> Tensor<f32, {{ N + 1 - W }}> {{
                tensor([N + 1 - W], |t| {reduction}([W], |k| x[t + k]))
            }}"
        ));
        let sizes: &[&[u64]] = &[&[300, 77], &[100, 64], &[40, 9], &[40, 40], &[9, 10], &[9, 1], &[9, 0]];
        case.check_rule("shared-windows", sizes);
        case.with_values(&SPECIALS).check_rule("shared-windows", sizes);
    }
}

#[test]
fn a_box_is_taken_an_axis_at_a_time() {
    Case::new(
        "fn f<H, W>(x: &Tensor<f32, H, W>) -> Tensor<f32, H, W> {
            tensor([H, W], |i, j| sum([5, 7], |p, q| x[[(i - p + 2).clamp(0, H - 1), (j + q - 3).rem_euclid(W)]]))
        }",
    )
    .with_values(&SPECIALS)
    .check_rule("shared-windows", &[&[23, 19], &[2, 3], &[1, 1], &[0, 4]]);
}

#[test]
fn a_weighted_window_shares_nothing() {
    let case = Case::new(
        "fn f(x: &Tensor<f32, 200>, w: &Tensor<f32, 50>) -> Tensor<f32, 151> {
            tensor([151], |t| sum(|k| x[t + k] * w[k]))
        }",
    );
    assert!(!case.uses_rule("shared-windows", &[]));
}

fn pairs_of_rows(term: &str) -> Case {
    Case::new(&format!(
        "fn f<M, K>(a: &Tensor<f32, M, K>) -> Tensor<f32, M, M> {{
            tensor([M, M], |i, j| sum([K], |k| {{ let (p, q) = (a[[i, k]], a[[j, k]]); {term} }}))
        }}"
    ))
}

#[test]
fn half_of_a_symmetric_result_is_computed() {
    for term in ["p * q", "(p - q).abs()", "(p - q) * (p - q)", "p + q"] {
        let case = pairs_of_rows(term).with_values(&SPECIALS);
        case.check_rule("symmetric-half", &[&[19, 13], &[4, 30], &[1, 5], &[5, 0], &[0, 5]]);
    }
    for term in ["p - q", "p * q + p", "p / q"] {
        assert!(!pairs_of_rows(term).uses_rule("symmetric-half", &[19, 13]), "{term}");
    }
}

#[test]
fn a_term_that_a_condition_leaves_out_never_shows() {
    for mask in
        ["k <= i", "k <= i && j < k + 9", "b[[k, j]] > 0.0", "a[[i, k]] < 2.0", "!(k > i || b[[k, j]] < 0.0)"]
    {
        let case = Case::new(&format!(
            "fn f<M, K, N>(b: &Tensor<f32, K, N>, a: &Tensor<f32, M, K>) -> Tensor<f32, M, N> {{
                tensor([M, N], |i, j| sum([K], |k| if {mask} {{ a[[i, k]] * b[[k, j]] }} else {{ 0.0 }}))
            }}"
        ));
        let sizes: &[&[u64]] = &[&[13, 11, 17], &[3, 20, 2], &[4, 0, 4], &[0, 3, 3]];
        case.check_rule("mask-onto-factors", sizes);
        case.with_values(&SPECIALS).check_rule("mask-onto-factors", sizes);
    }
}

#[test]
fn a_convolution_reads_a_padded_copy() {
    for read in ["x.get([c, 2 * t + k - 1]).unwrap_or(0.0)", "x[[c, (t - k).clamp(0, N - 1)]]"] {
        Case::new(&format!(
            "fn f<C, N, F>(x: &Tensor<f32, C, N>, w: &Tensor<f32, F, C, 5>) -> Tensor<f32, F, {{ N / 2 }}> {{
                tensor([F, N / 2], |f, t| sum([C, 5], |c, k| {read} * w[[f, c, k]]))
            }}"
        ))
        .with_values(&SPECIALS)
        .check_rule("padded-copy", &[&[3, 37, 9], &[1, 2, 3], &[2, 1, 3], &[0, 9, 3], &[2, 0, 3]]);
    }
}

#[test]
fn an_einsum_is_bracketed_by_cost() {
    let case = Case::new(
        "fn f<N>(a: &Tensor<f32, N, N>, b: &Tensor<f32, N, N>, v: &Tensor<f32, N>) -> Tensor<f32, N> {
            einsum(\"ij,jk,k->i\", a, b, v)
        }",
    );
    case.check_rule("einsum-in-pairs", &[&[17], &[1], &[0]]);
    assert!(case.plan(&[2000]).scratch_bytes < 1 << 20);
}

#[test]
fn sums_of_sums_are_one() {
    for body in ["x.sum_axis(2).sum_axis(0)", "tensor([N], |j| sum([M], |i| sum([3], |c| x[[i, j, c]])))"] {
        Case::new(&format!("fn f<M, N>(x: &Tensor<f32, M, N, 3>) -> Tensor<f32, N> {{ {body} }}"))
            .with_values(&SPECIALS)
            .check_rule("nested-reductions", &[&[9, 13], &[0, 2], &[1, 1]]);
    }
}

#[test]
fn constant_powers_keep_their_special_values() {
    for exponent in [-3.0, -2.5, -1.0, -0.5, 0.5, 1.5, 2.0, 3.0] {
        // The reciprocal shows the sign of a zero.
        Case::new(&format!(
            "fn f<N>(x: &Tensor<f32, N>) -> (Tensor<f32, N>, Tensor<f32, N>) {{
                (x.powf({exponent:?}), 1.0 / x.powf({exponent:?}))
            }}"
        ))
        .with_values(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 0.37, 1e9])
        .check_rule("constant-power", &[&[70]]);
    }
}

#[test]
fn a_scan_computes_what_follows_it() {
    for axis in [0, 1] {
        Case::new(&format!(
            "fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {{
                x.scan_axis({axis}, 0.0, |top, v| top.max(v)) - x
            }}"
        ))
        .check_rule("scan-with-epilogue", &[&[9, 21], &[1, 1], &[0, 3], &[3, 0]]);
    }
}

#[test]
fn a_search_finds_an_element_at_its_start_its_end_or_nowhere() {
    for place in ["0", "3", "N - 1", "N"] {
        Case::new(&format!(
            "fn f<N>(x: &Tensor<f32, N>) -> (bool, bool) {{
                (any([N], |i| i == {place} && x[i] < 9.0), all([N], |i| i != {place} || x[i] > 9.0))
            }}"
        ))
        .check_rule("start-of-a-search", &[&[1500], &[5], &[0]]);
    }
}
