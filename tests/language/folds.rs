//! `fold`, `fold_while` and the scans, all of which keep their order.

use morok::kernel;

use crate::support::*;

#[test]
fn fold_runs_in_order() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[19, 5]],
        more = [[1, 1], [3, 0], [0, 3], [47, 40]],
        fn folds(x: &Tensor<f32, M, N>) -> (Tensor<f32, M>, Tensor<u32, N>, Tensor<i64, M>, Tensor<u8, M>) {
            let (fibonacci, _) = tensor([M], |i| fold(i - 1, (0, 1), |(a, b), _| (b, a + b)));
            (
                tensor(|i| fold(N, 0.1, |total, k| total + x[[i, k]])),
                tensor(|j| fold(M, j as u32, |hash, k| hash * 31 ^ x[[k, j]].to_bits())),
                fibonacci,
                tensor(|i| {
                    fold(N, (false, 0u8), |s, k| (x[[i, k]] > 0.0, s.1 + (s.0 && x[[i, k]] > 0.0) as u8)).1
                }),
            )
        },
        {
            let x = noise::<f32>([M, N], 0);
            let (sums, hashes, fibonacci, repeats) = folds(&x)?;
            assert_same(&sums, &Tensor::from_fn([M], |[i]| (0..N).fold(0.1, |total, k| total + x[[i, k]])));
            let hash =
                |j: usize| (0..M).fold(j as u32, |hash, k| hash.wrapping_mul(31) ^ x[[k, j]].to_bits());
            assert_elements(&hashes, [N], |[j]| hash(j));
            assert_elements(&fibonacci, [M], |[i]| (1..i).fold((0, 1), |(a, b), _| (b, a + b)).0);
            let count = |i: usize| (1..N).filter(|&k| x[[i, k - 1]] > 0.0 && x[[i, k]] > 0.0).count() as u8;
            assert_elements(&repeats, [M], |[i]| count(i));
        }
    );
    Ok(())
}

#[test]
fn fold_while_stops_for_each_element() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[47]],
        more = [[0], [1]],
        fn collatz(start: &Tensor<i32, N>, limit: usize) -> (Tensor<i32, N>, Tensor<i64, N>) {
            tensor(|i| {
                fold_while(
                    limit,
                    (start[i], 0),
                    |(n, _)| n != 1,
                    |(n, _), k| (if n % 2 == 0 { n / 2 } else { 3 * n + 1 }, k + 1),
                )
            })
        },
        {
            // Without the condition, the last limit would take years.
            for limit in [0, 20, 1 << 60] {
                let start = vector(1..=N as i32);
                let walk = |mut n: i32| {
                    let mut steps = 0;
                    while steps < limit as i64 && n != 1 {
                        (n, steps) = (if n % 2 == 0 { n / 2 } else { 3 * n + 1 }, steps + 1);
                    }
                    (n, steps)
                };
                assert_eq!(collatz(&start, limit)?, (map(&start, |n| walk(n).0), map(&start, |n| walk(n).1)));
            }
        }
    );
    Ok(())
}

#[test]
fn folds_and_reductions_nest() -> Outcome {
    kernel!(
        fn nested<M, N>(x: &Tensor<i32, M, N>) -> (i32, i32) {
            (
                fold(M, 1, |outer, i| {
                    fold(N, outer, |inner, j| inner * 3 + x[[i, j]]) + max(|j| x[[i, j]] * outer)
                }),
                sum(|i| fold(N, 0, |digits, j| digits * 10 + x[[i, j]])),
            )
        }
    );
    let x = whole::<i32>([19, 11], 0);
    let digits =
        |i: usize, start: i32, base| (0..11).fold(start, |n, j| n.wrapping_mul(base).wrapping_add(x[[i, j]]));
    let best = |i: usize, by: i32| (0..11).map(|j| x[[i, j]].wrapping_mul(by)).max().unwrap();
    let first = (0..19).fold(1, |outer, i| digits(i, outer, 3).wrapping_add(best(i, outer)));
    assert_eq!(nested(&x)?, (first, (0..19).map(|i| digits(i, 0, 10)).fold(0, i32::wrapping_add)));
    Ok(())
}

#[test]
fn scan_keeps_every_step() -> Outcome {
    at_sizes!(
        [C, T],
        fixed = [[19, 11]],
        more = [[1, 1], [0, 4], [4, 0], [9, 47]],
        fn scans(
            x: &Tensor<f32, C, T>,
        ) -> (Tensor<f32, C, T>, Tensor<f32, C, T>, Tensor<i64, C, T>, Tensor<i64, T>) {
            let smooth = scan([C, T], |c| c as f32, |level, c, t| (level + x[[c, t]]) / 3.0);
            let (peak, when) = scan(
                [C, T],
                |_| (-2.0, 0),
                |(peak, when), c, t| {
                    if x[[c, t]] > peak { (x[[c, t]], t) } else { (peak, when) }
                },
            );
            (smooth, peak, when, scan([T], || 1, |power, t| (power * 3 + t) % 1000))
        },
        {
            let x = noise::<f32>([C, T], 0);
            let (smooth, peak, when, powers) = scans(&x)?;
            let past = |c: usize, t: usize| x.as_slice()[c * T..][..=t].iter().copied();
            assert_same(
                &smooth,
                &Tensor::from_fn([C, T], |[c, t]| past(c, t).fold(c as f32, |level, x| (level + x) / 3.0)),
            );
            assert_elements(&peak, [C, T], |[c, t]| past(c, t).fold(-2.0, f32::max));
            assert_elements(&when, [C, T], |[c, t]| first_best(past(c, t), f32::gt));
            assert_elements(&powers, [T], |[t]| (0..=t as i64).fold(1, |power, t| (power * 3 + t) % 1000));
        }
    );
    Ok(())
}

#[test]
fn scans_run_along_any_axis() -> Outcome {
    at_sizes!(
        [A, B, C],
        fixed = [[3, 5, 19]],
        more = [[1, 1, 1], [2, 0, 3], [9, 2, 8]],
        fn along(
            x: &Tensor<f32, A, B, C>,
        ) -> (Tensor<f32, A, B, C>, Tensor<f32, A, B, C>, Tensor<u8, A, B, C>) {
            (
                x.cumsum(0),
                x.flip(2).cumsum(-1).flip(2),
                x.scan_axis(1, 1u8, |bits, v| bits * 2 + (v > 0.0) as u8),
            )
        },
        {
            let x = whole::<f32>([A, B, C], 0);
            let (down, backwards, bits) = along(&x)?;
            assert_elements(&down, [A, B, C], |[a, b, c]| total(a + 1, |k| x[[k, b, c]]));
            assert_elements(&backwards, [A, B, C], |[a, b, c]| (c..C).map(|k| x[[a, b, k]]).sum());
            let expected =
                |[a, b, c]: [usize; 3]| (0..=b).fold(1, |bits, k| bits * 2 + u8::from(x[[a, k, c]] > 0.0));
            assert_elements(&bits, [A, B, C], expected);
        }
    );
    Ok(())
}

#[test]
fn a_long_scan_is_not_reordered() -> Outcome {
    kernel!(
        fn running<N>(x: &Tensor<f32, N>) -> (Tensor<f32, N>, f32) {
            (x.scan_axis(0, 0.0, |total, v| total + v), fold(N, 0.0, |total, k| total + x[k]))
        }
    );
    let x = noise::<f32>([shrunk(200_003, 2003)], 0);
    let mut total = 0.0;
    let expected = vector(x.iter().map(|value| {
        total += value;
        total
    }));
    let (steps, last) = on_threads(3, || running(&x))?;
    assert_same(&steps, &expected);
    assert_eq!(last, total);
    Ok(())
}
