//! The one analysis of a kernel's loops and accesses, which the scheduler and the mappings of every target read.
//!
//! [`step`] says how an access moves along a loop, [`Roles`] what part each loop plays in a reduction, and a [`Survey`]
//! holds the tree of loops with the steps of every access in it.

mod dots;
mod lanes;
mod roles;
mod step;
mod survey;

pub(crate) use dots::{Dots, byte_dot};
pub(crate) use lanes::{can_shuffle, lane_bytes, table};
pub use roles::Roles;
pub use step::{Step, growth, step, stride};
pub use survey::{Access, Survey, is_seldom};
