//! The few things that are asked of a GPU. NVIDIA's driver does them, and so does the simulator, so that
//! everything above this layer runs on a machine without one.

pub(super) mod library;
pub(super) mod nvidia;
pub(super) mod nvrtc;
pub(super) mod simulated;
pub(super) mod stream;

use libloading::Library;
use morok_core::Program;
use morok_core::sequence::{Sequence, Shape};

use crate::Error;

/// A place in a GPU's memory.
pub(super) type Address = u64;

/// What a GPU is.
pub(super) struct Properties {
    pub(super) name: String,
    /// The compute capability, as `90` for 9.0.
    pub(super) capability: u32,
    /// The most shared memory that a block may ask for.
    pub(super) shared_bytes: u32,
    pub(super) memory_bytes: usize,
}

/// One stream of a GPU. Work runs in the order in which it is queued, and its failure may be reported by any
/// later operation.
pub(super) trait Driver: Send + Sync {
    /// New memory, aligned to 256 bytes, or `None` if there is no room.
    fn allocate(&self, bytes: usize) -> Result<Option<Address>, Error>;

    /// Learns that an allocation has a new owner, who may use this much of it and has written none.
    fn lend(&self, _address: Address, _bytes: usize) {}

    /// Frees memory, once the queued work is done.
    ///
    /// # Safety
    /// It must come from [`Self::allocate`], and not be used again.
    unsafe fn free(&self, address: Address);

    /// Queues a copy to the GPU. The source is not needed once this returns.
    ///
    /// # Safety
    /// The destination must have room.
    unsafe fn upload(&self, from: &[u8], to: Address) -> Result<(), Error>;

    /// Waits for the queued work, and copies bytes from the GPU.
    ///
    /// # Safety
    /// Both sides must be valid for that many bytes.
    unsafe fn download(&self, from: Address, to: *mut u8, bytes: usize) -> Result<(), Error>;

    /// Queues the writing of one value to every byte of some memory.
    ///
    /// # Safety
    /// The destination must have room.
    unsafe fn fill(&self, to: Address, value: u8, bytes: usize) -> Result<(), Error>;

    /// Compiles and loads the kernels of a source text.
    fn load(&self, code: &Code<'_>) -> Result<Box<dyn Module>, Error>;

    /// Whether [`Self::load`] knows `wgmma`, where the GPU has it.
    fn has_group_products(&self) -> bool {
        true
    }

    /// Waits for the queued work.
    fn synchronize(&self) -> Result<(), Error>;

    /// Its stream, unless the GPU is simulated.
    fn place(&self) -> Option<stream::Place> {
        None
    }

    /// The same, as cudarc has it.
    #[cfg(feature = "cudarc")]
    fn owner(&self) -> Option<&super::wrap::Owner> {
        None
    }
}

/// The code of one variant of a function.
pub(super) struct Code<'a> {
    pub(super) source: &'a str,
    /// Names its kernels.
    pub(super) sequence: &'a Sequence,
    /// Gives the program that the source was rendered from. That may take a compilation.
    pub(super) program: &'a dyn Fn() -> Result<Program, Error>,
}

/// Kernels that are ready to run.
pub(super) trait Module: Send + Sync {
    /// Queues the kernel that has this number in [`Code::sequence`].
    ///
    /// # Safety
    /// The shape and arguments must be those that the kernel was compiled for.
    unsafe fn launch(&self, entry: usize, shape: Shape, arguments: &mut [u64]) -> Result<(), Error>;
}

/// # Safety
/// `F` must be the type of the function, which must not be called once the library is dropped.
unsafe fn function<F: Copy>(library: &Library, name: &str) -> Result<F, String> {
    // SAFETY: passed on to the caller.
    unsafe { library.get::<F>(name).map(|symbol| *symbol).map_err(|_| format!("it has no `{name}`")) }
}

/// Why a library did not load, in the words of the system's loader.
fn describe(error: &libloading::Error) -> String {
    std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string)
}
