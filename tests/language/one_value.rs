//! A value is the same wherever it is read, whether it is stored or recomputed.

use morok::kernel;

use crate::support::*;

/// Reads a matrix made of `x`, `v` and `s` in loops of different shapes, and checks that they all saw the same.
macro_rules! reads_alike {
    ($(#[$option:meta])? |$x:ident, $v:ident, $s:ident| $y:expr) => {{
        kernel!(
            $(#[$option])?
            fn reads<M, N>($x: &Tensor<f32, M, N>, $v: &Tensor<f32, N>, $s: f32) -> (bool, bool, bool, bool, bool) {
                let y = $y;
                (
                    (y == y.max_keepdim(0)).any_axis(0).all(),
                    (y == y.min_keepdim(1)).any_axis(1).all(),
                    (y - y.min_keepdim(0)).sqrt().is_nan().any() == false,
                    all([N], |j| y[[y.argmax_axis(0)[j], j]] == y.max_axis(0)[j]),
                    any([M, N], |i, j| i == 1 && j == 2 && y[[i, j]] == y[[1, 2]]),
                )
            }
        );
        for shape in [[shrunk(300, 5), shrunk(1001, 19)], [3, 47]] {
            let seen = reads(&noise::<f32>(shape, 1), &noise::<f32>([shape[1]], 2), 0.37)?;
            assert_eq!(seen, (true, true, true, true, true), "{} for {shape:?}", stringify!($y));
        }
    }};
}

#[test]
fn every_column_has_its_own_maximum() -> Outcome {
    if too_slow("a matrix of 300×1001") {
        return Ok(());
    }
    at_sizes!(
        [M, N],
        fixed = [[300, 1001]],
        more = [],
        fn peaks(
            x: &Tensor<f32, M, N>,
            v: &Tensor<f32, N>,
            s: f32,
        ) -> (Tensor<bool, M, N>, Tensor<f32, M, N>) {
            let y = x + v * s;
            (y == y.max_keepdim(0), (y - y.min_keepdim(0)).sqrt())
        },
        {
            let (is_peak, roots) = peaks(&noise::<f32>([M, N], 1), &noise::<f32>([N], 2), 0.37)?;
            assert!((0..N).all(|j| total(M, |i| usize::from(is_peak[[i, j]])) == 1));
            assert!(!roots.iter().any(|root| root.is_nan()));
        }
    );
    Ok(())
}

#[test]
fn arithmetic_is_one_value() -> Outcome {
    reads_alike!(|x, v, s| x + v * s);
    reads_alike!(
        #[morok(fast_math)]
        |x, v, s| x * x - v * s
    );
    Ok(())
}

#[test]
fn a_short_sum_or_product_is_one_value() -> Outcome {
    reads_alike!(|x, v, s| tensor([M, N], |i, j| sum([3], |k| x[[i, (j + k) % N]] * v[k]) + s));
    reads_alike!(|x, v, s| tensor([M, N], |i, j| prod([3], |k| x[[i, j]] + v[k] * s)));
    Ok(())
}

/// A block of a product wants its lanes across the columns, and a diagonal along the terms.
#[test]
fn a_sum_is_one_value_where_few_of_its_elements_are_read() -> Outcome {
    at_sizes!(
        [N, K],
        fixed = [[64, 131]],
        more = [[64, 32], [64, 8]],
        fn gram(a: &Tensor<f32, N, K>, b: &Tensor<f32, N, K>) -> (Tensor<f32, 16, 16>, Tensor<f32, 16>) {
            let g = a.matmul(b.t());
            (tensor([16, 16], |i, j| g[[i, j]]), tensor([16], |j| g[[j, j]]))
        },
        {
            let (a, b) = (noise::<f32>([N, K], 1), noise::<f32>([N, K], 2));
            let (block, diagonal) = gram(&a, &b)?;
            assert_elements(&diagonal, [16], |[j]| block[[j, j]]);
            let exact = (0..16).map(|j| total(K, |k| a[[j, k]].real() * b[[j, k]].real()));
            assert_close(&diagonal, &vector(exact), 1e-6);
        }
    );
    Ok(())
}

#[test]
fn a_function_of_an_index_is_one_value_at_a_constant_subscript() -> Outcome {
    kernel!(
        fn waves(at: &Tensor<i64, 12>) -> (Tensor<f32, 12>, Tensor<f32, 12>) {
            let y = tensor([1000], |i| (i as f32 * 0.11).tan().tanh().erfc());
            let known = [y[1], y[2], y[3], y[4], y[5], y[6], y[7], y[8], y[9], y[10], y[11], y[12]];
            (known, tensor(|k| y[at[k]]))
        }
    );
    let (known, gathered) = waves(&vector(1..=12))?;
    assert_eq!(known, gathered);
    Ok(())
}
