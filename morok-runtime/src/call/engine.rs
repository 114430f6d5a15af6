//! The choice of back end and instruction set for a function, and running it there.

use std::slice;
use std::sync::OnceLock;

use morok_core::{Program, Target, interp};

use super::settings::Settings;
use super::{Access, Entry, Operand, Signature};
use crate::launch::{Call, Stop};
use crate::memory::Fill;
use crate::simd::{TARGETS, is_supported};
use crate::{Backend, Error};

/// What the macro rendered.
#[derive(Clone, Copy)]
pub(super) enum Code {
    /// A function for each of these instruction sets.
    Entries(&'static [Entry]),
    /// Code for this instruction set, inside the host function. No variable changes how that runs.
    Inline(&'static str),
}

/// How one function runs in this process.
pub(super) struct Engine {
    target: Target,
    runner: Runner,
    program: OnceLock<Result<Program, Error>>,
}

#[derive(Clone, Copy)]
enum Runner {
    Rendered(unsafe fn(&mut Call)),
    Inline,
    Interpreter,
}

impl Engine {
    pub(super) fn new(code: Code, settings: &Settings) -> Result<Self, Error> {
        let runner = |isa: &str| match (code, settings.isa) {
            (Code::Inline(built), _) => (isa == built).then_some(Runner::Inline),
            (_, Some(forced)) if isa != forced => None,
            (_, Some(_)) if settings.interpret => Some(Runner::Interpreter),
            (Code::Entries(entries), _) => {
                let &(_, run) = entries.iter().find(|entry| entry.0 == isa && is_supported(isa))?;
                Some(if settings.interpret { Runner::Interpreter } else { Runner::Rendered(run) })
            }
        };
        let engine =
            |target: Target| Some(Self { runner: runner(target.name)?, target, program: OnceLock::new() });
        TARGETS.into_iter().find_map(engine).ok_or_else(|| {
            let isa = settings.isa.unwrap_or_default();
            let lacking = if is_supported(isa) { "build has no code for it" } else { "processor lacks it" };
            let message =
                format!("MOROK_ISA is `{isa}`, but this {lacking}; MOROK_BACKEND=interp can run it");
            Error::Unsupported { message }
        })
    }

    pub(super) fn backend(&self) -> Backend {
        match self.runner {
            Runner::Rendered(_) | Runner::Inline => Backend::Rust,
            Runner::Interpreter => Backend::Interpreter,
        }
    }

    /// What a buffer that is only written must hold on entry. The interpreter takes it as a slice.
    #[inline]
    pub(super) fn fill(&self) -> Fill {
        if let Runner::Interpreter = self.runner { Fill::Zeros } else { Fill::Uninit }
    }

    /// The function, compiled as the macro compiled it.
    pub(super) fn program(&self, signature: &Signature) -> Result<&Program, Error> {
        self.program.get_or_init(|| self.compile(signature, None)).as_ref().map_err(Error::clone)
    }

    /// The IR after each stage.
    pub(super) fn trace(&self, signature: &Signature) -> String {
        let mut trace = String::new();
        let program = self.compile(signature, Some(&mut trace));
        self.program.get_or_init(|| program);
        trace
    }

    fn compile(&self, signature: &Signature, trace: Option<&mut String>) -> Result<Program, Error> {
        match morok_core::compile(&signature.function, slice::from_ref(&self.target), trace) {
            Ok(mut programs) => Ok(programs.remove(0)),
            Err(error) => Err(Error::Internal { message: format!("`{}`: {error}", signature.name()) }),
        }
    }

    /// Runs the function.
    ///
    /// # Safety
    /// The operands and variables must have passed the signature's checks. Each buffer must hold its
    /// operand's elements in row-major order, or [`Self::fill`] if it is only written.
    #[inline]
    pub(super) unsafe fn run(
        &self,
        signature: &Signature,
        operands: &[Operand<'_>],
        buffers: &[*mut u8],
        vars: &[u64],
    ) -> Result<(), Error> {
        // SAFETY: `new` chose code that the machine can run, and the caller vouches for the rest.
        unsafe {
            match self.runner {
                Runner::Rendered(run) => {
                    Call::enter(run, buffers, vars).map_or(Ok(()), |stop| Err(signature.stopped(stop)))
                }
                Runner::Interpreter => self.interpret(signature, slices(signature, operands, buffers), vars),
                Runner::Inline => unreachable!("a function on plain arrays runs its own code"),
            }
        }
    }

    #[inline(never)]
    fn interpret(
        &self,
        signature: &Signature,
        mut slices: Vec<interp::Buffer<'_>>,
        vars: &[u64],
    ) -> Result<(), Error> {
        let kernel = signature.name();
        self.program(signature)?.interpret(&mut slices, vars).map_err(|stop| match stop {
            interp::Stop::Fault(fault) => signature.stopped(Stop::Fault(fault)),
            interp::Stop::OutOfMemory => {
                Error::OutOfMemory { kernel: Some(signature.lasting_name()), bytes: None }
            }
            interp::Stop::Invalid(message) => Error::Internal { message: format!("`{kernel}`: {message}") },
        })
    }
}

/// The buffers of a call, as the interpreter takes them.
///
/// # Safety
/// As for [`Engine::run`].
#[inline(never)]
unsafe fn slices<'a>(
    signature: &Signature,
    operands: &'a [Operand<'_>],
    buffers: &[*mut u8],
) -> Vec<interp::Buffer<'a>> {
    let mut slices = Vec::new();
    for ((slot, operand), &data) in signature.slots.iter().zip(operands).zip(buffers) {
        let bytes = slot.bytes(operand.shape().expect("the results have been allocated"));
        // SAFETY: the buffer has this many initialised bytes, and is exclusive unless it is only read.
        slices.push(unsafe {
            match slot.access {
                Access::Read => interp::Buffer::Read(slice::from_raw_parts(data, bytes)),
                Access::Update | Access::Write => {
                    interp::Buffer::Write(slice::from_raw_parts_mut(data, bytes))
                }
            }
        });
    }
    slices
}
