//! Makes the kernels' arguments from this thread's generator, and describes them to Python.

use harness::values::Number;
use morok::Tensor;
use peers::Input;
use std::ops::Range;

/// A tensor of what `value` gives, called for each element in turn.
pub fn drawn<T: Number>(shape: impl AsRef<[usize]>, mut value: impl FnMut() -> f32) -> Tensor<T> {
    let mut tensor = Tensor::zeros(shape.as_ref());
    tensor.as_mut_slice().fill_with(|| T::of(value()));
    tensor
}

/// Uniform in -1..1.
pub fn real() -> f32 {
    2.0 * fastrand::f32() - 1.0
}

pub fn reals<T: Number>(shape: impl AsRef<[usize]>) -> Tensor<T> {
    drawn(shape, real)
}

pub fn integers<T: Number>(shape: impl AsRef<[usize]>, range: Range<i64>) -> Tensor<T> {
    drawn(shape, || fastrand::i64(range.clone()) as f32)
}

pub fn bytes(shape: impl AsRef<[usize]>) -> Tensor<u8> {
    integers(shape, 0..256)
}

pub trait Argument {
    fn input(&self) -> Input;
}

impl<T: Number> Argument for Tensor<T> {
    fn input(&self) -> Input {
        let values = self.as_slice().iter().map(|x| x.widen() as f32).collect();
        Input { element: T::NAME.into(), shape: self.shape().to_vec(), values }
    }
}

impl Argument for f32 {
    fn input(&self) -> Input {
        Input { element: "f32".into(), shape: vec![], values: vec![*self] }
    }
}

impl Argument for usize {
    fn input(&self) -> Input {
        Input { element: "u64".into(), shape: vec![], values: vec![*self as f32] }
    }
}
