//! Morok's tensors, threads and SIMD support. Programs use them through the `morok` crate.

mod element;
mod error;
mod memory;
#[doc(hidden)]
pub mod simd;
mod tensor;

pub use element::Element;
pub use error::Error;
pub use half::{bf16, f16};
pub use tensor::{Indices, Tensor, View, ViewMut};
