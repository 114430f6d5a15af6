//! What the benchmark and gpu-check share: inputs, checks, timing and the peers' processes.

pub mod measure;
pub mod remote;
pub mod values;

pub use peers::{Input, Outputs};

/// A result whose error is only ever printed.
pub type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;
