//! Makes inputs, and converts them and results between their own types and those of the check.

use morok::{Element, Error, Tensor, bf16, f16};
use peers::{Input, Outputs};

/// An element type.
pub trait Number: Element {
    /// As Rust writes it.
    const NAME: &str;
    /// Converts as `as` does.
    fn of(value: f32) -> Self;
    /// The same value.
    fn widen(self) -> f64;
}

macro_rules! numbers {
    ($($($element:ident),* => |$value:ident| $of:expr, |$own:ident| $widen:expr;)*) => {$($(
        impl Number for $element {
            const NAME: &str = stringify!($element);

            fn of($value: f32) -> Self {
                $of
            }

            fn widen(self) -> f64 {
                let $own = self;
                $widen
            }
        }
    )*)*};
}

numbers! {
    u8, u16, u32, i8, i32, i64, f32, f64 => |value| value as Self, |own| own as f64;
    f16, bf16 => |value| Self::from_f32(value), |own| own.into();
    bool => |value| value != 0.0, |own| own.into();
}

/// What a kernel returns.
pub trait Results {
    /// The elements of each result.
    fn outputs(&self) -> Outputs;
}

impl<T: Number> Results for T {
    fn outputs(&self) -> Outputs {
        vec![vec![self.widen()]]
    }
}

impl<T: Number> Results for Tensor<T> {
    fn outputs(&self) -> Outputs {
        vec![self.as_slice().iter().map(|x| x.widen()).collect()]
    }
}

macro_rules! tuples {
    ($(($($part:ident $at:tt),*))*) => {$(
        impl<$($part: Results),*> Results for ($($part,)*) {
            fn outputs(&self) -> Outputs {
                std::iter::empty()$(.chain(self.$at.outputs()))*.collect()
            }
        }
    )*};
}

tuples!(() (A 0, B 1) (A 0, B 1, C 2));

/// An input in its own type.
pub fn tensor<T: Number>(input: &Input) -> Result<Tensor<T>, Error> {
    let mut tensor = Tensor::try_zeros(&input.shape[..])?;
    tensor.as_mut_slice().iter_mut().zip(&input.values).for_each(|(x, &value)| *x = T::of(value));
    Ok(tensor)
}

/// The inputs of a workload: the same random values in -1..1 on every run.
pub fn random_inputs(name: &str, element: &str, shapes: &[&[usize]]) -> Vec<Input> {
    let mut values = random(match (name, element) {
        (_, "bf16") => 8,
        // On a coarse grid every distance is exact in `f32`, so rounding cannot change which one is least.
        ("nearest", _) => 9,
        _ => 24,
    });
    let input = |shape: &&[usize]| Input {
        element: element.to_owned(),
        shape: shape.to_vec(),
        values: values.by_ref().take(shape.iter().product()).collect(),
    };
    shapes.iter().map(input).collect()
}

/// Draws from 2^`bits` evenly spaced values in -1..1, by a linear congruential generator.
pub fn random(bits: u32) -> impl Iterator<Item = f32> {
    let mut state = 1u64;
    std::iter::repeat_with(move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state as i64 >> (64 - bits)) as f32 / (1u32 << (bits - 1)) as f32
    })
}
