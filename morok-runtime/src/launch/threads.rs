//! Launches that their caller shares with rayon's current pool.

use std::sync::{Mutex, PoisonError};

use morok_core::graph::Fault;

use super::{Frame, Launch, Run};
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
    pub(super) unsafe fn run_on(
        &self,
        team: &Team,
        threads: usize,
        frame: &Frame,
        scratch: *mut u8,
    ) -> Option<Fault> {
        let workers = self.workers(threads);
        if workers <= 1 {
            // SAFETY: passed on to the caller.
            return unsafe { self.run_here(frame, scratch) };
        }
        let (scratch, least) = (&Memory(scratch), Mutex::new(None::<(Fault, u64)>));
        team.share(workers, self.tasks as u64, &|seat, task| {
            let scratch = scratch.0.wrapping_add(seat * self.scratch_stride());
            // SAFETY: no other thread has this task or this scratch, and the caller vouches for the rest.
            if let Some(fault) = unsafe { self.kernel.run(frame, task as i64, scratch) } {
                let mut least = least.lock().unwrap_or_else(PoisonError::into_inner);
                *least = least
                    .filter(|least| (least.0.number, least.1) < (fault.number, task))
                    .or(Some((fault, task)));
            }
        });
        least.into_inner().unwrap_or_else(PoisonError::into_inner).map(|least| least.0)
    }
}
