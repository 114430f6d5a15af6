//! Kernels that are timed apart from the main table, and so are not in the crate whose build is timed.

pub mod fusion;
pub mod sweep;
