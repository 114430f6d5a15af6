//! `usize`-like values: indices, sizes, `usize` parameters, `as usize`, and arithmetic among them.

use morok::kernel;

use crate::support::*;

const EDGES: [u64; 9] =
    [0, 1, 3, 1 << 32, (1 << 63) - 1, 1 << 63, 0x9E37_79B9_7F4A_7C15, u64::MAX - 1, u64::MAX];

#[test]
fn as_usize_keeps_all_64_bits() -> Outcome {
    table! {
        |a: u64, b: u64| all_pairs(&EDGES), fixed = [[47]], assert_same_value;
        bucket: i64 = a as usize % 4 => (a % 4) as i64;
        quotient: u64 = (a as usize / (b as usize).max(1)) as u64 => a / b.max(1);
        shifted: i64 = a as usize >> 60 => (a >> 60) as i64;
        is_less: bool = (a as usize) < b as usize => a < b;
        is_small: bool = 3 >= a as usize => a <= 3;
        least: u64 = (a as usize).min(b as usize).max(2) as u64 => a.min(b).max(2);
        clamped: i64 = (a as usize).clamp(1, 9) => a.clamp(1, 9) as i64;
        gap: u64 = (a as usize).saturating_sub(b as usize) as u64 => a.saturating_sub(b);
        real: f64 = (a as usize * 3 + b as usize) as f64 => a.wrapping_mul(3).wrapping_add(b) as f64;
        chosen: i64 = select(a < b, a as usize, usize::MAX) % 7 => (if a < b { a } else { u64::MAX } % 7) as i64;
    }
    Ok(())
}

#[test]
fn constants_and_differences_keep_their_values_at_the_ends() -> Outcome {
    const TOP: u64 = 1 << 63;
    table! {
        |a: u64, b: u64| vec![(0, TOP), (1, TOP), (3, 1)], fixed = [[47]], assert_same_value;
        folded: bool = (a as usize) < (1usize << 62) * 3 && 3usize << 62 > b as usize => true;
        quotient: i64 = (a as usize - b as usize) / (b as usize) => ((a as i128 - b as i128) / b as i128) as i64;
        rest: i64 = (a as usize - b as usize) % (b as usize) => ((a as i128 - b as i128) % b as i128) as i64;
    }
    Ok(())
}

#[test]
fn hashes_fill_every_bucket() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[1000]],
        more = [],
        fn buckets(h: &Tensor<u64, N>, few: &Tensor<i32, 3>) -> (Tensor<u32, 4>, Tensor<i64, 3>, i64, i64) {
            let hash = fold(N, 17, |hash, n| hash * 31 + h[n] as usize);
            let total = (h as usize).sum() / 3 + (h as usize).max() % 5 + (h as usize).cumsum(0)[1] % 7;
            (scatter_add([4], |n| ([h[n] as usize % 4], 1)), few as usize & 15, hash % 1009, total)
        },
        {
            let mix = |n: u64| (n ^ n >> 31).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            let h = Vec::from_iter((1..=N as u64).map(|n| mix(mix(mix(n)))));
            let (counts, low, hash, total) = buckets(&h, &[-1, -2, -3])?;
            assert_elements(&counts, [4], |[k]| h.iter().filter(|&&h| h % 4 == k as u64).count() as u32);
            assert!(counts.iter().all(|count| (200..300).contains(count)), "{counts:?}");
            assert_eq!(low, vector([15, 14, 13]));
            assert_eq!(
                hash as u64,
                h.iter().fold(17u64, |hash, &h| hash.wrapping_mul(31).wrapping_add(h)) % 1009
            );
            let sum = |h: &[u64]| h.iter().fold(0u64, |sum, &h| sum.wrapping_add(h));
            assert_eq!(total as u64, sum(&h) / 3 + h.iter().max().unwrap() % 5 + sum(&h[..2]) % 7);
        }
    );
    Ok(())
}

#[test]
fn a_subtraction_saturates_only_when_asked_to() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[19]],
        more = [[47]],
        fn gaps(
            x: &Tensor<i64, N>,
            a: usize,
            b: usize,
        ) -> (i64, i64, Tensor<i64, N>, Tensor<f32, N>, Tensor<i64, N>) {
            (
                a.saturating_sub(b),
                (a - b) / 2,
                tensor(|i| x[i.saturating_sub(2)] + i.saturating_sub(b) + (i.wrapping_sub(1) < N) as i64),
                tensor(|i| (i * b - 5) as f32 + (i - 1).min(a) as f32),
                tensor(|i| (i + x[i]) / 2 + i.saturating_sub(x[i] + 9)),
            )
        },
        {
            let x = whole::<i64>([N], 0);
            let (floor, half, behind, below, mixed) = gaps(&x, 1, 3)?;
            assert_eq!((floor, half), (0, -1));
            assert_elements(&behind, [N], |[i]| {
                x[[i.saturating_sub(2)]] + (i.saturating_sub(3) + i.min(1)) as i64
            });
            assert_elements(&below, [N], |[i]| (i as i64 * 3 - 5 + (i as i64 - 1).min(1)) as f32);
            assert_elements(&mixed, [N], |[i]| (i as i64 + x[[i]]) / 2 + i as i64 - x[[i]] - 9);
        }
    );
    Ok(())
}

#[test]
fn arithmetic_beyond_i64_gives_rusts_value_or_an_error() -> Outcome {
    const MOST: usize = isize::MAX as usize;
    at_sizes!(
        [N],
        fixed = [[3]],
        more = [[19]],
        fn window(x: &Tensor<i32, N>, k: usize) -> Tensor<i32, N> {
            tensor(|i| sum(|j| if j <= i + k { x[j] } else { 0 }))
        },
        {
            let x = vector(1..=N as i32);
            assert_eq!(window(&x, MOST)?, Tensor::full([N], x.iter().sum()));
            assert_refused(window(&x, MOST + 1));
        }
    );
    kernel!(
        fn on_entry(n: usize, k: usize, late: usize) -> Tensor<bool, n> {
            tensor(|i| (k - late) * i - 1 < 7)
        }
        fn where_reached(n: usize, k: usize) -> Tensor<bool, n> {
            tensor(|i| i < 2 && i * k - 1 > 7)
        }
        fn is_large<N>(x: &Tensor<u64, N>) -> Tensor<bool, N> {
            tensor(|i| x[i] as usize - 1 >= 1usize << 63)
        }
        fn of_data<N>(x: &Tensor<u64, N>) -> f64 {
            sum(|i| x[i] as usize % (1 << 63) - 1) as f64
        }
    );
    assert_eq!(on_entry(4, MOST, MOST - 3)?, vector([true, true, true, false]));
    assert_eq!(on_entry(2, MOST, 0)?, vector([true, false]));
    assert_refused(on_entry(3, MOST, 0));
    assert_eq!(where_reached(4, MOST)?, vector([false, true, false, false]));
    assert_fault(is_large(&[u64::MAX]));
    assert_eq!(of_data(&[0, 0, 1])?, -2.0);
    assert_fault(of_data(&[1 << 62; 3]));
    Ok(())
}

#[test]
fn an_accumulator_may_go_below_zero_and_an_extent_be_endless() -> Outcome {
    kernel!(
        /// The last element that is at most `v`, or -1.
        fn search<N>(x: &Tensor<i32, N>, v: i32) -> (f32, i64) {
            let halve = |(low, high, steps), _| {
                let middle = (low + high) / 2;
                if x[middle] <= v { (middle + 1, high, steps + 1) } else { (low, middle - 1, steps + 1) }
            };
            let found = fold_while(usize::MAX, (0, N, 0), |(low, high, _)| low <= high && low < N, halve);
            (found.1.min(N - 1) as f32, found.2)
        }
        fn count(limit: u64) -> i32 {
            fold_while(limit, 0, |n| n < 5, |n, _| n + 1)
        }
    );
    assert_eq!(search(&[1, 3, 5], 0)?, (-1.0, 2));
    assert_eq!(search(&[1, 3, 5], 4)?, (1.0, 2));
    assert_eq!((count(3), count(u64::MAX)), (3, 5));
    Ok(())
}

#[test]
fn a_large_value_survives_whatever_moves_it() -> Outcome {
    kernel!(
        #[morok(helper)]
        fn doubled(v: usize) -> usize {
            v + v
        }

        fn moved<N>(h: &Tensor<u64, N>) -> (Tensor<f64, 8>, Tensor<f64, { 2 * N + 1 }>) {
            let (wide, below) = (h as usize, tensor([N], |i| i - 1));
            let mut table = tensor([N], |i| i);
            table[0] = wide[1];
            let values = [
                table.max(),
                wide.get([N]).unwrap_or(usize::MAX),
                if h[0] > 0 { wide[1] } else { N - 1 },
                doubled(wide[0]),
                wide.matmul(tensor([N], |i| 1 - i.min(1))) * 3,
                scan([N], || 0, |most, i| most.max(wide[i]))[N - 1],
                scatter_add([1], |n| ([0], wide[n] >> 1))[0],
                wide[1] / (N - 1),
            ];
            (values as f64, concat(0, [below, tensor([N], |i| i * N).pad([(0, 1)], N - 3)]) as f64)
        }
    );
    let h = [1 << 62, 3 << 62];
    let (values, joined) = moved(&h)?;
    let expected = [h[1], u64::MAX, h[1], 1 << 63, h[1], h[1], 1 << 63, h[1]];
    assert_eq!(values, vector(expected.map(|value| value as f64)));
    assert_eq!(joined, vector([-1.0, 0.0, 0.0, 2.0, -1.0]));
    Ok(())
}
