//! ndarray's arrays, of any rank and strides.

use morok_core::graph::MAX_RANK;
use ndarray::{
    Array, Array1, ArrayBase, ArrayRef, ArrayView, ArrayViewMut, Axis, Data, DataMut, Dimension,
    ShapeBuilder, Slice,
};

use super::strided::{Strided, effective_strides, wrong_rank};
use crate::arguments::Operand;
use crate::device::argument;
use crate::{Cpu, Element, Error, Tensor, View, ViewMut};

fn operand<T: Element, D: Dimension>(first: *const T, array: &ArrayRef<T, D>) -> Operand<'_> {
    // No parameter has a rank above the limit, so the call reports it before it reads an element.
    if array.is_standard_layout() || array.ndim() > MAX_RANK {
        return Operand::dense(first, array.shape());
    }
    Strided::new(first, array.shape(), array.strides()).operand()
}

argument!([D: Dimension] ArrayRef<T, D>, Cpu, |array| operand(array.as_ptr(), array));
argument!([S: Data<Elem = T>, D: Dimension] ArrayBase<S, D>, Cpu, |array| ArrayRef::operand(array));
argument!(mut [D: Dimension] ArrayRef<T, D>, |array| operand(array.as_mut_ptr(), array));
// The coercion makes shared elements unique.
argument!(mut [S: DataMut<Elem = T>, D: Dimension] ArrayBase<S, D>, |array| ArrayRef::operand_mut(array));

/// Fails above rank 8.
impl<'a, T: Element, D: Dimension> TryFrom<ArrayView<'a, T, D>> for View<'a, T> {
    type Error = Error;

    fn try_from(array: ArrayView<'a, T, D>) -> Result<Self, Error> {
        // SAFETY: the array borrows these elements for `'a`.
        unsafe { Strided::new(array.as_ptr(), array.shape(), array.strides()).view() }
    }
}

/// Fails above rank 8.
impl<'a, T: Element, D: Dimension> TryFrom<ArrayViewMut<'a, T, D>> for ViewMut<'a, T> {
    type Error = Error;

    fn try_from(mut array: ArrayViewMut<'a, T, D>) -> Result<Self, Error> {
        // SAFETY: the array, which is given up, borrows these distinct elements exclusively for `'a`.
        unsafe { Strided::new(array.as_mut_ptr(), array.shape(), array.strides()).view_mut() }
    }
}

/// Fails if `D` has another rank.
impl<'a, T: Element, D: Dimension> TryFrom<View<'a, T>> for ArrayView<'a, T, D> {
    type Error = Error;

    fn try_from(view: View<'a, T>) -> Result<Self, Error> {
        // ndarray makes a view from strides that are not negative, and reverses axes afterwards.
        let shape: D = dimension(view.shape())?;
        let (mut forward, mut steps) = (view, shape.clone());
        for (axis, stride) in effective_strides(&view).enumerate() {
            steps[axis] = stride.unsigned_abs();
            if stride < 0 {
                forward = forward.flip(axis)?;
            }
        }
        // SAFETY: these are the elements of `forward`, which borrows them from one allocation for `'a`. If
        // there are none, the pointer is still aligned and the strides are 0.
        let mut array = unsafe { Self::from_shape_ptr(shape.strides(steps), forward.first()) };
        for (axis, _) in effective_strides(&view).enumerate().filter(|&(_, stride)| stride < 0) {
            array.invert_axis(Axis(axis));
        }
        Ok(array)
    }
}

/// Takes over the tensor's memory. Fails if `D` has another rank.
impl<T: Element, D: Dimension> TryFrom<Tensor<T>> for Array<T, D> {
    type Error = Error;

    fn try_from(tensor: Tensor<T>) -> Result<Self, Error> {
        let shape: D = dimension(tensor.shape())?;
        let (elements, start) = tensor.into_padded_vec();
        let flat = Array1::from_vec(elements).slice_axis_move(Axis(0), Slice::from(start..));
        Ok(flat
            .into_shape_with_order(shape)
            .expect("the elements are adjacent, and as many as the shape has"))
    }
}

/// Takes over the memory of a row-major array, and copies any other. Fails above rank 8.
impl<T: Element, D: Dimension> TryFrom<Array<T, D>> for Tensor<T> {
    type Error = Error;

    fn try_from(array: Array<T, D>) -> Result<Self, Error> {
        if !array.is_standard_layout() {
            return View::try_from(array.view())?.try_to_tensor();
        }
        let (shape, len) = (array.raw_dim(), array.len());
        let (mut elements, start) = array.into_raw_vec_and_offset();
        elements.drain(..start.unwrap_or(0));
        elements.truncate(len);
        Self::from_vec(shape.as_array_view().to_vec(), elements)
    }
}

fn dimension<D: Dimension>(shape: &[usize]) -> Result<D, Error> {
    if let Some(rank) = D::NDIM.filter(|&rank| rank != shape.len()) {
        return Err(wrong_rank(shape, rank, "the array"));
    }
    let mut dimension = D::zeros(shape.len());
    shape.iter().enumerate().for_each(|(axis, &size)| dimension[axis] = size);
    Ok(dimension)
}
