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

#[test]
fn a_scan_is_stored_through_the_subscripts_that_rearrange_it() {
    for place in ["j, i", "j, M - 1 - i", "N - 1 - j, i"] {
        let case = Case::new(&format!(
            "fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {{
                let s = scan([N, M], |_| 0.0f32, |sum, j, i| sum * 0.5 + x[[i, j]]);
                tensor([M, N], |i, j| s[[{place}]])
            }}"
        ));
        case.check_rule("rearranged-scan", &[&[9, 21], &[1, 1], &[0, 3], &[3, 0]]);
        assert!(!case.plan(&[900, 800]).text.contains("kernel 1"));
    }
}

#[test]
fn scans_that_are_read_in_step_are_not_stored() {
    for (axis, size) in [(0, "N"), (1, "M")] {
        for reduction in ["max", "min", "sum"] {
            let case = Case::new(&format!(
                "fn f<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, {size}> {{
                    let level = x.cumsum({axis});
                    (level.scan_axis({axis}, 0.0, |top, v| top.max(v)) - level).{reduction}_axis({axis})
                }}"
            ))
            .with_values(&SPECIALS);
            for rule in ["scan-of-scans", "reduction-of-scans"] {
                case.check_rule(rule, &[&[9, 21], &[1, 1], &[0, 3], &[3, 0]]);
            }
            assert!(!case.plan(&[900, 800]).text.contains("kernel 1"));
        }
    }
    let crossed =
        "fn f<N>(x: &Tensor<f32, N, N>) -> Tensor<f32, N> { x.cumsum(0).cumsum(1).flip(1).max_axis(1) }";
    assert!(
        ["scan-of-scans", "reduction-of-scans"].iter().all(|rule| !Case::new(crossed).uses_rule(rule, &[9]))
    );
}

#[test]
fn scatters_to_the_same_places_share_a_pass() {
    let scatters = |second: &str| {
        Case::new(&format!(
            "fn f<N>(x: &Tensor<f32, N>, key: &Tensor<i64, N>, k: usize) -> (Tensor<f32, k>, Tensor<i64, k>) {{
                let sums = scatter_add([k], [N], |n| ([key[n]], x[n]));
                (sums, scatter_add([k], [N], |n| {second}))
            }}"
        ))
        .with_values(&SPECIALS)
    };
    // Keys are up to 4, so the third call fails.
    scatters("([key[n]], (x[n] > 0.0) as i64)")
        .check_rule("scatters-together", &[&[90, 5], &[3, 9], &[90, 3], &[0, 0]]);
    for second in
        ["([4 - key[n]], 1)", "([key[n]], (key[n] << 55) + 1)", "([key[n]], (sums[0] > 0.0) as i64)"]
    {
        assert!(!scatters(second).uses_rule("scatters-together", &[90, 5]), "{second}");
    }
}

#[test]
fn bytes_of_one_sign_are_multiplied_as_bytes_of_both() {
    for (elem, ends) in [("i8", [-128.0, 127.0, -1.0]), ("u8", [255.0, 128.0, 127.0])] {
        Case::new(&format!(
            "fn f<M, K>(a: &Tensor<{elem}, M, K>) -> Tensor<i32, M, M> {{ (a as i32).matmul((a.flip(1) as i32).t()) }}"
        ))
        .with_values(&ends)
        .check_rule("bytes-of-mixed-signs", &[&[19, 13], &[17, 8], &[1, 3], &[17, 0]]);
    }
}

#[test]
fn a_float_goes_through_an_integer_without_becoming_one() {
    for (float, integer) in [("f32", "usize"), ("f32", "i64"), ("f64", "u64"), ("f64", "i64")] {
        // The reciprocal shows the sign of a zero.
        Case::new(&format!(
            "fn f<N>(x: &Tensor<{float}, N>) -> (Tensor<{float}, N>, Tensor<{float}, N>) {{
                let whole = tensor([N], |i| x[i] as {integer} as {float});
                (whole, 1.0 / whole)
            }}"
        ))
        .with_values(&[
            f64::NAN,
            f64::INFINITY,
            f64::NEG_INFINITY,
            -0.0,
            -0.37,
            0.99,
            -7.5,
            1e19,
            1e30,
            16_777_218.0,
        ])
        .check_rule("whole-part", &[&[120]]);
    }
}

#[test]
fn a_transposed_convolution_skips_the_taps_of_other_phases() {
    let read = "x.get([c, u / S]).unwrap_or(0.0)";
    for term in [
        format!("(if u % S == 0 {{ {read} }} else {{ 0.0 }}) * w[[f, c, k]]"),
        format!("if u >= 0 && u.rem_euclid(S) == 0 {{ {read} * w[[f, c, k]] }} else {{ 0.0 }}"),
        format!("if u % S != 0 {{ 0.0 }} else {{ {read} * w[[f, c, k]] }}"),
    ] {
        for (step, taps, place) in [("2", 3, "t + 1 - k"), ("3", 2, "t + k - 4"), ("4", 9, "7 - t + k")] {
            Case::new(&format!(
                "fn f<F, C, N>(w: &Tensor<f32, F, C, {taps}>, x: &Tensor<f32, C, N>) -> Tensor<f32, F, {{ 2 * N + 1 }}> {{
                    tensor([F, 2 * N + 1], |f, t| sum([C, {taps}], |c, k| {{ let u = {place}; {} }}))
                }}",
                term.replace('S', step)
            ))
            .with_values(&SPECIALS[..taps % 3])
            .check_rule("sums-by-phase", &[&[5, 3, 11], &[1, 1, 1], &[2, 0, 3], &[2, 2, 0]]);
        }
    }
}

#[test]
fn zero_points_leave_a_product_of_bytes() {
    for (left, right) in [("u8", "i8"), ("u8", "u8"), ("i8", "i8"), ("i8", "u8")] {
        Case::new(&format!(
            "fn f<M, K>(a: &Tensor<{left}, M, K>, b: &Tensor<{right}, M, K>, z: usize) -> Tensor<i32, M, M> {{
                (a as i32 - 128).matmul((b as i32 - z as i32).t())
            }}"
        ))
        .with_values(&[255.0, -128.0, 127.0, -1.0])
        .check_rule("bytes-of-mixed-signs", &[&[19, 12, 3], &[17, 7, 1000], &[1, 3, 0], &[17, 0, 9]]);
    }
}
