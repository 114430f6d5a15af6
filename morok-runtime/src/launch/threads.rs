//! Launches on rayon's current pool.
//!
//! Only `scope` and `join` are used, whose jobs live on the stack; `spawn` would allocate. A caller outside
//! the pool therefore waits while the pool works, and enters it once for all of its launches.

use std::ops::Range;
use std::panic::catch_unwind;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicI64, Ordering};

use super::{Frame, Launch, Run, least, undo};

/// The threads that these launches can use. Small work does not start rayon's global pool.
#[inline]
pub(super) fn available(launches: &[Launch<impl Run>]) -> usize {
    if launches.iter().any(|launch| launch.workers(usize::MAX) > 1) { pool_size() } else { 1 }
}

/// The size of the current pool, or 1 if the system will not start its threads.
fn pool_size() -> usize {
    // rayon panics then, and has no way to ask that leaves the pool's defaults alone.
    static GLOBAL: LazyLock<usize> = LazyLock::new(|| catch_unwind(rayon::current_num_threads).unwrap_or(1));
    if rayon::current_thread_index().is_some() { rayon::current_num_threads() } else { *GLOBAL }
}

/// The start of the workers' scratch.
struct Memory(*mut u8);

// SAFETY: each worker uses a part of its own.
unsafe impl Sync for Memory {}

/// As [`super::in_order`], on up to `threads` threads, each with its own part of `scratch`.
pub(super) unsafe fn in_order(
    frame: &Frame,
    launches: &[Launch<impl Run>],
    scratch: *mut u8,
    threads: usize,
) -> u32 {
    let scratch = &Memory(scratch);
    rayon::scope(|_| {
        let fault = launches.iter().enumerate().find_map(|(number, launch)| {
            let tasks = Tasks { frame, launch, scratch, next: AtomicI64::new(0) };
            // SAFETY: the caller vouches for the kernels, the frame and scratch for this many workers.
            let code = unsafe { tasks.share(0..launch.workers(threads)) };
            (code != 0).then_some((number, code))
        });
        let Some((number, code)) = fault else { return 0 };
        // SAFETY: as above, and every task has finished.
        unsafe { undo(frame, &launches[..=number], scratch.0) };
        code
    })
}

/// The tasks of one launch, which workers take in turn.
struct Tasks<'a, K> {
    frame: &'a Frame,
    launch: &'a Launch<K>,
    scratch: &'a Memory,
    next: AtomicI64,
}

impl<K: Run> Tasks<'_, K> {
    /// Offers these workers to the pool, and gives the least code of their tasks that is not 0.
    unsafe fn share(&self, workers: Range<usize>) -> u32 {
        if workers.len() > 1 {
            let middle = workers.start + workers.len() / 2;
            // SAFETY: passed on to the caller; the halves have different workers.
            let half = |workers| move || unsafe { self.share(workers) };
            let (a, b) = rayon::join(half(workers.start..middle), half(middle..workers.end));
            return least(a, b);
        }
        let scratch = self.scratch.0.wrapping_add(workers.start * self.launch.scratch_stride());
        let mut code = 0;
        loop {
            // `join` orders the tasks' writes; the counter only has to hand out each number once.
            let task = self.next.fetch_add(1, Ordering::Relaxed);
            if task >= self.launch.tasks {
                return code;
            }
            // SAFETY: no other worker has this task or this scratch, and the caller vouches for the rest.
            code = least(code, unsafe { self.launch.kernel.run(self.frame, task, scratch) });
        }
    }
}
