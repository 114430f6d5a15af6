//! Launches that their caller shares with rayon's current pool.

use std::sync::{Mutex, PoisonError};

use morok_core::graph::Fault;

use super::{Frame, Launch, Run, Step, run_here, scratch_stride, workers};
use crate::threads::{Team, pool_size};

/// The threads that these steps can use. Small work does not start rayon's global pool.
#[inline]
pub(super) fn available(steps: &[Step<impl Run>]) -> usize {
    if steps.iter().any(|step| workers(step.launch(), usize::MAX) > 1) { pool_size() } else { 1 }
}

/// The start of the workers' scratch.
struct Memory(*mut u8);

// SAFETY: each worker uses a part of its own.
unsafe impl Sync for Memory {}

/// As [`run_here`], on a team of this many threads, each with its own part of `scratch`.
pub(super) unsafe fn run_on(
    launch: &Launch<impl Run>,
    team: &Team,
    threads: usize,
    frame: &Frame,
    scratch: *mut u8,
) -> Option<Fault> {
    let workers = workers(launch, threads);
    if workers <= 1 {
        // SAFETY: passed on to the caller.
        return unsafe { run_here(launch, frame, scratch) };
    }
    let (scratch, least) = (&Memory(scratch), Mutex::new(None::<(Fault, u64)>));
    team.share(workers, launch.tasks as u64, &|seat, task| {
        let scratch = scratch.0.wrapping_add(seat * scratch_stride(launch));
        // SAFETY: no other thread has this task or this scratch, and the caller vouches for the rest.
        if let Some(fault) = unsafe { launch.kernel.run(frame, task as i64, scratch) } {
            let mut least = least.lock().unwrap_or_else(PoisonError::into_inner);
            *least = least
                .filter(|least| (least.0.number, least.1) < (fault.number, task))
                .or(Some((fault, task)));
        }
    });
    least.into_inner().unwrap_or_else(PoisonError::into_inner).map(|least| least.0)
}
