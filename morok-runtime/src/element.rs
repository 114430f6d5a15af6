//! The types that a tensor can hold.

use std::fmt::{Debug, Display};

use half::{bf16, f16};
use morok_core::scalar::Elem;

/// A type that a tensor can hold: `bool`, the integers of 8 to 64 bits, [`f16`](struct@f16), [`bf16`],
/// `f32` or `f64`.
///
/// The trait is sealed.
///
/// ```
/// fn filled<T: morok::Element>(value: T) -> morok::Tensor<T> {
///     morok::Tensor::full([2], value)
/// }
///
/// assert_eq!(filled(morok::bf16::ONE).shape(), filled(true).shape());
/// ```
#[diagnostic::on_unimplemented(
    message = "a tensor cannot hold `{Self}`",
    note = "the element types are `bool`, `u8` to `u64`, `i8` to `i64`, `f16`, `bf16`, `f32` and `f64`"
)]
pub trait Element: Bits + Copy + Debug + Default + Display + PartialOrd + Send + Sync + 'static {}

/// How the compiler sees an element. Each of these types has no padding and is valid when zeroed, and all
/// but `bool` are valid for any bits.
pub trait Bits: Sized {
    /// The compiler's name for the type.
    #[doc(hidden)]
    const ELEM: Elem;

    /// The value as a variable of a call: sign-extended if a signed integer, else zero-extended.
    #[doc(hidden)]
    fn to_var(self) -> u64;

    /// The value that a variable holds.
    #[doc(hidden)]
    fn from_var(bits: u64) -> Self;
}

macro_rules! element {
    ($($type:ty: $elem:ident),* => |$value:ident| $to_var:expr, |$bits:ident| $from_var:expr) => {$(
        impl Element for $type {}

        impl Bits for $type {
            const ELEM: Elem = Elem::$elem;

            #[inline(always)]
            fn to_var(self) -> u64 {
                let $value = self;
                $to_var
            }

            #[inline(always)]
            fn from_var($bits: u64) -> Self {
                $from_var
            }
        }
    )*};
}

element!(bool: Bool => |value| value as u64, |bits| bits != 0);
element!(u8: U8, u16: U16, u32: U32, u64: U64 => |value| value as u64, |bits| bits as Self);
element!(i8: I8, i16: I16, i32: I32, i64: I64 => |value| value as u64, |bits| bits as Self);
element!(f16: F16, bf16: Bf16, f32: F32 => |value| value.to_bits() as u64, |bits| Self::from_bits(bits as _));
element!(f64: F64 => |value| value.to_bits(), |bits| Self::from_bits(bits));
