//! What is an `Err`, and what a guard keeps from being one.

use morok::kernel;

use crate::support::*;

#[test]
fn a_bad_subscript_in_any_lane_is_an_error() -> Outcome {
    at_sizes!(
        [V, N],
        fixed = [[5, 47]],
        more = [[1, 1]],
        fn gather(x: &Tensor<f32, V>, at: &Tensor<i64, N>, to: &Tensor<u64, N>) -> Tensor<f32, V> {
            scatter_add([V], |n| ([to[n]], x[at[n]]))
        },
        {
            let x = Tensor::full([V], 1.0);
            assert_eq!(gather(&x, &vec![0; N], &vec![0; N])?[[0]], N as f32);
            for (lane, bad) in
                [0, N / 2, N - 1].into_iter().cycle().zip([-1, V as i64, 1 << 32, 1 << 62, i64::MIN])
            {
                let places = Tensor::from_fn([N], |[n]| if n == lane { bad } else { 0 });
                assert_fault(gather(&x, &places, &vec![0; N]));
                assert_fault(gather(&x, &vec![0; N], &map(&places, |place| place as u64)));
            }
        }
    );
    Ok(())
}

#[test]
fn each_axis_is_checked_and_an_empty_one_has_no_places() -> Outcome {
    kernel!(
        fn rows<M, N, K>(x: &Tensor<u8, M, N>, at: &Tensor<i8, K>) -> Tensor<u8, M, K> {
            tensor(|i, k| x[[i, at[k]]])
        }
    );
    let x = matrix([[1, 2], [3, 4]]);
    assert_eq!(rows(&x, &[1, 0])?, matrix([[2, 1], [4, 3]]));
    assert_fault(rows(&x, &[2]));
    assert!(rows(&Tensor::zeros([2, 0]), &[0]).is_err());
    // Nothing is read when there are no rows.
    assert_eq!(rows(&Tensor::zeros([0, 2]), &[7])?.shape(), [0, 1]);
    Ok(())
}

#[test]
fn subscripts_of_sizes_and_scalars_are_checked_on_entry() -> Outcome {
    kernel!(
        fn shifted<N>(x: &Tensor<i32, N>, len: usize, by: i64) -> Tensor<i32, len> {
            tensor([len], |i| x[i + by])
        }
        fn first<N>(x: &Tensor<i32, N>) -> i32 {
            x[0]
        }
    );
    assert_eq!(shifted(&[1, 2, 3], 2, 1)?, vector([2, 3]));
    assert_eq!(shifted(&[1, 2, 3], 0, 9)?, vector([]));
    for by in [2, -1, i64::MAX, i64::MIN] {
        assert_refused(shifted(&[1, 2, 3], 2, by));
    }
    assert_eq!(first(&[4])?, 4);
    assert_refused(first(&[0; 0]));
    Ok(())
}

#[test]
fn division_by_zero_is_an_error_in_each_form() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[47]],
        more = [[1]],
        fn divide(a: &Tensor<i32, N>, b: &Tensor<i32, 4, N>) -> i32 {
            sum(|n| {
                a[n] / b[[0, n]] + a[n] % b[[1, n]] + a[n].div_euclid(b[[2, n]]) + a[n].rem_euclid(b[[3, n]])
            })
        },
        {
            let a = Tensor::full([N], -7);
            assert_eq!(divide(&a, &Tensor::full([4, N], 2))?, (-3 - 1 - 4 + 1) * N as i32);
            for zero in (0..4).flat_map(|form| [[form, 0], [form, N - 1]]) {
                assert_fault(divide(&a, &Tensor::from_fn([4, N], |place| i32::from(place != zero))));
            }
        }
    );
    Ok(())
}

#[test]
fn a_branch_not_taken_raises_nothing() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[47]],
        more = [[0], [1]],
        fn guarded(
            x: &Tensor<i32, N>,
            d: &Tensor<i32, N>,
            zero: i32,
        ) -> (Tensor<i32, N>, Tensor<bool, N>, Tensor<bool, N>, Tensor<i32, N>, Tensor<i32, N>, i32) {
            let quotient = |a: i32, b: i32| if b == 0 { -1 } else { a / b };
            (
                tensor([N], |i| if i > 0 { x[i - 1] } else { 0 }),
                tensor([N], |i| i + 1 < N && x[i + 1] > 0),
                tensor(|i| d[i] == 0 || x[i] % d[i] == 0),
                select(d != 0, x / d + 1, 0) + quotient(x, d),
                if zero != 0 { x / zero } else { x },
                if N > 50 {
                    x[50]
                } else if N > 0 {
                    x[N - 1]
                } else {
                    9
                },
            )
        },
        {
            let (x, d) = (whole::<i32>([N], 0), whole::<i32>([N], 1));
            let (previous, next, divides, quotients, same, last) = guarded(&x, &d, 0)?;
            assert_elements(&previous, [N], |[i]| if i > 0 { x[[i - 1]] } else { 0 });
            assert_elements(&next, [N], |[i]| i + 1 < N && x[[i + 1]] > 0);
            assert_equal(&divides, &zip(&x, &d, |x, d| d == 0 || x % d == 0));
            assert_equal(&quotients, &zip(&x, &d, |x, d| if d != 0 { 2 * (x / d) + 1 } else { -1 }));
            assert_eq!((&same, last), (&x, x.iter().last().copied().unwrap_or(9)));
        }
    );
    Ok(())
}

#[test]
fn a_branch_taken_does() -> Outcome {
    kernel!(
        fn guarded<N>(x: &Tensor<i32, N>, take: &Tensor<bool, N>) -> Tensor<i32, N> {
            tensor([N], |i| if take[i] { x[i + 1] } else { 0 }) + select(take, 8 / x, 0)
        }
    );
    assert_eq!(guarded(&[2, 0], &[true, false])?, vector([4, 0]));
    assert_fault(guarded(&[2, 1], &[false, true]));
    assert_fault(guarded(&[0, 1], &[true, false]));
    Ok(())
}

#[test]
fn a_step_that_does_not_run_raises_nothing() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[19]],
        more = [[1]],
        fn idle(x: &Tensor<i64, N>, none: i64) -> (Tensor<i64, N>, i64, i64, i64) {
            (
                // Walks to the end, and would then run off it.
                tensor([N], |i| {
                    fold_while(1000, (i, 0), |(at, _)| at < N, |(at, total), _| (at + 1, total + x[at])).1
                }),
                sum([none], |k| x[none - 1 - k] + 1 / none),
                fold(none, 5, |a, _| a + x[none - 1] / none),
                fold_while(9, 6, |a| a < none, |a, _| a + 1 / none + x[none - 1]),
            )
        },
        {
            let x = whole::<i64>([N], 0);
            assert_eq!(idle(&x, 0)?, (Tensor::from_fn([N], |[i]| x.iter().skip(i).sum()), 0, 5, 6));
        }
    );
    Ok(())
}

#[test]
fn a_guarded_extent_is_not_walked() -> Outcome {
    kernel!(
        fn short<N>(len: &Tensor<i64, N>) -> Tensor<i64, N> {
            tensor(|i| if len[i] < 100 { fold(len[i], 0, |a, k| a * 3 + k) } else { -1 })
        }
    );
    assert_eq!(short(&cycled(&[3, 1 << 60, 0], 19))?, cycled(&[5, -1, 0], 19));
    Ok(())
}

#[test]
fn the_best_of_nothing_is_an_error() -> Outcome {
    kernel!(
        fn best<M, N>(x: &Tensor<f32, M, N>) -> Tensor<i64, M> {
            x.argmax_axis(1)
        }
        fn best_of_first<N>(x: &Tensor<f32, 3>, len: &Tensor<i32, N>) -> Tensor<i64, N> {
            tensor(|i| argmin([len[i]], |k| x[k]))
        }
    );
    assert!(best(&Tensor::zeros([2, 0])).is_err());
    assert_eq!(best(&Tensor::zeros([0, 2]))?, vector([]));
    assert_eq!(best_of_first(&[3.0, 2.0, 1.0], &[1, 3])?, vector([0, 2]));
    assert_fault(best_of_first(&[3.0, 2.0, 1.0], &[1, 0]));
    assert_fault(best_of_first(&[3.0, 2.0, 1.0], &[1, 4]));
    Ok(())
}

#[test]
fn a_failed_call_changes_no_argument() -> Outcome {
    kernel!(
        fn update<N>(y: &mut Tensor<i32, N>, z: &mut Tensor<i32, N>, d: &Tensor<i32, N>) -> i32 {
            *y += 1;
            *z.narrow(0, 0, N / 2) = 7;
            *z /= d;
            sum(|i| 100 / y[i])
        }
    );
    for n in [47, shrunk(300_007, 1001)] {
        let (old_y, old_z) = (Tensor::full([n], 1), whole::<i32>([n], 0));
        let ending_in = |last: i32| Tensor::from_fn([n], |[i]| if i + 1 == n { last } else { 1 });
        // The first fails in a write, and the second in the result, after every write.
        for (old_y, d) in [(old_y.clone(), ending_in(0)), (ending_in(-1), ending_in(1))] {
            let (mut y, mut z) = (old_y.clone(), old_z.clone());
            assert_fault(on_threads(3, || update(&mut y, &mut z, &d)));
            assert_equal(&y, &old_y);
            assert_equal(&z, &old_z);
        }
        let (mut y, mut z) = (old_y, old_z.clone());
        assert_eq!(update(&mut y, &mut z, &ending_in(1))?, 50 * n as i32);
        assert_elements(&z, [n], |[i]| if i < n / 2 { 7 } else { old_z[[i]] });
    }
    Ok(())
}

/// Checks the whole message of a fault of this file, but for its column.
#[track_caller]
fn assert_says<T: std::fmt::Debug>(result: Result<T, Error>, wanted: &str, line: u32) {
    let (message, wanted) = (result.unwrap_err().to_string(), format!("{wanted}, at {}:{line}:", file!()));
    assert!(message.starts_with(&wanted), "{message:?} does not start with {wanted:?}");
}

#[test]
fn a_subscript_is_named_with_its_place_its_value_and_its_bound() {
    let first = line!();
    at_sizes!(
        [K],
        fixed = [[47]],
        more = [[1]],
        fn gather(x: &Tensor<f32, 5>, small: &Tensor<i8, K>, large: &Tensor<u64, K>) -> Tensor<f32, K> {
            let early = tensor(|k| x[small[k]]);
            early + tensor(|k| x[large[k]])
        },
        {
            let text =
                |value: &str| format!("`gather`: a subscript is out of bounds on axis 0 of `x`: {value}");
            for at in [0, K / 2, K - 1] {
                let (mut small, mut large) = (vec![4; K], vec![0; K]);
                large[at] = u64::MAX - 1;
                let wanted = text("it is 18446744073709551614, and the size is 5");
                assert_says(gather(&[0.0; 5], &small, &large), &wanted, first + 7);
                (small[at], large[at]) = (-3, 1);
                assert_says(
                    gather(&[0.0; 5], &small, &large),
                    &text("it is -3, and the size is 5"),
                    first + 6,
                );
            }
        }
    );
}

#[test]
fn every_other_fault_gives_its_values() {
    let first = line!();
    kernel!(
        fn divide<N>(a: &Tensor<i16, N>, b: &Tensor<i16, N>) -> Tensor<i16, N> {
            a / b
        }
        fn limit<N>(x: &Tensor<f64, N>, low: &Tensor<f64, N>) -> Tensor<f64, N> {
            x.clamp(low, 1.5)
        }
        fn window<N>(x: &Tensor<f32, N>, start: &Tensor<i32, 1>) -> Tensor<f32, 2> {
            x.narrow(0, start[0], 2)
        }
        fn count<N>(bins: &Tensor<u32, N>, size: usize) -> Tensor<i32, size> {
            scatter_add([size], |n| ([bins[n]], 1))
        }
        fn shifted<N>(x: &Tensor<f32, N>, by: usize) -> Tensor<f32, N> {
            tensor([N], |i| x[i + by])
        }
    );
    let divisors = vector((0..47).map(|i| i16::from(i != 20)));
    let wanted = "`divide`: integer division by zero: the dividend is -20";
    assert_says(divide(&vector((0..47).map(|i| -i)), &divisors), wanted, first + 3);
    let wanted = "`limit`: the bounds of `clamp` are not in order: they are 2.25 and 1.5";
    assert_says(limit(&[0.0; 3], &[1.0, 2.25, 0.0]), wanted, first + 6);
    let wanted = "`window`: a range is out of bounds on axis 0 of `x`: it starts at 6, not from 0 to 5";
    assert_says(window(&[0.0; 7], &[6]), wanted, first + 9);
    let wanted = "`count`: a subscript is out of bounds on axis 0 of the result of `scatter_add`";
    assert_says(count(&[0, 9], 4), &format!("{wanted}: it is 9, and the size is 4"), first + 12);
    let wanted = "`shifted`: a subscript reaches 8 on axis 0 of `x`, whose size is 7";
    assert_says(shifted(&[0.0; 7], 2), wanted, first + 15);
}

#[test]
fn the_value_of_a_fault_does_not_depend_on_the_threads() {
    kernel!(
        fn gather<N>(x: &Tensor<f32, 5>, at: &Tensor<i32, N>) -> Tensor<f32, N> {
            tensor(|n| x[at[n]].exp())
        }
    );
    if too_slow("a fault in every task") || offloaded("which of many faults is reported") {
        return;
    }
    let at = vector(0..300_000);
    for threads in [1, 2, 5] {
        let message = on_threads(threads, || gather(&[0.0; 5], &at)).unwrap_err().to_string();
        assert!(message.contains("it is 5, and the size is 5"), "{message}");
    }
}
