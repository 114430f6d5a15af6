//! One allocation from the global allocator.

use std::alloc::{self, Layout};
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::ptr::NonNull;

use super::{ALIGN, Fill, pages};

/// Blocks of this size or more ask for huge pages. A smaller one may not contain a whole huge page.
const HUGE_FROM: usize = 4 << 20;

/// An owned allocation, which may be uninitialised.
///
/// It is allocated with the alignment of its elements and padded to reach [`ALIGN`]. That is quicker than
/// asking the allocator for the alignment, and lets the block come from a `Vec` and become one again.
pub(crate) struct Block {
    base: NonNull<u8>,
    /// What was asked of the allocator. A size of zero means that nothing was.
    layout: Layout,
}

// SAFETY: a block owns its memory, and the global allocator may be called from any thread.
unsafe impl Send for Block {}
// SAFETY: a shared block only hands out raw pointers.
unsafe impl Sync for Block {}

impl Block {
    /// A block without memory, whose pointer is aligned.
    pub(crate) const EMPTY: Self = Self {
        base: NonNull::new(std::ptr::without_provenance_mut(ALIGN)).unwrap(),
        layout: Layout::new::<()>(),
    };

    /// A block with room for `bytes` wherever the allocator puts it, or `None` if that has no memory.
    #[inline]
    pub(super) fn new(bytes: usize, align: usize, fill: Fill) -> Option<Self> {
        if bytes == 0 {
            return Some(Self::EMPTY);
        }
        let layout = Layout::from_size_align(bytes.checked_add(ALIGN - align)?, align).ok()?;
        // SAFETY: the layout's size is not zero.
        let base = NonNull::new(unsafe {
            match fill {
                Fill::Uninit => alloc::alloc(layout),
                Fill::Zeros => alloc::alloc_zeroed(layout),
            }
        })?;
        let block = Self { base, layout };
        if bytes >= HUGE_FROM {
            pages::ask_for_huge(block.memory());
        }
        Some(block)
    }

    /// Takes over a vector's memory. The elements stay at [`Self::base`].
    pub(crate) fn from_vec<T: Copy>(vec: Vec<T>) -> Self {
        let layout = Layout::array::<T>(vec.capacity()).expect("a vector's capacity has a layout");
        let base = NonNull::new(ManuallyDrop::new(vec).as_mut_ptr()).expect("a vector's pointer is not null");
        Self { base: base.cast(), layout }
    }

    /// The `len` elements at `data` as a vector, which takes over the block if it could have allocated it.
    ///
    /// # Safety
    /// They must be initialised, and lie in this block.
    pub(crate) unsafe fn take_vec<T: Copy>(&mut self, data: NonNull<T>, len: usize) -> Vec<T> {
        let capacity = self.layout.size() / size_of::<T>();
        if Layout::array::<T>(capacity) != Ok(self.layout) {
            // SAFETY: the caller vouches for the elements.
            return unsafe { std::slice::from_raw_parts(data.as_ptr(), len) }.to_vec();
        }
        let base = ManuallyDrop::new(std::mem::replace(self, Self::EMPTY)).base.cast::<T>();
        // SAFETY: the allocation has the layout of `capacity` elements and no other owner, and the elements
        // are moved to its start, by a copy that allows overlap.
        unsafe {
            if data != base {
                data.copy_to(base, len);
            }
            Vec::from_raw_parts(base.as_ptr(), len, capacity)
        }
    }

    /// The first byte.
    #[inline]
    pub(crate) fn base(&self) -> NonNull<u8> {
        self.base
    }

    /// The first address that is a multiple of [`ALIGN`]. [`Self::room`] bytes follow it.
    #[inline]
    pub(crate) fn aligned(&self) -> NonNull<u8> {
        self.base.map_addr(|address| address.saturating_add(self.padding()))
    }

    /// The number of bytes from [`Self::aligned`] on.
    #[inline]
    pub(super) fn room(&self) -> usize {
        self.layout.size().saturating_sub(self.padding())
    }

    /// All of its bytes.
    pub(super) fn memory(&self) -> Range<*mut u8> {
        self.base.as_ptr()..self.base.as_ptr().wrapping_add(self.layout.size())
    }

    #[inline]
    fn padding(&self) -> usize {
        self.base.addr().get().wrapping_neg() % ALIGN
    }
}

impl Drop for Block {
    #[inline]
    fn drop(&mut self) {
        if self.layout.size() != 0 {
            // SAFETY: the block owns memory that the global allocator gave for this layout.
            unsafe { alloc::dealloc(self.base.as_ptr(), self.layout) }
        }
    }
}
