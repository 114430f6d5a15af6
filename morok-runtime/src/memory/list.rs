//! Room for the lists that describe a call, which neither allocates when warm nor aborts.

use std::mem::MaybeUninit;
use std::slice;

use super::{ALIGN, OutOfMemory, Scratch};

/// Room for one list of plain values: on the stack for up to `N`, and else in scratch.
pub(crate) struct Room<T, const N: usize> {
    stack: [MaybeUninit<T>; N],
    scratch: Option<Scratch>,
}

impl<T: Copy, const N: usize> Room<T, N> {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self { stack: [const { MaybeUninit::uninit() }; N], scratch: None }
    }

    /// A copy of these values.
    #[cfg(feature = "jit")]
    #[inline]
    pub(crate) fn copy(&mut self, values: &[T]) -> Result<&mut [T], OutOfMemory> {
        Ok(self.reserve(values.len())?.write_copy_of_slice(values))
    }

    /// The values of an iterator that knows its length.
    #[inline]
    pub(crate) fn collect(&mut self, values: impl Iterator<Item = T>) -> Result<&mut [T], OutOfMemory> {
        let (places, mut filled) = (self.reserve(values.size_hint().0)?, 0);
        for value in values {
            places[filled].write(value);
            filled += 1;
        }
        // SAFETY: this many have been written.
        Ok(unsafe { places[..filled].assume_init_mut() })
    }

    #[inline]
    fn reserve(&mut self, len: usize) -> Result<&mut [MaybeUninit<T>], OutOfMemory> {
        const { assert!(align_of::<T>() <= ALIGN) };
        if len <= N {
            return Ok(&mut self.stack[..len]);
        }
        let scratch = self.scratch.insert(Scratch::new(len.saturating_mul(size_of::<T>()))?);
        // SAFETY: the scratch is aligned, has room for this many values, and is borrowed with `self`.
        Ok(unsafe { slice::from_raw_parts_mut(scratch.start().cast(), len) })
    }
}
