//! The tensor that owns its elements.

use std::marker::PhantomData;
use std::ptr::NonNull;

use morok_core::graph::MAX_RANK;

use super::{Indices, Layout, Shape, Storage, View, ViewMut, or_panic, shape_of_bytes};
use crate::memory::{Block, Fill};
use crate::{Element, Error};

/// An owned, row-major array of up to 8 axes.
///
/// Its rank and sizes are values, which a kernel checks when it is called. Wherever a method takes a shape,
/// an array or a slice of `usize` will do.
///
/// ```
/// # use morok_runtime as morok;
/// use morok::Tensor;
///
/// let mut t = Tensor::from_vec([2, 3], vec![1, 2, 3, 4, 5, 6])?;
/// t[[0, 1]] = 20;
/// assert_eq!((t.shape(), t.rank(), t.len()), (&[2, 3][..], 2, 6));
/// assert_eq!((t.get([1, 2]), t.get([2, 0])), (Some(&6), None));
/// assert_eq!(t.iter().sum::<i32>(), 39);
/// assert_eq!(t.into_shape([3, 2])?.into_vec(), [1, 20, 3, 4, 5, 6]);
/// # Ok::<(), morok::Error>(())
/// ```
pub struct Tensor<T> {
    /// Holds an initialised `T`, which is an [`Element`], for each index of its shape.
    pub(crate) storage: Storage,
    element: PhantomData<T>,
}

impl<T: Element> Tensor<T> {
    /// Takes over a vector of row-major elements, without a copy.
    ///
    /// # Errors
    /// If the shape has another number of elements, or more than 8 axes.
    pub fn from_vec(shape: impl AsRef<[usize]>, data: Vec<T>) -> Result<Self, Error> {
        let shape = Shape::with_count(shape.as_ref(), data.len())?;
        let block = Block::from_vec(data);
        Ok(Self { storage: Storage { data: block.base(), block, shape }, element: PhantomData })
    }

    /// Copies row-major elements.
    ///
    /// # Errors
    /// As [`Self::from_vec`], or if there is no memory.
    pub fn from_slice(shape: impl AsRef<[usize]>, data: &[T]) -> Result<Self, Error> {
        View::from_slice(shape, data)?.try_to_tensor()
    }

    /// Copies row-major elements from their bytes, in the machine's byte order and at any alignment.
    ///
    /// ```
    /// # use morok_runtime as morok;
    /// let t = morok::Tensor::<f32>::from_bytes([1], &1.5f32.to_ne_bytes())?;
    /// assert_eq!(t[0], 1.5);
    /// # Ok::<(), morok::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the shape takes another number of bytes, a `bool` is neither 0 nor 1, or there is no memory.
    pub fn from_bytes(shape: impl AsRef<[usize]>, bytes: &[u8]) -> Result<Self, Error> {
        let shape = shape_of_bytes::<T>(shape.as_ref(), bytes)?;
        // SAFETY: the bytes have been found to be one valid value for each element.
        unsafe { Self::build(shape, |data| data.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len())) }
    }

    /// A tensor of zeros, or of `false`.
    ///
    /// # Panics
    /// Where [`Self::try_zeros`] fails.
    #[track_caller]
    pub fn zeros(shape: impl AsRef<[usize]>) -> Self {
        or_panic(Self::try_zeros(shape))
    }

    /// A tensor of zeros, or of `false`.
    ///
    /// ```
    /// # use morok_runtime as morok;
    /// use morok::Tensor;
    ///
    /// assert_eq!(Tensor::<u8>::try_zeros([2])?.as_slice(), [0, 0]);
    /// assert!(Tensor::<u8>::try_zeros([usize::MAX, 2]).is_err());
    /// # Ok::<(), morok::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the shape has more than 8 axes or overflows, or there is no memory.
    pub fn try_zeros(shape: impl AsRef<[usize]>) -> Result<Self, Error> {
        let storage = Storage::new(Shape::new(shape.as_ref())?, size_of::<T>(), Fill::Zeros)?;
        // SAFETY: every element type is valid when zeroed.
        Ok(unsafe { Self::from_storage(storage) })
    }

    /// A tensor whose elements are all `value`.
    ///
    /// ```
    /// # use morok_runtime as morok;
    /// assert_eq!(morok::Tensor::full([2, 1], 0.5f32).as_slice(), [0.5, 0.5]);
    /// ```
    ///
    /// # Panics
    /// Where [`Self::try_full`] fails.
    #[track_caller]
    pub fn full(shape: impl AsRef<[usize]>, value: T) -> Self {
        or_panic(Self::try_full(shape, value))
    }

    /// A tensor whose elements are all `value`.
    ///
    /// # Errors
    /// As [`Self::try_zeros`].
    pub fn try_full(shape: impl AsRef<[usize]>, value: T) -> Result<Self, Error> {
        Self::generate(Shape::new(shape.as_ref())?, || value)
    }

    /// The tensor of `element(index)`, which is called in row-major order.
    ///
    /// ```
    /// # use morok_runtime as morok;
    /// let identity = morok::Tensor::from_fn([2, 2], |[i, j]| i == j);
    /// assert_eq!(identity.as_slice(), [true, false, false, true]);
    /// ```
    ///
    /// # Panics
    /// Where [`Self::try_from_fn`] fails.
    #[track_caller]
    pub fn from_fn<S: Indices>(shape: S, element: impl FnMut(S::Index<'_>) -> T) -> Self {
        or_panic(Self::try_from_fn(shape, element))
    }

    /// The tensor of `element(index)`, which is called in row-major order.
    ///
    /// # Errors
    /// As [`Self::try_zeros`].
    pub fn try_from_fn<S: Indices>(
        shape: S,
        mut element: impl FnMut(S::Index<'_>) -> T,
    ) -> Result<Self, Error> {
        let sizes = shape.as_ref();
        let (shape, mut index) = (Shape::new(sizes)?, [0; MAX_RANK]);
        let index = &mut index[..sizes.len()];
        Self::generate(shape, || {
            let value = element(S::index(index));
            shape.advance(index);
            value
        })
    }

    fn generate(shape: Shape, mut next: impl FnMut() -> T) -> Result<Self, Error> {
        // SAFETY: the loop writes each element, and nothing beyond them.
        unsafe { Self::build(shape, |data| (0..shape.count()).for_each(|n| data.add(n).write(next()))) }
    }
}

impl<T> Tensor<T> {
    /// # Safety
    /// `T` must be an [`Element`], and the storage must hold an initialised one for each index.
    #[inline]
    pub(crate) unsafe fn from_storage(storage: Storage) -> Self {
        Self { storage, element: PhantomData }
    }

    /// # Safety
    /// `T` must be an [`Element`], and `fill` must initialise all of them.
    pub(crate) unsafe fn build(shape: Shape, fill: impl FnOnce(*mut T)) -> Result<Self, Error> {
        let storage = Storage::new(shape, size_of::<T>(), Fill::Uninit)?;
        fill(storage.data.as_ptr().cast());
        // SAFETY: passed on to the caller.
        Ok(unsafe { Self::from_storage(storage) })
    }

    /// The size of each axis.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        &self.storage.shape
    }

    /// The elements, in row-major order.
    #[inline]
    pub fn as_slice(&self) -> &[T] {
        // SAFETY: the storage holds this many initialised elements, and `self` is borrowed.
        unsafe { std::slice::from_raw_parts(self.data().as_ptr(), self.len()) }
    }

    /// The elements, in row-major order.
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        // SAFETY: the storage holds this many initialised elements, and `self` is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.data().as_ptr(), self.len()) }
    }

    /// The elements, in row-major order.
    pub fn iter(&self) -> std::slice::Iter<'_, T> {
        self.as_slice().iter()
    }

    /// The element at `index`, or `None` if that has the wrong rank or is out of bounds.
    #[inline]
    pub fn get(&self, index: impl AsRef<[usize]>) -> Option<&T> {
        // SAFETY: the position is that of an element, and `self` is borrowed.
        self.storage.shape.position(index.as_ref()).map(|at| unsafe { self.data().add(at).as_ref() })
    }

    /// The element at `index`, or `None` if that has the wrong rank or is out of bounds.
    #[inline]
    pub fn get_mut(&mut self, index: impl AsRef<[usize]>) -> Option<&mut T> {
        // SAFETY: the position is that of an element, and `self` is borrowed exclusively.
        self.storage.shape.position(index.as_ref()).map(|at| unsafe { self.data().add(at).as_mut() })
    }

    /// A view of the whole tensor.
    pub fn view(&self) -> View<'_, T> {
        // SAFETY: the layout covers the elements, and `self` is borrowed.
        unsafe { View::new(self.data(), Layout::row_major(self.storage.shape)) }
    }

    /// A mutable view of the whole tensor.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        // SAFETY: the layout covers each element once, and `self` is borrowed exclusively.
        unsafe { ViewMut::new(self.data(), Layout::row_major(self.storage.shape)) }
    }

    /// The same elements in another shape, without a copy.
    ///
    /// # Errors
    /// If the shape has another number of elements, or more than 8 axes.
    pub fn into_shape(mut self, shape: impl AsRef<[usize]>) -> Result<Self, Error> {
        self.storage.shape = Shape::with_count(shape.as_ref(), self.len())?;
        Ok(self)
    }

    #[inline]
    fn data(&self) -> NonNull<T> {
        self.storage.data.cast()
    }
}

impl<T: Copy> Tensor<T> {
    /// A copy of the elements, in row-major order.
    pub fn to_vec(&self) -> Vec<T> {
        self.as_slice().to_vec()
    }

    /// The elements, in row-major order. The vector takes over the tensor's memory where it can.
    pub fn into_vec(mut self) -> Vec<T> {
        let (data, len) = (self.data(), self.len());
        // SAFETY: these are the tensor's elements, which dropping it does not touch.
        unsafe { self.storage.block.take_vec(data, len) }
    }
}

#[cfg(feature = "ndarray")]
impl<T: Element> Tensor<T> {
    /// A vector that ends with the elements, and the index of the first. Where it can take over the tensor's
    /// memory, they stay in place, after the padding that aligns them.
    pub(crate) fn into_padded_vec(mut self) -> (Vec<T>, usize) {
        let (base, len) = (self.storage.block.base().cast::<T>(), self.len());
        let padding = self.data().addr().get() - base.addr().get();
        if !padding.is_multiple_of(size_of::<T>()) {
            return (self.into_vec(), 0);
        }
        let start = padding / size_of::<T>();
        // SAFETY: the block has room for `start` aligned elements before the tensor's, and they are initialised
        // here. Dropping the tensor touches none of them.
        unsafe {
            (0..start).for_each(|n| base.add(n).write(T::default()));
            (self.storage.block.take_vec(base, start + len), start)
        }
    }
}

impl<T: Clone> Clone for Tensor<T> {
    fn clone(&self) -> Self {
        self.view().to_tensor()
    }
}

impl<T: PartialEq> PartialEq for Tensor<T> {
    fn eq(&self, other: &Self) -> bool {
        self.shape() == other.shape() && self.as_slice() == other.as_slice()
    }
}

impl<T: Eq> Eq for Tensor<T> {}

/// A tensor of rank 1.
impl<T: Element> From<Vec<T>> for Tensor<T> {
    fn from(data: Vec<T>) -> Self {
        Self::from_vec([data.len()], data).expect("a vector's length is a shape")
    }
}

impl<'a, T> IntoIterator for &'a Tensor<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
