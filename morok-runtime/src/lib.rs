//! Morok's tensors, threads and SIMD support. Programs use them through the `morok` crate.

mod arguments;
mod call;
#[cfg(feature = "cuda")]
pub mod cuda;
mod device;
mod dispatch;
mod element;
mod error;
mod float_mode;
mod fork;
pub mod interop;
#[cfg(feature = "jit")]
pub mod jit;
mod launch;
mod memory;
mod plan;
#[cfg(feature = "syntax")]
pub mod program;
mod settings;
#[doc(hidden)]
pub mod simd;
mod stack;
mod tensor;
mod threads;

pub use device::{Cpu, Device, Input, Output};
pub use element::Element;
pub use error::Error;
pub use half::{bf16, f16};
pub use plan::{Backend, Plan, Target};
pub use tensor::{Indices, Tensor, View, ViewMut};

/// Frees the buffers that Morok keeps for later tensors and calls, and gives their memory back to the system. With the
/// feature `cuda` it does the same on each GPU, and waits for the work that is queued there. It also lets go of what the
/// companion `prepare` has reserved, unless a call is using that.
///
/// No program has to call it: the pools are bounded, and the system can take most of their memory when it runs short.
///
/// ```
/// # use morok_runtime as morok;
/// drop(morok::Tensor::full([1 << 20], 1.0f32));
/// morok::release_memory();
/// ```
pub fn release_memory() {
    memory::release_reserves();
    memory::release();
    #[cfg(feature = "jit")]
    jit::unpin();
    #[cfg(feature = "cuda")]
    cuda::release_memory();
}

/// What generated code names. None of it is a stable interface.
#[doc(hidden)]
pub mod support {
    pub use crate::arguments::{Operand, Value, var};
    pub use crate::call::{Entry, Kernel, stub};
    pub use crate::device::{Is, NewTensor};
    pub use crate::dispatch::source;
    pub use crate::launch::{Call, Frame, InlineCall, Launch, Step, buffer, bytes};
    pub use crate::simd;
    #[cfg(feature = "jit")]
    pub use crate::{call::Callable, call::Foreign, launch::ForeignTask};
    pub use std::option::Option::{None, Some};
    pub use std::string::String;
}
