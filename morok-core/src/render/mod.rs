//! Prints programs as source code.

mod cuda;
mod rust;
mod rust_stack;
mod rust_values;

pub use cuda::cuda;
pub use rust::{rust, rust_kernels};
pub use rust_stack::stack_bytes;
