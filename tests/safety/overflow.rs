//! Sizes whose sums and products overflow, or that no memory could hold.

use morok::{View, ViewMut, kernel};

use crate::allocator::{Side, fenced};
use crate::kernels::total_of;
use crate::support::*;
use crate::turn;

/// Shapes whose products wrap to 0, to 2, to a negative number, and that overflow only beside an empty axis.
const OVERFLOWING: [&[usize]; 5] =
    [&[1 << 32, 1 << 32], &[(1 << 63) + 1, 2], &[1 << 63], &[usize::MAX], &[0, usize::MAX, 2]];

#[track_caller]
fn assert_says<T>(result: Result<T, Error>, words: &str) {
    let message = result.err().expect("it must fail").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn no_tensor_or_view_has_a_shape_that_overflows() {
    for (shape, len) in OVERFLOWING.into_iter().flat_map(|shape| [(shape, 0), (shape, 2)]) {
        let (mut data, strides) = (vec![0u8; len], vec![0; shape.len()]);
        let tensor = Tensor::from(data.clone());
        assert_says(Tensor::<u8>::try_zeros(shape), "overflow");
        assert_says(Tensor::try_full(shape, 0u8), "overflow");
        assert_says(Tensor::try_from_fn(shape, |_| 0u8), "overflow");
        assert_says(Tensor::from_vec(shape, data.clone()), "overflow");
        assert_says(Tensor::from_slice(shape, &data), "overflow");
        assert_says(Tensor::<u8>::from_bytes(shape, &data), "overflow");
        assert_says(View::<u8>::from_bytes(shape, &data), "overflow");
        assert_says(View::from_slice(shape, &data), "overflow");
        assert_says(View::strided(&data, 0, shape, &strides), "overflow");
        assert_says(ViewMut::from_slice(shape, &mut data), "overflow");
        assert_says(ViewMut::strided(&mut data, 0, shape, &strides), "overflow");
        assert_says(tensor.reshape(shape), "overflow");
        assert_says(Tensor::full([], 0u8).view().broadcast(shape), "overflow");
        assert_says(tensor.into_shape(shape), "overflow");
    }
}

#[test]
fn a_count_of_bytes_does_not_wrap() -> Outcome {
    let _turn = turn();
    // In bytes these are beyond any address space, wrap to 0, and wrap to 8.
    for len in [1 << 59, 1 << 61, (1 << 61) + 1] {
        assert_says(Tensor::<f64>::try_zeros([len]), "out of memory");
        assert_says(Tensor::try_full([len], 1.0f64), "out of memory");
        assert_says(Tensor::try_from_fn([len], |[_]| 1.0f64), "out of memory");
        assert_says(View::strided(&[1.0f64], 0, [len], [0])?.try_to_tensor(), "out of memory");
        assert_says(Tensor::<f64>::from_bytes([len], &[0; 8][..len % 2 * 8]), "but the data has");
    }
    Ok(())
}

#[test]
fn results() -> Outcome {
    kernel!(
        fn table(rows: usize, columns: usize) -> Tensor<f64, rows, columns> {
            tensor(|i, j| (i + j) as f64)
        }
    );
    let _turn = turn();
    assert_says(
        table(usize::MAX, 0),
        "`table`: `rows` is 18446744073709551615, but must be at most 92233720368547",
    );
    for (rows, columns) in [(1 << 49, 0), (1 << 32, 1 << 32), (1 << 48, 1 << 48)] {
        assert_refused(table(rows, columns));
        assert_refused(table::into(&mut Tensor::zeros([0, 0]), rows, columns));
    }
    assert_says(table(1 << 28, 1 << 28), "`table`: out of memory: cannot allocate 576460752303423488 bytes");
    assert_says(table(1 << 31, 1 << 31), "out of memory");
    let endless = View::strided(&[0], 0, [1 << 49, 1], [0, 0])?;
    assert_says(total_of(&endless), "`total_of`: axis 0 of `x` would have size 562949953421312");
    Ok(())
}

#[test]
fn sizes_and_subscripts_in_a_body() -> Outcome {
    kernel!(
        /// `x[start + at * step % len]`.
        fn pick(x: &Tensor<i32, 5>, start: usize, len: usize, copies: usize, step: usize, at: usize) -> i32 {
            x.narrow(0, start, len).broadcast([copies, len]).reshape([copies * len]).step_by(0, step)[at]
        }
    );
    let _turn = turn();
    let edges = [0, 1, 4, 1 << 32, 1 << 46, 1 << 62, i64::MAX as usize, usize::MAX];
    let x = [10, 11, 12, 13, 14];
    for ((start, len), copies) in
        all_pairs(&edges).into_iter().flat_map(|pair| edges.map(|edge| (pair, edge)))
    {
        for (step, at) in all_pairs(&edges) {
            let [start_, len_, copies_, step_, at_] = [start, len, copies, step, at].map(|n| n as u128);
            let exists = start_ + len_ <= 5 && step > 0 && at_ * step_ < copies_ * len_;
            match pick(&x, start, len, copies, step, at) {
                Ok(found) => assert!(exists && found == x[start + at * step % len]),
                Err(error) => assert!(!exists || copies > 1 << 46 || step > 1 << 46, "{error}"),
            }
        }
    }
    Ok(())
}

/// Compiled code adds the terms of a size in an order of its own, which once left a temporary too short.
#[test]
fn a_size_is_small_though_its_terms_are_not() -> Outcome {
    kernel!(
        fn triangle(a: usize, b: usize, c: usize) -> i64 {
            tensor([a + b - c - 500], |_| 1i64).cumsum(0).sum()
        }

        fn plain<const A: usize, const B: usize, const C: usize>() -> i64 {
            tensor([A + B - C - 500], |_| 1i64).cumsum(0).sum()
        }
    );
    const NEAR: usize = i64::MAX as usize - 3000;
    let _turn = turn();
    // The JIT compiles the first values as constants.
    for a in NEAR - 6..=NEAR {
        assert_eq!(fenced(Side::End, || triangle(a, 3000, a))?, 2500 * 2501 / 2);
        assert_says(fenced(Side::End, || triangle(a, 3400, a)), "overflows");
    }
    assert_eq!(plain::<NEAR, 3000, NEAR, _>(), 2500 * 2501 / 2);
    let panic = std::panic::catch_unwind(plain::<NEAR, 3400, NEAR, _>).unwrap_err();
    assert!(panic.downcast::<String>().is_ok_and(|message| message.contains("overflows")));
    Ok(())
}

#[test]
fn temporaries_and_scratch() -> Outcome {
    kernel!(
        fn stored(count: &mut Tensor<i32, 1>, n: usize) -> f64 {
            *count += 1;
            tensor([n, n], |i, j| (i - j) as f64).contiguous()[[1, 0]]
        }

        fn in_rows(count: &mut Tensor<i32, 1>, n: usize) -> Tensor<f64, 3> {
            *count += 1;
            tensor([3], |row| {
                let bins = scatter_add([n, n], [2], |k| ([k, 0], row as f64));
                bins[[1, 0]]
            })
        }
    );
    let _turn = turn();
    let mut count = [0];
    for n in [1 << 29, 1 << 31, 1 << 32, 1 << 48] {
        assert_says(stored(&mut count, n), "out of memory");
        assert_says(in_rows(&mut count, n), "out of memory");
        assert!(in_rows::explain(&mut count, n)?.scratch_bytes() >= 1 << 61);
    }
    assert_eq!((stored(&mut count, 3)?, in_rows(&mut count, 3)?.into_vec()), (1.0, vec![0.0, 1.0, 2.0]));
    assert_eq!(count, [2]);
    Ok(())
}
