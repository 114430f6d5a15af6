//! The fixpoint engine, and the rule sets that stages share.

mod algebra;
mod engine;
mod loops;
mod merge;
pub mod movement;
mod poly;
pub mod strength;
mod symbolic;
pub mod x86;

pub use engine::{Direction, Rule, rewrite, rewrite_with};
pub use merge::merge_ranges;
pub use poly::Poly;
pub use symbolic::SYMBOLIC;
