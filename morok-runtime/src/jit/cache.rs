//! Keeps compiled code, up to a limit for the whole process.
//!
//! A hit writes no memory that other threads use. Code that is evicted lives until the last call that is
//! running it returns.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, RwLock, Weak};

use arc_swap::ArcSwapOption;

use super::{Code, Failure, stats};
use crate::fork::{Lock, Once};

/// The place for the code of one class, or of one shape.
#[derive(Default)]
pub(crate) struct Slot {
    code: ArcSwapOption<Code>,
    /// The same code, while `prepare` keeps it. Nothing waits for this lock, and taking it allocates nothing, as a
    /// thread's first use of `code` may.
    pinned: RwLock<Option<Arc<Code>>>,
    is_pinned: AtomicBool,
    /// Whether it has been hit since eviction last passed it.
    used: AtomicBool,
    /// Held while it is compiled, so that threads that race compile it once.
    compiling: Lock<()>,
    /// Why it can never be compiled. That is not tried again, so its calls keep to one back end.
    failure: Once<Failure>,
}

struct Residents {
    /// The slots that hold code, with its size, in the order that eviction will come to them.
    queue: VecDeque<(Weak<Slot>, usize)>,
    capacity: usize,
}

static RESIDENTS: Lock<Residents> = Lock::new(Residents { queue: VecDeque::new(), capacity: 32 << 20 });

/// Sets how many bytes of compiled code the process keeps, which is 32 MiB at first.
///
/// Beyond that, the code that has gone unused longest is freed, and compiled again if it is needed. That
/// changes no result. The latest compilation is kept whatever its size.
///
/// ```
/// # use morok_runtime as morok;
/// morok::jit::set_capacity(4 << 20);
/// ```
pub fn set_capacity(bytes: usize) {
    let mut residents = RESIDENTS.lock();
    residents.capacity = bytes;
    residents.make_room(0);
}

/// The slots that have been pinned.
static PINNED: Lock<Vec<Weak<Slot>>> = Lock::new(Vec::new());

/// Lets go of the code that `prepare` has kept, but for any that is running.
pub(crate) fn unpin() {
    PINNED.lock().retain(|slot| {
        let Some(slot) = slot.upgrade() else { return false };
        let Ok(mut pinned) = slot.pinned.try_write() else { return true };
        slot.is_pinned.store(false, Relaxed);
        *pinned = None;
        false
    });
}

impl Residents {
    /// Evicts until this many more bytes fit. A slot that has been used gets one more turn.
    fn make_room(&mut self, bytes: usize) {
        self.queue.retain(|(slot, _)| slot.strong_count() > 0);
        let mut total = self.queue.iter().map(|(_, bytes)| bytes).sum::<usize>() + bytes;
        let mut reprieves = self.queue.len();
        while total > self.capacity
            && let Some((weak, bytes)) = self.queue.pop_front()
        {
            match weak.upgrade() {
                Some(slot) if reprieves > 0 && slot.used.swap(false, Relaxed) => {
                    reprieves -= 1;
                    self.queue.push_back((weak, bytes));
                    continue;
                }
                Some(slot) => {
                    slot.code.store(None);
                    stats::evicted();
                }
                None => {}
            }
            total -= bytes;
        }
    }
}

impl Slot {
    /// Lends `run` the code, if it is there.
    #[inline]
    pub(super) fn with<R>(&self, run: impl FnOnce(&Code) -> Option<R>) -> Option<R> {
        if self.is_pinned.load(Relaxed)
            && let Ok(pinned) = self.pinned.try_read()
            && let Some(code) = &*pinned
        {
            return run(code);
        }
        let guard = self.code.load();
        let code = guard.as_ref()?;
        if !self.used.load(Relaxed) {
            self.used.store(true, Relaxed);
        }
        run(code)
    }

    /// Keeps its code from eviction until [`unpin`].
    pub(super) fn pin(self: &Arc<Self>, code: &Arc<Code>) {
        let mut all = PINNED.lock();
        // Only a call that saw it pinned earlier can have the lock, and then not for long.
        while !self.is_pinned.load(Relaxed) {
            if let Ok(mut pinned) = self.pinned.try_write() {
                *pinned = Some(Arc::clone(code));
                self.is_pinned.store(true, Relaxed);
                all.push(Arc::downgrade(self));
            }
        }
    }

    /// Fails if it can never be compiled.
    pub(super) fn check(&self) -> Result<(), Failure> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// The code, after compiling it if need be.
    #[cold]
    pub(super) fn fill(
        self: &Arc<Self>,
        compile: impl FnOnce() -> Result<Arc<Code>, Failure>,
    ) -> Result<Arc<Code>, Failure> {
        self.check()?;
        let _turn = self.compiling.lock();
        self.check()?;
        if let Some(code) = self.code.load_full() {
            stats::hit();
            return Ok(code);
        }
        let code = compile().map_err(|failure| match failure {
            Failure::Shortage => failure,
            _ => self.failure.get_or_init(|| failure).clone(),
        })?;
        let mut residents = RESIDENTS.lock();
        residents.make_room(code.bytes());
        residents.queue.push_back((Arc::downgrade(self), code.bytes()));
        self.code.store(Some(Arc::clone(&code)));
        Ok(code)
    }
}
