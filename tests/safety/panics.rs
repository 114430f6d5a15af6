//! Panics beside a call and inside one, and threads that cannot start.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use morok::__private::{Call, Frame, Kernel, Launch};
use morok::{Cpu, Device};
use rayon::prelude::*;

use crate::allocator::{Side, fenced};
use crate::kernels::{divide, total_of};
use crate::rerun::rerun;
use crate::support::*;
use crate::turn;

/// A panic that prints nothing.
fn unwind() -> ! {
    resume_unwind(Box::new("planted"))
}

#[track_caller]
fn assert_unwinds<T>(work: impl FnOnce() -> T) {
    let panic = catch_unwind(AssertUnwindSafe(work)).err().expect("it must panic");
    assert_eq!(panic.downcast_ref::<&str>(), Some(&"planted"));
}

/// Makes a call that has a temporary and, unless it is interpreted, enough work for threads.
fn check_a_call(by: i32) {
    let shape = [shrunk(512, 2), 512];
    let (mut y, divisors) = (Tensor::full(shape, 7 * by), Tensor::full(shape, by));
    assert!(
        interpreted()
            || divide::explain(&mut y, &divisors).unwrap().to_string().contains("shared by the pool")
    );
    divide(&mut y, &divisors).unwrap();
    assert!(y == Tensor::full(shape, 7));
}

#[test]
fn calls_nest_among_jobs_that_panic() {
    let _turn = turn();
    on_threads(3, || {
        assert_unwinds(|| {
            (1..9).into_par_iter().for_each(|job| if job % 3 == 0 { unwind() } else { check_a_call(job) })
        });
        check_a_call(5);
    });
}

/// No input makes generated code panic, so this stands in for a fault of the compiler, through the macro's own door.
#[test]
fn a_task_that_panics_leaves_the_others_their_scratch() {
    static STARTED: AtomicBool = AtomicBool::new(false);
    static PANICKED: AtomicBool = AtomicBool::new(false);
    static FINISHED: AtomicBool = AtomicBool::new(false);
    const SCRATCH: usize = 1 << 20;

    /// The two tasks wait for each other, so they are on different threads.
    unsafe fn task(_: &Frame, number: i64, scratch: *mut u8, _: &mut [u64; 2]) -> u32 {
        let wait_for = |flag: &AtomicBool| {
            while !flag.load(SeqCst) {
                std::thread::yield_now()
            }
        };
        if number == 1 {
            wait_for(&STARTED);
            PANICKED.store(true, SeqCst);
            unwind();
        }
        STARTED.store(true, SeqCst);
        wait_for(&PANICKED);
        for _ in 0..20 {
            // If the scratch were back in its pool, this would free it.
            fenced(Side::End, std::thread::yield_now);
            // SAFETY: the launch asks for this much.
            unsafe { scratch.write_bytes(1, SCRATCH) };
        }
        FINISHED.store(true, SeqCst);
        0
    }

    unsafe fn run(call: &mut Call) {
        let launch =
            Launch { kernel: task as _, tasks: 2, parallel: true, scratch: SCRATCH as i64, undo: None };
        // SAFETY: the tasks use only their scratch.
        unsafe { call.run(&[], &[morok::__private::Step::Run(launch)]) }
    }

    static KERNEL: Kernel = Kernel::new("fn \"planted\"\n", None, &[("portable", run)]);
    if ["MOROK_BACKEND", "MOROK_ISA"].iter().any(|name| std::env::var_os(name).is_some()) {
        return println!("skipped: a variable chooses other code");
    }
    let _turn = turn();
    on_threads(2, || {
        // SAFETY: the function has no operands and no variables.
        assert_unwinds(|| fenced(Side::End, || unsafe { Cpu::call(&KERNEL, [], &mut []) }));
        assert!(FINISHED.load(SeqCst));
        check_a_call(2);
    });
}

#[test]
fn a_half_made_tensor_is_never_seen() {
    let _turn = turn();
    assert_unwinds(|| Tensor::from_fn([200_000], |[i]| if i == 1000 { unwind() } else { 0xffu8 }));
    assert!(Tensor::<u8>::zeros([200_000]).as_slice() == [0; 200_000]);
}

/// Set in a child process where a panic ends the process, as it does with `panic = "abort"`.
const NO_PANICS: &str = "MOROK_TEST_ABORT";

#[test]
fn large_work_on_the_global_pool() -> Outcome {
    let _turn = turn();
    if std::env::var_os(NO_PANICS).is_some() {
        std::panic::set_hook(Box::new(|_| std::process::abort()));
    }
    let rows = shrunk(1024, 2);
    let x = Tensor::from_vec([rows, 1024], vec![1; rows << 10])?;
    assert_eq!([total_of(&x)?, total_of(&x)?], [rows as i32 * 1024; 2]);
    Ok(())
}

#[test]
fn rerun_where_no_thread_can_start() {
    let stack = (1u64 << 60).to_string();
    rerun(
        "large_work_on_the_global_pool",
        &[("RUST_MIN_STACK", &stack), ("RUST_TEST_THREADS", "1"), (NO_PANICS, "1")],
    );
}
