//! The optimiser for GPUs: maps loop nests to blocks and threads.

mod launch;

pub use launch::{NO_FAULT, Parameter};
