//! The integer arithmetic that x86 sets build from their other operations.

/// What SSE2 and AVX2 lack.
macro_rules! derived_integer_operations {
    () => {
        wide_vector_masks!();

        define! {
            pub fn lt_u32(a: I32, b: I32) -> Mask {
                lt_i32(xor_i32(a, splat_i32(i32::MIN)), xor_i32(b, splat_i32(i32::MIN)))
            }

            fn wide_lt_u64(a: I64, b: I64) -> I64 {
                wide_lt_i64(xor_i64(a, splat_i64(i64::MIN)), xor_i64(b, splat_i64(i64::MIN)))
            }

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
        }
    };
}

/// What AVX-512 lacks too.
macro_rules! bit_operations {
    () => {
        define! {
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

            fn high_halves(a: I64) -> I32 { i32_from_i64(shr_by_u64(a, 32)) }

            /// A shift count in the register form that shifts all lanes alike.
            fn uniform(count: u32) -> __m128i { _mm_cvtsi32_si128(count as i32) }
        }
    };
}
