//! The kernel language through the public API, against plain Rust.
//!
//! The tests run on the best instruction set; `back_ends` runs them all again on the others, and in the
//! interpreter.

#[macro_use]
mod support;

mod back_ends;
mod bytes;
mod casts;
mod composites;
mod faults;
mod folds;
mod indexing;
mod known_traps;
mod movement;
mod operators;
mod plans;
mod promises;
mod reductions;
mod signatures;
mod sizes;
mod statements;
mod workloads;
mod writes;
