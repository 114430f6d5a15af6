//! The fixpoint engine, and the rule sets that stages share.

mod algebra;
mod engine;
mod interior;
mod loops;
mod merge;
pub(crate) mod movement;
pub mod narrow;
mod poly;
mod repeats;
pub mod strength;
mod symbolic;
pub(crate) mod x86;

pub(crate) use engine::rewrite_with;
pub use engine::{Direction, Rule, rewrite};
pub(crate) use interior::Interior;
pub(crate) use merge::merge_ranges;
pub(crate) use poly::Poly;
pub(crate) use repeats::shorten_repeats;
