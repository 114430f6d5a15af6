//! The compiler that runs inside the program, for sizes and strides that only a call knows.

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod absent;
mod cache;
mod code;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod cranelift;
mod function;
mod heat;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod host;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod linear;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod module;
mod stats;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use cache::set_capacity;
#[cfg(feature = "syntax")]
pub(crate) use code::on_own_stack;
pub use stats::{Stats, stats};

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub(crate) use absent::{Host, Module};
pub(crate) use cache::unpin;
pub(crate) use code::{Failure, source};
pub(crate) use function::Jit;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(crate) use {host::Host, module::Module};

use code::Code;

const NO_GENERATOR: &str = "it has no code generator for this processor";
