//! The code of a function on one device: a variant for each class of sizes and strides, compiled on first use.

use std::borrow::Cow;
use std::collections::HashMap;
use std::panic::resume_unwind;
use std::sync::{Arc, Mutex, OnceLock};

use morok_core::graph::{Assumptions, Function, Known};
use morok_core::sequence::Sequence;
use morok_core::{Gpu, Program, Target, render};

use super::driver::{Code, Module, Properties};
use super::fit::{Fit, Fits};
use super::{Device, failure, lock};
use crate::Error;
use crate::arguments::variants::{Variant, Variants};
use crate::arguments::{self as host};
use crate::call::Kernel;
use crate::settings;
use crate::stack;

/// The class of GPUs that the macro and `source` compile for.
const AT_BUILD_TIME: Gpu = Gpu::SM80;

/// The variants of every function that a device has been asked to run.
pub(super) struct Functions {
    class: Gpu,
    /// They are found by the address of the function's `static`.
    variants: Mutex<HashMap<usize, Arc<Variants<Builds>>>>,
}

pub(super) type Builds = Fits<Build>;

#[derive(Default)]
pub(super) struct Build {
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
    fit: &'a Fit,
    build: &'a Build,
}

impl<'a> Choice<'a> {
    /// The operands' pointers are their addresses on the device. Those that are left off are aligned.
    pub(super) fn new(
        device: &'a Device,
        kernel: &'static Kernel,
        variant: &'a Variant<Builds>,
        (operands, vars): (&[host::Operand<'_>], &[u64]),
    ) -> Self {
        let call = (&kernel.signature().function, &variant.assumptions);
        let (fit, build) = variant.code.select(call, operands, vars);
        Self { device, kernel, variant, fit, build }
    }

    /// Hopper's own class gains only for half floats, so other functions can have the macro's source there too.
    fn class(&self) -> Gpu {
        let (best, graph) = (self.device.shared.functions.class, &self.kernel.signature().function.graph);
        let gains = || {
            graph.nodes().iter().any(|node| node.elem.is_half()) && self.device.driver().has_group_products()
        };
        Gpu { aligned: self.fit.is_aligned, ..if best == Gpu::SM90 && !gains() { Gpu::SM80 } else { best } }
    }

    /// The function, compiled for calls like this one.
    pub(super) fn program(&self) -> Result<&'a Program, Error> {
        let compile = || {
            let (function, assumptions) =
                (&self.kernel.signature().function, self.fit.refine(&self.variant.assumptions));
            self.device.shared.counts.compilations.add();
            compile(&function.specialised(&assumptions), self.class())
        };
        self.build.program.get_or_init(compile).as_ref().map_err(Error::clone)
    }

    /// The kernels, ready to run, and their launches for these variables.
    pub(super) fn loaded(&self, vars: &[u64]) -> Result<(&'a dyn Module, Cow<'a, Sequence>), Error> {
        let Loaded { module, sequence, is_fixed } =
            self.build.loaded.get().map_or_else(|| self.load(vars), Ok)?;
        let mut sequence = Cow::Borrowed(sequence);
        if !is_fixed {
            sequence.to_mut().measure(self.program()?, vars);
        }
        Ok((&**module, sequence))
    }

    #[cold]
    fn load(&self, vars: &[u64]) -> Result<&'a Loaded, Error> {
        let (build, _alone) = (self.build, lock(&self.build.loading));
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
