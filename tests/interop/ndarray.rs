use morok::{Error, Tensor, View, ViewMut};
use ndarray::{Array1, Array2, Array3, ArrayD, ArrayRef2, ArrayView2, ArrayViewD, IxDyn, array, s};

use crate::kernels::{add_places, doubled, element, place, running_sum, twice};

fn matrix() -> Array2<f32> {
    Array2::from_shape_fn((11, 19), |(i, j)| element(i, j))
}

#[test]
fn views_of_any_strides_are_arguments() -> Result<(), Error> {
    let (x, row) = (matrix(), array![1.0f32, 2.0, 3.0]);
    let views = [
        x.view(),
        x.t(),
        x.slice(s![2..9, 3..]),
        x.slice(s![..;-1, ..]),
        x.slice(s![1..;3, ..;-2]),
        x.slice(s![4..5, ..;-1]),
        x.slice(s![3..3, ..;-1]),
        row.broadcast((9, 3)).unwrap(),
    ];
    for view in views {
        let expected = doubled(view.nrows(), view.ncols(), |i, j| view[[i, j]]);
        assert_eq!(twice(&view)?, expected);
        assert_eq!(twice(&view.into_dyn())?, expected);
        assert_eq!(twice(&View::try_from(view)?)?, expected);
        let reference: &ArrayRef2<f32> = &view;
        assert_eq!(twice(reference)?, expected);
    }
    assert_eq!(running_sum(&row.slice(s![..;-1]))?.as_slice(), [3.0, 5.0, 6.0]);
    Ok(())
}

#[test]
fn writes_reach_only_the_view() -> Result<(), Error> {
    let (mut x, mut expected) = (matrix(), matrix());
    add_places(&mut x.slice_mut(s![..;-2, 3..;4]))?;
    expected.slice_mut(s![..;-2, 3..;4]).indexed_iter_mut().for_each(|((i, j), v)| *v += place(i, j));
    assert_eq!(x, expected);

    let mut out = Array2::zeros((19, 11));
    twice::into(&mut out.view_mut().reversed_axes(), &x)?;
    assert_eq!(out, &x.t() * 2.0);

    ViewMut::try_from(x.slice_mut(s![..;-1, 1]))?[0] = -1.0;
    assert_eq!(x[[10, 1]], -1.0);
    Ok(())
}

#[test]
fn a_write_to_a_shared_array_leaves_its_clones() -> Result<(), Error> {
    let original = matrix().into_shared();
    let mut clone = original.clone();
    add_places(&mut clone)?;
    assert_eq!(original, matrix());
    assert_eq!(clone[[2, 3]], element(2, 3) + place(2, 3));
    Ok(())
}

#[test]
fn conversions_keep_the_elements_in_place() -> Result<(), Error> {
    for rows in [0, 1, 11] {
        let result = twice(&matrix().slice(s![..rows, ..]))?;
        let address = result.as_slice().as_ptr();
        let array = Array2::try_from(result)?;
        assert_eq!(array, &matrix().slice(s![..rows, ..]) * 2.0);
        assert!(rows == 0 || array.as_ptr() == address);
    }

    let array = matrix();
    let address = array.as_ptr();
    let tensor = Tensor::try_from(array)?;
    assert_eq!(tensor.as_slice().as_ptr(), address);

    let view = ArrayView2::try_from(tensor.flip(0)?.step_by(1, 2)?.t())?;
    assert_eq!(view, matrix().slice(s![..;-1, ..;2]).t());
    assert!(std::ptr::eq(&view[[0, 0]], &tensor[[10, 0]]));
    assert_eq!(ArrayViewD::try_from(tensor.narrow(0, 11, 0)?.flip(1)?)?.shape(), [0, 19]);
    assert_eq!(ArrayD::try_from(Tensor::full([], 7u8))?[IxDyn(&[])], 7);
    Ok(())
}

#[test]
fn sliced_and_transposed_arrays_become_tensors() -> Result<(), Error> {
    let arrays = [s![2..5, ..], s![3..3, ..], s![..;-2, 1..]].map(|part| matrix().slice_move(part));
    for array in arrays.into_iter().chain([matrix().reversed_axes()]) {
        let expected = Tensor::from_fn([array.nrows(), array.ncols()], |index| array[index]);
        assert_eq!(Tensor::try_from(array)?, expected);
    }
    Ok(())
}

#[test]
fn wrong_ranks_are_errors() {
    assert!(matches!(twice(&Array1::zeros(3)), Err(Error::Rank { expected: 2, .. })));
    let deep = ArrayD::<f32>::zeros(IxDyn(&[2; 9]));
    assert!(matches!(twice(&deep.t()), Err(Error::Rank { expected: 2, .. })));
    assert!(matches!(View::try_from(deep.view()), Err(Error::Layout { .. })));
    let error = Array3::try_from(Tensor::<f32>::zeros([4, 5])).unwrap_err();
    assert_eq!(error.to_string(), "shape [4, 5] has rank 2, but the array has rank 3");
}
