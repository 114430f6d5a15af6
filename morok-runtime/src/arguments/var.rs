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

/// Any integer as an `i64`.
///
/// # Panics
///
/// If an `i64` cannot hold it. Generated code calls this while compiling.
pub const fn integer<T: Integer>(value: T) -> u64 {
    let place = &raw const value;
    // SAFETY: only the primitive integers implement the trait, and each is read as the unsigned one of its size.
    let bits = unsafe {
        match size_of::<T>() {
            1 => *place.cast::<u8>() as u128,
            2 => *place.cast::<u16>() as u128,
            4 => *place.cast::<u32>() as u128,
            8 => *place.cast::<u64>() as u128,
            _ => *place.cast::<u128>(),
        }
    };
    let spare = 128 - 8 * size_of::<T>();
    let signed = (bits << spare) as i128 >> spare;
    let fits = if T::IS_SIGNED { signed as i64 as i128 == signed } else { bits <= i64::MAX as u128 };
    assert!(
        fits,
        "this constant does not fit the `i64` that it is read as: give it a type, as with `as usize` or `as u64`"
    );
    if T::IS_SIGNED { signed as u64 } else { bits as u64 }
}

/// A value that no use gives a type, and that was taken for a `T`.
#[inline(always)]
pub fn presumed<T>(value: impl Presumed<T>) -> T {
    value.itself()
}

/// `value as T`, where `T` is not `bool`.
#[inline(always)]
pub fn cast<T: Element>(value: impl Number) -> u64 {
    value.cast(T::ELEM)
}

/// The type of a constant that is used as an integer.
#[diagnostic::on_unimplemented(
    message = "this constant is used as an integer, but is a `{Self}`",
    note = "if no use says which type it has, write that: `let c: {Self} = …;`"
)]
pub trait Integer: Sealed + Copy {
    /// Whether it can be negative.
    const IS_SIGNED: bool;
}

/// The type `T` itself.
#[diagnostic::on_unimplemented(
    message = "the kernel cannot tell that this constant has the type `{Self}`, and would compute with it as `{T}`",
    label = "this needs a type",
    note = "write it, as in `let c: {Self} = …;`, or convert the constant with `as`"
)]
pub trait Presumed<T>: Sealed {
    /// The same value.
    fn itself(self) -> T;
}

#[diagnostic::do_not_recommend]
impl<T: Sealed> Presumed<T> for T {
    #[inline(always)]
    fn itself(self) -> T {
        self
    }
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
/// #[derive(Clone, Copy)]
/// struct Own;
/// impl morok_runtime::support::var::Integer for Own {
///     const IS_SIGNED: bool = false;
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
            const IS_SIGNED: bool = <$type>::MIN != 0;
        }

        impl Number for $type {
            #[inline(always)]
            fn cast(self, elem: Elem) -> u64 {
                match elem {
                    Elem::F32 => exact(self as f32),
                    Elem::F64 => exact(self as f64),
                    Elem::F16 | Elem::Bf16 => match (i64::try_from(self), u64::try_from(self)) {
                        (Ok(value), _) => Scalar::int(Elem::I64, value.into()).cast(elem).bits,
                        (_, Ok(value)) => Scalar::int(Elem::U64, value.into()).cast(elem).bits,
                        _ => (self as f64).cast(elem),
                    },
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
            _ => Scalar::float(elem, self).bits,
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
