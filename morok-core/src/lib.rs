//! The compiler behind Morok. It is pure: no unsafe code, no I/O, no threads and no global state.
//!
//! Nothing here is a stable interface; programs use the `morok` crate.

#![forbid(unsafe_code)]

mod access;
mod explain;
pub mod gpu;
pub mod graph;
pub mod interp;
pub mod ir;
mod kernel;
mod math;
pub mod optimise;
mod program;
pub mod render;
pub mod rewrite;
pub mod scalar;
pub mod schedule;
pub mod sequence;
pub mod stages;
mod target;
pub mod tuning;

#[cfg(feature = "syntax")]
pub mod syntax;

pub use explain::Plan;
pub use kernel::Kernel;
pub use program::{CompileError, Launch, Program, compile, compile_verified};
pub use target::{Gpu, Machine, Target};
