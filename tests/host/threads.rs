//! Calls on rayon's pools.

use morok::Tensor;
use rayon::prelude::*;

use crate::kernels::{divide, matmul, total};

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// Values whose sums depend on their order.
fn noise(n: usize) -> f32 {
    (n.wrapping_mul(2_654_435_761) % 20_011) as f32 / 7.0 - 1400.0
}

#[test]
fn calls_nest_in_rayon_tasks() {
    let ones = Tensor::full([1 << 20], 1.0);
    let four = || (0..4).into_par_iter().map(|_| total(&ones).unwrap()).collect::<Vec<_>>();
    assert_eq!(four(), [1_048_576.0; 4]);
    assert_eq!(on_threads(3, four), [1_048_576.0; 4]);
}

#[test]
fn calls_overlap_from_other_threads() {
    std::thread::scope(|scope| {
        for n in 1..=4 {
            scope.spawn(move || {
                let (a, b) = (Tensor::full([70, 130], n as f32), Tensor::full([90, 130], 1.0));
                assert_eq!(matmul(&a, &b.t()).unwrap(), Tensor::full([70, 90], 130.0 * n as f32));
            });
        }
    });
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    let x = Tensor::from_fn([1_000_003], |[n]| noise(n));
    let a = Tensor::from_fn([131, 257], |[i, j]| noise(257 * i + j));
    let bits = |threads| {
        let (sum, product) = on_threads(threads, || (total(&x).unwrap(), matmul(&a, &a.t()).unwrap()));
        product.iter().chain([&sum]).map(|value| value.to_bits()).collect::<Vec<_>>()
    };
    let alone = bits(1);
    assert!(bits(2) == alone && bits(5) == alone);
    let exact: f64 = x.iter().map(|&value| f64::from(value)).sum();
    assert!((f64::from(f32::from_bits(alone[131 * 131])) / exact - 1.0).abs() < 1e-5);
}

#[test]
fn a_fault_on_any_thread_restores_everything() {
    const LEN: usize = 1 << 19;
    for (threads, at) in [(1, LEN / 2), (2, 0), (5, LEN - 1)] {
        let (mut y, mut by) = (vec![6; LEN], vec![2; LEN]);
        by[at] = 0;
        assert!(on_threads(threads, || divide(&mut y, &by)).is_err());
        assert!(y.iter().all(|&value| value == 6));
    }
}

/// The work in a call is counted before it starts, where nothing can be checked or read.
#[test]
fn the_length_of_a_loop_may_come_from_a_checked_subscript() {
    morok::kernel!(
        fn triangle<M, N>(rows: &Tensor<f32, M>, x: &Tensor<f32, N>, by: usize) -> Tensor<f32, N> {
            let z = tensor([M, N], |_, j| sum([j + 1], |_| x[j]));
            tensor([N], |j| z[[(3 * j - by).clamp(0, M - 1), N - 1 - j]])
        }
    );
    assert_eq!(triangle(&[0.0; 2], &[1.0, 2.0, 3.0], 1).unwrap().as_slice(), [9.0, 4.0, 1.0]);
}
