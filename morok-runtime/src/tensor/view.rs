//! Borrowed tensors with any strides.

use std::marker::PhantomData;
use std::ptr::NonNull;

use super::{Layout, Shape, Tensor, copy, or_panic, shape_of_bytes};
use crate::{Element, Error};

/// Borrowed elements, with a shape and any strides: transposed, stepped, negative or zero.
///
/// ```
/// # use morok_runtime as morok;
/// let data = [1, 2, 3, 4, 5, 6];
/// let column = morok::View::from_slice([2, 3], &data)?.index_axis(1, 2)?;
/// assert_eq!((column.shape(), column.strides()), (&[2][..], &[3][..]));
/// assert!(!column.is_contiguous());
/// assert_eq!(column.to_tensor().as_slice(), [3, 6]);
/// # Ok::<(), morok::Error>(())
/// ```
pub struct View<'a, T> {
    /// Each position of the layout, counted from here, holds a `T`, which is an [`Element`].
    base: NonNull<T>,
    pub(crate) layout: Layout,
    borrow: PhantomData<&'a T>,
}

/// Exclusively borrowed elements, with a shape and any strides that keep them apart.
///
/// The methods that derive another view consume this one. To keep it, call them on [`Self::view_mut`].
///
/// ```
/// # use morok_runtime as morok;
/// let mut data = [0; 4];
/// let mut matrix = morok::ViewMut::from_slice([2, 2], &mut data)?;
/// matrix.view_mut().t()[[0, 1]] = 7;
/// matrix[[0, 0]] = 1;
/// assert_eq!(data, [1, 0, 7, 0]);
/// # Ok::<(), morok::Error>(())
/// ```
pub struct ViewMut<'a, T> {
    /// No two indices have one position. A copy of it must not outlive a borrow of `self`.
    pub(crate) elements: View<'a, T>,
    borrow: PhantomData<&'a mut T>,
}

// SAFETY: a view is a set of `&T`. A mutable one also has the bounds of `&mut T`, from its marker.
unsafe impl<T: Sync> Send for View<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for View<'_, T> {}

impl<T> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for View<'_, T> {}

impl<'a, T: Element> View<'a, T> {
    /// Borrows row-major elements.
    ///
    /// # Errors
    /// If the shape has another number of elements, or more than 8 axes.
    pub fn from_slice(shape: impl AsRef<[usize]>, data: &'a [T]) -> Result<Self, Error> {
        let layout = Layout::row_major(Shape::with_count(shape.as_ref(), data.len())?);
        // SAFETY: the layout covers the slice.
        Ok(unsafe { Self::new(NonNull::from(data).cast(), layout) })
    }

    /// The view whose element `[i, j, …]` is `data[offset + i * strides[0] + j * strides[1] + …]`.
    ///
    /// ```
    /// # use morok_runtime as morok;
    /// let windows = morok::View::strided(&[1, 2, 3, 4], 0, [3, 2], [1, 1])?;
    /// assert_eq!(windows.to_vec(), [1, 2, 2, 3, 3, 4]);
    /// # Ok::<(), morok::Error>(())
    /// ```
    ///
    /// # Errors
    /// If an element would lie outside `data`, or the shape and the strides differ in rank.
    pub fn strided(
        data: &'a [T],
        offset: usize,
        shape: impl AsRef<[usize]>,
        strides: impl AsRef<[isize]>,
    ) -> Result<Self, Error> {
        let layout = Layout::strided(data.len(), offset, shape.as_ref(), strides.as_ref())?;
        // SAFETY: the layout has been found to stay within the slice.
        Ok(unsafe { Self::new(NonNull::from(data).cast(), layout) })
    }

    /// Borrows row-major elements as their bytes, in the machine's byte order.
    ///
    /// ```
    /// # use morok_runtime as morok;
    /// assert_eq!(morok::View::<i8>::from_bytes([2], &[1, 255])?.to_vec(), [1, -1]);
    /// # Ok::<(), morok::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the shape takes another number of bytes, a `bool` is neither 0 nor 1, or the bytes are not aligned
    /// for `T`. [`Tensor::from_bytes`] copies from any alignment.
    pub fn from_bytes(shape: impl AsRef<[usize]>, bytes: &'a [u8]) -> Result<Self, Error> {
        let layout = Layout::row_major(shape_of_bytes::<T>(shape.as_ref(), bytes)?);
        let base = if bytes.is_empty() { NonNull::dangling() } else { NonNull::from(bytes).cast::<T>() };
        if !base.is_aligned() {
            return Err(Error::layout(format_args!(
                "the bytes are not aligned to {} for `{}`; `Tensor::from_bytes` copies them",
                align_of::<T>(),
                T::ELEM
            )));
        }
        // SAFETY: the bytes have been found to be aligned, and one valid value for each element.
        Ok(unsafe { Self::new(base, layout) })
    }
}

impl<'a, T> View<'a, T> {
    /// # Safety
    /// `T` must be an [`Element`], and each position of the layout must be valid for reads during `'a`.
    pub(crate) unsafe fn new(base: NonNull<T>, layout: Layout) -> Self {
        Self { base, layout, borrow: PhantomData }
    }

    /// The element whose subscripts are all zero. If there is none, it is still aligned.
    #[inline]
    pub(crate) fn first(&self) -> *mut T {
        self.base.as_ptr().wrapping_offset(self.layout.start())
    }

    /// The size of each axis.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        &self.layout.shape
    }

    /// The distance between neighbours on each axis, in elements.
    pub fn strides(&self) -> &[isize] {
        self.layout.strides()
    }

    /// Whether the elements are adjacent and in row-major order. Kernels use such a view without a copy.
    pub fn is_contiguous(&self) -> bool {
        self.layout.is_contiguous()
    }

    /// The element at `index`, or `None` if that has the wrong rank or is out of bounds.
    #[inline]
    pub fn get(&self, index: impl AsRef<[usize]>) -> Option<&'a T> {
        // SAFETY: the position is one of the layout's.
        self.layout.position(index.as_ref()).map(|at| unsafe { self.base.offset(at).as_ref() })
    }

    /// The elements, in row-major order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a T> + Clone + use<'a, T> {
        let view = *self;
        // SAFETY: the positions are the layout's.
        self.layout.positions().map(move |at| unsafe { view.view().base.offset(at).as_ref() })
    }

    /// The same view.
    pub fn view(&self) -> Self {
        *self
    }

    /// Repeats the elements to fill `shape`, as NumPy broadcasts: along new leading axes, and along axes of
    /// size 1.
    ///
    /// ```
    /// # use morok_runtime as morok;
    /// let rows = morok::View::from_slice([2], &[1, 2])?.broadcast([3, 2])?;
    /// assert_eq!(rows.to_vec(), [1, 2, 1, 2, 1, 2]);
    /// # Ok::<(), morok::Error>(())
    /// ```
    ///
    /// # Errors
    /// If another axis differs.
    pub fn broadcast(&self, shape: impl AsRef<[usize]>) -> Result<Self, Error> {
        Ok(Self { layout: self.layout.broadcast(shape.as_ref())?, ..*self })
    }

    /// A row-major copy.
    ///
    /// # Panics
    /// Where [`Self::try_to_tensor`] fails.
    #[track_caller]
    pub fn to_tensor(&self) -> Tensor<T> {
        or_panic(self.try_to_tensor())
    }

    /// A row-major copy.
    ///
    /// # Errors
    /// If there is no memory.
    pub fn try_to_tensor(&self) -> Result<Tensor<T>, Error> {
        let (layout, first) = (&self.layout, self.first().cast());
        // SAFETY: `pack` fills new memory of this shape from the view's elements.
        unsafe {
            Tensor::build(layout.shape, |data: *mut T| copy::pack(size_of::<T>(), layout, first, data.cast()))
        }
    }
}

impl<'a, T: Element> ViewMut<'a, T> {
    /// Borrows row-major elements.
    ///
    /// # Errors
    /// If the shape has another number of elements, or more than 8 axes.
    pub fn from_slice(shape: impl AsRef<[usize]>, data: &'a mut [T]) -> Result<Self, Error> {
        let layout = View::from_slice(shape, data)?.layout;
        // SAFETY: the layout covers each element of the slice once.
        Ok(unsafe { Self::new(NonNull::from(data).cast(), layout) })
    }

    /// The view whose element `[i, j, …]` is `data[offset + i * strides[0] + j * strides[1] + …]`.
    ///
    /// ```
    /// # use morok_runtime as morok;
    /// let mut data = [0; 4];
    /// let mut diagonal = morok::ViewMut::strided(&mut data, 0, [2], [3])?;
    /// diagonal[1] = 5;
    /// assert_eq!(data, [0, 0, 0, 5]);
    /// # Ok::<(), morok::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`View::strided`], or if two elements would be one.
    pub fn strided(
        data: &'a mut [T],
        offset: usize,
        shape: impl AsRef<[usize]>,
        strides: impl AsRef<[isize]>,
    ) -> Result<Self, Error> {
        let layout = View::strided(data, offset, shape, strides)?.layout;
        layout.check_distinct()?;
        // SAFETY: the layout has been found to stay within the slice, and not to overlap itself.
        Ok(unsafe { Self::new(NonNull::from(data).cast(), layout) })
    }
}

impl<T> ViewMut<'_, T> {
    /// # Safety
    /// As for [`View::new`]; the positions must also be distinct, and valid for writes.
    pub(crate) unsafe fn new(base: NonNull<T>, layout: Layout) -> Self {
        // SAFETY: passed on to the caller.
        Self { elements: unsafe { View::new(base, layout) }, borrow: PhantomData }
    }

    /// The size of each axis.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        self.elements.shape()
    }

    /// The distance between neighbours on each axis, in elements.
    pub fn strides(&self) -> &[isize] {
        self.elements.strides()
    }

    /// Whether the elements are adjacent and in row-major order. Kernels use such a view without a copy.
    pub fn is_contiguous(&self) -> bool {
        self.elements.is_contiguous()
    }

    /// The element at `index`, or `None` if that has the wrong rank or is out of bounds.
    #[inline]
    pub fn get(&self, index: impl AsRef<[usize]>) -> Option<&T> {
        self.elements.get(index)
    }

    /// The element at `index`, or `None` if that has the wrong rank or is out of bounds.
    #[inline]
    pub fn get_mut(&mut self, index: impl AsRef<[usize]>) -> Option<&mut T> {
        let View { base, layout, .. } = &self.elements;
        // SAFETY: the position is one of the layout's, and `self` is borrowed exclusively.
        layout.position(index.as_ref()).map(|at| unsafe { base.offset(at).as_mut() })
    }

    /// The elements, in row-major order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> + Clone {
        self.view().iter()
    }

    /// A shared view of the same elements.
    pub fn view(&self) -> View<'_, T> {
        self.elements
    }

    /// A shorter borrow of the same elements.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut { elements: self.elements, borrow: PhantomData }
    }

    /// A row-major copy.
    ///
    /// # Panics
    /// If there is no memory.
    #[track_caller]
    pub fn to_tensor(&self) -> Tensor<T> {
        self.elements.to_tensor()
    }
}

impl<T: PartialEq> PartialEq for View<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        self.shape() == other.shape() && self.iter().eq(other.iter())
    }
}

impl<T: PartialEq> PartialEq for ViewMut<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        self.elements == other.elements
    }
}

impl<'a, T> From<&'a Tensor<T>> for View<'a, T> {
    fn from(tensor: &'a Tensor<T>) -> Self {
        tensor.view()
    }
}

impl<'a, T> From<&'a mut Tensor<T>> for ViewMut<'a, T> {
    fn from(tensor: &'a mut Tensor<T>) -> Self {
        tensor.view_mut()
    }
}

impl<'a, T> From<ViewMut<'a, T>> for View<'a, T> {
    fn from(view: ViewMut<'a, T>) -> Self {
        view.elements
    }
}

impl<T: Copy> View<'_, T> {
    /// A copy of the elements, in row-major order.
    pub fn to_vec(&self) -> Vec<T> {
        self.to_tensor().into_vec()
    }
}

impl<T: Copy> ViewMut<'_, T> {
    /// A copy of the elements, in row-major order.
    pub fn to_vec(&self) -> Vec<T> {
        self.elements.to_vec()
    }
}
