//! Tensors on an NVIDIA GPU.
