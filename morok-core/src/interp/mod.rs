//! Runs a program's linear IR, one element at a time.
//!
//! It shares no code with the rewrite rules, and checks every access: one that is out of bounds, or that reads
//! scratch nothing has written, is reported as a fault of the compiler. A program for a GPU runs on the
//! simulator in [`gpu`].

pub mod gpu;
mod machine;
mod memory;

use crate::execute::{Request, Step, execute};
use crate::graph::Fault;
use crate::kernel::Kernel;
use crate::program::Program;
use crate::recipe::{Recipe, count};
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
    /// Runs the program on the tensor parameters followed by the outputs, all row-major. One more variable than the
    /// function has is the size of a pool, whose tasks it then runs in turn.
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
        let (recipe, kernels) = (Recipe::new(self), self.kernels().collect::<Vec<_>>());
        let pool = self.ir.options.pool.map_or(1, |var| self.ir.variable(var, vars));
        let mut room = recipe.blank().to_vec();
        let measured = recipe.measure(vars, || pool as usize, &mut room);
        let mut vars = vars.to_vec();
        vars.iter_mut()
            .skip(self.ir.options.pool.map_or(usize::MAX, |var| var as usize))
            .for_each(|pool| *pool = measured.pool as u64);
        let mut storage: Vec<Storage> = buffers.iter_mut().map(Storage::borrowed).collect();
        for bytes in measured.temporaries() {
            storage.push(Storage::owned(bytes)?);
        }
        let steps: Vec<_> = measured.steps(|number| kernels[number]).collect();
        let scratch =
            steps.iter().map(Step::launch).filter(|launch| launch.tasks > 0).map(|launch| launch.scratch);
        let mut memory =
            Memory { buffers: storage, origins, scratch: Storage::owned(count(scratch.max().unwrap_or(0)))? };
        let fault = execute(&steps, |request| match request {
            Request::Run(launch) => self.launch(launch.kernel, launch.tasks, &mut memory, &vars),
            Request::Undo(kernel) => self.launch(kernel, 1, &mut memory, &vars),
        })?;
        fault.map_or(Ok(()), |fault| Err(Stop::Fault(fault)))
    }

    /// Runs every task of a kernel, and gives the least fault that they meet, from the first that does.
    fn launch(
        &self,
        kernel: &Kernel,
        tasks: i64,
        memory: &mut Memory,
        vars: &[u64],
    ) -> Result<Option<Fault>, Stop> {
        let (mut machine, mut fault) = (Machine::new(&self.ir, &kernel.order, vars), None);
        // Backwards, so that a task that relies on an earlier one is found out.
        for task in (0..tasks).rev() {
            memory.scratch.forget();
            fault = machine.run(task, memory)?.into_iter().chain(fault).min_by_key(|fault| fault.number);
        }
        Ok(fault)
    }
}
