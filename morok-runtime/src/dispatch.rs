//! Sends a call on the CPU's tensors, or a request for source, to the back end that serves it.

use std::rc::Rc;
use std::sync::Arc;

use crate::arguments::Operand;
use crate::call::Kernel;
use crate::device::{Cpu, Device, Input, Output, argument, sealed};
use crate::tensor::Storage;
use crate::{Element, Error, Plan, Target, Tensor, View, ViewMut};

impl sealed::Device for Cpu {}

impl Device for Cpu {
    type Tensor<T: Element> = Tensor<T>;
    type Operand<'a> = Operand<'a>;
    type Storage = Storage;

    #[inline(always)]
    fn host(operand: Operand<'_>) -> Operand<'_> {
        operand
    }

    #[inline]
    fn result(storage: &mut Option<Storage>) -> Operand<'_> {
        Operand::new(storage)
    }

    #[inline]
    unsafe fn tensor<T: Element>(storage: Storage) -> Tensor<T> {
        // SAFETY: passed on to the caller.
        unsafe { Tensor::from_storage(storage) }
    }

    #[inline]
    unsafe fn call<const N: usize>(
        kernel: &'static Kernel,
        mut operands: [Operand<'_>; N],
        vars: &mut [u64],
    ) -> Result<(), Error> {
        #[cfg(feature = "cuda")]
        if let Some(device) = crate::cuda::offload::device()? {
            // SAFETY: passed on to the caller.
            return unsafe { device.offload(kernel, &mut operands.into_iter(), vars) };
        }
        // SAFETY: passed on to the caller.
        unsafe { kernel.call(&mut operands, vars) }
    }

    fn explain(kernel: &'static Kernel, operands: &[Operand<'_>], vars: &mut [u64]) -> Result<Plan, Error> {
        #[cfg(feature = "cuda")]
        if !kernel.is_inline()
            && let Some(device) = crate::cuda::offload::device()?
        {
            return device.explain_offload(kernel, operands, vars);
        }
        kernel.explain(operands, vars)
    }

    fn prepare(kernel: &'static Kernel, operands: &[Operand<'_>], vars: &mut [u64]) -> Result<(), Error> {
        #[cfg(feature = "cuda")]
        if !kernel.is_inline()
            && let Some(device) = crate::cuda::offload::device()?
        {
            return device.prepare_offload(kernel, operands, vars);
        }
        kernel.prepare(operands, vars)
    }
}

/// The companion `source`.
pub fn source(kernel: &'static Kernel, target: Target) -> Result<String, Error> {
    #[cfg(feature = "cuda")]
    if target == Target::Cuda {
        return crate::cuda::source(kernel);
    }
    kernel.source(target)
}

argument!([] Tensor<T>, Cpu, |tensor| Operand::dense(tensor.storage.data.as_ptr(), tensor.shape()));
argument!([] View<'_, T>, Cpu, |view| Operand::strided(view.first(), &view.layout));
argument!([] ViewMut<'_, T>, Cpu, |view| view.elements.operand());
argument!([][T], Cpu, |slice| Operand::flat(slice.as_ptr(), slice.len()));
argument!([] Vec<T>, Cpu, |vec| vec.as_slice().operand());
argument!([const N: usize] [T; N], Cpu, |array| array.as_slice().operand());
argument!([I: Input<T> + ?Sized] &I, I::Device, |pointer| I::operand(pointer));
argument!([I: Input<T> + ?Sized] &mut I, I::Device, |pointer| I::operand(pointer));
argument!([I: Input<T> + ?Sized] Box<I>, I::Device, |pointer| I::operand(pointer));
argument!([I: Input<T> + ?Sized] Rc<I>, I::Device, |pointer| I::operand(pointer));
argument!([I: Input<T> + ?Sized] Arc<I>, I::Device, |pointer| I::operand(pointer));

argument!(mut [] Tensor<T>, |tensor| Self::operand(tensor));
argument!(mut [] ViewMut<'_, T>, |view| Self::operand(view));
argument!(mut [] [T], |slice| Operand::flat(slice.as_mut_ptr(), slice.len()));
argument!(mut [] Vec<T>, |vec| vec.as_mut_slice().operand_mut());
argument!(mut [const N: usize] [T; N], |array| array.as_mut_slice().operand_mut());
argument!(mut [O: Output<T> + ?Sized] &mut O, |pointer| O::operand_mut(pointer));
argument!(mut [O: Output<T> + ?Sized] Box<O>, |pointer| O::operand_mut(pointer));
