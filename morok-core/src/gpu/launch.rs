//! What a launch must pass to a kernel.

use crate::graph::MOST_SHOWN;
use crate::ir::{Ir, Op, OpSet};
use crate::kernel::Kernel;

/// One parameter of a GPU's kernel. Each is 8 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// The address of this buffer of the call, or of a temporary. One that is written overlaps no other.
    Buffer(u32),
    /// The bits of this variable of the call.
    Var(u32),
    /// The address of [`Kernel::scratch`] bytes for each of [`Kernel::tasks`] blocks, a multiple of 16.
    Scratch,
    /// The value of [`Kernel::scratch`].
    ScratchBytes,
    /// The address of a `u32` that holds [`NO_FAULT`]. The kernel lowers it to the least fault that it meets, and then
    /// no later kernel of the call may run, other than those that undo. A thread that lowers it writes what its check
    /// shows at [`shown_offset`] from it.
    Fault,
}

/// The arguments that follow the parameters' for each of [`Kernel::matrices`]: its buffer's address, and then the length,
/// the lines and the pitch. A driver passes them on as one tensor map.
pub const MATRIX_WORDS: usize = 4;

/// What a kernel leaves in its [`Parameter::Fault`] if it meets none.
pub const NO_FAULT: u32 = u32::MAX;

/// Where the words that a fault shows are, in bytes from its [`Parameter::Fault`]. Each fault has its own, since
/// threads that meet different ones would write them at once.
pub const fn shown_offset(fault: usize) -> usize {
    size_of::<u64>() * (1 + MOST_SHOWN * fault)
}

/// The most parameters of 8 bytes. Every version of CUDA lets a kernel have 4 KiB, and each matrix takes 128 bytes.
const MOST_PARAMETERS: usize = 448;

/// The parameters or arguments that a launch passes itself, and the rest. If there is a rest, it is a table of words
/// in the GPU's memory, whose address the launch passes last.
pub fn split_parameters<T>(all: &[T]) -> (&[T], &[T]) {
    all.split_at(if all.len() > MOST_PARAMETERS { MOST_PARAMETERS - 1 } else { all.len() })
}

impl Kernel {
    /// The parameters on a GPU, in order.
    pub fn parameters(&self, ir: &Ir) -> Vec<Parameter> {
        let defined = self.order.iter().filter_map(|&id| match ir[id].op {
            Op::Global(buffer) => Some(Parameter::Buffer(buffer)),
            Op::Var(var, _) => Some(Parameter::Var(var)),
            _ => None,
        });
        let mut parameters = Vec::new();
        let scratch = ir
            .reaches(self.sink, OpSet::of(&[Op::Local]))
            .then_some([Parameter::Scratch, Parameter::ScratchBytes]);
        let fault = ir.reaches(self.sink, OpSet::CHECK).then_some(Parameter::Fault);
        for parameter in defined.chain(scratch.into_iter().flatten()).chain(fault) {
            if !parameters.contains(&parameter) {
                parameters.push(parameter);
            }
        }
        parameters
    }

    /// Whether it has a collective operation, so that a thread that meets a fault must go on.
    pub fn is_collective(&self, ir: &Ir) -> bool {
        self.order.iter().any(|&id| ir[id].own.meets(OpSet::COLLECTIVE))
    }
}
