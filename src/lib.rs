//! A tensor compiler.

pub use morok_runtime::{Element, Error, Indices, Tensor, View, ViewMut, bf16, f16};
