//! Four lanes, with the instructions that every AArch64 processor has.

use std::arch::aarch64::*;
// Signed and unsigned lanes have different types here, and these cost nothing.
use std::arch::aarch64::{
    vreinterpretq_s32_u32 as signed32, vreinterpretq_s64_u64 as signed64,
    vreinterpretq_u32_s32 as unsigned32, vreinterpretq_u64_s64 as unsigned64,
};
use std::arch::asm;
use std::mem::transmute;

// The feature is always on, but naming it is what makes the intrinsics safe to call.
macro_rules! define {
    ($($function:item)*) => { $(#[inline] #[target_feature(enable = "neon")] $function)* };
}

vectors!(float32x4_t, float64x2_t, int32x4_t, int64x2_t);

common_operations!();
vector_masks!();
masked_moves_by_lane!();
no_streaming!();
derived_operations!();
shuffles_by_lane! { shuffle_f32: f32; shuffle_f64: f64; }

// `fmin` and `fmax` order the zeros and keep NaN, so the fast extremes are a comparison and a choice.
registerwise! {
    pub splat_f32(; x: f32) -> F32 = vdupq_n_f32(x);
    pub add_f32(a: F32, b: F32) -> F32 = vaddq_f32(a, b);
    pub sub_f32(a: F32, b: F32) -> F32 = vsubq_f32(a, b);
    pub mul_f32(a: F32, b: F32) -> F32 = vmulq_f32(a, b);
    pub div_f32(a: F32, b: F32) -> F32 = vdivq_f32(a, b);
    pub mul_add_f32(a: F32, b: F32, c: F32) -> F32 = vfmaq_f32(c, a, b);
    pub neg_f32(a: F32) -> F32 = vnegq_f32(a);
    pub sqrt_f32(a: F32) -> F32 = vsqrtq_f32(a);
    pub min_fast_f32(a: F32, b: F32) -> F32 = vbslq_f32(vcltq_f32(a, b), a, b);
    pub max_fast_f32(a: F32, b: F32) -> F32 = vbslq_f32(vcgtq_f32(a, b), a, b);
    pub floor_f32(a: F32) -> F32 = vrndmq_f32(a);
    pub ceil_f32(a: F32) -> F32 = vrndpq_f32(a);
    pub trunc_f32(a: F32) -> F32 = vrndq_f32(a);
    pub round_ties_even_f32(a: F32) -> F32 = vrndnq_f32(a);
    pub lt_f32(a: F32, b: F32) -> Mask = signed32(vcltq_f32(a, b));
    pub le_f32(a: F32, b: F32) -> Mask = signed32(vcleq_f32(a, b));
    pub eq_f32(a: F32, b: F32) -> Mask = signed32(vceqq_f32(a, b));
    pub ne_f32(a: F32, b: F32) -> Mask = signed32(vmvnq_u32(vceqq_f32(a, b)));
    pub to_bits_f32(a: F32) -> I32 = vreinterpretq_s32_f32(a);
    pub from_bits_f32(a: I32) -> F32 = vreinterpretq_f32_s32(a);
    blend_f32(mask: I32, a: F32, b: F32) -> F32 = vbslq_f32(unsigned32(mask), a, b);
}

registerwise! {
    pub splat_f64(; x: f64) -> F64 = vdupq_n_f64(x);
    pub add_f64(a: F64, b: F64) -> F64 = vaddq_f64(a, b);
    pub sub_f64(a: F64, b: F64) -> F64 = vsubq_f64(a, b);
    pub mul_f64(a: F64, b: F64) -> F64 = vmulq_f64(a, b);
    pub div_f64(a: F64, b: F64) -> F64 = vdivq_f64(a, b);
    pub mul_add_f64(a: F64, b: F64, c: F64) -> F64 = vfmaq_f64(c, a, b);
    pub neg_f64(a: F64) -> F64 = vnegq_f64(a);
    pub sqrt_f64(a: F64) -> F64 = vsqrtq_f64(a);
    pub min_fast_f64(a: F64, b: F64) -> F64 = vbslq_f64(vcltq_f64(a, b), a, b);
    pub max_fast_f64(a: F64, b: F64) -> F64 = vbslq_f64(vcgtq_f64(a, b), a, b);
    pub floor_f64(a: F64) -> F64 = vrndmq_f64(a);
    pub ceil_f64(a: F64) -> F64 = vrndpq_f64(a);
    pub trunc_f64(a: F64) -> F64 = vrndq_f64(a);
    pub round_ties_even_f64(a: F64) -> F64 = vrndnq_f64(a);
    wide_lt_f64(a: F64, b: F64) -> I64 = signed64(vcltq_f64(a, b));
    wide_le_f64(a: F64, b: F64) -> I64 = signed64(vcleq_f64(a, b));
    wide_eq_f64(a: F64, b: F64) -> I64 = signed64(vceqq_f64(a, b));
    pub to_bits_f64(a: F64) -> I64 = vreinterpretq_s64_f64(a);
    pub from_bits_f64(a: I64) -> F64 = vreinterpretq_f64_s64(a);
    blend_f64(mask: I64, a: F64, b: F64) -> F64 = vbslq_f64(unsigned64(mask), a, b);
}

define! {
    #[cfg(target_feature = "dotprod")]
    fn add_byte_products(mut sum: int32x4_t, a: int32x4_t, b: int32x4_t) -> int32x4_t {
        // SAFETY: the build's target has this instruction, which touches only these registers.
        unsafe {
            std::arch::asm!(
                "sdot {:v}.4s, {:v}.16b, {:v}.16b",
                inout(vreg) sum, in(vreg) a, in(vreg) b,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        sum
    }

    #[cfg(not(target_feature = "dotprod"))]
    fn add_byte_products(sum: int32x4_t, a: int32x4_t, b: int32x4_t) -> int32x4_t {
        let (a, b) = (vreinterpretq_s8_s32(a), vreinterpretq_s8_s32(b));
        let (low, high) = (vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b));
        vaddq_s32(sum, vpaddq_s32(vpaddlq_s16(low), vpaddlq_s16(high)))
    }
}

// A shift by a negative count goes right.
registerwise! {
    pub splat_i32(; x: i32) -> I32 = vdupq_n_s32(x);
    pub add_i32(a: I32, b: I32) -> I32 = vaddq_s32(a, b);
    pub sub_i32(a: I32, b: I32) -> I32 = vsubq_s32(a, b);
    pub mul_i32(a: I32, b: I32) -> I32 = vmulq_s32(a, b);
    pub dot_i32(a: I32, b: I32) -> I32 = {
        let (a, b) = (vreinterpretq_s16_s32(a), vreinterpretq_s16_s32(b));
        vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b))
    };
    pub add_dot_signed_i32(sum: I32, a: I32, b: I32) -> I32 = add_byte_products(sum, a, b);
    pub and_i32(a: I32, b: I32) -> I32 = vandq_s32(a, b);
    pub or_i32(a: I32, b: I32) -> I32 = vorrq_s32(a, b);
    pub xor_i32(a: I32, b: I32) -> I32 = veorq_s32(a, b);
    pub shl_i32(a: I32, b: I32) -> I32 = vshlq_s32(a, vandq_s32(b, vdupq_n_s32(31)));
    pub shr_i32(a: I32, b: I32) -> I32 = vshlq_s32(a, vnegq_s32(vandq_s32(b, vdupq_n_s32(31))));
    pub shr_u32(a: I32, b: I32) -> I32 = signed32(vshlq_u32(unsigned32(a), vnegq_s32(vandq_s32(b, vdupq_n_s32(31)))));
    pub eq_i32(a: I32, b: I32) -> Mask = signed32(vceqq_s32(a, b));
    pub lt_i32(a: I32, b: I32) -> Mask = signed32(vcltq_s32(a, b));
    pub lt_u32(a: I32, b: I32) -> Mask = signed32(vcltq_u32(unsigned32(a), unsigned32(b)));
    pub abs_i32(a: I32) -> I32 = vabsq_s32(a);
    pub min_i32(a: I32, b: I32) -> I32 = vminq_s32(a, b);
    pub max_i32(a: I32, b: I32) -> I32 = vmaxq_s32(a, b);
    pub min_u32(a: I32, b: I32) -> I32 = signed32(vminq_u32(unsigned32(a), unsigned32(b)));
    pub max_u32(a: I32, b: I32) -> I32 = signed32(vmaxq_u32(unsigned32(a), unsigned32(b)));
    pub count_ones_i32(a: I32) -> I32 = vpaddlq_s16(vpaddlq_s8(vcntq_s8(vreinterpretq_s8_s32(a))));
    pub leading_zeros_i32(a: I32) -> I32 = vclzq_s32(a);
    blend_i32(mask: I32, a: I32, b: I32) -> I32 = vbslq_s32(unsigned32(mask), a, b);
}

registerwise! {
    pub splat_i64(; x: i64) -> I64 = vdupq_n_s64(x);
    pub add_i64(a: I64, b: I64) -> I64 = vaddq_s64(a, b);
    pub sub_i64(a: I64, b: I64) -> I64 = vsubq_s64(a, b);
    pub and_i64(a: I64, b: I64) -> I64 = vandq_s64(a, b);
    pub or_i64(a: I64, b: I64) -> I64 = vorrq_s64(a, b);
    pub xor_i64(a: I64, b: I64) -> I64 = veorq_s64(a, b);
    pub shl_i64(a: I64, b: I64) -> I64 = vshlq_s64(a, vandq_s64(b, vdupq_n_s64(63)));
    pub shr_i64(a: I64, b: I64) -> I64 = vshlq_s64(a, vnegq_s64(vandq_s64(b, vdupq_n_s64(63))));
    pub shr_u64(a: I64, b: I64) -> I64 = signed64(vshlq_u64(unsigned64(a), vnegq_s64(vandq_s64(b, vdupq_n_s64(63)))));
    pub abs_i64(a: I64) -> I64 = vabsq_s64(a);
    pub count_ones_i64(a: I64) -> I64 = vpaddlq_s32(count_ones_i32(I32(vreinterpretq_s32_s64(a))).0);
    wide_eq_i64(a: I64, b: I64) -> I64 = signed64(vceqq_s64(a, b));
    wide_lt_i64(a: I64, b: I64) -> I64 = signed64(vcltq_s64(a, b));
    wide_lt_u64(a: I64, b: I64) -> I64 = signed64(vcltq_u64(unsigned64(a), unsigned64(b)));
    blend_i64(mask: I64, a: I64, b: I64) -> I64 = vbslq_s64(unsigned64(mask), a, b);
}

wide_vector_masks!();

define! {
    pub fn shl_by_i32(a: I32, count: u32) -> I32 { shl_i32(a, splat_i32(count as i32)) }
    pub fn shr_by_i32(a: I32, count: u32) -> I32 { shr_i32(a, splat_i32(count as i32)) }
    pub fn shr_by_u32(a: I32, count: u32) -> I32 { shr_u32(a, splat_i32(count as i32)) }
    pub fn shl_by_i64(a: I64, count: u32) -> I64 { shl_i64(a, splat_i64(count.into())) }
    pub fn shr_by_i64(a: I64, count: u32) -> I64 { shr_i64(a, splat_i64(count.into())) }
    pub fn shr_by_u64(a: I64, count: u32) -> I64 { shr_u64(a, splat_i64(count.into())) }

    fn wide_ne_f64(a: F64, b: F64) -> I64 { not_i64(wide_eq_f64(a, b)) }

    /// One bit for each lane, the first lowest.
    fn lane_bits(mask: Mask) -> u32 { vaddvq_s32(and_i32(mask.0, pack_i32([1, 2, 4, 8])).0) as u32 }
}

lanewise! {
    mul_i64(a: i64, b: i64) -> i64 = a.wrapping_mul(b);
    leading_zeros_i64(a: i64) -> u64 = a.leading_zeros().into();
    f32_from_i64(a: i64) -> f32 = a as f32;
    f32_from_u64(a: u64) -> f32 = a as f32;
}

// Conversions to integers saturate, and turn NaN into zero, as `as` does.
registerwise! {
    pub f32_from_i32(a: I32) -> F32 = vcvtq_f32_s32(a);
    pub f32_from_u32(a: I32) -> F32 = vcvtq_f32_u32(unsigned32(a));
    pub f64_from_i64(a: I64) -> F64 = vcvtq_f64_s64(a);
    pub f64_from_u64(a: I64) -> F64 = vcvtq_f64_u64(unsigned64(a));
    pub i32_from_f32(a: F32) -> I32 = vcvtq_s32_f32(a);
    pub u32_from_f32(a: F32) -> I32 = signed32(vcvtq_u32_f32(a));
    pub i64_from_f64(a: F64) -> I64 = vcvtq_s64_f64(a);
    pub u64_from_f64(a: F64) -> I64 = signed64(vcvtq_u64_f64(a));
}

define! {
    pub fn i64_from_i32(a: I32) -> I64 { I64(vmovl_s32(vget_low_s32(a.0)), vmovl_high_s32(a.0)) }
    pub fn i32_from_i64(a: I64) -> I32 { I32(vmovn_high_s64(vmovn_s64(a.0), a.1)) }
    pub fn f64_from_f32(a: F32) -> F64 { F64(vcvt_f64_f32(vget_low_f32(a.0)), vcvt_high_f64_f32(a.0)) }
    pub fn f32_from_f64(a: F64) -> F32 { F32(vcvt_high_f32_f64(vcvt_f32_f64(a.0), a.1)) }
    pub fn f64_from_i32(a: I32) -> F64 { f64_from_i64(i64_from_i32(a)) }
    pub fn f64_from_u32(a: I32) -> F64 { f64_from_u64(i64_from_u32(a)) }
    pub fn i64_from_f32(a: F32) -> I64 { i64_from_f64(f64_from_f32(a)) }
    pub fn u64_from_f32(a: F32) -> I64 { u64_from_f64(f64_from_f32(a)) }
    fn truncate_f64(a: F64) -> I32 { i32_from_i64(i64_from_f64(a)) }

    pub fn i64_from_u32(a: I32) -> I64 {
        let a = unsigned32(a.0);
        I64(signed64(vmovl_u32(vget_low_u32(a))), signed64(vmovl_high_u32(a)))
    }

    pub fn i32_from_f64(a: F64) -> I32 {
        let I64(low, high) = i64_from_f64(a);
        I32(vqmovn_high_s64(vqmovn_s64(low), high))
    }

    pub fn u32_from_f64(a: F64) -> I32 {
        let I64(low, high) = i64_from_f64(a);
        I32(signed32(vqmovun_high_s64(vqmovun_s64(low), high)))
    }

    // The casts between the bits and `float16x4_t` in `std::arch` need an optional feature; the conversions do not.
    pub fn f32_from_f16(a: I32) -> F32 {
        // SAFETY: both types are four lanes of 16 bits, and any bits are valid for either.
        F32(vcvt_f32_f16(unsafe { transmute::<int16x4_t, float16x4_t>(vmovn_s32(a.0)) }))
    }

    pub fn f16_from_f32(a: F32) -> I32 {
        // SAFETY: as for `f32_from_f16`.
        I32(signed32(vmovl_u16(unsafe { transmute::<float16x4_t, uint16x4_t>(vcvt_f16_f32(a.0)) })))
    }
}

/// Loads that widen to `I32`, each written as what it does to an integer that holds the four elements.
macro_rules! narrow_loads {
    ($($name:ident($t:ty as $bits:ident: $whole:ty) = $body:expr;)*) => {
        define! {$(
            pub unsafe fn $name(p: *const $t, offset: i64) -> I32 {
                // SAFETY: the caller vouches for `LANES` elements, which is the size of the integer.
                let $bits = u64::from(unsafe { p.offset(offset as isize).cast::<$whole>().read_unaligned() });
                I32($body)
            }
        )*}
    };
}

narrow_loads! {
    load_u8(u8 as bits: u32) = signed32(vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(bits)))));
    load_i8(i8 as bits: u32) = vmovl_s16(vget_low_s16(vmovl_s8(vcreate_s8(bits))));
    load_u16(u16 as bits: u64) = signed32(vmovl_u16(vcreate_u16(bits)));
    load_i16(i16 as bits: u64) = vmovl_s16(vcreate_s16(bits));
}

define! {
    pub unsafe fn store_u8(p: *mut u8, offset: i64, v: I32) {
        let words = vmovn_s32(v.0);
        let bits = vget_lane_u32::<0>(vreinterpret_u32_s8(vmovn_s16(vcombine_s16(words, words))));
        // SAFETY: the caller vouches for four bytes.
        unsafe { p.offset(offset as isize).cast::<u32>().write_unaligned(bits) }
    }

    pub unsafe fn store_u16(p: *mut u16, offset: i64, v: I32) {
        // SAFETY: the caller vouches for eight bytes.
        unsafe { p.offset(offset as isize).cast::<int16x4_t>().write_unaligned(vmovn_s32(v.0)) }
    }

    #[allow(clippy::not_unsafe_ptr_arg_deref, reason = "the pointer is only a hint")]
    pub fn prefetch(p: *const u8) {
        // SAFETY: the instruction never faults, whatever the address, and changes nothing.
        unsafe { asm!("prfm pldl1keep, [{p}]", p = in(reg) p, options(nostack, readonly, preserves_flags)) }
    }
}

/// A register of `u8`, `i8` or `bool`. A name has a type only where that matters.
pub mod packed {
    use std::arch::aarch64::*;
    use std::arch::aarch64::{vreinterpretq_s8_u8 as signed, vreinterpretq_u8_s8 as unsigned};

    common_byte_operations!(uint8x16_t);

    registerwise! {
        pub splat(; x: u8) -> Narrow = vdupq_n_u8(x);
        pub add(a: Narrow, b: Narrow) -> Narrow = vaddq_u8(a, b);
        pub sub(a: Narrow, b: Narrow) -> Narrow = vsubq_u8(a, b);
        pub mul(a: Narrow, b: Narrow) -> Narrow = vmulq_u8(a, b);
        pub and(a: Narrow, b: Narrow) -> Narrow = vandq_u8(a, b);
        pub or(a: Narrow, b: Narrow) -> Narrow = vorrq_u8(a, b);
        pub xor(a: Narrow, b: Narrow) -> Narrow = veorq_u8(a, b);
        pub eq(a: Narrow, b: Narrow) -> Narrow = vceqq_u8(a, b);
        pub lt_u8(a: Narrow, b: Narrow) -> Narrow = vcltq_u8(a, b);
        pub le_u8(a: Narrow, b: Narrow) -> Narrow = vcleq_u8(a, b);
        pub lt_i8(a: Narrow, b: Narrow) -> Narrow = vcltq_s8(signed(a), signed(b));
        pub select(mask: Narrow, a: Narrow, b: Narrow) -> Narrow = vbslq_u8(mask, a, b);
        pub min_u8(a: Narrow, b: Narrow) -> Narrow = vminq_u8(a, b);
        pub max_u8(a: Narrow, b: Narrow) -> Narrow = vmaxq_u8(a, b);
        pub min_i8(a: Narrow, b: Narrow) -> Narrow = unsigned(vminq_s8(signed(a), signed(b)));
        pub max_i8(a: Narrow, b: Narrow) -> Narrow = unsigned(vmaxq_s8(signed(a), signed(b)));
        pub average(a: Narrow, b: Narrow) -> Narrow = vrhaddq_u8(a, b);
        pub saturating_add_u8(a: Narrow, b: Narrow) -> Narrow = vqaddq_u8(a, b);
        pub saturating_sub_u8(a: Narrow, b: Narrow) -> Narrow = vqsubq_u8(a, b);
        pub saturating_add_i8(a: Narrow, b: Narrow) -> Narrow = unsigned(vqaddq_s8(signed(a), signed(b)));
        pub saturating_sub_i8(a: Narrow, b: Narrow) -> Narrow = unsigned(vqsubq_s8(signed(a), signed(b)));
        pub shl_by(a: Narrow; count: u32) -> Narrow = vshlq_u8(a, vdupq_n_s8(count as i8));
        pub shr_by_u8(a: Narrow; count: u32) -> Narrow = vshlq_u8(a, vdupq_n_s8(-(count as i8)));
        pub shr_by_i8(a: Narrow; count: u32) -> Narrow = unsigned(vshlq_s8(signed(a), vdupq_n_s8(-(count as i8))));
    }
}

/// A register of integers or half floats of up to 16 bits, or of `bool`.
pub mod words {
    use std::arch::aarch64::*;
    use std::arch::aarch64::{
        vreinterpretq_s16_u8 as s, vreinterpretq_u8_s16 as from_s, vreinterpretq_u8_u16 as from_u,
        vreinterpretq_u16_u8 as u,
    };

    common_word_operations!();

    registerwise! {
        pub splat(; x: u16) -> Narrow = from_u(vdupq_n_u16(x));
        pub add(a: Narrow, b: Narrow) -> Narrow = from_u(vaddq_u16(u(a), u(b)));
        pub sub(a: Narrow, b: Narrow) -> Narrow = from_u(vsubq_u16(u(a), u(b)));
        pub mul(a: Narrow, b: Narrow) -> Narrow = from_u(vmulq_u16(u(a), u(b)));
        pub mul_high_u16(a: Narrow, b: Narrow) -> Narrow = {
            let low = vshrn_n_u32::<16>(vmull_u16(vget_low_u16(u(a)), vget_low_u16(u(b))));
            from_u(vshrn_high_n_u32::<16>(low, vmull_high_u16(u(a), u(b))))
        };
        pub mul_high_i16(a: Narrow, b: Narrow) -> Narrow = {
            let low = vshrn_n_s32::<16>(vmull_s16(vget_low_s16(s(a)), vget_low_s16(s(b))));
            from_s(vshrn_high_n_s32::<16>(low, vmull_high_s16(s(a), s(b))))
        };
        pub eq(a: Narrow, b: Narrow) -> Narrow = from_u(vceqq_u16(u(a), u(b)));
        pub lt_i16(a: Narrow, b: Narrow) -> Narrow = from_u(vcltq_s16(s(a), s(b)));
        pub min_i16(a: Narrow, b: Narrow) -> Narrow = from_s(vminq_s16(s(a), s(b)));
        pub max_i16(a: Narrow, b: Narrow) -> Narrow = from_s(vmaxq_s16(s(a), s(b)));
        pub average(a: Narrow, b: Narrow) -> Narrow = from_u(vrhaddq_u16(u(a), u(b)));
        pub saturating_add_u16(a: Narrow, b: Narrow) -> Narrow = from_u(vqaddq_u16(u(a), u(b)));
        pub saturating_sub_u16(a: Narrow, b: Narrow) -> Narrow = from_u(vqsubq_u16(u(a), u(b)));
        pub saturating_add_i16(a: Narrow, b: Narrow) -> Narrow = from_s(vqaddq_s16(s(a), s(b)));
        pub saturating_sub_i16(a: Narrow, b: Narrow) -> Narrow = from_s(vqsubq_s16(s(a), s(b)));
        pub shl_by(a: Narrow; count: u32) -> Narrow = from_u(vshlq_u16(u(a), vdupq_n_s16(count as i16)));
        pub shr_by_u16(a: Narrow; count: u32) -> Narrow = from_u(vshlq_u16(u(a), vdupq_n_s16(-(count as i16))));
        pub shr_by_i16(a: Narrow; count: u32) -> Narrow = from_s(vshlq_s16(s(a), vdupq_n_s16(-(count as i16))));
    }

    define! {
        fn widen(bytes: [u8; LANES]) -> Narrow { Narrow(from_u(vmovl_u8(vcreate_u8(u64::from_le_bytes(bytes))))) }
        fn low_bytes(v: Narrow) -> [u8; LANES] { vget_lane_u64::<0>(vreinterpret_u64_u8(vmovn_u16(u(v.0)))).to_le_bytes() }
    }
}
