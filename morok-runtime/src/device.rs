//! Where tensors live, and which types may be passed for a tensor parameter.

use std::marker::PhantomData;

use crate::arguments::Operand;
use crate::call::Kernel;
use crate::{Element, Error, Plan};

/// Where a call runs. All of its tensors are on one device, which its arguments determine.
///
/// The trait is sealed.
///
/// ```
/// use morok::{Device, Error, Input};
///
/// morok::kernel! {
///     fn double<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> { x * 2.0 }
/// }
///
/// fn quadruple<D: Device>(x: &impl Input<f32, Device = D>) -> Result<D::Tensor<f32>, Error> {
///     double(&double(x)?)
/// }
///
/// assert_eq!(quadruple(&[1.0, 2.0])?.as_slice(), [4.0, 8.0]);
/// # Ok::<(), morok::Error>(())
/// ```
pub trait Device: sealed::Device + Sized + 'static {
    /// The tensor that a call on this device returns.
    type Tensor<T: Element>: Output<T, Device = Self>;

    /// One buffer of a call.
    #[doc(hidden)]
    type Operand<'a>;

    /// The memory of a [`Self::Tensor`].
    #[doc(hidden)]
    type Storage;

    /// A plain array or a scalar result, which is in the CPU's memory on any device.
    #[doc(hidden)]
    fn host(operand: Operand<'_>) -> Self::Operand<'_>;

    /// A result that the call allocates.
    #[doc(hidden)]
    fn result(storage: &mut Option<Self::Storage>) -> Self::Operand<'_>;

    /// # Safety
    /// A call on this device must have filled the storage with elements of type `T`.
    #[doc(hidden)]
    unsafe fn tensor<T: Element>(storage: Self::Storage) -> Self::Tensor<T>;

    /// # Safety
    /// As for [`Kernel::call`].
    #[doc(hidden)]
    unsafe fn call<const N: usize>(
        kernel: &'static Kernel,
        operands: [Self::Operand<'_>; N],
        vars: &mut [u64],
    ) -> Result<(), Error>;

    /// As [`Kernel::explain`].
    #[doc(hidden)]
    fn explain(
        kernel: &'static Kernel,
        operands: &[Self::Operand<'_>],
        vars: &mut [u64],
    ) -> Result<Plan, Error>;

    /// The companion `prepare`, whose operands are those of [`Self::explain`].
    #[doc(hidden)]
    fn prepare(
        kernel: &'static Kernel,
        operands: &[Self::Operand<'_>],
        vars: &mut [u64],
    ) -> Result<(), Error>;
}

/// The device of [`Tensor`](crate::Tensor), views and slices.
///
/// ```
/// morok::kernel! {
///     fn count<const N: usize>() -> Tensor<i64, N> { tensor(|i| i) }
/// }
///
/// assert_eq!(count::<3, morok::Cpu>()?.as_slice(), [0, 1, 2]);
/// # Ok::<(), morok::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub enum Cpu {}

/// Lets `_` be inferred as [`Cpu`] where no argument has a device.
pub trait Is<D> {}

impl Is<Cpu> for Cpu {}

/// What a reference may point to when it is passed for `&Tensor<T, …>`.
///
/// That is a [`Tensor`](crate::Tensor), [`View`](crate::View) or [`ViewMut`](crate::ViewMut); for rank 1 a slice, vector
/// or array; a tensor or view on a GPU; and any of those behind a reference, `Box`, `Rc` or `Arc`. The trait is sealed.
///
/// ```
/// morok::kernel! {
///     fn double<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> { x * 2.0 }
/// }
///
/// let shared = std::sync::Arc::new(morok::Tensor::from(vec![1.0, 2.0]));
/// assert_eq!(double(&shared)?, double(&[1.0, 2.0])?);
/// assert_eq!(double(&shared.flip(0)?)?.as_slice(), [4.0, 2.0]);
/// # Ok::<(), morok::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed for a tensor of `{T}`",
    label = "expected a `Tensor`, `View`, `ViewMut` or slice of `{T}`"
)]
pub trait Input<T>: sealed::Input<T> {
    /// Where the elements are.
    type Device: Device;

    #[doc(hidden)]
    fn operand(&self) -> <Self::Device as Device>::Operand<'_>;
}

/// What a reference may point to when it is passed for `&mut Tensor<T, …>`, or to the companion `into`.
///
/// That is an [`Input`] whose elements can be written. The trait is sealed.
///
/// ```
/// morok::kernel! {
///     fn double<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> { x * 2.0 }
/// }
///
/// let mut out = [0.0; 3];
/// double::into(&mut out[1..], &[1.0, 2.0])?;
/// assert_eq!(out, [0.0, 2.0, 4.0]);
/// # Ok::<(), morok::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be written as a tensor of `{T}`",
    label = "expected a `Tensor`, `ViewMut` or mutable slice of `{T}`"
)]
pub trait Output<T>: Input<T> + sealed::Output<T> {
    #[doc(hidden)]
    fn operand_mut(&mut self) -> <Self::Device as Device>::Operand<'_>;
}

pub(crate) mod sealed {
    pub trait Device {}
    pub trait Input<T> {}
    pub trait Output<T> {}
}

/// Implements [`Input`], and with a second expression [`Output`].
macro_rules! argument {
    ([$($generics:tt)*] $type:ty, $device:ty, |$this:ident| $read:expr) => {
        impl<T: $crate::Element, $($generics)*> $crate::device::sealed::Input<T> for $type {}

        impl<T: $crate::Element, $($generics)*> $crate::Input<T> for $type {
            type Device = $device;

            #[inline]
            fn operand(&self) -> <Self::Device as $crate::Device>::Operand<'_> {
                let $this = self;
                $read
            }
        }
    };
    (mut [$($generics:tt)*] $type:ty, |$this:ident| $write:expr) => {
        impl<T: $crate::Element, $($generics)*> $crate::device::sealed::Output<T> for $type {}

        impl<T: $crate::Element, $($generics)*> $crate::Output<T> for $type {
            #[inline]
            fn operand_mut(&mut self) -> <Self::Device as $crate::Device>::Operand<'_> {
                let $this = self;
                $write
            }
        }
    };
}

pub(crate) use argument;

/// A result that a call allocates.
pub struct NewTensor<T, D: Device> {
    storage: Option<D::Storage>,
    kind: PhantomData<T>,
}

impl<T: Element, D: Device> NewTensor<T, D> {
    /// One that no call has filled.
    pub const EMPTY: Self = Self { storage: None, kind: PhantomData };

    /// Its place in a call.
    #[inline]
    pub fn operand(&mut self) -> D::Operand<'_> {
        D::result(&mut self.storage)
    }

    /// The result.
    ///
    /// # Safety
    /// A call on `D` must have succeeded, with this as a result whose element type is `T`.
    #[inline]
    pub unsafe fn finish(self) -> D::Tensor<T> {
        // SAFETY: passed on to the caller.
        unsafe { D::tensor(self.storage.expect("a call that succeeds allocates its results")) }
    }
}
