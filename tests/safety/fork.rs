//! Calls in a forked child, which has none of its parent's other threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use morok::kernel;

use crate::kernels::{add, total_of};
use crate::rerun::rerun;
use crate::support::*;

/// Set in a process where no other test runs, and so none holds a lock of `std` or of the harness.
const ALONE: &str = "MOROK_TEST_ALONE";

fn is_skipped() -> bool {
    let is_alone = std::env::var_os(ALONE).is_some();
    if !is_alone {
        println!("skipped: this runs in a process of its own");
    }
    !is_alone
}

#[track_caller]
fn in_a_child(work: impl FnOnce()) {
    let mut status = -1;
    // SAFETY: the child runs only the work, and ends without returning. The alarm ends it if it hangs.
    unsafe {
        match libc::fork() {
            0 => {
                libc::alarm(120);
                libc::_exit(catch_unwind(AssertUnwindSafe(work)).is_err().into())
            }
            child => assert_eq!(libc::waitpid(child, &raw mut status, 0), child),
        }
    }
    assert_eq!(status, 0);
}

fn check_threaded_calls() {
    let x = Tensor::full([1024, 1024], 1);
    assert!(add::explain(&x, &x).unwrap().to_string().contains("shared by the pool"));
    assert_eq!(total_of(&add(&x, &x).unwrap()).unwrap(), 2 << 20);
}

#[test]
fn after_threaded_calls() {
    if is_skipped() {
        return;
    }
    check_threaded_calls();
    in_a_child(|| {
        check_threaded_calls();
        on_threads(2, check_threaded_calls);
    });
    on_threads(2, || {
        check_threaded_calls();
        in_a_child(check_threaded_calls);
    });
    check_threaded_calls();
}

/// The other thread is nearly always compiling the shape that the child asks for, or holding a pool of memory.
#[test]
fn while_another_thread_holds_a_lock() {
    kernel!(
        fn row_sums<M, N>(x: &Tensor<i32, M, N>) -> Tensor<i32, M> {
            x.sum_axis(1)
        }
    );
    if is_skipped() {
        return;
    }
    let compile = || {
        for columns in 2..6 {
            assert_eq!(row_sums(&Tensor::full([3, columns], 1)).unwrap().as_slice(), [columns as i32; 3]);
        }
    };
    let recycle = || {
        drop(Tensor::from(Vec::<u8>::with_capacity(1 << 20)));
        morok::release_memory();
    };
    for work in [&compile as &(dyn Fn() + Sync), &recycle] {
        let (has_started, is_done) = (AtomicBool::new(false), AtomicBool::new(false));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                has_started.store(true, SeqCst);
                while !is_done.load(SeqCst) {
                    work();
                }
            });
            while !has_started.load(SeqCst) {
                std::thread::yield_now();
            }
            let forks = catch_unwind(AssertUnwindSafe(|| (0..10).for_each(|_| in_a_child(work))));
            is_done.store(true, SeqCst);
            forks.unwrap();
        });
    }
}

#[test]
fn rerun_alone() {
    rerun("fork::", &[(ALONE, "1"), ("RUST_TEST_THREADS", "1")]);
}
