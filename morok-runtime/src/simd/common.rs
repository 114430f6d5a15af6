//! What is defined in the same way for every instruction set.

/// Moves the vectors whose lanes are whole elements to and from arrays and memory.
macro_rules! whole_vectors {
    ($($vector:ident of $t:ty: $pack:ident, $unpack:ident, $load:ident, $store:ident;)*) => {
        define! {$(
            pub fn $pack(lanes: [$t; LANES]) -> $vector {
                // SAFETY: a vector is its lanes in order, and any bits are valid for either type.
                unsafe { std::mem::transmute::<[$t; LANES], $vector>(lanes) }
            }

            pub fn $unpack(v: $vector) -> [$t; LANES] {
                // SAFETY: a vector is its lanes in order, and any bits are valid for either type.
                unsafe { std::mem::transmute::<$vector, [$t; LANES]>(v) }
            }

            pub unsafe fn $load(p: *const $t, offset: i64) -> $vector {
                // SAFETY: the caller vouches for `LANES` elements, which is the size of the vector.
                unsafe { p.offset(offset as isize).cast::<$vector>().read_unaligned() }
            }

            pub unsafe fn $store(p: *mut $t, offset: i64, v: $vector) {
                // SAFETY: the caller vouches for `LANES` elements, which is the size of the vector.
                unsafe { p.offset(offset as isize).cast::<$vector>().write_unaligned(v) }
            }
        )*}
    };
}

/// Defines the operations that no instruction set does in its own way.
macro_rules! common_operations {
    () => {
        pub use crate::simd::scalar;
        pub use ::libm;

        // Conversions that differ only in the sign of a type that does not affect the bits.
        pub use self::{
            i32_from_i64 as i32_from_u64, i32_from_i64 as u32_from_i64, i32_from_i64 as u32_from_u64,
            i64_from_i32 as u64_from_i32, i64_from_u32 as u64_from_u32,
        };

        whole_vectors! {
            F32 of f32: pack_f32, unpack_f32, load_f32, store_f32;
            F64 of f64: pack_f64, unpack_f64, load_f64, store_f64;
            I32 of i32: pack_i32, unpack_i32, load_i32, store_i32;
            I64 of i64: pack_i64, unpack_i64, load_i64, store_i64;
        }

        define! {
            pub fn neg_i32(a: I32) -> I32 { sub_i32(splat_i32(0), a) }
            pub fn neg_i64(a: I64) -> I64 { sub_i64(splat_i64(0), a) }
            pub fn not_i32(a: I32) -> I32 { xor_i32(a, splat_i32(-1)) }
            pub fn not_i64(a: I64) -> I64 { xor_i64(a, splat_i64(-1)) }
            pub fn ne_i32(a: I32, b: I32) -> Mask { not_bool(eq_i32(a, b)) }
            pub fn ne_i64(a: I64, b: I64) -> Mask { not_bool(eq_i64(a, b)) }
            pub fn le_i32(a: I32, b: I32) -> Mask { not_bool(lt_i32(b, a)) }
            pub fn le_u32(a: I32, b: I32) -> Mask { not_bool(lt_u32(b, a)) }
            pub fn le_i64(a: I64, b: I64) -> Mask { not_bool(lt_i64(b, a)) }
            pub fn le_u64(a: I64, b: I64) -> Mask { not_bool(lt_u64(b, a)) }

            pub fn wrap_u8(a: I32) -> I32 { and_i32(a, splat_i32(0xff)) }
            pub fn wrap_u16(a: I32) -> I32 { and_i32(a, splat_i32(0xffff)) }
            pub fn wrap_i8(a: I32) -> I32 { shr_by_i32(shl_by_i32(a, 24), 24) }
            pub fn wrap_i16(a: I32) -> I32 { shr_by_i32(shl_by_i32(a, 16), 16) }

            pub fn shuffle_i32(a: I32, b: I32, lanes: [i32; LANES]) -> I32 {
                to_bits_f32(shuffle_f32(from_bits_f32(a), from_bits_f32(b), lanes))
            }

            pub fn shuffle_i64(a: I64, b: I64, lanes: [i32; LANES]) -> I64 {
                to_bits_f64(shuffle_f64(from_bits_f64(a), from_bits_f64(b), lanes))
            }

            pub fn f32_from_bf16(a: I32) -> F32 { from_bits_f32(shl_by_i32(a, 16)) }

            pub fn bf16_from_f32(a: F32) -> I32 {
                let bits = to_bits_f32(a);
                let quiet_nan = or_i32(shr_by_u32(bits, 16), splat_i32(0x40));
                select_i32(ne_f32(a, a), quiet_nan, shr_to_nearest_even(bits, 16))
            }

            /// Drops the low `count` bits, rounding.
            fn shr_to_nearest_even(a: I32, count: u32) -> I32 {
                let odd = and_i32(shr_by_u32(a, count), splat_i32(1));
                shr_by_u32(add_i32(add_i32(a, splat_i32((1 << (count - 1)) - 1)), odd), count)
            }

            pub unsafe fn load_bool(p: *const u8, offset: i64) -> Mask {
                // SAFETY: the caller's promise is the same.
                lt_i32(splat_i32(0), unsafe { load_u8(p, offset) })
            }

            pub unsafe fn store_bool(p: *mut u8, offset: i64, v: Mask) {
                // SAFETY: the caller's promise is the same.
                unsafe { store_u8(p, offset, i32_from_bool(v)) }
            }

            pub unsafe fn store_i8(p: *mut i8, offset: i64, v: I32) {
                // SAFETY: the caller's promise is the same.
                unsafe { store_u8(p.cast(), offset, v) }
            }

            pub unsafe fn store_i16(p: *mut i16, offset: i64, v: I32) {
                // SAFETY: the caller's promise is the same.
                unsafe { store_u16(p.cast(), offset, v) }
            }
        }

        lanewise! {
            rem_f32(a: f32, b: f32) -> f32 = a % b;
            rem_f64(a: f64, b: f64) -> f64 = a % b;
            div_i64(a: i64, b: i64) -> i64 = scalar::div_i64(a, b);
            div_u64(a: u64, b: u64) -> u64 = scalar::div_u64(a, b);
            rem_i64(a: i64, b: i64) -> i64 = scalar::rem_i64(a, b);
            rem_u64(a: u64, b: u64) -> u64 = scalar::rem_u64(a, b);
        }
    };
}

/// Defines `Mask` as an ordinary vector, and the masked moves of narrow elements, for a set with no mask registers.
macro_rules! vector_masks {
    () => {
        use crate::simd::tables::rarely;

        /// A vector of `bool`: each lane is all ones or all zeros.
        #[derive(Clone, Copy, Debug)]
        #[repr(transparent)]
        pub struct Mask(I32);

        /// What `lane_bits` gives when every lane is on.
        const EVERY_LANE: u32 = (1 << LANES) - 1;

        define! {
            pub fn splat_bool(x: bool) -> Mask { Mask(splat_i32(-i32::from(x))) }
            pub fn select_bool(mask: Mask, a: Mask, b: Mask) -> Mask { Mask(select_i32(mask, a.0, b.0)) }
            pub fn and_bool(a: Mask, b: Mask) -> Mask { Mask(and_i32(a.0, b.0)) }
            pub fn or_bool(a: Mask, b: Mask) -> Mask { Mask(or_i32(a.0, b.0)) }
            pub fn xor_bool(a: Mask, b: Mask) -> Mask { Mask(xor_i32(a.0, b.0)) }
            pub fn not_bool(a: Mask) -> Mask { Mask(not_i32(a.0)) }
            pub fn any_bool(a: Mask) -> bool { lane_bits(a) != 0 }
            pub fn i32_from_bool(a: Mask) -> I32 { neg_i32(a.0) }

            pub fn pack_bool(lanes: [bool; LANES]) -> Mask {
                let mut out = [0; LANES];
                for (out, on) in out.iter_mut().zip(&lanes) {
                    *out = -i32::from(*on);
                }
                Mask(pack_i32(out))
            }

            pub fn unpack_bool(v: Mask) -> [bool; LANES] {
                let mut out = [false; LANES];
                for (out, lane) in out.iter_mut().zip(&unpack_i32(v.0)) {
                    *out = *lane < 0;
                }
                out
            }
        }

        masked_loads! {
            load_masked_bool: load_bool(u8) -> Mask;
            load_masked_u8: load_u8(u8) -> I32;
            load_masked_i8: load_i8(i8) -> I32;
            load_masked_u16: load_u16(u16) -> I32;
            load_masked_i16: load_i16(i16) -> I32;
        }

        masked_stores! {
            store_masked_bool: store_bool(u8, Mask);
            store_masked_u8: store_u8(u8, I32);
            store_masked_i8: store_i8(i8, I32);
            store_masked_u16: store_u16(u16, I32);
            store_masked_i16: store_i16(i16, I32);
        }
    };
}

/// Defines the masked moves of whole lanes, for a set that has no instructions for them.
macro_rules! masked_moves_by_lane {
    () => {
        masked_loads! {
            load_masked_i32: load_i32(i32) -> I32;
            load_masked_i64: load_i64(i64) -> I64;
            load_masked_f32: load_f32(f32) -> F32;
            load_masked_f64: load_f64(f64) -> F64;
        }

        masked_stores! {
            store_masked_i32: store_i32(i32, I32);
            store_masked_i64: store_i64(i64, I64);
            store_masked_f32: store_f32(f32, F32);
            store_masked_f64: store_f64(f64, F64);
        }
    };
}

/// Defines what an instruction set with no masked moves and no fused multiply-add does lane by lane.
macro_rules! baseline_operations {
    () => {
        vector_masks!();
        masked_moves_by_lane!();
        shuffles_by_lane! { shuffle_f32: f32; shuffle_f64: f64; }

        lanewise! {
            mul_add_f32(a: f32, b: f32, c: f32) -> f32 = a.mul_add(b, c);
            mul_add_f64(a: f64, b: f64, c: f64) -> f64 = a.mul_add(b, c);
        }
    };
}

/// Defines streaming stores as ordinary ones, for a set that has none.
macro_rules! no_streaming {
    () => {
        pub use self::{
            store_f32 as stream_f32, store_f64 as stream_f64, store_i32 as stream_i32,
            store_i64 as stream_i64,
        };

        define! {
            pub fn fence() {}
        }
    };
}
