//! Faults that other tensor compilers have shipped, with the right values.

use morok::{View, ViewMut, kernel};
use rayon::prelude::*;

use crate::support::*;

#[test]
fn division_of_negative_indices_truncates() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[4], [47]],
        more = [[3]],
        fn divide(
            x: &Tensor<i32, 4>,
            like: &Tensor<i32, N>,
        ) -> (Tensor<i32, N>, Tensor<i64, N>, Tensor<i64, N>) {
            (
                tensor([N], |i| x[(4 * N - i) % 4]),
                tensor([N], |i| (4 * i - 3) / 4),
                tensor([N], |i| (8 - i) % 4 + 10 * ((i - 9) / 2) + 1000 * (i - 9).div_euclid(2)),
            )
        },
        {
            let (picked, quotients, mixed) = divide(&[10, 20, 30, 40], &vec![0; N])?;
            assert_equal(&picked, &cycled(&[10, 40, 30, 20], N));
            assert_equal(&quotients, &vector([0].into_iter().chain(0..).take(N)));
            assert_equal(
                &mixed,
                &vector(
                    (0..N as i64).map(|i| (8 - i) % 4 + 10 * ((i - 9) / 2) + 1000 * (i - 9).div_euclid(2)),
                ),
            );
        }
    );
    kernel!(
        fn wrap(x: &Tensor<i32, 4>) -> Tensor<i32, 4> {
            tensor([4], |i| x[(8 - i) % 4])
        }
    );
    assert_eq!(wrap(&[10, 20, 30, 40])?, vector([10, 40, 30, 20]));
    Ok(())
}

#[test]
fn index_arithmetic_has_64_bits() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[47]],
        more = [],
        fn wide(x: &Tensor<i64, N>) -> (Tensor<i64, N>, Tensor<i64, N>, Tensor<bool, N>, Tensor<i64, N>) {
            (
                tensor([N], |i| x[i * 1000000007 % N]),
                tensor([N], |i| i as i64 * 4611686018427387904 / 4611686018427387904),
                tensor([N], |i| i as i64 + 9223372036854775800 < 0),
                tensor([N], |i| {
                    i * 4611686018427387904 / 4611686018427387904 + (i + 9223372036854775800 < 9) as i64
                }),
            )
        },
        {
            let x = vector(0..N as i64);
            let (picked, wrapped, negative, unsigned) = wide(&x)?;
            assert_equal(&picked, &map(&x, |i| i * 1_000_000_007 % N as i64));
            assert_equal(&wrapped, &map(&x, |i| i.wrapping_mul(1 << 62) / (1 << 62)));
            assert_equal(&negative, &map(&x, |i| i > 7));
            assert_equal(&unsigned, &map(&x, |i| i % 4));
        }
    );
    Ok(())
}

#[test]
#[ignore = "needs 6 GiB of memory and a release build"]
fn offsets_beyond_32_bits() -> Outcome {
    let mut x = Tensor::<u8>::zeros([3, 1 << 30]);
    x[[2, 5]] = 7;
    at_sizes!(
        [M, N],
        fixed = [[3, 1073741824]],
        more = [],
        fn increment(x: &Tensor<u8, M, N>) -> Tensor<u8, M, N> {
            x + 1
        },
        {
            let y = increment(&x)?;
            assert_eq!(y[[2, 5]], 8);
            assert_eq!(y.iter().filter(|&&y| y != 1).count(), 1);
        }
    );
    Ok(())
}

#[test]
fn special_floats_survive() -> Outcome {
    const INF: f32 = f32::INFINITY;
    at_sizes!(
        [N],
        fixed = [[3], [47]],
        more = [],
        fn special(a: &Tensor<f32, N>, b: &Tensor<f32, N>, c: &Tensor<f32, N>) -> (Tensor<f32, N>, f32, f32) {
            (a * 0.0, b.max(), c.max())
        },
        {
            let (products, nan, lowest) = special(
                &cycled(&[INF, f32::NAN, -2.0], N),
                &cycled(&[1.0, f32::NAN, 3.0], N),
                &cycled(&[-INF], N),
            )?;
            assert_same(&products, &cycled(&[f32::NAN, f32::NAN, -0.0], N));
            assert_same(&vector([nan, lowest]), &vector([f32::NAN, -INF]));
        }
    );
    Ok(())
}

#[test]
fn idle_lanes_and_padding_reach_no_result() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[3], [47]],
        more = [[1], [2]],
        fn tails(
            a: &Tensor<i32, N>,
            b: &Tensor<i32, N>,
            x: &Tensor<f32, N>,
            zero: &Tensor<f32, N>,
        ) -> (Tensor<i32, N>, Tensor<f32, { N + 2 }>, Tensor<f32, { N + 2 }>, f32, i32) {
            (a % b, x.recip().pad([(1, 1)], 0.0), zero.exp().pad([(1, 1)], 0.0), zero.exp().sum(), (-a).max())
        },
        {
            let (a, b) = (cycled(&[7, 8, 9], N), cycled(&[4, 5, 6], N));
            let framed = |inner: &[f32]| vector([&[0.0], cycled(inner, N).as_slice(), &[0.0]].concat());
            let expected = (cycled(&[3], N), framed(&[0.5, 0.25]), framed(&[1.0]), N as f32, -7);
            assert_eq!(tails(&a, &b, &cycled(&[2.0, 4.0], N), &cycled(&[0.0], N))?, expected);
        }
    );
    Ok(())
}

/// NVIDIA's assembler loses the negations in these, if it can see that one extreme feeds another.
#[test]
fn a_negation_survives_in_a_chain_of_extremes() -> Outcome {
    macro_rules! chains {
        ($($elem:ident)*) => {$({
            morok::kernel! {
                fn chains<N>(x: &Tensor<$elem, 3, N>) -> Tensor<$elem, 5, N> {
                    let rows = tensor([N], |n| {
                        let (a, b, c) = (x[[0, n]], x[[1, n]], x[[2, n]]);
                        let greater = |p, q| if p < q { q } else { p };
                        (
                            (0 - a).max(b).max(c),
                            a.min(0 - b).min(c),
                            greater(greater(0 - a, b), c),
                            ((0 - a) as i64).max(b as i64).max(c as i64) as $elem,
                            max([3], |k| 0 - x[[k, n]]),
                        )
                    });
                    concat(0, [rows.0, rows.1, rows.2, rows.3, rows.4]).reshape([5, N])
                }
            }
            let x = Tensor::from_fn([3, 64], |[row, n]| [-9i64, -2, 1, 7][n >> (2 * row) & 3] as $elem);
            let expected = Tensor::from_fn([5, 64], |[row, n]| {
                let [a, b, c] = [0, 1, 2].map(|k| x[[k, n]]);
                let [minus_a, minus_b, minus_c] = [a, b, c].map($elem::wrapping_neg);
                match row {
                    1 => a.min(minus_b).min(c),
                    4 => minus_a.max(minus_b).max(minus_c),
                    _ => minus_a.max(b).max(c),
                }
            });
            assert_eq!(chains(&x)?, expected);
        })*};
    }
    chains!(i16 i32 u32 i64);
    Ok(())
}

#[test]
fn empty_tensors() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[0]],
        more = [],
        fn empty(x: &Tensor<f32, N>, y: &Tensor<f32, 3, N>) -> (f32, f32, Tensor<f32, 3, N>) {
            (x.sum(), x.prod(), y + 1.0)
        },
        {
            assert_eq!(
                empty(&Tensor::zeros([0]), &Tensor::zeros([3, 0]))?,
                (0.0, 1.0, Tensor::zeros([3, 0]))
            );
        }
    );
    Ok(())
}

#[test]
fn argmax_is_the_first_best() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[40]],
        more = [[17]],
        fn best(x: &Tensor<f32, N>) -> i64 {
            x.argmax()
        },
        {
            assert_eq!(best(&Tensor::from_fn([N], |[n]| f32::from(n == 5 || n == 16)))?, 5);
        }
    );
    Ok(())
}

#[test]
fn operations_happen_at_the_declared_width() -> Outcome {
    table! {
        |a: u8, b: f32| vec![(200, 2049.0)], fixed = [[47]], assert_same_value;
        wraps: bool = a + 100 < 50 => true;
        shifts: u8 = (a << 1) >> 1 => 72;
        widens: i32 = (a * 2) as i8 as i32 => -112;
        rounds: f32 = b as f16 as f32 => 2048.0;
    }
    Ok(())
}

#[test]
fn bad_data_is_an_error_from_any_thread() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[47]],
        more = [[1], [300007]],
        fn divide(a: &Tensor<i32, N>, b: &Tensor<i32, N>) -> Tensor<i32, N> {
            a / b
        },
        {
            if N < 100 || !too_slow("300,007 divisions") {
                let least = Tensor::full([N], i32::MIN);
                assert_equal(&divide(&least, &Tensor::full([N], -1))?, &least);
                for zero in [0, N / 2, N - 1] {
                    let divisors = Tensor::from_fn([N], |[n]| i32::from(n != zero));
                    assert_fault(on_threads(3, || divide(&Tensor::full([N], 6), &divisors)));
                }
            }
        }
    );
    Ok(())
}

#[test]
fn functions_hold_over_the_whole_range() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[47]],
        more = [[4]],
        fn functions(
            x: &Tensor<f32, N>,
            base: &Tensor<f32, N>,
            power: &Tensor<f32, N>,
        ) -> (Tensor<f32, N>, Tensor<f32, N>) {
            (x.tanh(), base.powf(power))
        },
        {
            let (base, power) = (cycled(&[-3.0, -3.0, -3.0, 0.0], N), cycled(&[3.0, 2.0, 0.5, 0.0], N));
            let (tanh, powers) = functions(&cycled(&[60.0, -60.0], N), &base, &power)?;
            assert_same(&tanh, &cycled(&[1.0, -1.0], N));
            assert_same(&powers, &cycled(&[-27.0, 9.0, f32::NAN, 1.0], N));
        }
    );
    Ok(())
}

#[test]
fn a_transpose_in_place() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[2], [19]],
        more = [[70]],
        fn transpose(y: &mut Tensor<i32, N, N>) {
            *y = y.t();
        },
        {
            let mut y = Tensor::from_fn([N, N], |[i, j]| (i * N + j + 1) as i32);
            transpose(&mut y)?;
            assert_elements(&y, [N, N], |[i, j]| (j * N + i + 1) as i32);
        }
    );
    Ok(())
}

#[test]
fn strides_are_signed_and_checked() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[4], [47]],
        more = [],
        fn double(x: &Tensor<i32, N>) -> Tensor<i32, N> {
            x * 2
        },
        {
            let mut data: Vec<i32> = (1..=N as i32).collect();
            assert_equal(
                &double(&View::strided(&data, N - 1, [N], [-1])?)?,
                &vector(data.iter().rev().map(|x| x * 2)),
            );
            assert!(View::strided(&data, N - 2, [N], [-1]).is_err());
            assert!(ViewMut::strided(&mut data, 0, [2, 2], [1, 1]).is_err());
        }
    );
    Ok(())
}

#[test]
fn one_function_serves_every_length() -> Outcome {
    kernel!(
        fn count<N>(x: &Tensor<f32, N>) -> f32 {
            x.sum()
        }
    );
    let ones = [1.0; 2000];
    for len in [4, 9].into_iter().chain(0..=shrunk(2000, 200)) {
        assert_eq!(count(&ones[..len])?, len as f32);
    }
    Ok(())
}

#[test]
fn extreme_shapes() -> Outcome {
    kernel!(
        fn increment<A, B, C>(x: &Tensor<f32, A, B, C>) -> Tensor<f32, A, B, C> {
            x + 1.0
        }
        fn weights<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
            x.softmax(1)
        }
        fn double<N>(x: &Tensor<f16, N>) -> Tensor<f16, N> {
            x * 2.0
        }
    );
    let long = shrunk(70_001, 701);
    for shape in [[long, 2, 2], [2, long, 2], [2, 2, long]] {
        assert_equal(&increment(&Tensor::full(shape, 1.0))?, &Tensor::full(shape, 2.0));
    }
    let wide = shrunk(65_536, 1024);
    assert_equal(&weights(&Tensor::zeros([2, wide]))?, &Tensor::full([2, wide], 1.0 / wide as f32));
    let halves: Vec<f16> = (0..9).map(|n| f16::of(n.into())).collect();
    assert_equal(&double(&halves[1..])?, &vector((1..9).map(|n| f16::of(f64::from(n) * 2.0))));
    Ok(())
}

#[test]
fn shared_nodes_are_visited_once() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[47]],
        more = [],
        fn iterate(x: &Tensor<u32, N>) -> (Tensor<u32, N>, u32) {
            let (mut t, mut constant) = (x, 3u32);
            for _ in 0..60 {
                t = t * t + t;
                constant = constant * constant + constant;
            }
            (t, constant)
        },
        {
            assert_eq!(iterate(&Tensor::full([N], 3))?, (Tensor::full([N], 2_145_165_500), 2_145_165_500));
        }
    );
    Ok(())
}

#[test]
fn names_and_grouping_never_change_the_meaning() -> Outcome {
    macro_rules! scaled {
        ($e:expr) => {
            kernel!(
                fn scaled(x: &Tensor<i32, 2>) -> Tensor<i32, 2> {
                    x * $e
                }
            );
        };
    }
    scaled!(2 + 3);
    kernel!(
        fn names(t0: i32, kernel: i32, int: i32) -> i32 {
            (t0 + kernel) * (t0 + kernel) + t0 * int
        }
    );
    assert_eq!(scaled(&[1, 2])?, vector([5, 10]));
    assert_eq!(names(2, 3, 4), 33);
    Ok(())
}

#[test]
fn calls_may_overlap() -> Outcome {
    kernel!(
        fn count<N>(x: &Tensor<f32, N>) -> f32 {
            x.sum()
        }
    );
    let ones = vec![1.0; shrunk(1 << 20, 1 << 13)];
    let sums: Result<Vec<f32>, Error> =
        on_threads(4, || (0..4).into_par_iter().map(|_| count(&ones)).collect());
    assert_eq!(sums?, [ones.len() as f32; 4]);
    Ok(())
}

#[test]
fn a_long_kernel_opens_few_scopes() {
    kernel! {
        fn long(x: &Tensor<i32, 9>) -> Tensor<i32, 9> {
            let mut y = x + 1;
            for _ in 0..1100 {
                y = y * 3 + x;
            }
            y
        }
    }
    let want = (0..1100).fold(8i32, |y, _| y.wrapping_mul(3).wrapping_add(7));
    assert_eq!(long(&[7; 9]).unwrap().as_slice(), [want; 9]);
    let source = long::source(morok::Target::Rust).unwrap();
    assert!(source.lines().count() > 2000 && source.matches("let ").count() < 200);
}

#[test]
fn a_border_that_differs_between_rows_of_a_register_tile_stays_a_mask() {
    kernel! {
        fn filter<K, N>(taps: &Tensor<i32, K>, y: &Tensor<i32, N>) -> Tensor<i32, N> {
            tensor([N], |j| sum([K], |k| y.get([j + k - K / 2]).unwrap_or(0) * taps[k]))
        }
    }
    let (taps, y): (Vec<i32>, Vec<i32>) = ((1..40).collect(), (1..60).collect());
    let term = |j: usize, k: usize| {
        (j + k).checked_sub(19).and_then(|at| y.get(at)).map_or(0, |value| value * taps[k])
    };
    let want: Vec<i32> = (0..59).map(|j| (0..39).map(|k| term(j, k)).sum()).collect();
    assert_eq!(filter(&taps, &y).unwrap().as_slice(), want);
}
