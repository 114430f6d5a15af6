//! Each way that loops become blocks and threads, against plain Rust. The language tests are mostly too small to
//! reach these. The inputs are small whole numbers, whose sums are exact in any order.

use morok::cuda::{CudaTensor, CudaView, Device};
use morok::{Element, Error, Tensor, bf16, f16, kernel};

use crate::support::*;

/// The cases that every device runs, and those that only a real GPU has time for.
fn cases<T>(
    gpu: &Device,
    everywhere: impl IntoIterator<Item = T>,
    large: impl IntoIterator<Item = T>,
) -> Vec<T> {
    everywhere.into_iter().chain(large.into_iter().filter(|_| is_real(gpu))).collect()
}

/// Numbers in `-3..=3`.
fn numbers(shape: impl AsRef<[usize]>, seed: u32) -> Tensor<i32> {
    let number = |n: u32| ((n + seed).wrapping_mul(n ^ 0x9e37_79b9) >> 9) as i32 % 7 - 3;
    let count = shape.as_ref().iter().product::<usize>() as u32;
    Tensor::from_vec(shape, (0..count).map(number).collect()).unwrap()
}

fn converted<T: Element>(x: &Tensor<i32>, convert: impl Fn(f32) -> T) -> Tensor<T> {
    Tensor::from_vec(x.shape(), x.iter().map(|&x| convert(x as f32)).collect()).unwrap()
}

fn sum(count: usize, term: impl Fn(usize) -> i32) -> i32 {
    (0..count).map(term).sum()
}

#[track_caller]
fn assert_holds<T: Element>(actual: &CudaTensor<T>, expected: &Tensor<T>) {
    let actual = actual.download().unwrap();
    assert_eq!(actual.shape(), expected.shape());
    if let Some(at) = actual.iter().zip(expected).position(|(a, b)| a != b) {
        let (a, b) = (actual.as_slice()[at], expected.as_slice()[at]);
        panic!("element {at} of {:?} is {a}, not {b}", actual.shape());
    }
}

type Product<T> = fn(&CudaView<T>, &CudaView<T>) -> Result<(CudaTensor<f32>, String), Error>;

/// Multiplies in whole and ragged tiles, with each operand as it is and as the view of its transpose.
fn check_products<T: Element>(
    product: Product<T>,
    convert: fn(f32) -> T,
    uses_tensor_cores: bool,
) -> Outcome {
    let gpu = gpu();
    let small = [(64, 96, 64, [false, false]), (72, 40, 48, [true, true]), (35, 45, 37, [false, true])];
    // These reach each size of tile, chunks of a long sum, and operands that are packed.
    let large = [
        (1024, 256, 1536, [false, false]),
        (1000, 200, 1048, [true, false]),
        (321, 953, 614, [false, true]),
        (2000, 72, 2040, [false, true]),
        (1400, 136, 1400, [true, true]),
        (72, 20_000, 136, [false, false]),
        (701, 603, 699, [false, false]),
    ];
    for (m, k, n, transposed) in cases(&gpu, small, large) {
        let (a, b) = (numbers([m, k], 1), numbers([k, n], 2));
        let [left, right] = [(&a, transposed[0]), (&b, transposed[1])].map(|(x, transposed)| {
            let x = converted(x, convert);
            gpu.upload(&if transposed { x.t() } else { x.view() }).unwrap()
        });
        let [left, right] = [(&left, transposed[0]), (&right, transposed[1])]
            .map(|(x, transposed)| if transposed { x.t() } else { x.view() });
        let (c, plan) = product(&left, &right)?;
        assert_eq!(plan.contains("mma"), uses_tensor_cores && has_tensor_cores(&gpu), "{plan}");
        let (a, b) = (a.as_slice(), b.as_slice());
        assert_holds(
            &c,
            &Tensor::from_fn([m, n], |[i, j]| sum(k, |at| a[i * k + at] * b[at * n + j]).max(0) as f32),
        );
    }
    Ok(())
}

macro_rules! products {
    ($($test:ident: $(#[$option:meta])? $elem:ident, $convert:expr, $uses_tensor_cores:literal;)*) => {$(
        #[test]
        fn $test() -> Outcome {
            kernel! {
                $(#[$option])?
                fn product<M, K, N>(a: &Tensor<$elem, M, K>, b: &Tensor<$elem, K, N>) -> Tensor<f32, M, N> {
                    a.matmul(b).relu() as f32
                }
            }
            let product: Product<$elem> = |a, b| Ok((product(a, b)?, product::explain(a, b)?.to_string()));
            check_products(product, $convert, $uses_tensor_cores)
        }
    )*};
}

products! {
    products_of_f16: f16, f16::from_f32, true;
    products_of_bf16: bf16, bf16::from_f32, true;
    products_of_tf32: #[morok(tf32)] f32, f32::from, true;
    products_of_f32: f32, f32::from, false;
    products_of_f64: f64, f64::from, false;
}

#[test]
fn a_convolution_pads_with_zeros() -> Outcome {
    kernel!(
        fn convolve<C, H, W, O>(
            x: &Tensor<f16, C, H, W>,
            w: &Tensor<f16, O, C, 3, 3>,
        ) -> Tensor<f16, O, H, W> {
            tensor([O, H, W], |o, i, j| {
                sum(|c, p, q| x.get([c, i + p - 1, j + q - 1]).unwrap_or(0.0) * w[[o, c, p, q]])
            })
        }
    );
    let gpu = gpu();
    for [channels, height, width, filters] in
        cases(&gpu, [[8, 7, 9, 32]], [[32, 28, 28, 64], [62, 90, 101, 60]])
    {
        let (x, w) = (numbers([channels, height, width], 1), numbers([filters, channels, 3, 3], 2));
        let expected = Tensor::from_fn([filters, height, width], |[o, i, j]| {
            let pixel = |c, p: usize, q: usize| {
                x.get([c, (i + p).wrapping_sub(1), (j + q).wrapping_sub(1)]).map_or(0, |&x| x)
            };
            sum(channels * 9, |n| pixel(n / 9, n / 3 % 3, n % 3) * w[[o, n / 9, n / 3 % 3, n % 3]])
        });
        let [x, w] = [x, w].map(|x| gpu.upload(&converted(&x, f16::from_f32)).unwrap());
        assert_holds(&convolve(&x, &w)?, &converted(&expected, f16::from_f32));
    }
    Ok(())
}

#[test]
fn attention_is_causal() -> Outcome {
    kernel!(
        fn attend<T, D>(
            q: &Tensor<bf16, T, D>,
            k: &Tensor<bf16, T, D>,
            v: &Tensor<bf16, T, D>,
        ) -> Tensor<bf16, T, D> {
            let scores =
                select(tensor([T, T], |i, j| j <= i), q.matmul(k.t()) * 0.0625, f32::NEG_INFINITY as bf16);
            scores.softmax(-1).matmul(v)
        }
    );
    let gpu = gpu();
    let large = [[512, 64], [333, 64], [64, 64], [400, 128], [300, 80], [700, 32], [257, 21]];
    for [tokens, width] in cases(&gpu, [[100, 64]], large) {
        let [q, k, v] = [1, 2, 3].map(|seed| numbers([tokens, width], seed));
        let [queries, keys, values] =
            [&q, &k, &v].map(|x| gpu.upload(&converted(x, bf16::from_f32)).unwrap());
        let actual = attend(&queries, &keys, &values)?.download()?;
        for i in 0..tokens {
            let weights: Vec<_> =
                (0..=i).map(|j| (f64::from(sum(width, |d| q[[i, d]] * k[[j, d]])) / 16.0).exp()).collect();
            for d in 0..width {
                let mixed: f64 =
                    weights.iter().enumerate().map(|(j, weight)| weight * f64::from(v[[j, d]])).sum();
                let (actual, expected) = (actual[[i, d]].to_f64(), mixed / weights.iter().sum::<f64>());
                // The weights and the result are each rounded to 8 bits, and no value exceeds 3.
                assert!(
                    (actual - expected).abs() <= 3.0 / 128.0,
                    "[{i}, {d}] of {tokens} is {actual}, not {expected}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn rows_and_columns_are_reduced_by_teams_of_any_size() -> Outcome {
    kernel!(
        fn reduce<M, N>(x: &Tensor<f32, M, N>) -> (Tensor<f32, M, N>, Tensor<f32, N>, Tensor<i64, M>, f32) {
            (x - x.sum_keepdim(1), x.sum_axis(0), x.argmax_axis(1), x.sum())
        }
    );
    let gpu = gpu();
    for [m, n] in
        cases(&gpu, [[70, 5], [9, 256], [3, 9001], [2100, 33]], [[1024, 1024], [5, 300_007], [100_003, 12]])
    {
        let x = numbers([m, n], 1);
        let rows: Vec<_> = x.as_slice().chunks(n).collect();
        let sums: Vec<i32> = rows.iter().map(|row| row.iter().sum()).collect();
        let (centred, columns, best, all) = reduce(&gpu.upload(&converted(&x, f32::from))?)?;
        assert_holds(&centred, &Tensor::from_fn([m, n], |[i, j]| (rows[i][j] - sums[i]) as f32));
        assert_holds(&columns, &Tensor::from_fn([n], |[j]| sum(m, |i| rows[i][j]) as f32));
        assert_holds(
            &best,
            &Tensor::from_fn([m], |[i]| (0..n).rev().max_by_key(|&j| rows[i][j]).unwrap() as i64),
        );
        assert_eq!(all, sums.iter().sum::<i32>() as f32);
    }
    Ok(())
}

#[test]
fn transposes_and_stencils_cover_ragged_tiles() -> Outcome {
    kernel!(
        fn moved<M, N>(x: &Tensor<i32, M, N>) -> (Tensor<i32, N, M>, Tensor<i32, M, N>) {
            (x.t(), tensor([M, N], |i, j| sum([7, 7], |p, q| x.get([i + p - 3, j + q - 3]).unwrap_or(0))))
        }
    );
    let gpu = gpu();
    for [m, n] in cases(&gpu, [[45, 70]], [[256, 256], [301, 199]]) {
        let x = numbers([m, n], 1);
        let (transposed, blurred) = moved(&gpu.upload(&x)?)?;
        assert_holds(&transposed, &Tensor::from_fn([n, m], |[j, i]| x[[i, j]]));
        let pixel = |i: usize, j: usize| x.get([i.wrapping_sub(3), j.wrapping_sub(3)]).map_or(0, |&x| x);
        assert_holds(
            &blurred,
            &Tensor::from_fn([m, n], |[i, j]| sum(49, |tap| pixel(i + tap / 7, j + tap % 7))),
        );
    }
    Ok(())
}

#[test]
fn scans_and_scatters_span_blocks() -> Outcome {
    kernel!(
        fn tally<N>(x: &Tensor<i32, N>) -> (Tensor<i32, N>, Tensor<u8, 7>, Tensor<f32, 7>) {
            (x.cumsum(0), scatter_add([7], |n| ([x[n] + 3], 1)), scatter_add([7], |n| ([x[n] + 3], 0.5)))
        }
    );
    let gpu = gpu();
    for len in cases(&gpu, [5003], [1 << 20, 3_000_017]) {
        let (x, mut total) = (numbers([len], 1), 0);
        let (sums, wrapped, halves) = tally(&gpu.upload(&x)?)?;
        let running = x.iter().map(|x| {
            total += x;
            total
        });
        assert_holds(&sums, &running.collect::<Vec<_>>().into());
        let counts = Tensor::from_fn([7], |[bin]| x.iter().filter(|&&x| x + 3 == bin as i32).count() as i32);
        assert_holds(&wrapped, &Tensor::from_fn([7], |bin| counts[bin] as u8));
        assert_holds(&halves, &converted(&counts, |count| count / 2.0));
    }
    Ok(())
}
