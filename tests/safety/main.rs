//! Memory safety from safe code, on every back end.
//!
//! The tests run as a user's calls would, and then again in a process for each back end and instruction set. On
//! `MOROK_BACKEND=rust`, a function with run-time sizes runs the code that `aot` gives it.

#![cfg(all(target_os = "linux", target_pointer_width = "64"))]

#[macro_use]
#[allow(dead_code, unused_imports, unused_macros, reason = "the suite `language` uses the rest")]
#[path = "../language/support.rs"]
mod support;

mod allocation;
mod allocator;
mod empty;
mod fences;
mod float_mode;
mod fork;
mod kernels;
mod large;
mod overflow;
mod panics;
#[path = "../support/rerun.rs"]
mod rerun;
mod stale;
mod strides;

use std::sync::{Mutex, MutexGuard, PoisonError};

use rerun::rerun;

/// Keeps the tests apart, as they share Morok's pools of memory.
fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

#[test]
fn rerun_compiled() {
    rerun("", &[("MOROK_BACKEND", "rust")]);
    rerun("", &[("MOROK_BACKEND", "rust"), ("MOROK_ISA", "sse2")]);
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512f") {
        rerun("", &[("MOROK_BACKEND", "rust"), ("MOROK_ISA", "avx2")]);
    }
}

#[cfg(feature = "jit")]
#[test]
fn rerun_through_the_jit_for_sse2() {
    rerun("", &[("MOROK_BACKEND", "jit")]);
    rerun("", &[("MOROK_BACKEND", "jit"), ("MOROK_ISA", "sse2")]);
}

#[test]
fn rerun_interpreted_for_avx512() {
    rerun("", &[("MOROK_BACKEND", "interp"), ("MOROK_ISA", "avx512")]);
}
