//! Every reduction in every spelling.

use morok::kernel;

use crate::support::*;

/// Tests a reduction by index and by method, over each axis and over everything.
macro_rules! spellings {
    ($($whole:ident $axis:ident $keepdim:ident: $from:ident -> $to:ident, $empty:tt, $rust:expr;)+) => {$(
        #[test]
        fn $whole() -> Outcome {
            let reduce: fn(Vec<$from>) -> $to = $rust;
            at_sizes!([M, N], fixed = [[5, 47]], more = $empty,
                fn spell(x: &Tensor<$from, M, N>)
                    -> ($to, Tensor<$to, N>, Tensor<$to, M, 1>, Tensor<$to, M>)
                {
                    (x.$whole(), x.$axis(0), x.$keepdim(-1), tensor([M], |i| $whole(|j| x[[M - 1 - i, j]])))
                },
                {
                    let x = Tensor::from_vec([M, N], sample(M * N))?;
                    let (all, columns, rows, reversed) = spell(&x)?;
                    let row = |i: usize| reduce((0..N).map(|j| x[[i, j]]).collect());
                    let column = |j: usize| reduce((0..M).map(|i| x[[i, j]]).collect());
                    assert_same_value(all, reduce(x.to_vec()), format_args!("the whole"));
                    assert_same(&columns, &Tensor::from_fn([N], |[j]| column(j)));
                    assert_same(&rows, &Tensor::from_fn([M, 1], |[i, _]| row(i)));
                    assert_same(&reversed, &Tensor::from_fn([M], |[i]| row(M - 1 - i)));
                }
            );
            Ok(())
        }
    )+};
}

/// Odd numbers, so that no product wraps to zero. As `bool`s, most are true in some rows and few in others.
fn sample<T: Number>(count: usize) -> Vec<T> {
    let bias = |n: usize| [0.0, 20.0, -20.0, 8.0, -8.0][n / 47 % 5];
    whole::<f64>([count], 0).iter().enumerate().map(|(n, value)| T::of(2.0 * value + 1.0 + bias(n))).collect()
}

spellings! {
    sum sum_axis sum_keepdim: f32 -> f32, [[1, 1], [0, 3], [3, 0]],
        |terms| terms.iter().fold(0.0, |a, b| a + b);
    prod prod_axis prod_keepdim: i32 -> i32, [[1, 1], [0, 3], [3, 0]],
        |terms| terms.into_iter().fold(1, i32::wrapping_mul);
    max max_axis max_keepdim: f32 -> f32, [[1, 1], [0, 3], [3, 0]],
        |terms| terms.into_iter().fold(f32::NEG_INFINITY, f32::max);
    min min_axis min_keepdim: i16 -> i16, [[1, 1], [0, 3], [3, 0]],
        |terms| terms.into_iter().fold(i16::MAX, i16::min);
    mean mean_axis mean_keepdim: f64 -> f64, [[1, 1], [0, 3], [3, 0]],
        |terms| terms.iter().fold(0.0, |a, b| a + b) / terms.len() as f64;
    any any_axis any_keepdim: bool -> bool, [[1, 1], [0, 3], [3, 0]], |terms| terms.contains(&true);
    all all_axis all_keepdim: bool -> bool, [[1, 1], [0, 3], [3, 0]], |terms| !terms.contains(&false);
    argmax argmax_axis argmax_keepdim: f32 -> i64, [[1, 1], [40, 9]], |terms| first_best(terms, f32::gt);
    argmin argmin_axis argmin_keepdim: i8 -> i64, [[1, 1], [300, 2]], |terms| first_best(terms, i8::lt);
}

#[test]
fn several_indices_and_middle_axes() -> Outcome {
    at_sizes!(
        [A, B, C],
        fixed = [[3, 5, 19]],
        more = [[1, 1, 1], [2, 0, 3], [9, 2, 8]],
        fn reduce(x: &Tensor<i32, A, B, C>) -> (Tensor<i32, A, C>, Tensor<i32, B>, Tensor<i32, A>, i64) {
            (
                x.sum_axis(-2),
                tensor(|b| max(|a, c| x[[a, b, c]])),
                x.max_axis(2).sum_axis(1),
                sum([3, C], |p, q| p * q),
            )
        },
        {
            let x = whole::<i32>([A, B, C], 0);
            let (middle, outer, chained, counted) = reduce(&x)?;
            let best = |a: usize, b: usize| (0..C).map(|c| x[[a, b, c]]).max().unwrap();
            assert_elements(&middle, [A, C], |[a, c]| total(B, |b| x[[a, b, c]]));
            assert_elements(&outer, [B], |[b]| (0..A).map(|a| best(a, b)).max().unwrap());
            assert_elements(&chained, [A], |[a]| total(B, |b| best(a, b)));
            assert_eq!(counted, 3 * total(C, |q| q as i64));
        }
    );
    Ok(())
}

#[test]
fn integers_wrap_at_their_width_and_have_their_own_extremes() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[47]],
        more = [[0], [1], [300]],
        fn narrow(a: &Tensor<u8, N>, b: &Tensor<u64, N>) -> (u8, u32, u8, i8, u64, u64, i64, f64) {
            (
                a.sum(),
                (a as u32).sum(),
                a.min(),
                (a as i8).max(),
                b.max(),
                b.min(),
                (b as i64).max(),
                (b as f64).min(),
            )
        },
        {
            let a = vector((0..N).map(|n| (n * 37 + 130) as u8));
            let b = map(&a, |a| u64::from(a) << 56 | 1 << 20);
            let sum: u32 = a.iter().map(|&a| u32::from(a)).sum();
            let expected = (
                sum as u8,
                sum,
                a.iter().copied().fold(u8::MAX, u8::min),
                a.iter().map(|&a| a as i8).fold(i8::MIN, i8::max),
                b.iter().copied().fold(0, u64::max),
                b.iter().copied().fold(u64::MAX, u64::min),
                b.iter().map(|&b| b as i64).fold(i64::MIN, i64::max),
                b.iter().map(|&b| b as f64).fold(f64::INFINITY, f64::min),
            );
            assert_eq!(narrow(&a, &b)?, expected);
        }
    );
    Ok(())
}

#[test]
fn nan_wins_wherever_it_is() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[47]],
        more = [[3]],
        fn extremes(x: &Tensor<f32, N>) -> (f32, f32, i64, i64, Tensor<f32, 9>, Tensor<i64, 9>) {
            let columns = x.unsqueeze(1).broadcast([N, 9]).contiguous();
            (x.max(), x.min(), x.argmax(), x.argmin(), columns.min_axis(0), columns.argmax_axis(0))
        },
        {
            for at in 0..N {
                let x = Tensor::from_fn(
                    [N],
                    |[n]| if n == at || n == at + 5 { f32::NAN } else { n as f32 - 9.0 },
                );
                let (max, min, argmax, argmin, mins, argmaxes) = extremes(&x)?;
                assert!(max.is_nan() && min.is_nan() && mins.iter().all(|min| min.is_nan()), "NaN at {at}");
                assert_eq!((argmax, argmin, argmaxes), (at as i64, at as i64, Tensor::full([9], at as i64)));
            }
            for infinity in [f32::INFINITY, f32::NEG_INFINITY] {
                let expected = (infinity, infinity, 0, 0, Tensor::full([9], infinity), Tensor::zeros([9]));
                assert_eq!(extremes(&Tensor::full([N], infinity))?, expected);
            }
        }
    );
    Ok(())
}

#[test]
fn the_first_best_wins_however_the_work_is_split() -> Outcome {
    kernel!(
        fn best<N>(x: &Tensor<f32, N>) -> (i64, i64, f32) {
            (x.argmax(), x.flip(0).argmax(), x.max())
        }
    );
    let n = shrunk(1_000_003, 5003);
    let mut x = Tensor::zeros([n]);
    for peak in [n / 3, n / 3 + 11, n / 2, n - 2] {
        x.as_mut_slice()[peak] = 1.0;
    }
    assert_eq!(on_threads(3, || best(&x))?, (n as i64 / 3, 1, 1.0));
    x.as_mut_slice()[n - 7] = f32::NAN;
    assert!(matches!(best(&x)?, (at, 6, max) if at == n as i64 - 7 && max.is_nan()));
    Ok(())
}

#[test]
fn masked_sums_keep_their_bounds() -> Outcome {
    at_sizes!(
        [N, K],
        fixed = [[11, 19]],
        more = [[0, 3], [1, 1]],
        fn masked(x: &Tensor<i32, N>, at: &Tensor<i64, K>) -> (Tensor<i32, K>, Tensor<i32, K>) {
            (
                tensor(|n| sum(|k| if k == at[n] { x[k] } else { 0 })),
                tensor(|n| sum([N], |k| if k < at[n] { 3 } else { 0 })),
            )
        },
        {
            let (x, at) = (whole::<i32>([N], 0), cycled(&[0, -1, 5, 10, 11, i64::MIN, i64::MAX, 1 << 32], K));
            let (picked, counted) = masked(&x, &at)?;
            assert_equal(&picked, &map(&at, |at| x.get([at as usize]).copied().unwrap_or(0)));
            assert_equal(&counted, &map(&at, |at| 3 * at.clamp(0, N as i64) as i32));
        }
    );
    Ok(())
}
