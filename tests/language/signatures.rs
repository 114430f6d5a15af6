//! The kinds of parameter and result.

use morok::{View, ViewMut, kernel};

use crate::support::*;

#[test]
fn scalars_of_every_type_go_in_and_out() -> Outcome {
    kernel!(
        fn unsigned(on: bool, a: u8, b: u16, c: u32, d: u64) -> (bool, u8, u16, u32, u64) {
            (!on, a + 1, b + 1, c + 1, d + 1)
        }
        fn signed(a: i8, b: i16, c: i32, d: i64) -> (i8, i16, i32, i64) {
            (a / 2, b / 2, c / 2, d / 2)
        }
        fn floats<N>(
            x: &Tensor<f32, N>,
            a: f16,
            b: bf16,
            c: f32,
            d: f64,
        ) -> (f16, bf16, Tensor<f32, N>, f64) {
            (a * 2.0, b * 2.0, x * c, d * 2.0)
        }
    );
    assert_eq!(
        unsigned(true, 255, 40_000, 3 << 30, 3 << 62),
        (false, 0, 40_001, (3 << 30) + 1, (3 << 62) + 1)
    );
    assert_eq!(signed(-7, -700, -70_000, -7 << 40), (-3, -350, -35_000, -7 << 39));
    for scale in [0.1, -3.0] {
        let x = noise::<f32>([19], 0);
        let results = floats(&x, f16::of(1.5), bf16::of(-2.5), scale, 0.1)?;
        assert_eq!(results, (f16::of(3.0), bf16::of(-5.0), map(&x, |x| x * scale), 0.2));
    }
    Ok(())
}

#[test]
fn a_tensor_may_have_rank_zero_or_eight() -> Outcome {
    kernel!(
        fn bump(x: &Tensor<f32>, y: &mut Tensor<f32>) -> Tensor<f32> {
            *y += x;
            x * y
        }
        fn reverse<A, B>(x: &Tensor<i32, A, 2, 1, 2, 3, 1, 2, B>) -> Tensor<i32, B, 2, 1, 3, 2, 1, 2, A> {
            x.permute([7, 6, 5, 4, 3, 2, 1, 0])
        }
    );
    let scalar = |value: f32| Tensor::full([0; 0], value);
    let mut y = scalar(4.0);
    assert_eq!(bump(&scalar(3.0), &mut y)?, scalar(21.0));
    assert_eq!(y, scalar(7.0));
    let x = whole::<i32>([3, 2, 1, 2, 3, 1, 2, 5], 0);
    let expected =
        Tensor::from_fn([5, 2, 1, 3, 2, 1, 2, 3], |[h, g, f, e, d, c, b, a]| x[[a, b, c, d, e, f, g, h]]);
    assert_equal(&reverse(&x)?, &expected);
    Ok(())
}

#[test]
fn inputs_may_have_any_strides() -> Outcome {
    let data = whole::<f32>([400], 0).into_vec();
    at_sizes!(
        [M, N],
        fixed = [[3, 19]],
        more = [[1, 9], [8, 8]],
        fn scale(x: &Tensor<f32, M, N>, y: &mut Tensor<f32, M, N>) -> Tensor<f32, M> {
            *y += x * 2.0;
            x.sum_axis(1)
        },
        {
            let (m, n) = (M as isize, N as isize);
            for strides in [[n, 1], [1, m], [3 * n, 2], [-n, -1], [n + 5, -1], [0, 1], [1, 0], [0, 0]] {
                let x = |i: usize, j: usize| {
                    data[(100 + i as isize * strides[0] + j as isize * strides[1]) as usize]
                };
                let mut storage = vec![1.0; M * N];
                let y = ViewMut::from_slice([N, M], &mut storage)?;
                let sums = scale(&View::strided(&data, 100, [M, N], strides)?, &mut y.t())?;
                assert_elements(&sums, [M], |[i]| total(N, |j| x(i, j)));
                assert_eq!(storage, Tensor::from_fn([N, M], |[j, i]| 1.0 + 2.0 * x(i, j)).into_vec());
            }
        }
    );
    Ok(())
}

#[test]
fn rank_one_takes_slices_vectors_and_arrays() -> Outcome {
    kernel!(
        fn axpy<N>(a: f32, x: &Tensor<f32, N>, y: &mut Tensor<f32, N>) {
            *y += a * x;
        }
    );
    let (mut array, mut owned) = ([1.0, 2.0, 3.0], vec![0.0; 3]);
    axpy(2.0, &vec![1.0, 0.0, -1.0], &mut array)?;
    axpy(1.0, &array, &mut owned)?;
    axpy(10.0, &array[1..], &mut owned[..2])?;
    assert_eq!((array, owned), ([3.0, 2.0, 1.0], vec![23.0, 12.0, 1.0]));
    Ok(())
}

#[test]
fn one_tensor_may_be_two_inputs_and_two_results() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[19]],
        more = [[0]],
        fn echo(
            a: &Tensor<i16, N>,
            b: &Tensor<i16, N>,
        ) -> (Tensor<i16, N>, Tensor<i16, N>, Tensor<i16, N>, i16) {
            let product = a * b;
            (a, product, product, 7)
        },
        {
            let x = whole::<i16>([N], 0);
            assert_eq!(echo(&x, &x)?, (x.clone(), map(&x, |x| x * x), map(&x, |x| x * x), 7));
        }
    );
    Ok(())
}

#[test]
fn plain_arrays_need_no_result_type() {
    kernel!(
        fn product(a: &[[f32; 4]; 4], b: &[[f32; 4]; 4]) -> [[f32; 4]; 4] {
            a.matmul(b)
        }
        fn normalise(v: &mut [f64; 3]) -> f64 {
            let length = (v * v).sum().sqrt();
            *v /= length;
            length
        }
        fn pick(table: &[u8; 4], at: i32) -> (u8, [bool; 4]) {
            (table[at], table > 2)
        }
    );
    let a: [[f32; 4]; 4] = std::array::from_fn(|i| std::array::from_fn(|j| (i * 4 + j) as f32));
    let b = a.map(|row| row.map(|value| value % 5.0 - 2.0));
    assert_eq!(
        product(&a, &b),
        std::array::from_fn(|i| std::array::from_fn(|j| total(4, |k| a[i][k] * b[k][j])))
    );
    let mut v = [2.0, -3.0, 6.0];
    assert_eq!((normalise(&mut v), v), (7.0, [2.0 / 7.0, -3.0 / 7.0, 6.0 / 7.0]));
    assert_eq!(pick(&[1, 2, 3, 4], 2), (3, [false, false, true, true]));
    for outside in [4, -1] {
        assert!(std::panic::catch_unwind(|| pick(&[1, 2, 3, 4], outside)).is_err());
    }
}

#[test]
fn the_attribute_is_a_block_of_one_function() -> Outcome {
    #[morok::compile]
    fn outer<M, N>(a: &Tensor<i32, M>, b: &Tensor<i32, N>) -> Tensor<i32, M, N> {
        tensor(|i, j| a[i] * b[j])
    }
    assert_eq!(outer(&[1, 2], &[3, 4, 5])?, matrix([[3, 4, 5], [6, 8, 10]]));
    Ok(())
}

#[test]
fn options_keep_the_meaning() -> Outcome {
    kernel!(
        #[morok(aot, threads = 1)]
        fn serial<N>(x: &Tensor<f32, N>) -> f32 {
            (x * x).sum()
        }
        #[morok(fast_math)]
        fn relaxed<N>(x: &Tensor<f32, N>, at: &Tensor<i32, N>) -> Tensor<f32, N> {
            tensor(|i| (x[at[i]] / 3.0 + 0.0).exp() * 2.0 * 5.0 + x[i].tanh())
        }
    );
    let x = whole::<f32>([1001], 0);
    assert_eq!(serial(&x)?, x.iter().map(|x| x * x).sum::<f32>());
    let mut at = vector((0..1001).rev());
    let expected =
        Tensor::from_fn([1001], |[i]| (x[[1000 - i]].real() / 3.0).exp() * 10.0 + x[[i]].real().tanh());
    assert_close(&relaxed(&x, &at)?, &expected, 1e-4);
    at.as_mut_slice()[500] = 1001;
    assert_fault(relaxed(&x, &at));
    Ok(())
}
