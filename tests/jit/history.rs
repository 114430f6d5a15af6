//! What a call gives, its scratch and its tasks depend on no earlier call.

use std::time::{Duration, Instant};

use morok::jit::{set_capacity, stats};
use morok::{Error, Plan, Tensor, kernel};

use crate::{Outcome, compilations, turn};

/// Numbers whose sums show the order that they were added in.
fn inexact<const RANK: usize>(shape: [usize; RANK]) -> Tensor<f32> {
    Tensor::from_fn(shape, |index| {
        (index.iter().fold(1, |hash, at| (hash * 31 + at * at) % 1009) as f32).sin()
    })
}

fn in_pool<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn a_product_has_the_same_bits_before_and_after_five_other_shapes() -> Outcome {
    kernel!(
        fn before<M, K, N>(a: &Tensor<f32, M, K>, b: &Tensor<f32, K, N>) -> Tensor<f32, M, N> {
            a.matmul(b)
        }

        fn after<M, K, N>(a: &Tensor<f32, M, K>, b: &Tensor<f32, K, N>) -> Tensor<f32, M, N> {
            a.matmul(b)
        }
    );
    let Some(_turn) = turn() else { return Ok(()) };
    for side in [7, 40, 100, 290, 310] {
        after(&inexact([side, side + 1]), &inexact([side + 1, side + 2]))?;
    }
    let a = inexact([300, 300]);
    let first = before(&a, &a)?;
    for threads in [1, 5, 64] {
        assert!(in_pool(threads, || after(&a, &a))? == first, "{threads} threads");
    }
    assert_eq!(
        before::explain(&a, &a)?.to_string().replace("before", "after"),
        after::explain(&a, &a)?.to_string()
    );
    Ok(())
}

#[test]
fn products_thin_products_and_scatters_have_tasks_for_64_cores() -> Outcome {
    kernel!(
        fn product<M, K, N>(a: &Tensor<f32, M, K>, b: &Tensor<f32, K, N>) -> Tensor<f32, M, N> {
            a.matmul(b)
        }

        fn fixed(a: &Tensor<f32, 1024, 1024>) -> Tensor<f32, 1024, 1024> {
            a.matmul(a)
        }

        fn gram<K, N>(a: &Tensor<f32, K, N>) -> Tensor<f32, N, N> {
            a.t().matmul(a)
        }

        fn histogram<N>(at: &Tensor<u32, N>, places: usize) -> Tensor<f32, places> {
            scatter_add([places], |n| ([at[n] as i64], 1.0))
        }

        fn rows<N, D>(at: &Tensor<u32, N>, x: &Tensor<f32, N, D>, places: usize) -> Tensor<f32, places, D> {
            scatter_add([places, D], |n, d| ([at[n] as i64, d], x[[n, d]]))
        }
    );
    let Some(_turn) = turn() else { return Ok(()) };
    for length in [3, 17, 100, 1000, 5000] {
        gram(&inexact([length, 64]))?;
    }
    let (square, tall) = (Tensor::zeros([1024, 1024]), Tensor::zeros([1_000_000, 64]));
    let (wide, deep, at) =
        (Tensor::zeros([256, 100_000]), Tensor::zeros([100_000, 256]), Tensor::zeros([1_000_000]));
    let plans = || -> Result<Vec<Plan>, Error> {
        let products = [
            product::explain(&square, &square),
            fixed::explain(&square),
            product::explain(&wide, &deep),
            gram::explain(&tall),
        ];
        let scatters = [256, 100_000, 10_000_000]
            .into_iter()
            .flat_map(|places| [histogram::explain(&at, places), rows::explain(&at, &tall, places)]);
        products.into_iter().chain(scatters).collect()
    };
    let plans = in_pool(64, plans)?;
    assert!(plans[..4].iter().all(|product| product.scratch_bytes() < 32 << 20));
    for plan in plans {
        assert!(plan.tasks() >= 64, "{plan}");
    }
    Ok(())
}

#[test]
fn a_scatter_has_the_same_bits_in_any_pool() -> Outcome {
    kernel!(
        fn add<N>(at: &Tensor<u32, N>, x: &Tensor<f32, N>, places: usize) -> Tensor<f32, places> {
            scatter_add([places], |n| ([at[n] as i64], x[n]))
        }
    );
    let Some(_turn) = turn() else { return Ok(()) };
    let x = inexact([1 << 20]);
    for places in [10, 50_000, 3_000_000] {
        let at = Tensor::from_fn([1 << 20], |[n]| (n as u64 * n as u64 % places as u64) as u32);
        let (alone, mut exact) = (in_pool(1, || add(&at, &x, places))?, vec![0.0; places]);
        at.as_slice().iter().zip(x.as_slice()).for_each(|(&at, &x)| exact[at as usize] += f64::from(x));
        assert!(
            alone.as_slice().iter().zip(exact).all(|(&sum, exact)| (f64::from(sum) - exact).abs() < 0.05)
        );
        for threads in [2, 9, 64] {
            assert!(
                in_pool(threads, || add(&at, &x, places))? == alone,
                "{places} places, {threads} threads"
            );
        }
    }
    Ok(())
}

#[test]
fn a_shape_that_takes_much_time_is_compiled_again_and_keeps_its_bits() -> Outcome {
    kernel!(
        fn total<N>(x: &Tensor<f32, N>) -> f32 {
            x.exp().sum()
        }
    );
    let Some(_turn) = turn() else { return Ok(()) };
    let x = inexact([3001]);
    let (first, before, start) = (total(&x)?, stats(), Instant::now());
    while stats().refinements == before.refinements {
        assert_eq!(total(&x)?, first);
        assert!(start.elapsed() < Duration::from_secs(300), "the shape is never compiled again");
    }
    assert!((0..10_000).all(|_| total(&x) == Ok(first)));
    assert_eq!(stats().compilations, before.compilations);
    Ok(())
}

#[test]
fn prepared_code_outlasts_eviction_until_memory_is_released() -> Outcome {
    kernel!(
        fn halve<N>(x: &mut Tensor<f32, N>) {
            *x /= 2.0;
        }
    );
    let Some(_turn) = turn() else { return Ok(()) };
    let evict = || [0, 32 << 20].into_iter().for_each(set_capacity);
    let mut x = Tensor::full([100], 8.0);
    assert_eq!(compilations(|| halve::prepare(&mut x)), 1);
    assert_eq!(x[[99]], 8.0);
    evict();
    assert_eq!(compilations(|| halve(&mut x)), 0);
    morok::release_memory();
    evict();
    assert_eq!(compilations(|| halve(&mut x)), 1);
    assert_eq!(x[[99]], 2.0);
    Ok(())
}
