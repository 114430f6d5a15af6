//! The loop-level IR: immutable, hash-consed nodes in an arena owned by one compilation.
//!
//! A graph has no statements and no blocks. A node runs in the innermost loop whose counter it uses, and
//! only edges order effects. Every `RANGE` has exactly one node that closes it.

mod arena;
mod bounds;
mod build;
pub mod evaluate;
mod map;
mod op;
pub mod parse;
mod precise;
pub mod print;
pub mod reduction;
mod scopes;
mod sets;
pub mod verify;
mod walk;

pub use arena::{Firing, Id, Ir, List, Node};
pub use map::IdMap;
pub(crate) use map::IntMap;
pub use op::{Axis, AxisKind, DType, Kind, Move, Op, OpSet};
pub(crate) use precise::Precise;
pub(crate) use scopes::{Bodies, Scopes};
