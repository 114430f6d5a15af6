//! Memory on a GPU, and the pool that keeps it for reuse.
//!
//! All of a device's work is in one stream, so a block may be handed on while kernels that use it are still
//! queued: whatever its next owner queues runs after them. The devices of a GPU share one pool, and so one limit,
//! but each takes only its own blocks.

use std::collections::VecDeque;
use std::sync::Arc;

use super::device::Shared;
use super::driver::Address;
use super::{Device, lock};
use crate::Error;

/// The most blocks that a pool holds.
const SLOTS: usize = 1024;

/// The address of nothing, which is aligned as every block is.
const EMPTY: Address = 256;

#[derive(Clone, Copy)]
struct Block {
    address: Address,
    room: usize,
}

/// The blocks of dropped allocations and their devices, oldest first.
#[derive(Default)]
pub(super) struct Pool {
    spares: VecDeque<(Block, Arc<Shared>)>,
    bytes: usize,
}

impl Pool {
    /// The newest block of a device that has this much room, and not much more.
    fn take(&mut self, device: &Arc<Shared>, room: usize) -> Option<Block> {
        let fits = room..=room.saturating_add(room / 4);
        let suits = |(block, owner): &(Block, _)| Arc::ptr_eq(owner, device) && fits.contains(&block.room);
        Some(self.remove(self.spares.iter().rposition(suits)?).0)
    }

    fn remove(&mut self, slot: usize) -> (Block, Arc<Shared>) {
        self.spares.remove(slot).inspect(|(block, _)| self.bytes -= block.room).expect("the slot is in use")
    }

    fn free(&mut self, slot: usize) {
        let (block, owner) = self.remove(slot);
        // SAFETY: the block came from this driver, and only the pool had it.
        unsafe { owner.driver.free(block.address) };
    }

    /// Frees the oldest blocks, until the rest hold at most `capacity` bytes.
    pub(super) fn shrink(&mut self, capacity: usize) {
        while self.bytes > capacity || self.spares.len() > SLOTS {
            self.free(0);
        }
    }

    /// Frees the blocks of a device.
    pub(super) fn evict(&mut self, device: &Arc<Shared>) {
        for slot in (0..self.spares.len()).rev() {
            if Arc::ptr_eq(&self.spares[slot].1, device) {
                self.free(slot);
            }
        }
    }
}

/// Bytes on a GPU, which return to its pool when this is dropped.
pub(super) struct Allocation {
    pub(super) device: Device,
    block: Block,
}

impl Allocation {
    /// Memory that holds anything.
    pub(super) fn new(device: &Device, bytes: usize) -> Result<Self, Error> {
        let block = if bytes == 0 { Block { address: EMPTY, room: 0 } } else { block(device, bytes)? };
        Ok(Self { device: device.clone(), block })
    }

    pub(super) fn address(&self) -> Address {
        self.block.address
    }

    /// Gives up the memory, which the caller must then free.
    #[cfg(feature = "cudarc")]
    pub(super) fn leak(mut self) -> Address {
        self.block.room = 0;
        self.block.address
    }
}

fn block(device: &Device, bytes: usize) -> Result<Block, Error> {
    let shortage = || Error::CudaOutOfMemory { kernel: None, bytes };
    if bytes > device.shared.properties.memory_bytes {
        return Err(shortage());
    }
    // Rounding lets a size that grows slowly keep finding its last block.
    let room = bytes.next_multiple_of((bytes.next_power_of_two() / 16).clamp(512, 2 << 20));
    let (driver, spare) = (device.driver(), lock(&device.shared.pool).take(&device.shared, room));
    let block = match spare {
        Some(block) => block,
        None => {
            device.shared.counts.allocations.add();
            let mut address = driver.allocate(room)?;
            if address.is_none() {
                device.release_memory()?;
                address = driver.allocate(room)?;
            }
            Block { address: address.ok_or_else(shortage)?, room }
        }
    };
    driver.lend(block.address, bytes);
    Ok(block)
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.block.room > 0 {
            let mut pool = lock(&self.device.shared.pool);
            pool.spares.push_back((self.block, Arc::clone(&self.device.shared)));
            pool.bytes += self.block.room;
            pool.shrink(self.device.shared.properties.memory_bytes / 4);
        }
    }
}
