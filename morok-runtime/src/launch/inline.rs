//! Launches of a function on plain arrays. With constant sizes, all of this optimises away.

use std::mem::MaybeUninit;

use super::{Arena, Frame, Step, Stop, in_order};
use crate::memory::{Reserve, Stack, with_own_scratch};
use crate::stack;

/// This much scratch lies in the caller's own stack frame, where the optimiser can turn it into registers.
const INLINE_BYTES: usize = 1024;

/// The entry of a plain array or a scalar in a table of buffers.
#[inline(always)]
pub fn buffer<T>(address: *const T) -> *mut u8 {
    address as *mut u8
}

/// One call of a function on plain arrays. It has the methods of [`Call`](super::Call), but uses no threads,
/// and takes no lock for up to 1 MiB of scratch.
pub struct InlineCall {
    frame: Frame,
    reserve: &'static Reserve,
    pub(crate) stop: Option<Stop>,
}

impl InlineCall {
    /// Prepares a call. The tables must outlive it.
    #[inline(always)]
    pub(crate) fn new(buffers: &[*mut u8], vars: &[u64], reserve: &'static Reserve) -> Self {
        Self { frame: Frame::new(buffers, vars), reserve, stop: None }
    }

    /// The parameters, outputs and variables.
    #[inline(always)]
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// Takes the steps, with temporaries of these sizes.
    ///
    /// # Safety
    /// The kernels must be sound to run so, on this call's frame.
    #[inline(always)]
    pub unsafe fn run<const N: usize>(&mut self, temporaries: &[usize; N], steps: &[Step]) {
        let arena = Arena::new(temporaries, steps, 1);
        let mut table = [std::ptr::null_mut(); N];
        self.stop = Stop::after(if arena.bytes <= INLINE_BYTES {
            let mut memory = MaybeUninit::<Stack<INLINE_BYTES>>::uninit();
            let (frame, scratch) = arena.place(self.frame, &mut table, Stack::start(&mut memory));
            // SAFETY: the memory holds the arena, and the caller vouches for the kernels.
            Ok(unsafe { in_order(&frame, steps, scratch) })
        } else {
            let frame = self.frame;
            with_own_scratch(arena.bytes, self.reserve, &mut move |memory| {
                let (frame, scratch) = arena.place(frame, &mut table, memory);
                // SAFETY: as above.
                unsafe { in_order(&frame, steps, scratch) }
            })
        });
    }

    /// Calls `run` on a stack that has room for this many bytes.
    pub fn with_stack(&mut self, bytes: usize, run: impl FnOnce(&mut Self)) {
        if let Err(shortage) = stack::with_room(bytes, || run(self)) {
            self.stop = Some(Stop::OutOfMemory(shortage));
        }
    }
}
