//! The choice of back end and instruction set for a function, and running it there.

use std::panic::resume_unwind;
use std::slice;

use morok_core::{Program, Target, interp};

#[cfg(feature = "jit")]
use super::route::Route;
use super::{Entry, pack};
#[cfg(feature = "jit")]
use crate::arguments::classes::Scheme;
use crate::arguments::{Access, Operand, Signature};
use crate::fork::Once;
#[cfg(feature = "jit")]
use crate::jit::{Failure, Host, Jit};
use crate::launch::{Call, Purpose, Stop};
use crate::memory::{ALIGN, Fill, with_scratch};
use crate::settings::Settings;
use crate::simd::{TARGETS, has_vnni, is_supported};
use crate::{Backend, Error, Plan, stack};

/// The code that a function has before it is called.
#[derive(Clone, Copy)]
pub(super) enum Code {
    /// A function for each of some instruction sets, whether rustc optimised them, and the stack that they need. The
    /// one for AVX-512 may need VNNI.
    Entries {
        entries: &'static [Entry],
        is_optimised: bool,
        is_fallback: bool,
        needs_vnni: bool,
        stack_bytes: usize,
    },
    /// Code for this instruction set, inside the host function. No variable changes how that runs.
    Inline(&'static str),
    /// None, because the running program made it. The JIT has these classes.
    #[cfg(feature = "jit")]
    Absent { scheme: Scheme, wants_emitter: bool },
}

/// How one function runs in this process.
pub(super) struct Engine {
    target: Target,
    /// What runs the calls that the JIT does not.
    runner: Runner,
    /// A JIT that cannot run fails its calls, but not the companion `source`.
    #[cfg(feature = "jit")]
    jit: Option<(Route, Result<Jit, Failure>)>,
    program: Once<Result<Program, Error>>,
}

#[derive(Clone, Copy)]
enum Runner {
    Rendered {
        run: unsafe fn(&mut Call),
        stack_bytes: usize,
    },
    Inline,
    Interpreter,
    /// Nothing: every call is the JIT's, and fails if that does.
    Absent,
}

impl Engine {
    pub(super) fn new(signature: &Signature, code: Code, settings: &'static Settings) -> Result<Self, Error> {
        // A fallback stands for every instruction set that the JIT has.
        let is_fallback = matches!(code, Code::Entries { is_fallback: true, .. });
        let (is_interpreted, is_fallback) = match settings.backend {
            Some(Backend::Interpreter) => (is_fallback, false),
            _ => (false, is_fallback),
        };
        let forced = settings.isa.filter(|&isa| !(is_fallback && is_supported(isa) && isa != "portable"));
        let rendered = |isa: &str| match code {
            Code::Entries { needs_vnni: true, .. } if isa == Target::AVX512.name && !has_vnni(isa) => None,
            Code::Entries { entries, stack_bytes, .. } => entries
                .iter()
                .find(|entry| entry.0 == isa)
                .map(|&(_, run)| Runner::Rendered { run, stack_bytes }),
            _ => Some(Runner::Absent),
        };
        let runner = |isa: &str| match (code, forced, settings.backend) {
            (Code::Inline(built), ..) => (isa == built).then_some(Runner::Inline),
            (_, Some(forced), _) if isa != forced => None,
            (_, Some(_), Some(Backend::Interpreter)) => Some(Runner::Interpreter),
            _ if is_interpreted => is_supported(isa).then_some(Runner::Interpreter),
            (.., backend) => rendered(isa).filter(|_| is_supported(isa)).map(|runner| match backend {
                Some(Backend::Interpreter) => Runner::Interpreter,
                Some(Backend::Jit) => Runner::Absent,
                _ => runner,
            }),
        };
        let chosen = TARGETS.into_iter().find_map(|target| Some((target, runner(target.name)?)));
        let (target, runner) = chosen.ok_or_else(|| {
            let isa = settings.isa.unwrap_or_default();
            let lacking = if is_supported(isa) { "build has no code for it" } else { "processor lacks it" };
            let message =
                format!("MOROK_ISA is `{isa}`, but this {lacking}; MOROK_BACKEND=interp can run it");
            Error::Unsupported { message }
        })?;
        if let (Runner::Absent, Some(Backend::Rust)) = (runner, settings.backend) {
            let message =
                format!("MOROK_BACKEND is `rust`, but `{}` was not built by rustc", signature.name());
            return Err(Error::Unsupported { message });
        }
        Ok(Self {
            target: if is_fallback { target.as_fallback() } else { target },
            runner,
            #[cfg(feature = "jit")]
            jit: Self::jit(signature, code, runner, settings),
            program: Once::new(),
        })
    }

    /// The JIT and the calls that it gets, unless there are none, or it cannot run and other code can.
    #[cfg(feature = "jit")]
    fn jit(
        signature: &Signature,
        code: Code,
        runner: Runner,
        settings: &'static Settings,
    ) -> Option<(Route, Result<Jit, Failure>)> {
        let route = match (runner, code, settings.backend) {
            (Runner::Absent, ..) => Some(Route::Every),
            (_, Code::Entries { is_optimised, .. }, None) => Route::new(&signature.function, is_optimised),
            _ => None,
        }?;
        let (scheme, wants_emitter) = match code {
            Code::Absent { scheme, wants_emitter } => (scheme, wants_emitter && settings.wants_emitter),
            _ => (Scheme::Cpu, settings.wants_emitter),
        };
        let jit = Host::get(settings, wants_emitter).map(|host| Jit::new(host, &signature.function, scheme));
        (jit.is_ok() || matches!(runner, Runner::Absent)).then_some((route, jit))
    }

    /// Whether the JIT gets every call, and so prints the traces itself.
    pub(super) fn is_all_jit(&self) -> bool {
        #[cfg(feature = "jit")]
        return matches!(self.jit, Some((Route::Every, _)));
        #[cfg(not(feature = "jit"))]
        false
    }

    /// What `work` gives with the JIT, if the call is the JIT's and cannot fall back on other code.
    #[cfg(feature = "jit")]
    #[inline]
    fn through_jit<T>(
        &self,
        signature: &Signature,
        operands: &[Operand<'_>],
        vars: &[u64],
        work: impl FnOnce(&Jit) -> Result<Result<T, Error>, Failure>,
    ) -> Option<Result<T, Error>> {
        let (_, jit) = self.jit.as_ref().filter(|(route, _)| route.takes(operands, vars))?;
        match (jit.as_ref().map_err(Failure::clone).and_then(work), self.runner) {
            (Ok(result), _) => Some(result),
            (Err(failure), Runner::Absent) => Some(Err(failure.error(signature.name()))),
            (Err(_), _) => None,
        }
    }

    /// Checks the arguments, allocates the results and runs the function. `buffers` is room for a pointer to
    /// each operand.
    ///
    /// # Safety
    /// As for [`Kernel::call`](super::Kernel::call).
    #[inline]
    pub(super) unsafe fn call(
        &self,
        signature: &Signature,
        operands: &mut [Operand<'_>],
        buffers: &mut [*mut u8],
        vars: &mut [u64],
    ) -> Result<(), Error> {
        let is_strided = signature.enter(operands, buffers, vars, self.fill())?;
        // SAFETY: the operands and variables have passed the checks, and the caller vouches for the rest.
        unsafe { self.dispatch(signature, operands, buffers, (vars, is_strided), Purpose::Run) }
    }

    /// Gets the code and the scratch that a call would need. There is an operand for each tensor parameter.
    pub(super) fn prepare(
        &self,
        signature: &Signature,
        operands: &[Operand<'_>],
        vars: &mut [u64],
    ) -> Result<(), Error> {
        signature.check(operands, vars)?;
        if let Runner::Inline | Runner::Interpreter = self.runner {
            let bytes = self.program(signature)?.plan(vars).scratch_bytes;
            // Each temporary, and the scratch, starts on a line.
            let padding = ALIGN * (1 + self.program(signature)?.temporaries.len());
            let reserved = with_scratch(bytes.saturating_add(padding), &mut |_| ());
            return reserved.map_err(|shortage| signature.stopped(Stop::OutOfMemory(shortage)));
        }
        let is_strided = operands.iter().any(|operand| operand.strides().is_some());
        let mut buffers = vec![std::ptr::null_mut(); signature.slots.len()];
        // SAFETY: the operands and variables have passed the checks, and preparing touches no buffer.
        unsafe { self.dispatch(signature, operands, &mut buffers, (vars, is_strided), Purpose::Prepare) }
    }

    /// Sends a call that has passed its checks to its code.
    ///
    /// # Safety
    /// For a run, each buffer must be its operand's data, valid for the access that the signature has to it.
    #[inline(always)]
    unsafe fn dispatch(
        &self,
        signature: &Signature,
        operands: &[Operand<'_>],
        buffers: &mut [*mut u8],
        (vars, is_strided): (&[u64], bool),
        purpose: Purpose,
    ) -> Result<(), Error> {
        #[cfg(feature = "jit")]
        {
            // SAFETY: passed on to the caller.
            let run = |jit: &Jit| unsafe { jit.run(signature, operands, buffers, vars, purpose) };
            if let Some(result) = self.through_jit(signature, operands, vars, run) {
                return result;
            }
        }
        // SAFETY: passed on to the caller, and each buffer is row-major when this runs.
        let run = |buffers: &[*mut u8]| unsafe { self.run(signature, operands, buffers, vars, purpose) };
        if is_strided {
            // SAFETY: passed on to the caller.
            unsafe { pack::around(signature, operands, buffers, (self.fill(), purpose), run) }
        } else {
            run(buffers)
        }
    }

    /// What a call would run. There is an operand for each tensor parameter.
    pub(super) fn explain(
        &self,
        signature: &Signature,
        operands: &[Operand<'_>],
        vars: &mut [u64],
    ) -> Result<Plan, Error> {
        signature.check(operands, vars)?;
        #[cfg(feature = "jit")]
        if let Some(plan) =
            self.through_jit(signature, operands, vars, |jit| jit.explain((signature, operands, vars)))
        {
            return plan;
        }
        let backend =
            if let Runner::Interpreter = self.runner { Backend::Interpreter } else { Backend::Rust };
        let mut plan = Plan::of(self.program(signature)?, vars, backend);
        pack::explain(signature, operands, &mut plan);
        Ok(plan)
    }

    /// The program for a call that has passed its checks.
    #[cfg(feature = "jit")]
    pub(super) fn program_for(
        &self,
        signature: &Signature,
        operands: &[Operand<'_>],
        vars: &[u64],
    ) -> Result<Program, Error> {
        let program = |jit: &Jit| jit.preview((signature, operands, vars), |program, _, _| program);
        self.through_jit(signature, operands, vars, program)
            .unwrap_or_else(|| self.program(signature).cloned())
    }

    /// The generated code for a processor.
    pub(super) fn source(&self, signature: &Signature, target: crate::Target) -> Result<String, Error> {
        let unsupported = |message: &str| Err(Error::Unsupported { message: message.into() });
        match target {
            crate::Target::Rust => Ok(morok_core::render::rust(self.program(signature)?)),
            #[cfg(feature = "jit")]
            crate::Target::Cranelift => {
                let host = Host::detect(super::settings::get()?, false);
                (host.and_then(|host| crate::jit::source(host, &signature.function)))
                    .map_err(|failure| failure.error(signature.name()))
            }
            #[cfg(not(feature = "jit"))]
            crate::Target::Cranelift => unsupported("Cranelift's IR needs the feature `jit` of `morok`"),
            crate::Target::Cuda => {
                unsupported("CUDA source needs `kernel!`, and the feature `cuda` of `morok`")
            }
        }
    }

    /// What a buffer that is only written must hold on entry. The interpreter takes it as a slice.
    #[inline]
    fn fill(&self) -> Fill {
        if let Runner::Interpreter = self.runner { Fill::Zeros } else { Fill::Uninit }
    }

    /// The function, compiled as the macro compiled it.
    fn program(&self, signature: &Signature) -> Result<&Program, Error> {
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
        let (function, target) = (&signature.function, &self.target);
        let compile = || morok_core::compile(function, slice::from_ref(target), trace);
        match stack::run(stack::USUAL_BYTES, compile).unwrap_or_else(|panic| resume_unwind(panic)) {
            Ok(mut programs) => Ok(programs.remove(0)),
            Err(error) => Err(Error::Internal { message: format!("`{}`: {error}", signature.name()) }),
        }
    }

    /// Runs the function without the JIT.
    ///
    /// # Safety
    /// The operands and variables must have passed the signature's checks. Each buffer must hold its
    /// operand's elements in row-major order, or [`Self::fill`] if it is only written.
    #[inline]
    unsafe fn run(
        &self,
        signature: &Signature,
        operands: &[Operand<'_>],
        buffers: &[*mut u8],
        vars: &[u64],
        purpose: Purpose,
    ) -> Result<(), Error> {
        // SAFETY: `new` chose code that the machine can run, and the caller vouches for the rest.
        unsafe {
            match self.runner {
                Runner::Rendered { run, stack_bytes } => {
                    Call::enter(buffers, vars, stack_bytes, purpose, |call| run(call))
                        .map_or(Ok(()), |stop| Err(signature.stopped(stop)))
                }
                Runner::Interpreter => self.interpret(signature, slices(signature, operands, buffers), vars),
                Runner::Inline => unreachable!("a function on plain arrays runs its own code"),
                Runner::Absent => unreachable!("the JIT takes every call of a function that has no code"),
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
