//! Scalar arguments and Rust constants, as the variables of a call.

use half::{bf16, f16};
use morok_core::scalar::{Elem, Scalar};

use crate::Element;
use sealed::Sealed;

/// A value that has the variable's type.
#[inline(always)]
pub fn exact<T: Element>(value: T) -> u64 {
    value.to_var()
}

/// A size or an index. The call checks that it fits an `i64`.
#[inline(always)]
pub fn size(value: usize) -> u64 {
    value as u64
}

/// Any integer as an `i64`. It saturates, so that a value out of range stays out of bounds.
#[inline(always)]
pub fn integer(value: impl Integer) -> u64 {
    value.saturate() as u64
}

/// `value as T`, where `T` is neither `bool` nor a half-precision type.
#[inline(always)]
pub fn cast<T: Element>(value: impl Number) -> u64 {
    value.cast(T::ELEM)
}

/// The type of a constant that is used as an integer.
#[diagnostic::on_unimplemented(message = "this constant is used as an integer, but is a `{Self}`")]
pub trait Integer: Sealed {
    /// The nearest `i64`.
    fn saturate(self) -> i64;
}

/// The type of a constant under `as`.
#[diagnostic::on_unimplemented(message = "`as` needs a number or a `bool`, but this constant is a `{Self}`")]
pub trait Number: Sealed {
    /// The variable for `self as elem`.
    fn cast(self, elem: Elem) -> u64;
}

/// Generated code trusts a variable to hold a value of its type, so no other crate may implement those traits:
///
/// ```compile_fail,E0277
/// struct Own;
/// impl morok_runtime::support::var::Integer for Own {
///     fn saturate(self) -> i64 { 0 }
/// }
/// ```
///
/// ```compile_fail,E0277
/// struct Own;
/// impl morok_runtime::support::var::Number for Own {
///     fn cast(self, _: morok_core::scalar::Elem) -> u64 { 2 }
/// }
/// ```
mod sealed {
    pub trait Sealed {}
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Sealed for $type {}

        impl Integer for $type {
            #[inline(always)]
            fn saturate(self) -> i64 {
                i64::try_from(self).unwrap_or(if self > 0 { i64::MAX } else { i64::MIN })
            }
        }

        impl Number for $type {
            #[inline(always)]
            fn cast(self, elem: Elem) -> u64 {
                match elem {
                    Elem::F32 => exact(self as f32),
                    Elem::F64 => exact(self as f64),
                    _ => Scalar::int(elem, self as i128).bits,
                }
            }
        }
    )*};
}

integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

impl Sealed for f64 {}

impl Number for f64 {
    #[inline(always)]
    fn cast(self, elem: Elem) -> u64 {
        match elem {
            Elem::F32 => exact(self as f32),
            Elem::F64 => exact(self),
            _ => (self as i128).clamp(elem.int_range().0, elem.int_range().1).cast(elem),
        }
    }
}

/// Implements [`Number`] through a type that holds every value.
macro_rules! widened {
    ($($type:ty => $wide:ty),*) => {$(
        impl Sealed for $type {}

        impl Number for $type {
            #[inline(always)]
            fn cast(self, elem: Elem) -> u64 {
                <$wide>::from(self).cast(elem)
            }
        }
    )*};
}

widened!(bool => u8, f16 => f64, bf16 => f64, f32 => f64);
