//! Slices, ranges as extents, and the other forms that take or place a part.

use morok::kernel;

use crate::support::*;

#[test]
fn a_range_keeps_its_axis_and_a_position_drops_it() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[5, 19]],
        more = [[3, 3], [4, 40]],
        fn parts(
            x: &Tensor<f32, M, N>,
            k: usize,
        ) -> (Tensor<f32, _, _>, Tensor<f32, N>, Tensor<f32, _>, Tensor<f32, 2, N>, Tensor<f32, _>) {
            (
                x[[1..M - 1, ..=k]],
                x[k],
                x[[k.., N - 1]],
                x[1..][..2],
                x[2][1..] + x[[0, ..]][..x.size(-1) - 1],
            )
        },
        {
            let x = whole::<f32>([M, N], 0);
            let (inner, row, column, rows, sum) = parts(&x, 2)?;
            assert_elements(&inner, [M - 2, 3], |[i, j]| x[[i + 1, j]]);
            assert_elements(&row, [N], |[j]| x[[2, j]]);
            assert_elements(&column, [M - 2], |[i]| x[[i + 2, N - 1]]);
            assert_elements(&rows, [2, N], |[i, j]| x[[i + 1, j]]);
            assert_elements(&sum, [N - 1], |[j]| x[[2, j + 1]] + x[[0, j]]);
            assert_refused(parts(&x, M));
        }
    );
    Ok(())
}

#[test]
fn nothing_is_clamped() {
    kernel! {
        fn between<N>(x: &Tensor<i32, N>, a: i64, b: i64) -> i32 { x[a..b].sum() }
        fn placed<N>(x: &Tensor<i32, N>, at: &Tensor<i32, 1>) -> Tensor<i32, 2> { x[at[0] as i64..at[0] as i64 + 2] }
        fn row<M, N>(x: &Tensor<i32, M, N>, at: &Tensor<u8, 1>) -> Tensor<i32, N> { x[at[0]] }
    }
    let x = [1, 2, 4, 8];
    assert_eq!([(1, 3), (4, 4), (0, 4)].map(|(a, b)| between(&x, a, b).unwrap()), [6, 0, 15]);
    [(-1, 2), (3, 2), (2, 5), (5, 5)].into_iter().for_each(|(a, b)| assert_refused(between(&x, a, b)));
    assert_eq!(placed(&x, &[2]).unwrap().as_slice(), [4, 8]);
    [-1, 3].into_iter().for_each(|at| assert_fault(placed(&x, &[at])));
    assert_eq!(row(&matrix([[1, 2], [3, 4]]), &[1]).unwrap().as_slice(), [3, 4]);
    assert_fault(row(&matrix([[1, 2], [3, 4]]), &[2]));
}

#[test]
fn a_body_that_is_a_tensor_adds_its_axes() -> Outcome {
    at_sizes!(
        [B, M, N],
        fixed = [[2, 7, 19]],
        more = [[1, 1, 3], [0, 2, 3], [3, 0, 4]],
        fn batched(
            x: &Tensor<f32, B, M, N>,
            w: &Tensor<f32, N, 3>,
        ) -> (Tensor<f32, B, M, 3>, Tensor<f32, _, B, M>) {
            (tensor(|b| x[b].matmul(w)), tensor([N - 2, B], |j, b| x[[b, .., j..j + 3]].sum_axis(1)))
        },
        {
            let (x, w) = (whole::<f32>([B, M, N], 0), whole::<f32>([N, 3], 1));
            let (products, windows) = batched(&x, &w)?;
            assert_elements(&products, [B, M, 3], |[b, i, j]| total(N, |k| x[[b, i, k]] * w[[k, j]]));
            assert_elements(&windows, [N - 2, B, M], |[j, b, i]| total(3, |k| x[[b, i, j + k]]));
        }
    );
    Ok(())
}

#[test]
fn slices_and_diagonals_can_be_written() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[5, 19]],
        more = [[3, 3], [21, 4]],
        fn update(a: &mut Tensor<i32, M, N>, row: &Tensor<i32, N>, k: usize) -> Tensor<i32, M, N> {
            let mut copy = a.clone();
            copy[[.., 0]] = -1;
            *copy.diagonal() *= 3;
            a[[k + 1.., k]] *= 2;
            a[k] += row;
            *a.diagonal() = a[[..M.min(N), 0]];
            *a[..1].squeeze(0).unsqueeze(1) -= 7;
            copy
        },
        {
            let (old, row) = (whole::<i32>([M, N], 0), whole::<i32>([N], 1));
            let (mut a, mut want) = (old.clone(), old.clone());
            let copy = update(&mut a, &row, 1)?;
            assert_elements(&copy, [M, N], |[i, j]| {
                (if j == 0 { -1 } else { old[[i, j]] }) * if i == j { 3 } else { 1 }
            });
            (2..M).for_each(|i| want[[i, 1]] *= 2);
            (0..N).for_each(|j| want[[1, j]] += row[[j]]);
            (0..M.min(N)).for_each(|i| want[[i, i]] = want[[i, 0]]);
            (0..N).for_each(|j| want[[0, j]] -= 7);
            assert_equal(&a, &want);
        }
    );
    Ok(())
}

kernel! {
    fn place<S, D>(c: &mut Tensor<i32, S, D>, row: &Tensor<i32, D>, at: &Tensor<i64, 2>, keep: bool, divisor: i32) -> i32 {
        c[at[0]] = row;
        if keep {
            c[[at[1], 1..]] += c[[at[0], ..D - 1]];
        }
        // The place is read from the element that is replaced.
        c[[c[[0, 0]], 0]] = 100;
        c[[S - 1, 0]] / divisor
    }
}

#[test]
fn a_part_that_data_places_is_written_and_restored() -> Outcome {
    let (old, row) = (matrix([[0, 1, 2], [3, 4, 5], [6, 7, 8]]), [10, 20, 30]);
    let mut c = old.clone();
    assert_eq!(place(&mut c, &row, &[1, 2], true, 2)?, 3);
    assert_equal(&c, &matrix([[100, 1, 2], [10, 20, 30], [6, 17, 28]]));
    c = old.clone();
    assert_eq!(place(&mut c, &row, &[2, 99], false, 1)?, 10);
    assert_equal(&c, &matrix([[100, 1, 2], [3, 4, 5], [10, 20, 30]]));
    for (at, divisor) in [([1, 2], 0), ([3, 0], 1), ([-1, 0], 1), ([1, 3], 1), ([0, 1], 1)] {
        c = old.clone();
        assert_fault(place(&mut c, &row, &at, true, divisor));
        assert_equal(&c, &old);
    }
    Ok(())
}

#[test]
fn a_part_that_data_places_needs_no_room_for_the_rest() -> Outcome {
    let mut c = Tensor::<i32>::zeros([2000, 64]);
    let plan = place::explain(&mut c, &[1; 64], &[1, 2], true, 1)?;
    assert!(plan.scratch_bytes() < 4096, "{plan}");
    Ok(())
}

#[test]
fn a_write_that_is_not_made_may_be_too_long() -> Outcome {
    kernel! {
        fn maybe<N>(y: &mut Tensor<u8, N>, k: usize) {
            if k + 3 <= N { y[k..k + 3] = [1, 2, 3]; }
        }
    }
    for (len, k, want) in [(0, 0, &[][..]), (2, 0, &[9, 9]), (4, 2, &[9; 4]), (4, 1, &[9, 1, 2, 3])] {
        let mut y = Tensor::full([len], 9);
        maybe(&mut y, k)?;
        assert_eq!(y.as_slice(), want);
    }
    Ok(())
}

#[test]
fn a_range_can_be_an_extent() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[3, 19]],
        more = [[1, 2], [20, 5]],
        fn ranges(
            x: &Tensor<i32, M, N>,
        ) -> (Tensor<i32, M>, i32, Tensor<i32, M, N>, Tensor<i32, _>, i32, i64) {
            (
                tensor([M], |i| sum(i..N, |k| x[[i, k]])),
                fold((1..=N - 1).rev().step_by(3), 0, |acc, k| 3 * acc + x[[0, k]]),
                scan([M, (0..N).rev()], |_| 0, |acc, i, t| acc / 2 + x[[i, t]]),
                tensor([(1..N).step_by(2).rev()], |j| x[[0, j]]),
                sum([0..M, -1..=1], |i, d| d as i32 * x.get([i, 1 + d]).unwrap_or(5)),
                argmax(1..N, |k| x[[0, k]]),
            )
        },
        {
            let x = whole::<i32>([M, N], 0);
            let (tails, backwards, running, odd, slope, best) = ranges(&x)?;
            assert_elements(&tails, [M], |[i]| (i..N).map(|k| x[[i, k]]).sum());
            assert_eq!(backwards, (1..N).rev().step_by(3).fold(0, |acc, k| 3 * acc + x[[0, k]]));
            assert_elements(&running, [M, N], |[i, j]| (j..N).rev().fold(0, |acc, t| acc / 2 + x[[i, t]]));
            assert_elements(&odd, [N / 2], |[j]| x[[0, 2 * j + 1]]);
            assert_eq!(slope, total(M, |i| (if N > 2 { x[[i, 2]] } else { 5 }) - x[[i, 0]]));
            assert_eq!(best, 1 + first_best((1..N).map(|k| x[[0, k]]), PartialOrd::gt));
        }
    );
    Ok(())
}

#[test]
fn a_range_from_data_has_the_type_of_its_ends() -> Outcome {
    kernel! {
        fn segments<R, E>(starts: &Tensor<u32, R>, x: &Tensor<u32, E>) -> Tensor<u32, _> {
            tensor([R - 1], |r| sum(starts[r]..starts[r + 1], |k| k * x[k]))
        }
        fn wide(a: i8, b: i8) -> i32 { sum(a..=b, |k| k as i32) }
    }
    assert_eq!(segments(&[0, 2, 1, 4], &[5, 6, 7, 8])?.as_slice(), [6, 0, 44]);
    assert_fault(segments(&[3, 5], &[5, 6, 7, 8]));
    assert_eq!([wide(-128, 127), wide(5, 4), wide(127, 127)], [-128, 0, 127]);
    Ok(())
}

#[test]
fn a_tensor_can_be_padded_with_itself() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[3, 19]],
        more = [[1, 1], [2, 3]],
        fn padded(x: &Tensor<u8, M, N>, p: usize) -> (Tensor<u8, _, _>, Tensor<u8, _, _>, Tensor<u8, _, _>) {
            (x.pad_edge([(1, 2), (p, 0)]), x.pad_wrap([(1, 2), (p, 0)]), x.pad_mirror([(1, 2), (p, 0)]))
        },
        {
            let x = whole::<u8>([M, N], 0);
            let (edge, wrap, mirror) = padded(&x, 7)?;
            let reflect = |mut at: i64, last: i64| {
                while last > 0 && !(0..=last).contains(&at) {
                    at = if at < 0 { -at } else { 2 * last - at };
                }
                at.clamp(0, last)
            };
            let rules: [&dyn Fn(i64, i64) -> i64; 3] =
                [&|at, last| at.clamp(0, last), &|at, last| at.rem_euclid(last + 1), &reflect];
            for (result, rule) in [edge, wrap, mirror].iter().zip(rules) {
                let source =
                    |at: usize, before: i64, len: usize| rule(at as i64 - before, len as i64 - 1) as usize;
                assert_elements(result, [M + 3, N + 7], |[i, j]| x[[source(i, 1, M), source(j, 7, N)]]);
            }
        }
    );
    kernel! { fn of_nothing<N>(x: &Tensor<u8, N>) -> u8 { x.pad_edge([(1, 0)]).max() } }
    assert_refused(of_nothing(&[0u8; 0]));
    Ok(())
}

#[test]
fn extremes_shifts_and_rounded_quotients_of_sizes_are_sizes() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[3, 19]],
        more = [[0, 1], [8, 8], [9, 2]],
        fn sized(
            x: &Tensor<i32, M, N>,
        ) -> (Tensor<i32, { M.min(N) }>, Tensor<i64, { M.max(N) }, { N.div_ceil(4) }, { N >> 1 }, { M << 1 }>)
        {
            (x.diagonal(), tensor(|a, b, c, d| a + 2 * b + 3 * c + 4 * d))
        },
        {
            let x = whole::<i32>([M, N], 0);
            let (diagonal, sums) = sized(&x)?;
            assert_elements(&diagonal, [M.min(N)], |[i]| x[[i, i]]);
            assert_elements(&sums, [M.max(N), N.div_ceil(4), N >> 1, M << 1], |[a, b, c, d]| {
                (a + 2 * b + 3 * c + 4 * d) as i64
            });
        }
    );
    kernel! { fn rounded<N>(a: &Tensor<u64, N>, b: u64) -> (Tensor<u64, N>, Tensor<u64, N>) { (a.div_ceil(b), (a as usize).div_ceil(b as usize) as u64) } }
    let a = vector([0, 1, 6, 7, u64::MAX]);
    for b in [1, 3, u64::MAX] {
        let (plain, of_usize) = rounded(&a, b)?;
        [plain, of_usize].iter().for_each(|result| assert_equal(result, &map(&a, |a| a.div_ceil(b))));
    }
    assert_fault(rounded(&a, 0));
    Ok(())
}

#[test]
fn a_slice_starts_at_an_integer_of_any_type() -> Outcome {
    kernel! {
        fn pairs<N>(x: &Tensor<i32, N>, k: i32, at: &Tensor<u8, 1>, far: u64) -> i32 {
            x[k..k + 2].sum() + x[at[0]..=at[0] + 1].sum() + x[far..far + 2].sum()
        }
        fn rows(x: &Tensor<i64, 3>) -> Tensor<i64, 2, 3> { tensor(|b| x + b) }
        fn never<N>(x: &Tensor<u8, N>) -> Tensor<u8, _> { scatter_add([N.min(1) - 1], [N.min(1) - 1], |i| ([i], x[i])) }
    }
    let x = vector(0..300);
    assert_eq!(pairs(&x, 1, &[254], 298)?, 3 + 509 + 597);
    assert_fault(pairs(&x, 1, &[255], 0));
    assert!(pairs(&x, -1, &[0], 0).is_err() && pairs(&x, 0, &[0], u64::MAX).is_err());
    assert_eq!(rows(&[1, 2, 3])?.as_slice(), [1, 2, 3, 2, 3, 4]);
    assert!(never(&[7, 8])?.is_empty());
    Ok(())
}
