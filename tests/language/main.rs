//! The kernel language through the public API, against plain Rust.
//!
//! The tests run as a user's calls would; `back_ends` runs them all again on each back end and instruction set.

#[macro_use]
mod support;

mod back_ends;
mod casts;
mod composites;
mod constants;
#[cfg(feature = "cuda")]
#[path = "../cuda/language.rs"]
mod cuda;
mod faults;
mod folds;
mod halves;
mod indexing;
mod known_traps;
mod long_reductions;
mod loops;
mod masks;
mod movement;
mod narrow;
mod one_value;
mod operators;
mod plans;
mod promises;
mod reductions;
#[path = "../support/rerun.rs"]
mod rerun;
mod signatures;
mod sizes;
mod slices;
mod statements;
mod usizes;
mod workloads;
mod writes;
