//! Terms that a mask rules out.

use crate::check::Case;

const SKIPPED: &str = "terms that a mask rules out are skipped";

fn attention(mask: &str) -> Case {
    Case::new(&format!(
        "fn f<T, S, D>(q: &Tensor<f32, T, D>, k: &Tensor<f32, S, D>, v: &Tensor<f32, S, D>) -> Tensor<f32, T, D> {{
            let mask = tensor([T, S], |i, j| {mask});
            select(mask, q.matmul(k.t()) * 0.5, f32::NEG_INFINITY).softmax(-1).matmul(v)
        }}"
    ))
}

#[test]
fn attention_skips_what_its_mask_hides() {
    for mask in ["j <= i", "j >= i", "j <= i + S - T", "j <= i && j > i - 3"] {
        attention(mask)
            .check(SKIPPED, &[&[21, 21, 5], &[9, 14, 4], &[14, 9, 4], &[1, 7, 1], &[0, 0, 4], &[5, 0, 4]]);
    }
}

#[test]
fn a_row_that_is_all_masked_or_not_finite_is_still_nan() {
    for mask in ["j < i", "j < i - 7", "j > i + 5"] {
        attention(mask)
            .with_values(&[1.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY])
            .check(SKIPPED, &[&[21, 21, 5]]);
    }
}

#[test]
fn attention_keeps_a_tile_of_scores() {
    let case = attention("j <= i");
    for plan in [case.plan(&[8192, 8192, 64]), case.generic_plan(&[8192, 8192, 64])] {
        // The kernels before the last only look for values that are not finite.
        let last = format!("kernel {} of", plan.kernels - 1);
        assert!(plan.text.find("a contraction") > plan.text.find(&last), "{}", plan.text);
        assert!(plan.scratch_bytes < 8192 * 8192 * 4 / 16 && plan.text.contains(SKIPPED), "{}", plan.text);
    }
}

#[test]
fn a_position_that_is_a_parameter_can_shift_the_mask() {
    let source = "fn f<T, L>(x: &Tensor<f32, T, L>, start: usize) -> Tensor<f32, T> {
        let seen = x.narrow(1, 0, start + T);
        select(tensor([T, start + T], |i, j| j <= start + i), seen, f32::NEG_INFINITY).max_axis(1)
    }";
    let case = Case::new(source);
    case.check(SKIPPED, &[&[20, 25, 2], &[1, 9, 8]]);
    assert!(case.generic_plan(&[20, 25, 2]).text.contains(SKIPPED));
}

#[test]
fn a_triangular_factor_is_not_multiplied_whole() {
    for factor in ["select(below, a, 0.0)", "select(below, 0.0, a)"] {
        let source = format!(
            "fn f<N, M>(a: &Tensor<f32, N, N>, b: &Tensor<f32, N, M>) -> Tensor<f32, N, M> {{
                let below = tensor([N, N], |i, k| k <= i);
                {factor}.matmul(b)
            }}"
        );
        Case::new(&source).check(SKIPPED, &[&[19, 17], &[3, 2]]);
    }
}

#[test]
fn a_skipped_factor_that_is_not_finite_still_spoils_its_sum() {
    for mask in ["k <= i", "k > i", "k <= i && k > i - 3"] {
        for weights in ["select(mask, a, 0.0)", "select(mask, a, f32::NEG_INFINITY).softmax(1)"] {
            let source = format!(
                "fn f<N, M>(b: &Tensor<f32, N, M>, a: &Tensor<f32, N, N>) -> Tensor<f32, N, M> {{
                    let mask = tensor([N, N], |i, k| {mask});
                    {weights}.matmul(b)
                }}"
            );
            let values = [1.0, f64::NAN, 1.0, 1.0, 1.0, f64::INFINITY, 1.0, 1.0, 1.0, 1.0, f64::NEG_INFINITY];
            Case::new(&source).with_values(&values).check(SKIPPED, &[&[19, 6]]);
        }
    }
}

#[test]
fn terms_that_still_count_are_kept() {
    for term in
        ["select(mask, x, 1.0)", "x + select(mask, 0.0, f32::NEG_INFINITY)", "select(mask, x, 0.0).exp()"]
    {
        let source = format!(
            "fn f<N>(x: &Tensor<f32, N, N>) -> Tensor<f32, N> {{
                let mask = tensor([N, N], |i, j| j <= i);
                ({term}).sum_axis(1)
            }}"
        );
        let case = Case::new(&source).with_values(&[1.0, f64::INFINITY]);
        case.check("", &[&[19]]);
        assert!(!case.plan(&[1000]).text.contains(SKIPPED));
    }
}
