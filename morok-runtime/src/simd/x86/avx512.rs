//! Sixteen lanes, with the parts of AVX-512 that x86-64-v4 has: F, BW, CD, DQ and VL.

use std::arch::asm;
use std::arch::x86_64::*;

use super::convert::two_to;
use super::{TO_NEAREST, TOWARDS_ZERO};

macro_rules! define {
    ($($function:item)*) => {
        $(#[inline] #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl")] $function)*
    };
}

vectors!(__m512, __m512d, __m512i, __m512i);

/// A vector of `bool`: a bit for each lane, the first lowest.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Mask(__mmask16);

/// The masks for the two registers of a vector of 64-bit lanes.
#[derive(Clone, Copy)]
struct Halves(__mmask8, __mmask8);

#[inline]
#[target_feature(enable = "avx512f,avx512vnni")]
pub fn add_dot_mixed_i32(sum: I32, a: I32, b: I32) -> I32 {
    I32(_mm512_dpbusd_epi32(sum.0, a.0, b.0))
}

common_operations!();
derived_operations!();
bit_operations!();
cache_operations!();
packed_bytes! {
    __m512i, splat: _mm512_set1_epi8, add: _mm512_add_epi8, sub: _mm512_sub_epi8, and: _mm512_and_si512,
    or: _mm512_or_si512, xor: _mm512_xor_si512, eq: super::equal_bytes, gt: super::greater_bytes,
    min: _mm512_min_epu8, max: _mm512_max_epu8,
    average: _mm512_avg_epu8,
    saturating: [_mm512_adds_epu8, _mm512_subs_epu8, _mm512_adds_epi8, _mm512_subs_epi8],
    words: [_mm512_set1_epi16, _mm512_mullo_epi16, _mm512_sll_epi16, _mm512_srl_epi16],
}
packed_words! {
    splat: _mm512_set1_epi16, add: _mm512_add_epi16, sub: _mm512_sub_epi16,
    mul: [_mm512_mullo_epi16, _mm512_mulhi_epu16, _mm512_mulhi_epi16], eq: super::equal_words, gt: super::greater_words,
    min: _mm512_min_epi16, max: _mm512_max_epi16, average: _mm512_avg_epu16,
    saturating: [_mm512_adds_epu16, _mm512_subs_epu16, _mm512_adds_epi16, _mm512_subs_epi16],
    shifts: [_mm512_sll_epi16, _mm512_srl_epi16, _mm512_sra_epi16],
    half: __m256i, widen: |a| _mm512_cvtepu8_epi16(a), narrow: |a| _mm512_cvtepi16_epi8(a),
}

const DOWN: i32 = _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC;
const UP: i32 = _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC;

define! {
    pub fn splat_bool(x: bool) -> Mask { Mask(u16::from(x).wrapping_neg()) }
    pub fn select_bool(mask: Mask, a: Mask, b: Mask) -> Mask { Mask(mask.0 & a.0 | !mask.0 & b.0) }
    pub fn and_bool(a: Mask, b: Mask) -> Mask { Mask(a.0 & b.0) }
    pub fn or_bool(a: Mask, b: Mask) -> Mask { Mask(a.0 | b.0) }
    pub fn xor_bool(a: Mask, b: Mask) -> Mask { Mask(a.0 ^ b.0) }
    pub fn not_bool(a: Mask) -> Mask { Mask(!a.0) }
    pub fn any_bool(a: Mask) -> bool { a.0 != 0 }
    pub fn i32_from_bool(a: Mask) -> I32 { I32(_mm512_maskz_set1_epi32(a.0, 1)) }
    pub fn pack_bool(lanes: [bool; LANES]) -> Mask { ne_i32(pack_i32(lanes.map(i32::from)), splat_i32(0)) }
    pub fn unpack_bool(v: Mask) -> [bool; LANES] { std::array::from_fn(|lane| v.0 >> lane & 1 == 1) }

    pub fn lt_f32(a: F32, b: F32) -> Mask { Mask(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(a.0, b.0)) }
    pub fn le_f32(a: F32, b: F32) -> Mask { Mask(_mm512_cmp_ps_mask::<_CMP_LE_OQ>(a.0, b.0)) }
    pub fn eq_f32(a: F32, b: F32) -> Mask { Mask(_mm512_cmp_ps_mask::<_CMP_EQ_OQ>(a.0, b.0)) }
    pub fn ne_f32(a: F32, b: F32) -> Mask { Mask(_mm512_cmp_ps_mask::<_CMP_NEQ_UQ>(a.0, b.0)) }
    pub fn eq_i32(a: I32, b: I32) -> Mask { Mask(_mm512_cmpeq_epi32_mask(a.0, b.0)) }
    pub fn lt_i32(a: I32, b: I32) -> Mask { Mask(_mm512_cmplt_epi32_mask(a.0, b.0)) }
    pub fn lt_u32(a: I32, b: I32) -> Mask { Mask(_mm512_cmplt_epu32_mask(a.0, b.0)) }

    fn narrow(wide: Halves) -> Mask { Mask(u16::from(wide.0) | u16::from(wide.1) << 8) }
    fn widen(mask: Mask) -> Halves { Halves(mask.0 as u8, (mask.0 >> 8) as u8) }

    fn blend_f32(mask: __mmask16, a: F32, b: F32) -> F32 { F32(_mm512_mask_blend_ps(mask, b.0, a.0)) }
    fn blend_i32(mask: __mmask16, a: I32, b: I32) -> I32 { I32(_mm512_mask_blend_epi32(mask, b.0, a.0)) }

    fn equal_bytes(a: __m512i, b: __m512i) -> __m512i { _mm512_movm_epi8(_mm512_cmpeq_epi8_mask(a, b)) }
    fn equal_words(a: __m512i, b: __m512i) -> __m512i { _mm512_movm_epi16(_mm512_cmpeq_epi16_mask(a, b)) }
    fn greater_words(a: __m512i, b: __m512i) -> __m512i { _mm512_movm_epi16(_mm512_cmpgt_epi16_mask(a, b)) }
    fn greater_bytes(a: __m512i, b: __m512i) -> __m512i { _mm512_movm_epi8(_mm512_cmpgt_epi8_mask(a, b)) }
}

registerwise! {
    pub splat_f32(; x: f32) -> F32 = _mm512_set1_ps(x);
    pub add_f32(a: F32, b: F32) -> F32 = _mm512_add_ps(a, b);
    pub sub_f32(a: F32, b: F32) -> F32 = _mm512_sub_ps(a, b);
    pub mul_f32(a: F32, b: F32) -> F32 = _mm512_mul_ps(a, b);
    pub div_f32(a: F32, b: F32) -> F32 = _mm512_div_ps(a, b);
    pub mul_add_f32(a: F32, b: F32, c: F32) -> F32 = _mm512_fmadd_ps(a, b, c);
    pub neg_f32(a: F32) -> F32 = _mm512_xor_ps(a, _mm512_set1_ps(-0.0));
    pub sqrt_f32(a: F32) -> F32 = _mm512_sqrt_ps(a);
    pub min_fast_f32(a: F32, b: F32) -> F32 = _mm512_min_ps(a, b);
    pub max_fast_f32(a: F32, b: F32) -> F32 = _mm512_max_ps(a, b);
    pub floor_f32(a: F32) -> F32 = _mm512_roundscale_ps::<DOWN>(a);
    pub ceil_f32(a: F32) -> F32 = _mm512_roundscale_ps::<UP>(a);
    pub trunc_f32(a: F32) -> F32 = _mm512_roundscale_ps::<TOWARDS_ZERO>(a);
    pub round_ties_even_f32(a: F32) -> F32 = _mm512_roundscale_ps::<TO_NEAREST>(a);
    pub to_bits_f32(a: F32) -> I32 = _mm512_castps_si512(a);
    pub from_bits_f32(a: I32) -> F32 = _mm512_castsi512_ps(a);
}

registerwise! {
    pub splat_f64(; x: f64) -> F64 = _mm512_set1_pd(x);
    pub add_f64(a: F64, b: F64) -> F64 = _mm512_add_pd(a, b);
    pub sub_f64(a: F64, b: F64) -> F64 = _mm512_sub_pd(a, b);
    pub mul_f64(a: F64, b: F64) -> F64 = _mm512_mul_pd(a, b);
    pub div_f64(a: F64, b: F64) -> F64 = _mm512_div_pd(a, b);
    pub mul_add_f64(a: F64, b: F64, c: F64) -> F64 = _mm512_fmadd_pd(a, b, c);
    pub neg_f64(a: F64) -> F64 = _mm512_xor_pd(a, _mm512_set1_pd(-0.0));
    pub sqrt_f64(a: F64) -> F64 = _mm512_sqrt_pd(a);
    pub min_fast_f64(a: F64, b: F64) -> F64 = _mm512_min_pd(a, b);
    pub max_fast_f64(a: F64, b: F64) -> F64 = _mm512_max_pd(a, b);
    pub floor_f64(a: F64) -> F64 = _mm512_roundscale_pd::<DOWN>(a);
    pub ceil_f64(a: F64) -> F64 = _mm512_roundscale_pd::<UP>(a);
    pub trunc_f64(a: F64) -> F64 = _mm512_roundscale_pd::<TOWARDS_ZERO>(a);
    pub round_ties_even_f64(a: F64) -> F64 = _mm512_roundscale_pd::<TO_NEAREST>(a);
    wide_lt_f64(a: F64, b: F64) -> Halves = _mm512_cmp_pd_mask::<_CMP_LT_OQ>(a, b);
    wide_le_f64(a: F64, b: F64) -> Halves = _mm512_cmp_pd_mask::<_CMP_LE_OQ>(a, b);
    wide_eq_f64(a: F64, b: F64) -> Halves = _mm512_cmp_pd_mask::<_CMP_EQ_OQ>(a, b);
    wide_ne_f64(a: F64, b: F64) -> Halves = _mm512_cmp_pd_mask::<_CMP_NEQ_UQ>(a, b);
    pub to_bits_f64(a: F64) -> I64 = _mm512_castpd_si512(a);
    pub from_bits_f64(a: I64) -> F64 = _mm512_castsi512_pd(a);
    blend_f64(mask: Halves, a: F64, b: F64) -> F64 = _mm512_mask_blend_pd(mask, b, a);
}

registerwise! {
    pub splat_i32(; x: i32) -> I32 = _mm512_set1_epi32(x);
    pub add_i32(a: I32, b: I32) -> I32 = _mm512_add_epi32(a, b);
    pub sub_i32(a: I32, b: I32) -> I32 = _mm512_sub_epi32(a, b);
    pub mul_i32(a: I32, b: I32) -> I32 = _mm512_mullo_epi32(a, b);
    pub dot_i32(a: I32, b: I32) -> I32 = _mm512_madd_epi16(a, b);
    pub look_up_i32(numbers: I32, table: I32) -> I32 = _mm512_permutexvar_epi32(numbers, table);
    pub dot_small_i32(a: I32, b: I32) -> I32 = _mm512_madd_epi16(_mm512_maddubs_epi16(a, b), _mm512_set1_epi16(1));
    pub and_i32(a: I32, b: I32) -> I32 = _mm512_and_si512(a, b);
    pub or_i32(a: I32, b: I32) -> I32 = _mm512_or_si512(a, b);
    pub xor_i32(a: I32, b: I32) -> I32 = _mm512_xor_si512(a, b);
    pub shl_by_i32(a: I32; count: u32) -> I32 = _mm512_sll_epi32(a, uniform(count % 32));
    pub shr_by_u32(a: I32; count: u32) -> I32 = _mm512_srl_epi32(a, uniform(count % 32));
    pub shr_by_i32(a: I32; count: u32) -> I32 = _mm512_sra_epi32(a, uniform(count % 32));
    pub shl_i32(a: I32, b: I32) -> I32 = _mm512_sllv_epi32(a, _mm512_and_si512(b, splat_i32(31).0));
    pub shr_u32(a: I32, b: I32) -> I32 = _mm512_srlv_epi32(a, _mm512_and_si512(b, splat_i32(31).0));
    pub shr_i32(a: I32, b: I32) -> I32 = _mm512_srav_epi32(a, _mm512_and_si512(b, splat_i32(31).0));
    pub abs_i32(a: I32) -> I32 = _mm512_abs_epi32(a);
    pub min_i32(a: I32, b: I32) -> I32 = _mm512_min_epi32(a, b);
    pub max_i32(a: I32, b: I32) -> I32 = _mm512_max_epi32(a, b);
    pub min_u32(a: I32, b: I32) -> I32 = _mm512_min_epu32(a, b);
    pub max_u32(a: I32, b: I32) -> I32 = _mm512_max_epu32(a, b);
    pub leading_zeros_i32(a: I32) -> I32 = _mm512_lzcnt_epi32(a);
}

registerwise! {
    pub splat_i64(; x: i64) -> I64 = _mm512_set1_epi64(x);
    pub add_i64(a: I64, b: I64) -> I64 = _mm512_add_epi64(a, b);
    pub sub_i64(a: I64, b: I64) -> I64 = _mm512_sub_epi64(a, b);
    pub mul_i64(a: I64, b: I64) -> I64 = _mm512_mullo_epi64(a, b);
    pub and_i64(a: I64, b: I64) -> I64 = _mm512_and_si512(a, b);
    pub or_i64(a: I64, b: I64) -> I64 = _mm512_or_si512(a, b);
    pub xor_i64(a: I64, b: I64) -> I64 = _mm512_xor_si512(a, b);
    pub shl_by_i64(a: I64; count: u32) -> I64 = _mm512_sll_epi64(a, uniform(count % 64));
    pub shr_by_u64(a: I64; count: u32) -> I64 = _mm512_srl_epi64(a, uniform(count % 64));
    pub shr_by_i64(a: I64; count: u32) -> I64 = _mm512_sra_epi64(a, uniform(count % 64));
    pub shl_i64(a: I64, b: I64) -> I64 = _mm512_sllv_epi64(a, _mm512_and_si512(b, splat_i64(63).0));
    pub shr_u64(a: I64, b: I64) -> I64 = _mm512_srlv_epi64(a, _mm512_and_si512(b, splat_i64(63).0));
    pub shr_i64(a: I64, b: I64) -> I64 = _mm512_srav_epi64(a, _mm512_and_si512(b, splat_i64(63).0));
    pub abs_i64(a: I64) -> I64 = _mm512_abs_epi64(a);
    pub min_i64(a: I64, b: I64) -> I64 = _mm512_min_epi64(a, b);
    pub max_i64(a: I64, b: I64) -> I64 = _mm512_max_epi64(a, b);
    pub min_u64(a: I64, b: I64) -> I64 = _mm512_min_epu64(a, b);
    pub max_u64(a: I64, b: I64) -> I64 = _mm512_max_epu64(a, b);
    pub leading_zeros_i64(a: I64) -> I64 = _mm512_lzcnt_epi64(a);
    wide_eq_i64(a: I64, b: I64) -> Halves = _mm512_cmpeq_epi64_mask(a, b);
    wide_lt_i64(a: I64, b: I64) -> Halves = _mm512_cmplt_epi64_mask(a, b);
    wide_lt_u64(a: I64, b: I64) -> Halves = _mm512_cmplt_epu64_mask(a, b);
    blend_i64(mask: Halves, a: I64, b: I64) -> I64 = _mm512_mask_blend_epi64(mask, b, a);
}

// A float that does not fit truncates to the least signed integer, or the greatest unsigned one. A maximum with
// zero turns NaN into zero too.
registerwise! {
    pub f32_from_i32(a: I32) -> F32 = _mm512_cvtepi32_ps(a);
    pub f32_from_u32(a: I32) -> F32 = _mm512_cvtepu32_ps(a);
    pub f64_from_i64(a: I64) -> F64 = _mm512_cvtepi64_pd(a);
    pub f64_from_u64(a: I64) -> F64 = _mm512_cvtepu64_pd(a);
    pub u32_from_f32(a: F32) -> I32 = _mm512_cvttps_epu32(_mm512_max_ps(a, _mm512_setzero_ps()));
    truncate_numbers_f32(a: F32) -> I32 = _mm512_maskz_cvttps_epi32(_mm512_cmp_ps_mask::<_CMP_ORD_Q>(a, a), a);
    truncate_numbers_f64(a: F64) -> I64 = _mm512_maskz_cvttpd_epi64(_mm512_cmp_pd_mask::<_CMP_ORD_Q>(a, a), a);
    pub f32_from_f16(a: I32) -> F32 = _mm512_cvtph_ps(_mm512_cvtepi32_epi16(a));
    pub f16_from_f32(a: F32) -> I32 = _mm512_cvtepu16_epi32(_mm512_cvtps_ph::<TO_NEAREST>(a));
}

define! {
    fn low(a: I32) -> __m256i { _mm512_castsi512_si256(a.0) }
    fn high(a: I32) -> __m256i { _mm512_extracti64x4_epi64::<1>(a.0) }
    fn join(low: __m256i, high: __m256i) -> I32 { I32(_mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high)) }
    fn join_f32(low: __m256, high: __m256) -> F32 { F32(_mm512_insertf32x8::<1>(_mm512_castps256_ps512(low), high)) }

    pub fn i64_from_i32(a: I32) -> I64 { I64(_mm512_cvtepi32_epi64(low(a)), _mm512_cvtepi32_epi64(high(a))) }
    pub fn i64_from_u32(a: I32) -> I64 { I64(_mm512_cvtepu32_epi64(low(a)), _mm512_cvtepu32_epi64(high(a))) }
    pub fn f64_from_i32(a: I32) -> F64 { F64(_mm512_cvtepi32_pd(low(a)), _mm512_cvtepi32_pd(high(a))) }
    pub fn f64_from_u32(a: I32) -> F64 { F64(_mm512_cvtepu32_pd(low(a)), _mm512_cvtepu32_pd(high(a))) }
    pub fn i32_from_i64(a: I64) -> I32 { join(_mm512_cvtepi64_epi32(a.0), _mm512_cvtepi64_epi32(a.1)) }
    pub fn f32_from_f64(a: F64) -> F32 { join_f32(_mm512_cvtpd_ps(a.0), _mm512_cvtpd_ps(a.1)) }
    pub fn f32_from_i64(a: I64) -> F32 { join_f32(_mm512_cvtepi64_ps(a.0), _mm512_cvtepi64_ps(a.1)) }
    pub fn f32_from_u64(a: I64) -> F32 { join_f32(_mm512_cvtepu64_ps(a.0), _mm512_cvtepu64_ps(a.1)) }
    fn truncate_f64(a: F64) -> I32 { join(_mm512_cvttpd_epi32(a.0), _mm512_cvttpd_epi32(a.1)) }
    pub fn i64_from_f32(a: F32) -> I64 { i64_from_f64(f64_from_f32(a)) }
    pub fn u64_from_f32(a: F32) -> I64 { u64_from_f64(f64_from_f32(a)) }

    pub fn f64_from_f32(a: F32) -> F64 {
        F64(_mm512_cvtps_pd(_mm512_castps512_ps256(a.0)), _mm512_cvtps_pd(_mm512_extractf32x8_ps::<1>(a.0)))
    }

    pub fn i32_from_f32(a: F32) -> I32 {
        select_i32(le_f32(splat_f32(two_to(31) as f32), a), splat_i32(i32::MAX), truncate_numbers_f32(a))
    }

    pub fn i64_from_f64(a: F64) -> I64 {
        blend_i64(wide_le_f64(splat_f64(two_to(63)), a), splat_i64(i64::MAX), truncate_numbers_f64(a))
    }

    // There is an instruction for this, but Bochs, which tests this set, takes it to overflow at 2^63.
    pub fn u64_from_f64(a: F64) -> I64 {
        let (a, top) = (max_fast_f64(a, splat_f64(0.0)), splat_f64(two_to(63)));
        let upper_half = xor_i64(i64_from_f64(sub_f64(a, top)), splat_i64(i64::MIN));
        blend_i64(wide_le_f64(top, a), upper_half, truncate_numbers_f64(a))
    }

    pub fn i32_from_f64(a: F64) -> I32 {
        truncate_f64(blend_f64(wide_eq_f64(a, a), min_fast_f64(a, splat_f64(i32::MAX.into())), splat_f64(0.0)))
    }

    pub fn u32_from_f64(a: F64) -> I32 {
        let a = max_fast_f64(a, splat_f64(0.0));
        join(_mm512_cvttpd_epu32(a.0), _mm512_cvttpd_epu32(a.1))
    }
}

define! {
    pub fn shuffle_f32(a: F32, b: F32, lanes: [i32; LANES]) -> F32 {
        F32(_mm512_permutex2var_ps(a.0, pack_i32(lanes).0, b.0))
    }

    pub fn shuffle_f64(a: F64, b: F64, lanes: [i32; LANES]) -> F64 {
        let lanes = i64_from_i32(pack_i32(lanes));
        let from = |v: F64| F64(_mm512_permutex2var_pd(v.0, lanes.0, v.1), _mm512_permutex2var_pd(v.0, lanes.1, v.1));
        blend_f64(wide_lt_i64(lanes, splat_i64(LANES as i64)), from(a), from(b))
    }
}

/// The plain and masked loads of narrow elements, from the masked load of a short register and its widening.
macro_rules! widening_loads {
    ($($plain:ident, $masked:ident($t:ty) = $widen:ident($load:ident);)*) => {
        define! {$(
            pub unsafe fn $plain(p: *const $t, offset: i64) -> I32 {
                // SAFETY: the caller vouches for `LANES` elements, which is the size of the short register.
                I32($widen(unsafe { std::ptr::read_unaligned(p.offset(offset as isize).cast()) }))
            }

            pub unsafe fn $masked(p: *const $t, offset: i64, mask: Mask) -> I32 {
                // SAFETY: the instruction touches only the lanes that are on.
                I32($widen(unsafe { $load(mask.0, p.wrapping_offset(offset as isize).cast()) }))
            }
        )*}
    };
}

widening_loads! {
    load_u8, load_masked_u8(u8) = _mm512_cvtepu8_epi32(_mm_maskz_loadu_epi8);
    load_i8, load_masked_i8(i8) = _mm512_cvtepi8_epi32(_mm_maskz_loadu_epi8);
    load_u16, load_masked_u16(u16) = _mm512_cvtepu16_epi32(_mm256_maskz_loadu_epi16);
    load_i16, load_masked_i16(i16) = _mm512_cvtepi16_epi32(_mm256_maskz_loadu_epi16);
}

/// Masked moves, each written as what it does with the address of the first lane.
macro_rules! masked_moves {
    ($($name:ident($p:ident: $pointer:ty, $($arg:ident: $t:ty),*) $(-> $out:ty)? = $body:expr;)*) => {
        define! {$(
            pub unsafe fn $name($p: $pointer, offset: i64, $($arg: $t),*) $(-> $out)? {
                let $p = $p.wrapping_offset(offset as isize);
                // SAFETY: these instructions touch only the lanes that are on.
                unsafe { $body }
            }
        )*}
    };
}

masked_moves! {
    load_masked_bool(p: *const u8, mask: Mask) -> Mask = ne_i32(load_masked_u8(p, 0, mask), splat_i32(0));
    load_masked_f32(p: *const f32, mask: Mask) -> F32 = F32(_mm512_maskz_loadu_ps(mask.0, p));
    load_masked_i32(p: *const i32, mask: Mask) -> I32 = I32(_mm512_maskz_loadu_epi32(mask.0, p));
    load_masked_f64(p: *const f64, mask: Mask) -> F64 = from_bits_f64(load_masked_i64(p.cast(), 0, mask));
    load_masked_i64(p: *const i64, mask: Mask) -> I64 = {
        let Halves(low, high) = widen(mask);
        I64(_mm512_maskz_loadu_epi64(low, p), _mm512_maskz_loadu_epi64(high, p.wrapping_add(8)))
    };

    store_masked_bool(p: *mut u8, v: Mask, mask: Mask) = store_masked_u8(p, 0, i32_from_bool(v), mask);
    store_masked_u8(p: *mut u8, v: I32, mask: Mask) = store_masked_i8(p.cast(), 0, v, mask);
    store_masked_i8(p: *mut i8, v: I32, mask: Mask) = _mm_mask_storeu_epi8(p, hidden(mask), _mm512_cvtepi32_epi8(v.0));
    store_masked_u16(p: *mut u16, v: I32, mask: Mask) = store_masked_i16(p.cast(), 0, v, mask);
    store_masked_i16(p: *mut i16, v: I32, mask: Mask) =
        _mm256_mask_storeu_epi16(p, hidden(mask), _mm512_cvtepi32_epi16(v.0));
    store_masked_f32(p: *mut f32, v: F32, mask: Mask) = _mm512_mask_storeu_ps(p, mask.0, v.0);
    store_masked_i32(p: *mut i32, v: I32, mask: Mask) = _mm512_mask_storeu_epi32(p, hidden(mask), v.0);
    store_masked_f64(p: *mut f64, v: F64, mask: Mask) = store_masked_i64(p.cast(), 0, to_bits_f64(v), mask);
    store_masked_i64(p: *mut i64, v: I64, mask: Mask) = {
        let Halves(low, high) = widen(mask);
        _mm512_mask_storeu_epi64(p, low, v.0);
        _mm512_mask_storeu_epi64(p.wrapping_add(8), high, v.1)
    };
}

define! {
    /// A mask that LLVM cannot see into. Version 22 turns a truncating store of one known lane into a store of the whole,
    /// wider lane.
    fn hidden(Mask(mut bits): Mask) -> __mmask16 {
        // SAFETY: there is no instruction.
        unsafe { asm!("/* {} */", inout(kreg) bits, options(pure, nomem, nostack, preserves_flags)) };
        bits
    }

    pub unsafe fn store_u8(p: *mut u8, offset: i64, v: I32) {
        // SAFETY: the caller vouches for 16 bytes.
        unsafe { _mm_storeu_si128(p.offset(offset as isize).cast(), _mm512_cvtepi32_epi8(v.0)) }
    }

    pub unsafe fn store_u16(p: *mut u16, offset: i64, v: I32) {
        // SAFETY: the caller vouches for 32 bytes.
        unsafe { _mm256_storeu_si256(p.offset(offset as isize).cast(), _mm512_cvtepi32_epi16(v.0)) }
    }

    pub unsafe fn stream_i32(p: *mut i32, offset: i64, v: I32) {
        // SAFETY: the caller vouches for 64 bytes and for the fence, and each form has its alignment.
        unsafe {
            let p = p.offset(offset as isize);
            match p.addr() % 64 {
                0 => _mm512_stream_si512(p.cast(), v.0),
                // `_mm_stream_si128` has the SSE encoding, which stalls Intel processors among AVX code.
                16 | 32 | 48 => asm!(
                    "vmovntdq [{p}], {a}",
                    "vmovntdq [{p} + 16], {b}",
                    "vmovntdq [{p} + 32], {c}",
                    "vmovntdq [{p} + 48], {d}",
                    p = in(reg) p,
                    a = in(xmm_reg) _mm512_castsi512_si128(v.0),
                    b = in(xmm_reg) _mm512_extracti32x4_epi32::<1>(v.0),
                    c = in(xmm_reg) _mm512_extracti32x4_epi32::<2>(v.0),
                    d = in(xmm_reg) _mm512_extracti32x4_epi32::<3>(v.0),
                    options(nostack, preserves_flags),
                ),
                _ => store_i32(p, 0, v),
            }
        }
    }
}
