//! A tensor compiler. Write the maths in [`kernel!`], and get a Rust function that is fused, vectorised and
//! threaded by a plain `cargo build --release`.
//!
//! ```
//! use morok::{Tensor, kernel};
//!
//! kernel! {
//!     /// Sizes known at build time.
//!     pub fn add(a: &Tensor<f32, 100, 100>, b: &Tensor<f32, 100, 100>) -> Tensor<f32, 100, 100> {
//!         a + b
//!     }
//!
//!     /// Sizes known at run time.
//!     pub fn dense<M, K, N>(x: &Tensor<f32, M, K>, w: &Tensor<f32, K, N>, bias: &Tensor<f32, N>) -> Tensor<f32, M, N> {
//!         let y = tensor(|i, j| sum(|k| x[[i, k]] * w[[k, j]]));
//!         (y + bias).relu()
//!     }
//! }
//!
//! fn main() -> Result<(), morok::Error> {
//!     let a = Tensor::full([100, 100], 1.0f32);
//!     let c = add(&a, &a)?;
//!     assert_eq!(c[[3, 7]], 2.0);
//!
//!     // Arguments may be views with any strides, and for rank 1 also slices.
//!     let y = dense(&a, &c.t(), &[-50.0; 100])?;
//!     assert_eq!(y[[0, 0]], 150.0);
//!
//!     // Ranks and sizes are checked on entry.
//!     let error = dense(&a, &c, &[0.0; 3]).unwrap_err();
//!     assert_eq!(
//!         error.to_string(),
//!         "`dense`: axis 0 of `bias` has size 3, but must have size 100 (`N`, from axis 1 of `w`)"
//!     );
//!     Ok(())
//! }
//! ```
//!
//! # Where things are
//!
//! | For | See |
//! |---|---|
//! | Writing kernels | [`kernel!`], [`macro@compile`], and `docs/language.md` in the repository |
//! | Holding data | [`Tensor`], [`View`], [`ViewMut`], and their [`Element`] types |
//! | What a call takes | [`Input`] and [`Output`] |
//! | What can fail | [`Error`] |
//! | Giving memory back | [`release_memory`] |
//! | Threads, memory and environment variables | `docs/host.md` in the repository |
//!
//! # Companions
//!
//! Each function `f` comes with a type of the same name, which has these functions:
//!
//! | Function | Does |
//! |---|---|
//! | `f::into(&mut out, args…)` | writes the result into existing storage |
//! | `f::explain(args…)` | gives the [`Plan`] of that call: its loop nests, vectors, threads and scratch |
//! | `f::prepare(args…)` | compiles and reserves all that such a call needs, without running it |
//! | `f::source(Target::Rust)` | gives the generated code for a [`Target`] |
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `jit`, on by default | Compilation at the call, for run-time sizes and strided arguments; the module `jit` |
//! | `syntax` | `Program`, for kernel text that arrives at run time |
//! | `cuda` | Tensors on an NVIDIA GPU; the module `cuda` |
//! | `cudarc` | `cuda`, with streams and slices shared with cudarc |
//! | `candle`, `faer`, `nalgebra`, `ndarray`, `safetensors` | The arrays of those libraries, without copies |
//! | `cli` | The `morok` program |

#![deny(unsafe_code)]

pub use morok_macros::compile;
#[cfg(feature = "cuda")]
pub use morok_runtime::cuda::{self, CudaTensor};
/// Kernels as operations on candle's tensors.
///
/// ```
/// use morok::candle::{CustomOp, Inputs, Operation};
///
/// morok::kernel! {
///     fn row_sums<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M> {
///         x.sum_axis(1)
///     }
/// }
///
/// struct RowSums;
///
/// impl Operation for RowSums {
///     type Output = f32;
///
///     fn run<D: morok::Device>(&self, inputs: &impl Inputs<D>) -> Result<D::Tensor<f32>, morok::Error> {
///         row_sums(&inputs.get(0)?)
///     }
/// }
///
/// let x = candle_core::Tensor::new(&[[1.0f32, 2.0], [3.0, 4.0]], &candle_core::Device::Cpu)?;
/// assert_eq!(RowSums.apply(&[&x])?.to_vec1::<f32>()?, [3.0, 7.0]);
/// assert_eq!(x.t()?.apply_op1(CustomOp(RowSums))?.to_vec1::<f32>()?, [4.0, 6.0]);
/// # Ok::<(), candle_core::Error>(())
/// ```
#[cfg(feature = "candle")]
pub use morok_runtime::interop::candle;
#[cfg(feature = "safetensors")]
pub use morok_runtime::interop::safetensors;
#[cfg(feature = "syntax")]
pub use morok_runtime::program::Program;
pub use morok_runtime::{
    Backend, Cpu, Device, Element, Error, Indices, Input, Output, Plan, Target, Tensor, View, ViewMut, bf16,
    f16, release_memory,
};

/// Compiles a block of functions on tensors, and the constants that they share, into Rust functions.
///
/// | In a signature | The caller passes or gets |
/// |---|---|
/// | `&Tensor<f32, M, 3>` | a reference to any [`Input`] |
/// | `&mut Tensor<f32, M>` | a mutable reference to any [`Output`] |
/// | `f32`, `i32`, `bool`, `usize`, … | the same |
/// | `-> Tensor<f32, M>` | `Result<Tensor<f32>, Error>` |
/// | `-> f32`, `-> (A, B)`, no result | the same, in a `Result` |
/// | `&[[f32; 4]; 4]`, `-> [f32; 4]` | the same. With only these and scalars there is no `Result` |
///
/// Sizes such as `M` are declared like generics, and read from the arguments of each call.
///
/// ```
/// morok::kernel! {
///     fn softmax<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
///         let e = (x - x.max_keepdim(-1)).exp();
///         e / e.sum_keepdim(-1)
///     }
///
///     fn axpy<N>(y: &mut Tensor<f32, N>, a: f32, x: &Tensor<f32, N>) {
///         *y += a * x;
///     }
///
///     fn dot(a: &[f32; 3], b: &[f32; 3]) -> f32 {
///         sum(|k| a[k] * b[k])
///     }
/// }
///
/// assert_eq!(softmax(&morok::Tensor::zeros([2, 4]))?[[1, 3]], 0.25);
///
/// let mut y = vec![1.0, 2.0];
/// axpy(&mut y, 10.0, &[3.0, 4.0])?;
/// assert_eq!(y, [31.0, 42.0]);
///
/// assert_eq!(dot(&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0]), 32.0);
/// # Ok::<(), morok::Error>(())
/// ```
///
/// The block is valid Rust syntax, so rustfmt formats it when it is written `kernel!( … );`.
#[macro_export]
macro_rules! kernel {
    ($($items:tt)*) => {
        $crate::__private::for_architecture! { $crate { $($items)* } }
    };
}

/// The compiler that runs inside the program, for sizes and strides that only a call knows.
///
/// Nothing has to be set up: a function with run-time sizes is compiled when it is first called. This module
/// shows what that has cost, and limits the memory that it keeps. `docs/jit.md` in the repository says which
/// calls it serves.
#[cfg(feature = "jit")]
pub mod jit {
    pub use morok_runtime::jit::*;
    #[cfg(feature = "syntax")]
    pub use morok_runtime::program::*;
}

#[cfg(feature = "cli")]
#[doc(hidden)]
#[allow(unsafe_code, reason = "it loads and calls code that it has compiled")]
pub mod trial;

/// What generated code names. None of it is a stable interface.
#[doc(hidden)]
pub mod __private {
    #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
    pub use morok_macros::for_aarch64 as for_architecture;
    pub use morok_macros::for_other;
    #[cfg(not(any(
        target_arch = "x86_64",
        all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")
    )))]
    pub use morok_macros::for_other as for_architecture;
    #[cfg(target_arch = "x86_64")]
    pub use morok_macros::for_x86_64 as for_architecture;
    pub use morok_runtime::support::*;
}

/// The examples in the README and the manual.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    mod readme {}
    #[doc = include_str!("../docs/contributing.md")]
    mod contributing {}
    #[cfg(feature = "cuda")]
    #[doc = include_str!("../docs/cuda.md")]
    mod cuda {}
    #[doc = include_str!("../docs/host.md")]
    mod host {}
    #[cfg(all(
        feature = "candle",
        feature = "cudarc",
        feature = "faer",
        feature = "nalgebra",
        feature = "ndarray",
        feature = "safetensors"
    ))]
    #[doc = include_str!("../docs/interop.md")]
    mod interop {}
    #[cfg(feature = "jit")]
    #[doc = include_str!("../docs/jit.md")]
    mod jit {}
    #[doc = include_str!("../docs/language.md")]
    mod language {}
    #[doc = include_str!("../docs/numpy.md")]
    mod numpy {}
    #[doc = include_str!("../docs/scheduler.md")]
    mod scheduler {}
    #[doc = include_str!("../docs/stages.md")]
    mod stages {}
    #[doc = include_str!("../docs/tuning.md")]
    mod tuning {}
}
