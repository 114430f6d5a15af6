//! The optimiser for CPUs. Each form proposes candidates for a nest, the cost model ranks them, the
//! best is turned into actions, and stage 7 applies those.

mod action;
mod apply;
mod checks;
mod choose;
mod contraction;
mod decision;
mod fission;
mod idle;
mod memory;
mod pairs;
mod propose;
mod rank;
mod regroup;
mod reshape;
mod rows;
mod scratch;
mod threads;
mod words;

pub use action::{Action, Plan};
pub use apply::apply;
pub use choose::choose;
pub use decision::{Candidate, Decision, Form};
