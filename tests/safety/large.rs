//! Tensors of over 2^31 and 2^32 elements. Their zeros take no memory until they are written.

use morok::{Backend, View, ViewMut, kernel};

use crate::allocator::{Side, UNDER_MEMCHECK, fenced};
use crate::kernels::{add, divide};
use crate::support::*;
use crate::turn;

const LEN: usize = (1 << 32) + 77;

/// The places where an offset of 32 bits, in bytes or elements, signed or not, would wrap.
const EDGES: [usize; 7] = [1 << 29, 1 << 30, (1 << 31) - 1, 1 << 31, (1 << 32) - 1, 1 << 32, LEN - 1];

fn zeros<T: Element>(shape: impl AsRef<[usize]>) -> Tensor<T> {
    fenced(Side::End, || Tensor::zeros(shape))
}

fn is_skipped() -> bool {
    if *UNDER_MEMCHECK {
        eprintln!("skipped: memcheck would clear every page");
    }
    *UNDER_MEMCHECK
}

#[test]
fn gathers_and_writes_to_a_part() -> Outcome {
    let _turn = turn();
    if is_skipped() {
        return Ok(());
    }
    at_sizes!(
        [N],
        fixed = [[4294967373]],
        more = [],
        fn mark(y: &mut Tensor<i32, N>, end: usize, at: &Tensor<i64, 7>, low: &Tensor<u32, 5>) -> (i32, i32) {
            *y.narrow(0, end - 19, 20) += 1;
            (sum(|k| y[at[k]]), sum(|k| y[low[k]]))
        },
        {
            let (mut y, mut expected) = (zeros::<i32>([N]), [0; 7]);
            let (at, low) = (EDGES.map(|at| at as i64), [0, 1, 2, 3, 4].map(|k| EDGES[k] as u32));
            for end in EDGES {
                (0..7).for_each(|k| expected[k] += i32::from((end - 19..=end).contains(&EDGES[k])));
                assert_eq!(
                    mark(&mut y, end, &at, &low)?,
                    (total(7, |k| expected[k]), total(5, |k| expected[k]))
                );
                assert_eq!(EDGES.map(|at| y[at]), expected);
            }
            assert_refused(mark(&mut y, N, &at, &low));
        }
    );
    Ok(())
}

#[test]
fn rows_that_are_far_apart() -> Outcome {
    let _turn = turn();
    if is_skipped() {
        return Ok(());
    }
    at_sizes!(
        [M, N],
        fixed = [[9, 1073741827]],
        more = [],
        fn gram(x: &Tensor<f32, M, N>) -> Tensor<f32, M, M> {
            x.narrow(1, N - 11, 11).matmul(x.narrow(1, 0, 11).t())
        },
        {
            let mut x = zeros::<f32>([M, N]);
            (0..M).for_each(|i| (x[[i, 10]], x[[i, N - 1]]) = (i as f32, 1.0 + i as f32));
            assert_elements(&gram(&x)?, [M, M], |[i, j]| ((1 + i) * j) as f32);
        }
    );
    Ok(())
}

#[test]
fn strides_beyond_32_bits() -> Outcome {
    let _turn = turn();
    if is_skipped() {
        return Ok(());
    }
    let mut data = zeros::<i32>([4 * LEN]);
    let data = data.as_mut_slice();
    let x = Tensor::from_fn([2, 4], |[i, j]| (10 * i + j + 1) as i32);
    // The JIT compiles the first strides as constants, and takes the later ones at the call.
    for stride in [1 << 29, 1 << 31, LEN, (1 << 31) + 5, (1 << 32) - 3] {
        let mut y = ViewMut::strided(data, 3 * stride, [2, 4], [1, -(stride as isize)])?;
        add::into(&mut y, &x, &x)?;
        assert_eq!((y.to_tensor(), add(&y, &x)?), (map(&x, |x| 2 * x), map(&x, |x| 3 * x)));
        divide(&mut y, &x)?;
        assert!((0..8).all(|n| data[n / 2 * stride + n % 2] == 2));
    }
    Ok(())
}

#[test]
fn a_repeated_element_is_read_in_place_or_refused() -> Outcome {
    kernel!(
        fn last<M, N>(x: &Tensor<i32, M, N>) -> i32 {
            x[[M - 1, N - 1]]
        }
    );
    let _turn = turn();
    let x = View::strided(&[1, 2, 3], 0, [1 << 48, 3], [0, 1])?;
    assert_eq!((x.len(), x[[(1 << 48) - 1, 1]]), (3 << 48, 2));
    match last(&x) {
        Ok(found) => assert_eq!(found, 3),
        // Only the JIT does without a row-major copy.
        Err(error) => assert!(
            matches!(error, Error::OutOfMemory { .. }) && last::explain(&x)?.backend() != Backend::Jit,
            "{error}"
        ),
    }
    Ok(())
}

#[test]
#[ignore = "needs 9 GiB of memory and an optimised build"]
fn every_element_of_over_two_to_the_32() -> Outcome {
    let _turn = turn();
    if too_slow("2^32 elements") {
        return Ok(());
    }
    at_sizes!(
        [M, N],
        fixed = [[65537, 65539]],
        more = [],
        fn sweep(y: &mut Tensor<u8, M, N>) -> (Tensor<u8, N, M>, u64, i64) {
            *y += 1;
            (y.t(), (y as u64).sum(), y.reshape([M * N]).argmax())
        },
        {
            let (mut y, mut out) = (zeros::<u8>([M, N]), zeros([N, M]));
            let (mut sum, mut place) = (0, 0);
            y[[M - 1, 5]] = 7;
            sweep::into((&mut out, &mut sum, &mut place), &mut y)?;
            assert_eq!((sum, place), ((M * N + 7) as u64, ((M - 1) * N + 5) as i64));
            assert_eq!((y[[M - 1, 5]], out[[5, M - 1]]), (8, 8));
            (y[[M - 1, 5]], out[[5, M - 1]]) = (1, 1);
            let ones = vec![1; 1 << 16];
            for chunk in y.as_slice().chunks(ones.len()).chain(out.as_slice().chunks(ones.len())) {
                assert!(*chunk == ones[..chunk.len()]);
            }
        }
    );
    Ok(())
}
