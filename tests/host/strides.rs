//! Arguments that are not row-major.

use morok::{Error, Tensor, View, ViewMut};

use crate::kernels::{add, axpy, divide, double};
use crate::ramp;

#[test]
fn inputs_may_be_reversed_stepped_or_repeated() -> Result<(), Error> {
    let data = [1.0, 2.0, 3.0, 4.0];
    assert_eq!(double(&View::strided(&data, 3, [4], [-1])?)?.as_slice(), [8.0, 6.0, 4.0, 2.0]);
    assert_eq!(double(&View::strided(&data, 1, [2], [2])?)?.as_slice(), [4.0, 8.0]);
    assert_eq!(double(&View::strided(&data, 2, [19], [0])?)?.as_slice(), [6.0; 19]);
    assert_eq!(double(&View::strided(&data, 1, [3], [1])?)?.as_slice(), [4.0, 6.0, 8.0]);
    Ok(())
}

#[test]
fn inputs_and_outputs_may_be_transposed() -> Result<(), Error> {
    let a = Tensor::from_fn([45, 70], |[i, j]| (100 * i + j) as f32);
    let row = Tensor::from(ramp(45));
    let rows = row.view().broadcast([70, 45])?;
    assert_eq!(add(&a.t(), &rows)?, Tensor::from_fn([70, 45], |[j, i]| (101 * i + j) as f32));

    let mut out = Tensor::full([45, 72], -1.0);
    add::into(&mut out.view_mut().narrow(1, 1, 70)?.t(), &a.t(), &rows)?;
    let inside = |[i, j]: [usize; 2]| if j == 0 || j == 71 { -1.0 } else { (101 * i + j - 1) as f32 };
    assert_eq!(out, Tensor::from_fn([45, 72], inside));
    Ok(())
}

#[test]
fn an_update_through_strides_leaves_the_gaps_alone() -> Result<(), Error> {
    let mut data = ramp(5);
    axpy(&mut ViewMut::strided(&mut data, 4, [3], [-2])?, 10.0, &[1.0, 2.0, 3.0])?;
    assert_eq!(data, [30.0, 1.0, 22.0, 3.0, 14.0]);
    Ok(())
}

#[test]
fn a_failed_update_through_strides_changes_nothing() -> Result<(), Error> {
    let mut data = [8, 8, 8];
    assert!(divide(&mut ViewMut::strided(&mut data, 0, [2], [2])?, &[2, 0]).is_err());
    assert_eq!(data, [8, 8, 8]);
    Ok(())
}

#[test]
fn a_plan_counts_and_names_the_copy() -> Result<(), Error> {
    morok::kernel!(
        #[morok(aot)]
        fn add<N>(a: &Tensor<f32, N, N>, b: &Tensor<f32, N, N>) -> Tensor<f32, N, N> {
            a + b
        }
    );
    let a = Tensor::zeros([32, 32]);
    let (direct, copied) = (add::explain(&a, &a)?, add::explain(&a, &a.t())?);
    assert_eq!(copied.scratch_bytes() - direct.scratch_bytes(), 32 * 32 * 4);
    assert!(copied.to_string().contains("`b` has strides [1, 32]"), "{copied}");
    Ok(())
}
