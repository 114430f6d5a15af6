//! Eight lanes, with AVX2, FMA and F16C.

use std::arch::asm;
use std::arch::x86_64::*;

use super::{TO_NEAREST, TOWARDS_ZERO};

macro_rules! define {
    ($($function:item)*) => { $(#[inline] #[target_feature(enable = "avx2,fma,f16c")] $function)* };
}

vectors!(__m256, __m256d, __m256i, __m256i);

common_operations!();
vector_masks!();
derived_operations!();
derived_integer_operations!();
bit_operations!();
derived_conversions!();
narrow_memory_operations!();
cache_operations!();
packed_bytes! {
    __m256i, splat: _mm256_set1_epi8, add: _mm256_add_epi8, sub: _mm256_sub_epi8, and: _mm256_and_si256, or: _mm256_or_si256,
    xor: _mm256_xor_si256, eq: _mm256_cmpeq_epi8, gt: _mm256_cmpgt_epi8, min: _mm256_min_epu8, max: _mm256_max_epu8,
    average: _mm256_avg_epu8,
    saturating: [_mm256_adds_epu8, _mm256_subs_epu8, _mm256_adds_epi8, _mm256_subs_epi8],
    words: [_mm256_set1_epi16, _mm256_mullo_epi16, _mm256_sll_epi16, _mm256_srl_epi16],
}
packed_words! {
    splat: _mm256_set1_epi16, add: _mm256_add_epi16, sub: _mm256_sub_epi16,
    mul: [_mm256_mullo_epi16, _mm256_mulhi_epu16, _mm256_mulhi_epi16], eq: _mm256_cmpeq_epi16, gt: _mm256_cmpgt_epi16,
    min: _mm256_min_epi16, max: _mm256_max_epi16, average: _mm256_avg_epu16,
    saturating: [_mm256_adds_epu16, _mm256_subs_epu16, _mm256_adds_epi16, _mm256_subs_epi16],
    shifts: [_mm256_sll_epi16, _mm256_srl_epi16, _mm256_sra_epi16],
    half: __m128i, widen: |a| _mm256_cvtepu8_epi16(a),
    narrow: |a| _mm_packus_epi16(_mm256_castsi256_si128(a), _mm256_extracti128_si256::<1>(a)),
}

registerwise! {
    pub splat_f32(; x: f32) -> F32 = _mm256_set1_ps(x);
    pub add_f32(a: F32, b: F32) -> F32 = _mm256_add_ps(a, b);
    pub sub_f32(a: F32, b: F32) -> F32 = _mm256_sub_ps(a, b);
    pub mul_f32(a: F32, b: F32) -> F32 = _mm256_mul_ps(a, b);
    pub div_f32(a: F32, b: F32) -> F32 = _mm256_div_ps(a, b);
    pub mul_add_f32(a: F32, b: F32, c: F32) -> F32 = _mm256_fmadd_ps(a, b, c);
    pub neg_f32(a: F32) -> F32 = _mm256_xor_ps(a, _mm256_set1_ps(-0.0));
    pub sqrt_f32(a: F32) -> F32 = _mm256_sqrt_ps(a);
    pub min_fast_f32(a: F32, b: F32) -> F32 = _mm256_min_ps(a, b);
    pub max_fast_f32(a: F32, b: F32) -> F32 = _mm256_max_ps(a, b);
    pub floor_f32(a: F32) -> F32 = _mm256_floor_ps(a);
    pub ceil_f32(a: F32) -> F32 = _mm256_ceil_ps(a);
    pub trunc_f32(a: F32) -> F32 = _mm256_round_ps::<TOWARDS_ZERO>(a);
    pub round_ties_even_f32(a: F32) -> F32 = _mm256_round_ps::<TO_NEAREST>(a);
    pub lt_f32(a: F32, b: F32) -> Mask = _mm256_castps_si256(_mm256_cmp_ps::<_CMP_LT_OQ>(a, b));
    pub le_f32(a: F32, b: F32) -> Mask = _mm256_castps_si256(_mm256_cmp_ps::<_CMP_LE_OQ>(a, b));
    pub eq_f32(a: F32, b: F32) -> Mask = _mm256_castps_si256(_mm256_cmp_ps::<_CMP_EQ_OQ>(a, b));
    pub ne_f32(a: F32, b: F32) -> Mask = _mm256_castps_si256(_mm256_cmp_ps::<_CMP_NEQ_UQ>(a, b));
    pub to_bits_f32(a: F32) -> I32 = _mm256_castps_si256(a);
    pub from_bits_f32(a: I32) -> F32 = _mm256_castsi256_ps(a);
    blend_f32(mask: I32, a: F32, b: F32) -> F32 = _mm256_blendv_ps(b, a, _mm256_castsi256_ps(mask));
    pub f32_from_i32(a: I32) -> F32 = _mm256_cvtepi32_ps(a);
    truncate_f32(a: F32) -> I32 = _mm256_cvttps_epi32(a);
}

registerwise! {
    pub splat_f64(; x: f64) -> F64 = _mm256_set1_pd(x);
    pub add_f64(a: F64, b: F64) -> F64 = _mm256_add_pd(a, b);
    pub sub_f64(a: F64, b: F64) -> F64 = _mm256_sub_pd(a, b);
    pub mul_f64(a: F64, b: F64) -> F64 = _mm256_mul_pd(a, b);
    pub div_f64(a: F64, b: F64) -> F64 = _mm256_div_pd(a, b);
    pub mul_add_f64(a: F64, b: F64, c: F64) -> F64 = _mm256_fmadd_pd(a, b, c);
    pub neg_f64(a: F64) -> F64 = _mm256_xor_pd(a, _mm256_set1_pd(-0.0));
    pub sqrt_f64(a: F64) -> F64 = _mm256_sqrt_pd(a);
    pub min_fast_f64(a: F64, b: F64) -> F64 = _mm256_min_pd(a, b);
    pub max_fast_f64(a: F64, b: F64) -> F64 = _mm256_max_pd(a, b);
    pub floor_f64(a: F64) -> F64 = _mm256_floor_pd(a);
    pub ceil_f64(a: F64) -> F64 = _mm256_ceil_pd(a);
    pub trunc_f64(a: F64) -> F64 = _mm256_round_pd::<TOWARDS_ZERO>(a);
    pub round_ties_even_f64(a: F64) -> F64 = _mm256_round_pd::<TO_NEAREST>(a);
    wide_lt_f64(a: F64, b: F64) -> I64 = _mm256_castpd_si256(_mm256_cmp_pd::<_CMP_LT_OQ>(a, b));
    wide_le_f64(a: F64, b: F64) -> I64 = _mm256_castpd_si256(_mm256_cmp_pd::<_CMP_LE_OQ>(a, b));
    wide_eq_f64(a: F64, b: F64) -> I64 = _mm256_castpd_si256(_mm256_cmp_pd::<_CMP_EQ_OQ>(a, b));
    wide_ne_f64(a: F64, b: F64) -> I64 = _mm256_castpd_si256(_mm256_cmp_pd::<_CMP_NEQ_UQ>(a, b));
    pub to_bits_f64(a: F64) -> I64 = _mm256_castpd_si256(a);
    pub from_bits_f64(a: I64) -> F64 = _mm256_castsi256_pd(a);
    blend_f64(mask: I64, a: F64, b: F64) -> F64 = _mm256_blendv_pd(b, a, _mm256_castsi256_pd(mask));
}

registerwise! {
    pub splat_i32(; x: i32) -> I32 = _mm256_set1_epi32(x);
    pub add_i32(a: I32, b: I32) -> I32 = _mm256_add_epi32(a, b);
    pub sub_i32(a: I32, b: I32) -> I32 = _mm256_sub_epi32(a, b);
    pub dot_i32(a: I32, b: I32) -> I32 = _mm256_madd_epi16(a, b);
    pub look_up_i32(numbers: I32, table: I32) -> I32 = _mm256_permutevar8x32_epi32(table, numbers);
    pub dot_small_i32(a: I32, b: I32) -> I32 = _mm256_madd_epi16(_mm256_maddubs_epi16(a, b), _mm256_set1_epi16(1));
    pub and_i32(a: I32, b: I32) -> I32 = _mm256_and_si256(a, b);
    pub or_i32(a: I32, b: I32) -> I32 = _mm256_or_si256(a, b);
    pub xor_i32(a: I32, b: I32) -> I32 = _mm256_xor_si256(a, b);
    pub shl_by_i32(a: I32; count: u32) -> I32 = _mm256_sll_epi32(a, uniform(count % 32));
    pub shr_by_u32(a: I32; count: u32) -> I32 = _mm256_srl_epi32(a, uniform(count % 32));
    pub shr_by_i32(a: I32; count: u32) -> I32 = _mm256_sra_epi32(a, uniform(count % 32));
    pub shl_i32(a: I32, b: I32) -> I32 = _mm256_sllv_epi32(a, _mm256_and_si256(b, splat_i32(31).0));
    pub shr_u32(a: I32, b: I32) -> I32 = _mm256_srlv_epi32(a, _mm256_and_si256(b, splat_i32(31).0));
    pub shr_i32(a: I32, b: I32) -> I32 = _mm256_srav_epi32(a, _mm256_and_si256(b, splat_i32(31).0));
    pub eq_i32(a: I32, b: I32) -> Mask = _mm256_cmpeq_epi32(a, b);
    pub lt_i32(a: I32, b: I32) -> Mask = _mm256_cmpgt_epi32(b, a);
    pub mul_i32(a: I32, b: I32) -> I32 = _mm256_mullo_epi32(a, b);
    pub abs_i32(a: I32) -> I32 = _mm256_abs_epi32(a);
    pub min_i32(a: I32, b: I32) -> I32 = _mm256_min_epi32(a, b);
    pub max_i32(a: I32, b: I32) -> I32 = _mm256_max_epi32(a, b);
    pub min_u32(a: I32, b: I32) -> I32 = _mm256_min_epu32(a, b);
    pub max_u32(a: I32, b: I32) -> I32 = _mm256_max_epu32(a, b);
}

registerwise! {
    pub splat_i64(; x: i64) -> I64 = _mm256_set1_epi64x(x);
    pub add_i64(a: I64, b: I64) -> I64 = _mm256_add_epi64(a, b);
    pub sub_i64(a: I64, b: I64) -> I64 = _mm256_sub_epi64(a, b);
    pub and_i64(a: I64, b: I64) -> I64 = _mm256_and_si256(a, b);
    pub or_i64(a: I64, b: I64) -> I64 = _mm256_or_si256(a, b);
    pub xor_i64(a: I64, b: I64) -> I64 = _mm256_xor_si256(a, b);
    pub shl_by_i64(a: I64; count: u32) -> I64 = _mm256_sll_epi64(a, uniform(count % 64));
    pub shr_by_u64(a: I64; count: u32) -> I64 = _mm256_srl_epi64(a, uniform(count % 64));
    pub shl_i64(a: I64, b: I64) -> I64 = _mm256_sllv_epi64(a, _mm256_and_si256(b, splat_i64(63).0));
    pub shr_u64(a: I64, b: I64) -> I64 = _mm256_srlv_epi64(a, _mm256_and_si256(b, splat_i64(63).0));
    mul_low_halves(a: I64, b: I64) -> I64 = _mm256_mul_epu32(a, b);
    wide_eq_i64(a: I64, b: I64) -> I64 = _mm256_cmpeq_epi64(a, b);
    wide_lt_i64(a: I64, b: I64) -> I64 = _mm256_cmpgt_epi64(b, a);
    wide_negative(a: I64) -> I64 = _mm256_cmpgt_epi64(_mm256_setzero_si256(), a);
}

define! {
    fn blend_i32(mask: I32, a: I32, b: I32) -> I32 {
        to_bits_f32(blend_f32(mask, from_bits_f32(a), from_bits_f32(b)))
    }

    fn blend_i64(mask: I64, a: I64, b: I64) -> I64 {
        to_bits_f64(blend_f64(mask, from_bits_f64(a), from_bits_f64(b)))
    }

    /// One bit for each lane, the first lowest.
    fn lane_bits(mask: Mask) -> u32 { _mm256_movemask_ps(from_bits_f32(mask.0).0) as u32 }

    fn low(a: I32) -> __m128i { _mm256_castsi256_si128(a.0) }
    fn high(a: I32) -> __m128i { _mm256_extracti128_si256::<1>(a.0) }

    /// The low 16 bits of each lane, side by side. Written as casts, it cancels against a widening load.
    fn low_words(v: I32) -> __m128i {
        let [a, b, c, d, e, f, g, h] = unpack_i32(v);
        _mm_setr_epi16(a as i16, b as i16, c as i16, d as i16, e as i16, f as i16, g as i16, h as i16)
    }

    pub fn i64_from_i32(a: I32) -> I64 { I64(_mm256_cvtepi32_epi64(low(a)), _mm256_cvtepi32_epi64(high(a))) }
    pub fn i64_from_u32(a: I32) -> I64 { I64(_mm256_cvtepu32_epi64(low(a)), _mm256_cvtepu32_epi64(high(a))) }
    pub fn f64_from_i32(a: I32) -> F64 { F64(_mm256_cvtepi32_pd(low(a)), _mm256_cvtepi32_pd(high(a))) }
    pub fn f32_from_f64(a: F64) -> F32 { F32(_mm256_setr_m128(_mm256_cvtpd_ps(a.0), _mm256_cvtpd_ps(a.1))) }
    pub fn f32_from_f16(a: I32) -> F32 { F32(_mm256_cvtph_ps(low_words(a))) }

    pub fn f16_from_f32(a: F32) -> I32 {
        I32(_mm256_cvtepu16_epi32(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(a.0)))
    }

    pub fn f64_from_f32(a: F32) -> F64 {
        F64(_mm256_cvtps_pd(_mm256_castps256_ps128(a.0)), _mm256_cvtps_pd(_mm256_extractf128_ps::<1>(a.0)))
    }

    pub fn i32_from_i64(a: I64) -> I32 {
        let even = _mm256_shuffle_ps::<0b10_00_10_00>(_mm256_castsi256_ps(a.0), _mm256_castsi256_ps(a.1));
        I32(_mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_castps_si256(even)))
    }

    fn truncate_f64(a: F64) -> I32 {
        I32(_mm256_setr_m128i(_mm256_cvttpd_epi32(a.0), _mm256_cvttpd_epi32(a.1)))
    }
}

// For constant lanes, LLVM reduces these to the one or two instructions that they need.
define! {
    pub fn shuffle_f32(a: F32, b: F32, lanes: [i32; LANES]) -> F32 {
        let lanes = pack_i32(lanes);
        let (a, b) = (_mm256_permutevar8x32_ps(a.0, lanes.0), _mm256_permutevar8x32_ps(b.0, lanes.0));
        blend_f32(shl_by_i32(lanes, 28), F32(b), F32(a))
    }

    pub fn shuffle_f64(a: F64, b: F64, lanes: [i32; LANES]) -> F64 {
        let (a, b, I64(low, high)) = (to_bits_f64(a), to_bits_f64(b), i64_from_i32(pack_i32(lanes)));
        from_bits_f64(I64(pick_pairs(a, b, low), pick_pairs(a, b, high)))
    }

    /// Four of the 64-bit lanes of two vectors, each moved as two of 32 bits.
    fn pick_pairs(a: I64, b: I64, lanes: __m256i) -> __m256i {
        let twice = shl_by_i32(I32(_mm256_shuffle_epi32::<0b10_10_00_00>(lanes)), 1);
        let halves = add_i32(twice, pack_i32([0, 1, 0, 1, 0, 1, 0, 1]));
        let from = |v: I64| shuffle_i32(I32(v.0), I32(v.1), unpack_i32(halves));
        blend_i32(shl_by_i32(halves, 27), from(b), from(a)).0
    }
}

narrow_loads! {
    load_u8(a: u8) = _mm256_cvtepu8_epi32(a);
    load_i8(a: i8) = _mm256_cvtepi8_epi32(a);
    load_u16(a: u16) = _mm256_cvtepu16_epi32(a);
    load_i16(a: i16) = _mm256_cvtepi16_epi32(a);
}

define! {
    pub unsafe fn load_masked_i32(p: *const i32, offset: i64, Mask(mask): Mask) -> I32 {
        // SAFETY: the instruction touches only the lanes that are on.
        I32(unsafe { _mm256_maskload_epi32(p.wrapping_offset(offset as isize), mask.0) })
    }

    pub unsafe fn load_masked_i64(p: *const i64, offset: i64, mask: Mask) -> I64 {
        let (p, mask) = (p.wrapping_offset(offset as isize), widen(mask));
        // SAFETY: the instruction touches only the lanes that are on.
        unsafe { I64(_mm256_maskload_epi64(p, mask.0), _mm256_maskload_epi64(p.wrapping_add(4), mask.1)) }
    }

    pub unsafe fn load_masked_f32(p: *const f32, offset: i64, mask: Mask) -> F32 {
        // SAFETY: the caller's promise is the same.
        from_bits_f32(unsafe { load_masked_i32(p.cast(), offset, mask) })
    }

    pub unsafe fn load_masked_f64(p: *const f64, offset: i64, mask: Mask) -> F64 {
        // SAFETY: the caller's promise is the same.
        from_bits_f64(unsafe { load_masked_i64(p.cast(), offset, mask) })
    }

    // AMD processors run a masked store in microcode, so it pays to test for a full mask first.
    pub unsafe fn store_masked_i32(p: *mut i32, offset: i64, v: I32, mask: Mask) {
        let p = p.wrapping_offset(offset as isize);
        if lane_bits(mask) == EVERY_LANE {
            // SAFETY: every lane is on, so the caller vouches for every element.
            return unsafe { store_i32(p, 0, v) };
        }
        rarely();
        // SAFETY: the instruction touches only the lanes that are on.
        unsafe { _mm256_maskstore_epi32(p, mask.0.0, v.0) }
    }

    pub unsafe fn store_masked_i64(p: *mut i64, offset: i64, v: I64, mask: Mask) {
        let p = p.wrapping_offset(offset as isize);
        if lane_bits(mask) == EVERY_LANE {
            // SAFETY: every lane is on, so the caller vouches for every element.
            return unsafe { store_i64(p, 0, v) };
        }
        rarely();
        let mask = widen(mask);
        // SAFETY: the instruction touches only the lanes that are on.
        unsafe {
            _mm256_maskstore_epi64(p, mask.0, v.0);
            _mm256_maskstore_epi64(p.wrapping_add(4), mask.1, v.1);
        }
    }

    pub unsafe fn store_masked_f32(p: *mut f32, offset: i64, v: F32, mask: Mask) {
        // SAFETY: the caller's promise is the same.
        unsafe { store_masked_i32(p.cast(), offset, to_bits_f32(v), mask) }
    }

    pub unsafe fn store_masked_f64(p: *mut f64, offset: i64, v: F64, mask: Mask) {
        // SAFETY: the caller's promise is the same.
        unsafe { store_masked_i64(p.cast(), offset, to_bits_f64(v), mask) }
    }

    pub unsafe fn stream_i32(p: *mut i32, offset: i64, v: I32) {
        // SAFETY: the caller vouches for 32 bytes and for the fence, and each form has its alignment.
        unsafe {
            let p = p.offset(offset as isize);
            match p.addr() % 32 {
                0 => _mm256_stream_si256(p.cast(), v.0),
                // `_mm_stream_si128` has the SSE encoding, which stalls Intel processors among AVX code.
                16 => asm!(
                    "vmovntdq [{p}], {low}",
                    "vmovntdq [{p} + 16], {high}",
                    p = in(reg) p,
                    low = in(xmm_reg) low(v),
                    high = in(xmm_reg) high(v),
                    options(nostack, preserves_flags),
                ),
                _ => store_i32(p, 0, v),
            }
        }
    }
}
