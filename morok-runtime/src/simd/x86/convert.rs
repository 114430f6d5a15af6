//! The conversions that neither SSE2 nor AVX2 has an instruction for.
//!
//! They build on `truncate_f32` and `truncate_f64`, which give `i32::MIN` for whatever does not fit an `i32`.

/// 2 to the power `n`.
#[inline]
pub(super) const fn two_to(n: u64) -> f64 {
    f64::from_bits((1023 + n) << 52)
}

macro_rules! derived_conversions {
    () => {
        use super::convert::two_to;

        define! {
            pub fn i32_from_f32(a: F32) -> I32 {
                let too_large = le_f32(splat_f32(two_to(31) as f32), a);
                and_i32(xor_i32(truncate_f32(a), too_large.0), eq_f32(a, a).0)
            }

            pub fn u32_from_f32(a: F32) -> I32 {
                let (a, top) = (max_fast_f32(a, splat_f32(0.0)), splat_f32(two_to(31) as f32));
                // From 2^31 on, the plain truncation is just the top bit.
                let rest = and_i32(truncate_f32(sub_f32(a, top)), le_f32(top, a).0);
                or_i32(or_i32(truncate_f32(a), rest), le_f32(splat_f32(two_to(32) as f32), a).0)
            }

            pub fn i32_from_f64(a: F64) -> I32 {
                truncate_f64(min_fast_f64(nan_to_zero(a), splat_f64(i32::MAX.into())))
            }

            pub fn u32_from_f64(a: F64) -> I32 {
                let whole = floor_f64(clamp(a, 0.0, u32::MAX.into()));
                xor_i32(truncate_f64(sub_f64(whole, splat_f64(two_to(31)))), splat_i32(i32::MIN))
            }

            pub fn i64_from_f64(a: F64) -> I64 { saturate(nan_to_zero(a), -two_to(63), two_to(63)) }
            pub fn u64_from_f64(a: F64) -> I64 { saturate(a, 0.0, two_to(64)) }
            pub fn i64_from_f32(a: F32) -> I64 { i64_from_f64(f64_from_f32(a)) }
            pub fn u64_from_f32(a: F32) -> I64 { u64_from_f64(f64_from_f32(a)) }

            fn nan_to_zero(a: F64) -> F64 { from_bits_f64(and_i64(to_bits_f64(a), wide_eq_f64(a, a))) }

            /// NaN gives `low`.
            fn clamp(a: F64, low: f64, high: f64) -> F64 {
                min_fast_f64(max_fast_f64(a, splat_f64(low)), splat_f64(high))
            }

            /// The nearest integer towards zero in `start..end`, 32 bits at a time. NaN gives `start`.
            fn saturate(a: F64, start: f64, end: f64) -> I64 {
                let whole = trunc_f64(clamp(a, start, end));
                let high = floor_f64(mul_f64(whole, splat_f64(1.0 / two_to(32))));
                let low = sub_f64(whole, mul_f64(high, splat_f64(two_to(32))));
                // Adding this leaves a small integer in the low bits of the mantissa.
                let shifter = splat_f64(1.5 * two_to(52));
                let high = shl_by_i64(to_bits_f64(add_f64(high, shifter)), 32);
                let low = and_i64(to_bits_f64(add_f64(low, shifter)), splat_i64(0xffff_ffff));
                add_i64(or_i64(high, low), wide_le_f64(splat_f64(end), a))
            }

            // Both halves convert exactly, so only their sum rounds.
            pub fn f32_from_u32(a: I32) -> F32 {
                let high = mul_f32(f32_from_i32(shr_by_u32(a, 16)), splat_f32(65536.0));
                add_f32(high, f32_from_i32(wrap_u16(a)))
            }

            pub fn f64_from_u32(a: I32) -> F64 {
                add_f64(f64_from_i32(xor_i32(a, splat_i32(i32::MIN))), splat_f64(two_to(31)))
            }

            pub fn f64_from_u64(a: I64) -> F64 { f64_from_biased(a, 0.0) }

            pub fn f64_from_i64(a: I64) -> F64 {
                f64_from_biased(xor_i64(a, splat_i64(i64::MIN)), two_to(63))
            }

            /// The unsigned `a` less `bias`. Each half is planted in the mantissa of a power of two, and only
            /// the last addition rounds.
            fn f64_from_biased(a: I64, bias: f64) -> F64 {
                let low = or_i64(and_i64(a, splat_i64(0xffff_ffff)), to_bits_f64(splat_f64(two_to(52))));
                let high = or_i64(shr_by_u64(a, 32), to_bits_f64(splat_f64(two_to(84))));
                let high = sub_f64(from_bits_f64(high), splat_f64(two_to(84) + two_to(52) + bias));
                add_f64(high, from_bits_f64(low))
            }

            pub fn f32_from_u64(a: I64) -> F32 { f32_from_f64(f64_from_u64(fit_f64(a, shr_by_u64(a, 53)))) }

            pub fn f32_from_i64(a: I64) -> F32 {
                f32_from_f64(f64_from_i64(fit_f64(a, shr_by_u64(add_i64(a, splat_i64(1 << 53)), 54))))
            }

            /// Where `excess` is not zero, `a` is too long for an `f64` and would round twice on its way to
            /// `f32`. This folds its 11 low bits into the next one, which keeps it on its side of a tie.
            fn fit_f64(a: I64, excess: I64) -> I64 {
                let low = splat_i64(0x7ff);
                let folded = and_i64(or_i64(a, add_i64(and_i64(a, low), low)), not_i64(low));
                blend_i64(wide_eq_i64(excess, splat_i64(0)), a, folded)
            }
        }
    };
}
