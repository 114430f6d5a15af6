//! The benchmark's kernels, at odd, prime, size-1 and empty shapes, and at some that cross tiles and threads.

use crate::support::*;

/// Whether a case with this much work is to be run.
fn affordable(work: usize) -> bool {
    work < 60_000 || !too_slow("a large workload")
}

#[test]
fn add() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[7, 19], [1, 1], [0, 3], [100, 100]],
        more = [[3, 0], [1, 47], [47, 1], [521, 523]],
        fn add(a: &Tensor<f32, M, N>, b: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
            a + b
        },
        {
            if affordable(M * N) {
                let (a, b) = (noise::<f32>([M, N], 0), noise::<f32>([M, N], 1));
                assert_same(&add(&a, &b)?, &zip(&a, &b, |a, b| a + b));
            }
        }
    );
    Ok(())
}

#[test]
fn gelu_chain() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[47], [1], [0]],
        more = [[9], [100003]],
        fn gelu_chain(a: &Tensor<f32, N>, b: &Tensor<f32, N>, c: &Tensor<f32, N>) -> Tensor<f32, N> {
            (a * b + c).gelu_tanh()
        },
        {
            if affordable(N) {
                let (a, b, c) = (whole::<f32>([N], 0), noise::<f32>([N], 1), noise::<f32>([N], 2));
                let expected =
                    Tensor::from_fn([N], |[n]| gelu_tanh_of(a[[n]].real() * b[[n]].real() + c[[n]].real()));
                assert_close(&gelu_chain(&a, &b, &c)?, &expected, 2e-6);
            }
        }
    );
    Ok(())
}

#[test]
fn moments() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[47], [1], [0], [300007]],
        more = [[9], [4099]],
        fn moments(a: &Tensor<f64, N>) -> (f64, f64) {
            (a.sum(), (a * a).sum())
        },
        {
            if affordable(N) {
                let a = whole::<f64>([N], 0);
                assert_eq!(moments(&a)?, (a.iter().sum(), a.iter().map(|a| a * a).sum()));
            }
        }
    );
    Ok(())
}

#[test]
fn two_writes() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[47], [1], [0]],
        more = [[9], [3000017]],
        fn two_writes(a: &Tensor<f32, N>) -> (Tensor<f32, N>, Tensor<f32, N>) {
            (a + 1.0, a * 2.0)
        },
        {
            if affordable(N) {
                let a = noise::<f32>([N], 0);
                let (raised, doubled) = two_writes(&a)?;
                assert_equal(&raised, &map(&a, |a| a + 1.0));
                assert_equal(&doubled, &map(&a, |a| a * 2.0));
            }
        }
    );
    Ok(())
}

#[test]
fn column_sum() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[7, 19], [1, 1], [0, 3], [263, 1031]],
        more = [[3, 0], [47, 1], [1, 47], [20011, 13]],
        fn column_sum(a: &Tensor<f32, M, N>) -> Tensor<f32, N> {
            a.sum_axis(0)
        },
        {
            if affordable(M * N) {
                let a = whole::<f32>([M, N], 0);
                assert_elements(&column_sum(&a)?, [N], |[j]| total(M, |i| a[[i, j]]));
            }
        }
    );
    Ok(())
}

#[test]
fn transpose() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[11, 19], [1, 1], [0, 3], [331, 521]],
        more = [[3, 0], [47, 1], [1, 47], [67, 131]],
        fn transpose(a: &Tensor<f32, M, N>) -> Tensor<f32, N, M> {
            a.t()
        },
        {
            if affordable(M * N) {
                let a = noise::<f32>([M, N], 0);
                assert_same(&transpose(&a)?, &Tensor::from_fn([N, M], |[j, i]| a[[i, j]]));
            }
        }
    );
    Ok(())
}

#[test]
fn softmax() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[7, 19], [1, 1], [3, 0]],
        more = [[0, 3], [47, 1], [2, 1031], [331, 263]],
        fn softmax(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
            let e = (x - x.max_keepdim(-1)).exp();
            e / e.sum_keepdim(-1)
        },
        {
            if affordable(M * N) {
                let x = map(&noise::<f32>([M, N], 0), |x| 8.0 * x);
                let rows = (0..M).flat_map(|i| softmax_of((0..N).map(|j| x[[i, j]].real())));
                assert_close(&softmax(&x)?, &Tensor::from_vec([M, N], rows.collect())?, 1e-6);
            }
        }
    );
    Ok(())
}

#[test]
fn layernorm() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[7, 19], [1, 1], [3, 0]],
        more = [[0, 3], [47, 1], [2, 1031], [331, 263]],
        fn layernorm(
            x: &Tensor<f32, M, N>,
            gain: &Tensor<f32, N>,
            bias: &Tensor<f32, N>,
        ) -> Tensor<f32, M, N> {
            let d = x - x.mean_keepdim(-1);
            d * ((d * d).mean_keepdim(-1) + 1e-5).rsqrt() * gain + bias
        },
        {
            if affordable(M * N) {
                let (x, gain, bias) = (noise::<f32>([M, N], 0), noise::<f32>([N], 1), noise::<f32>([N], 2));
                let mean = Tensor::from_fn([M], |[i]| total(N, |j| x[[i, j]].real()) / N as f64);
                let d = |i: usize, j: usize| x[[i, j]].real() - mean[[i]];
                let scale =
                    Tensor::from_fn([M], |[i]| (total(N, |j| d(i, j).powi(2)) / N as f64 + 1e-5).sqrt());
                let expected =
                    |[i, j]: [usize; 2]| d(i, j) / scale[[i]] * gain[[j]].real() + bias[[j]].real();
                assert_close(&layernorm(&x, &gain, &bias)?, &Tensor::from_fn([M, N], expected), 5e-6);
            }
        }
    );
    Ok(())
}

#[test]
fn blur() -> Outcome {
    at_sizes!(
        [H, W],
        fixed = [[7, 19], [3, 3], [2, 5]],
        more = [[5, 2], [47, 3], [3, 47], [37, 131], [331, 521]],
        fn blur(x: &Tensor<f32, H, W>) -> Tensor<f32, { H - 2 }, { W - 2 }> {
            let h = tensor([H, W - 2], |i, j| (x[[i, j]] + x[[i, j + 1]] + x[[i, j + 2]]) / 3.0);
            tensor([H - 2, W - 2], |i, j| (h[[i, j]] + h[[i + 1, j]] + h[[i + 2, j]]) / 3.0)
        },
        {
            if affordable(H * W) {
                let x = noise::<f32>([H, W], 0);
                let h =
                    Tensor::from_fn([H, W - 2], |[i, j]| (x[[i, j]] + x[[i, j + 1]] + x[[i, j + 2]]) / 3.0);
                let expected = |[i, j]: [usize; 2]| (h[[i, j]] + h[[i + 1, j]] + h[[i + 2, j]]) / 3.0;
                assert_same(&blur(&x)?, &Tensor::from_fn([H - 2, W - 2], expected));
            }
            assert_refused(blur(&Tensor::zeros([1, W])));
        }
    );
    Ok(())
}

#[test]
fn matvec() -> Outcome {
    at_sizes!(
        [M, K],
        fixed = [[7, 19], [1, 1], [3, 0], [331, 1031]],
        more = [[0, 3], [47, 1], [1, 47], [3, 70001]],
        fn matvec(a: &Tensor<f32, M, K>, x: &Tensor<f32, K>) -> Tensor<f32, M> {
            tensor(|i| sum(|k| a[[i, k]] * x[k]))
        },
        {
            if affordable(M * K) {
                let (a, x) = (whole::<f32>([M, K], 0), whole::<f32>([K], 1));
                assert_elements(&matvec(&a, &x)?, [M], |[i]| total(K, |k| a[[i, k]] * x[[k]]));
            }
        }
    );
    Ok(())
}

fn product(a: &Tensor<f32>, b: &Tensor<f32>) -> Tensor<f32> {
    let (&[m, inner], n) = (a.shape().first_chunk().unwrap(), b.shape()[1]);
    let (a, b) = (a.as_slice(), b.as_slice());
    Tensor::from_fn([m, n], |[i, j]| total(inner, |k| a[i * inner + k] * b[k * n + j]))
}

#[test]
fn matmul() -> Outcome {
    at_sizes!(
        [M, K, N],
        fixed = [[7, 5, 19], [1, 1, 1], [3, 0, 2], [7, 613, 17], [331, 3, 307]],
        more = [
            [0, 2, 3],
            [2, 3, 0],
            [1, 47, 33],
            [33, 47, 1],
            [12, 8, 32],
            [331, 5, 19],
            [5, 3, 1031],
            [97, 1031, 37]
        ],
        fn matmul(a: &Tensor<f32, M, K>, b: &Tensor<f32, K, N>) -> Tensor<f32, M, N> {
            tensor(|i, j| sum(|k| a[[i, k]] * b[[k, j]]))
        },
        {
            if affordable(M * K * N / 2) {
                let (a, b) = (whole::<f32>([M, K], 0), whole::<f32>([K, N], 1));
                assert_equal(&matmul(&a, &b)?, &product(&a, &b));
            }
        }
    );
    Ok(())
}

#[test]
fn linear_gelu() -> Outcome {
    at_sizes!(
        [M, K, N],
        fixed = [[7, 5, 19], [1, 1, 1], [3, 0, 2]],
        more = [[0, 2, 3], [2, 3, 0], [7, 613, 17], [307, 11, 331]],
        fn linear_gelu(
            x: &Tensor<f32, M, K>,
            w: &Tensor<f32, K, N>,
            bias: &Tensor<f32, N>,
        ) -> Tensor<f32, M, N> {
            (x.matmul(w) + bias).gelu_tanh()
        },
        {
            if affordable(M * K * N / 2) {
                let (x, w) = (whole::<f32>([M, K], 0), map(&whole::<f32>([K, N], 1), |w| w / 64.0));
                let (linear, bias) = (product(&x, &w), noise::<f32>([N], 2));
                let expected =
                    Tensor::from_fn([M, N], |[i, j]| gelu_tanh_of((linear[[i, j]] + bias[[j]]).real()));
                assert_close(&linear_gelu(&x, &w, &bias)?, &expected, 1e-6);
            }
        }
    );
    Ok(())
}

#[test]
fn attention() -> Outcome {
    at_sizes!(
        [B, H, T, D],
        fixed = [[2, 3, 19, 5], [1, 1, 1, 1], [1, 2, 0, 3]],
        more = [[0, 1, 2, 3], [1, 1, 3, 0], [1, 1, 37, 17], [1, 2, 307, 19]],
        fn attention(
            q: &Tensor<f32, B, H, T, D>,
            k: &Tensor<f32, B, H, T, D>,
            v: &Tensor<f32, B, H, T, D>,
        ) -> Tensor<f32, B, H, T, D> {
            let scores = q.matmul(k.t()) * (D as f32).rsqrt();
            let causal = tensor([T, T], |i, j| j <= i);
            select(causal, scores, f32::NEG_INFINITY).softmax(-1).matmul(v)
        },
        {
            if affordable(B * H * T * T * D) {
                let [q, k, v] = [0, 1, 2].map(|seed| noise::<f32>([B, H, T, D], seed));
                let row = |x: &Tensor<f32>, n: usize| {
                    Vec::from_iter(x.as_slice()[n * D..][..D].iter().map(|x| x.real()))
                };
                let mut expected = Vec::new();
                for n in 0..q.shape()[..3].iter().product() {
                    let (query, seen) = (row(&q, n), n - n.checked_rem(T).unwrap_or(0)..=n);
                    let score = |m: usize| {
                        query.iter().zip(row(&k, m)).map(|(q, k)| q * k).sum::<f64>() / (D as f64).sqrt()
                    };
                    let weights = softmax_of(seen.clone().map(score));
                    let blend = |d: usize| {
                        seen.clone()
                            .zip(&weights)
                            .map(|(m, w)| w * v.as_slice()[m * D + d].real())
                            .sum::<f64>()
                    };
                    expected.extend((0..D).map(blend));
                }
                assert_close(&attention(&q, &k, &v)?, &Tensor::from_vec([B, H, T, D], expected)?, 5e-6);
            }
        }
    );
    Ok(())
}

#[test]
fn conv_relu() -> Outcome {
    at_sizes!(
        [B, C, H, W, O],
        fixed = [[2, 3, 5, 19, 7], [1, 1, 1, 1, 1], [1, 0, 2, 3, 2]],
        more = [[0, 1, 2, 2, 1], [1, 2, 0, 3, 1], [1, 1, 2, 2, 0], [1, 2, 11, 1, 17], [1, 71, 5, 23, 13]],
        fn conv_relu(x: &Tensor<f32, B, C, H, W>, w: &Tensor<f32, O, C, 3, 3>) -> Tensor<f32, B, O, H, W> {
            tensor([B, O, H, W], |b, o, i, j| {
                sum(|c, p, q| x.get([b, c, i + p - 1, j + q - 1]).unwrap_or(0.0) * w[[o, c, p, q]]).relu()
            })
        },
        {
            if affordable(B * C * H * W * O * 9) {
                let (x, w) = (whole::<f32>([B, C, H, W], 0), whole::<f32>([O, C, 3, 3], 1));
                let expected = Tensor::from_fn([B, O, H, W], |[b, o, i, j]| {
                    let pixel = |c, p: usize, q: usize| {
                        x.get([b, c, (i + p).wrapping_sub(1), (j + q).wrapping_sub(1)])
                    };
                    let term = |c, p, q| pixel(c, p, q).unwrap_or(&0.0) * w[[o, c, p, q]];
                    total(C, |c| total(3, |p| total(3, |q| term(c, p, q)))).max(0.0)
                });
                assert_equal(&conv_relu(&x, &w)?, &expected);
            }
        }
    );
    Ok(())
}

#[test]
fn nearest() -> Outcome {
    at_sizes!(
        [N, C, D],
        fixed = [[19, 7, 5], [1, 1, 1], [0, 2, 3]],
        more = [[3, 2, 0], [7, 47, 2], [331, 67, 33]],
        fn nearest(points: &Tensor<f32, N, D>, centres: &Tensor<f32, C, D>) -> Tensor<i64, N> {
            tensor(|n| argmin(|c| sum(|d| (points[[n, d]] - centres[[c, d]]).powi(2))))
        },
        {
            if affordable(N * C * D) {
                let (points, centres) = (whole::<f32>([N, D], 0), whole::<f32>([C, D], 1));
                let distance = |n: usize, c: usize| total(D, |d| (points[[n, d]] - centres[[c, d]]).powi(2));
                let expected =
                    Tensor::from_fn([N], |[n]| first_best((0..C).map(|c| distance(n, c)), f32::lt));
                assert_equal(&nearest(&points, &centres)?, &expected);
            }
        }
    );
    Ok(())
}

#[test]
fn nbody() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[19], [1], [0]],
        more = [[47], [331]],
        fn nbody(p: &Tensor<f32, 3, N>, mass: &Tensor<f32, N>) -> Tensor<f32, 3, N> {
            let d = tensor(|a, i, j| p[[a, j]] - p[[a, i]]);
            let r2 = (d * d).sum_axis(0) + 0.01;
            (d * (mass / (r2 * r2.sqrt()))).sum_axis(-1)
        },
        {
            if affordable(3 * N * N) {
                // The masses add up to about 1, and so the terms of each sum to a few units.
                let (p, mass) =
                    (noise::<f32>([3, N], 0), map(&noise::<f32>([N], 1), |mass| (mass + 1.0) / N as f32));
                let d = |a: usize, i: usize, j: usize| p[[a, j]].real() - p[[a, i]].real();
                let pull = |i: usize, j: usize| {
                    mass[[j]].real() / (total(3, |a| d(a, i, j).powi(2)) + 0.01).powf(1.5)
                };
                let expected = Tensor::from_fn([3, N], |[a, i]| total(N, |j| d(a, i, j) * pull(i, j)));
                assert_close(&nbody(&p, &mass)?, &expected, 1e-5);
            }
        }
    );
    Ok(())
}
