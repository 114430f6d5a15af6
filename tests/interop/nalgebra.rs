use morok::{Error, Tensor, View, ViewMut};
use nalgebra::{DMatrix, DMatrixView, DVector, Dyn, Matrix2x3, Vector3};

use crate::kernels::{add_places, doubled, element, place, running_sum, twice};

fn matrix() -> DMatrix<f32> {
    DMatrix::from_fn(11, 19, element)
}

#[test]
fn matrices_and_their_views_are_arguments() -> Result<(), Error> {
    let x = matrix();
    assert_eq!(twice(&x)?, doubled(11, 19, element));
    assert_eq!(twice(&Matrix2x3::from_fn(element))?, doubled(2, 3, element));
    assert_eq!(twice(&x.view((2, 3), (5, 9)))?, doubled(5, 9, |i, j| element(i + 2, j + 3)));
    let stepped = x.view_with_steps((1, 0), (4, 5), (1, 2));
    assert_eq!(twice(&stepped)?, doubled(4, 5, |i, j| element(1 + 2 * i, 3 * j)));
    assert_eq!(twice(&DMatrix::zeros(0, 4))?.shape(), [0, 4]);
    Ok(())
}

#[test]
fn the_type_decides_what_is_a_vector() -> Result<(), Error> {
    let x = Matrix2x3::new(1.0, 2.0, 3.0, 4.0, 5.0, 6.0);
    assert_eq!(running_sum(&x.row(1))?.as_slice(), [4.0, 9.0, 15.0]);
    assert_eq!(running_sum(&x.column(2))?.as_slice(), [3.0, 9.0]);
    assert_eq!(running_sum(&Vector3::new(1.0, 2.0, 3.0))?.as_slice(), [1.0, 3.0, 6.0]);
    assert_eq!(twice(&DMatrix::from_fn(3, 1, element))?, doubled(3, 1, element));
    assert!(matches!(twice(&DVector::zeros(3)), Err(Error::Rank { expected: 2, .. })));
    Ok(())
}

#[test]
fn writes_reach_only_the_view() -> Result<(), Error> {
    let mut x = matrix();
    add_places(&mut x.view_mut((2, 3), (9, 16)))?;
    let added = |i, j| if i >= 2 && j >= 3 { place(i - 2, j - 3) } else { 0.0 };
    assert_eq!(x, DMatrix::from_fn(11, 19, |i, j| element(i, j) + added(i, j)));

    let mut out = DMatrix::zeros(11, 19);
    twice::into(&mut out, &x)?;
    assert_eq!(out, &x * 2.0);

    ViewMut::try_from(&mut x)?[[4, 1]] = -1.0;
    assert_eq!(x[(4, 1)], -1.0);
    Ok(())
}

#[test]
fn conversions_keep_the_elements_in_place() -> Result<(), Error> {
    let x = matrix();
    assert!(std::ptr::eq(&View::try_from(&x)?[[4, 7]], &x[(4, 7)]));

    let result = twice(&x)?;
    let view = DMatrixView::<f32, Dyn, Dyn>::try_from(result.view())?;
    assert_eq!(view, &x * 2.0);
    assert!(std::ptr::eq(&view[(4, 7)], &result[[4, 7]]));
    let row = DMatrixView::<f32, Dyn, Dyn>::try_from(result.flip(0)?.narrow(0, 0, 1)?)?;
    assert_eq!(row, x.rows(10, 1) * 2.0);

    assert_eq!(DVector::try_from(running_sum(&[1.0, 2.0])?)?, DVector::from_vec(vec![1.0, 3.0]));
    Ok(())
}

#[test]
fn what_nalgebra_cannot_hold_is_an_error() -> Result<(), Error> {
    let x = Tensor::<f32>::zeros([2, 3]);
    let error = DMatrixView::<f32, Dyn, Dyn>::try_from(x.flip(1)?).unwrap_err();
    assert!(error.to_string().contains("strides [3, -1]"), "{error}");
    assert!(DMatrixView::<f32, Dyn, Dyn>::try_from(x.narrow(0, 0, 1)?.broadcast([4, 3])?).is_err());
    assert_eq!(
        DVector::try_from(x).unwrap_err().to_string(),
        "shape [2, 3] has rank 2, but a vector has rank 1"
    );
    Ok(())
}
