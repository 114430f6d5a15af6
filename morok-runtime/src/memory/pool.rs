//! Blocks that are kept for reuse.

use std::ops::RangeInclusive;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Block;

/// The most blocks that a pool holds.
const SLOTS: usize = 64;

/// A bounded set of spare blocks. It allocates nothing itself, and frees the oldest blocks when full.
pub(super) struct Pool {
    /// The most bytes that it holds.
    capacity: usize,
    spares: Mutex<Spares>,
}

struct Spares {
    /// The first `count` are in use, oldest first.
    blocks: [Block; SLOTS],
    count: usize,
    bytes: usize,
}

impl Spares {
    fn remove(&mut self, slot: usize) -> Block {
        self.blocks[slot..self.count].rotate_left(1);
        self.count -= 1;
        let block = std::mem::replace(&mut self.blocks[self.count], Block::EMPTY);
        self.bytes -= block.room();
        block
    }
}

impl Pool {
    pub(super) const fn new(capacity: usize) -> Self {
        Self { capacity, spares: Mutex::new(Spares { blocks: [Block::EMPTY; SLOTS], count: 0, bytes: 0 }) }
    }

    /// The smallest block whose room is in this range. Of equals it is the newest, which may be in cache.
    pub(super) fn take(&self, room: RangeInclusive<usize>) -> Option<Block> {
        let mut spares = self.lock();
        let room_of = |slot: &usize| spares.blocks[*slot].room();
        let slot =
            (0..spares.count).rev().filter(|slot| room.contains(&room_of(slot))).min_by_key(room_of)?;
        Some(spares.remove(slot))
    }

    /// Keeps a block, unless it is larger than the pool.
    pub(super) fn give(&self, block: Block) {
        let Some(others) = self.capacity.checked_sub(block.room()) else { return };
        let mut spares = self.lock();
        while spares.count == SLOTS || spares.bytes > others {
            spares.remove(0);
        }
        let slot = spares.count;
        spares.count += 1;
        spares.bytes += block.room();
        spares.blocks[slot] = block;
    }

    /// Frees every block.
    #[cold]
    pub(super) fn clear(&self) {
        let mut spares = self.lock();
        while spares.count > 0 {
            spares.remove(0);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Spares> {
        self.spares.lock().unwrap_or_else(PoisonError::into_inner)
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
