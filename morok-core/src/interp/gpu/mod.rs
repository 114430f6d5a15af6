//! A simulated GPU, which runs a kernel's linear form and reports what real hardware would leave undefined.
//!
//! It follows the PTX manual, and shares no code with the lowering. The threads of a block step through the kernel
//! together, each operation acting on those that reach it. That is only one of the orders that a GPU may choose, so
//! races are found from a record of who has touched each element since the last barrier, whatever the order was.

mod access;
mod arithmetic;
mod block;
mod decode;
mod group;
mod region;
#[cfg(test)]
mod tests;
mod warp;

use std::fmt;

use super::{Buffer, Stop};
use crate::gpu::{NO_FAULT, shown_offset};
use crate::ir::Ir;
use crate::kernel::Kernel;
use crate::program::Program;
use crate::sequence::{Addresses, Queue, Shape};
use block::Block;
use region::Region;

/// An address is the number of its region, counted from 1, followed by an offset of this many bits.
const OFFSET_BITS: u32 = 40;

/// The most threads in a block, and the most blocks in a grid of one dimension.
const MAX_THREADS: u32 = 1024;
const MAX_BLOCKS: u32 = i32::MAX as u32;

/// Something that a GPU refuses, or does with undefined results.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hazard {
    /// What kind of thing it is.
    pub kind: HazardKind,
    /// Who did it, and where.
    pub detail: String,
}

/// The kinds of [`Hazard`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HazardKind {
    /// Two threads touch one element with nothing to order them, and one of them writes it.
    Race,
    /// Shared memory is touched while an asynchronous copy to it may be under way.
    UnfinishedCopy,
    /// Only some threads of a block reach a barrier, or only some of a warp a collective operation.
    Divergence,
    /// An access is outside its array, or writes what is only to be read.
    Stray,
    /// An address is not a multiple of the size of its access.
    Misaligned,
    /// A read is of memory that nothing has written.
    Undefined,
    /// A launch exceeds a limit, or an operation is not one that a GPU has.
    Illegal,
}

impl HazardKind {
    fn because(self, detail: impl fmt::Display) -> Hazard {
        Hazard { kind: self, detail: detail.to_string() }
    }
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            HazardKind::Race => "a race",
            HazardKind::UnfinishedCopy => "a race with an asynchronous copy",
            HazardKind::Divergence => "a collective operation that not every thread reaches",
            HazardKind::Stray => "a stray access",
            HazardKind::Misaligned => "a misaligned access",
            HazardKind::Undefined => "a read of what was never written",
            HazardKind::Illegal => "something that a GPU refuses",
        };
        write!(f, "the simulated GPU found {what}: {}", self.detail)
    }
}

/// The GPU and its global memory.
pub struct Simulator {
    /// The most shared memory that a block may have.
    shared_bytes: u32,
    regions: Vec<Region>,
    /// The regions that have been freed.
    vacant: Vec<usize>,
}

impl Simulator {
    /// A GPU that lets a block have this much shared memory.
    pub fn new(shared_bytes: u32) -> Self {
        Self { shared_bytes, regions: Vec::new(), vacant: Vec::new() }
    }

    /// The address of new, undefined memory.
    pub fn allocate(&mut self, bytes: usize) -> Option<u64> {
        let region = Region::global(bytes).filter(|_| (bytes as u64) < 1 << (OFFSET_BITS - 1))?;
        let number = self.vacant.pop().unwrap_or_else(|| {
            self.regions.push(Region::default());
            self.regions.len() - 1
        });
        self.regions[number] = region;
        Some((number as u64 + 1) << OFFSET_BITS)
    }

    /// Makes an allocation undefined again, and puts all but its first `bytes` out of bounds.
    pub fn renew(&mut self, address: u64, bytes: usize) {
        if let Some((number, 0)) = self.locate(address) {
            self.regions[number].renew(bytes);
        }
    }

    /// Frees an allocation, and gives its size.
    pub fn free(&mut self, address: u64) -> usize {
        let Some((number, 0)) = self.locate(address) else { return 0 };
        self.vacant.push(number);
        std::mem::take(&mut self.regions[number]).bytes.len()
    }

    /// Copies bytes to the GPU.
    pub fn write(&mut self, to: u64, bytes: &[u8]) -> Result<(), Hazard> {
        let (region, at) = self.span(to, bytes.len())?;
        region.define(at, bytes);
        Ok(())
    }

    /// Bytes on the GPU, which must all have been written.
    pub fn read(&mut self, from: u64, bytes: usize) -> Result<&[u8], Hazard> {
        let (region, at) = self.span(from, bytes)?;
        match region.first_undefined(at, bytes) {
            None => Ok(&region.bytes[at..at + bytes]),
            Some(byte) => {
                Err(HazardKind::Undefined.because(format_args!("the host reads byte {byte} of {bytes}")))
            }
        }
    }

    /// Runs a kernel to its end. There is an argument for each of [`Kernel::parameters`].
    pub fn launch(
        &mut self,
        ir: &Ir,
        kernel: &Kernel,
        shape: Shape,
        arguments: &[u64],
    ) -> Result<(), Hazard> {
        let Shape { blocks, threads, shared_bytes } = shape;
        if !(1..=MAX_BLOCKS).contains(&blocks)
            || !(1..=MAX_THREADS).contains(&threads)
            || shared_bytes > self.shared_bytes
        {
            return Err(HazardKind::Illegal.because(format_args!(
                "a launch of {blocks} blocks of {threads} threads, with {shared_bytes} bytes of shared memory"
            )));
        }
        let global = self.regions.len();
        let outcome = decode::kernel(self, ir, kernel, shape, arguments).and_then(|code| {
            let mut block = Block::new(ir, &code, &mut self.regions, threads as usize);
            // Backwards, so that a block that relies on an earlier one is found out.
            (0..blocks).rev().try_for_each(|number| block.run(number))
        });
        self.regions.truncate(global);
        self.regions.iter_mut().for_each(Region::stop_watching);
        outcome
    }

    /// The region that an address is in, and its offset there.
    fn locate(&self, address: u64) -> Option<(usize, usize)> {
        let number = ((address >> OFFSET_BITS) as usize).checked_sub(1)?;
        (number < self.regions.len()).then_some((number, (address & ((1 << OFFSET_BITS) - 1)) as usize))
    }

    fn span(&mut self, address: u64, bytes: usize) -> Result<(&mut Region, usize), Hazard> {
        match self.locate(address) {
            Some((number, at)) if at.saturating_add(bytes) <= self.regions[number].len => {
                Ok((&mut self.regions[number], at))
            }
            _ => {
                Err(HazardKind::Stray.because(format_args!("the host copies {bytes} bytes at {address:#x}")))
            }
        }
    }
}

/// Runs a program that was compiled for a GPU, as [`Program::interpret`] does any other.
pub(super) fn run(
    program: &Program,
    shared_bytes: u32,
    buffers: &mut [Buffer<'_>],
    origins: &[usize],
    vars: &[u64],
) -> Result<(), Stop> {
    let mut queue = Immediate { simulator: Simulator::new(shared_bytes), program };
    let (sequence, simulator) = (program.sequence(vars), &mut queue.simulator);
    let mut addresses = Vec::new();
    for buffer in &*buffers {
        let bytes = match buffer {
            Buffer::Read(bytes) => *bytes,
            Buffer::Write(bytes) => bytes,
        };
        addresses.push(simulator.allocate(bytes.len()).ok_or(Stop::OutOfMemory)?);
        let (region, _) = simulator.span(addresses[addresses.len() - 1], 0)?;
        region.define(0, bytes);
        region.is_constant = matches!(buffer, Buffer::Read(_));
    }
    let mut allocate = |bytes: usize| simulator.allocate(bytes).ok_or(Stop::OutOfMemory);
    for &bytes in &sequence.temporaries {
        addresses.push(allocate(bytes)?);
    }
    let (scratch, fault) = (allocate(sequence.scratch_bytes())?, allocate(shown_offset(program.faults))?);
    simulator.write(fault, &NO_FAULT.to_ne_bytes())?;
    let mut firsts = addresses.clone();
    firsts.iter_mut().zip(origins).for_each(|(address, &origin)| *address += origin as u64);
    let fault = sequence.run(Addresses { buffers: &firsts, scratch, fault }, vars, &mut queue)?;
    for (buffer, &address) in buffers.iter_mut().zip(&addresses) {
        if let Buffer::Write(bytes) = buffer {
            bytes.copy_from_slice(queue.simulator.read(address, bytes.len())?);
        }
    }
    fault.map_or(Ok(()), |fault| Err(Stop::Fault(fault)))
}

/// Runs each launch as it is queued.
struct Immediate<'a> {
    simulator: Simulator,
    program: &'a Program,
}

impl Queue for Immediate<'_> {
    type Error = Hazard;

    fn launch(&mut self, number: usize, shape: Shape, arguments: &mut [u64]) -> Result<(), Hazard> {
        let kernel = self.program.kernels().nth(number).expect("a sequence has a launch for each kernel");
        self.simulator.launch(&self.program.ir, kernel, shape, arguments)
    }

    fn read<const N: usize>(&mut self, address: u64) -> Result<[u8; N], Hazard> {
        self.simulator.read(address, N).map(|bytes| std::array::from_fn(|at| bytes[at]))
    }
}

impl From<Hazard> for Stop {
    fn from(hazard: Hazard) -> Self {
        Self::Invalid(hazard.to_string())
    }
}
