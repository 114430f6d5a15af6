//! Calls on rayon's pools.

use std::cell::RefCell;
use std::sync::{Arc, Barrier, Mutex};

use morok::Tensor;
use rayon::prelude::*;

use crate::kernels::{divide, matmul, softmax, total};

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

/// The argument of a softmax that has enough work for threads, and its result.
fn rows() -> (Tensor<f32>, Tensor<f32>) {
    let x = Tensor::zeros([256, 512]);
    assert!(softmax::explain(&x).unwrap().to_string().contains("shared by the pool"));
    (x, Tensor::full([256, 512], 1.0 / 512.0))
}

/// A caller that ran other jobs while it waited would meet its own lock, or its own borrow.
#[test]
fn a_caller_may_hold_what_the_other_jobs_of_its_pool_need() {
    thread_local!(static OWN: RefCell<Tensor<f32>> = RefCell::new(Tensor::zeros([256, 512])));
    let ((x, expected), shared) = (rows(), Mutex::new(Tensor::zeros([256, 512])));
    on_threads(4, || {
        (0..64).into_par_iter().for_each(|_| OWN.with_borrow_mut(|out| softmax::into(out, &x)).unwrap());
        (0..64).into_par_iter().for_each(|_| softmax::into(&mut *shared.lock().unwrap(), &x).unwrap());
    });
    assert!(shared.into_inner().unwrap() == expected);
}

#[test]
fn a_call_ends_while_every_worker_is_busy() {
    let (x, expected) = rows();
    let call_beside = |workers: usize| {
        let (barrier, caller) = (Arc::new(Barrier::new(workers + 1)), rayon::current_thread_index());
        let theirs = Arc::clone(&barrier);
        rayon::spawn_broadcast(move |worker| {
            if Some(worker.index()) != caller {
                theirs.wait();
                theirs.wait();
            }
        });
        barrier.wait();
        let y = softmax(&x);
        barrier.wait();
        assert!(y.unwrap() == expected);
    };
    call_beside(rayon::current_num_threads());
    on_threads(3, || call_beside(2));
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
