//! The optimiser: chooses a list of actions for a kernel, and applies them.

mod action;
mod apply;
mod call;
mod choose;
mod contraction;
mod fission;
mod lanes;
mod memory;
mod regroup;
mod rows;
mod scratch;
mod survey;
mod threads;

pub use action::{Action, Plan};
pub use apply::apply;
pub use choose::choose;
