//! Compiles a function under any schedule, on the back end that would really run it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::__private::{Callable, Foreign, Kernel, simd};
use libloading::Library;
use morok_core::graph::Function;
use morok_core::tuning::{Knob, Tuning};
use morok_core::{Program, Target};

use super::call::{Call, Memory};
use super::rustc::Rustc;
use super::{Result, listed};

/// The instruction set with this name.
pub fn named(name: &str) -> Result<Target> {
    let names = || listed(simd::TARGETS.map(|target| target.name));
    let found = simd::TARGETS.into_iter().find(|target| target.name == name);
    found.ok_or_else(|| format!("there is no instruction set `{name}`\nhelp: there are {}", names()))
}

/// The instruction set whose build-time code would run here. A function on plain arrays has only the one that
/// every processor of its kind has.
pub fn target(function: &Function) -> Result<Target> {
    let inline = function.options.inline;
    let as_here = |target: Target| {
        if target.has_vnni() { target.with_vnni(simd::has_vnni(target.name)) } else { target }
    };
    if let Some(forced) = variable("MOROK_ISA").filter(|_| !inline) {
        return named(&forced).map(as_here).map_err(|why| format!("MOROK_ISA: {why}"));
    }
    let serves = |target: &Target| simd::is_supported(target.name) && (!inline || target.features.is_empty());
    Ok(simd::TARGETS.into_iter().find(serves).map_or(Target::PORTABLE, as_here))
}

fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into_owned())
}

pub fn lower(function: &Function, target: Target) -> Result<Program> {
    let programs = catch_unwind(AssertUnwindSafe(|| morok_core::compile(function, &[target], None)));
    Ok(programs.map_err(|_| "the compiler panicked")?.map_err(|error| error.to_string())?.remove(0))
}

/// Text that two programs share only if they do the same.
pub fn identity(program: &Program) -> String {
    program.launches.iter().map(|launch| launch.kernel.listing(&program.ir)).collect()
}

/// A schedule with each runner-up of each nest of its program forced in turn, the cheapest of each nest first.
pub fn runners_up(tuning: &Tuning, program: &Program) -> Vec<Tuning> {
    let mut forced = Vec::new();
    for decision in program.decisions() {
        let ranks = (0..decision.candidates.len()).filter(|&rank| rank != decision.chosen);
        forced.extend(ranks.map(|rank| (rank as u32, decision.number)));
    }
    forced.sort_unstable();
    let force = |(rank, nest)| tuning.clone().with(Knob::Candidate, rank)?.with(Knob::Nest, nest);
    forced.into_iter().filter_map(force).collect()
}

/// A function, and its back end.
pub struct Compiler {
    pub function: Function,
    /// The target of build-time Rust, or `None` for the JIT.
    target: Option<Target>,
}

/// A function that can be run.
pub enum Code {
    Jit(Box<Callable>),
    Rust {
        function: Box<Foreign>,
        _library: Library,
    },
    /// Plain Rust.
    Loops {
        function: Loops,
        _library: Library,
    },
}

/// It takes the address of each buffer of a call, and the variables.
pub type Loops = unsafe extern "C" fn(*const *mut u8, *const u64);

impl Compiler {
    pub fn new(function: Function, backend: Option<&str>) -> Result<Self> {
        let forced = variable("MOROK_BACKEND");
        let is_jit = match (backend.or(forced.as_deref()), forced.as_deref()) {
            (_, Some(other)) if !["rust", "jit"].contains(&other) => {
                return Err(format!("MOROK_BACKEND is `{other}`, but this program has only `rust`, `jit`"));
            }
            (Some(name), _) => name == "jit",
            (None, _) => function.prefers_jit(),
        };
        let target = (!is_jit || function.options.inline).then(|| target(&function)).transpose()?;
        Ok(Self { function, target })
    }

    /// The back end and instruction set of one of its programs, in words.
    pub fn describe(&self, program: &Program) -> String {
        let by = if self.target.is_some() { "Rust from rustc" } else { "code from the JIT" };
        format!("{by} ({})", program.target.name)
    }

    /// Checks a call as the function would, and gives its plan.
    pub fn explain(&self, call: &Call) -> Result<String> {
        let (operands, vars) = (call.shapes(), &mut call.vars.clone());
        let plan = match self.target {
            None => Callable::new(self.function.clone()).explain(&operands, vars),
            Some(target) => {
                let kernel = Kernel::inline(self.function.to_text().leak(), None, target.name);
                Box::leak(Box::new(kernel)).explain(&operands, vars)
            }
        };
        plan.map(|plan| format!("{}\n", plan.to_string().trim_end())).map_err(|error| error.to_string())
    }

    fn scheduled(&self, tuning: &Tuning) -> Function {
        let mut function = self.function.clone();
        function.options.tuning = tuning.clone();
        function
    }

    /// The program that a schedule gives, short of machine code.
    pub fn lower(&self, tuning: &Tuning, call: &Call) -> Result<Program> {
        let function = self.scheduled(tuning);
        match self.target {
            Some(target) => lower(&function, target),
            None => Callable::new(function)
                .program(&call.shapes(), &mut call.vars.clone())
                .map_err(|error| error.to_string()),
        }
    }

    /// The code for a schedule, given what [`Self::lower`] made of it.
    pub fn build(&self, rustc: &Rustc, tuning: &Tuning, program: &Program) -> Result<Code> {
        let Some(Target { name, .. }) = self.target else {
            return Ok(Code::Jit(Box::new(Callable::new(self.scheduled(tuning)))));
        };
        if !simd::is_supported(name) {
            return Err(format!("MOROK_ISA is `{name}`, but this processor lacks it"));
        }
        let (library, tasks) = rustc.build(program)?;
        Ok(Code::Rust {
            function: Box::new(Foreign::new(self.scheduled(tuning), program, tasks)),
            _library: library,
        })
    }
}

impl Code {
    /// Some Rust that exports [`Loops`] as `run`, compiled for this processor.
    ///
    /// # Safety
    /// That function must be sound for every call that this is run with.
    pub unsafe fn of_loops(rustc: &Rustc, text: &str) -> Result<Self> {
        let library = rustc.library(text, &["-Ctarget-cpu=native"])?;
        // SAFETY: the caller vouches for its type.
        let function = *unsafe { library.get::<Loops>("run") }.map_err(|error| error.to_string())?;
        Ok(Self::Loops { function, _library: library })
    }

    /// Gets the code that many such calls would come to have, so that it does not change while it is timed.
    pub(super) fn prepare(&self, call: &Call) -> Result<()> {
        let Self::Jit(function) = self else { return Ok(()) };
        function.prepare(&call.shapes(), &mut call.vars.clone()).map_err(|error| error.to_string())
    }

    /// Makes a call of its function a number of times.
    pub fn run(&self, call: &Call, memory: &mut Memory, times: u32) -> Result<()> {
        let (addresses, mut operands, mut vars) =
            (memory.addresses(), call.operands(memory), call.vars.clone());
        // SAFETY: each operand is row-major, exclusive, and has valid elements of its type for its whole shape, and
        // each variable is of its type. The library is loaded, and is for an instruction set that this processor has.
        let once = |_| unsafe {
            match self {
                Self::Jit(function) => function.call(&mut operands, &mut vars),
                Self::Rust { function, .. } => function.call(&mut operands, &mut vars),
                Self::Loops { function, .. } => {
                    function(addresses.as_ptr(), vars.as_ptr());
                    Ok(())
                }
            }
        };
        (0..times).try_for_each(once).map_err(|error| match error {
            crate::Error::Fault { .. } => {
                format!("{error}\nhelp: the tensors are filled at random; give one a range, as in `x=1..10`")
            }
            _ => error.to_string(),
        })
    }
}
