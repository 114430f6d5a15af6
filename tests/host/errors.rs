//! What a call refuses, and in which words.

use morok::{Error, Tensor, kernel};

use crate::kernels::{add, axpy, divide, matmul, summary};
use crate::message;

kernel!(
    fn trim<N>(x: &Tensor<f32, N>) -> Tensor<f32, { N - 2 }> {
        x.narrow(0, 1, N - 2)
    }

    fn pairs<N>(x: &Tensor<f32, N, 2>, weights: &Tensor<f32, { 2 * N }>) -> f32 {
        (x.reshape([2 * N]) * weights).sum()
    }
);

#[test]
fn a_wrong_rank_names_the_parameter() {
    let error = add(&Tensor::zeros([2, 3]), &[0.0; 6]).unwrap_err();
    assert_eq!(error.to_string(), "`add`: `b` has rank 1 (shape [6]), but must have rank 2");
    assert!(matches!(error, Error::Rank { kernel: "add", parameter: "b", expected: 2, .. }));
}

#[test]
fn a_wrong_size_names_the_axis_both_sizes_and_their_source() {
    let error = matmul(&Tensor::zeros([2, 3]), &Tensor::zeros([4, 5])).unwrap_err();
    assert_eq!(
        error.to_string(),
        "`matmul`: axis 0 of `b` has size 4, but must have size 3 (`K`, from axis 1 of `a`)"
    );
    assert!(matches!(error, Error::Size { parameter: "b", axis: 0, expected: 3, found: 4, .. }));
    assert_eq!(
        message(pairs(&Tensor::zeros([3, 1]), &[0.0; 6])),
        "`pairs`: axis 1 of `x` has size 1, but must have size 2"
    );
    assert_eq!(
        message(pairs(&Tensor::zeros([3, 2]), &[0.0; 5])),
        "`pairs`: axis 0 of `weights` has size 5, but must have size 6 (from the signature)"
    );
}

#[test]
fn a_run_time_size_of_1_does_not_stretch() {
    let mut y = [1.0, 2.0];
    assert!(matches!(axpy(&mut y, 1.0, &[1.0]), Err(Error::Size { .. })));
    assert_eq!(y, [1.0, 2.0]);
}

#[test]
fn into_checks_each_output() {
    let a = Tensor::zeros([2, 3]);
    assert_eq!(
        message(add::into(&mut Tensor::zeros([2, 4]), &a, &a)),
        "`add`: axis 1 of `out` has size 4, but must have size 3 (`N`, from axis 1 of `a`)"
    );
    assert_eq!(
        message(summary::into((&mut Tensor::zeros([]), &mut 0.0, &mut [0.0; 2]), &[1.0])),
        "`summary`: `out.0` has rank 0 (shape []), but must have rank 1"
    );
}

#[test]
fn a_negative_size_is_an_error() {
    assert_eq!(trim(&[1.0, 2.0]).unwrap().shape(), [0]);
    let error = trim(&[1.0]).unwrap_err();
    assert!(matches!(error, Error::Requirement { kernel: "trim", .. }), "{error}");
    assert!(error.to_string().contains("-1"), "{error}");
    assert_eq!(trim::explain(&[1.0]).unwrap_err(), error);
}

#[test]
fn bad_data_is_an_error_that_changes_nothing() {
    let mut y = [6, 6, 6];
    let error = divide(&mut y, &[2, 0, 3]).unwrap_err();
    assert!(matches!(error, Error::Fault { kernel: "divide", .. }));
    assert!(error.to_string().contains("zero"), "{error}");
    assert_eq!(y, [6, 6, 6]);
}
