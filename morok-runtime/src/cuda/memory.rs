//! Memory on a GPU, and the pool that keeps it for reuse.
//!
//! All of a device's work is in one stream, so a block may be handed on while kernels that use it are still
//! queued: whatever its next owner queues runs after them.

use std::collections::VecDeque;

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

/// The blocks of dropped allocations, oldest first.
#[derive(Default)]
pub(super) struct Pool {
    spares: VecDeque<Block>,
    bytes: usize,
}

impl Pool {
    /// The newest block that has this much room, and not much more.
    fn take(&mut self, room: usize) -> Option<Block> {
        let fits = room..=room.saturating_add(room / 4);
        self.remove(self.spares.iter().rposition(|block| fits.contains(&block.room))?)
    }

    fn remove(&mut self, slot: usize) -> Option<Block> {
        self.spares.remove(slot).inspect(|block| self.bytes -= block.room)
    }

    /// Frees the oldest blocks, until the rest hold at most `capacity` bytes.
    pub(super) fn shrink(&mut self, capacity: usize, driver: &dyn super::driver::Driver) {
        while (self.bytes > capacity || self.spares.len() > SLOTS)
            && let Some(block) = self.remove(0)
        {
            // SAFETY: the block came from this driver, and only the pool had it.
            unsafe { driver.free(block.address) };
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
    let (driver, spare) = (device.driver(), lock(&device.shared.pool).take(room));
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
            pool.spares.push_back(self.block);
            pool.bytes += self.block.room;
            pool.shrink(self.device.shared.properties.memory_bytes / 4, self.device.driver());
        }
    }
}
