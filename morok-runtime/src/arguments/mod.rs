//! What a call is given, the checks on it, and which calls can share code. Every back end starts from these.

#[cfg(any(feature = "jit", feature = "cuda"))]
pub(crate) mod classes;
mod operand;
mod signature;
#[cfg(any(feature = "jit", feature = "cuda"))]
pub(crate) mod sizes;
mod value;
pub mod var;

pub use operand::Operand;
pub(crate) use signature::{Access, Signature, Slot};
pub use value::Value;
