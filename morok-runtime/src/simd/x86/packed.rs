//! Vectors with a byte in each lane, for loops that compute nothing wider.

/// Defines the module `packed` from a register type and the instructions on it.
macro_rules! packed_bytes {
    (
        $register:ty, splat: $splat:ident, add: $add:ident, sub: $sub:ident, and: $and:ident, or: $or:ident,
        xor: $xor:ident, eq: $eq:path, gt: $gt:path, min: $min:ident, max: $max:ident,
        saturating: [$adds_u:ident, $subs_u:ident, $adds_i:ident, $subs_i:ident],
        words: [$splat16:ident, $mul16:ident, $shl16:ident, $shr16:ident],
    ) => {
        /// A register of `u8`, `i8` or `bool`. A name has a type only where that matters.
        pub mod packed {
            use std::arch::x86_64::*;

            common_byte_operations!($register);

            registerwise! {
                pub splat(; x: u8) -> Bytes = $splat(x as i8);
                pub add(a: Bytes, b: Bytes) -> Bytes = $add(a, b);
                pub sub(a: Bytes, b: Bytes) -> Bytes = $sub(a, b);
                pub and(a: Bytes, b: Bytes) -> Bytes = $and(a, b);
                pub or(a: Bytes, b: Bytes) -> Bytes = $or(a, b);
                pub xor(a: Bytes, b: Bytes) -> Bytes = $xor(a, b);
                pub eq(a: Bytes, b: Bytes) -> Bytes = $eq(a, b);
                pub lt_i8(a: Bytes, b: Bytes) -> Bytes = $gt(b, a);
                pub min_u8(a: Bytes, b: Bytes) -> Bytes = $min(a, b);
                pub max_u8(a: Bytes, b: Bytes) -> Bytes = $max(a, b);
                pub saturating_add_u8(a: Bytes, b: Bytes) -> Bytes = $adds_u(a, b);
                pub saturating_sub_u8(a: Bytes, b: Bytes) -> Bytes = $subs_u(a, b);
                pub saturating_add_i8(a: Bytes, b: Bytes) -> Bytes = $adds_i(a, b);
                pub saturating_sub_i8(a: Bytes, b: Bytes) -> Bytes = $subs_i(a, b);
                // Bytes have no shifts or products of their own, so these work on pairs of them.
                shl_pairs(a: Bytes; count: u32) -> Bytes = $shl16(a, _mm_cvtsi32_si128(count as i32));
                shr_pairs(a: Bytes; count: u32) -> Bytes = $shr16(a, _mm_cvtsi32_si128(count as i32));
                mul_low_of_pairs(a: Bytes, b: Bytes) -> Bytes = $and($mul16(a, b), $splat16(0xff));
            }

            define! {
                pub fn le_u8(a: Bytes, b: Bytes) -> Bytes { eq(min_u8(a, b), a) }
                pub fn lt_u8(a: Bytes, b: Bytes) -> Bytes { not(le_u8(b, a)) }
                pub fn select(mask: Bytes, a: Bytes, b: Bytes) -> Bytes { or(and(mask, a), and(not(mask), b)) }
                pub fn min_i8(a: Bytes, b: Bytes) -> Bytes { select(lt_i8(b, a), b, a) }
                pub fn max_i8(a: Bytes, b: Bytes) -> Bytes { select(lt_i8(a, b), b, a) }
                pub fn shl_by(a: Bytes, count: u32) -> Bytes { and(shl_pairs(a, count), splat(0xff << count)) }
                pub fn shr_by_u8(a: Bytes, count: u32) -> Bytes { and(shr_pairs(a, count), splat(0xff >> count)) }

                pub fn shr_by_i8(a: Bytes, count: u32) -> Bytes {
                    sub(shr_by_u8(xor(a, splat(0x80)), count), splat(0x80 >> count))
                }

                pub fn mul(a: Bytes, b: Bytes) -> Bytes {
                    or(mul_low_of_pairs(a, b), shl_pairs(mul_low_of_pairs(shr_pairs(a, 8), shr_pairs(b, 8)), 8))
                }
            }
        }
    };
}
