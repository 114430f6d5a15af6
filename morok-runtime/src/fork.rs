//! Locks, and values that are made once, which a forked child can still use.
//!
//! A child has only the thread that forked, so whatever another thread held at that moment would stay held for ever.
//! A fork therefore waits until no thread holds one of these.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

/// A mutex that is free in a forked child, and that a panic does not poison.
#[derive(Default)]
pub(crate) struct Lock<T>(Mutex<T>);

pub(crate) struct Guard<'a, T> {
    value: MutexGuard<'a, T>,
    /// Dropped after the value.
    _hold: Hold,
}

impl<T> Lock<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub(crate) fn lock(&self) -> Guard<'_, T> {
        let _hold = Hold::new();
        Guard { value: self.0.lock().unwrap_or_else(PoisonError::into_inner), _hold }
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

/// A `OnceLock` that a forked child never finds half made. Making the value must not wait for another thread that
/// takes a [`Lock`] or fills a `Once`.
pub(crate) struct Once<T>(OnceLock<T>);

impl<T> Once<T> {
    pub(crate) const fn new() -> Self {
        Self(OnceLock::new())
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<&T> {
        self.0.get()
    }

    #[inline]
    pub(crate) fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.get().unwrap_or_else(|| self.fill(make))
    }

    #[cold]
    fn fill(&self, make: impl FnOnce() -> T) -> &T {
        let _hold = Hold::new();
        self.0.get_or_init(make)
    }
}

impl<T> Default for Once<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// How many forks lie between this process and the one that first used Morok.
#[inline]
pub(crate) fn generation() -> usize {
    GENERATION.load(SeqCst)
}

/// Whether this thread made a fork, and so is all that the child has of its parent's threads.
#[inline]
pub(crate) fn is_survivor() -> bool {
    IS_SURVIVOR.get()
}

static GENERATION: AtomicUsize = AtomicUsize::new(0);

/// The number of threads that have a [`Hold`], and [`FORKING`] while no other may get one.
static HOLDERS: AtomicUsize = AtomicUsize::new(0);
const FORKING: usize = 1 << (usize::BITS - 1);

thread_local! {
    static HOLDS: Cell<usize> = const { Cell::new(0) };
    static IS_SURVIVOR: Cell<bool> = const { Cell::new(false) };
}

/// Keeps other threads from forking. A thread may have several.
struct Hold(PhantomData<*const ()>);

impl Hold {
    fn new() -> Self {
        if HOLDS.replace(HOLDS.get() + 1) == 0 {
            #[cfg(all(unix, not(target_family = "wasm"), not(miri)))]
            handlers::register();
            add_between_forks(1);
        }
        Self(PhantomData)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        if HOLDS.replace(HOLDS.get() - 1) == 1 {
            HOLDERS.fetch_sub(1, SeqCst);
        }
    }
}

fn add_between_forks(amount: usize) {
    let add = |holders| (holders & FORKING == 0).then(|| holders + amount);
    wait_until(|| HOLDERS.fetch_update(SeqCst, SeqCst, add).is_ok());
}

/// Polls, since a queue of waiting threads would itself be left in the child.
fn wait_until(is_done: impl Fn() -> bool) {
    while !is_done() {
        std::thread::sleep(Duration::from_micros(50));
    }
}

#[cfg(all(unix, not(target_family = "wasm"), not(miri)))]
mod handlers {
    use std::sync::atomic::AtomicBool;

    use super::*;

    thread_local!(static IS_FORKING: Cell<bool> = const { Cell::new(false) });

    /// Threads that race each register the handlers, which do nothing when they run again for one fork.
    pub(super) fn register() {
        static IS_REGISTERED: AtomicBool = AtomicBool::new(false);
        if !IS_REGISTERED.load(SeqCst) {
            // SAFETY: the handlers only use atomics and sleep, which is allowed on either side of a fork.
            if unsafe { libc::pthread_atfork(Some(before), Some(after), Some(in_child)) } == 0 {
                IS_REGISTERED.store(true, SeqCst);
            }
        }
    }

    extern "C" fn before() {
        if !IS_FORKING.replace(true) {
            add_between_forks(FORKING);
            // A signal handler may fork while its own thread has a hold.
            let own = usize::from(HOLDS.get() > 0);
            wait_until(|| HOLDERS.load(SeqCst) <= FORKING + own);
        }
    }

    extern "C" fn after() {
        if IS_FORKING.replace(false) {
            HOLDERS.fetch_sub(FORKING, SeqCst);
        }
    }

    extern "C" fn in_child() {
        GENERATION.fetch_add(1, SeqCst);
        IS_SURVIVOR.set(true);
        after();
    }
}
