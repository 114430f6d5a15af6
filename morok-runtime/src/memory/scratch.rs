//! Memory that a call borrows while it runs.

use std::mem::MaybeUninit;

use super::{ALIGN, Block, Fill, OutOfMemory, SCRATCH, allocate};

/// Aligned, uninitialised memory, which is kept for later calls when it is dropped.
pub(crate) struct Scratch(Block);

impl Scratch {
    pub(crate) fn new(bytes: usize) -> Result<Self, OutOfMemory> {
        let spare = if bytes == 0 { None } else { SCRATCH.take(bytes..=usize::MAX) };
        spare.map_or_else(|| allocate(bytes, 1, Fill::Uninit), Ok).map(Self)
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.0.aligned().as_ptr()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if self.0.room() > 0 {
            SCRATCH.give(std::mem::replace(&mut self.0, Block::EMPTY));
        }
    }
}

/// Aligned, uninitialised memory for a stack frame.
#[repr(C, align(64))]
pub(crate) struct Stack<const BYTES: usize>(MaybeUninit<[u8; BYTES]>);

const _: () = assert!(align_of::<Stack<1>>() == ALIGN);

impl<const BYTES: usize> Stack<BYTES> {
    #[inline(always)]
    pub(crate) fn start(memory: &mut MaybeUninit<Self>) -> *mut u8 {
        memory.as_mut_ptr().cast()
    }

    #[inline(never)]
    fn lend(work: &mut dyn FnMut(*mut u8) -> u32) -> u32 {
        work(Self::start(&mut MaybeUninit::uninit()))
    }
}

/// Calls `work` with `bytes` of aligned, uninitialised memory. They are on the stack if that takes no more
/// than `stack` bytes of it, or 1 MiB.
pub(crate) fn with_scratch(
    bytes: usize,
    stack: usize,
    work: &mut dyn FnMut(*mut u8) -> u32,
) -> Result<u32, OutOfMemory> {
    macro_rules! try_frames {
        ($($kib:literal),*) => {$(
            if bytes <= $kib << 10 && $kib << 10 <= stack {
                return Ok(Stack::<{ $kib << 10 }>::lend(work));
            }
        )*};
    }
    try_frames!(2, 16, 64, 128, 256, 512, 1024);
    let scratch = Scratch::new(bytes)?;
    Ok(work(scratch.start()))
}
