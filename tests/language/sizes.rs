//! The kinds of size, their arithmetic, and the checks on entry.

use morok::kernel;

use crate::support::*;

#[test]
fn constants_inside_and_outside_the_block() -> Outcome {
    const OUTSIDE: usize = 5;
    kernel!(
        const INSIDE: usize = 3;

        fn grid(x: &Tensor<i64, OUTSIDE>) -> Tensor<i64, INSIDE, { OUTSIDE * 2 }> {
            tensor(|i, j| x[j % OUTSIDE] + i * INSIDE)
        }
    );
    let x = whole::<i64>([OUTSIDE], 0);
    assert_elements(&grid(&x)?, [INSIDE, 10], |[i, j]| x[[j % 5]] + i as i64 * 3);
    assert_refused(grid(&[1, 2, 3]));
    Ok(())
}

#[test]
fn const_generics() -> Outcome {
    kernel!(
        fn repeat<const R: usize, N>(x: &Tensor<f32, N>) -> Tensor<f32, R, N> {
            x.broadcast([R, N]) * R as f32
        }
        fn reversed<const N: usize>(x: &[i32; N]) -> [i32; N] {
            x.flip(0)
        }
    );
    let x = whole::<f32>([19], 0);
    assert_elements(&repeat::<3, _>(&x)?, [3, 19], |[_, j]| x[[j]] * 3.0);
    assert_eq!(repeat::<0, _>(&x)?.shape(), [0, 19]);
    assert_eq!(reversed(&[1, 2, 3]), [3, 2, 1]);
    assert_eq!(
        reversed(&std::array::from_fn::<_, 19, _>(|i| i as i32)),
        std::array::from_fn(|i| 18 - i as i32)
    );
    Ok(())
}

#[test]
fn a_usize_is_a_size_and_a_scalar() -> Outcome {
    kernel!(
        fn ramp(n: usize, start: usize) -> Tensor<i64, n> {
            tensor(|i| start + i - n)
        }
        fn window<N>(x: &Tensor<f32, N>, start: usize, len: usize) -> Tensor<f32, len> {
            x.narrow(0, start, len)
        }
    );
    for n in [0, 1, 19] {
        assert_equal(&ramp(n, 2)?, &vector((0..n as i64).map(|i| 2 + i - n as i64)));
    }
    let x = noise::<f32>([40], 0);
    for (start, len) in [(0, 40), (3, 19), (40, 0)] {
        assert_eq!(window(&x, start, len)?.as_slice(), &x.as_slice()[start..start + len]);
    }
    for (start, len) in [(1, 40), (41, 0), (usize::MAX, 2), (2, usize::MAX), (i64::MAX as usize, 1)] {
        assert_refused(window(&x, start, len));
    }
    assert!(ramp(usize::MAX, 0).is_err());
    Ok(())
}

#[test]
fn size_arithmetic() -> Outcome {
    at_sizes!(
        [M, N],
        fixed = [[3, 11]],
        more = [[2, 0], [7, 40]],
        fn shapes(
            x: &Tensor<i64, M, N>,
        ) -> (Tensor<i64, { M * N }>, Tensor<i64, { N / 2 }, { M - 2 }>, Tensor<f32, { N % M + 1 }>) {
            let half = N / 2;
            let all = M * N;
            (
                x.reshape([all]),
                tensor([half, M - 2], |j, i| x[[i + 2, 2 * j + 1]]),
                tensor(|i| (i - 1) as f32 / M as f32),
            )
        },
        {
            let x = whole::<i64>([M, N], 0);
            let (flat, odd, ramp) = shapes(&x)?;
            assert_eq!((flat.shape(), flat.as_slice()), (&[M * N][..], x.as_slice()));
            assert_elements(&odd, [N / 2, M - 2], |[j, i]| x[[i + 2, 2 * j + 1]]);
            assert_elements(&ramp, [N % M + 1], |[i]| (i as f32 - 1.0) / M as f32);
        }
    );
    Ok(())
}

#[test]
fn ranks_sizes_and_relations_are_checked_on_entry() -> Outcome {
    kernel!(
        fn related<N>(
            a: &Tensor<u8, N, 2>,
            b: &Tensor<u8, N>,
            c: &Tensor<u8, { N + 1 }>,
        ) -> Tensor<u8, { N - 2 }> {
            tensor([N - 2], |i| a[[i, 1]] + b[i + 2] + c[i + 3])
        }
        fn doubled<M, N>(a: &Tensor<u8, M>, b: &Tensor<u8, N>) -> Tensor<u8, M> {
            a + concat(0, [b, b])
        }
        fn folded<N>(x: &Tensor<u8, N>, rows: usize) -> Tensor<u8, rows, { N / rows }> {
            x.reshape([rows, N / rows])
        }
    );
    let ones = |shape: &[usize]| Tensor::full(shape, 1);
    assert_eq!(related(&ones(&[3, 2]), &ones(&[3]), &ones(&[4]))?, vector([3]));
    assert_refused(related(&ones(&[3]), &ones(&[3]), &ones(&[4])));
    assert_refused(related(&ones(&[3, 3]), &ones(&[3]), &ones(&[4])));
    assert_refused(related(&ones(&[3, 2]), &ones(&[1]), &ones(&[4])));
    assert_refused(related(&ones(&[3, 2]), &ones(&[3]), &ones(&[3])));
    assert_refused(related(&ones(&[1, 2]), &ones(&[1]), &ones(&[2])));

    assert_eq!(doubled(&[1, 2, 3, 4], &[10, 20])?, vector([11, 22, 13, 24]));
    assert_refused(doubled(&[1, 2, 3], &[10, 20]));
    // Only a size that the macro knows to be 1 stretches.
    assert_refused(doubled(&[1], &[10, 20]));

    assert_eq!(folded(&[1, 2, 3, 4], 2)?, matrix([[1, 2], [3, 4]]));
    assert_refused(folded(&[1, 2, 3, 4], 3));
    assert_refused(folded(&[1, 2, 3, 4], 0));
    Ok(())
}

#[test]
fn an_impossible_size_is_an_error() {
    kernel!(
        fn cube(n: usize) -> Tensor<u8, n, n, n> {
            tensor(|i, j, k| (i + j + k) as u8)
        }
        fn line(n: usize) -> Tensor<u8, { n * n }> {
            tensor(|i| i as u8)
        }
    );
    assert_refused(line(1 << 32));
    assert!(cube(1 << 22).is_err());
    assert!(matches!(cube(1 << 20), Err(Error::OutOfMemory { .. })));
}
