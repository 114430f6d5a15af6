//! The path from a host function to its kernels. It is driven by the function's graph, which the macro embeds
//! as text, so that the generated code stays small.

#[cfg(feature = "jit")]
mod callable;
mod engine;
mod pack;
#[cfg(feature = "jit")]
mod route;

#[cfg(feature = "jit")]
pub use callable::{Callable, Foreign};

use morok_core::graph::Function;

use crate::arguments::{Operand, Signature};
use crate::float_mode::FloatMode;
use crate::fork::Once;
use crate::launch::{Call, InlineCall, Stop};
use crate::memory::Reserve;
use crate::{Error, Plan, Target, settings};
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
    #[cfg_attr(
        not(feature = "cuda"),
        allow(dead_code, reason = "Cargo may give only the macro the feature")
    )]
    pub(crate) cuda: Option<&'static str>,
    signature: Once<Signature>,
    engine: Once<Result<Engine, Error>>,
    reserve: Reserve,
}

impl Kernel {
    /// A function that is called through [`Self::call`], and has this code.
    pub const fn new(
        graph: &'static str,
        debug_at_build: Option<&'static str>,
        code: &'static [Entry],
    ) -> Self {
        Self::with_code(
            graph,
            debug_at_build,
            Code::Entries {
                entries: code,
                is_optimised: true,
                is_fallback: false,
                needs_vnni: false,
                stack_bytes: 0,
            },
        )
    }

    /// The same function in a crate that rustc does not optimise.
    pub const fn unoptimised(mut self) -> Self {
        if let Code::Entries { is_optimised, .. } = &mut self.code {
            *is_optimised = false;
        }
        self
    }

    /// The same function, whose code is only a fallback for the JIT.
    pub const fn fallback(mut self) -> Self {
        if let Code::Entries { is_fallback, .. } = &mut self.code {
            *is_fallback = true;
        }
        self
    }

    /// The same function, whose code for AVX-512 needs VNNI.
    pub const fn with_vnni(mut self) -> Self {
        if let Code::Entries { needs_vnni, .. } = &mut self.code {
            *needs_vnni = true;
        }
        self
    }

    /// The same function, whose code needs a stack of its own with this many bytes.
    pub const fn with_stack(mut self, bytes: usize) -> Self {
        if let Code::Entries { stack_bytes, .. } = &mut self.code {
            *stack_bytes = bytes;
        }
        self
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
            cuda: None,
            signature: Once::new(),
            engine: Once::new(),
            reserve: Reserve::new(),
        }
    }

    /// The same function, with its code for the GPU.
    pub const fn with_cuda(mut self, image: &'static str) -> Self {
        self.cuda = Some(image);
        self
    }

    /// Whether it is a function on plain arrays, which no variable sends elsewhere.
    #[cfg(feature = "cuda")]
    pub(crate) fn is_inline(&self) -> bool {
        matches!(self.code, Code::Inline(_))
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
        let (signature, engine) = self.with_engine()?;
        // SAFETY: passed on to the caller.
        self.reserve.lend(|| unsafe { engine.call(signature, operands, buffers, vars) })
    }

    /// The companion `prepare`. There is an operand for each tensor parameter.
    pub(crate) fn prepare(&'static self, operands: &[Operand<'_>], vars: &mut [u64]) -> Result<(), Error> {
        let (signature, engine) = self.with_engine()?;
        self.reserve.fill(|| engine.prepare(signature, operands, vars))
    }

    /// The companion `explain`. There is an operand for each tensor parameter.
    pub fn explain(&'static self, operands: &[Operand<'_>], vars: &mut [u64]) -> Result<Plan, Error> {
        let (signature, engine) = self.with_engine()?;
        engine.explain(signature, operands, vars)
    }

    /// The generated code for a processor.
    pub(crate) fn source(&'static self, target: Target) -> Result<String, Error> {
        let (signature, engine) = self.with_engine()?;
        engine.source(signature, target)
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

    /// Starts a call of a function on plain arrays. The tables must outlive it.
    #[inline(always)]
    pub fn start(&'static self, buffers: &[*mut u8], vars: &[u64]) -> InlineCall {
        InlineCall::new(buffers, vars, &self.reserve)
    }

    /// Ends a call of a function on plain arrays.
    ///
    /// # Panics
    /// If it failed.
    #[inline(always)]
    #[track_caller]
    pub fn finish(&'static self, call: InlineCall) {
        if let Some(stop) = call.stop {
            self.panic_after(stop);
        }
    }

    #[cold]
    #[track_caller]
    fn panic_after(&'static self, stop: Stop) -> ! {
        panic!("{}", self.signature().stopped(stop))
    }

    #[inline]
    pub(crate) fn signature(&self) -> &Signature {
        self.signature.get_or_init(|| {
            let function = FloatMode::USUAL.during(|| Function::from_text(self.graph));
            let function = function.expect("the macro embeds a graph that can be read");
            let signature = Signature::new(function);
            // Kept now, so that reporting a lack of memory takes none.
            signature.lasting_name();
            signature
        })
    }

    #[inline]
    fn with_engine(&'static self) -> Result<(&'static Signature, &'static Engine), Error> {
        let signature = self.signature();
        let engine = self.engine.get_or_init(|| {
            let settings = settings::get()?;
            let engine = Engine::new(signature, self.code, settings)?;
            if settings.debug_ir && self.debug_at_build != Some("ir") && !engine.is_all_jit() {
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
