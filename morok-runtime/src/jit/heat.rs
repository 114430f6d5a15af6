//! Finds the shapes that take much time, without reading a clock.
//!
//! Each thread adds up what the model expects its calls to take. Whenever that passes a quantum, the call in hand is
//! charged with it, as a sampling profiler would do. So most calls write no memory that other threads use.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

const QUANTUM_NANOSECONDS: u64 = 250_000;
/// What a call takes besides its kernels.
const CALL_NANOSECONDS: u64 = 50;

/// The time of a few recent shapes of one class: part of a hash of each, above its microseconds.
#[derive(Default)]
pub(super) struct Heat([AtomicU64; 8]);

impl Heat {
    /// Counts a call that takes this long and has these values. Says whether such calls have now taken `enough`, in more
    /// than one of them.
    #[inline]
    pub(super) fn count(
        &self,
        nanoseconds: u64,
        values: impl Iterator<Item = u64>,
        enough: Duration,
    ) -> bool {
        thread_local!(static OWED: Cell<u64> = const { Cell::new(0) });
        let owed = OWED.get().saturating_add(nanoseconds).saturating_add(CALL_NANOSECONDS);
        OWED.set(if owed < QUANTUM_NANOSECONDS { owed } else { 0 });
        owed >= QUANTUM_NANOSECONDS && self.charge(owed / 1000, values, enough)
    }

    #[cold]
    fn charge(&self, microseconds: u64, values: impl Iterator<Item = u64>, enough: Duration) -> bool {
        let hash =
            values.fold(1, |hash: u64, value| (hash ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)) >> 32;
        let entry = &self.0[(hash >> 29) as usize];
        let before =
            Some(entry.load(Relaxed)).filter(|entry| entry >> 32 == hash).map_or(0, |entry| entry as u32);
        let total = (u64::from(before) + microseconds).min(u32::MAX.into());
        entry.store(hash << 32 | total, Relaxed);
        before > 0 && u128::from(total) >= enough.as_micros()
    }
}
