//! Prints programs as source code.

mod cuda;
mod rust;
mod rust_values;

pub use cuda::cuda;
pub use rust::{rust, rust_kernels};
