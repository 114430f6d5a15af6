//! A tensor without its element type.

use std::ptr::NonNull;

use super::Shape;
use crate::memory::{self, Block, Fill, OutOfMemory};

/// Memory for row-major elements, and their shape.
pub struct Storage {
    pub(super) block: Block,
    /// The first element, which lies in the block.
    pub(crate) data: NonNull<u8>,
    pub(crate) shape: Shape,
}

// SAFETY: the pointer refers to the block, which the storage owns.
unsafe impl Send for Storage {}
// SAFETY: nothing is written through a shared reference.
unsafe impl Sync for Storage {}

impl Storage {
    /// Aligned memory for elements of `width` bytes.
    #[inline]
    pub(crate) fn new(shape: Shape, width: usize, fill: Fill) -> Result<Self, OutOfMemory> {
        let block = memory::for_tensor(shape.count().saturating_mul(width), width, fill)?;
        Ok(Self { data: block.aligned(), block, shape })
    }
}

impl Drop for Storage {
    #[inline]
    fn drop(&mut self) {
        memory::recycle(std::mem::replace(&mut self.block, Block::EMPTY));
    }
}
