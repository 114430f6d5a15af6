//! Each decision of the scheduler and the optimiser: that it is taken, that `explain` says so, and that the
//! result is the naive evaluator's. A target with tiny caches takes them on small tensors, ragged edges included.

#![cfg(feature = "syntax")]

mod chains;
mod check;
mod contractions;
mod fusion;
mod masks;
mod normal_forms;
mod reductions;
mod scatters;
mod shapes;
mod stencils;
