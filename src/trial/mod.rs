//! Compiles, checks and times a function outside any build, for the `morok` program and the benchmarks.

mod call;
pub mod code;
mod rustc;
mod timing;

pub use call::{Call, Values};
pub use code::{Code, Compiler};
pub use rustc::Rustc;
pub use timing::Bench;

/// An error is its message.
pub type Result<T> = std::result::Result<T, String>;

/// Names, each in backticks.
pub fn listed(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
