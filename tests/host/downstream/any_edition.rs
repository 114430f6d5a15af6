//! Kernels in the editions before 2024, where `gen` is not a keyword.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs)]

extern crate renamed;

renamed::kernel! {
    /// Scales a vector.
    pub fn gen<N>(gen: &Tensor<f32, N>, by: f32) -> Tensor<f32, N> {
        gen * by
    }
}

/// A dot product.
#[renamed::compile(crate = renamed)]
pub fn dot(a: &[f32; 3], b: &[f32; 3]) -> f32 {
    sum(|k| a[k] * b[k])
}

/// Calls both.
pub fn both(x: &[f32; 3]) -> Result<f32, renamed::Error> {
    Ok(gen(x, dot(x, x))?[0])
}
