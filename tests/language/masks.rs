//! What a NaN or an infinity does in a term that a mask rules out, at sizes on both sides of every tile.

use morok::kernel;

use crate::support::*;

/// Ones, with a NaN, an infinity and nothing special in the first three columns of one row.
fn spoilt<T: Number>(shape: [usize; 2], row: usize) -> Tensor<T> {
    let special = |column| [f64::NAN, f64::INFINITY].get(column).copied();
    Tensor::from_fn(shape, |[i, j]| T::of(special(j).filter(|_| i == row).unwrap_or(1.0)))
}

#[test]
fn zero_times_nan_is_nan_under_any_mask() -> Outcome {
    if too_slow("triangles of several tiles") {
        return Ok(());
    }
    at_sizes!(
        [N, D],
        fixed = [[400, 4]],
        more = [[200, 4], [151, 11]],
        fn triangles(v: &Tensor<f32, N, D>) -> (Tensor<f32, N, D>, Tensor<f32, N, D>, Tensor<f32, N, D>) {
            (
                tensor([N, N], |i, k| if k <= i { 1.0 } else { 0.0 }).matmul(v),
                tensor([N, N], |i, k| (k >= i) as u8 as f32).matmul(v),
                tensor([N, D], |i, j| sum([N], |k| if k <= i { 1.0 * v[[k, j]] } else { 0.0 })),
            )
        },
        {
            let v = spoilt::<f32>([N, D], 150);
            let product = |keeps: fn(usize, usize) -> bool| {
                Tensor::from_fn([N, D], |[i, j]| total(N, |k| f32::from(keeps(i, k)) * v[[k, j]]))
            };
            let (lower, upper, chosen) = triangles(&v)?;
            assert!(lower[[0, 0]].is_nan());
            assert_same(&lower, &product(|i, k| k <= i));
            assert_same(&upper, &product(|i, k| k >= i));
            // A condition round the whole term leaves it out.
            assert_same(&chosen, &Tensor::from_fn([N, D], |[i, j]| total(i + 1, |k| v[[k, j]])));
        }
    );
    Ok(())
}

#[test]
fn attention_shows_a_value_that_is_not_finite_in_every_row() -> Outcome {
    macro_rules! attention {
        ($elem:ident, $tokens:expr) => {{
            kernel!(
                fn attend<T>(q: &Tensor<$elem, T, 16>, v: &Tensor<$elem, T, 16>) -> Tensor<$elem, T, 16> {
                    let causal = tensor([T, T], |i, j| j <= i);
                    select(causal, q.matmul(q.t()), f32::NEG_INFINITY as $elem).softmax(-1).matmul(v)
                }
            );
            let (tokens, row) = ($tokens, $tokens - 3);
            let mixed = attend(&Tensor::zeros([tokens, 16]), &spoilt::<$elem>([tokens, 16], row))?;
            for i in 0..tokens {
                let [nan, infinity, one] = [0, 1, 2].map(|j| mixed[[i, j]].real());
                assert!(nan.is_nan() && (one - 1.0).abs() < 1e-2, "row {i} has {nan} and {one}");
                assert!(
                    if i < row { infinity.is_nan() } else { infinity == f64::INFINITY },
                    "row {i}: {infinity}"
                );
            }
        }};
    }
    attention!(f32, shrunk(500, 20));
    // A GPU skips slices of 64 keys in a chain of half products.
    attention!(bf16, shrunk(500, 70));
    Ok(())
}
