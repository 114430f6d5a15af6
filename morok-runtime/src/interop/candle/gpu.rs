//! Operations on candle's CUDA tensors, in candle's stream.
//!
//! candle's own feature `cuda` needs a toolkit to build, so Morok never enables it. If the program does,
//! candle's types have the methods that are called here. If not, the traits at the end stand in for them:
//! Rust prefers a type's own methods to a trait's.

use std::sync::Arc;

use candle_core::backend::BackendStorage;
use candle_core::{CudaDevice, CudaStorage, Layout, Shape};
use cudarc::driver::{CudaSlice, CudaStream};

use super::{Inputs, Operation, SharedElement, input, sealed, strides, wrong_type};
use crate::cuda::{CudaView, Device};
use crate::{Error, Input};

/// An element type that candle's CUDA storage can hold.
pub trait Stored: Sized {
    #[doc(hidden)]
    fn slice(storage: &CudaStorage) -> candle_core::Result<&CudaSlice<Self>>;

    #[doc(hidden)]
    fn storage(slice: CudaSlice<Self>, device: CudaDevice) -> CudaStorage;
}

macro_rules! stored {
    ($type:ty) => {
        const _: () = {
            #[allow(unused_imports, reason = "candle with CUDA has its own")]
            use gpu::StorageWithoutCuda;

            impl gpu::Stored for $type {
                fn slice(storage: &CudaStorage) -> candle_core::Result<&cudarc::driver::CudaSlice<Self>> {
                    storage.as_cuda_slice()
                }

                fn storage(
                    slice: cudarc::driver::CudaSlice<Self>,
                    device: candle_core::CudaDevice,
                ) -> CudaStorage {
                    CudaStorage::wrap_cuda_slice(slice, device)
                }
            }
        };
    };
}
pub(super) use stored;

/// Runs the operation on one or more tensors of one GPU.
pub(super) fn run<O: Operation + ?Sized>(
    operation: &O,
    tensors: &[(&CudaStorage, &Layout)],
) -> candle_core::Result<(CudaStorage, Shape)> {
    let owner = tensors[0].0.device();
    let compute = || {
        let result = operation.run(&OnGpu { device: Device::from_stream(owner.cuda_stream())?, tensors })?;
        let shape = Shape::from_dims(result.shape());
        Ok::<_, Error>((Stored::storage(result.into_slice()?, owner.clone()), shape))
    };
    compute().map_err(candle_core::Error::wrap)
}

struct OnGpu<'a> {
    device: Device,
    tensors: &'a [(&'a CudaStorage, &'a Layout)],
}

impl sealed::Inputs for OnGpu<'_> {}

impl Inputs<Device> for OnGpu<'_> {
    fn get<T: SharedElement>(&self, index: usize) -> Result<impl Input<T, Device = Device>, Error> {
        let (storage, layout) = input(self.tensors, index)?;
        let data = T::slice(storage).map_err(|_| wrong_type::<T>(index, storage.dtype()))?;
        CudaView::strided(&self.device, data, layout.start_offset(), layout.dims(), strides(layout))
    }
}

const NO_TENSORS: &str = "without its feature `cuda`, candle has no tensors on a GPU";

#[allow(dead_code, reason = "candle with CUDA has its own")]
pub(super) trait StorageWithoutCuda {
    fn as_cuda_slice<T>(&self) -> candle_core::Result<&CudaSlice<T>> {
        unreachable!("{NO_TENSORS}")
    }

    fn wrap_cuda_slice<T>(_: CudaSlice<T>, _: CudaDevice) -> CudaStorage {
        unreachable!("{NO_TENSORS}")
    }
}

impl StorageWithoutCuda for CudaStorage {}

#[allow(dead_code, reason = "candle with CUDA has its own")]
trait DeviceWithoutCuda {
    fn cuda_stream(&self) -> Arc<CudaStream> {
        unreachable!("{NO_TENSORS}")
    }
}

impl DeviceWithoutCuda for CudaDevice {}
