//! Tensors in a GPU's memory, and their views.

use std::fmt;
use std::marker::PhantomData;

use super::driver::Address;
use super::memory::Allocation;
use super::{Device, Event, Operand, copy};
use crate::device::argument;
use crate::tensor::methods::{counts, movements};
use crate::tensor::{Layout, Shape};
use crate::{Element, Error, Tensor};

/// Memory on a GPU for row-major elements, and their layout.
pub struct Storage {
    pub(super) allocation: Allocation,
    pub(super) layout: Layout,
}

impl Storage {
    /// Memory for elements of `width` bytes, which holds anything.
    pub(super) fn new(device: &Device, shape: Shape, width: usize) -> Result<Self, Error> {
        let allocation = Allocation::new(device, shape.count().saturating_mul(width))?;
        Ok(Self { allocation, layout: Layout::row_major(shape) })
    }
}

/// An owned, row-major array of up to 8 axes in a GPU's memory.
///
/// It comes from [`Device::upload`], [`Device::zeros`] or a call on such tensors. Its elements may still be
/// in the making: whatever uses them runs after the work that writes them.
///
/// ```
/// # use morok_runtime as morok;
/// # let gpu = morok::cuda::Device::simulated();
/// let x = gpu.zeros::<f32>([2, 3])?.into_shape([6])?;
/// assert_eq!(x.download()?.as_slice(), [0.0; 6]);
/// # Ok::<(), morok::Error>(())
/// ```
pub struct CudaTensor<T> {
    /// Once the device's queued work has run, it holds a `T` for each index.
    pub(super) storage: Storage,
    element: PhantomData<T>,
}

/// Borrowed elements on a GPU, with a shape and any strides: transposed, stepped, negative or zero.
///
/// ```
/// # use morok_runtime as morok;
/// # let gpu = morok::cuda::Device::simulated();
/// let x = gpu.upload(&[1, 2, 3, 4])?;
/// assert_eq!(x.narrow(0, 1, 2)?.download()?.as_slice(), [2, 3]);
/// # Ok::<(), morok::Error>(())
/// ```
pub struct CudaView<'a, T> {
    pub(super) device: &'a Device,
    /// Each position of the layout, counted from here, holds a `T`.
    pub(super) base: Address,
    pub(super) layout: Layout,
    pub(super) event: Option<&'a Event>,
    pub(super) borrow: PhantomData<&'a T>,
}

/// Exclusively borrowed elements on a GPU, with a shape and any strides that keep them apart.
///
/// The methods that derive another view consume this one. To keep it, call them on [`Self::view_mut`].
///
/// ```
/// # use morok_runtime as morok;
/// # let gpu = morok::cuda::Device::simulated();
/// let mut x = gpu.zeros::<f32>([2, 3])?;
/// let column = x.view_mut().index_axis(1, 0)?;
/// assert_eq!(column.strides(), [3]);
/// # Ok::<(), morok::Error>(())
/// ```
pub struct CudaViewMut<'a, T> {
    /// No two indices have one position. A copy of it must not outlive a borrow of `self`.
    pub(super) elements: CudaView<'a, T>,
    pub(super) borrow: PhantomData<&'a mut T>,
}

impl<T> Clone for CudaView<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for CudaView<'_, T> {}

impl<T> CudaTensor<T> {
    /// # Safety
    /// The device's queued work must leave a `T` in the storage for each index.
    pub(super) unsafe fn from_storage(storage: Storage) -> Self {
        Self { storage, element: PhantomData }
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.storage.layout.shape
    }

    /// The GPU that holds it.
    pub fn device(&self) -> &Device {
        &self.storage.allocation.device
    }

    /// The address of the first element, for other CUDA code. That code must run in the device's stream, or be
    /// ordered with it.
    pub fn address(&self) -> u64 {
        self.storage.allocation.address()
    }

    /// A view of the whole tensor.
    pub fn view(&self) -> CudaView<'_, T> {
        let (device, base, layout) = (self.device(), self.address(), self.storage.layout);
        CudaView { device, base, layout, event: None, borrow: PhantomData }
    }

    /// A mutable view of the whole tensor.
    pub fn view_mut(&mut self) -> CudaViewMut<'_, T> {
        CudaViewMut { elements: self.view(), borrow: PhantomData }
    }

    /// The same elements in another shape, without a copy.
    ///
    /// # Errors
    /// If the shape has another number of elements, or more than 8 axes.
    pub fn into_shape(mut self, shape: impl AsRef<[usize]>) -> Result<Self, Error> {
        self.storage.layout = Layout::row_major(Shape::with_count(shape.as_ref(), self.len())?);
        Ok(self)
    }

    counts!();
    movements!(self: &Self => CudaView<'_, T>, self.view(), layout);
}

impl<'a, T> CudaView<'a, T> {
    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.layout.shape
    }

    /// The distance between neighbours on each axis, in elements.
    pub fn strides(&self) -> &[isize] {
        self.layout.strides()
    }

    /// Whether the elements are adjacent and in row-major order.
    pub fn is_contiguous(&self) -> bool {
        self.layout.is_contiguous()
    }

    /// The GPU that holds the elements.
    pub fn device(&self) -> &'a Device {
        self.device
    }

    /// The same view.
    pub fn view(&self) -> Self {
        *self
    }

    /// Repeats the elements to fill `shape`, as NumPy broadcasts: along new leading axes, and along axes of
    /// size 1.
    ///
    /// # Errors
    /// If another axis differs.
    pub fn broadcast(&self, shape: impl AsRef<[usize]>) -> Result<Self, Error> {
        Ok(Self { layout: self.layout.broadcast(shape.as_ref())?, ..*self })
    }

    /// The address of the element whose subscripts are all zero.
    fn first(&self) -> Address {
        self.base.wrapping_add_signed(self.layout.start().wrapping_mul(size_of::<T>() as isize) as i64)
    }

    fn resident(&self) -> Operand<'_> {
        Operand::resident(self.device, self.first(), &self.layout, self.event)
    }

    counts!();
    movements!(self: &Self => Self, *self, layout);
}

impl<T: Element> CudaView<'_, T> {
    /// A row-major copy on the same GPU.
    ///
    /// # Errors
    /// If the GPU has no room, or fails.
    pub fn to_tensor(&self) -> Result<CudaTensor<T>, Error> {
        // SAFETY: the copy fills the storage from the view's elements.
        unsafe {
            copy::contiguous(self.resident(), T::ELEM, self.rank()).map(|copy| CudaTensor::from_storage(copy))
        }
    }

    /// Waits for the elements, and copies them to the CPU.
    ///
    /// # Errors
    /// If there is no memory, or the GPU has failed, in this copy or in a call that did not wait.
    pub fn download(&self) -> Result<Tensor<T>, Error> {
        if !self.is_contiguous() {
            return self.to_tensor()?.download();
        }
        let (bytes, mut outcome) = (self.len() * size_of::<T>(), Ok(()));
        // SAFETY: both sides have this many bytes, and the tensor is returned only if the copy has filled it.
        let tensor = unsafe {
            Tensor::build(self.layout.shape, |data: *mut T| {
                outcome = self.device.copy_to_host(self.first(), data.cast(), bytes);
            })
        };
        outcome.and(tensor)
    }
}

impl<T> CudaViewMut<'_, T> {
    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        self.elements.shape()
    }

    /// The distance between neighbours on each axis, in elements.
    pub fn strides(&self) -> &[isize] {
        self.elements.strides()
    }

    /// Whether the elements are adjacent and in row-major order.
    pub fn is_contiguous(&self) -> bool {
        self.elements.is_contiguous()
    }

    /// The GPU that holds the elements.
    pub fn device(&self) -> &Device {
        self.elements.device
    }

    /// A shared view of the same elements.
    pub fn view(&self) -> CudaView<'_, T> {
        self.elements
    }

    /// A shorter borrow of the same elements.
    pub fn view_mut(&mut self) -> CudaViewMut<'_, T> {
        CudaViewMut { elements: self.elements, borrow: PhantomData }
    }

    counts!();
    movements!(self: Self => Self, self, elements.layout);
}

/// The methods that go through a shared view.
macro_rules! through_a_view {
    ($($type:ty),*) => {$(
        impl<T: Element> $type {
            /// A row-major copy on the same GPU.
            ///
            /// # Errors
            /// If the GPU has no room, or fails.
            pub fn to_tensor(&self) -> Result<CudaTensor<T>, Error> {
                self.view().to_tensor()
            }

            /// Waits for the elements, and copies them to the CPU.
            ///
            /// # Errors
            /// If there is no memory, or the GPU has failed, in this copy or in a call that did not wait.
            pub fn download(&self) -> Result<Tensor<T>, Error> {
                self.view().download()
            }
        }
    )*};
}

through_a_view!(CudaTensor<T>, CudaViewMut<'_, T>);

/// Implements `Debug`, which does not wait for the elements.
macro_rules! debug {
    ($($name:ident $type:ty),*) => {$(
        impl<T> fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut fields = f.debug_struct(stringify!($name));
                fields.field("shape", &self.shape()).field("device", self.device()).finish_non_exhaustive()
            }
        }
    )*};
}

debug!(CudaTensor CudaTensor<T>, CudaView CudaView<'_, T>, CudaViewMut CudaViewMut<'_, T>);

impl<'a, T> From<&'a CudaTensor<T>> for CudaView<'a, T> {
    fn from(tensor: &'a CudaTensor<T>) -> Self {
        tensor.view()
    }
}

impl<'a, T> From<&'a mut CudaTensor<T>> for CudaViewMut<'a, T> {
    fn from(tensor: &'a mut CudaTensor<T>) -> Self {
        tensor.view_mut()
    }
}

impl<'a, T> From<CudaViewMut<'a, T>> for CudaView<'a, T> {
    fn from(view: CudaViewMut<'a, T>) -> Self {
        view.elements
    }
}

argument!([] CudaTensor<T>, Device, |tensor| {
    Operand::resident(tensor.device(), tensor.address(), &tensor.storage.layout, None)
});
argument!([] CudaView<'_, T>, Device, |view| view.resident());
argument!([] CudaViewMut<'_, T>, Device, |view| view.elements.resident());
argument!(mut [] CudaTensor<T>, |tensor| crate::Input::operand(tensor));
argument!(mut [] CudaViewMut<'_, T>, |view| view.elements.resident());
