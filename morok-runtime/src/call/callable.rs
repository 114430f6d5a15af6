//! Functions that a program makes while it runs, rather than through the macro.

use morok_core::Program;
use morok_core::graph::Function;
use smallvec::{SmallVec, smallvec};

use super::engine::{Code, Engine};
use crate::arguments::{Operand, Signature};
use crate::launch::{ForeignTask, Launches};
use crate::memory::Fill;
use crate::settings;
use crate::{Error, Plan, Target};

/// A checked function that the JIT runs. Its code is freed with it.
pub struct Callable {
    pub(crate) signature: Signature,
    engine: Result<Engine, Error>,
}

impl Callable {
    /// Compiles nothing yet. If the JIT cannot run, each call says so.
    pub fn new(function: Function) -> Self {
        let signature = Signature::new(function);
        let engine = settings::get().and_then(|settings| Engine::new(&signature, Code::Absent, settings));
        Self { signature, engine }
    }

    /// As [`Self::new`], with every size and stride symbolic from the first call.
    pub fn symbolic(function: Function) -> Self {
        let mut callable = Self::new(function);
        callable.engine.iter_mut().for_each(Engine::assume_nothing);
        callable
    }

    fn engine(&self) -> Result<&Engine, Error> {
        self.engine.as_ref().map_err(Error::clone)
    }

    /// Checks the arguments and runs the function.
    ///
    /// # Safety
    /// The operands and variables must be as [`Kernel::call`](super::Kernel::call) needs them.
    pub unsafe fn call(&self, operands: &mut [Operand<'_>], vars: &mut [u64]) -> Result<(), Error> {
        let mut buffers = buffers(operands.len());
        // SAFETY: passed on to the caller.
        unsafe { self.engine()?.call(&self.signature, operands, &mut buffers, vars) }
    }

    /// What a call would run. There is an operand for each tensor parameter.
    pub fn explain(&self, operands: &[Operand<'_>], vars: &mut [u64]) -> Result<Plan, Error> {
        self.engine()?.explain(&self.signature, operands, vars)
    }

    /// The program that the JIT would compile for such a call.
    pub fn program(&self, operands: &[Operand<'_>], vars: &mut [u64]) -> Result<Program, Error> {
        self.signature.check(operands, vars)?;
        self.engine()?.program_for(&self.signature, operands, vars)
    }

    /// The generated code.
    pub fn source(&self, target: Target) -> Result<String, Error> {
        self.engine()?.source(&self.signature, target)
    }
}

/// A function whose kernels some other compiler has made.
pub struct Foreign {
    signature: Signature,
    launches: Launches,
}

impl Foreign {
    /// `tasks` has the kernel of each of the program's launches, and its undo if it has one.
    pub fn new(
        function: Function,
        program: &Program,
        tasks: Vec<(ForeignTask, Option<ForeignTask>)>,
    ) -> Self {
        Self { signature: Signature::new(function), launches: Launches::new(program, tasks) }
    }

    /// Checks the arguments and runs the function.
    ///
    /// # Safety
    /// The program must be the function's, and the kernels the program's and still loaded. The operands must be
    /// row-major, and they and the variables as [`Kernel::call`](super::Kernel::call) needs them.
    pub unsafe fn call(&self, operands: &mut [Operand<'_>], vars: &mut [u64]) -> Result<(), Error> {
        let mut buffers = buffers(operands.len());
        self.signature.prepare(operands, &mut buffers, vars, Fill::Uninit)?;
        // SAFETY: the call has passed its checks, and the caller vouches for the rest.
        unsafe { self.launches.run(&buffers, vars) }.map_or(Ok(()), |stop| Err(self.signature.stopped(stop)))
    }
}

fn buffers(count: usize) -> SmallVec<[*mut u8; 16]> {
    smallvec![std::ptr::null_mut(); count]
}
