//! An [`Operation`] is written once for every device. It runs on the CPU, and on a GPU if Morok has the feature
//! `cudarc` and [candle](candle_core) has `cuda`. The feature `candle` enables this module.

#[cfg(feature = "cudarc")]
mod gpu;

use candle_core::op::BackpropOp;
use candle_core::{
    CpuStorage, CudaStorage, CustomOp1, CustomOp2, CustomOp3, DType, Layout, Shape, Storage, WithDType,
};

use crate::{Cpu, Device, Element, Error, Input, Tensor, View, bf16, f16};

/// An element type that Morok and candle share: `u8`, `u32`, `i16`, `i32`, `i64`, `f16`, `bf16`, `f32` or `f64`.
///
/// The trait is sealed.
pub trait SharedElement: Element + WithDType + gpu::Stored {}

macro_rules! shared_elements {
    ($($type:ty),*) => {$(
        impl SharedElement for $type {}
        gpu::stored!($type);
    )*};
}

shared_elements!(u8, u32, i16, i32, i64, f16, bf16, f32, f64);

/// The tensors that an [`Operation`] is applied to, on the device `D`.
///
/// The trait is sealed.
pub trait Inputs<D: Device>: sealed::Inputs {
    /// Borrows the tensor at `index`, with whatever strides it has, as an argument for a kernel.
    ///
    /// # Errors
    /// If there is no such tensor, its elements are not of type `T`, or its rank is above 8.
    fn get<T: SharedElement>(&self, index: usize) -> Result<impl Input<T, Device = D>, Error>;
}

mod sealed {
    pub trait Inputs {}
}

/// Calls of kernels that make one of candle's tensors from others. The [module](self) has an example.
pub trait Operation {
    /// The element type of the result.
    type Output: SharedElement;

    /// Computes the result.
    ///
    /// # Errors
    /// Those of the kernels, which reach candle's caller.
    fn run<D: Device>(&self, inputs: &impl Inputs<D>) -> Result<D::Tensor<Self::Output>, Error>;

    /// Runs on any number of tensors. The result is detached: no gradient flows back through it.
    ///
    /// # Errors
    /// If the tensors are on different devices or on one that Morok lacks, or [`Self::run`] fails.
    fn apply(&self, tensors: &[&candle_core::Tensor]) -> candle_core::Result<candle_core::Tensor> {
        if let Some(other) = tensors.iter().find(|tensor| !tensor.device().same_device(tensors[0].device())) {
            let (lhs, rhs) = (tensors[0].device().location(), other.device().location());
            return Err(candle_core::Error::DeviceMismatchBinaryOp { lhs, rhs, op: name::<Self>() });
        }
        let locked: Vec<_> = tensors.iter().map(|tensor| tensor.storage_and_layout()).collect();
        let (mut on_cpu, mut on_gpu) = (vec![], vec![]);
        for (storage, layout) in &locked {
            match &**storage {
                Storage::Cpu(storage) => on_cpu.push((storage, *layout)),
                Storage::Cuda(storage) => on_gpu.push((storage, *layout)),
                Storage::Metal(_) => candle_core::bail!("Morok does not run on Metal"),
            }
        }
        if on_gpu.is_empty() {
            return self.run(&OnCpu(&on_cpu)).map_err(candle_core::Error::wrap)?.try_into();
        }
        let (storage, shape) = gpu::run(self, &on_gpu)?;
        Ok(candle_core::Tensor::from_storage(Storage::Cuda(storage), shape, BackpropOp::none(), false))
    }
}

/// Makes an [`Operation`] one of candle's custom operations, for `apply_op1`, `apply_op2` and `apply_op3`.
///
/// It has no backward pass, so a gradient through it is an error. The [module](self) has an example.
#[derive(Clone, Copy, Debug)]
pub struct CustomOp<O>(pub O);

macro_rules! custom_op {
    ($trait:ident, $($storage:ident $layout:ident),+) => {
        impl<O: Operation> $trait for CustomOp<O> {
            fn name(&self) -> &'static str {
                name::<O>()
            }

            fn cpu_fwd(
                &self,
                $($storage: &CpuStorage, $layout: &Layout),+
            ) -> candle_core::Result<(CpuStorage, Shape)> {
                let result = self.0.run(&OnCpu(&[$(($storage, $layout)),+])).map_err(candle_core::Error::wrap)?;
                let shape = Shape::from_dims(result.shape());
                Ok((WithDType::to_cpu_storage_owned(result.into_vec()), shape))
            }

            fn cuda_fwd(
                &self,
                $($storage: &CudaStorage, $layout: &Layout),+
            ) -> candle_core::Result<(CudaStorage, Shape)> {
                gpu::run(&self.0, &[$(($storage, $layout)),+])
            }
        }
    };
}

custom_op!(CustomOp1, a a_layout);
custom_op!(CustomOp2, a a_layout, b b_layout);
custom_op!(CustomOp3, a a_layout, b b_layout, c c_layout);

/// Takes over the tensor's memory, and moves the elements to its start: some of candle's operations ignore an offset.
impl<T: SharedElement> TryFrom<Tensor<T>> for candle_core::Tensor {
    type Error = candle_core::Error;

    fn try_from(tensor: Tensor<T>) -> candle_core::Result<Self> {
        let shape = Shape::from_dims(tensor.shape());
        Self::from_vec(tensor.into_vec(), shape, &candle_core::Device::Cpu)
    }
}

struct OnCpu<'a>(&'a [(&'a CpuStorage, &'a Layout)]);

impl sealed::Inputs for OnCpu<'_> {}

impl Inputs<Cpu> for OnCpu<'_> {
    fn get<T: SharedElement>(&self, index: usize) -> Result<impl Input<T, Device = Cpu>, Error> {
        let (storage, layout) = input(self.0, index)?;
        let found = || candle_core::backend::BackendStorage::dtype(storage);
        let data = T::cpu_storage_as_slice(storage).map_err(|_| wrong_type::<T>(index, found()))?;
        View::strided(data, layout.start_offset(), layout.dims(), strides(layout))
    }
}

fn input<I: Copy>(inputs: &[I], index: usize) -> Result<I, Error> {
    let count = inputs.len();
    let missing = || Error::layout(format_args!("the operation needs input {index}, but was given {count}"));
    inputs.get(index).copied().ok_or_else(missing)
}

fn wrong_type<T: SharedElement>(index: usize, found: DType) -> Error {
    Error::layout(format_args!("input {index} holds `{}`, but must hold `{}`", found.as_str(), T::ELEM))
}

fn strides(layout: &Layout) -> Vec<isize> {
    layout.stride().iter().map(|&stride| stride as isize).collect()
}

fn name<O: ?Sized>() -> &'static str {
    std::any::type_name::<O>()
}

#[cfg(not(feature = "cudarc"))]
mod gpu {
    use candle_core::{CudaStorage, Layout, Shape};

    pub trait Stored {}

    macro_rules! stored {
        ($type:ty) => {
            impl gpu::Stored for $type {}
        };
    }
    pub(super) use stored;

    pub(super) fn run<O: ?Sized>(
        _: &O,
        _: &[(&CudaStorage, &Layout)],
    ) -> candle_core::Result<(CudaStorage, Shape)> {
        candle_core::bail!("`{}` needs Morok's feature `cudarc` to run on a GPU", super::name::<O>())
    }
}
