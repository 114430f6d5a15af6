//! Memory for tensors and scratch: aligned for vectors, recycled when large, and never a reason to abort.

mod block;
#[cfg(any(feature = "jit", feature = "cuda"))]
mod list;
mod pages;
mod pool;
mod reserve;
mod scratch;

pub(crate) use block::Block;
#[cfg(any(feature = "jit", feature = "cuda"))]
pub(crate) use list::Room;
pub(crate) use reserve::{Reserve, release_reserves};
pub(crate) use scratch::{Scratch, Stack, with_own_scratch, with_scratch};

use crate::Error;
use pool::Pool;

/// The alignment of all data that the runtime allocates: a cache line, and the widest vector.
pub(crate) const ALIGN: usize = 64;

/// Smaller tensors go back to the allocator, which keeps such sizes mapped.
const POOLED_FROM: usize = 128 << 10;

/// The buffers of dropped tensors. Touching a page for the first time costs more than most kernels do.
static TENSORS: Pool = Pool::new(512 << 20);

/// The scratch of finished calls. It is a pool of its own, so that dropping tensors never evicts it.
static SCRATCH: Pool = Pool::new(512 << 20);

/// A request for this many bytes failed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutOfMemory(pub usize);

impl From<OutOfMemory> for Error {
    fn from(OutOfMemory(bytes): OutOfMemory) -> Self {
        Self::OutOfMemory { kernel: None, bytes: Some(bytes) }
    }
}

/// What new memory holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fill {
    Uninit,
    Zeros,
}

/// A block with room for a tensor of `bytes` bytes, whose elements have the alignment `align`.
#[inline]
pub(crate) fn for_tensor(bytes: usize, align: usize, fill: Fill) -> Result<Block, OutOfMemory> {
    // A small tensor must not keep a much larger buffer alive.
    if bytes >= POOLED_FROM
        && let Some(block) = TENSORS.take(bytes..=bytes.saturating_add(bytes / 4))
    {
        if fill == Fill::Zeros {
            // SAFETY: the block has room for `bytes` from its aligned start, and nothing else refers to it.
            unsafe { block.aligned().write_bytes(0, bytes) };
        }
        return Ok(block);
    }
    allocate(bytes, align, fill)
}

/// Disposes of the block of a dropped tensor.
#[inline]
pub(crate) fn recycle(block: Block) {
    if block.room() >= POOLED_FROM {
        TENSORS.give(block);
    }
}

/// Empties the pools.
pub(crate) fn release() {
    TENSORS.clear();
    SCRATCH.clear();
}

/// A fresh block. Before it gives up, it frees what the pools hold.
#[inline]
fn allocate(bytes: usize, align: usize, fill: Fill) -> Result<Block, OutOfMemory> {
    let retry = || {
        release();
        Block::new(bytes, align, fill)
    };
    Block::new(bytes, align, fill).or_else(retry).ok_or(OutOfMemory(bytes))
}
