//! Memory that a call borrows while it runs.

use std::cell::Cell;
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
    fn lend<T>(work: &mut dyn FnMut(*mut u8) -> T) -> T {
        work(Self::start(&mut MaybeUninit::uninit()))
    }
}

/// This much scratch lies on the stack, where it needs no lock. A thread's whole stack may be as small as 128 KiB.
const STACK_BYTES: usize = 16 << 10;

/// The most that a thread keeps for [`with_own_scratch`].
const OWN_BYTES: usize = 1 << 20;

/// Calls `work` with `bytes` of aligned, uninitialised memory.
pub(crate) fn with_scratch<T>(bytes: usize, work: &mut dyn FnMut(*mut u8) -> T) -> Result<T, OutOfMemory> {
    Ok(match bytes {
        ..=2048 => Stack::<2048>::lend(work),
        2049..=STACK_BYTES => Stack::<STACK_BYTES>::lend(work),
        _ => work(Scratch::new(bytes)?.start()),
    })
}

/// As [`with_scratch`], for calls so short that threads would queue for the pool: up to 1 MiB is this thread's own.
pub(crate) fn with_own_scratch<T>(
    bytes: usize,
    work: &mut dyn FnMut(*mut u8) -> T,
) -> Result<T, OutOfMemory> {
    thread_local!(static OWN: Cell<Block> = const { Cell::new(Block::EMPTY) });
    if !(STACK_BYTES + 1..=OWN_BYTES).contains(&bytes) {
        return with_scratch(bytes, work);
    }
    let block = match OWN.try_with(|own| own.replace(Block::EMPTY)) {
        Ok(block) if block.room() >= bytes => block,
        _ => allocate(bytes, 1, Fill::Uninit)?,
    };
    let code = work(block.aligned().as_ptr());
    // A thread that is ending has nowhere to keep it.
    let _ = OWN.try_with(|own| own.set(block));
    Ok(code)
}
