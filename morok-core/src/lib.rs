//! The compiler behind Morok. It is pure: no unsafe code, no I/O, no threads and no global state.
//!
//! Nothing here is a stable interface; programs use the `morok` crate.

#![forbid(unsafe_code)]

pub mod graph;

pub mod math;
pub mod scalar;

#[cfg(feature = "syntax")]
pub mod syntax;
