//! The arrays of other libraries, each under its feature: `cargo test --all-features --test interop`.

#[cfg(feature = "candle")]
mod candle;
#[cfg(feature = "faer")]
mod faer;
#[cfg(any(feature = "faer", feature = "nalgebra", feature = "ndarray"))]
mod kernels;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "safetensors")]
mod safetensors;
