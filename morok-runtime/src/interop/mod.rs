//! The arrays of other libraries, as arguments and results. Each library has a feature.

#[cfg(feature = "candle")]
pub mod candle;
#[cfg(feature = "faer")]
mod faer;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "safetensors")]
pub mod safetensors;
#[cfg(any(feature = "faer", feature = "nalgebra", feature = "ndarray"))]
mod strided;
