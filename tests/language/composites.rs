//! `matmul`, `einsum` and the softmaxes.

use crate::support::*;

#[test]
fn matmul_follows_numpy() -> Outcome {
    at_sizes!(
        [B, M, K, N],
        fixed = [[2, 7, 5, 19]],
        more = [[1, 1, 1, 1], [2, 3, 0, 4], [0, 2, 2, 2]],
        fn products(
            a: &Tensor<f32, B, M, K>,
            b: &Tensor<f32, 3, 1, K, N>,
            v: &Tensor<f32, K>,
        ) -> (Tensor<f32, 3, B, M, N>, Tensor<f32, B, M>, Tensor<f32, 3, 1, N>, f32) {
            (a.matmul(b), a.matmul(v), v.matmul(b), v.matmul(v))
        },
        {
            let (a, b, v) = (whole::<f32>([B, M, K], 0), whole::<f32>([3, 1, K, N], 1), whole::<f32>([K], 2));
            let (batched, right, left, dot) = products(&a, &b, &v)?;
            let expected =
                Tensor::from_fn([3, B, M, N], |[p, q, i, j]| total(K, |k| a[[q, i, k]] * b[[p, 0, k, j]]));
            assert_equal(&batched, &expected);
            assert_elements(&right, [B, M], |[q, i]| total(K, |k| a[[q, i, k]] * v[[k]]));
            assert_elements(&left, [3, 1, N], |[p, _, j]| total(K, |k| v[[k]] * b[[p, 0, k, j]]));
            assert_eq!(dot, total(K, |k| v[[k]] * v[[k]]));
        }
    );
    Ok(())
}

#[test]
fn products_of_other_types_and_layouts() -> Outcome {
    at_sizes!(
        [M, K, N],
        fixed = [],
        more = [[7, 37, 19], [13, 3, 33]],
        fn products(
            a: &Tensor<i8, K, M>,
            b: &Tensor<i8, N, K>,
        ) -> (Tensor<i32, M, N>, Tensor<f64, M, N>, Tensor<bf16, N, M>) {
            (
                (a.t() as i32).matmul(b.t() as i32),
                (a as f64).t().matmul((b as f64).t()),
                (b as bf16).matmul(a as bf16),
            )
        },
        {
            let (a, b) = (map(&whole::<i8>([K, M], 0), |a| a * 31), whole::<i8>([N, K], 1));
            let expected =
                Tensor::from_fn([M, N], |[i, j]| total(K, |k| i32::from(a[[k, i]]) * i32::from(b[[j, k]])));
            let (integers, doubles, halves) = products(&a, &b)?;
            assert_equal(&integers, &expected);
            assert_equal(&doubles, &map(&expected, f64::from));
            assert_elements(&halves, [N, M], |[j, i]| bf16::from_f32(expected[[i, j]] as f32));
        }
    );
    Ok(())
}

#[test]
fn a_product_may_be_made_a_tile_of_rows_at_a_time() -> Outcome {
    morok::kernel!(
        fn shifted<B, M, K>(a: &Tensor<i32, B, M, K>, v: &Tensor<i32, B, M>) -> Tensor<i32, B, M, M> {
            (a * 2).matmul(v.unsqueeze(1).broadcast([B, K, M]))
        }
    );
    let (a, v) = (whole::<i32>([2, 101, 3], 0), whole::<i32>([2, 101], 1));
    assert_elements(&shifted(&a, &v)?, [2, 101, 101], |[b, i, j]| total(3, |k| a[[b, i, k]] * v[[b, j]]) * 2);
    Ok(())
}

#[test]
fn einsum_contracts_permutes_and_takes_diagonals() -> Outcome {
    at_sizes!(
        [B, K, N],
        fixed = [[2, 5, 19]],
        more = [[1, 1, 1], [3, 0, 2]],
        fn sums(
            a: &Tensor<f32, B, K, K>,
            b: &Tensor<f32, K, N>,
            v: &Tensor<f32, N>,
        ) -> (Tensor<f32, B, K, N>, Tensor<f32, K, B>, f32, Tensor<f32, B>, Tensor<f32, N, N>) {
            (
                einsum("bik,kj->bij", a, b),
                einsum("bii->ib", a),
                einsum("bii->", a),
                einsum("bik,kj,j->b", a, b, v),
                einsum("i,j->ij", v, v),
            )
        },
        {
            let (a, b, v) = (whole::<f32>([B, K, K], 0), whole::<f32>([K, N], 1), whole::<f32>([N], 2));
            let (product, diagonals, trace, chain, outer) = sums(&a, &b, &v)?;
            let expected = Tensor::from_fn([B, K, N], |[p, i, j]| total(K, |k| a[[p, i, k]] * b[[k, j]]));
            assert_equal(&product, &expected);
            assert_elements(&diagonals, [K, B], |[i, p]| a[[p, i, i]]);
            assert_eq!(trace, total(B, |p| total(K, |i| a[[p, i, i]])));
            assert_elements(&chain, [B], |[p]| total(K, |i| total(N, |j| expected[[p, i, j]] * v[[j]])));
            assert_elements(&outer, [N, N], |[i, j]| v[[i]] * v[[j]]);
        }
    );
    Ok(())
}

#[test]
fn softmaxes_do_not_overflow() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[5, 47]],
        more = [[1, 1], [0, 3], [3, 0]],
        fn softmaxes(x: &Tensor<f32, M, N>) -> (Tensor<f32, M, N>, Tensor<f32, M, N>, Tensor<f32, M, N>) {
            (x.softmax(-1), x.softmax(0), x.log_softmax(1))
        },
        {
            for offset in [0.0, 1000.0, -1000.0] {
                let x = map(&whole::<f32>([M, N], 0), |x| x + offset);
                let by_row =
                    Tensor::from_fn([M, N], |[i, j]| softmax_of((0..N).map(|k| x[[i, k]].real()))[j]);
                let by_column =
                    Tensor::from_fn([M, N], |[i, j]| softmax_of((0..M).map(|k| x[[k, j]].real()))[i]);
                let (rows, columns, logarithms) = softmaxes(&x)?;
                assert_close(&rows, &by_row, 1e-6);
                assert_close(&columns, &by_column, 1e-6);
                assert_close(&logarithms, &map(&by_row, f64::ln), 1e-6);
            }
        }
    );
    Ok(())
}

#[test]
fn softmax_gives_no_weight_to_minus_infinity() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[47]],
        more = [[2], [300]],
        fn weights(x: &Tensor<f32, N>) -> Tensor<f32, N> {
            x.softmax(0)
        },
        {
            for only in [0, N - 1] {
                let chosen = Tensor::from_fn([N], |[n]| f32::from(n == only));
                assert_equal(&weights(&map(&chosen, f32::ln))?, &chosen);
            }
            assert_same(&weights(&Tensor::full([N], f32::NEG_INFINITY))?, &Tensor::full([N], f32::NAN));
        }
    );
    Ok(())
}
