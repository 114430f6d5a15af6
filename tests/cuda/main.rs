//! Tensors on a GPU, through the public API.
//!
//! The GPU is simulated, unless `MOROK_OFFLOAD` is `gpu`. The suites `language` and `differential` run on it too, from
//! the files of those names here.

#![cfg(feature = "cuda")]

mod calls;
mod cases;
#[cfg(target_os = "linux")]
mod driver;
mod mappings;
mod nvrtc;
#[path = "../support/rerun.rs"]
mod rerun;
#[cfg(all(target_os = "linux", feature = "cudarc"))]
mod sharing;
mod sources;
mod support;
mod tensors;
