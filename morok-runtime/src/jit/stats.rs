//! Counts what the JIT does.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

/// What the JIT has done in this process, from [`stats`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The calls that found their code compiled.
    pub hits: u64,
    /// The times that a function was compiled while a call, or `prepare`, waited.
    pub compilations: u64,
    /// The time that those took.
    pub time: Duration,
    /// The times that a shape which had taken much time was compiled again, while its calls went on.
    pub refinements: u64,
    /// The memory that compiled code and its constants occupy now.
    pub bytes: usize,
    /// The times that code was dropped to keep within the [capacity](super::set_capacity).
    pub evictions: u64,
    /// The compilations that failed. Their calls ran build-time code if they could, and else gave an error.
    pub failures: u64,
}

/// A counter that shares no pair of cache lines with another.
#[repr(align(128))]
struct Stripe(AtomicU64);

/// Each thread counts its hits in one of these, so that calls do not contend.
static HITS: [Stripe; 64] = [const { Stripe(AtomicU64::new(0)) }; 64];
static COMPILATIONS: AtomicU64 = AtomicU64::new(0);
static REFINEMENTS: AtomicU64 = AtomicU64::new(0);
static NANOSECONDS: AtomicU64 = AtomicU64::new(0);
static BYTES: AtomicUsize = AtomicUsize::new(0);
static EVICTIONS: AtomicU64 = AtomicU64::new(0);
static FAILURES: AtomicU64 = AtomicU64::new(0);

/// What the JIT has done so far, on all threads.
///
/// ```
/// # use morok_runtime as morok;
/// let stats = morok::jit::stats();
/// println!("{} compilations took {:?}", stats.compilations, stats.time);
/// # Ok::<(), morok::Error>(())
/// ```
pub fn stats() -> Stats {
    Stats {
        hits: HITS.iter().map(|stripe| stripe.0.load(Relaxed)).sum(),
        compilations: COMPILATIONS.load(Relaxed),
        time: Duration::from_nanos(NANOSECONDS.load(Relaxed)),
        refinements: REFINEMENTS.load(Relaxed),
        bytes: BYTES.load(Relaxed),
        evictions: EVICTIONS.load(Relaxed),
        failures: FAILURES.load(Relaxed),
    }
}

#[inline]
pub(super) fn hit() {
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static STRIPE: usize = THREADS.fetch_add(1, Relaxed) % HITS.len());
    HITS[STRIPE.try_with(|stripe| *stripe).unwrap_or(0)].0.fetch_add(1, Relaxed);
}

pub(super) fn compiled(time: Duration) {
    COMPILATIONS.fetch_add(1, Relaxed);
    NANOSECONDS.fetch_add(time.as_nanos() as u64, Relaxed);
}

pub(super) fn refined() {
    REFINEMENTS.fetch_add(1, Relaxed);
}

pub(super) fn allocated(bytes: usize) {
    BYTES.fetch_add(bytes, Relaxed);
}

pub(super) fn freed(bytes: usize) {
    BYTES.fetch_sub(bytes, Relaxed);
}

pub(super) fn evicted() {
    EVICTIONS.fetch_add(1, Relaxed);
}

pub(super) fn failed() {
    FAILURES.fetch_add(1, Relaxed);
}
