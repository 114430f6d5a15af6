//! The GPUs that CUDA is generated for.

/// The limits and features of a GPU.
#[derive(Clone, Copy, Debug)]
pub struct Gpu {}
