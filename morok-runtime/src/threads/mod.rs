//! Work that a thread shares with rayon's current pool.
//!
//! The caller works through its own tasks, and the pool's workers join in when they are free. It waits only for
//! tasks that have started, and runs nobody else's jobs. So a busy, forked or missing pool, or a lock that the
//! caller holds, cannot stall it.

mod crew;
mod tasks;

pub(crate) use crew::{Team, with_team};

use std::error::Error;
use std::panic::catch_unwind;

use crate::float_mode::FloatMode;
use crate::fork::{self, Once};

/// The size of the current pool, or 1 if it has no threads: the system would not start them, or they stayed in the
/// parent of this process.
pub(crate) fn pool_size() -> usize {
    /// Its size, and the generation of the process that has its threads.
    static GLOBAL: Once<(usize, usize)> = Once::new();
    if rayon::current_thread_index().is_some() {
        // Even a process that has only workers as callers must hear of its forks.
        static WATCHES_FORKS: Once<()> = Once::new();
        WATCHES_FORKS.get_or_init(|| ());
        return if fork::is_survivor() { 1 } else { rayon::current_num_threads() };
    }
    // A new thread takes the floating-point mode of the one that starts it.
    let &(size, generation) =
        GLOBAL.get_or_init(|| (FloatMode::USUAL.during(start_global_pool), fork::generation()));
    if generation == fork::generation() { size } else { 1 }
}

/// Gives its size. rayon panics if it is asked for that of a pool that could not start.
fn start_global_pool() -> usize {
    // Where there are no threads at all, rayon makes the caller its pool, but only if it is left to itself.
    if cfg!(target_family = "wasm") {
        return rayon::current_num_threads();
    }
    match rayon::ThreadPoolBuilder::new().build_global() {
        Ok(()) => rayon::current_num_threads(),
        Err(refusal) if refusal.source().is_some() => 1,
        // The program has started it, or has tried to.
        Err(_) if cfg!(panic = "abort") && std::thread::Builder::new().spawn(|| ()).is_err() => 1,
        Err(_) => catch_unwind(rayon::current_num_threads).unwrap_or(1),
    }
}

#[cfg(test)]
mod tests;
