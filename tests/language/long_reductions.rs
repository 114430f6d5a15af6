//! Sums and running sums do not drift, and a product overflows only if it does in order.

use morok::kernel;

use crate::support::*;

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance * expected, "{actual} is not {expected}");
}

#[test]
fn the_mean_of_a_broadcast_is_its_value() -> Outcome {
    at_sizes!(
        [N],
        fixed = [[8589934592]],
        more = [[10_000_000_019], [3]],
        fn level(x: &Tensor<f32, 1>, _of: &Tensor<u8, N, 0>) -> (f32, i32, f32) {
            let same = x.broadcast([N]);
            (same.mean(), (same * 30.0).map(|v| v as i32).sum(), (same * -10.0).prod())
        },
        {
            let (mean, wrapped, sign) = level(&[0.1], &Tensor::zeros([N, 0]))?;
            assert_near(mean.into(), 0.1, 1e-6);
            assert_eq!((wrapped, sign), ((3 * N) as i32, if N.is_multiple_of(2) { 1.0 } else { -1.0 }));
        }
    );
    Ok(())
}

#[test]
fn tenths_add_up_along_any_axis() -> Outcome {
    if too_slow("sums of millions of tenths") {
        return Ok(());
    }
    at_sizes!(
        [M, N],
        fixed = [[131072, 8]],
        more = [[2, 500_009], [300_007, 3], [5003, 201]],
        fn sums(x: &Tensor<f32, M, N>) -> (f32, Tensor<f32, N>, Tensor<f32, M>, f32) {
            (x.sum(), x.sum_axis(0), x.sum_axis(1), sum([M, N], |i, j| x[[i, j]] + (i > M) as u8 as f32))
        },
        {
            let (all, columns, rows, by_index) = sums(&Tensor::full([M, N], 0.1))?;
            let terms = [all, by_index].map(|sum| (sum, M * N)).into_iter();
            let terms =
                terms.chain(columns.iter().map(|&sum| (sum, M))).chain(rows.iter().map(|&sum| (sum, N)));
            terms.for_each(|(sum, count)| assert_near(sum.into(), 0.1 * count as f64, 1e-6));
        }
    );
    Ok(())
}

#[test]
fn a_long_sum_that_no_memory_holds_does_not_drift() -> Outcome {
    kernel!(
        fn tenths(single: f32, double: f64, count: usize) -> (Tensor<f32>, Tensor<f64>) {
            (
                sum([count], |k| single * (k as i32).signum() as f32),
                sum([count], |k| double * k.signum() as f64),
            )
        }
    );
    let count = shrunk(4_000_000, 3000);
    let (single, double) = tenths(0.1, 0.1, count + 1)?;
    assert_near(single.as_slice()[0].into(), 0.1 * count as f64, 1e-6);
    assert_near(double.as_slice()[0], 0.1 * count as f64, 2e-15);
    Ok(())
}

#[test]
fn a_long_thin_product_is_as_accurate_as_a_short_one() -> Outcome {
    kernel!(
        fn gram<K, N>(x: &Tensor<f32, K, N>) -> Tensor<f32, N, N> {
            x.t().matmul(x + 0.9)
        }
    );
    if too_slow("a product of 300,000 terms") {
        return Ok(());
    }
    // One block of 256 such terms is wrong by 2.4e-6.
    let product = gram(&Tensor::full([300_000, 8], 0.1))?;
    product.iter().for_each(|&sum| assert_near(sum.into(), 30_000.0, 3e-6));
    Ok(())
}

#[test]
fn running_sums_do_not_drift() -> Outcome {
    kernel!(
        fn single<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
            x.cumsum(0)
        }
        fn fixed(x: &Tensor<f32, 100000>) -> Tensor<f32, 100000> {
            x.cumsum(0)
        }
        #[morok(fast_math)]
        fn down<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
            x.cumsum(0)
        }
        fn double<N>(x: &Tensor<f64, N>) -> Tensor<f64, N> {
            x.cumsum(0)
        }
    );
    let count = shrunk(10_000_000, 3000);
    assert_near(single(&vec![0.1; count])?[count - 1].into(), 0.1 * count as f64, 1e-6);
    let count = shrunk(100_000, 300);
    let (columns, doubles) = (down(&Tensor::full([count, 11], 0.1))?, double(&vec![0.1; count])?);
    for k in 0..count {
        (0..11).for_each(|j| assert_near(columns[[k, j]].into(), 0.1 * (k + 1) as f64, 1e-6));
        assert_near(doubles[k], 0.1 * (k + 1) as f64, 3e-16);
    }
    if !too_slow("a scan of 100,000 tenths") {
        assert_near(fixed(&vec![0.1; 100_000])?[99_999].into(), 10_000.0, 1e-6);
    }
    let (inf, nan) = (f64::INFINITY, f64::NAN);
    assert_same(&double(&[1.0, inf, 1.0, -inf, 1.0])?, &vector([1.0, inf, inf, nan, nan]));
    Ok(())
}

#[test]
fn a_long_sum_keeps_its_infinities() -> Outcome {
    kernel!(
        fn add<N>(x: &Tensor<f64, N>) -> f64 {
            x.sum()
        }
    );
    let mut x = vec![1.0; shrunk(200_000, 3000)];
    x[7] = f64::INFINITY;
    assert_eq!(add(&x)?, f64::INFINITY);
    x[2999] = f64::NEG_INFINITY;
    assert!(add(&x)?.is_nan());
    Ok(())
}

#[test]
fn lanes_of_a_product_do_not_overflow() -> Outcome {
    macro_rules! products {
        ($($elem:ident: $large:literal),+) => {$(
            at_sizes!(
                [M, N],
                fixed = [[2, 1024]],
                more = [[1024, 2], [3, 46], [2, 8], [1, shrunk(131_076, 2)]],
                fn products(x: &Tensor<$elem, M, N>) -> ($elem, Tensor<$elem, M>) {
                    (x.prod(), x.prod_axis(1))
                },
                {
                    for large in [2.0, -$elem::powi(2.0, $large)] {
                        let x = Tensor::from_fn([M, N], |[_, j]| if j % 2 == 0 { large } else { 1.0 / large });
                        assert_eq!(products(&x)?, (1.0, Tensor::full([M], 1.0)));
                    }
                    // Each of these is the only factor other than ones, at the end of the last row.
                    let least = $elem::from_bits(1);
                    let factors = [-3.0 * least, 0.0, -0.0, least, $elem::MAX, $elem::INFINITY, $elem::NAN];
                    for factor in factors.into_iter().take(if N > 1024 { 1 } else { 7 }) {
                        let x = Tensor::from_fn([M, N], |at| if at == [M - 1, N - 1] { factor } else { 1.0 });
                        assert_same_value(products(&x)?.0, factor, format_args!("the product"));
                    }
                    let extremes = [$elem::MAX, least].map(|factor| products(&Tensor::full([M, N], factor)));
                    assert_eq!(extremes.map(|products| products.unwrap().0), [$elem::INFINITY, 0.0]);
                }
            );
        )+};
    }
    products!(f32: 120, f64: 1000);
    Ok(())
}
