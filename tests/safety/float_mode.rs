//! Callers that flush subnormal numbers to zero, beside callers that do not.

#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]

use std::arch::asm;
use std::hint::black_box;

use morok::kernel;

use crate::rerun::rerun;
use crate::support::*;
use crate::turn;

kernel!(
    fn scale<N>(x: &Tensor<f32, N>, by: f32) -> Tensor<f32, N> {
        x * by
    }
);

/// 1e-40, as the product of 1e-30 and 1e-10.
const TINY: u32 = (1e-30f32 * 1e-10).to_bits();

fn set_flushing(flushes: bool) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: both are valid modes, and the tests compare bits.
    unsafe {
        asm!("ldmxcsr [{}]", in(reg) &if flushes { 0x9fc0u32 } else { 0x1f80 })
    };
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as above.
    unsafe {
        asm!("msr fpcr, {}", in(reg) u64::from(flushes) << 24)
    };
}

fn is_flushing() -> bool {
    (black_box(1e-30f32) * black_box(1e-10)).to_bits() == 0
}

/// Memcheck keeps no such mode.
fn is_skipped() -> bool {
    set_flushing(true);
    let works = is_flushing();
    set_flushing(false);
    if !works {
        println!("skipped: this processor does not flush to zero");
    }
    !works
}

/// Makes a call with enough work for threads, in one mode, and checks every element.
#[track_caller]
fn check_a_call(flushes: bool) {
    let x = vec![1e-30; shrunk((1 << 22) + 3, 67)];
    set_flushing(flushes);
    let y = scale(&x, 1e-10).unwrap();
    assert_eq!(is_flushing(), flushes);
    set_flushing(false);
    let expected = if flushes { 0 } else { TINY };
    assert!(y.as_slice().iter().all(|y| y.to_bits() == expected));
}

#[test]
fn tasks_have_their_callers_mode_and_workers_keep_their_own() {
    let _turn = turn();
    if is_skipped() {
        return;
    }
    for workers_flush in [false, true] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3);
        pool.start_handler(move |_| set_flushing(workers_flush)).build().unwrap().install(|| {
            check_a_call(!workers_flush);
            set_flushing(workers_flush);
            assert_eq!(rayon::broadcast(|_| is_flushing()), [workers_flush; 3]);
        });
    }
}

#[test]
fn the_first_call_leaves_no_mode_behind() {
    let _turn = turn();
    if !is_skipped() {
        check_a_call(true);
        check_a_call(false);
        assert!(!rayon::broadcast(|_| is_flushing()).contains(&true));
    }
}

#[test]
fn rerun_where_that_call_starts_the_pool() {
    rerun("the_first_call_leaves_no_mode_behind", &[]);
}

/// The size is a constant to the JIT, which then folds the product.
#[test]
fn folded_constants_do_not_depend_on_the_first_caller() -> Outcome {
    kernel!(
        fn tiny<N>(x: &Tensor<u32, N>) -> Tensor<u32, N> {
            x + (N as f32 * 1e-30 * 1e-10).to_bits()
        }
    );
    let _turn = turn();
    if !is_skipped() {
        set_flushing(true);
        let first = tiny(&[0]);
        set_flushing(false);
        first?;
        assert_eq!(tiny(&[0])?.as_slice(), [TINY]);
    }
    Ok(())
}
