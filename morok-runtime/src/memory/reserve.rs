//! The scratch that `prepare` keeps for one function, which a call takes without waiting or allocating.

use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Block;
use crate::fork::Lock;

/// The blocks of one call of a function. Nothing ever waits for them: a call that finds them taken uses the pool.
pub(crate) struct Reserve {
    is_filled: AtomicBool,
    blocks: Mutex<Vec<Block>>,
}

/// The reserves that have been filled.
static FILLED: Lock<Vec<&'static Reserve>> = Lock::new(Vec::new());

/// The blocks of the call that a thread is in, and whether they are being gathered.
#[derive(Clone, Copy)]
struct Loan(*mut Vec<Block>, bool);

thread_local!(static LOAN: Cell<Option<Loan>> = const { Cell::new(None) });

impl Reserve {
    pub(crate) const fn new() -> Self {
        Self { is_filled: AtomicBool::new(false), blocks: Mutex::new(Vec::new()) }
    }

    #[inline(always)]
    pub(super) fn is_filled(&self) -> bool {
        self.is_filled.load(Relaxed)
    }

    /// Does some work, whose scratch comes from here if it can.
    #[inline(always)]
    pub(crate) fn lend<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.is_filled() { self.during(false, work) } else { work() }
    }

    /// Does some work, and keeps all the scratch that it has used.
    pub(crate) fn fill<T>(&'static self, work: impl FnOnce() -> T) -> T {
        let mut filled = FILLED.lock();
        if !self.is_filled.swap(true, Relaxed) {
            filled.push(self);
        }
        drop(filled);
        self.during(true, work)
    }

    #[inline(never)]
    fn during<T>(&self, gathers: bool, work: impl FnOnce() -> T) -> T {
        struct Restore(Option<Loan>);
        impl Drop for Restore {
            fn drop(&mut self) {
                LOAN.set(self.0);
            }
        }
        let mut blocks = self.blocks.try_lock().ok();
        // It is dropped first, so the pointer never outlives the guard.
        let _restore = Restore(LOAN.replace(blocks.as_mut().map(|blocks| Loan(&raw mut **blocks, gathers))));
        work()
    }
}

/// Shows `look` the blocks that are lent to this thread, if any, and whether they are being gathered.
fn with_loan<T>(look: impl FnOnce(&mut Vec<Block>, bool) -> Option<T>) -> Option<T> {
    let Loan(blocks, gathers) = LOAN.get()?;
    // SAFETY: this thread holds their guard while the loan lasts, and `look` does not come back here.
    look(unsafe { &mut *blocks }, gathers)
}

/// The smallest of the lent blocks that has this room.
pub(super) fn take(bytes: usize) -> Option<Block> {
    with_loan(|blocks, _| {
        let at =
            (0..blocks.len()).filter(|&at| blocks[at].room() >= bytes).min_by_key(|&at| blocks[at].room())?;
        Some(blocks.swap_remove(at))
    })
}

/// The largest spare block that may serve for so many bytes. One that will be kept must not be wasteful.
pub(super) fn largest(bytes: usize) -> usize {
    with_loan(|_, gathers| gathers.then_some(bytes)).unwrap_or(usize::MAX)
}

/// Keeps a block that was lent, or any while they are being gathered. It gives back any other.
pub(super) fn keep(block: Block, was_lent: bool) -> Option<Block> {
    let mut block = Some(block);
    with_loan(|blocks, gathers| {
        let kept = block.take_if(|_| was_lent || gathers)?;
        if !was_lent {
            // SAFETY: the block has this room, and nothing uses it. Touching its pages now spares a call the faults.
            unsafe { kept.aligned().write_bytes(0, kept.room()) };
        }
        blocks.push(kept);
        Some(())
    });
    block
}

/// Frees the blocks of every reserve that no call is using.
pub(crate) fn release_reserves() {
    FILLED.lock().retain(|reserve| {
        let Ok(mut blocks) = reserve.blocks.try_lock() else { return true };
        reserve.is_filled.store(false, Relaxed);
        blocks.drain(..).for_each(|block| super::SCRATCH.give(block));
        false
    });
}
