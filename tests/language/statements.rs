//! Variables, tuples, loops, constants, branches and calls.

use morok::kernel;

use crate::support::*;

#[test]
fn variables_tuples_and_shadowing() -> Outcome {
    kernel!(
        fn juggle<N>(x: &Tensor<i32, N>) -> (Tensor<i32, N>, Tensor<i32, N>, i32) {
            let (a, (b, _)) = (x + 1, (&x * 2, x));
            let pair: (Tensor<i32, N>, i32) = (a - b, 5);
            let x = pair.0 * pair.1;
            let mut y = x;
            let old = y;
            y += &a;
            y = y * y;
            y -= {
                let x = 3;
                x * x
            };
            (old, y, x.sum())
        }
    );
    let x = whole::<i32>([19], 0);
    let old = map(&x, |x| (1 - x) * 5);
    assert_eq!(
        juggle(&x)?,
        (old.clone(), zip(&x, &old, |x, old| (old + x + 1).pow(2) - 9), old.iter().sum())
    );
    Ok(())
}

#[test]
fn for_is_unrolled() -> Outcome {
    kernel!(
        const TERMS: usize = 4;

        fn horner<N>(x: &Tensor<i64, N>, c: &Tensor<i64, TERMS>) -> (Tensor<i64, N>, Tensor<i64, N>, i64) {
            let mut y = x * 0;
            for k in 0..TERMS {
                y = y * x + c[TERMS - 1 - k];
            }
            let windows = tensor([N], |i| {
                let mut total = 0;
                for k in -1..=1 {
                    total += x.get([i + k]).unwrap_or(0);
                }
                total
            });
            let mut count = 0;
            for i in 1..TERMS {
                for j in i..2 {
                    count += 10 * i + j;
                }
            }
            (y, windows, count)
        }
    );
    let x = whole::<i64>([19], 0);
    let windows = Tensor::from_fn([19], |[i]| x.as_slice()[i.max(1) - 1..(i + 2).min(19)].iter().sum());
    assert_eq!(horner(&x, &[5, 0, -2, 1])?, (map(&x, |x| x.pow(3) - 2 * x * x + 5), windows, 11));
    Ok(())
}

#[test]
fn array_literals_are_tensors() -> Outcome {
    kernel!(
        fn rotate<N>(
            points: &Tensor<f32, N, 2>,
            s: f32,
            at: &Tensor<u8, N>,
        ) -> (Tensor<f32, N, 2>, Tensor<i16, N>) {
            let squares = [0, 1, 4, 9, 16];
            (points.matmul([[0.0, 1.0], [-1.0, 0.0]]) + [s, 2.0 * s], tensor(|n| squares[at[n]]))
        }
    );
    let (points, at) = (whole::<f32>([19, 2], 0), whole::<u8>([19], 1));
    let expected = Tensor::from_fn([19, 2], |[n, axis]| [3.0 - points[[n, 1]], 6.0 + points[[n, 0]]][axis]);
    assert_eq!(rotate(&points, 3.0, &at)?, (expected, map(&at, |at| i16::from(at * at))));
    Ok(())
}

#[test]
fn literals_take_their_type_from_their_use() {
    kernel!(
        fn inferred(small: u8, wide: f64) -> (u8, f64, f64, i64, f32, u64) {
            let (step, tenth) = (200, 0.1);
            let alone = 2147483647 + 1;
            (
                small + step,
                wide * tenth,
                (0.1 + 0.2) as f64,
                alone as i64,
                1e-3 + 1_000f32,
                0xffff_ffff_ffff_ffff,
            )
        }
    );
    assert_eq!(inferred(100, 3.0), (44, 3.0 * 0.1, 0.1 + 0.2, i32::MIN.into(), 1e-3 + 1000.0, u64::MAX));
}

mod physics {
    pub const GRAVITY: f64 = 9.81;
}

#[test]
fn constants_from_outside() -> Outcome {
    const EPS: f32 = 0.25;
    const LAST: usize = 2;
    const LEVELS: u16 = 300;
    const ENABLED: bool = true;
    kernel!(
        fn outside(x: &Tensor<f32, 3>) -> (Tensor<f32, 3>, f64, f32, f32) {
            let scaled = if ENABLED { (x + EPS) * std::f32::consts::PI } else { x };
            (scaled, physics::GRAVITY * 2.0, x[LAST], LEVELS as f32)
        }
        fn known() -> ([f32; 6], [f64; 2]) {
            (
                [f32::INFINITY, f32::NEG_INFINITY, f32::NAN, f32::MIN, f32::MAX, f32::EPSILON],
                [f64::MAX, f64::EPSILON],
            )
        }
    );
    let x = vector([1.0, 2.0, 3.0]);
    assert_eq!(outside(&x)?, (map(&x, |x| (x + EPS) * std::f32::consts::PI), 19.62, 3.0, 300.0));
    let expected = [f32::INFINITY, f32::NEG_INFINITY, f32::NAN, f32::MIN, f32::MAX, f32::EPSILON];
    assert_same(&vector(known().0), &vector(expected));
    assert_eq!(known().1, [f64::MAX, f64::EPSILON]);
    Ok(())
}

#[test]
fn if_chooses_scalars_tensors_and_tuples() -> Outcome {
    kernel!(
        fn choose<N>(x: &Tensor<i32, N>, mode: i32) -> (Tensor<i32, N>, i32, Tensor<i32, N>) {
            let (y, code) = if mode < 0 {
                (-x, 1)
            } else if mode == 0 || x.sum() > 1000 {
                let doubled = x * 2;
                (doubled.flip(0), 2)
            } else {
                (x, 3)
            };
            (y, code, x.map(|v| if v > 0 && v % 2 == 0 { v / 2 } else { 3 * v + mode }))
        }
    );
    let x = whole::<i32>([19], 0);
    let steps = |mode| map(&x, |v| if v > 0 && v % 2 == 0 { v / 2 } else { 3 * v + mode });
    assert_eq!(choose(&x, -1)?, (map(&x, |v| -v), 1, steps(-1)));
    assert_eq!(choose(&x, 0)?, (vector(x.iter().rev().map(|v| v * 2)), 2, steps(0)));
    assert_eq!(choose(&x, 5)?, (x.clone(), 3, steps(5)));
    Ok(())
}

#[test]
fn calls_bind_sizes_and_pass_tuples() -> Outcome {
    kernel!(
        fn caller<M, N>(
            x: &Tensor<i32, M, N>,
            y: &mut Tensor<i32, N>,
        ) -> (Tensor<i32, M>, Tensor<i32, M, N>) {
            let (rows, columns) = (row_sums(x), row_sums(x.t()));
            accumulate(y, &columns);
            accumulate(y, y.flip(0));
            let offset = N as i32;
            let shift = |v, by| v + by * offset;
            let swap = |(a, b)| (b, a);
            let (a, b) = swap(bounds(x, y));
            (shift(rows, 2), spread((a.sum(), 1)) + a - b)
        }
        fn row_sums<A, B>(x: &Tensor<i32, A, B>) -> Tensor<i32, A> {
            x.sum_axis(1) + B as i32
        }
        #[morok(helper)]
        fn accumulate<L>(total: &mut Tensor<i32, L>, term: &Tensor<i32, L>) {
            *total += term;
        }
        #[morok(helper)]
        fn bounds(a: i32, b: i32) -> (i32, i32) {
            if a < b { (a, b) } else { (b, a) }
        }
        #[morok(helper)]
        fn spread(pair: (i32, i32)) -> i32 {
            pair.0 - pair.1
        }
    );
    let (x, mut y) = (whole::<i32>([3, 19], 0), Tensor::full([19], -3));
    let (rows, gaps) = caller(&x, &mut y)?;
    assert_elements(&row_sums(&x)?, [3], |[i]| total(19, |j| x[[i, j]]) + 19);
    assert_elements(&rows, [3], |[i]| total(19, |j| x[[i, j]]) + 19 + 38);
    assert_elements(&y, [19], |[j]| total(3, |i| x[[i, j]] + x[[i, 18 - j]]));
    let greater = total(3, |i| total(19, |j| x[[i, j]].max(y[[j]])));
    assert_elements(&gaps, [3, 19], |[i, j]| greater - 1 + (x[[i, j]] - y[[j]]).abs());
    Ok(())
}

#[test]
fn a_closure_with_a_loop_may_be_called_inside_itself() -> Outcome {
    kernel!(
        fn twice<N>(x: &Tensor<i64, N>) -> Tensor<i64, N> {
            let weigh = |by| sum(|k| (x[k] + by).abs() * k);
            tensor([N], |i| weigh(weigh(i) % 5))
        }
    );
    let x = whole::<i64>([11], 0);
    let weigh = |by: i64| total(11, |k| (x[[k]] + by).abs() * k as i64);
    assert_equal(&twice(&x)?, &vector((0..11).map(|i| weigh(weigh(i) % 5))));
    Ok(())
}
