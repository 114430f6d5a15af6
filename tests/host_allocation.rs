//! What calls allocate, seen through an allocator that counts.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Barrier, Mutex, MutexGuard, PoisonError};

use morok::{Backend, Tensor, kernel};

thread_local!(static WATCHED: Cell<bool> = const { Cell::new(false) });

/// The allocations of watched threads.
static COUNT: AtomicUsize = AtomicUsize::new(0);
/// Those of them that could be a job for rayon, which is two pointers.
static JOBS: AtomicUsize = AtomicUsize::new(0);
/// The bytes that all threads hold.
static LIVE: AtomicUsize = AtomicUsize::new(0);

struct Watcher;

// SAFETY: it forwards to the system's allocator.
unsafe impl GlobalAlloc for Watcher {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if WATCHED.get() {
            COUNT.fetch_add(1, Relaxed);
            JOBS.fetch_add((layout == Layout::new::<[usize; 2]>()).into(), Relaxed);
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
fn plain_functions_allocate_only_a_threads_first_large_temporaries() {
    let Some(_turn) = turn() else { return };
    assert_eq!(allocations(|| assert_eq!(plain_cube(&[[1.0; 4]; 4]), [[16.0; 4]; 4])), 0);
    assert_eq!(warm_allocations(|| assert_eq!(plain_cube(&[[1.0; 70]; 70])[69], [4900.0; 70])), 0);
}

#[test]
fn a_call_allocates_only_its_result() {
    let Some(_turn) = turn() else { return };
    let a = Tensor::full([10, 10], 1.0);
    assert_eq!(warm_allocations(|| assert_eq!(add(&a, &a.t()).unwrap()[[9, 9]], 2.0)), 3);
    assert_eq!(warm_allocations(|| assert_eq!(add_copies(&a, &a.t()).unwrap()[[9, 9]], 2.0)), 3);
}

#[test]
fn a_prepared_call_allocates_nothing_even_on_a_new_thread() {
    kernel!(
        #[morok(threads = 1)]
        fn chain<N>(a: &Tensor<f32, N, N>) -> Tensor<f32, N, N> {
            a.matmul(a).contiguous().matmul(a)
        }

        #[morok(aot, threads = 1)]
        fn ahead<N>(a: &Tensor<f32, N, N>) -> Tensor<f32, N, N> {
            a.matmul(a).contiguous().matmul(a)
        }

        #[morok(threads = 1)]
        fn fixed(a: &Tensor<f32, 90, 90>) -> Tensor<f32, 90, 90> {
            a.matmul(a).contiguous().matmul(a)
        }
    );
    let Some(_turn) = turn() else { return };
    let a = Tensor::full([90, 90], 1.0);
    macro_rules! check {
        ($($function:ident),*) => {$(
            for view in [a.view(), a.t()] {
                morok::release_memory();
                $function::prepare(&view).unwrap();
                let mut out = Tensor::zeros([90, 90]);
                let first_call = || allocations(|| $function::into(&mut out, &view).unwrap());
                let count = std::thread::scope(|scope| scope.spawn(first_call).join().unwrap());
                assert_eq!((count, out[[89, 89]]), (0, 8100.0), stringify!($function));
            }
        )*};
    }
    check!(chain, ahead, fixed);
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
        let assert_only_jobs = |call: &mut dyn FnMut()| {
            call();
            let jobs = JOBS.load(Relaxed);
            let count = allocations(|| (0..3).for_each(|_| call()));
            assert_eq!(count, if threads > 1 { JOBS.load(Relaxed) - jobs } else { 0 });
        };
        pool.install(|| {
            assert_only_jobs(&mut || cube::into(&mut out.view_mut().t(), &a.t()).unwrap());
            assert_only_jobs(&mut || assert_eq!(add(&large, &large).unwrap()[[699, 699]], 2.0));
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

#[test]
fn jobs_do_not_pile_up_in_a_busy_pool() {
    let Some(_turn) = turn() else { return };
    let a = Tensor::full([1024, 1024], 1.0);
    assert!(add::explain(&a, &a).unwrap().to_string().contains("shared by the pool"));
    let workers = rayon::current_num_threads();
    let barrier = Arc::new(Barrier::new(workers + 1));
    let theirs = Arc::clone(&barrier);
    add::prepare(&a, &a).unwrap();
    add(&a, &a).unwrap();
    rayon::spawn_broadcast(move |_| (0..2).for_each(|_| _ = theirs.wait()));
    barrier.wait();
    let count = allocations(|| (0..2 * workers + 20).for_each(|_| drop(add(&a, &a))));
    // Nor do those of threads that come and go.
    let asks_for_help = || {
        let jobs = JOBS.load(Relaxed);
        let call = || allocations(|| drop(add(&a, &a)));
        std::thread::scope(|scope| scope.spawn(call).join().unwrap());
        JOBS.load(Relaxed) > jobs
    };
    let stops_asking = (0..2000).any(|_| !asks_for_help());
    barrier.wait();
    assert!(stops_asking);
    // One may be a block of rayon's queue.
    assert!(count <= workers, "{count}");
}

#[test]
fn release_memory_empties_the_pools() {
    let Some(_turn) = turn() else { return };
    let work = || {
        let a = Tensor::full([1024, 1024], 1.0);
        add_copies(&a, &a.t()).unwrap();
    };
    work();
    morok::release_memory();
    let before = LIVE.load(Relaxed);
    work();
    // Two tensors, and the scratch for a copy.
    assert!(LIVE.load(Relaxed) > before + (11 << 20));
    morok::release_memory();
    assert!(LIVE.load(Relaxed) < before + (1 << 20));
}

#[cfg(target_os = "linux")]
#[test]
fn the_system_can_take_back_the_memory_of_dropped_tensors() {
    /// The MiB that are resident, and that the system may not just drop.
    fn firm() -> i64 {
        let text = std::fs::read_to_string("/proc/self/smaps_rollup").unwrap();
        let kib =
            |name| text.split_whitespace().skip_while(|word| *word != name).nth(1).unwrap().parse::<i64>();
        (kib("Anonymous:").unwrap() - kib("LazyFree:").unwrap()) >> 10
    }

    fn page_faults() -> libc::c_long {
        // SAFETY: the structure is only integers, which the call fills in.
        unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_THREAD, &raw mut usage);
            usage.ru_minflt
        }
    }

    let Some(_turn) = turn() else { return };
    let tensors = || {
        let fill = |&mib: &usize| {
            let mut tensor = Tensor::<u8>::zeros([mib << 20]);
            tensor.as_mut_slice().chunks_mut(4096).for_each(|page| page[0] = 1);
            tensor
        };
        Vec::from_iter([[3; 30].as_slice(), &[5; 10], &[200]].concat().iter().map(fill))
    };
    morok::release_memory();
    let before = firm();
    let held = tensors();
    assert!(firm() - before > 330);
    drop(held);
    assert!(firm() - before < 80, "{}", firm() - before);

    let faults = page_faults();
    let held = tensors();
    assert!(page_faults() - faults < 50, "{}", page_faults() - faults);
    assert!(firm() - before > 330);
    drop(held);
    morok::release_memory();
    assert!(firm() - before < 10, "{}", firm() - before);
}
