//! One function under the JIT: compiles its variants, runs them and describes them.

use std::fmt::Write;
use std::slice;
use std::sync::Arc;
use std::time::Instant;

use morok_core::Program;
use morok_core::graph::{Assumptions, Function, Known, Stride, VarKind};

use super::cache::Slot;
use super::{Host, Module, stats};
use crate::arguments::variants::{Variant, Variants};
use crate::arguments::{Operand, Signature};
use crate::error::lasting;
use crate::launch::{Launches, Stop};
use crate::memory::Room;
use crate::settings;
use crate::{Backend, Error, Plan, stack};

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

/// A compiled variant.
pub(super) struct Code {
    launches: Launches,
    /// What the launches run.
    module: Module,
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

pub(crate) struct Jit {
    host: &'static Host,
    pub(crate) variants: Variants<Arc<Slot>>,
}

impl Jit {
    pub(crate) fn new(host: &'static Host, function: &Function) -> Self {
        Self { host, variants: Variants::new(function) }
    }

    /// Runs a call, unless its code cannot be compiled.
    ///
    /// # Safety
    /// The operands and variables must have passed the signature's checks, and each buffer must be its
    /// operand's data, valid for the access that the signature has to it.
    #[inline]
    pub(crate) unsafe fn run(
        &self,
        signature: &Signature,
        operands: &[Operand<'_>],
        buffers: &[*mut u8],
        vars: &[u64],
    ) -> Result<Result<(), Error>, Failure> {
        let variant = self.variants.select(signature, operands, vars);
        let (strides, mut room) = (variant.given_strides(signature, operands, vars), Room::<u64, 32>::new());
        let vars = match strides.len() {
            0 => vars,
            _ => match room.collect(vars.iter().copied().chain(strides)) {
                Ok(extended) => extended,
                Err(shortage) => return Ok(Err(signature.stopped(Stop::OutOfMemory(shortage)))),
            },
        };
        // SAFETY: the code lives until this returns, and assumes only what its variant accepts.
        let run = |code: &Code| unsafe { code.launches.run(buffers, vars) };
        let compile = || self.compile(&signature.function, &variant.assumptions);
        let stop = variant.code.with(compile, run)?;
        Ok(stop.map_or(Ok(()), |stop| Err(signature.stopped(stop))))
    }

    /// Shows `look` the variant and the program that a call would run, if it has passed its checks. This makes no
    /// machine code, and adds no variant.
    pub(crate) fn preview<R>(
        &self,
        signature: &Signature,
        operands: &[Operand<'_>],
        vars: &[u64],
        look: impl FnOnce(&Variant<Arc<Slot>>, Program) -> R,
    ) -> Result<R, Failure> {
        self.variants.preview(signature, operands, vars, |variant| {
            variant.code.check()?;
            let compile = || stages(self.host, &signature.function.specialised(&variant.assumptions), None);
            Ok(look(variant, on_own_stack(compile)?))
        })
    }

    /// The plan of such a call.
    pub(crate) fn explain(
        &self,
        signature: &Signature,
        operands: &[Operand<'_>],
        vars: &[u64],
    ) -> Result<Plan, Failure> {
        self.preview(signature, operands, vars, |variant, program| {
            let strides = variant.given_strides(signature, operands, vars);
            let mut plan = Plan::new(
                program.plan(&vars.iter().copied().chain(strides).collect::<Vec<_>>()),
                Backend::Jit,
            );
            plan.text += &describe(signature, &variant.assumptions);
            plan
        })
    }

    #[inline(never)]
    fn compile(&self, function: &Function, assumptions: &Assumptions) -> Result<Code, Failure> {
        let (start, mut text) = (Instant::now(), String::new());
        let code = on_own_stack(|| {
            let (function, settings) = (function.specialised(assumptions), self.host.settings);
            let program = stages(self.host, &function, settings.debug_ir.then_some(&mut text))?;
            machine_code(self.host, &program, settings.debug_asm.then_some(&mut text))
        });
        match &code {
            Ok(code) => stats::compiled(start.elapsed(), code.bytes()),
            Err(_) => stats::failed(),
        }
        settings::print(&text);
        code
    }
}

fn stages(host: &Host, function: &Function, trace: Option<&mut String>) -> Result<Program, Failure> {
    let compile = if host.settings.verifies { morok_core::compile_verified } else { morok_core::compile };
    let programs = compile(function, slice::from_ref(&host.target), trace);
    programs.map(|mut programs| programs.remove(0)).map_err(|error| Failure::Internal(error.to_string()))
}

fn machine_code(host: &Host, program: &Program, mut listing: Option<&mut String>) -> Result<Code, Failure> {
    let (mut module, mut ids) = (Module::new(host), Vec::new());
    for launch in &program.launches {
        let mut add = |kernel| module.add(host, program, kernel, listing.as_deref_mut());
        ids.push((add(&launch.kernel)?, launch.undo.as_ref().map(add).transpose()?));
    }
    module.finish()?;
    let tasks =
        ids.into_iter().map(|(kernel, undo)| (module.task(kernel), undo.map(|undo| module.task(undo))));
    Ok(Code { launches: Launches::new(program, tasks), module })
}

/// Cranelift's IR for a function, with every size symbolic.
pub(crate) fn source(host: &Host, function: &Function) -> Result<String, Failure> {
    on_own_stack(|| {
        let (program, mut text) = (stages(host, function, None)?, String::new());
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

/// The lines of a plan that say which other calls share its code.
fn describe(signature: &Signature, assumptions: &Assumptions) -> String {
    let fact = |(var, known): (&morok_core::graph::Var, &Known)| match (var.kind, known) {
        (_, Known::Exactly(value)) => Some(format!("`{}` = {value}", var.name)),
        (VarKind::Declared { .. } | VarKind::Usize, _) => Some(format!("any `{}`", var.name)),
        _ => None,
    };
    let facts: Vec<String> =
        signature.function.vars.iter().zip(&assumptions.values).filter_map(fact).collect();
    let facts = if facts.is_empty() { "its sizes".into() } else { facts.join(", ") };
    let mut text = format!("compiled at run time for {facts}\n");
    for (slot, strides) in signature.slots.iter().zip(&assumptions.strides) {
        let Some(strides) = strides else { continue };
        let show = |stride: &Stride| {
            if let Stride::Exactly(value) = stride { value.to_string() } else { "any".into() }
        };
        let strides: Vec<String> = strides.iter().map(show).collect();
        let _ =
            writeln!(text, "`{}` has strides [{}], and is used where it lies", slot.name, strides.join(", "));
    }
    text
}

/// Runs a compiler on a stack of its own, and turns a panic into a failure.
pub(crate) fn on_own_stack<T: Send>(work: impl FnOnce() -> Result<T, Failure> + Send) -> Result<T, Failure> {
    stack::run(stack::USUAL_BYTES, work).unwrap_or_else(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure::Internal(message.unwrap_or("the compiler panicked").into()))
    })
}
