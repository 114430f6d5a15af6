//! A GPU, and the ways to put tensors on it.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};

use super::driver::{Address, Driver, Properties};
use super::memory::Pool;
use super::tensor::Storage;
use super::variant::Functions;
use super::{CudaTensor, Operand, call, lock, open};
use crate::arguments::{self as host};
use crate::call::Kernel;
use crate::tensor::Shape;
use crate::{Cpu, Element, Error, Input, Plan};

/// An NVIDIA GPU, and the stream in which its work is queued.
///
/// A call on its tensors returns once its kernels are queued, unless it has a scalar or array to return, or a
/// check on data to report. Clones are the same device, and any thread may use it.
///
/// ```
/// # use morok_runtime as morok;
/// let Ok(gpu) = morok::cuda::Device::new(0) else {
///     println!("skipped: there is no GPU");
///     return Ok(());
/// };
/// let x = gpu.upload(&[1.0f32, 2.0])?;
/// assert_eq!(x.download()?.as_slice(), [1.0, 2.0]);
/// # Ok::<(), morok::Error>(())
/// ```
#[derive(Clone)]
pub struct Device {
    pub(super) shared: Arc<Shared>,
    _lease: Arc<Lease>,
}

pub(super) struct Shared {
    pub(super) functions: Functions,
    /// That of its GPU.
    pub(super) pool: Arc<Mutex<Pool>>,
    pub(super) properties: Properties,
    pub(super) counts: Counts,
    pub(super) driver: Box<dyn Driver>,
    pub(super) lease: Mutex<Weak<Lease>>,
}

/// Lasts while a device or one of its tensors does, and then frees the device's blocks in the pool.
pub(super) struct Lease(Arc<Shared>);

impl Drop for Lease {
    fn drop(&mut self) {
        lock(&self.0.pool).evict(&self.0);
    }
}

/// How often a device has done the things that cost most.
#[doc(hidden)]
#[derive(Default)]
pub struct Counts {
    /// Waits for the queued work.
    pub waits: Count,
    /// Requests to the driver for memory.
    pub allocations: Count,
    /// Runs of Morok's compiler.
    pub compilations: Count,
    /// Modules that NVRTC has been given.
    pub loads: Count,
}

/// A number of events.
#[doc(hidden)]
#[derive(Default)]
pub struct Count(AtomicUsize);

impl Count {
    /// The number so far.
    pub fn get(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    pub(super) fn add(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

impl Device {
    /// The GPU with this number, as `CUDA_VISIBLE_DEVICES` leaves them, and its default stream. The same
    /// number gives the same device.
    ///
    /// # Errors
    /// If there is no driver or no such GPU, or the GPU is too old.
    pub fn new(ordinal: usize) -> Result<Self, Error> {
        open::numbered(ordinal)
    }

    pub(super) fn of(shared: Arc<Shared>) -> Self {
        let mut known = lock(&shared.lease);
        let lease = known.upgrade().unwrap_or_else(|| Arc::new(Lease(Arc::clone(&shared))));
        *known = Arc::downgrade(&lease);
        drop(known);
        Self { shared, _lease: lease }
    }

    /// The GPU's name, such as "NVIDIA H100 80GB HBM3".
    pub fn name(&self) -> &str {
        &self.shared.properties.name
    }

    /// The GPU's compute capability, as `90` for 9.0.
    #[doc(hidden)]
    pub fn capability(&self) -> u32 {
        self.shared.properties.capability
    }

    /// Copies a tensor, view or slice to the GPU, in row-major order.
    ///
    /// # Errors
    /// If there is no memory, or the GPU fails.
    pub fn upload<T: Element>(
        &self,
        data: &(impl Input<T, Device = Cpu> + ?Sized),
    ) -> Result<CudaTensor<T>, Error> {
        let operand = data.operand();
        let shape = Shape::new(operand.shape().expect("an input has a shape"))?;
        let storage = Storage::new(self, shape, size_of::<T>())?;
        // SAFETY: the operand's elements are borrowed, and fill the storage.
        unsafe {
            super::operand::upload(&operand, size_of::<T>(), &storage.allocation)?;
            self.synchronize()?;
            Ok(CudaTensor::from_storage(storage))
        }
    }

    /// A tensor of zeros, or of `false`.
    ///
    /// # Errors
    /// If the shape has more than 8 axes or overflows, or the GPU has no room or fails.
    pub fn zeros<T: Element>(&self, shape: impl AsRef<[usize]>) -> Result<CudaTensor<T>, Error> {
        let shape = Shape::new(shape.as_ref())?;
        let storage = Storage::new(self, shape, size_of::<T>())?;
        // SAFETY: the storage has this many bytes, and every element type is valid when zeroed.
        unsafe {
            if shape.count() > 0 {
                self.driver().fill(storage.allocation.address(), 0, shape.count() * size_of::<T>())?;
            }
            Ok(CudaTensor::from_storage(storage))
        }
    }

    /// Waits for all queued work.
    ///
    /// # Errors
    /// If the GPU has failed in any of it.
    pub fn synchronize(&self) -> Result<(), Error> {
        self.shared.counts.waits.add();
        self.driver().synchronize()
    }

    /// Gives the memory of dropped tensors back to the driver, for other libraries and processes. Up to a
    /// quarter of the GPU's memory is otherwise kept for new tensors. It waits for the queued work of every
    /// device on this GPU.
    ///
    /// # Errors
    /// As [`Self::synchronize`].
    pub fn release_memory(&self) -> Result<(), Error> {
        lock(&self.shared.pool).shrink(0);
        // Memory is freed in its stream, and serves others once that has been waited for.
        for other in open::all() {
            if Arc::ptr_eq(&other.pool, &self.shared.pool) && !Arc::ptr_eq(&other, &self.shared) {
                // A device that has failed says so again at its next use.
                let _ = other.driver.synchronize();
            }
        }
        self.synchronize()
    }

    /// What the device has done so far.
    #[doc(hidden)]
    pub fn counts(&self) -> &Counts {
        &self.shared.counts
    }

    pub(super) fn driver(&self) -> &dyn Driver {
        &*self.shared.driver
    }

    /// As [`Driver::download`].
    pub(super) unsafe fn copy_to_host(&self, from: Address, to: *mut u8, bytes: usize) -> Result<(), Error> {
        if bytes == 0 {
            return self.synchronize();
        }
        self.shared.counts.waits.add();
        // SAFETY: passed on to the caller.
        unsafe { self.driver().download(from, to, bytes) }
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }
}

impl Eq for Device {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(place) = self.driver().place() else { return f.write_str(self.name()) };
        write!(f, "GPU {} ({}", place.ordinal, self.name())?;
        match place.stream.0 {
            default if default.is_null() => f.write_str(")"),
            other => write!(f, ", stream {other:p})"),
        }
    }
}

impl crate::device::sealed::Device for Device {}

impl crate::Device for Device {
    type Tensor<T: Element> = CudaTensor<T>;
    type Operand<'a> = Operand<'a>;
    type Storage = Storage;

    fn host(operand: host::Operand<'_>) -> Operand<'_> {
        Operand::Host(operand)
    }

    fn result(storage: &mut Option<Storage>) -> Operand<'_> {
        Operand::New(storage)
    }

    unsafe fn tensor<T: Element>(storage: Storage) -> CudaTensor<T> {
        // SAFETY: passed on to the caller.
        unsafe { CudaTensor::from_storage(storage) }
    }

    unsafe fn call<const N: usize>(
        kernel: &'static Kernel,
        mut operands: [Operand<'_>; N],
        vars: &mut [u64],
    ) -> Result<(), Error> {
        // SAFETY: passed on to the caller.
        unsafe { call::run(None, kernel, &mut operands, vars) }
    }

    fn explain(kernel: &'static Kernel, operands: &[Operand<'_>], vars: &mut [u64]) -> Result<Plan, Error> {
        call::dry(kernel, operands, vars, call::explain)
    }

    fn prepare(kernel: &'static Kernel, operands: &[Operand<'_>], vars: &mut [u64]) -> Result<(), Error> {
        call::dry(kernel, operands, vars, call::prepare)
    }
}
