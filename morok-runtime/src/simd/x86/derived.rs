//! The arithmetic that SSE2 and AVX2 both build from their other operations.
//!
//! A comparison of 64-bit lanes first gives a *wide* mask, an `I64`. `blend_i64` takes that as it is, which
//! saves narrowing it to a `Mask` and widening it again.

macro_rules! derived_float_operations {
    () => {
        define! {
            pub fn abs_f32(a: F32) -> F32 { from_bits_f32(and_i32(to_bits_f32(a), splat_i32(i32::MAX))) }
            pub fn abs_f64(a: F64) -> F64 { from_bits_f64(and_i64(to_bits_f64(a), splat_i64(i64::MAX))) }

            pub fn copysign_f32(a: F32, b: F32) -> F32 {
                from_bits_f32(or_i32(to_bits_f32(abs_f32(a)), and_i32(to_bits_f32(b), splat_i32(i32::MIN))))
            }

            pub fn copysign_f64(a: F64, b: F64) -> F64 {
                from_bits_f64(or_i64(to_bits_f64(abs_f64(a)), and_i64(to_bits_f64(b), splat_i64(i64::MIN))))
            }

            // The fast forms give their second operand on a tie and on NaN.
            pub fn min_f32(a: F32, b: F32) -> F32 { select_f32(ne_f32(a, a), b, min_fast_f32(b, a)) }
            pub fn max_f32(a: F32, b: F32) -> F32 { select_f32(ne_f32(a, a), b, max_fast_f32(b, a)) }
            pub fn minimum_f32(a: F32, b: F32) -> F32 { select_f32(ne_f32(b, b), b, min_fast_f32(b, a)) }
            pub fn maximum_f32(a: F32, b: F32) -> F32 { select_f32(ne_f32(b, b), b, max_fast_f32(b, a)) }
            pub fn min_f64(a: F64, b: F64) -> F64 { blend_f64(wide_ne_f64(a, a), b, min_fast_f64(b, a)) }
            pub fn max_f64(a: F64, b: F64) -> F64 { blend_f64(wide_ne_f64(a, a), b, max_fast_f64(b, a)) }
            pub fn minimum_f64(a: F64, b: F64) -> F64 { blend_f64(wide_ne_f64(b, b), b, min_fast_f64(b, a)) }
            pub fn maximum_f64(a: F64, b: F64) -> F64 { blend_f64(wide_ne_f64(b, b), b, max_fast_f64(b, a)) }

            pub fn lt_f64(a: F64, b: F64) -> Mask { narrow(wide_lt_f64(a, b)) }
            pub fn le_f64(a: F64, b: F64) -> Mask { narrow(wide_le_f64(a, b)) }
            pub fn eq_f64(a: F64, b: F64) -> Mask { narrow(wide_eq_f64(a, b)) }
            pub fn ne_f64(a: F64, b: F64) -> Mask { narrow(wide_ne_f64(a, b)) }

            pub fn select_f32(mask: Mask, a: F32, b: F32) -> F32 { blend_f32(mask.0, a, b) }
            pub fn select_f64(mask: Mask, a: F64, b: F64) -> F64 { blend_f64(widen(mask), a, b) }

            fn narrow(wide: I64) -> Mask { Mask(i32_from_i64(wide)) }
            fn widen(mask: Mask) -> I64 { i64_from_i32(mask.0) }
        }
    };
}

macro_rules! derived_integer_operations {
    () => {
        define! {
            pub fn select_i32(mask: Mask, a: I32, b: I32) -> I32 { blend_i32(mask.0, a, b) }
            pub fn select_i64(mask: Mask, a: I64, b: I64) -> I64 { blend_i64(widen(mask), a, b) }

            pub fn lt_u32(a: I32, b: I32) -> Mask {
                lt_i32(xor_i32(a, splat_i32(i32::MIN)), xor_i32(b, splat_i32(i32::MIN)))
            }

            fn wide_lt_u64(a: I64, b: I64) -> I64 {
                wide_lt_i64(xor_i64(a, splat_i64(i64::MIN)), xor_i64(b, splat_i64(i64::MIN)))
            }

            pub fn eq_i64(a: I64, b: I64) -> Mask { narrow(wide_eq_i64(a, b)) }
            pub fn lt_i64(a: I64, b: I64) -> Mask { narrow(wide_lt_i64(a, b)) }
            pub fn lt_u64(a: I64, b: I64) -> Mask { narrow(wide_lt_u64(a, b)) }
            pub fn min_i64(a: I64, b: I64) -> I64 { blend_i64(wide_lt_i64(a, b), a, b) }
            pub fn max_i64(a: I64, b: I64) -> I64 { blend_i64(wide_lt_i64(a, b), b, a) }
            pub fn min_u64(a: I64, b: I64) -> I64 { blend_i64(wide_lt_u64(a, b), a, b) }
            pub fn max_u64(a: I64, b: I64) -> I64 { blend_i64(wide_lt_u64(a, b), b, a) }

            pub fn abs_i64(a: I64) -> I64 {
                let negative = wide_negative(a);
                sub_i64(xor_i64(a, negative), negative)
            }

            // Complementing a negative number before and after a logical shift makes it arithmetic.
            pub fn shr_i64(a: I64, b: I64) -> I64 {
                let negative = wide_negative(a);
                xor_i64(shr_u64(xor_i64(a, negative), b), negative)
            }

            pub fn shr_by_i64(a: I64, count: u32) -> I64 {
                let negative = wide_negative(a);
                xor_i64(shr_by_u64(xor_i64(a, negative), count), negative)
            }

            pub fn mul_i64(a: I64, b: I64) -> I64 {
                let (high_a, high_b) = (shr_by_u64(a, 32), shr_by_u64(b, 32));
                let crossed = add_i64(mul_low_halves(high_a, b), mul_low_halves(a, high_b));
                add_i64(mul_low_halves(a, b), shl_by_i64(crossed, 32))
            }

            // A quotient of 32-bit integers that is not whole is too far from the next whole number for `f64`
            // to round it there. `MIN / -1` overflows to `MIN`, as it should.
            pub fn div_i32(a: I32, b: I32) -> I32 {
                unless_zero(b, truncate_f64(div_f64(f64_from_i32(a), f64_from_i32(b))))
            }

            pub fn div_u32(a: I32, b: I32) -> I32 {
                unless_zero(b, u32_from_f64(div_f64(f64_from_u32(a), f64_from_u32(b))))
            }

            pub fn rem_i32(a: I32, b: I32) -> I32 { unless_zero(b, sub_i32(a, mul_i32(div_i32(a, b), b))) }
            pub fn rem_u32(a: I32, b: I32) -> I32 { unless_zero(b, sub_i32(a, mul_i32(div_u32(a, b), b))) }
            fn unless_zero(divisor: I32, a: I32) -> I32 { and_i32(a, ne_i32(divisor, splat_i32(0)).0) }

            pub fn count_ones_i32(a: I32) -> I32 {
                let pairs = sub_i32(a, and_i32(shr_by_u32(a, 1), splat_i32(0x5555_5555)));
                let low_pairs = splat_i32(0x3333_3333);
                let nibbles = add_i32(and_i32(pairs, low_pairs), and_i32(shr_by_u32(pairs, 2), low_pairs));
                let bytes = and_i32(add_i32(nibbles, shr_by_u32(nibbles, 4)), splat_i32(0x0f0f_0f0f));
                let halves = add_i32(bytes, shr_by_u32(bytes, 8));
                wrap_u8(add_i32(halves, shr_by_u32(halves, 16)))
            }

            pub fn count_ones_i64(a: I64) -> I64 {
                i64_from_u32(add_i32(count_ones_i32(high_halves(a)), count_ones_i32(i32_from_i64(a))))
            }

            // Reads the exponent of the number as a float. Clearing a bit below the first stops it from
            // rounding up to the next power of two; a sign bit makes the exponent read as over 255.
            pub fn leading_zeros_i32(a: I32) -> I32 {
                let float = f32_from_i32(and_i32(a, not_i32(shr_by_u32(a, 8))));
                let zeros = sub_i32(splat_i32(127 + 31), shr_by_u32(to_bits_f32(float), 23));
                min_i32(max_i32(zeros, splat_i32(0)), splat_i32(32))
            }

            pub fn leading_zeros_i64(a: I64) -> I64 {
                let high = high_halves(a);
                let is_short = eq_i32(high, splat_i32(0));
                let zeros = leading_zeros_i32(select_i32(is_short, i32_from_i64(a), high));
                i64_from_u32(add_i32(zeros, and_i32(is_short.0, splat_i32(32))))
            }

            fn high_halves(a: I64) -> I32 { i32_from_i64(shr_by_u64(a, 32)) }

            /// A shift count in the register form that shifts all lanes alike.
            fn uniform(count: u32) -> __m128i { _mm_cvtsi32_si128(count as i32) }
        }
    };
}
