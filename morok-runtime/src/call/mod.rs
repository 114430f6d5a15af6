//! The path from a host function to its kernels. It is driven by the function's graph, which the macro embeds
//! as text, so that the generated code stays small.

mod engine;
mod operand;
mod pack;
pub(crate) mod settings;
mod signature;
mod value;
pub mod var;
#[cfg(any(feature = "jit", feature = "cuda"))]
#[allow(dead_code)]
pub(crate) mod variants;

pub use operand::Operand;
pub(crate) use signature::{Access, Signature, Slot};
pub use value::Value;

use std::sync::OnceLock;

use morok_core::graph::Function;

use crate::launch::{Call, Stop};
use crate::{Error, Plan, Target};
use engine::{Code, Engine};

/// The name of an instruction set, and the function that was rendered for it.
pub type Entry = (&'static str, unsafe fn(&mut Call));

/// One function of a `kernel!` block, in a `static`.
pub struct Kernel {
    graph: &'static str,
    /// `MOROK_DEBUG` as the macro saw it.
    debug_at_build: Option<&'static str>,
    code: Code,
    /// What the macro compiled for the GPU.
    #[cfg(feature = "cuda")]
    #[allow(dead_code)]
    pub(crate) cuda: Option<&'static str>,
    signature: OnceLock<Signature>,
    engine: OnceLock<Result<Engine, Error>>,
}

impl Kernel {
    /// A function that is called through [`Self::call`], and has this code.
    pub const fn new(
        graph: &'static str,
        debug_at_build: Option<&'static str>,
        code: &'static [Entry],
    ) -> Self {
        Self::with_code(graph, debug_at_build, Code::Entries(code))
    }

    /// A function on plain arrays, which calls its code for the instruction set `isa` itself.
    pub const fn inline(
        graph: &'static str,
        debug_at_build: Option<&'static str>,
        isa: &'static str,
    ) -> Self {
        Self::with_code(graph, debug_at_build, Code::Inline(isa))
    }

    const fn with_code(graph: &'static str, debug_at_build: Option<&'static str>, code: Code) -> Self {
        Self {
            graph,
            debug_at_build,
            code,
            #[cfg(feature = "cuda")]
            cuda: None,
            signature: OnceLock::new(),
            engine: OnceLock::new(),
        }
    }

    /// The same function, with its code for the GPU.
    #[cfg(feature = "cuda")]
    pub const fn with_cuda(mut self, image: &'static str) -> Self {
        self.cuda = Some(image);
        self
    }

    /// Checks the arguments and runs the function.
    ///
    /// # Safety
    /// The code must have been rendered from the graph. There must be an operand for each tensor parameter
    /// and output, with its element type, and exclusive if it is written; and a value for each variable, of
    /// its type. Those of declared sizes are ignored.
    #[inline]
    pub unsafe fn call<const N: usize>(
        &'static self,
        operands: &mut [Operand<'_>; N],
        vars: &mut [u64],
    ) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe { self.call_with(operands, &mut [std::ptr::null_mut(); N], vars) }
    }

    unsafe fn call_with(
        &'static self,
        operands: &mut [Operand<'_>],
        buffers: &mut [*mut u8],
        vars: &mut [u64],
    ) -> Result<(), Error> {
        let (signature, engine) = self.prepared()?;
        signature.check(operands, vars)?;
        let mut strided = false;
        for ((operand, slot), buffer) in operands.iter_mut().zip(&signature.slots).zip(&mut *buffers) {
            operand.allocate(|| signature.allocate(slot, vars, engine.fill()))?;
            strided |= operand.strides().is_some();
            *buffer = operand.data();
        }
        // SAFETY: the operands and variables have passed the checks, each buffer is row-major when this
        // runs, and the caller vouches for the rest.
        let run = |buffers: &[*mut u8]| unsafe { engine.run(signature, operands, buffers, vars) };
        if strided {
            // SAFETY: the caller vouches for the operands.
            unsafe { pack::around(signature, operands, buffers, engine.fill(), run) }
        } else {
            run(buffers)
        }
    }

    /// The companion `explain`. There is an operand for each tensor parameter.
    pub fn explain(&'static self, operands: &[Operand<'_>], vars: &mut [u64]) -> Result<Plan, Error> {
        let (signature, engine) = self.prepared()?;
        signature.check(operands, vars)?;
        let morok_core::Plan { text, kernels, scratch_bytes } = engine.program(signature)?.plan(vars);
        let mut plan = Plan { text, kernels, scratch_bytes, backend: engine.backend() };
        pack::explain(signature, operands, &mut plan);
        Ok(plan)
    }

    /// The companion `source`.
    pub fn source(&'static self, target: Target) -> Result<String, Error> {
        match target {
            Target::Rust => {
                let (signature, engine) = self.prepared()?;
                Ok(morok_core::render::rust(engine.program(signature)?))
            }
            Target::Cuda => {
                Err(Error::Unsupported { message: "this version of Morok has no CUDA back end".into() })
            }
        }
    }

    /// Panics because these variables fail the checks of a function on plain arrays.
    #[cold]
    #[track_caller]
    pub fn refuse<const N: usize>(&'static self, vars: [u64; N]) -> ! {
        let signature = self.signature();
        match signature.check(&[], &mut { vars }) {
            Err(error) => panic!("{error}"),
            Ok(()) => {
                panic!("`{}`: rustc and the macro disagree on the length of an array", signature.name())
            }
        }
    }

    #[cold]
    #[track_caller]
    pub(crate) fn panic_after(&'static self, stop: Stop) -> ! {
        panic!("{}", self.signature().stopped(stop))
    }

    #[inline]
    pub(crate) fn signature(&self) -> &Signature {
        self.signature.get_or_init(|| {
            Signature::new(
                Function::from_text(self.graph).expect("the macro embeds a graph that can be read"),
            )
        })
    }

    #[inline]
    fn prepared(&'static self) -> Result<(&'static Signature, &'static Engine), Error> {
        let signature = self.signature();
        let engine = self.engine.get_or_init(|| {
            let settings = settings::get()?;
            let engine = Engine::new(self.code, settings)?;
            if settings.debug_ir && self.debug_at_build != Some("ir") {
                settings::print(&engine.trace(signature));
            }
            Ok(engine)
        });
        Ok((signature, engine.as_ref().map_err(Error::clone)?))
    }
}

/// The body of a function that has a compile error, and so never runs.
pub fn stub<T>(_arguments: impl Sized) -> T {
    unreachable!("a kernel with a compile error was called")
}
