//! Makes the kernels' arguments from this thread's generator, passes them, and describes them to Python.

use harness::values::{Number, Results};
use morok::Tensor;
use peers::{Input, Outputs};
use std::ops::Range;
use std::rc::Rc;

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

pub fn floats(shape: impl AsRef<[usize]>) -> Tensor<f32> {
    reals(shape)
}

/// Uniform in 0..1.
pub fn fractions<T: Number>(shape: impl AsRef<[usize]>) -> Tensor<T> {
    drawn(shape, fastrand::f32)
}

pub fn integers<T: Number>(shape: impl AsRef<[usize]>, range: Range<i64>) -> Tensor<T> {
    drawn(shape, || fastrand::i64(range.clone()) as f32)
}

pub fn bytes(shape: impl AsRef<[usize]>) -> Tensor<u8> {
    integers(shape, 0..256)
}

/// A tensor that a kernel takes by `&mut`.
#[derive(Clone)]
pub struct Changed<T: Number> {
    start: Rc<Tensor<T>>,
    state: Tensor<T>,
}

pub fn changed<T: Number>(start: Tensor<T>) -> Changed<T> {
    Changed { state: start.clone(), start: Rc::new(start) }
}

pub trait Argument {
    /// Its value before any call.
    fn input(&self) -> Input;

    /// Undoes what calls have done to it.
    fn reset(&mut self) {}

    /// Its elements, if calls change them.
    fn changes(&self) -> Outputs {
        vec![]
    }
}

/// Gives an argument as a kernel takes it.
pub trait Pass<'a> {
    type Passed;

    fn pass(&'a mut self) -> Self::Passed;
}

impl<T: Number> Argument for &Tensor<T> {
    fn input(&self) -> Input {
        let values = self.as_slice().iter().map(|x| x.widen() as f32).collect();
        Input { element: T::NAME.into(), shape: self.shape().to_vec(), values }
    }
}

impl<T: Number> Argument for Changed<T> {
    fn input(&self) -> Input {
        (&*self.start).input()
    }

    fn reset(&mut self) {
        self.state.as_mut_slice().copy_from_slice(self.start.as_slice());
    }

    fn changes(&self) -> Outputs {
        self.state.outputs()
    }
}

macro_rules! scalars {
    ($($scalar:ty => $element:literal),*) => {$(
        impl Argument for $scalar {
            fn input(&self) -> Input {
                Input { element: $element.into(), shape: vec![], values: vec![*self as f32] }
            }
        }
    )*};
}

scalars!(f32 => "f32", f64 => "f64", i64 => "i64", usize => "u64");

impl<A: Argument + Copy> Pass<'_> for A {
    type Passed = A;

    fn pass(&mut self) -> A {
        *self
    }
}

impl<'a, T: Number> Pass<'a> for Changed<T> {
    type Passed = &'a mut Tensor<T>;

    fn pass(&'a mut self) -> Self::Passed {
        &mut self.state
    }
}
