//! Kernels on square matrices of any size, each in build-time code and through the JIT.

use morok::{Error, Tensor, kernel};

/// Computes a result for a square matrix, and gives its first element.
pub type Call = fn(&Tensor<f32>) -> Result<f32, Error>;

/// One kernel.
pub struct Swept {
    /// Its name.
    pub name: &'static str,
    /// Its work is the side to this power.
    pub power: i32,
    /// Its first element, for a matrix of ones with this side.
    pub first: fn(f32) -> f32,
    /// With `aot`, and without.
    pub calls: [Call; 2],
}

macro_rules! swept {
    ($name:ident, $power:literal, $first:expr, $($function:tt)*) => {{
        kernel! {
            #[morok(aot)]
            fn aot $($function)*
            fn jit $($function)*
        }
        let calls: [Call; 2] = [|x| Ok(aot(x)?.as_slice()[0]), |x| Ok(jit(x)?.as_slice()[0])];
        Swept { name: stringify!($name), power: $power, first: $first, calls }
    }};
}

/// One of each kind of loop nest.
pub const KERNELS: [Swept; 7] = [
    swept!(scale, 2, |_| 3.0, <N>(x: &Tensor<f32, N, N>) -> Tensor<f32, N, N> { x * 3.0 }),
    swept!(row_sum, 2, |n| n, <N>(x: &Tensor<f32, N, N>) -> Tensor<f32, N> { x.sum_axis(1) }),
    swept!(column_sum, 2, |n| n, <N>(x: &Tensor<f32, N, N>) -> Tensor<f32, N> { x.sum_axis(0) }),
    swept!(softmax, 2, |n| 1.0 / n, <N>(x: &Tensor<f32, N, N>) -> Tensor<f32, N, N> { x.softmax(1) }),
    swept!(transpose, 2, |_| 1.0, <N>(x: &Tensor<f32, N, N>) -> Tensor<f32, N, N> { x.t() }),
    swept!(stencil, 2, |n| n.min(2.0), <N>(x: &Tensor<f32, N, N>) -> Tensor<f32, N, N> {
        tensor([N, N], |i, j| x.get([i - 1, j]).unwrap_or(0.0) + x[[i, j]] + x.get([i, j + 1]).unwrap_or(0.0))
    }),
    swept!(matmul, 3, |n| n, <N>(x: &Tensor<f32, N, N>) -> Tensor<f32, N, N> { x.matmul(x) }),
];
