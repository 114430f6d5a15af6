//! Blocks that are kept for reuse.

use std::ops::RangeInclusive;

use super::{Block, pages};
use crate::fork::Lock;

/// The most blocks that a pool holds.
const SLOTS: usize = 64;

/// The system may take back all of a pool's memory but the latest this many bytes. Offering a page and writing it again
/// costs a little, which a loop of calls then pays only on results so large that they have huge pages.
const FIRM_BYTES: usize = 64 << 20;

/// A bounded set of spare blocks. It allocates nothing itself, and frees the oldest blocks when full.
pub(super) struct Pool {
    /// The most bytes that it holds.
    capacity: usize,
    spares: Lock<Spares>,
}

struct Spares {
    /// The first `count` are in use, oldest first.
    slots: [Spare; SLOTS],
    count: usize,
    bytes: usize,
    firm_bytes: usize,
}

struct Spare {
    block: Block,
    /// How much of its room, from the start, has not been offered to the system.
    firm_bytes: usize,
}

impl Spare {
    const EMPTY: Self = Self { block: Block::EMPTY, firm_bytes: 0 };

    /// Offers the system at least this many more bytes, or all that are left, and gives their number.
    fn offer(&mut self, bytes: usize) -> usize {
        let start = self.block.aligned().as_ptr();
        let cut = start.addr() + self.firm_bytes.saturating_sub(bytes);
        // A cut inside a huge page would split it.
        let kept = (cut - cut % pages::HUGE_PAGE_BYTES).saturating_sub(start.addr());
        // SAFETY: the range lies in the block, whose contents nobody needs.
        unsafe { pages::offer(start.wrapping_add(kept)..start.wrapping_add(self.firm_bytes)) };
        std::mem::replace(&mut self.firm_bytes, kept) - kept
    }
}

impl Spares {
    fn remove(&mut self, slot: usize) -> Block {
        self.slots[slot..self.count].rotate_left(1);
        self.count -= 1;
        let Spare { block, firm_bytes } = std::mem::replace(&mut self.slots[self.count], Spare::EMPTY);
        self.bytes -= block.room();
        self.firm_bytes -= firm_bytes;
        block
    }

    fn add(&mut self, block: Block) {
        let room = block.room();
        self.slots[self.count] = Spare { block, firm_bytes: room };
        self.count += 1;
        self.bytes += room;
        self.firm_bytes += room;
        for spare in &mut self.slots[..self.count] {
            let Some(excess @ 1..) = self.firm_bytes.checked_sub(FIRM_BYTES) else { break };
            self.firm_bytes -= spare.offer(excess);
        }
    }
}

impl Pool {
    pub(super) const fn new(capacity: usize) -> Self {
        let spares = Spares { slots: [Spare::EMPTY; SLOTS], count: 0, bytes: 0, firm_bytes: 0 };
        Self { capacity, spares: Lock::new(spares) }
    }

    /// The smallest block whose room is in this range. Of equals it is the newest, which may be in cache.
    pub(super) fn take(&self, room: RangeInclusive<usize>) -> Option<Block> {
        let mut spares = self.spares.lock();
        let room_of = |slot: &usize| spares.slots[*slot].block.room();
        let slot =
            (0..spares.count).rev().filter(|slot| room.contains(&room_of(slot))).min_by_key(room_of)?;
        Some(spares.remove(slot))
    }

    /// Keeps a block, unless it is larger than the pool.
    pub(super) fn give(&self, block: Block) {
        let Some(others) = self.capacity.checked_sub(block.room()) else { return };
        let mut spares = self.spares.lock();
        while spares.count == SLOTS || spares.bytes > others {
            spares.remove(0);
        }
        spares.add(block);
    }

    /// Frees every block.
    #[cold]
    pub(super) fn clear(&self) {
        let mut spares = self.spares.lock();
        while spares.count > 0 {
            let block = spares.remove(0);
            // SAFETY: the block is about to be freed.
            unsafe { pages::discard(block.memory()) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::Fill;

    fn give(pool: &Pool, bytes: usize) -> usize {
        let block = Block::new(bytes, 1, Fill::Uninit).unwrap();
        let address = block.base().addr().get();
        pool.give(block);
        address
    }

    fn take(pool: &Pool, room: RangeInclusive<usize>) -> Option<usize> {
        pool.take(room).map(|block| block.base().addr().get())
    }

    #[test]
    fn the_smallest_block_that_fits_is_taken_once() {
        let pool = Pool::new(1 << 20);
        let [_, middle, large] = [1000, 2000, 3000].map(|bytes| give(&pool, bytes));
        assert_eq!(take(&pool, 1500..=1600), None);
        assert_eq!(take(&pool, 1500..=4000), Some(middle));
        assert_eq!(take(&pool, 1500..=4000), Some(large));
        assert_eq!(take(&pool, 1500..=4000), None);
    }

    #[test]
    fn the_oldest_blocks_make_way() {
        let pool = Pool::new(5500);
        let [_, second, third, _] = [1000, 2000, 3000, 6000].map(|bytes| give(&pool, bytes));
        assert_eq!([(); 3].map(|()| take(&pool, 0..=usize::MAX)), [Some(second), Some(third), None]);
    }

    #[test]
    fn the_number_of_blocks_is_bounded() {
        let pool = Pool::new(1 << 20);
        for _ in 0..2 * SLOTS {
            give(&pool, 8);
        }
        assert_eq!(std::iter::from_fn(|| take(&pool, 0..=usize::MAX)).count(), SLOTS);
    }
}
