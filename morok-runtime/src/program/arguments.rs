//! The arguments of a function that is called by its name.

use std::fmt;

use morok_core::scalar::Elem;

use super::for_tuples;
use crate::arguments::{Operand, var};
use crate::{Cpu, Element, Input, Output, Tensor, View, ViewMut};

/// One argument of [`Program::call`](super::Program::call).
///
/// It is made `from` a scalar, a `usize`, or a reference to a tensor, view, slice, vector or array.
///
/// ```
/// # mod morok { pub use morok_runtime::{*, program as jit}; }
/// use morok::jit::{Argument, Program};
///
/// let program = Program::parse("fn scale<N>(x: &mut Tensor<f32, N>, by: f32) { *x *= by; }")?;
/// let mut x = [1.0f32, 2.0];
/// program.call::<()>("scale", vec![Argument::output(&mut x), Argument::from(3.0f32)])?;
/// assert_eq!(x, [3.0, 6.0]);
/// # Ok::<(), morok::Error>(())
/// ```
pub struct Argument<'a> {
    pub(super) kind: Kind,
    /// A tensor's elements.
    pub(super) operand: Option<Operand<'a>>,
    /// A scalar's value.
    pub(super) bits: u64,
}

/// The type of an argument or a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Tensor { elem: Elem, mutable: bool },
    Scalar(Elem),
    Usize,
}

impl Kind {
    pub(super) fn serves_as(self, parameter: Self) -> bool {
        self == parameter
            || matches!(self, Self::Tensor { elem, .. } if parameter == Self::Tensor { elem, mutable: false })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tensor { elem, mutable } => {
                write!(f, "&{}Tensor<{elem}>", if *mutable { "mut " } else { "" })
            }
            Self::Scalar(elem) => write!(f, "{elem}"),
            Self::Usize => f.write_str("usize"),
        }
    }
}

impl fmt::Debug for Argument<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Argument({})", self.kind)
    }
}

impl<'a> Argument<'a> {
    /// Any [`Input`] on the CPU, for a parameter `&Tensor<T, …>`.
    pub fn input<T: Element>(tensor: &'a (impl Input<T, Device = Cpu> + ?Sized)) -> Self {
        Self {
            kind: Kind::Tensor { elem: T::ELEM, mutable: false },
            operand: Some(tensor.operand()),
            bits: 0,
        }
    }

    /// Any [`Output`] on the CPU, for a parameter `&mut Tensor<T, …>`.
    pub fn output<T: Element>(tensor: &'a mut (impl Output<T, Device = Cpu> + ?Sized)) -> Self {
        Self {
            kind: Kind::Tensor { elem: T::ELEM, mutable: true },
            operand: Some(tensor.operand_mut()),
            bits: 0,
        }
    }
}

macro_rules! scalars {
    ($($type:ty),*) => {$(
        impl From<$type> for Argument<'_> {
            fn from(value: $type) -> Self {
                Self { kind: Kind::Scalar(elem_of::<$type>()), operand: None, bits: var::exact(value) }
            }
        }
    )*};
}

scalars!(bool, u8, u16, u32, u64, i8, i16, i32, i64, half::f16, half::bf16, f32, f64);

fn elem_of<T: Element>() -> Elem {
    T::ELEM
}

impl From<usize> for Argument<'_> {
    fn from(value: usize) -> Self {
        Self { kind: Kind::Usize, operand: None, bits: var::size(value) }
    }
}

macro_rules! tensors {
    ($($make:ident [$($generics:tt)*] $type:ty;)*) => {$(
        impl<'a, T: Element, $($generics)*> From<$type> for Argument<'a> {
            fn from(tensor: $type) -> Self {
                Self::$make::<T>(tensor)
            }
        }
    )*};
}

tensors! {
    input [] &'a Tensor<T>;
    input [] &'a View<'_, T>;
    input [] &'a ViewMut<'_, T>;
    input [] &'a [T];
    input [] &'a Vec<T>;
    input [const N: usize] &'a [T; N];
    output [] &'a mut Tensor<T>;
    output [] &'a mut ViewMut<'_, T>;
    output [] &'a mut [T];
    output [] &'a mut Vec<T>;
    output [const N: usize] &'a mut [T; N];
}

/// All the arguments of a call: a tuple of up to 12 values that each make an [`Argument`], or a `Vec<Argument>`.
///
/// The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of arguments",
    note = "pass a tuple of scalars and references to tensors; write one argument as `(&x,)`"
)]
pub trait Arguments<'a>: List<'a> {}

impl<'a, L: List<'a>> Arguments<'a> for L {}

/// The hidden side of [`Arguments`].
pub trait List<'a> {
    #[doc(hidden)]
    fn list(self) -> Vec<Argument<'a>>;
}

impl<'a> List<'a> for Vec<Argument<'a>> {
    fn list(self) -> Self {
        self
    }
}

macro_rules! tuple {
    ($($type:ident $value:ident,)*) => {
        impl<'a, $($type: Into<Argument<'a>>),*> List<'a> for ($($type,)*) {
            fn list(self) -> Vec<Argument<'a>> {
                let ($($value,)*) = self;
                vec![$($value.into()),*]
            }
        }
    };
}

for_tuples!(tuple);
