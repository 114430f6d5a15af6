//! What calls allocate, seen through an allocator that counts.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use morok::{Backend, Tensor, kernel};

thread_local!(static WATCHED: Cell<bool> = const { Cell::new(false) });

/// The allocations of watched threads.
static COUNT: AtomicUsize = AtomicUsize::new(0);
/// The bytes that all threads hold.
static LIVE: AtomicUsize = AtomicUsize::new(0);

struct Watcher;

// SAFETY: it forwards to the system's allocator.
unsafe impl GlobalAlloc for Watcher {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if WATCHED.get() {
            COUNT.fetch_add(1, Relaxed);
        }
        LIVE.fetch_add(layout.size(), Relaxed);
        // SAFETY: passed on to the caller.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: passed on to the caller.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watcher = Watcher;

kernel!(
    #[morok(aot)]
    fn add_copies<M, N>(a: &Tensor<f32, M, N>, b: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        a + b
    }

    fn add<M, N>(a: &Tensor<f32, M, N>, b: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        a + b
    }

    fn cube<N>(a: &Tensor<f32, N, N>) -> Tensor<f32, N, N> {
        a.matmul(a).contiguous().matmul(a)
    }

    fn plain_cube<const N: usize>(a: &[[f32; N]; N]) -> [[f32; N]; N] {
        a.matmul(a).contiguous().matmul(a)
    }
);

/// Keeps the tests apart, as they share the counters and Morok's pools. The interpreter allocates freely.
fn turn() -> Option<MutexGuard<'static, ()>> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    if cube::explain(&Tensor::zeros([1, 1])).unwrap().backend() == Backend::Interpreter {
        println!("skipped: MOROK_BACKEND chooses the interpreter");
        return None;
    }
    Some(turn)
}

fn allocations(work: impl FnOnce()) -> usize {
    let before = COUNT.load(Relaxed);
    WATCHED.set(true);
    work();
    WATCHED.set(false);
    COUNT.load(Relaxed) - before
}

/// The allocations of three calls that follow a first.
fn warm_allocations(mut call: impl FnMut()) -> usize {
    call();
    allocations(|| (0..3).for_each(|_| call()))
}

#[test]
fn plain_functions_never_allocate() {
    let Some(_turn) = turn() else { return };
    assert_eq!(allocations(|| assert_eq!(plain_cube(&[[1.0; 4]; 4]), [[16.0; 4]; 4])), 0);
    assert_eq!(allocations(|| assert_eq!(plain_cube(&[[1.0; 70]; 70])[69], [4900.0; 70])), 0);
}

#[test]
fn a_call_allocates_only_its_result() {
    let Some(_turn) = turn() else { return };
    let a = Tensor::full([10, 10], 1.0);
    assert_eq!(warm_allocations(|| assert_eq!(add(&a, &a.t()).unwrap()[[9, 9]], 2.0)), 3);
    assert_eq!(warm_allocations(|| assert_eq!(add_copies(&a, &a.t()).unwrap()[[9, 9]], 2.0)), 3);
}

#[test]
fn into_and_large_results_reuse_their_memory_on_any_number_of_threads() {
    let Some(_turn) = turn() else { return };
    let (a, mut out) = (Tensor::full([120, 120], 1.0), Tensor::zeros([120, 120]));
    let large = Tensor::full([700, 700], 1.0);
    for threads in [1, 2] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.broadcast(|_| {
            // A worker allocates when it first looks for work.
            rayon::yield_now();
            WATCHED.set(true);
        });
        pool.install(|| {
            assert_eq!(warm_allocations(|| cube::into(&mut out.view_mut().t(), &a.t()).unwrap()), 0);
            assert_eq!(warm_allocations(|| assert_eq!(add(&large, &large).unwrap()[[699, 699]], 2.0)), 0);
        });
        pool.broadcast(|_| WATCHED.set(false));
    }
    assert_eq!(out, Tensor::full([120, 120], 14_400.0));
}

#[test]
fn the_pool_of_dropped_tensors_is_capped() {
    let Some(_turn) = turn() else { return };
    let before = LIVE.load(Relaxed);
    for _ in 0..20 {
        // Memory that is never touched costs nothing.
        drop(black_box(Tensor::from(Vec::<u8>::with_capacity(100 << 20))));
    }
    let kept = LIVE.load(Relaxed) - before;
    assert!((100 << 20..=512 << 20).contains(&kept), "{kept}");
}
