//! The compiler behind Morok. It is pure: no unsafe code, no I/O, no threads and no global state.
//!
//! Nothing here is a stable interface; programs use the `morok` crate.

#![forbid(unsafe_code)]

mod access;
mod compile;
pub mod cost;
pub mod execute;
mod explain;
pub mod gpu;
pub mod graph;
pub mod interp;
pub mod ir;
mod kernel;
mod math;
pub mod optimise;
mod program;
pub mod recipe;
pub mod render;
pub mod rewrite;
pub mod scalar;
pub mod schedule;
pub mod sequence;
pub mod stages;
mod target;
pub mod transform;
pub mod tuning;

#[cfg(feature = "syntax")]
pub mod syntax;

pub use compile::{CompileError, Outline, Watch, compile, compile_verified};
pub use explain::Explanation;
pub use kernel::Kernel;
pub use program::{CompiledKernel, Program};
pub use target::{Gpu, Machine, Target, Timing};
