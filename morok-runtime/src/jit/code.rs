//! Makes machine code for a function.

use std::fmt::Write;
use std::slice;
use std::time::{Duration, Instant};

use morok_core::graph::Function;
use morok_core::ir::evaluate::MOST_THREADS;
use morok_core::{CompileError, Outline, Program, Watch};

use super::{Host, Module, stats};
use crate::error::lasting;
use crate::launch::Launches;
use crate::threads::pool_size;
use crate::{Error, settings, stack};

/// Why a function could not be compiled.
#[derive(Clone)]
pub(crate) enum Failure {
    /// The machine or the system will not have it.
    Refused(String),
    /// The system had no memory for the code, but may have some later.
    #[allow(dead_code, reason = "no code is made on an architecture that the JIT lacks")]
    Shortage,
    /// The compiler is at fault.
    Internal(String),
}

impl Failure {
    /// The error of a call that has no other way to run.
    pub(crate) fn error(&self, function: &str) -> Error {
        match self {
            Self::Refused(why) => Error::Unsupported {
                message: format!(
                    "`{function}` needs the JIT, but {why}; a function of `kernel!` with `#[morok(aot)]` runs \
                     without it, unless MOROK_BACKEND is `jit`"
                ),
            },
            Self::Shortage => Error::OutOfMemory { kernel: Some(lasting(function)), bytes: None },
            Self::Internal(what) => Error::Internal { message: format!("`{function}`: {what}") },
        }
    }
}

impl From<CompileError> for Failure {
    fn from(error: CompileError) -> Self {
        Self::Internal(error.to_string())
    }
}

/// A compiled plan.
pub(super) struct Code {
    pub(super) launches: Launches,
    /// What the launches run.
    module: Module,
    /// Whether it, or code for one shape that has its plan, depends on the size of the pool.
    pub(super) uses_pool: bool,
    /// The size of pool that it has folded in, if any.
    pub(super) pool: Option<usize>,
    /// What the model expects a call to take, and what compiling it took.
    pub(super) nanoseconds: u64,
    pub(super) compile_time: Duration,
}

impl Code {
    pub(super) fn bytes(&self) -> usize {
        self.module.bytes()
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        stats::freed(self.bytes());
    }
}

/// A function on its way to machine code.
pub(super) struct Planned<'a> {
    host: &'a Host,
    /// It is boxed, since it passes through the caller's stack, which may be small.
    outline: Box<Outline<'a>>,
    /// The variable that is the size of the pool, if that matters.
    pool: Option<usize>,
    start: Instant,
}

/// Plans a function that has been specialised to a class, and gives that to `make`. It then prints any trace.
pub(super) fn with_plan<T>(
    host: &Host,
    function: &Function,
    make: impl FnOnce(Planned<'_>) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let (start, mut trace) = (Instant::now(), String::new());
    let watch =
        Watch { trace: host.settings.debug_ir.then_some(&mut trace), verifies: host.settings.verifies };
    let planned = on_own_stack(|| {
        let mut outline = Box::new(Outline::new(function, slice::from_ref(&host.target), watch)?);
        Ok(Planned { host, pool: outline.uses_pool().then_some(function.vars.len()), outline, start })
    });
    let made = planned.and_then(make).inspect_err(|_| stats::failed());
    settings::print(&trace);
    made
}

impl Planned<'_> {
    /// Makes it serve its whole class, and gives a number that it shares with the plans that have the same code.
    pub(super) fn generalise(&mut self) -> Result<u128, Failure> {
        let outline = &mut self.outline;
        on_own_stack(|| Ok(outline.generalise()))
    }

    /// Its code for every call that it serves.
    pub(super) fn code(self) -> Result<Code, Failure> {
        on_own_stack(|| self.finish(None))
    }

    /// Its code for these values of some variables, in a pool of the size that `pool` gives.
    pub(super) fn code_for(mut self, shape: &[(usize, u64)], pool: Option<usize>) -> Result<Code, Failure> {
        let pool = self.pool.map(|var| (var, pool.unwrap_or_else(pool_size)));
        let values: Vec<_> = shape
            .iter()
            .copied()
            .chain(pool.map(|(var, size)| (var, size.min(MOST_THREADS as usize) as u64)))
            .collect();
        on_own_stack(|| {
            self.outline.fold(&values);
            self.finish(pool.map(|pool| pool.1))
        })
    }

    fn finish(mut self, pool: Option<usize>) -> Result<Code, Failure> {
        self.outline.retarget(slice::from_ref(&self.host.finished));
        let (host, program) = (self.host, self.outline.finish()?.remove(0));
        let (mut module, mut listing) = (Module::new(host), host.settings.debug_asm.then(String::new));
        let ids: Result<Vec<_>, _> =
            program.kernels().map(|kernel| module.add(host, &program, kernel, listing.as_mut())).collect();
        settings::print(&listing.unwrap_or_default());
        let ids = ids?;
        module.finish()?;
        let launches = Launches::new(&program, ids.into_iter().map(|id| module.task(id)).collect());
        stats::allocated(module.bytes());
        let (nanoseconds, compile_time) = ((program.seconds() * 1e9) as u64, self.start.elapsed());
        Ok(Code { launches, module, uses_pool: self.pool.is_some(), pool, nanoseconds, compile_time })
    }
}

/// A function after every stage.
pub(super) fn program(host: &Host, function: &Function) -> Result<Program, Failure> {
    let watch = Watch { trace: None, verifies: host.settings.verifies };
    on_own_stack(|| {
        let mut outline = Outline::new(function, slice::from_ref(&host.target), watch)?;
        outline.retarget(slice::from_ref(&host.finished));
        Ok(outline.finish()?.remove(0))
    })
}

/// Cranelift's IR for a function, with every size symbolic.
pub(crate) fn source(host: &Host, function: &Function) -> Result<String, Failure> {
    let (program, mut text) = (program(host, function)?, String::new());
    on_own_stack(|| {
        for (number, launch) in program.launches.iter().enumerate() {
            let undo = launch.undo.iter().map(|undo| ("undoing kernel", undo));
            for (role, kernel) in [("kernel", &launch.kernel)].into_iter().chain(undo) {
                let lowered = Module::source(host, &program, kernel);
                let _ = writeln!(text, "; {role} {number} of `{}`\n{lowered}", function.name);
            }
        }
        Ok(text)
    })
}

/// Runs a compiler on a stack of its own, and turns a panic into a failure.
pub(crate) fn on_own_stack<T: Send>(work: impl FnOnce() -> Result<T, Failure> + Send) -> Result<T, Failure> {
    stack::run(stack::USUAL_BYTES, work).unwrap_or_else(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure::Internal(message.unwrap_or("the compiler panicked").into()))
    })
}
