//! nalgebra's matrices and vectors, of any storage.

use nalgebra::{DMatrixView, DVector, Dim, Dyn, Matrix, Storage, StorageMut, ViewStorage};

use super::strided::{Strided, axes};
use crate::device::argument;
use crate::{Cpu, Element, Error, Tensor, View, ViewMut};

/// A type that has one column or one row is a vector, and any other a matrix, whatever its size.
fn strided<T: Element, R: Dim, C: Dim, S: Storage<T, R, C>>(
    first: *const T,
    matrix: &Matrix<T, R, C, S>,
) -> Strided<T> {
    let (shape, (down, across)) = (<[usize; 2]>::from(matrix.shape()), matrix.strides());
    let kept = match (R::try_to_usize(), C::try_to_usize()) {
        (_, Some(1)) => 0..1,
        (Some(1), _) => 1..2,
        _ => 0..2,
    };
    Strided::new(first, &shape[kept.clone()], &[down as isize, across as isize][kept])
}

argument!([R: Dim, C: Dim, S: Storage<T, R, C>] Matrix<T, R, C, S>, Cpu, |matrix| {
    strided(matrix.as_ptr(), matrix).operand()
});
argument!(mut [R: Dim, C: Dim, S: StorageMut<T, R, C>] Matrix<T, R, C, S>, |matrix| {
    strided(matrix.as_mut_ptr(), matrix).operand()
});

/// Fails only if there are more than `isize::MAX` elements.
impl<'a, T: Element, R: Dim, C: Dim, S: Storage<T, R, C>> TryFrom<&'a Matrix<T, R, C, S>> for View<'a, T> {
    type Error = Error;

    fn try_from(matrix: &'a Matrix<T, R, C, S>) -> Result<Self, Error> {
        // SAFETY: a `Storage` holds initialised elements at these strides, and it is borrowed for `'a`.
        unsafe { strided(matrix.as_ptr(), matrix).view() }
    }
}

/// Fails only if there are more than `isize::MAX` elements.
impl<'a, T: Element, R: Dim, C: Dim, S: StorageMut<T, R, C>> TryFrom<&'a mut Matrix<T, R, C, S>>
    for ViewMut<'a, T>
{
    type Error = Error;

    fn try_from(matrix: &'a mut Matrix<T, R, C, S>) -> Result<Self, Error> {
        // SAFETY: a `StorageMut` holds distinct, initialised elements, and it is borrowed exclusively for `'a`.
        unsafe { strided(matrix.as_mut_ptr(), matrix).view_mut() }
    }
}

/// Fails unless the view has rank 2 and positive strides.
impl<'a, T: Element> TryFrom<View<'a, T>> for DMatrixView<'a, T, Dyn, Dyn> {
    type Error = Error;

    fn try_from(view: View<'a, T>) -> Result<Self, Error> {
        let ([rows, columns], strides) = axes(&view, "a matrix")?;
        // nalgebra's iterators go astray at a stride of 0, even where it has no effect.
        let positive = |size: usize, stride: isize| match size == 1 || view.is_empty() {
            true => Some(1),
            false => (stride > 0).then_some(stride as usize),
        };
        let (Some(down), Some(across)) = (positive(rows, strides[0]), positive(columns, strides[1])) else {
            return Err(Error::layout(format_args!(
                "the view has strides {strides:?}, but nalgebra needs positive ones; call `to_tensor` first"
            )));
        };
        let (shape, strides) = ((Dyn(rows), Dyn(columns)), (Dyn(down), Dyn(across)));
        // SAFETY: these are the view's elements, which it borrows for `'a`.
        Ok(Self::from_data(unsafe { ViewStorage::from_raw_parts(view.first().cast_const(), shape, strides) }))
    }
}

/// Takes over the tensor's memory, as [`Tensor::into_vec`] does. Fails unless it has rank 1.
impl<T: Element> TryFrom<Tensor<T>> for DVector<T> {
    type Error = Error;

    fn try_from(tensor: Tensor<T>) -> Result<Self, Error> {
        axes::<1, T>(&tensor.view(), "a vector")?;
        Ok(Self::from_vec(tensor.into_vec()))
    }
}
