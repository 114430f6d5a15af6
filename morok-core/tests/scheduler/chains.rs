//! Chains that go tile by tile on both axes.

use crate::check::Case;

const BLOCKS: &str = "a block of columns at a time";
const PAIRS: &str = "tensor(|i, j| sum(|d| (a[[i, d]] - b[[j, d]]).powi(2)))";
const SIZES: &[&[u64]] = &[&[37, 41, 5], &[5, 4, 6], &[1, 9, 5], &[3, 0, 5], &[0, 7, 5], &[6, 13, 0]];
const LARGE: &[u64] = &[40_000, 100_000, 64];
const MOST_BYTES: usize = 4 << 20;

fn of_rows(result: &str, body: &str) -> Case {
    Case::new(&format!(
        "fn f<M, N, D>(a: &Tensor<f32, M, D>, b: &Tensor<f32, N, D>, v: &Tensor<f32, N, D>) -> {result} {{ {body} }}"
    ))
}

#[test]
fn a_chain_takes_its_columns_in_blocks() {
    let mask = "tensor([M, N], |i, j| j <= i + 1 && i <= j + 20)";
    for (result, body) in [
        ("Tensor<f32, M>", format!("{PAIRS}.min_axis(1).sqrt()")),
        ("Tensor<f32, M>", format!("{PAIRS}.cumsum(1).max_axis(1)")),
        ("Tensor<f32, M, D>", "a.matmul(b.t()).softmax(1).matmul(v)".into()),
        (
            "Tensor<f32, M, D>",
            format!("select({mask}, a.matmul(b.t()), f32::NEG_INFINITY).softmax(1).matmul(v)"),
        ),
        (
            "Tensor<f32, M>",
            "let s = a.matmul(b.t()); (s - s.max_keepdim(1)).exp().sum_axis(1).ln() + s.max_axis(1)".into(),
        ),
    ] {
        let case = of_rows(result, &body);
        case.check(BLOCKS, SIZES);
        for plan in [case.plan(LARGE), case.generic_plan(LARGE)] {
            assert!(plan.scratch_bytes <= MOST_BYTES, "{body} has:\n{}", plan.text);
        }
        case.with_values(&[f64::NAN, 1.0, f64::INFINITY, -1.0, f64::NEG_INFINITY, 90.0]).check(BLOCKS, SIZES);
    }
}

#[test]
fn a_wide_layer_between_two_products_is_taken_in_blocks() {
    let case = of_rows("Tensor<f32, M, D>", "a.matmul(b.t()).tanh().matmul(v)");
    case.check(BLOCKS, SIZES);
    assert!(case.plan(LARGE).scratch_bytes <= MOST_BYTES);
}

#[test]
fn a_search_in_blocks_finds_the_first() {
    of_rows("Tensor<i64, M>", &format!("{PAIRS}.argmin_axis(1) as i64")).check(BLOCKS, &SIZES[..3]);
}

#[test]
fn scores_that_start_with_blocks_of_no_weight_are_not_nan() {
    let scores = "select(tensor([M, N], |i, j| j as f32 > 10.0 * a[[i, 0]] + 25.0), a.matmul(b.t()), f32::NEG_INFINITY)";
    of_rows("Tensor<f32, M, D>", &format!("{scores}.softmax(1).matmul(v)")).check(BLOCKS, &SIZES[..3]);
}

#[test]
fn a_reduction_that_needs_another_keeps_whole_rows() {
    let case = of_rows("Tensor<f32, M>", "let s = a.matmul(b.t()); (s - s.max_keepdim(1)).abs().sum_axis(1)");
    case.check("kept in scratch", SIZES);
    assert!(!case.plan(LARGE).text.contains(BLOCKS));
}

#[test]
fn a_total_over_pairs_stores_none_of_them() {
    let contrast = "let s = a.matmul(b.t()); let (rows, columns) = (s.log_softmax(1), s.log_softmax(0));
        sum([N], |i| rows[[i, i]] + columns[[i, i]])";
    for body in [
        format!("{PAIRS}.sqrt().sum()"),
        format!("let d = {PAIRS}; d.min_axis(0).sqrt().sum() + d.min_axis(1).sqrt().sum()"),
        "let e = (0.1 * a.matmul(b.t())).exp(); e.sum_axis(0).ln().sum() + e.sum_axis(1).ln().sum()".into(),
        contrast.into(),
    ] {
        let case = Case::new(&format!(
            "fn f<N, D>(a: &Tensor<f32, N, D>, b: &Tensor<f32, N, D>) -> f32 {{ {body} }}"
        ));
        case.check_rule("rows-first", &[&[37, 5], &[1, 5], &[0, 5], &[6, 0]]);
        for plan in [case.plan(&[40_000, 64]), case.generic_plan(&[40_000, 64])] {
            assert!(plan.scratch_bytes <= MOST_BYTES, "{body} has:\n{}", plan.text);
        }
    }
}

#[test]
fn a_product_is_one_value_where_a_difference_could_show() {
    for (result, body) in [
        ("f32", "(s.max_keepdim(0) - s).sqrt().max_axis(1).sum()"),
        ("f32", "sum([N], |i| (s.max_axis(0)[i] == s.max_axis(1)[i]) as i32 as f32)"),
        ("(Tensor<f32, N>, Tensor<f32, N>)", "(s.max_axis(0), s.max_axis(1))"),
    ] {
        let case = Case::new(&format!(
            "fn f<N, D>(a: &Tensor<f32, N, D>, b: &Tensor<f32, N, D>) -> {result} {{ let s = a.matmul(b.t()); {body} }}"
        ));
        case.check("", &[&[37, 5]]);
        assert!(case.plan(&[40_000, 64]).scratch_bytes >= 4 * 40_000 * 40_000, "{body}");
    }
}
