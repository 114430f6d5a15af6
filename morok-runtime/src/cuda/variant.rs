//! The code of a function on one device: that for each class of sizes and strides, compiled on first use.
//!
//! The first shape of a class has its sizes folded in, which changes no bit, unless the function's shapes have varied.

use std::borrow::Cow;
use std::collections::HashMap;
use std::panic::resume_unwind;
use std::slice;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use morok_core::graph::{Assumptions, Function, Known};
use morok_core::recipe::Recipe;
use morok_core::sequence::Sequence;
use morok_core::{Gpu, Outline, Program, Target, Watch, render};

use super::driver::{Code, Module, Properties};
use super::{Device, failure, lock};
use crate::Error;
use crate::arguments::classes::{Class, Classes, Scheme, has_shape};
use crate::arguments::{self as host};
use crate::call::Kernel;
use crate::settings;
use crate::stack;

/// The class of GPUs that the macro and `source` compile for.
const AT_BUILD_TIME: Gpu = Gpu::SM80;

/// The code of every function that a device has been asked to run.
pub(super) struct Functions {
    class: Gpu,
    /// They are found by the address of the function's `static`.
    all: Mutex<HashMap<usize, Arc<Compiled>>>,
}

/// That of one function.
pub(super) struct Compiled {
    classes: Classes<Builds>,
    /// Whether a class has met a second shape.
    has_varied: AtomicBool,
}

/// That of one class.
#[derive(Default)]
struct Builds {
    general: Build,
    first: OnceLock<(Shape, Build)>,
}

/// The values of the variables that a class leaves open.
type Shape = Box<[(usize, u64)]>;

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
    /// What measures the sequence for a call, unless it serves every call as it is.
    recipe: Option<Recipe>,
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
        Ok(Self { class, all: Mutex::default() })
    }

    pub(super) fn of(&self, kernel: &'static Kernel) -> Arc<Compiled> {
        let classes = || Classes::new(&kernel.signature().function, Scheme::Gpu);
        let new = || Arc::new(Compiled { classes: classes(), has_varied: AtomicBool::new(false) });
        Arc::clone(lock(&self.all).entry(std::ptr::from_ref(kernel).addr()).or_insert_with(new))
    }
}

/// The code for one call.
pub(super) struct Choice<'a> {
    device: &'a Device,
    kernel: &'static Kernel,
    compiled: &'a Compiled,
    class: &'a Class<Builds>,
    /// The variables that the code takes.
    pub(super) vars: Vec<u64>,
}

impl<'a> Choice<'a> {
    /// The operands' pointers are their addresses on the device. Those that are left off are aligned.
    pub(super) fn new(
        device: &'a Device,
        kernel: &'static Kernel,
        compiled: &'a Compiled,
        (operands, vars): (&[host::Operand<'_>], &[u64]),
    ) -> Result<Self, Error> {
        let signature = kernel.signature();
        let class = compiled.classes.select(signature, operands, vars)?;
        let vars = vars.iter().copied().chain(class.given_strides(signature, operands, vars)).collect();
        Ok(Self { device, kernel, compiled, class, vars })
    }

    /// The build that serves the call, and the values that it has folded in.
    fn build(&self) -> (&'a Build, &'a [(usize, u64)]) {
        let (Builds { general, first }, has_varied) = (&self.class.code, &self.compiled.has_varied);
        if !self.class.open.is_empty() && !self.class.is_light && !has_varied.load(Relaxed) {
            first.get_or_init(|| (self.class.shape(&self.vars), Build::default()));
        }
        match first.get() {
            Some((shape, build)) if has_shape(&self.vars, shape) => (build, shape),
            first => {
                has_varied.fetch_or(first.is_some(), Relaxed);
                (general, &[])
            }
        }
    }

    /// Hopper's own class gains only for half floats, so other functions can have the macro's source there too.
    fn gpu(&self) -> Gpu {
        let (best, graph) = (self.device.shared.functions.class, &self.kernel.signature().function.graph);
        let gains = || {
            graph.nodes().iter().any(|node| node.elem.is_half()) && self.device.driver().has_group_products()
        };
        Gpu { aligned: self.class.is_aligned, ..if best == Gpu::SM90 && !gains() { Gpu::SM80 } else { best } }
    }

    /// The function, compiled for every call of its class.
    pub(super) fn program(&self) -> Result<&'a Program, Error> {
        self.program_of((&self.class.code.general, &[]))
    }

    fn program_of(&self, (build, shape): (&'a Build, &[(usize, u64)])) -> Result<&'a Program, Error> {
        let compile = || {
            self.device.shared.counts.compilations.add();
            compile(&self.kernel.signature().function.specialised(&self.class.assumptions), self.gpu(), shape)
        };
        build.program.get_or_init(compile).as_ref().map_err(Error::clone)
    }

    /// The kernels, ready to run, and their launches for the call.
    pub(super) fn loaded(&self) -> Result<(&'a dyn Module, Cow<'a, Sequence>), Error> {
        let build = self.build();
        let Loaded { module, sequence, recipe } =
            build.0.loaded.get().map_or_else(|| self.load(build), Ok)?;
        let mut sequence = Cow::Borrowed(sequence);
        recipe.iter().for_each(|recipe| sequence.to_mut().measure(recipe, &self.vars));
        Ok((&**module, sequence))
    }

    #[cold]
    fn load(&self, (build, shape): (&'a Build, &[(usize, u64)])) -> Result<&'a Loaded, Error> {
        let _alone = lock(&build.loading);
        if let Some(loaded) = build.loaded.get() {
            return Ok(loaded);
        }
        let (sequence, source, recipe) = match self.image() {
            Some((sequence, source)) if !settings::get()?.debug_ir => (sequence, Cow::from(source), None),
            _ => {
                let program = self.program_of((build, shape))?;
                let recipe = (!program.has_fixed_sequence()).then(|| Recipe::new(program));
                (program.sequence(&self.vars), render::cuda(program).into(), recipe)
            }
        };
        let program = || match build.program.get() {
            Some(program) => program.clone(),
            None => compile(&self.kernel.signature().function, AT_BUILD_TIME, &[]),
        };
        self.device.shared.counts.loads.add();
        let module =
            self.device.driver().load(&Code { source: &source, sequence: &sequence, program: &program })?;
        Ok(build.loaded.get_or_init(|| Loaded { module, sequence, recipe }))
    }

    /// What the macro has compiled, if that is what compiling now would give.
    fn image(&self) -> Option<(Sequence, &'static str)> {
        let Assumptions { values, likely, strides } = &self.class.assumptions;
        let assumes_nothing = values.iter().all(|&known| known == Known::Nothing)
            && likely.is_empty()
            && strides.iter().all(Option::is_none);
        Sequence::from_image(self.kernel.cuda.filter(|_| assumes_nothing && self.gpu() == AT_BUILD_TIME)?)
    }
}

/// A function's program, for calls with these values of some variables.
fn compile(function: &Function, class: Gpu, shape: &[(usize, u64)]) -> Result<Program, Error> {
    let (mut trace, target) = (settings::get()?.debug_ir.then(String::new), Target::cuda(class));
    let compile = || {
        let mut outline = Outline::new(
            function,
            slice::from_ref(&target),
            Watch { trace: trace.as_mut(), verifies: false },
        )?;
        if !shape.is_empty() {
            outline.fold(shape);
        }
        outline.finish()
    };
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
            let program = compile(&signature.function, AT_BUILD_TIME, &[]);
            program
                .map(|program| render::cuda(&program))
                .map_err(|error| super::call::blame(signature, error))
        }
    }
}
