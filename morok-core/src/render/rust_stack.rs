//! How much stack the compiled code of a program may take.

use crate::kernel::Kernel;
use crate::program::Program;

/// Code that takes no more than this runs on the stack that it is called on, which may have only 128 KiB.
const SHALLOW_BYTES: usize = 48 << 10;

/// Without optimisation a value has a slot of its own, and so has each copy of it that is passed to a function.
const UNOPTIMISED_COPIES: usize = 8;

/// What describes a launch or a temporary, in the function that runs them.
const ENTRY_BYTES: usize = 128;

/// Room for the runtime, the functions that a kernel calls, a panic and a signal handler.
const SPARE_BYTES: usize = 256 << 10;

/// The size of the stack that a program's code must be given, or 0 if that of any thread will do. It is generous,
/// since a stack takes memory only as deep as it is used.
pub fn stack_bytes(program: &Program, is_optimised: bool) -> usize {
    let values = |kernel: &Kernel| -> usize {
        let types = kernel.order.iter().map(|&id| program.ir[id].dtype).filter(|dtype| dtype.is_data());
        types.map(|dtype| (dtype.lanes as usize * dtype.elem().bytes().max(4)).max(8)).sum()
    };
    let kernels = program.launches.iter().flat_map(|launch| launch.undo.iter().chain([&launch.kernel]));
    let entries = (program.launches.len() + program.temporaries.len()) * ENTRY_BYTES;
    let slots = entries + kernels.map(values).max().unwrap_or(0);
    let (copies, margin) = if is_optimised { (1, UNOPTIMISED_COPIES) } else { (UNOPTIMISED_COPIES, 4) };
    if slots * copies <= SHALLOW_BYTES { 0 } else { slots * copies * margin + SPARE_BYTES }
}
