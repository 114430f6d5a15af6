//! The operations on single elements that `std` lacks or leaves open, defined as the vectors define them.

use half::{bf16, f16};

/// Widens the bits of an `f16`.
#[inline]
pub fn f32_from_f16(bits: u16) -> f32 {
    // The `const` forms inline; the others look for F16C on every call.
    f16::from_bits(bits).to_f32_const()
}

/// The bits of the nearest `f16`, ties to even.
#[inline]
pub fn f16_from_f32(x: f32) -> u16 {
    f16::from_f32_const(x).to_bits()
}

/// Widens the bits of a `bf16`.
#[inline]
pub fn f32_from_bf16(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << 16)
}

/// The bits of the nearest `bf16`, ties to even.
#[inline]
pub fn bf16_from_f32(x: f32) -> u16 {
    bf16::from_f32_const(x).to_bits()
}

macro_rules! extremes {
    ($($name:ident($a:ident, $b:ident: $t:ty) takes b if $condition:expr;)*) => {$(
        #[doc = concat!("`b` if `", stringify!($condition), "`, else `a`.")]
        #[inline]
        pub fn $name($a: $t, $b: $t) -> $t {
            if $condition { $b } else { $a }
        }
    )*};
}

extremes! {
    min_f32(a, b: f32) takes b if b < a || a.is_nan();
    min_f64(a, b: f64) takes b if b < a || a.is_nan();
    max_f32(a, b: f32) takes b if b > a || a.is_nan();
    max_f64(a, b: f64) takes b if b > a || a.is_nan();
    minimum_f32(a, b: f32) takes b if b < a || b.is_nan();
    minimum_f64(a, b: f64) takes b if b < a || b.is_nan();
    maximum_f32(a, b: f32) takes b if b > a || b.is_nan();
    maximum_f64(a, b: f64) takes b if b > a || b.is_nan();
}

macro_rules! divisions {
    ($($t:ty: $div:ident, $rem:ident;)*) => {$(
        /// The wrapping quotient, or 0 if `b` is.
        #[inline]
        pub fn $div(a: $t, b: $t) -> $t {
            if b == 0 { 0 } else { a.wrapping_div(b) }
        }

        /// The wrapping remainder, or 0 if `b` is.
        #[inline]
        pub fn $rem(a: $t, b: $t) -> $t {
            if b == 0 { 0 } else { a.wrapping_rem(b) }
        }
    )*};
}

divisions! {
    i32: div_i32, rem_i32;
    u32: div_u32, rem_u32;
    i64: div_i64, rem_i64;
    u64: div_u64, rem_u64;
}
