//! faer's matrices, columns and rows.

use faer::{Col, ColMut, ColRef, Mat, MatMut, MatRef, Row, RowMut, RowRef};

use super::strided::{Strided, axes};
use crate::device::argument;
use crate::{Cpu, Element, Error, View, ViewMut};

/// Implements the arguments and conversions for an owned type and its two views.
macro_rules! family {
    ($owned:ident, $view:ident, $view_mut:ident, $($size:ident $stride:ident),+) => {
        family!(@arguments $owned<T>, $($size $stride),+);
        family!(@arguments $view_mut<'_, T>, $($size $stride),+);
        argument!([] $view<'_, T>, Cpu, |array| family!(@strided array.as_ptr, $($size $stride),+).operand());

        /// Fails only if there are more than `isize::MAX` elements.
        impl<'a, T: Element> TryFrom<$view<'a, T>> for View<'a, T> {
            type Error = Error;

            fn try_from(array: $view<'a, T>) -> Result<Self, Error> {
                let elements = family!(@strided array.as_ptr, $($size $stride),+);
                // SAFETY: the array borrows these elements for `'a`.
                unsafe { elements.view() }
            }
        }

        /// Fails only if there are more than `isize::MAX` elements.
        impl<'a, T: Element> TryFrom<$view_mut<'a, T>> for ViewMut<'a, T> {
            type Error = Error;

            fn try_from(array: $view_mut<'a, T>) -> Result<Self, Error> {
                let elements = family!(@strided array.as_ptr_mut, $($size $stride),+);
                // SAFETY: the array, which is given up, borrows these distinct elements exclusively for `'a`.
                unsafe { elements.view_mut() }
            }
        }

        /// Fails if the view has another rank.
        impl<'a, T: Element> TryFrom<View<'a, T>> for $view<'a, T> {
            type Error = Error;

            fn try_from(view: View<'a, T>) -> Result<Self, Error> {
                let ([$($size),+], [$($stride),+]) = axes(&view, concat!("a `", stringify!($view), "`"))?;
                // SAFETY: these are the view's elements, which it borrows from one allocation for `'a`.
                Ok(unsafe { Self::from_raw_parts(view.first(), $($size,)+ $($stride),+) })
            }
        }
    };
    (@arguments $type:ty, $($size:ident $stride:ident),+) => {
        argument!([] $type, Cpu, |array| family!(@strided array.as_ptr, $($size $stride),+).operand());
        argument!(mut [] $type, |array| family!(@strided array.as_ptr_mut, $($size $stride),+).operand());
    };
    (@strided $array:ident.$pointer:ident, $($size:ident $stride:ident),+) => {
        Strided::new($array.$pointer(), &[$($array.$size()),+], &[$($array.$stride()),+])
    };
}

family!(Mat, MatRef, MatMut, nrows row_stride, ncols col_stride);
family!(Col, ColRef, ColMut, nrows row_stride);
family!(Row, RowRef, RowMut, ncols col_stride);
