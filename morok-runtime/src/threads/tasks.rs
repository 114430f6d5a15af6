//! The numbered tasks of one piece of work, and how threads divide them.
//!
//! Each thread takes a seat, which comes with a contiguous share of the tasks. It works through that share, and then
//! through what is left of the others. A thread asks for the same seat each time, so its data stays in its cache.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// A place for one thread. It shares no pair of cache lines with another.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Seat {
    is_taken: AtomicBool,
    /// The first task of its share that nobody has claimed.
    next: AtomicU64,
    end: AtomicU64,
}

/// Runs a task, given the number of the thread's seat and that of the task.
pub(super) type Work<'a> = &'a (dyn Fn(usize, u64) + Sync);

/// The atomics only hand out each seat and task once. It is for the owner to order the tasks' writes.
pub(super) struct Tasks<'a> {
    seats: &'a [Seat],
    work: Work<'a>,
    /// Whether nothing is left to claim, which saves looking at every seat.
    is_drained: AtomicBool,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl<'a> Tasks<'a> {
    /// Divides `count` tasks among the seats. The first seat is the caller's.
    pub(super) fn new(seats: &'a [Seat], count: u64, work: Work<'a>) -> Self {
        let (each, spare) = (count / seats.len() as u64, count % seats.len() as u64);
        let start = |seat: u64| seat * each + seat.min(spare);
        for (seat, number) in seats.iter().zip(0..) {
            seat.is_taken.store(number == 0, Relaxed);
            seat.next.store(start(number), Relaxed);
            seat.end.store(start(number + 1), Relaxed);
        }
        Self { seats, work, is_drained: AtomicBool::new(false), panic: Mutex::new(None) }
    }

    /// Takes the first free seat from this one on.
    pub(super) fn take_seat(&self, wish: usize) -> Option<usize> {
        let take = |seat: &Seat| !seat.is_taken.load(Relaxed) && !seat.is_taken.swap(true, Relaxed);
        self.seats_from(wish % self.seats.len()).find(|&number| take(&self.seats[number]))
    }

    /// Runs tasks in this seat until all have been claimed, or one has panicked.
    pub(super) fn work_in(&self, seat: usize) {
        let work = || {
            for share in self.seats_from(seat).take_while(|_| !self.is_drained.load(Relaxed)) {
                let Seat { next, end, .. } = &self.seats[share];
                let end = end.load(Relaxed);
                while let Ok(task) =
                    next.fetch_update(Relaxed, Relaxed, |task| (task < end).then(|| task + 1))
                {
                    (self.work)(seat, task);
                }
            }
        };
        if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
            self.panic.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(panic);
        }
        self.is_drained.store(true, Relaxed);
    }

    /// The first panic of a task.
    pub(super) fn into_panic(self) -> Option<Box<dyn Any + Send>> {
        self.panic.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn seats_from(&self, first: usize) -> impl Iterator<Item = usize> {
        (first..self.seats.len()).chain(0..first)
    }
}
