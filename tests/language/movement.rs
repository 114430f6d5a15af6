//! Broadcasting, and the operations that only change indices.

use crate::support::*;

/// A tensor in which no two elements are equal.
fn numbered(shape: impl AsRef<[usize]>) -> Tensor<i32> {
    Tensor::from_vec(&shape, (1..).take(shape.as_ref().iter().product()).collect()).unwrap()
}

#[test]
fn operands_broadcast() -> Outcome {
    at_sizes!(
        [A, M, N],
        fixed = [[2, 3, 19]],
        more = [[1, 1, 1], [0, 2, 3], [2, 9, 0]],
        fn stretch(
            x: &Tensor<i32, A, 1, N>,
            column: &Tensor<i32, M, 1>,
            row: &Tensor<i32, N>,
            s: i32,
        ) -> (Tensor<i32, A, M, N>, Tensor<i32, M, N>, Tensor<i32, A, M, N>) {
            (s - x * column + row, select(column > 1, row, s).max(column), column.broadcast([A, M, N]))
        },
        {
            let (x, column, row) = (numbered([A, 1, N]), numbered([M, 1]), whole::<i32>([N], 0));
            let (sum, chosen, spread) = stretch(&x, &column, &row, 5)?;
            assert_elements(&sum, [A, M, N], |[a, i, j]| 5 - x[[a, 0, j]] * column[[i, 0]] + row[[j]]);
            assert_elements(&chosen, [M, N], |[i, j]| if i > 0 { row[[j]].max(i as i32 + 1) } else { 5 });
            assert_elements(&spread, [A, M, N], |[_, i, _]| column[[i, 0]]);
        }
    );
    Ok(())
}

#[test]
fn axes_are_reordered_and_regrouped() -> Outcome {
    at_sizes!(
        [A, B, C],
        fixed = [[3, 10, 19]],
        more = [[1, 1, 1], [2, 0, 3], [17, 9, 8]],
        fn reorder(
            x: &Tensor<i32, A, B, C>,
        ) -> (
            Tensor<i32, C, A, B>,
            Tensor<i32, A, C, B>,
            Tensor<i32, { C * A }, B>,
            Tensor<i32, B, C, A>,
            Tensor<i32, A, 1, B, C>,
        ) {
            let rolled = x.permute([2, 0, 1]);
            let regrouped = x.flip(1).reshape([C, B, A]).permute([1, 0, 2]).contiguous();
            (rolled, x.t(), rolled.reshape([C * A, B]), regrouped, x.unsqueeze(-1).unsqueeze(1).squeeze(4))
        },
        {
            let x = numbered([A, B, C]);
            let (rolled, transposed, merged, regrouped, same) = reorder(&x)?;
            assert_elements(&rolled, [C, A, B], |[c, a, b]| x[[a, b, c]]);
            assert_elements(&transposed, [A, C, B], |[a, c, b]| x[[a, b, c]]);
            assert_equal(&merged, &rolled.into_shape([C * A, B])?);
            let flipped =
                Tensor::from_fn([A, B, C], |[a, b, c]| x[[a, B - 1 - b, c]]).into_shape([C, B, A])?;
            assert_elements(&regrouped, [B, C, A], |[b, c, a]| flipped[[c, b, a]]);
            assert_equal(&same, &x.into_shape([A, 1, B, C])?);
        }
    );
    Ok(())
}

#[test]
fn axes_are_narrowed_stepped_and_flipped() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[5, 47]],
        more = [[1, 2], [4, 48]],
        fn slices(
            x: &Tensor<i32, M, N>,
        ) -> (
            Tensor<i32, M, { N - 2 }>,
            Tensor<i32, { (M + 1) / 2 }, { (N + 2) / 3 }>,
            Tensor<i32, M, N>,
            Tensor<i32, { N / 2 }>,
        ) {
            let odd = x.narrow(0, M - 1, 1).squeeze(0).narrow(0, 1, N - 1).step_by(0, 2);
            (x.narrow(-1, 1, N - 2), x.step_by(0, 2).flip(1).step_by(1, 3), x.flip(0).flip(-1), odd)
        },
        {
            let x = numbered([M, N]);
            let (inner, sparse, reversed, odd) = slices(&x)?;
            assert_elements(&inner, [M, N - 2], |[i, j]| x[[i, j + 1]]);
            assert_elements(&sparse, [M.div_ceil(2), N.div_ceil(3)], |[i, j]| x[[2 * i, N - 1 - 3 * j]]);
            assert_elements(&reversed, [M, N], |[i, j]| x[[M - 1 - i, N - 1 - j]]);
            assert_elements(&odd, [N / 2], |[j]| x[[M - 1, 2 * j + 1]]);
        }
    );
    Ok(())
}

#[test]
fn padding_and_joining() -> Outcome {
    at_sizes!(
        [M, N, K],
        fixed = [[3, 19, 5]],
        more = [[1, 1, 1], [0, 2, 3], [2, 0, 9], [2, 40, 0]],
        fn join(
            x: &Tensor<i32, M, N>,
            y: &Tensor<i32, M, K>,
            fill: i32,
        ) -> (
            Tensor<i32, { M + 3 }, { N + K + 1 }>,
            Tensor<i32, M, { 2 * N + K }>,
            Tensor<i32, { 2 * M }, N>,
            Tensor<i32, M>,
        ) {
            let twice = x.pad([(1, 2), (K, 0)], fill).pad([(0, 0), (0, 1)], -1);
            let joined = concat(-1, [x, -y, 100 / x]);
            (twice, joined, concat(0, [x.flip(0), x]), (joined.pad([(0, 0), (2, 2)], 1) + 1).sum_axis(1))
        },
        {
            let (x, y) = (numbered([M, N]), numbered([M, K]));
            let (padded, joined, stacked, sums) = join(&x, &y, 77)?;
            let outside = |j: usize| if j == N + K { -1 } else { 77 };
            let inside = |i: usize, j: usize| x.get([i.wrapping_sub(1), j.wrapping_sub(K)]).copied();
            assert_elements(&padded, [M + 3, N + K + 1], |[i, j]| inside(i, j).unwrap_or(outside(j)));
            let part = |i: usize, j: usize| match (j.checked_sub(N), j.checked_sub(N + K)) {
                (None, _) => x[[i, j]],
                (Some(j), None) => -y[[i, j]],
                (_, Some(j)) => 100 / x[[i, j]],
            };
            assert_elements(&joined, [M, 2 * N + K], |[i, j]| part(i, j));
            assert_elements(&stacked, [2 * M, N], |[i, j]| {
                x[[i.checked_sub(M).unwrap_or_else(|| M - 1 - i), j]]
            });
            assert_elements(&sums, [M], |[i]| total(2 * N + K, |j| part(i, j) + 1) + 8);
        }
    );
    Ok(())
}

#[test]
fn many_parts_are_joined_one_at_a_time() -> Outcome {
    macro_rules! joined {
        ($($k:literal)+) => {
            at_sizes!(
                [M, N],
                fixed = [[3, 11]],
                more = [[0, 2], [2, 0], [1, 1]],
                fn join(x: &Tensor<i32, M, N>) -> (Tensor<i32, M, { 18 * N + 1 }>, Tensor<i32, N, { 18 * M }>, i32) {
                    let ones = tensor([M, 1], |_, _| 1);
                    (concat(1, [ones, $(x * $k),+]), concat(0, [$(x + $k),+]).t(), [$(x.sum() * $k),+].max())
                },
                {
                    let x = whole::<i32>([M, N], 0);
                    let (beside, above, most) = join(&x)?;
                    let scaled = |i, j: usize| x[[i, j % N]] * (j / N) as i32;
                    assert_elements(&beside, [M, 18 * N + 1], |[i, j]| if j == 0 { 1 } else { scaled(i, j - 1) });
                    assert_elements(&above, [N, 18 * M], |[j, i]| x[[i % M, j]] + (i / M) as i32);
                    assert_eq!(most, (17 * x.iter().sum::<i32>()).max(0));
                    // The code for an element reads one part, so the whole grows only in proportion to them.
                    assert!(join::explain(&x)?.kernels() >= 3 * 18);
                }
            );
        };
    }
    joined!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17);
    Ok(())
}
