//! Writes to all or part of a `&mut` parameter.

use morok::kernel;

use crate::support::*;

#[test]
fn each_assignment_operator_broadcasts_its_right_side() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[3, 19]],
        more = [[1, 1], [0, 2], [2, 0]],
        fn update(y: &mut Tensor<i32, M, N>, z: &mut Tensor<f16, M, N>, row: &Tensor<i32, N>) {
            *y += row;
            *y *= 6;
            *y -= row.sum();
            *y /= 4;
            *z = row as f16;
        },
        {
            let (old, row) = (whole::<i32>([M, N], 0), whole::<i32>([N], 1));
            let (mut y, mut z) = (old.clone(), Tensor::zeros([M, N]));
            update(&mut y, &mut z, &row)?;
            let sum: i32 = row.iter().sum();
            assert_elements(&y, [M, N], |[i, j]| ((old[[i, j]] + row[[j]]) * 6 - sum) / 4);
            assert_elements(&z, [M, N], |[_, j]| f16::of(row[[j]].into()));
        }
    );
    Ok(())
}

#[test]
fn the_right_side_sees_the_old_values() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[19]],
        more = [[1], [2], [40]],
        fn overlap(
            a: &mut Tensor<f32, N, N>,
            b: &mut Tensor<f32, N, N>,
            c: &mut Tensor<f32, N>,
            d: &mut Tensor<f32, N>,
        ) {
            *a += a.t() - a.sum_keepdim(0);
            *b = b.matmul(b);
            *c.narrow(0, 1, N - 1) = c.narrow(0, 0, N - 1);
            *d = tensor([N], |i| d.get([i - 1]).unwrap_or(0.0) + d[N - 1 - i] + d[0]);
        },
        {
            let (m, v) = (whole::<f32>([N, N], 0), whole::<f32>([N], 1));
            let (mut a, mut b, mut c, mut d) = (m.clone(), m.clone(), v.clone(), v.clone());
            overlap(&mut a, &mut b, &mut c, &mut d)?;
            assert_elements(&a, [N, N], |[i, j]| m[[i, j]] + m[[j, i]] - total(N, |k| m[[k, j]]));
            assert_elements(&b, [N, N], |[i, j]| total(N, |k| m[[i, k]] * m[[k, j]]));
            assert_elements(&c, [N], |[i]| v[[i.saturating_sub(1)]]);
            assert_elements(&d, [N], |[i]| if i > 0 { v[[i - 1]] } else { 0.0 } + v[[N - 1 - i]] + v[[0]]);
        }
    );
    Ok(())
}

#[test]
fn a_let_keeps_its_value_and_later_statements_see_the_new() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[47]],
        more = [[0], [1]],
        fn swap(a: &mut Tensor<i64, N>, b: &mut Tensor<i64, N>) -> (Tensor<i64, N>, i64, Tensor<i64, N>) {
            let old = a;
            let reversed = b.flip(0);
            *a = b;
            *b = old;
            let between = a.sum();
            *a += b * 10;
            (reversed, between, a - old)
        },
        {
            let (x, y) = (whole::<i64>([N], 0), whole::<i64>([N], 1));
            let (mut a, mut b) = (x.clone(), y.clone());
            let expected = (vector(y.iter().rev().copied()), y.iter().sum(), zip(&x, &y, |x, y| y + 9 * x));
            assert_eq!(swap(&mut a, &mut b)?, expected);
            assert_eq!((a, &b), (zip(&x, &y, |x, y| y + 10 * x), &x));
        }
    );
    Ok(())
}

#[test]
fn a_part_is_written_through_any_chain() -> Outcome {
    at_sizes!(
        [A, B, C],
        fixed = [[2, 5, 19]],
        more = [[1, 1, 3], [3, 9, 40]],
        fn parts(y: &mut Tensor<i32, A, B, C>, z: &mut Tensor<i32, A, B, C>, x: &Tensor<i32, 2, A, B>) {
            *y.permute([2, 0, 1]).flip(0).narrow(0, 1, 2) = x;
            *z.step_by(-1, 2) += 100;
            *z.t().step_by(2, 3).flip(1).narrow(1, 0, 1) *= -1;
        },
        {
            let (old, x) = (whole::<i32>([A, B, C], 0), map(&whole::<i32>([2, A, B], 1), |x| x + 50));
            let (mut y, mut z) = (old.clone(), old.clone());
            parts(&mut y, &mut z, &x)?;
            let written = |[a, b, c]: [usize; 3]| x.get([(C - 1 - c).wrapping_sub(1), a, b]).copied();
            assert_elements(&y, [A, B, C], |place| written(place).unwrap_or(old[place]));
            let raised = |place: [usize; 3]| old[place] + [100, 0][place[2] % 2];
            let sign = |[_, b, c]: [usize; 3]| if b % 3 == 0 && c == C - 1 { -1 } else { 1 };
            assert_elements(&z, [A, B, C], |place| raised(place) * sign(place));
        }
    );
    Ok(())
}

#[test]
fn appending_to_a_cache_costs_only_the_part() -> Outcome {
    kernel!(
        fn append<H, S, T>(cache: &mut Tensor<f32, H, S, 8>, k: &Tensor<f32, H, T, 8>, pos: usize) {
            *cache.narrow(1, pos, T) = k;
        }
    );
    let (mut cache, k) = (Tensor::zeros([2, 50_000, 8]), noise::<f32>([2, 3, 8], 0));
    append(&mut cache, &k, 49_997)?;
    assert_refused(append(&mut cache, &k, 49_998));
    let expected = |[h, s, d]: [usize; 3]| if s < 49_997 { 0.0 } else { k[[h, s - 49_997, d]] };
    assert_elements(&cache, [2, 50_000, 8], expected);
    assert!(append::explain(&mut cache, &k, 0)?.scratch_bytes() < 4096);
    Ok(())
}

#[test]
fn writes_in_an_unrolled_loop_follow_one_another() -> Outcome {
    kernel!(
        fn diffuse<N>(u: &mut Tensor<i64, N>) {
            for _ in 0..3 {
                *u.narrow(0, 1, N - 2) += u.narrow(0, 0, N - 2) - u.narrow(0, 2, N - 2);
            }
        }
    );
    for n in [2, 47, shrunk(200_003, 1001)] {
        let mut u = whole::<i64>([n], 0);
        let step = |u: Tensor<i64>, _| {
            Tensor::from_fn([n], |[i]| {
                u[[i]] + if i == 0 || i == n - 1 { 0 } else { u[[i - 1]] - u[[i + 1]] }
            })
        };
        let expected = (0..3).fold(u.clone(), step);
        on_threads(3, || diffuse(&mut u))?;
        assert_equal(&u, &expected);
    }
    Ok(())
}
