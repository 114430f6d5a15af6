//! Four lanes, with the instructions that every x86-64 processor has.

use std::arch::x86_64::*;

// The feature is always on, but naming it is what makes the intrinsics safe to call.
macro_rules! define {
    ($($function:item)*) => { $(#[inline] #[target_feature(enable = "sse2")] $function)* };
}

vectors!(__m128, __m128d, __m128i, __m128i);

common_operations!();
derived_operations!();
derived_integer_operations!();
bit_operations!();
derived_conversions!();
narrow_memory_operations!();
cache_operations!();
packed_bytes! {
    __m128i, splat: _mm_set1_epi8, add: _mm_add_epi8, sub: _mm_sub_epi8, and: _mm_and_si128, or: _mm_or_si128,
    xor: _mm_xor_si128, eq: _mm_cmpeq_epi8, gt: _mm_cmpgt_epi8, min: _mm_min_epu8, max: _mm_max_epu8,
    average: _mm_avg_epu8,
    saturating: [_mm_adds_epu8, _mm_subs_epu8, _mm_adds_epi8, _mm_subs_epi8],
    words: [_mm_set1_epi16, _mm_mullo_epi16, _mm_sll_epi16, _mm_srl_epi16],
}
packed_words! {
    splat: _mm_set1_epi16, add: _mm_add_epi16, sub: _mm_sub_epi16,
    mul: [_mm_mullo_epi16, _mm_mulhi_epu16, _mm_mulhi_epi16], eq: _mm_cmpeq_epi16, gt: _mm_cmpgt_epi16,
    min: _mm_min_epi16, max: _mm_max_epi16, average: _mm_avg_epu16,
    saturating: [_mm_adds_epu16, _mm_subs_epu16, _mm_adds_epi16, _mm_subs_epi16],
    shifts: [_mm_sll_epi16, _mm_srl_epi16, _mm_sra_epi16],
    half: [i64; 1], widen: |a| _mm_unpacklo_epi8(_mm_cvtsi64_si128(a[0]), _mm_setzero_si128()),
    narrow: |a| [_mm_cvtsi128_si64(_mm_packus_epi16(a, a))],
}
baseline_operations!();

registerwise! {
    pub splat_f32(; x: f32) -> F32 = _mm_set1_ps(x);
    pub add_f32(a: F32, b: F32) -> F32 = _mm_add_ps(a, b);
    pub sub_f32(a: F32, b: F32) -> F32 = _mm_sub_ps(a, b);
    pub mul_f32(a: F32, b: F32) -> F32 = _mm_mul_ps(a, b);
    pub div_f32(a: F32, b: F32) -> F32 = _mm_div_ps(a, b);
    pub neg_f32(a: F32) -> F32 = _mm_xor_ps(a, _mm_set1_ps(-0.0));
    pub sqrt_f32(a: F32) -> F32 = _mm_sqrt_ps(a);
    pub min_fast_f32(a: F32, b: F32) -> F32 = _mm_min_ps(a, b);
    pub max_fast_f32(a: F32, b: F32) -> F32 = _mm_max_ps(a, b);
    pub lt_f32(a: F32, b: F32) -> Mask = _mm_castps_si128(_mm_cmplt_ps(a, b));
    pub le_f32(a: F32, b: F32) -> Mask = _mm_castps_si128(_mm_cmple_ps(a, b));
    pub eq_f32(a: F32, b: F32) -> Mask = _mm_castps_si128(_mm_cmpeq_ps(a, b));
    pub ne_f32(a: F32, b: F32) -> Mask = _mm_castps_si128(_mm_cmpneq_ps(a, b));
    pub to_bits_f32(a: F32) -> I32 = _mm_castps_si128(a);
    pub from_bits_f32(a: I32) -> F32 = _mm_castsi128_ps(a);
    pub f32_from_i32(a: I32) -> F32 = _mm_cvtepi32_ps(a);
    truncate_f32(a: F32) -> I32 = _mm_cvttps_epi32(a);
}

registerwise! {
    pub splat_f64(; x: f64) -> F64 = _mm_set1_pd(x);
    pub add_f64(a: F64, b: F64) -> F64 = _mm_add_pd(a, b);
    pub sub_f64(a: F64, b: F64) -> F64 = _mm_sub_pd(a, b);
    pub mul_f64(a: F64, b: F64) -> F64 = _mm_mul_pd(a, b);
    pub div_f64(a: F64, b: F64) -> F64 = _mm_div_pd(a, b);
    pub neg_f64(a: F64) -> F64 = _mm_xor_pd(a, _mm_set1_pd(-0.0));
    pub sqrt_f64(a: F64) -> F64 = _mm_sqrt_pd(a);
    pub min_fast_f64(a: F64, b: F64) -> F64 = _mm_min_pd(a, b);
    pub max_fast_f64(a: F64, b: F64) -> F64 = _mm_max_pd(a, b);
    wide_lt_f64(a: F64, b: F64) -> I64 = _mm_castpd_si128(_mm_cmplt_pd(a, b));
    wide_le_f64(a: F64, b: F64) -> I64 = _mm_castpd_si128(_mm_cmple_pd(a, b));
    wide_eq_f64(a: F64, b: F64) -> I64 = _mm_castpd_si128(_mm_cmpeq_pd(a, b));
    wide_ne_f64(a: F64, b: F64) -> I64 = _mm_castpd_si128(_mm_cmpneq_pd(a, b));
    pub to_bits_f64(a: F64) -> I64 = _mm_castpd_si128(a);
    pub from_bits_f64(a: I64) -> F64 = _mm_castsi128_pd(a);
}

registerwise! {
    pub splat_i32(; x: i32) -> I32 = _mm_set1_epi32(x);
    pub add_i32(a: I32, b: I32) -> I32 = _mm_add_epi32(a, b);
    pub sub_i32(a: I32, b: I32) -> I32 = _mm_sub_epi32(a, b);
    pub dot_i32(a: I32, b: I32) -> I32 = _mm_madd_epi16(a, b);
    pub and_i32(a: I32, b: I32) -> I32 = _mm_and_si128(a, b);
    pub or_i32(a: I32, b: I32) -> I32 = _mm_or_si128(a, b);
    pub xor_i32(a: I32, b: I32) -> I32 = _mm_xor_si128(a, b);
    pub shl_by_i32(a: I32; count: u32) -> I32 = _mm_sll_epi32(a, uniform(count % 32));
    pub shr_by_u32(a: I32; count: u32) -> I32 = _mm_srl_epi32(a, uniform(count % 32));
    pub shr_by_i32(a: I32; count: u32) -> I32 = _mm_sra_epi32(a, uniform(count % 32));
    pub eq_i32(a: I32, b: I32) -> Mask = _mm_cmpeq_epi32(a, b);
    pub lt_i32(a: I32, b: I32) -> Mask = _mm_cmpgt_epi32(b, a);
    blend_i32(mask: I32, a: I32, b: I32) -> I32 =
        _mm_or_si128(_mm_and_si128(mask, a), _mm_andnot_si128(mask, b));
}

registerwise! {
    pub splat_i64(; x: i64) -> I64 = _mm_set1_epi64x(x);
    pub add_i64(a: I64, b: I64) -> I64 = _mm_add_epi64(a, b);
    pub sub_i64(a: I64, b: I64) -> I64 = _mm_sub_epi64(a, b);
    pub and_i64(a: I64, b: I64) -> I64 = _mm_and_si128(a, b);
    pub or_i64(a: I64, b: I64) -> I64 = _mm_or_si128(a, b);
    pub xor_i64(a: I64, b: I64) -> I64 = _mm_xor_si128(a, b);
    pub shl_by_i64(a: I64; count: u32) -> I64 = _mm_sll_epi64(a, uniform(count % 64));
    pub shr_by_u64(a: I64; count: u32) -> I64 = _mm_srl_epi64(a, uniform(count % 64));
    mul_low_halves(a: I64, b: I64) -> I64 = _mm_mul_epu32(a, b);
    wide_negative(a: I64) -> I64 = _mm_shuffle_epi32::<0b11_11_01_01>(_mm_srai_epi32::<31>(a));
    wide_eq_i64(a: I64, b: I64) -> I64 = {
        let halves = _mm_cmpeq_epi32(a, b);
        _mm_and_si128(halves, _mm_shuffle_epi32::<0b10_11_00_01>(halves))
    };
    blend_i64(mask: I64, a: I64, b: I64) -> I64 =
        _mm_or_si128(_mm_and_si128(mask, a), _mm_andnot_si128(mask, b));
}

// Adding and subtracting the least power of two whose neighbours are whole numbers rounds to nearest.
define! {
    pub fn round_ties_even_f32(a: F32) -> F32 {
        let (size, whole) = (abs_f32(a), splat_f32(two_to(23) as f32));
        select_f32(lt_f32(size, whole), copysign_f32(sub_f32(add_f32(size, whole), whole), a), a)
    }

    pub fn round_ties_even_f64(a: F64) -> F64 {
        let (size, whole) = (abs_f64(a), splat_f64(two_to(52)));
        blend_f64(wide_lt_f64(size, whole), copysign_f64(sub_f64(add_f64(size, whole), whole), a), a)
    }

    pub fn floor_f32(a: F32) -> F32 {
        let nearest = round_ties_even_f32(a);
        sub_f32(nearest, select_f32(lt_f32(a, nearest), splat_f32(1.0), splat_f32(0.0)))
    }

    pub fn floor_f64(a: F64) -> F64 {
        let nearest = round_ties_even_f64(a);
        sub_f64(nearest, blend_f64(wide_lt_f64(a, nearest), splat_f64(1.0), splat_f64(0.0)))
    }

    pub fn ceil_f32(a: F32) -> F32 { neg_f32(floor_f32(neg_f32(a))) }
    pub fn ceil_f64(a: F64) -> F64 { neg_f64(floor_f64(neg_f64(a))) }
    pub fn trunc_f32(a: F32) -> F32 { copysign_f32(floor_f32(abs_f32(a)), a) }
    pub fn trunc_f64(a: F64) -> F64 { copysign_f64(floor_f64(abs_f64(a)), a) }
}

define! {
    fn blend_f32(mask: I32, a: F32, b: F32) -> F32 {
        from_bits_f32(blend_i32(mask, to_bits_f32(a), to_bits_f32(b)))
    }

    fn blend_f64(mask: I64, a: F64, b: F64) -> F64 {
        from_bits_f64(blend_i64(mask, to_bits_f64(a), to_bits_f64(b)))
    }

    /// One bit for each lane, the first lowest.
    fn lane_bits(mask: Mask) -> u32 { _mm_movemask_ps(from_bits_f32(mask.0).0) as u32 }

    pub fn min_i32(a: I32, b: I32) -> I32 { select_i32(lt_i32(a, b), a, b) }
    pub fn max_i32(a: I32, b: I32) -> I32 { select_i32(lt_i32(a, b), b, a) }
    pub fn min_u32(a: I32, b: I32) -> I32 { select_i32(lt_u32(a, b), a, b) }
    pub fn max_u32(a: I32, b: I32) -> I32 { select_i32(lt_u32(a, b), b, a) }

    pub fn abs_i32(a: I32) -> I32 {
        let negative = shr_by_i32(a, 31);
        sub_i32(xor_i32(a, negative), negative)
    }

    pub fn mul_i32(a: I32, b: I32) -> I32 { i32_from_i64(mul_low_halves(i64_from_u32(a), i64_from_u32(b))) }

    // Multiplies by a power of two made in the exponent of a float. 2^31 overflows to the right bits.
    pub fn shl_i32(a: I32, b: I32) -> I32 {
        let exponent = add_i32(and_i32(b, splat_i32(31)), splat_i32(127));
        mul_i32(a, truncate_f32(from_bits_f32(shl_by_i32(exponent, 23))))
    }

    // The sign of the difference, turned round where the subtraction overflows.
    fn wide_lt_i64(a: I64, b: I64) -> I64 {
        let difference = sub_i64(a, b);
        wide_negative(xor_i64(difference, and_i64(xor_i64(a, b), xor_i64(a, difference))))
    }
}

lanewise! {
    shr_i32(a: i32, b: u32) -> i32 = a.wrapping_shr(b);
    shr_u32(a: u32, b: u32) -> u32 = a.wrapping_shr(b);
    shl_i64(a: i64, b: i64) -> i64 = a.wrapping_shl(b as u32);
    shr_u64(a: u64, b: i64) -> u64 = a.wrapping_shr(b as u32);
}

define! {
    pub fn i64_from_i32(a: I32) -> I64 { join_halves(a, shr_by_i32(a, 31)) }
    pub fn i64_from_u32(a: I32) -> I64 { join_halves(a, splat_i32(0)) }
    pub fn f64_from_f32(a: F32) -> F64 { F64(_mm_cvtps_pd(a.0), _mm_cvtps_pd(_mm_movehl_ps(a.0, a.0))) }
    pub fn f32_from_f64(a: F64) -> F32 { F32(_mm_movelh_ps(_mm_cvtpd_ps(a.0), _mm_cvtpd_ps(a.1))) }
    fn truncate_f64(a: F64) -> I32 { I32(_mm_unpacklo_epi64(_mm_cvttpd_epi32(a.0), _mm_cvttpd_epi32(a.1))) }

    pub fn f64_from_i32(a: I32) -> F64 {
        F64(_mm_cvtepi32_pd(a.0), _mm_cvtepi32_pd(_mm_unpackhi_epi64(a.0, a.0)))
    }

    pub fn i32_from_i64(a: I64) -> I32 {
        to_bits_f32(F32(_mm_shuffle_ps::<0b10_00_10_00>(_mm_castsi128_ps(a.0), _mm_castsi128_ps(a.1))))
    }

    fn join_halves(low: I32, high: I32) -> I64 {
        I64(_mm_unpacklo_epi32(low.0, high.0), _mm_unpackhi_epi32(low.0, high.0))
    }

    /// The low 16 bits of each lane, side by side.
    fn low_words(a: I32) -> __m128i { _mm_packs_epi32(wrap_i16(a).0, _mm_setzero_si128()) }
}

const REBIAS: i32 = scalar::REBIAS as i32;

define! {
    pub fn f32_from_f16(a: I32) -> F32 {
        let size = and_i32(a, splat_i32(0x7fff));
        // Infinities and NaN need twice the difference to reach the greatest exponent.
        let rebias = select_i32(lt_i32(size, splat_i32(0x7c00)), splat_i32(REBIAS), splat_i32(2 * REBIAS));
        let normal = from_bits_f32(add_i32(shl_by_i32(size, 13), rebias));
        let subnormal = mul_f32(f32_from_i32(size), splat_f32(1.0 / two_to(24) as f32));
        let sign = from_bits_f32(shl_by_i32(a, 16));
        copysign_f32(select_f32(lt_i32(size, splat_i32(0x0400)), subnormal, normal), sign)
    }

    pub fn f16_from_f32(a: F32) -> I32 {
        // 65536 comes out as infinity.
        let size = min_fast_f32(abs_f32(a), splat_f32(65536.0));
        let normal = shr_to_nearest_even(sub_i32(to_bits_f32(size), splat_i32(REBIAS)), 13);
        // Above 0.5, `f32` has the spacing of the subnormal `f16`s.
        let subnormal = wrap_u16(to_bits_f32(add_f32(size, splat_f32(0.5))));
        let bits = select_i32(lt_f32(size, splat_f32(1.0 / two_to(14) as f32)), subnormal, normal);
        let payload = or_i32(and_i32(shr_by_u32(to_bits_f32(a), 13), splat_i32(0x01ff)), splat_i32(0x0200));
        let sign = and_i32(shr_by_u32(to_bits_f32(a), 16), splat_i32(0x8000));
        or_i32(or_i32(bits, and_i32(payload, ne_f32(a, a).0)), sign)
    }
}

narrow_loads! {
    load_u8(a: u8) = _mm_unpacklo_epi16(_mm_unpacklo_epi8(a, _mm_setzero_si128()), _mm_setzero_si128());
    load_i8(a: i8) = _mm_srai_epi32::<24>(_mm_unpacklo_epi16(_mm_setzero_si128(), _mm_unpacklo_epi8(a, a)));
    load_u16(a: u16) = _mm_unpacklo_epi16(a, _mm_setzero_si128());
    load_i16(a: i16) = _mm_srai_epi32::<16>(_mm_unpacklo_epi16(a, a));
}

define! {
    pub unsafe fn stream_i32(p: *mut i32, offset: i64, v: I32) {
        // SAFETY: the caller vouches for 16 bytes and for the fence, and each form has its alignment.
        unsafe {
            let p = p.offset(offset as isize);
            match p.addr() % 16 {
                0 => _mm_stream_si128(p.cast(), v.0),
                _ => store_i32(p, 0, v),
            }
        }
    }
}
