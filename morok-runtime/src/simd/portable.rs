//! Vectors as plain arrays, for any processor. LLVM turns most of them back into vector instructions.

/// The number of lanes in every vector.
pub const LANES: usize = 4;

/// A vector of `f32`.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct F32([f32; LANES]);

/// A vector of `f64`.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct F64([f64; LANES]);

/// A vector of integers of up to 32 bits.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct I32([i32; LANES]);

/// A vector of 64-bit integers.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct I64([i64; LANES]);

macro_rules! define {
    ($($function:item)*) => { $(#[inline] $function)* };
}

common_operations!();
baseline_operations!();
no_streaming!();

macro_rules! narrow_loads {
    ($($name:ident: $t:ty;)*) => {
        define! {$(
            pub unsafe fn $name(p: *const $t, offset: i64) -> I32 {
                // SAFETY: the caller vouches for `LANES` elements.
                let elements = unsafe { p.offset(offset as isize).cast::<[$t; LANES]>().read_unaligned() };
                I32(elements.map(i32::from))
            }
        )*}
    };
}

narrow_loads! {
    load_u8: u8;
    load_i8: i8;
    load_u16: u16;
    load_i16: i16;
}

define! {
    pub unsafe fn store_u8(p: *mut u8, offset: i64, v: I32) {
        // SAFETY: the caller vouches for `LANES` elements.
        unsafe { p.offset(offset as isize).cast::<[u8; LANES]>().write_unaligned(v.0.map(|x| x as u8)) }
    }

    pub unsafe fn store_u16(p: *mut u16, offset: i64, v: I32) {
        // SAFETY: the caller vouches for `LANES` elements.
        unsafe { p.offset(offset as isize).cast::<[u16; LANES]>().write_unaligned(v.0.map(|x| x as u16)) }
    }

    pub fn prefetch(_: *const u8) {}

    pub fn splat_f32(x: f32) -> F32 { F32([x; LANES]) }
    pub fn splat_f64(x: f64) -> F64 { F64([x; LANES]) }
    pub fn splat_i32(x: i32) -> I32 { I32([x; LANES]) }
    pub fn splat_i64(x: i64) -> I64 { I64([x; LANES]) }

    /// One bit for each lane, the first lowest.
    fn lane_bits(Mask(I32([a, b, c, d])): Mask) -> u32 { (a & 1 | b & 2 | c & 4 | d & 8) as u32 }
}

// A mask is read as the integers it is made of, which keeps it in a vector register.
macro_rules! selects {
    ($($name:ident: $vector:ident;)*) => {
        define! {$(
            pub fn $name(Mask(I32(mask)): Mask, a: $vector, b: $vector) -> $vector {
                $vector(std::array::from_fn(|lane| if mask[lane] < 0 { a.0[lane] } else { b.0[lane] }))
            }
        )*}
    };
}

selects! {
    select_f32: F32;
    select_f64: F64;
    select_i32: I32;
    select_i64: I64;
}

lanewise! {
    add_f32(a: f32, b: f32) -> f32 = a + b;
    sub_f32(a: f32, b: f32) -> f32 = a - b;
    mul_f32(a: f32, b: f32) -> f32 = a * b;
    div_f32(a: f32, b: f32) -> f32 = a / b;
    neg_f32(a: f32) -> f32 = -a;
    abs_f32(a: f32) -> f32 = a.abs();
    sqrt_f32(a: f32) -> f32 = a.sqrt();
    floor_f32(a: f32) -> f32 = a.floor();
    ceil_f32(a: f32) -> f32 = a.ceil();
    trunc_f32(a: f32) -> f32 = a.trunc();
    round_ties_even_f32(a: f32) -> f32 = a.round_ties_even();
    copysign_f32(a: f32, b: f32) -> f32 = a.copysign(b);
    min_f32(a: f32, b: f32) -> f32 = scalar::min_f32(a, b);
    max_f32(a: f32, b: f32) -> f32 = scalar::max_f32(a, b);
    minimum_f32(a: f32, b: f32) -> f32 = scalar::minimum_f32(a, b);
    maximum_f32(a: f32, b: f32) -> f32 = scalar::maximum_f32(a, b);
    min_fast_f32(a: f32, b: f32) -> f32 = if a < b { a } else { b };
    max_fast_f32(a: f32, b: f32) -> f32 = if a > b { a } else { b };
    lt_f32(a: f32, b: f32) -> bool = a < b;
    le_f32(a: f32, b: f32) -> bool = a <= b;
    eq_f32(a: f32, b: f32) -> bool = a == b;
    ne_f32(a: f32, b: f32) -> bool = a != b;
    to_bits_f32(a: f32) -> u32 = a.to_bits();
    from_bits_f32(a: u32) -> f32 = f32::from_bits(a);
}

lanewise! {
    add_f64(a: f64, b: f64) -> f64 = a + b;
    sub_f64(a: f64, b: f64) -> f64 = a - b;
    mul_f64(a: f64, b: f64) -> f64 = a * b;
    div_f64(a: f64, b: f64) -> f64 = a / b;
    neg_f64(a: f64) -> f64 = -a;
    abs_f64(a: f64) -> f64 = a.abs();
    sqrt_f64(a: f64) -> f64 = a.sqrt();
    floor_f64(a: f64) -> f64 = a.floor();
    ceil_f64(a: f64) -> f64 = a.ceil();
    trunc_f64(a: f64) -> f64 = a.trunc();
    round_ties_even_f64(a: f64) -> f64 = a.round_ties_even();
    copysign_f64(a: f64, b: f64) -> f64 = a.copysign(b);
    min_f64(a: f64, b: f64) -> f64 = scalar::min_f64(a, b);
    max_f64(a: f64, b: f64) -> f64 = scalar::max_f64(a, b);
    minimum_f64(a: f64, b: f64) -> f64 = scalar::minimum_f64(a, b);
    maximum_f64(a: f64, b: f64) -> f64 = scalar::maximum_f64(a, b);
    min_fast_f64(a: f64, b: f64) -> f64 = if a < b { a } else { b };
    max_fast_f64(a: f64, b: f64) -> f64 = if a > b { a } else { b };
    lt_f64(a: f64, b: f64) -> bool = a < b;
    le_f64(a: f64, b: f64) -> bool = a <= b;
    eq_f64(a: f64, b: f64) -> bool = a == b;
    ne_f64(a: f64, b: f64) -> bool = a != b;
    to_bits_f64(a: f64) -> u64 = a.to_bits();
    from_bits_f64(a: u64) -> f64 = f64::from_bits(a);
}

lanewise! {
    add_i32(a: i32, b: i32) -> i32 = a.wrapping_add(b);
    sub_i32(a: i32, b: i32) -> i32 = a.wrapping_sub(b);
    mul_i32(a: i32, b: i32) -> i32 = a.wrapping_mul(b);
    abs_i32(a: i32) -> i32 = a.wrapping_abs();
    and_i32(a: i32, b: i32) -> i32 = a & b;
    or_i32(a: i32, b: i32) -> i32 = a | b;
    xor_i32(a: i32, b: i32) -> i32 = a ^ b;
    count_ones_i32(a: i32) -> u32 = a.count_ones();
    leading_zeros_i32(a: i32) -> u32 = a.leading_zeros();
    eq_i32(a: i32, b: i32) -> bool = a == b;
    shl_i32(a: i32, b: i32) -> i32 = a.wrapping_shl(b as u32);
    shl_by_i32(a: i32; count) -> i32 = a.wrapping_shl(count);
    shr_i32(a: i32, b: i32) -> i32 = a.wrapping_shr(b as u32);
    shr_by_i32(a: i32; count) -> i32 = a.wrapping_shr(count);
    lt_i32(a: i32, b: i32) -> bool = a < b;
    min_i32(a: i32, b: i32) -> i32 = a.min(b);
    max_i32(a: i32, b: i32) -> i32 = a.max(b);
    div_i32(a: i32, b: i32) -> i32 = scalar::div_i32(a, b);
    rem_i32(a: i32, b: i32) -> i32 = scalar::rem_i32(a, b);
    shr_u32(a: u32, b: u32) -> u32 = a.wrapping_shr(b);
    shr_by_u32(a: u32; count) -> u32 = a.wrapping_shr(count);
    lt_u32(a: u32, b: u32) -> bool = a < b;
    min_u32(a: u32, b: u32) -> u32 = a.min(b);
    max_u32(a: u32, b: u32) -> u32 = a.max(b);
    div_u32(a: u32, b: u32) -> u32 = scalar::div_u32(a, b);
    rem_u32(a: u32, b: u32) -> u32 = scalar::rem_u32(a, b);
}

lanewise! {
    add_i64(a: i64, b: i64) -> i64 = a.wrapping_add(b);
    sub_i64(a: i64, b: i64) -> i64 = a.wrapping_sub(b);
    mul_i64(a: i64, b: i64) -> i64 = a.wrapping_mul(b);
    abs_i64(a: i64) -> i64 = a.wrapping_abs();
    and_i64(a: i64, b: i64) -> i64 = a & b;
    or_i64(a: i64, b: i64) -> i64 = a | b;
    xor_i64(a: i64, b: i64) -> i64 = a ^ b;
    count_ones_i64(a: i64) -> u64 = a.count_ones().into();
    leading_zeros_i64(a: i64) -> u64 = a.leading_zeros().into();
    eq_i64(a: i64, b: i64) -> bool = a == b;
    shl_i64(a: i64, b: i64) -> i64 = a.wrapping_shl(b as u32);
    shl_by_i64(a: i64; count) -> i64 = a.wrapping_shl(count);
    shr_i64(a: i64, b: i64) -> i64 = a.wrapping_shr(b as u32);
    shr_by_i64(a: i64; count) -> i64 = a.wrapping_shr(count);
    lt_i64(a: i64, b: i64) -> bool = a < b;
    min_i64(a: i64, b: i64) -> i64 = a.min(b);
    max_i64(a: i64, b: i64) -> i64 = a.max(b);
    shr_u64(a: u64, b: u64) -> u64 = a.wrapping_shr(b as u32);
    shr_by_u64(a: u64; count) -> u64 = a.wrapping_shr(count);
    lt_u64(a: u64, b: u64) -> bool = a < b;
    min_u64(a: u64, b: u64) -> u64 = a.min(b);
    max_u64(a: u64, b: u64) -> u64 = a.max(b);
}

macro_rules! casts {
    ($($name:ident: $from:ident as $to:ident;)*) => {
        lanewise! { $($name(a: $from) -> $to = a as $to;)* }
    };
}

casts! {
    i32_from_i64: i64 as i32;
    i64_from_i32: i32 as i64;
    i64_from_u32: u32 as i64;
    f32_from_f64: f64 as f32;
    f64_from_f32: f32 as f64;
    f32_from_i32: i32 as f32;
    f32_from_u32: u32 as f32;
    f32_from_i64: i64 as f32;
    f32_from_u64: u64 as f32;
    f64_from_i32: i32 as f64;
    f64_from_u32: u32 as f64;
    f64_from_i64: i64 as f64;
    f64_from_u64: u64 as f64;
    i32_from_f32: f32 as i32;
    u32_from_f32: f32 as u32;
    i64_from_f32: f32 as i64;
    u64_from_f32: f32 as u64;
    i32_from_f64: f64 as i32;
    u32_from_f64: f64 as u32;
    i64_from_f64: f64 as i64;
    u64_from_f64: f64 as u64;
}

lanewise! {
    f32_from_f16(a: u16) -> f32 = scalar::f32_from_f16(a);
    f16_from_f32(a: f32) -> u16 = scalar::f16_from_f32(a);
}
