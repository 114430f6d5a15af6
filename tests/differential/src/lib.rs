//! Random programs over the whole language, compiled and compared with the graph's naive evaluator.
//!
//! A seed gives a [`Program`], which is checked and evaluated once, as a [`Case`]. For each back end it also gives a
//! [`Setup`]: a target, a schedule, strides, and what the compiler knows of the sizes. `tests/` tries a few hundred
//! seeds, and the crate's program any number of them.
//!
//! The evaluator reads the front end's graph, so [`oracle`] compares other programs with plain Rust.

pub mod back_end;
mod batch;
pub mod campaign;
mod case;
mod compare;
mod counts;
mod generate;
mod memory;
pub mod oracle;
mod program;
mod random;
mod setup;
mod shrink;
mod source;
mod value;

pub use case::{Case, Ending};
pub use compare::Failure;
pub use counts::Counts;
pub use generate::generate;
pub use memory::Placed;
pub use morok;
pub use program::{Program, words};
pub use random::Random;
pub use setup::{BackEnd, Setup};
pub use shrink::{report, shrink};
