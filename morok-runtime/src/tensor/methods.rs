//! The methods that tensors, views and mutable views have in common.

use std::ops::{Index, IndexMut};

use super::{Tensor, View, ViewMut};
use crate::Error;

/// The methods that derive a view. Each starts from `$whole`, and replaces its field `$layout`.
macro_rules! movements {
    ($self:ident: $receiver:ty => $view:ty, $whole:expr, $($layout:ident).+) => {
        /// Swaps the last two axes. Below rank 2 it changes nothing.
        #[must_use]
        pub fn t($self: $receiver) -> $view {
            let mut view = $whole;
            view.$($layout).+ = view.$($layout).+.t();
            view
        }

        movements! {
            @fallible $self: $receiver => $view, $whole, [$($layout).+];

            /// Reorders the axes: axis `n` of the result is axis `order[n]`.
            ///
            /// # Errors
            /// Unless `order` names each axis once.
            permute(order: impl AsRef<[usize]>) => (order.as_ref());

            /// The same elements, in row-major order, in another shape.
            ///
            /// # Errors
            /// If the number of elements differs, or no strides give that shape without a copy.
            reshape(shape: impl AsRef<[usize]>) => (shape.as_ref());

            /// Keeps `len` elements of one axis, from `start` on.
            ///
            /// # Errors
            /// If there is no such axis, or it ends before `start + len`.
            narrow(axis: usize, start: usize, len: usize) => (axis, start, len);

            /// Fixes the subscript of one axis, which lowers the rank by one.
            ///
            /// # Errors
            /// If there is no such axis, or `index` is out of bounds.
            index_axis(axis: usize, index: usize) => (axis, index);

            /// Keeps the first element of one axis, and every `step`-th after it.
            ///
            /// # Errors
            /// If there is no such axis, or `step` is 0.
            step_by(axis: usize, step: usize) => (axis, step);

            /// Reverses one axis.
            ///
            /// # Errors
            /// If there is no such axis.
            flip(axis: usize) => (axis);
        }
    };
    (@fallible $self:ident: $receiver:ty => $view:ty, $whole:expr, $path:tt;) => {};
    (
        @fallible $self:ident: $receiver:ty => $view:ty, $whole:expr, [$($layout:ident).+];
        $(#[$doc:meta])* $name:ident($($param:ident: $type:ty),*) => $arguments:tt;
        $($rest:tt)*
    ) => {
        $(#[$doc])*
        pub fn $name($self: $receiver, $($param: $type),*) -> Result<$view, Error> {
            let mut view = $whole;
            view.$($layout).+ = view.$($layout).+.$name $arguments?;
            Ok(view)
        }

        movements!(@fallible $self: $receiver => $view, $whole, [$($layout).+]; $($rest)*);
    };
}

macro_rules! counts {
    () => {
        /// The number of axes.
        #[inline]
        pub fn rank(&self) -> usize {
            self.shape().len()
        }

        /// The number of elements.
        #[inline]
        pub fn len(&self) -> usize {
            self.shape().iter().product()
        }

        /// Whether there are no elements.
        #[inline]
        pub fn is_empty(&self) -> bool {
            self.shape().contains(&0)
        }
    };
}

#[cfg(feature = "cuda")]
pub(crate) use {counts, movements};

/// Views have these methods too. None copies an element.
///
/// ```
/// # use morok_runtime as morok;
/// let t = morok::Tensor::from_vec([2, 3], vec![1, 2, 3, 4, 5, 6])?;
/// assert_eq!(t.t().to_vec(), [1, 4, 2, 5, 3, 6]);
/// assert_eq!(t.permute([1, 0])?, t.t());
/// assert_eq!(t.reshape([3, 2])?.index_axis(0, 1)?.to_vec(), [3, 4]);
/// assert_eq!(t.narrow(1, 1, 2)?.to_vec(), [2, 3, 5, 6]);
/// assert_eq!(t.step_by(1, 2)?.flip(0)?.to_vec(), [4, 6, 1, 3]);
/// # Ok::<(), morok::Error>(())
/// ```
impl<T> Tensor<T> {
    counts!();
    movements!(self: &Self => View<'_, T>, self.view(), layout);
}

impl<T> View<'_, T> {
    counts!();
    movements!(self: &Self => Self, *self, layout);
}

impl<T> ViewMut<'_, T> {
    counts!();
    movements!(self: Self => Self, self, elements.layout);
}

/// Implements indexing by an array or a slice of subscripts, and by one `usize`.
macro_rules! indexing {
    ($type:ty $(, $mutable:ident)?) => {
        indexing!(@by [const RANK: usize] [usize; RANK], |index| index, $type $(, $mutable)?);
        indexing!(@by [] &[usize], |index| index, $type $(, $mutable)?);
        indexing!(@by [] usize, |index| [index], $type $(, $mutable)?);
    };
    (@by [$($generics:tt)*] $by:ty, |$index:ident| $subscripts:expr, $type:ty) => {
        impl<T, $($generics)*> Index<$by> for $type {
            type Output = T;

            #[inline]
            #[track_caller]
            fn index(&self, $index: $by) -> &T {
                match self.get($subscripts) {
                    Some(element) => element,
                    None => out_of_bounds(&$subscripts[..], self.shape()),
                }
            }
        }
    };
    (@by [$($generics:tt)*] $by:ty, |$index:ident| $subscripts:expr, $type:ty, mutable) => {
        indexing!(@by [$($generics)*] $by, |$index| $subscripts, $type);

        impl<T, $($generics)*> IndexMut<$by> for $type {
            #[inline]
            #[track_caller]
            fn index_mut(&mut self, $index: $by) -> &mut T {
                // A shared borrow can still name the shape when it panics.
                let _ = &self[$index];
                self.get_mut($subscripts).expect("the index has been checked")
            }
        }
    };
}

indexing!(Tensor<T>, mutable);
indexing!(View<'_, T>);
indexing!(ViewMut<'_, T>, mutable);

#[cold]
#[track_caller]
fn out_of_bounds(index: &[usize], shape: &[usize]) -> ! {
    let fault = if index.len() == shape.len() { "is out of bounds" } else { "has the wrong rank" };
    panic!("index {index:?} {fault} for shape {shape:?}")
}
