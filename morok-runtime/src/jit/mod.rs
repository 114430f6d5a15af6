//! The compiler that runs inside the program, for sizes and strides that only a call knows.
//!
//! Nothing has to be set up: a function with run-time sizes is compiled when it is first called. This module
//! shows what that has cost, and limits the memory that it keeps. `docs/jit.md` in the repository says which
//! calls it serves.

mod cache;
mod function;
mod host;
mod lower;
mod module;
mod patch;
#[cfg(feature = "syntax")]
mod program;
mod routines;
mod stats;

pub use cache::set_capacity;
#[cfg(feature = "syntax")]
pub use program::{AnyTensor, Argument, Arguments, Mistake, Program, Results};
pub use stats::{Stats, stats};

pub(crate) use function::{Failure, Jit, source};
pub(crate) use host::Host;

use function::Code;
