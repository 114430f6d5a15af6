//! Tensors on an NVIDIA GPU. Every function of a `kernel!` block takes them, as it takes those on the CPU.
//!
//! The driver and NVRTC are loaded when they are first needed, so a program builds without the CUDA toolkit,
//! and runs without a GPU until it asks for one. `docs/cuda.md` in the repository is the manual.

mod call;
mod copy;
mod device;
mod driver;
mod memory;
pub(crate) mod offload;
mod open;
mod operand;
mod tensor;
mod variant;
#[cfg(feature = "cudarc")]
mod wrap;

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The version of cudarc whose streams and slices [`Device::from_stream`] and [`CudaView::from_slice`] take.
#[cfg(feature = "cudarc")]
pub use cudarc;
pub use device::Device;
#[doc(hidden)]
pub use driver::{nvrtc::machine_code, simulated::Simulation};
use operand::Operand;
pub use tensor::{CudaTensor, CudaView, CudaViewMut};
pub(crate) use variant::source;

use crate::Error;

/// Empties the pool of every GPU that is open, and waits for its queued work.
pub(crate) fn release_memory() {
    let all = open::all();
    all.iter().for_each(|shared| lock(&shared.pool).shrink(0));
    // A GPU that has failed says so again at its next use.
    all.iter().for_each(|shared| _ = shared.driver.synchronize());
}

/// What tells the other streams of a cudarc slice when they may use it.
#[cfg(feature = "cudarc")]
type Event = cudarc::driver::CudaEvent;
#[cfg(not(feature = "cudarc"))]
type Event = std::convert::Infallible;

fn failure(message: fmt::Arguments<'_>) -> Error {
    Error::Cuda { kernel: None, message: message.to_string() }
}

/// No update under these locks can be left half done, so a panic elsewhere does not spoil them.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
