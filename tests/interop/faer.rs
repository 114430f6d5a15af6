use faer::{Col, ColRef, Mat, MatRef, Row};
use morok::{Error, View, ViewMut};

use crate::kernels::{add_places, doubled, element, place, running_sum, twice};

/// Its columns are padded.
fn matrix() -> Mat<f32> {
    Mat::from_fn(11, 19, element)
}

#[test]
fn matrices_and_their_views_are_arguments() -> Result<(), Error> {
    let x = matrix();
    assert_eq!(twice(&x)?, doubled(11, 19, element));
    let repeated = MatRef::from_repeated_ref(&1.5, 9, 3);
    let parts = [x.submatrix(2, 3, 5, 9), x.submatrix(3, 0, 0, 4)];
    for view in
        [x.transpose(), x.reverse_rows(), x.reverse_rows_and_cols(), repeated].into_iter().chain(parts)
    {
        let expected = doubled(view.nrows(), view.ncols(), |i, j| view[(i, j)]);
        assert_eq!(twice(&view)?, expected);
        assert_eq!(twice(&View::try_from(view)?)?, expected);
    }
    Ok(())
}

#[test]
fn columns_and_rows_have_rank_one() -> Result<(), Error> {
    let x = Mat::from_fn(2, 3, |i, j| (3 * i + j + 1) as f32);
    assert_eq!(running_sum(&x.row(1))?.as_slice(), [4.0, 9.0, 15.0]);
    assert_eq!(running_sum(&x.col(2).reverse_rows())?.as_slice(), [6.0, 9.0]);

    let mut sums = Row::from_fn(3, |_| 0.0);
    running_sum::into(&mut sums, &Col::from_fn(3, |i| i as f32 + 1.0))?;
    assert_eq!([sums[0], sums[1], sums[2]], [1.0, 3.0, 6.0]);
    Ok(())
}

#[test]
fn writes_reach_only_the_view() -> Result<(), Error> {
    let mut x = matrix();
    add_places(&mut x.submatrix_mut(2, 3, 9, 16).reverse_rows_mut())?;
    let added = |i, j| if i >= 2 && j >= 3 { place(10 - i, j - 3) } else { 0.0 };
    assert_eq!(x, Mat::from_fn(11, 19, |i, j| element(i, j) + added(i, j)));

    let mut out = Mat::from_fn(11, 19, |_, _| 0.0);
    twice::into(&mut out, &matrix())?;
    assert_eq!(out, Mat::from_fn(11, 19, |i, j| 2.0 * element(i, j)));

    ViewMut::try_from(x.as_mut())?[[4, 1]] = -1.0;
    assert_eq!(x[(4, 1)], -1.0);
    Ok(())
}

#[test]
fn results_are_borrowed_in_place() -> Result<(), Error> {
    let result = twice(&matrix())?;
    let view = MatRef::<f32>::try_from(result.flip(0)?)?;
    assert_eq!(view, Mat::from_fn(11, 19, |i, j| 2.0 * element(10 - i, j)));
    assert!(std::ptr::eq(&view[(0, 7)], &result[[10, 7]]));

    assert_eq!(ColRef::<f32>::try_from(result.index_axis(1, 4)?)?[3], 2.0 * element(3, 4));
    let error = ColRef::<f32>::try_from(result.view()).unwrap_err();
    assert_eq!(error.to_string(), "shape [11, 19] has rank 2, but a `ColRef` has rank 1");
    Ok(())
}
