//! What a call is given, the checks on it, and which calls can share code. Every back end starts from these.

mod operand;
mod signature;
mod value;
pub mod var;
#[cfg(any(feature = "jit", feature = "cuda"))]
pub(crate) mod variants;

pub use operand::Operand;
pub(crate) use signature::{Access, Signature, Slot};
pub use value::Value;
