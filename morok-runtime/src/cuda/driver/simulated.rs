//! A device whose GPU is the compiler's simulator, for testing Morok on a machine that has none.

use std::sync::{Arc, Mutex};

use morok_core::interp::gpu::{Hazard, Simulator};
use morok_core::sequence::Shape;
use morok_core::{Program, render};

use super::nvrtc::machine_code;
use super::{Address, Code, Driver, Module, Properties};
use crate::Error;
use crate::cuda::{Device, lock, open};

/// What a simulated GPU is like. By default it is an H100 with little memory.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Simulation {
    /// The compute capability, as `90` for 9.0.
    pub capability: u32,
    /// The most shared memory that a block may have.
    pub shared_bytes: u32,
    /// The size of its memory.
    pub memory_bytes: usize,
    /// Whether NVRTC must compile each source before its program is simulated.
    pub compiles: bool,
}

impl Default for Simulation {
    fn default() -> Self {
        Self { capability: 90, shared_bytes: 227 << 10, memory_bytes: 1 << 30, compiles: false }
    }
}

impl Device {
    /// A new simulated GPU, which is thousands of times slower than a real one.
    #[doc(hidden)]
    pub fn simulated() -> Self {
        Self::simulation(Simulation::default()).expect("the default GPU is supported, and needs no library")
    }

    /// A new simulated GPU of this kind.
    #[doc(hidden)]
    pub fn simulation(kind: Simulation) -> Result<Self, Error> {
        let Simulation { capability, shared_bytes, memory_bytes, compiles } = kind;
        let gpu = Arc::new(Mutex::new(Gpu { simulator: Simulator::new(shared_bytes), room: memory_bytes }));
        let properties =
            Properties { name: "a simulated GPU".into(), capability, shared_bytes, memory_bytes };
        open::new(Simulated { gpu, compiles, capability }, properties).map(Self::of)
    }
}

struct Gpu {
    simulator: Simulator,
    /// The bytes that are not allocated.
    room: usize,
}

/// It runs each piece of work as it is queued.
struct Simulated {
    gpu: Arc<Mutex<Gpu>>,
    compiles: bool,
    capability: u32,
}

fn internal(hazard: Hazard) -> Error {
    Error::Internal { message: hazard.to_string() }
}

impl Driver for Simulated {
    fn allocate(&self, bytes: usize) -> Result<Option<Address>, Error> {
        let mut gpu = lock(&self.gpu);
        let Some(room) = gpu.room.checked_sub(bytes) else { return Ok(None) };
        Ok(gpu.simulator.allocate(bytes).inspect(|_| gpu.room = room))
    }

    fn lend(&self, address: Address, bytes: usize) {
        lock(&self.gpu).simulator.renew(address, bytes);
    }

    unsafe fn free(&self, address: Address) {
        let mut gpu = lock(&self.gpu);
        gpu.room += gpu.simulator.free(address);
    }

    unsafe fn upload(&self, from: &[u8], to: Address) -> Result<(), Error> {
        lock(&self.gpu).simulator.write(to, from).map_err(internal)
    }

    unsafe fn download(&self, from: Address, to: *mut u8, bytes: usize) -> Result<(), Error> {
        let mut gpu = lock(&self.gpu);
        let data = gpu.simulator.read(from, bytes).map_err(internal)?;
        // SAFETY: the caller vouches that the destination has room.
        unsafe { to.copy_from_nonoverlapping(data.as_ptr(), bytes) };
        Ok(())
    }

    unsafe fn fill(&self, to: Address, value: u8, bytes: usize) -> Result<(), Error> {
        lock(&self.gpu).simulator.write(to, &vec![value; bytes]).map_err(internal)
    }

    fn load(&self, code: &Code<'_>) -> Result<Box<dyn Module>, Error> {
        let program = (code.program)()?;
        // A real GPU would run the source, which may be the macro's.
        if render::cuda(&program) != code.source {
            return Err(Error::Internal {
                message: "the source is not that of the simulated program".into(),
            });
        }
        if self.compiles {
            machine_code(code.source, self.capability)?;
        }
        Ok(Box::new(Loaded { gpu: Arc::clone(&self.gpu), program }))
    }

    fn synchronize(&self) -> Result<(), Error> {
        Ok(())
    }
}

struct Loaded {
    gpu: Arc<Mutex<Gpu>>,
    program: Program,
}

impl Module for Loaded {
    unsafe fn launch(&self, entry: usize, shape: Shape, arguments: &mut [u64]) -> Result<(), Error> {
        let kernel = self.program.kernels().nth(entry).expect("a sequence has a launch for each kernel");
        lock(&self.gpu).simulator.launch(&self.program.ir, kernel, shape, arguments).map_err(internal)
    }
}
