//! Elements that another library describes by a pointer, a shape and strides.

use std::ptr::NonNull;

use crate::arguments::Operand;
use crate::tensor::{Layout, or_panic};
use crate::{Element, Error, View, ViewMut};

/// Another library's array. Making one is safe, because only its unsafe methods follow the pointer.
pub(super) struct Strided<T> {
    /// The element whose subscripts are all zero.
    first: *mut T,
    /// An error if the shape is not one that a tensor can have.
    layout: Result<Layout, Error>,
}

impl<T: Element> Strided<T> {
    #[inline]
    pub(super) fn new(first: *const T, shape: &[usize], strides: &[isize]) -> Self {
        Self { first: first.cast_mut(), layout: Layout::foreign(shape, strides) }
    }

    /// # Panics
    /// If the rank is above 8, or there are more than `isize::MAX` elements.
    #[inline]
    pub(super) fn operand<'a>(self) -> Operand<'a> {
        Operand::foreign(self.aligned().as_ptr(), or_panic(self.layout))
    }

    /// # Safety
    /// The elements must be valid for reads during `'a`.
    pub(super) unsafe fn view<'a>(self) -> Result<View<'a, T>, Error> {
        let first = self.aligned();
        // SAFETY: passed on to the caller.
        Ok(unsafe { View::new(first, self.layout?) })
    }

    /// # Safety
    /// The elements must be distinct, and borrowed exclusively during `'a`.
    pub(super) unsafe fn view_mut<'a>(self) -> Result<ViewMut<'a, T>, Error> {
        let first = self.aligned();
        // SAFETY: passed on to the caller.
        Ok(unsafe { ViewMut::new(first, self.layout?) })
    }

    /// An array without elements may have any pointer.
    fn aligned(&self) -> NonNull<T> {
        NonNull::new(self.first).filter(|first| first.is_aligned()).unwrap_or(NonNull::dangling())
    }
}

/// The stride of each axis, or 0 where it has no effect, as there it may be any number.
pub(super) fn effective_strides<T>(view: &View<'_, T>) -> impl Iterator<Item = isize> {
    let stride = |(&size, &stride)| if size == 1 || view.is_empty() { 0 } else { stride };
    view.shape().iter().zip(view.strides()).map(stride)
}

/// The error for a shape whose rank is not that of the type `target`.
pub(super) fn wrong_rank(shape: &[usize], rank: usize, target: &str) -> Error {
    Error::layout(format_args!("shape {shape:?} has rank {}, but {target} has rank {rank}", shape.len()))
}

/// The sizes and [effective strides](effective_strides) of a view that is to become `target`.
#[cfg(any(feature = "faer", feature = "nalgebra"))]
pub(super) fn axes<const RANK: usize, T>(
    view: &View<'_, T>,
    target: &str,
) -> Result<([usize; RANK], [isize; RANK]), Error> {
    let shape = view.shape().try_into().map_err(|_| wrong_rank(view.shape(), RANK, target))?;
    let mut strides = effective_strides(view);
    Ok((shape, std::array::from_fn(|_| strides.next().expect("each axis has a stride"))))
}
