//! Prints programs as source code.

mod rust;
mod rust_values;

pub use rust::rust;
