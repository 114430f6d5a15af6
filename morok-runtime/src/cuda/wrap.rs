//! Sharing streams and memory with cudarc.

use std::marker::PhantomData;
use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaSlice, CudaStream, DevicePtr, DevicePtrMut, DriverError, SyncOnDrop};

use super::driver::Address;
use super::driver::library::{Doing, Handle, Refusal};
use super::driver::stream::Place;
use super::memory::Allocation;
use super::{CudaTensor, CudaView, CudaViewMut, Device, Operand, failure, open};
use crate::tensor::{Layout, Shape};
use crate::{Element, Error};

/// The handle of the stream that each thread has one of.
const PER_THREAD_STREAM: usize = 2;

/// A device's stream, as cudarc has it.
pub(super) struct Owner {
    stream: Arc<CudaStream>,
    /// cudarc orders the uses of a slice only if the slice's own `CudaContext` has a second stream, and the user's
    /// streams may come from another `CudaContext` for the same GPU.
    _second: Option<Arc<CudaStream>>,
}

impl Owner {
    /// The default stream of the GPU with this number, whose driver must have been found.
    pub(super) fn of_gpu(ordinal: usize) -> Result<Self, Error> {
        let context = CudaContext::new(ordinal).doing("opening the GPU")?;
        let second = context.new_stream().doing("opening the GPU")?;
        Ok(Self { stream: context.default_stream(), _second: Some(second) })
    }

    pub(super) fn place(&self) -> Place {
        let (context, stream) = (self.stream.context(), Handle(self.stream.cu_stream().cast()));
        Place { ordinal: context.ordinal(), context: Handle(context.cu_ctx().cast()), stream }
    }
}

impl From<DriverError> for Refusal {
    fn from(DriverError(code): DriverError) -> Self {
        Self(code as u32)
    }
}

/// The stream for work that must be ordered with that of `stream`. A device serves every thread, so in place
/// of the per-thread streams it takes the default one, which is ordered with them all.
fn ordered_with(stream: &Arc<CudaStream>) -> Arc<CudaStream> {
    match stream.cu_stream().addr() {
        PER_THREAD_STREAM => stream.context().default_stream(),
        _ => Arc::clone(stream),
    }
}

impl Device {
    /// The device that queues its work in a stream of the caller's. The same stream gives the same device,
    /// with the kernels that it has compiled. For the per-thread stream it uses the default one, which CUDA
    /// orders with that of every thread.
    ///
    /// # Errors
    /// If the driver fails, or the GPU is too old.
    pub fn from_stream(stream: Arc<CudaStream>) -> Result<Self, Error> {
        let stream = ordered_with(&stream);
        if stream.cu_stream().is_null() && stream.context().is_primary() {
            return Self::new(stream.context().ordinal());
        }
        open::owned_by(Owner { stream, _second: None })
    }

    /// The stream in which the work is queued, for other CUDA code. Only a simulated device has none.
    pub fn stream(&self) -> Option<&Arc<CudaStream>> {
        self.driver().owner().map(|owner| &owner.stream)
    }
}

/// Makes the other streams of a slice wait for the work that has been queued on it.
pub(super) fn record_events(device: &Device, operands: &[Operand<'_>]) -> Result<(), Error> {
    let Some(stream) = device.stream() else { return Ok(()) };
    let events = operands.iter().filter_map(|operand| operand.as_resident()?.event);
    // The device may know the context through another handle, which has not seen the slice's streams.
    let mut events = events.filter(|event| event.context().is_managing_stream_synchronization());
    events.try_for_each(|event| event.record(stream).doing("recording an event"))
}

impl<'a, T: Element> CudaView<'a, T> {
    /// Borrows the row-major elements of a cudarc slice, without a copy.
    ///
    /// # Errors
    /// If the shape has another number of elements or more than 8 axes, or `device` was not made
    /// [from the slice's stream](Device::from_stream).
    pub fn from_slice(
        device: &'a Device,
        shape: impl AsRef<[usize]>,
        data: &'a impl DevicePtr<T>,
    ) -> Result<Self, Error> {
        let layout = Layout::row_major(Shape::with_count(shape.as_ref(), data.len())?);
        Self::wrap(device, layout, data.device_ptr(stream(device, data.stream())?))
    }

    /// The view of a cudarc slice whose element `[i, j, …]` is `data[offset + i * strides[0] + j * strides[1] + …]`.
    ///
    /// # Errors
    /// If an element would lie outside `data`, the shape and the strides differ in rank, or `device` was not
    /// made [from the slice's stream](Device::from_stream).
    pub fn strided(
        device: &'a Device,
        data: &'a impl DevicePtr<T>,
        offset: usize,
        shape: impl AsRef<[usize]>,
        strides: impl AsRef<[isize]>,
    ) -> Result<Self, Error> {
        let layout = Layout::strided(data.len(), offset, shape.as_ref(), strides.as_ref())?;
        Self::wrap(device, layout, data.device_ptr(stream(device, data.stream())?))
    }

    /// In giving the address, cudarc has made the stream wait for the slice's other users. It would tell the
    /// later ones when `guard` is dropped, which is before any call; each call records that event instead.
    fn wrap(
        device: &'a Device,
        layout: Layout,
        (base, guard): (Address, SyncOnDrop<'a>),
    ) -> Result<Self, Error> {
        let event = match guard {
            SyncOnDrop::Record(record) => record.map(|(event, _)| event),
            SyncOnDrop::Sync(_) => {
                return Err(failure(format_args!(
                    "this slice must be waited for after each use, and calls do not wait; copy it to a `CudaSlice`"
                )));
            }
        };
        if !base.is_multiple_of(size_of::<T>() as u64) {
            return Err(Error::layout(format_args!("the slice is not aligned for `{}`", T::ELEM)));
        }
        Ok(Self { device, base, layout, event, borrow: PhantomData })
    }
}

impl<'a, T: Element> CudaViewMut<'a, T> {
    /// Borrows the row-major elements of a cudarc slice, without a copy.
    ///
    /// # Errors
    /// As [`CudaView::from_slice`].
    pub fn from_slice(
        device: &'a Device,
        shape: impl AsRef<[usize]>,
        data: &'a mut impl DevicePtrMut<T>,
    ) -> Result<Self, Error> {
        Self::wrap(device, Layout::row_major(Shape::with_count(shape.as_ref(), data.len())?), data)
    }

    /// The view of a cudarc slice whose element `[i, j, …]` is `data[offset + i * strides[0] + j * strides[1] + …]`.
    ///
    /// # Errors
    /// As [`CudaView::strided`], or if two elements would be one.
    pub fn strided(
        device: &'a Device,
        data: &'a mut impl DevicePtrMut<T>,
        offset: usize,
        shape: impl AsRef<[usize]>,
        strides: impl AsRef<[isize]>,
    ) -> Result<Self, Error> {
        let layout = Layout::strided(data.len(), offset, shape.as_ref(), strides.as_ref())?;
        layout.check_distinct()?;
        Self::wrap(device, layout, data)
    }

    fn wrap(device: &'a Device, layout: Layout, data: &'a mut impl DevicePtrMut<T>) -> Result<Self, Error> {
        let stream = stream(device, data.stream())?;
        Ok(Self {
            elements: CudaView::wrap(device, layout, data.device_ptr_mut(stream))?,
            borrow: PhantomData,
        })
    }
}

impl<T: Element> CudaTensor<T> {
    /// Hands the row-major elements to cudarc, without a copy.
    ///
    /// # Errors
    /// If the GPU has failed.
    pub fn into_slice(self) -> Result<CudaSlice<T>, Error> {
        let (len, device, mut allocation) = (self.len(), self.device().clone(), self.storage.allocation);
        let stream = device.stream().ok_or_else(|| failure(format_args!("{device:?} has no stream")))?;
        if len == 0 {
            allocation = Allocation::new(&device, 1)?;
        }
        // cudarc panics if it cannot make the slice's events.
        stream.context().new_event(None).doing("making a slice")?;
        // SAFETY: the memory holds this many elements, and was allocated in the way that cudarc frees it.
        let mut slice = unsafe { stream.upgrade_device_ptr(allocation.leak(), len) };
        // This tells other streams to wait for the work that is queued.
        drop(slice.device_ptr_mut(stream));
        Ok(slice)
    }
}

/// The device's stream, if its work is ordered with that of the stream that will free a slice.
fn stream<'a>(device: &'a Device, owner: &Arc<CudaStream>) -> Result<&'a CudaStream, Error> {
    match device.stream() {
        Some(stream) if *stream == ordered_with(owner) => Ok(stream),
        _ => Err(failure(format_args!(
            "the slice belongs to another stream than {device:?}; use `Device::from_stream(slice.stream().clone())`"
        ))),
    }
}
