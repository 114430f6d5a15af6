//! Vectors with lanes of 8 or 16 bits, for loops that compute nothing wider.

/// Defines the module `packed` from a register type and the instructions on it.
macro_rules! packed_bytes {
    (
        $register:ty, splat: $splat:ident, add: $add:ident, sub: $sub:ident, and: $and:ident, or: $or:ident,
        xor: $xor:ident, eq: $eq:path, gt: $gt:path, min: $min:ident, max: $max:ident, average: $average:ident,
        saturating: [$adds_u:ident, $subs_u:ident, $adds_i:ident, $subs_i:ident],
        words: [$splat16:ident, $mul16:ident, $shl16:ident, $shr16:ident],
    ) => {
        /// A register of `u8`, `i8` or `bool`. A name has a type only where that matters.
        pub mod packed {
            use std::arch::x86_64::*;

            common_byte_operations!($register);

            registerwise! {
                pub splat(; x: u8) -> Narrow = $splat(x as i8);
                pub add(a: Narrow, b: Narrow) -> Narrow = $add(a, b);
                pub sub(a: Narrow, b: Narrow) -> Narrow = $sub(a, b);
                pub and(a: Narrow, b: Narrow) -> Narrow = $and(a, b);
                pub or(a: Narrow, b: Narrow) -> Narrow = $or(a, b);
                pub xor(a: Narrow, b: Narrow) -> Narrow = $xor(a, b);
                pub eq(a: Narrow, b: Narrow) -> Narrow = $eq(a, b);
                pub lt_i8(a: Narrow, b: Narrow) -> Narrow = $gt(b, a);
                pub min_u8(a: Narrow, b: Narrow) -> Narrow = $min(a, b);
                pub max_u8(a: Narrow, b: Narrow) -> Narrow = $max(a, b);
                pub average(a: Narrow, b: Narrow) -> Narrow = $average(a, b);
                pub saturating_add_u8(a: Narrow, b: Narrow) -> Narrow = $adds_u(a, b);
                pub saturating_sub_u8(a: Narrow, b: Narrow) -> Narrow = $subs_u(a, b);
                pub saturating_add_i8(a: Narrow, b: Narrow) -> Narrow = $adds_i(a, b);
                pub saturating_sub_i8(a: Narrow, b: Narrow) -> Narrow = $subs_i(a, b);
                // Narrow have no shifts or products of their own, so these work on pairs of them.
                shl_pairs(a: Narrow; count: u32) -> Narrow = $shl16(a, _mm_cvtsi32_si128(count as i32));
                shr_pairs(a: Narrow; count: u32) -> Narrow = $shr16(a, _mm_cvtsi32_si128(count as i32));
                mul_low_of_pairs(a: Narrow, b: Narrow) -> Narrow = $and($mul16(a, b), $splat16(0xff));
            }

            define! {
                pub fn le_u8(a: Narrow, b: Narrow) -> Narrow { eq(min_u8(a, b), a) }
                pub fn lt_u8(a: Narrow, b: Narrow) -> Narrow { not(le_u8(b, a)) }
                pub fn select(mask: Narrow, a: Narrow, b: Narrow) -> Narrow { or(and(mask, a), and(not(mask), b)) }
                pub fn min_i8(a: Narrow, b: Narrow) -> Narrow { select(lt_i8(b, a), b, a) }
                pub fn max_i8(a: Narrow, b: Narrow) -> Narrow { select(lt_i8(a, b), b, a) }
                pub fn shl_by(a: Narrow, count: u32) -> Narrow { and(shl_pairs(a, count), splat(0xff << count)) }
                pub fn shr_by_u8(a: Narrow, count: u32) -> Narrow { and(shr_pairs(a, count), splat(0xff >> count)) }

                pub fn shr_by_i8(a: Narrow, count: u32) -> Narrow {
                    sub(shr_by_u8(xor(a, splat(0x80)), count), splat(0x80 >> count))
                }

                pub fn mul(a: Narrow, b: Narrow) -> Narrow {
                    or(mul_low_of_pairs(a, b), shl_pairs(mul_low_of_pairs(shr_pairs(a, 8), shr_pairs(b, 8)), 8))
                }
            }
        }
    };
}

/// The same for the module `words`. `widen` and `narrow` convert a register from and to one of half its size.
macro_rules! packed_words {
    (
        splat: $splat:ident, add: $add:ident, sub: $sub:ident, mul: [$mul:ident, $high_u:ident, $high_i:ident],
        eq: $eq:path, gt: $gt:path, min: $min:ident, max: $max:ident, average: $average:ident,
        saturating: [$adds_u:ident, $subs_u:ident, $adds_i:ident, $subs_i:ident], shifts: [$shl:ident, $shr:ident, $sar:ident],
        half: $half:ty, widen: |$bytes:ident| $widen:expr, narrow: |$words:ident| $narrow:expr,
    ) => {
        /// A register of integers or half floats of up to 16 bits, or of `bool`.
        pub mod words {
            use std::arch::x86_64::*;

            common_word_operations!();

            registerwise! {
                pub splat(; x: u16) -> Narrow = $splat(x as i16);
                pub add(a: Narrow, b: Narrow) -> Narrow = $add(a, b);
                pub sub(a: Narrow, b: Narrow) -> Narrow = $sub(a, b);
                pub mul(a: Narrow, b: Narrow) -> Narrow = $mul(a, b);
                pub mul_high_u16(a: Narrow, b: Narrow) -> Narrow = $high_u(a, b);
                pub mul_high_i16(a: Narrow, b: Narrow) -> Narrow = $high_i(a, b);
                pub eq(a: Narrow, b: Narrow) -> Narrow = $eq(a, b);
                pub lt_i16(a: Narrow, b: Narrow) -> Narrow = $gt(b, a);
                pub min_i16(a: Narrow, b: Narrow) -> Narrow = $min(a, b);
                pub max_i16(a: Narrow, b: Narrow) -> Narrow = $max(a, b);
                pub average(a: Narrow, b: Narrow) -> Narrow = $average(a, b);
                pub saturating_add_u16(a: Narrow, b: Narrow) -> Narrow = $adds_u(a, b);
                pub saturating_sub_u16(a: Narrow, b: Narrow) -> Narrow = $subs_u(a, b);
                pub saturating_add_i16(a: Narrow, b: Narrow) -> Narrow = $adds_i(a, b);
                pub saturating_sub_i16(a: Narrow, b: Narrow) -> Narrow = $subs_i(a, b);
                pub shl_by(a: Narrow; count: u32) -> Narrow = $shl(a, _mm_cvtsi32_si128(count as i32));
                pub shr_by_u16(a: Narrow; count: u32) -> Narrow = $shr(a, _mm_cvtsi32_si128(count as i32));
                pub shr_by_i16(a: Narrow; count: u32) -> Narrow = $sar(a, _mm_cvtsi32_si128(count as i32));
            }

            define! {
                fn widen(bytes: [u8; LANES]) -> Narrow {
                    // SAFETY: the types have one size, and any bits are valid for either.
                    let $bytes = unsafe { std::mem::transmute::<[u8; LANES], $half>(bytes) };
                    Narrow($widen)
                }

                fn low_bytes(v: Narrow) -> [u8; LANES] {
                    let $words = wrap_u8(v).0;
                    // SAFETY: as for `widen`.
                    unsafe { std::mem::transmute::<$half, [u8; LANES]>($narrow) }
                }
            }
        }
    };
}
