//! The operations on single elements that `std` lacks or leaves open, defined as the vectors define them.

/// The difference between the exponent biases of `f32` and `f16`, in an `f32`'s exponent field.
pub(super) const REBIAS: u32 = (127 - 15) << 23;

/// Drops the low `count` bits, rounding to even.
#[inline]
fn shr_to_nearest_even(bits: u32, count: u32) -> u32 {
    (bits + (1 << (count - 1)) - 1 + (bits >> count & 1)) >> count
}

/// Widens the bits of an `f16`.
#[inline]
pub fn f32_from_f16(bits: u16) -> f32 {
    let (sign, size) = (u32::from(bits & 0x8000) << 16, u32::from(bits & 0x7fff));
    let wide = match size {
        ..0x0400 => (size as f32 / (1 << 24) as f32).to_bits(),
        0x0400..0x7c00 => (size << 13) + REBIAS,
        0x7c00 => f32::INFINITY.to_bits(),
        _ => size << 13 | 0x7fc0_0000,
    };
    f32::from_bits(sign | wide)
}

/// The bits of the nearest `f16`, ties to even.
#[inline]
pub fn f16_from_f32(x: f32) -> u16 {
    let (sign, size) = (x.to_bits() >> 16 & 0x8000, x.abs());
    let narrow = if size < 1.0 / (1 << 14) as f32 {
        // Above 0.5, `f32` has the spacing of the subnormal `f16`s.
        (size + 0.5).to_bits() & 0xffff
    } else if size.is_nan() {
        size.to_bits() >> 13 & 0x01ff | 0x7e00
    } else {
        // 65536 comes out as infinity.
        shr_to_nearest_even(size.min(65536.0).to_bits() - REBIAS, 13)
    };
    (sign | narrow) as u16
}

/// Widens the bits of a `bf16`.
#[inline]
pub fn f32_from_bf16(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << 16)
}

/// The bits of the nearest `bf16`, ties to even.
#[inline]
pub fn bf16_from_f32(x: f32) -> u16 {
    (if x.is_nan() { x.to_bits() >> 16 | 0x40 } else { shr_to_nearest_even(x.to_bits(), 16) }) as u16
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

/// The first lane of a mask that is off.
#[cold]
pub fn first_zero(lanes: &[i32]) -> usize {
    lanes.iter().position(|&lane| lane == 0).unwrap_or(0)
}
