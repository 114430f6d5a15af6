//! The JIT as its users see it: which calls it gets, what it compiles and keeps, and what happens without it.

#![cfg(feature = "jit")]

mod cache;
#[cfg(feature = "syntax")]
mod emitter;
mod fallback;
mod history;
mod machine_code;
#[cfg(feature = "syntax")]
mod program;
#[path = "../support/rerun.rs"]
mod rerun;
mod routing;
mod shortage;

use std::sync::{Mutex, MutexGuard, PoisonError};

type Outcome = Result<(), morok::Error>;

/// Keeps the tests apart, as they share the JIT's counters and its capacity. Gives `None` if a variable has
/// chosen the back end.
fn turn() -> Option<MutexGuard<'static, ()>> {
    static TURN: Mutex<()> = Mutex::new(());
    if std::env::var_os("MOROK_BACKEND").is_some_and(|name| !name.is_empty()) {
        println!("skipped: MOROK_BACKEND chooses the back end");
        return None;
    }
    Some(TURN.lock().unwrap_or_else(PoisonError::into_inner))
}

/// The compilations that some work causes.
fn compilations(work: impl FnOnce() -> Outcome) -> u64 {
    let before = morok::jit::stats();
    work().unwrap();
    let after = morok::jit::stats();
    assert_eq!(after.failures, before.failures);
    after.compilations - before.compilations
}

/// Small whole numbers, whose sums are exact in any order.
fn whole(len: usize) -> Vec<f32> {
    (0..len).map(|at| (at * 7 % 13) as f32 - 6.0).collect()
}
