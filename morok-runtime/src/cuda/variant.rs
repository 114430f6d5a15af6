//! The code of a function on one device: a variant for each class of sizes and strides, compiled on first use.

use std::borrow::Cow;
use std::collections::HashMap;
use std::panic::resume_unwind;
use std::sync::{Arc, Mutex, OnceLock};

use morok_core::gpu::Sequence;
use morok_core::graph::{Assumptions, Function, Known, VarKind};
use morok_core::{Gpu, Program, Target, render};

use super::driver::{Code, Module, Properties};
use super::{Device, failure, lock};
use crate::Error;
use crate::call::variants::{Variant, Variants};
use crate::call::{self as host, Kernel, settings};
use crate::stack;

/// The class of GPUs that the macro and `source` compile for.
const AT_BUILD_TIME: Gpu = Gpu::SM80;

/// Rows of this many elements of any type but bytes are a whole number of the widest accesses.
const ROUND: i64 = 8;

/// The variants of every function that a device has been asked to run.
pub(super) struct Functions {
    class: Gpu,
    /// They are found by the address of the function's `static`.
    variants: Mutex<HashMap<usize, Arc<Variants<Builds>>>>,
}

/// A build for each [`Fit`].
#[derive(Default)]
pub(super) struct Builds([Build; 3]);

/// How well a call suits wide accesses, which must be aligned.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    /// A buffer does not start at a multiple of their size.
    Unaligned,
    Aligned,
    /// Besides, the variant leaves sizes open, and they are all multiples of [`ROUND`].
    Round,
}

#[derive(Default)]
struct Build {
    program: OnceLock<Result<Program, Error>>,
    /// A failure to load is not kept, since it may be one of memory.
    loaded: OnceLock<Loaded>,
    /// Held by the one thread that loads.
    loading: Mutex<()>,
}

struct Loaded {
    module: Box<dyn Module>,
    sequence: Sequence,
    /// Whether the sequence serves every call as it is.
    is_fixed: bool,
}

impl Functions {
    pub(super) fn new(properties: &Properties) -> Result<Self, Error> {
        let Properties { name, capability, shared_bytes, .. } = properties;
        let class = Gpu::of_device(*capability, *shared_bytes).ok_or_else(|| {
            let version = |capability: u32| format!("{}.{}", capability / 10, capability % 10);
            failure(format_args!(
                "{name} has compute capability {}, and Morok needs {} or later; use another GPU, or the CPU",
                version(*capability),
                version(Gpu::SM60.capability)
            ))
        })?;
        Ok(Self { class, variants: Mutex::default() })
    }

    pub(super) fn of(&self, kernel: &'static Kernel) -> Arc<Variants<Builds>> {
        let new = || Arc::new(Variants::new(&kernel.signature().function));
        Arc::clone(lock(&self.variants).entry(std::ptr::from_ref(kernel).addr()).or_insert_with(new))
    }
}

/// The code for one call.
pub(super) struct Choice<'a> {
    device: &'a Device,
    kernel: &'static Kernel,
    variant: &'a Variant<Builds>,
    fit: Fit,
}

impl<'a> Choice<'a> {
    /// The operands' pointers are their addresses on the device. Those that are left off are aligned.
    pub(super) fn new(
        device: &'a Device,
        kernel: &'static Kernel,
        variant: &'a Variant<Builds>,
        (operands, vars): (&[host::Operand<'_>], &[u64]),
    ) -> Self {
        let is_aligned =
            |operand: &host::Operand<'_>| operand.data().addr().is_multiple_of(Gpu::ALIGNMENT as usize);
        let mut open = open_sizes(&kernel.signature().function, &variant.assumptions).peekable();
        let fit = match () {
            () if !operands.iter().all(is_aligned) => Fit::Unaligned,
            () if open.peek().is_some() && open.all(|var| vars[var].is_multiple_of(ROUND as u64)) => {
                Fit::Round
            }
            () => Fit::Aligned,
        };
        Self { device, kernel, variant, fit }
    }

    fn build(&self) -> &'a Build {
        &self.variant.code.0[self.fit as usize]
    }

    fn class(&self) -> Gpu {
        Gpu { aligned: self.fit != Fit::Unaligned, ..self.device.shared.functions.class }
    }

    /// The function, compiled for calls like this one.
    pub(super) fn program(&self) -> Result<&'a Program, Error> {
        let compile = || {
            let (function, mut assumptions) =
                (&self.kernel.signature().function, self.variant.assumptions.clone());
            for var in open_sizes(function, &self.variant.assumptions).filter(|_| self.fit == Fit::Round) {
                let about = match assumptions.values[var] {
                    Known::AtMost(most) => (most + 1) / 2,
                    _ => function.options.typical_size(var) as i64,
                };
                assumptions.values[var] = Known::Multiple { of: ROUND, about };
            }
            self.device.shared.counts.compilations.add();
            compile(&function.specialised(&assumptions), self.class())
        };
        self.build().program.get_or_init(compile).as_ref().map_err(Error::clone)
    }

    /// The kernels, ready to run, and their launches for these variables.
    pub(super) fn loaded(&self, vars: &[u64]) -> Result<(&'a dyn Module, Cow<'a, Sequence>), Error> {
        let Loaded { module, sequence, is_fixed } =
            self.build().loaded.get().map_or_else(|| self.load(vars), Ok)?;
        let mut sequence = Cow::Borrowed(sequence);
        if !is_fixed {
            sequence.to_mut().measure(self.program()?, vars);
        }
        Ok((&**module, sequence))
    }

    #[cold]
    fn load(&self, vars: &[u64]) -> Result<&'a Loaded, Error> {
        let (build, _alone) = (self.build(), lock(&self.build().loading));
        if let Some(loaded) = build.loaded.get() {
            return Ok(loaded);
        }
        let (sequence, source, is_fixed) = match self.image() {
            Some((sequence, source)) if !settings::get()?.debug_ir => (sequence, Cow::from(source), true),
            _ => {
                let program = self.program()?;
                (program.sequence(vars), render::cuda(program).into(), program.has_fixed_sequence())
            }
        };
        let program = || match build.program.get() {
            Some(program) => program.clone(),
            None => compile(&self.kernel.signature().function, AT_BUILD_TIME),
        };
        self.device.shared.counts.loads.add();
        let module =
            self.device.driver().load(&Code { source: &source, sequence: &sequence, program: &program })?;
        Ok(build.loaded.get_or_init(|| Loaded { module, sequence, is_fixed }))
    }

    /// What the macro has compiled, if that is what compiling now would give.
    fn image(&self) -> Option<(Sequence, &'static str)> {
        let Assumptions { values, strides } = &self.variant.assumptions;
        let assumes_nothing =
            values.iter().all(|&known| known == Known::Nothing) && strides.iter().all(Option::is_none);
        Sequence::from_image(self.kernel.cuda.filter(|_| assumes_nothing && self.class() == AT_BUILD_TIME)?)
    }
}

/// The declared sizes whose values are not assumed.
fn open_sizes<'a>(function: &'a Function, assumptions: &'a Assumptions) -> impl Iterator<Item = usize> + 'a {
    (0..function.vars.len()).filter(|&var| {
        matches!(function.vars[var].kind, VarKind::Declared { .. })
            && !matches!(assumptions.values[var], Known::Exactly(_))
    })
}

fn compile(function: &Function, class: Gpu) -> Result<Program, Error> {
    let mut trace = settings::get()?.debug_ir.then(String::new);
    let compile = || morok_core::compile(function, &[Target::cuda(class)], trace.as_mut());
    let programs = stack::run(stack::USUAL_BYTES, compile).unwrap_or_else(|panic| resume_unwind(panic));
    settings::print(&trace.unwrap_or_default());
    match programs {
        Ok(mut programs) => Ok(programs.remove(0)),
        Err(error) => Err(Error::Internal { message: error.to_string() }),
    }
}

/// The companion `source`: the code for any sizes and row-major, aligned operands.
pub(crate) fn source(kernel: &Kernel) -> Result<String, Error> {
    match kernel.cuda.and_then(Sequence::from_image) {
        Some((_, source)) => Ok(source.to_owned()),
        None => {
            let signature = kernel.signature();
            let program = compile(&signature.function, AT_BUILD_TIME);
            program
                .map(|program| render::cuda(&program))
                .map_err(|error| super::call::blame(signature, error))
        }
    }
}
