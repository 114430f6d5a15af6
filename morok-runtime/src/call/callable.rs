//! Functions that a program makes while it runs, rather than through the macro.

use morok_core::Program;
use morok_core::graph::Function;
use smallvec::{SmallVec, smallvec};

use super::engine::{Code, Engine};
use crate::arguments::classes::Scheme;
use crate::arguments::{Operand, Signature};
use crate::launch::{ForeignTask, Launches, Purpose};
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
        Self::with_options(function, false, true)
    }

    /// As [`Self::new`]. The code may be symbolic, and so assume nothing of any size or stride. Unless the emitter is
    /// wanted, Cranelift finishes the same plans.
    pub fn with_options(function: Function, is_symbolic: bool, wants_emitter: bool) -> Self {
        let (signature, scheme) =
            (Signature::new(function), if is_symbolic { Scheme::Anything } else { Scheme::Cpu });
        let engine = settings::get()
            .and_then(|settings| Engine::new(&signature, Code::Absent { scheme, wants_emitter }, settings));
        Self { signature, engine }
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

    /// Compiles the code that many calls like this one would come to have. There is an operand for each tensor parameter.
    pub fn prepare(&self, operands: &[Operand<'_>], vars: &mut [u64]) -> Result<(), Error> {
        self.engine()?.prepare(&self.signature, operands, vars)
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
    /// There is a task for each of [`Program::kernels`].
    pub fn new(function: Function, program: &Program, tasks: Vec<ForeignTask>) -> Self {
        Self { signature: Signature::new(function), launches: Launches::new(program, tasks) }
    }

    /// Checks the arguments and runs the function.
    ///
    /// # Safety
    /// The program must be the function's, and the kernels the program's and still loaded. The operands must be
    /// row-major, and they and the variables as [`Kernel::call`](super::Kernel::call) needs them.
    pub unsafe fn call(&self, operands: &mut [Operand<'_>], vars: &mut [u64]) -> Result<(), Error> {
        let mut buffers = buffers(operands.len());
        self.signature.enter(operands, &mut buffers, vars, Fill::Uninit)?;
        // SAFETY: the call has passed its checks, and the caller vouches for the rest.
        unsafe { self.launches.run(&buffers, vars, Purpose::Run) }
            .map_or(Ok(()), |stop| Err(self.signature.stopped(stop)))
    }
}

fn buffers(count: usize) -> SmallVec<[*mut u8; 16]> {
    smallvec![std::ptr::null_mut(); count]
}
