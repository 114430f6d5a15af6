//! Subscripts, `get`, `tensor`, extents and `scatter_add`.

use morok::kernel;

use crate::support::*;

#[test]
fn subscripts_are_any_integer_expression() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[3, 19]],
        more = [[1, 1], [9, 40]],
        fn places(
            x: &Tensor<f32, M, N>,
        ) -> (Tensor<f32, N, M>, Tensor<f32, M, N>, Tensor<f32, { M * N }>, Tensor<f32, N>, f32) {
            (
                tensor(|j, i| x[[i, j]]),
                tensor([M, N], |i, j| x[[(i + j) % M, (j - 3).rem_euclid(N)]] - x[[M - 1 - i, j / 2]]),
                tensor([M * N], |n| x[[n % M, n / M]]),
                tensor([N], |j| x[[0, (2 * j - 5).clamp(0, N - 1)]] + x[[j.min(M - 1), j]]),
                x[[M - 1, 0]],
            )
        },
        {
            let x = noise::<f32>([M, N], 0);
            let (transposed, rolled, flat, clamped, corner) = places(&x)?;
            assert_elements(&transposed, [N, M], |[j, i]| x[[i, j]]);
            let expected = |[i, j]: [usize; 2]| x[[(i + j) % M, (j + 3 * N - 3) % N]] - x[[M - 1 - i, j / 2]];
            assert_elements(&rolled, [M, N], expected);
            assert_eq!(flat.as_slice(), transposed.as_slice());
            let expected =
                |[j]: [usize; 1]| x[[0, (2 * j).saturating_sub(5).min(N - 1)]] + x[[j.min(M - 1), j]];
            assert_elements(&clamped, [N], expected);
            assert_eq!(corner, x[[M - 1, 0]]);
        }
    );
    Ok(())
}

#[test]
fn gathers_take_places_of_any_integer_type() -> Outcome {
    at_sizes!(
        [V, D, N],
        fixed = [[7, 19, 47]],
        more = [[200, 1, 9], [3, 8, 0]],
        fn gather(
            table: &Tensor<f32, V, D>,
            a: &Tensor<u8, N>,
            b: &Tensor<i32, N>,
            next: &Tensor<u64, V>,
        ) -> (Tensor<f32, N, D>, Tensor<f32, N>, Tensor<u64, N>) {
            (
                tensor(|n, d| table[[a[n], d]]),
                tensor(|n| table[[next[a[n]], b[n]]]),
                tensor(|n| next[a[n] as usize]),
            )
        },
        {
            let (table, next) = (noise::<f32>([V, D], 0), vector((0..V as u64).rev()));
            let (a, b) =
                (vector((0..N).map(|n| (n * 97 % V) as u8)), vector((0..N).map(|n| (n * 5 % D) as i32)));
            let (rows, elements, chased) = gather(&table, &a, &b, &next)?;
            assert_elements(&rows, [N, D], |[n, d]| table[[a[[n]].into(), d]]);
            assert_equal(&elements, &zip(&a, &b, |a, b| table[[V - 1 - usize::from(a), b as usize]]));
            assert_equal(&chased, &map(&a, |a| next[[a.into()]]));
        }
    );
    Ok(())
}

#[test]
fn get_gives_the_default_outside() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[3, 19]],
        more = [[1, 1], [0, 5], [4, 0], [5, 40]],
        fn border(
            x: &Tensor<f32, M, N>,
            at: &Tensor<i64, 9>,
        ) -> (Tensor<f32, { M + 2 }, { N + 2 }>, Tensor<f32, 9>) {
            (
                tensor([M + 2, N + 2], |i, j| x.get([i - 1, j - 1]).unwrap_or((i - j) as f32)),
                tensor(|n| x.get([0, at[n]]).unwrap_or(f32::INFINITY)),
            )
        },
        {
            let x = noise::<f32>([M, N], 0);
            let at = vector([0, -1, N as i64, N as i64 - 1, i64::MIN, i64::MAX, 1 << 32, 1 << 62, 2]);
            let (framed, picked) = border(&x, &at)?;
            let inside = |i: usize, j: usize| x.get([i.wrapping_sub(1), j.wrapping_sub(1)]).copied();
            assert_elements(&framed, [M + 2, N + 2], |[i, j]| inside(i, j).unwrap_or(i as f32 - j as f32));
            assert_equal(&picked, &map(&at, |at| x.get([0, at as usize]).copied().unwrap_or(f32::INFINITY)));
        }
    );
    Ok(())
}

#[test]
fn a_stored_value_that_reads_no_input_is_still_guarded() -> Outcome {
    kernel!(
        fn stored<N>(s: f32, at: &Tensor<i64, N>) -> (Tensor<f32, 3>, Tensor<f32, 4>, Tensor<f32, N>) {
            let v = s.broadcast([3]);
            (v, (v % 3.0).pad([(1, 0)], 9.0), tensor(|n| v.get([at[n]]).unwrap_or(0.0)))
        }
    );
    let expected = (vector([5.0; 3]), vector([9.0, 2.0, 2.0, 2.0]), vector([5.0, 0.0, 0.0]));
    assert_eq!(stored(5.0, &[2, -1, 1 << 40])?, expected);
    Ok(())
}

#[test]
fn a_mask_may_depend_on_an_unrolled_axis() -> Outcome {
    kernel!(
        fn masked<N>(x: &Tensor<f32, N, N>) -> Tensor<f32, N, 2, N> {
            tensor([N, 2, N], |i, j, k| {
                if j + 1 <= k + k - i % 2 {
                    sum([3], |r| x.get([(9 - k).max(r + r), i]).unwrap_or(-1.0))
                } else {
                    1.0
                }
            })
        }
    );
    let x = whole::<f32>([19, 19], 0);
    let sum = |i: usize, k: usize| total(3, |r| x[[9_usize.saturating_sub(k).max(2 * r), i]]);
    assert_elements(&masked(&x)?, [19, 2, 19], |[i, j, k]| if j + i % 2 < 2 * k { sum(i, k) } else { 1.0 });
    Ok(())
}

#[test]
fn extents_come_from_subscripts_types_or_the_list() -> Outcome {
    kernel!(
        fn extents<N>(
            x: &Tensor<i64, N>,
            y: &mut Tensor<i64, 2, N>,
        ) -> (Tensor<i64, N, N>, Tensor<i64, 2>, i64, Tensor<bool, N>) {
            let ramp: Tensor<i64, 4> = tensor(|i| i * i);
            *y = tensor(|i, j| i - j);
            let (doubled, positive) = tensor(|i| (x[i] * 2, x[i] > 0));
            (tensor(|i, j| (i == j) as i64), tensor([2], |i| doubled[i]), ramp.sum(), positive)
        }
    );
    let (x, mut y) = (vector([5, -6, 7]), Tensor::zeros([2, 3]));
    let identity = matrix([[1, 0, 0], [0, 1, 0], [0, 0, 1]]);
    assert_eq!(extents(&x, &mut y)?, (identity, vector([10, -12]), 14, vector([true, false, true])));
    assert_eq!(y, matrix([[0, -1, -2], [1, 0, -1]]));
    Ok(())
}

#[test]
fn inferred_extents_are_never_intersected() -> Outcome {
    kernel!(
        fn dot<M, N>(a: &Tensor<i32, M>, b: &Tensor<i32, N>) -> i32 {
            let twice = concat(0, [b, b]);
            sum(|k| a[k] * twice[k])
        }
    );
    assert_eq!(dot(&[1, 2, 3, 4], &[1, 10])?, 64);
    assert_refused(dot(&[1, 2, 3], &[1, 10]));
    assert_refused(dot(&[1, 2, 3, 4, 5], &[1, 10]));
    Ok(())
}

#[test]
fn extents_may_depend_on_indices_and_data() -> Outcome {
    at_sizes!(
        [R, E],
        fixed = [[19, 90]],
        more = [[1, 3], [47, 700], [5, 0]],
        fn ragged(
            row: &Tensor<i32, { R + 1 }>,
            column: &Tensor<u32, E>,
            value: &Tensor<f32, E>,
            x: &Tensor<f32, R>,
        ) -> (Tensor<f32, R>, Tensor<f32, R>, Tensor<f32, R>) {
            (
                tensor([R], |i| {
                    sum([row[i + 1] - row[i]], |k| value[row[i] as i64 + k] * x[column[row[i] as i64 + k]])
                }),
                tensor([R], |i| sum([i + 1], |k| x[k])),
                tensor([R], |i| max([i - 3], |k| x[k])),
            )
        },
        {
            // Rows grow longer, and one has a negative length.
            let mut row = vector((0..=R).map(|i| (i * i * E / (R * R)) as i32));
            row.as_mut_slice()[R / 2] = E as i32;
            let column = vector((0..E).map(|e| (e * 7 % R) as u32));
            let (value, x) = (whole::<f32>([E], 0), whole::<f32>([R], 1));
            let (product, prefixes, best) = ragged(&row, &column, &value, &x)?;
            let term = |e: i32| value[[e as usize]] * x[[column[[e as usize]] as usize]];
            assert_elements(&product, [R], |[i]| (row[[i]]..row[[i + 1]]).map(term).sum());
            assert_elements(&prefixes, [R], |[i]| total(i + 1, |k| x[[k]]));
            let earlier = |i: usize| x.iter().copied().take(i.saturating_sub(3));
            assert_elements(&best, [R], |[i]| earlier(i).fold(f32::NEG_INFINITY, f32::max));
        }
    );
    Ok(())
}

#[test]
fn array_notation_works_inside_index_notation() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[5, 19]],
        more = [[1, 1], [3, 0]],
        fn mixed(a: &Tensor<i32, M>, b: &Tensor<i32, N>) -> Tensor<i32, M, N> {
            tensor([M, N], |i, j| {
                let row = (b * a[i]).max(0);
                row.cumsum(0)[j] - row.sum()
            })
        },
        {
            let (a, b) = (whole::<i32>([M], 0), whole::<i32>([N], 1));
            let expected =
                Tensor::from_fn([M, N], |[i, j]| -(j + 1..N).map(|k| (b[[k]] * a[[i]]).max(0)).sum::<i32>());
            assert_equal(&mixed(&a, &b)?, &expected);
        }
    );
    Ok(())
}

#[test]
fn scatter_add_sums_at_each_place() -> Outcome {
    at_sizes!(
        [N, D],
        fixed = [[47, 19]],
        more = [[0, 3], [1, 1], [300, 8]],
        fn scatter(
            bin: &Tensor<u8, N>,
            x: &Tensor<f32, N, D>,
        ) -> (Tensor<u32, 6>, Tensor<f32, 5, D>, Tensor<i64, 2, 3>, Tensor<f16, 5>) {
            (
                scatter_add([6], |n| ([bin[n]], 1)),
                scatter_add([5, D], |n, d| ([bin[n], d], x[[n, d]])) * 2.0,
                scatter_add([2, 3], [N], |n| ([n % 2, n % 3], n)),
                scatter_add([5], |n, d| ([bin[n]], x[[n, d]] as f16)),
            )
        },
        {
            let (bin, x) = (whole::<u8>([N], 0), whole::<f32>([N, D], 1));
            let members = |b: usize| {
                let bin = &bin;
                (0..N).filter(move |&n| usize::from(bin[[n]]) == b)
            };
            let (counts, sums, grid, narrow) = scatter(&bin, &x)?;
            assert_elements(&counts, [6], |[b]| members(b).count() as u32);
            assert_elements(&sums, [5, D], |[b, d]| members(b).map(|n| 2.0 * x[[n, d]]).sum());
            let at = |i: usize, j: usize| (0..N).filter(|n| n % 2 == i && n % 3 == j).sum::<usize>() as i64;
            assert_elements(&grid, [2, 3], |[i, j]| at(i, j));
            let wide = |b: usize| members(b).map(|n| total(D, |d| x[[n, d]])).sum();
            assert_elements(&narrow, [5], |[b]| f16::from_f32(wide(b)));
        }
    );
    Ok(())
}

#[test]
fn a_long_histogram_loses_no_count() -> Outcome {
    kernel!(
        fn histogram<N>(bin: &Tensor<u8, N>) -> Tensor<i32, 256> {
            scatter_add([256], |n| ([bin[n]], 1))
        }
    );
    let bin = vector((0..shrunk(400_003, 3001)).map(|n| (n * n / 7) as u8));
    let mut expected = [0; 256];
    bin.iter().for_each(|&bin| expected[usize::from(bin)] += 1);
    assert_equal(&on_threads(3, || histogram(&bin))?, &vector(expected));
    Ok(())
}
