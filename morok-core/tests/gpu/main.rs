//! Each of the GPU's mappings: that it is chosen, and that the simulator finds it right and free of races.

#![cfg(feature = "syntax")]

mod contractions;
mod groups;
mod offsets;
mod reductions;
mod support;
mod tiles;
