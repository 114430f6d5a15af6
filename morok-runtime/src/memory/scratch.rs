//! Memory that a call borrows while it runs.

use std::cell::Cell;
use std::mem::MaybeUninit;

use super::{ALIGN, Block, Fill, OutOfMemory, Reserve, SCRATCH, allocate, reserve};

/// Aligned, uninitialised memory, which is kept for later calls when it is dropped.
pub(crate) struct Scratch {
    block: Block,
    /// Whether it is from the [`Reserve`] of the call.
    is_lent: bool,
}

impl Scratch {
    pub(crate) fn new(bytes: usize) -> Result<Self, OutOfMemory> {
        if let Some(block) = (bytes > 0).then(|| reserve::take(bytes)).flatten() {
            return Ok(Self { block, is_lent: true });
        }
        let spare = if bytes == 0 { None } else { SCRATCH.take(bytes..=reserve::largest(bytes)) };
        Ok(Self { block: spare.map_or_else(|| allocate(bytes, 1, Fill::Uninit), Ok)?, is_lent: false })
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.block.aligned().as_ptr()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if self.block.room() > 0
            && let Some(block) = reserve::keep(std::mem::replace(&mut self.block, Block::EMPTY), self.is_lent)
        {
            SCRATCH.give(block);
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
    reserve: &Reserve,
    work: &mut dyn FnMut(*mut u8) -> T,
) -> Result<T, OutOfMemory> {
    thread_local!(static OWN: Cell<Block> = const { Cell::new(Block::EMPTY) });
    if !(STACK_BYTES + 1..=OWN_BYTES).contains(&bytes) || reserve.is_filled() {
        return reserve.lend(|| with_scratch(bytes, work));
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
