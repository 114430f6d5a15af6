//! The optimiser for GPUs: maps loop nests to blocks and threads.

mod launch;
mod sequence;

pub use launch::{NO_FAULT, Parameter};
pub use sequence::{Addresses, Launch, Queue, Sequence, Shape};
