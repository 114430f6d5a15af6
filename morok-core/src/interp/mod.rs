//! Runs a program's linear IR, one element at a time.
//!
//! It shares no code with the rewrite rules, and checks every access: one that is out of bounds, or that reads
//! scratch nothing has written, is reported as a fault of the compiler. A program for a GPU runs on the
//! simulator in [`gpu`].

pub mod gpu;
mod machine;
mod memory;

use crate::graph::Fault;
use crate::ir::evaluate::size;
use crate::kernel::Kernel;
use crate::program::{Launch, Program};
use machine::Machine;
use memory::{Memory, Storage};

/// A tensor parameter or an output, in native byte order.
#[derive(Debug)]
pub enum Buffer<'a> {
    /// An input.
    Read(&'a [u8]),
    /// An output, or a `&mut` parameter.
    Write(&'a mut [u8]),
}

/// Why a program did not finish.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// A check has failed. The `&mut` parameters are restored.
    Fault(Fault),
    /// The temporaries could not be allocated. Nothing has been written.
    OutOfMemory,
    /// The program is wrong.
    Invalid(String),
}

impl Program {
    /// Runs the program on the tensor parameters followed by the outputs, all row-major.
    pub fn interpret(&self, buffers: &mut [Buffer<'_>], vars: &[u64]) -> Result<(), Stop> {
        self.interpret_strided(buffers, &vec![0; buffers.len()], vars)
    }

    /// The same for a program that was [specialised](crate::graph::Function::specialised) to strides. The element
    /// `[0, …]` of each buffer is so many bytes from its start.
    pub fn interpret_strided(
        &self,
        buffers: &mut [Buffer<'_>],
        origins: &[usize],
        vars: &[u64],
    ) -> Result<(), Stop> {
        if let Some(class) = self.target.gpu {
            return gpu::run(self, class.shared_bytes, buffers, origins, vars);
        }
        let value = |id| size(&self.ir, id, vars).max(0) as usize;
        let mut storage: Vec<Storage> = buffers.iter_mut().map(Storage::borrowed).collect();
        for temporary in &self.temporaries {
            storage.push(Storage::owned(temporary.bytes(&self.ir, vars))?);
        }
        let launches: Vec<&Launch> =
            self.launches.iter().filter(|launch| value(launch.kernel.tasks) > 0).collect();
        let scratch =
            Storage::owned(launches.iter().map(|launch| value(launch.kernel.scratch)).max().unwrap_or(0))?;
        let mut memory = Memory { buffers: storage, origins, scratch };
        for (at, launch) in launches.iter().enumerate() {
            if let Some(fault) = self.launch(&launch.kernel, &mut memory, vars)? {
                for undo in launches[..=at].iter().rev().filter_map(|launch| launch.undo.as_ref()) {
                    self.launch(undo, &mut memory, vars)?;
                }
                return Err(Stop::Fault(fault));
            }
        }
        Ok(())
    }

    /// Runs every task of a kernel, and gives the least fault that they meet, from the first that does.
    fn launch(&self, kernel: &Kernel, memory: &mut Memory, vars: &[u64]) -> Result<Option<Fault>, Stop> {
        let (mut machine, mut fault) = (Machine::new(&self.ir, &kernel.order, vars), None);
        // Backwards, so that a task that relies on an earlier one is found out.
        for task in (0..size(&self.ir, kernel.tasks, vars)).rev() {
            memory.scratch.forget();
            fault = machine.run(task, memory)?.into_iter().chain(fault).min_by_key(|fault| fault.number);
        }
        Ok(fault)
    }
}
