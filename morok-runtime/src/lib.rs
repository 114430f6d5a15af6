//! Morok's tensors, threads and SIMD support. Programs use them through the `morok` crate.

mod call;
#[cfg(feature = "cuda")]
pub mod cuda;
mod device;
mod element;
mod error;
pub mod interop;
#[cfg(feature = "jit")]
pub mod jit;
mod launch;
mod memory;
mod plan;
#[doc(hidden)]
pub mod simd;
#[cfg(any(feature = "jit", feature = "cuda"))]
mod stack;
mod tensor;

pub use device::{Cpu, Device, Input, Output};
pub use element::Element;
pub use error::Error;
pub use half::{bf16, f16};
pub use plan::{Backend, Plan, Target};
pub use tensor::{Indices, Tensor, View, ViewMut};

/// What generated code names. None of it is a stable interface.
#[doc(hidden)]
pub mod support {
    pub use crate::call::{Entry, Kernel, Operand, Value, stub, var};
    pub use crate::device::{Is, NewTensor};
    pub use crate::launch::{Call, Frame, InlineCall, Launch, buffer, bytes};
    pub use crate::simd;
    #[cfg(feature = "jit")]
    pub use crate::{call::Callable, call::Foreign, call::prefers_jit, launch::ForeignTask};
    pub use std::option::Option::{None, Some};
    pub use std::string::String;
}
