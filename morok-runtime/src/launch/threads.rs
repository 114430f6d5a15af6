//! Launches that their caller shares with rayon's current pool.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{Frame, Launch, Run, least};
use crate::threads::{Team, pool_size};

/// The threads that these launches can use. Small work does not start rayon's global pool.
#[inline]
pub(super) fn available(launches: &[Launch<impl Run>]) -> usize {
    if launches.iter().any(|launch| launch.workers(usize::MAX) > 1) { pool_size() } else { 1 }
}

/// The start of the workers' scratch.
struct Memory(*mut u8);

// SAFETY: each worker uses a part of its own.
unsafe impl Sync for Memory {}

impl<K: Run> Launch<K> {
    /// As [`Self::run_here`], on a team of this many threads, each with its own part of `scratch`.
    pub(super) unsafe fn run_on(&self, team: &Team, threads: usize, frame: &Frame, scratch: *mut u8) -> u32 {
        let workers = self.workers(threads);
        if workers <= 1 {
            // SAFETY: passed on to the caller.
            return unsafe { self.run_here(frame, scratch) };
        }
        let (scratch, code) = (&Memory(scratch), AtomicU32::new(0));
        team.share(workers, self.tasks as u64, &|seat, task| {
            let scratch = scratch.0.wrapping_add(seat * self.scratch_stride());
            // SAFETY: no other thread has this task or this scratch, and the caller vouches for the rest.
            let own = unsafe { self.kernel.run(frame, task as i64, scratch) };
            if own != 0 {
                let _ = code.fetch_update(Relaxed, Relaxed, |code| Some(least(code, own)));
            }
        });
        code.into_inner()
    }
}
