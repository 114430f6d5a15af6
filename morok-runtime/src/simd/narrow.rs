//! What the modules of narrow lanes share: `packed` has lanes of 8 bits, and `words` of 16.

/// Defines what either builds from its other operations. Its vectors are `Narrow`, and have lanes of this type.
macro_rules! common_narrow_operations {
    ($lane:ty) => {
        /// The number of lanes.
        pub const LANES: usize = size_of::<Narrow>() / size_of::<$lane>();

        define! {
            pub fn splat_bool(x: bool) -> Narrow { splat(<$lane>::from(x).wrapping_neg()) }
            pub fn from_bool(a: Narrow) -> Narrow { and(a, splat(1)) }
            pub fn not(a: Narrow) -> Narrow { xor(a, splat(<$lane>::MAX)) }
            pub fn neg(a: Narrow) -> Narrow { sub(splat(0), a) }
            pub fn ne(a: Narrow, b: Narrow) -> Narrow { not(eq(a, b)) }
        }

        whole_vectors! { Narrow of $lane: pack, unpack, load, store; }
    };
}

/// Defines the type of a module `packed`, and its other common operations.
macro_rules! common_byte_operations {
    ($register:ty) => {
        /// A vector of narrow lanes. A `bool` is all ones or all zeros.
        #[derive(Clone, Copy, Debug)]
        #[repr(transparent)]
        pub struct Narrow(pub(super) $register);

        common_narrow_operations!(u8);

        define! {
            pub fn le_i8(a: Narrow, b: Narrow) -> Narrow { not(lt_i8(b, a)) }

            pub fn to_i32(a: Narrow) -> super::I32 {
                // SAFETY: each is one register, in which any bits are valid.
                unsafe { std::mem::transmute::<Narrow, super::I32>(a) }
            }

            pub unsafe fn load_bool(p: *const u8, offset: i64) -> Narrow {
                // SAFETY: passed on to the caller.
                neg(unsafe { load(p, offset) })
            }

            pub unsafe fn store_bool(p: *mut u8, offset: i64, v: Narrow) {
                // SAFETY: passed on to the caller.
                unsafe { store(p, offset, from_bool(v)) }
            }
        }
    };
}

/// The same for a module `words`, in which a byte is extended as its type says.
macro_rules! common_word_operations {
    () => {
        pub use self::store_u8 as store_i8;
        pub use super::packed::{Narrow, and, or, select, xor};

        common_narrow_operations!(u16);

        define! {
            pub fn le_i16(a: Narrow, b: Narrow) -> Narrow { not(lt_i16(b, a)) }
            pub fn le_u16(a: Narrow, b: Narrow) -> Narrow { eq(saturating_sub_u16(a, b), splat(0)) }
            pub fn lt_u16(a: Narrow, b: Narrow) -> Narrow { not(le_u16(b, a)) }
            pub fn min_u16(a: Narrow, b: Narrow) -> Narrow { sub(a, saturating_sub_u16(a, b)) }
            pub fn max_u16(a: Narrow, b: Narrow) -> Narrow { add(b, saturating_sub_u16(a, b)) }
            pub fn abs(a: Narrow) -> Narrow { max_i16(a, neg(a)) }
            pub fn wrap_u8(a: Narrow) -> Narrow { and(a, splat(0xff)) }
            pub fn wrap_i8(a: Narrow) -> Narrow { shr_by_i16(shl_by(a, 8), 8) }

            pub unsafe fn load_u8(p: *const u8, offset: i64) -> Narrow {
                // SAFETY: the caller vouches for `LANES` bytes.
                widen(unsafe { p.offset(offset as isize).cast::<[u8; LANES]>().read() })
            }

            pub unsafe fn load_i8(p: *const u8, offset: i64) -> Narrow {
                // SAFETY: passed on to the caller.
                wrap_i8(unsafe { load_u8(p, offset) })
            }

            pub unsafe fn load_bool(p: *const u8, offset: i64) -> Narrow {
                // SAFETY: passed on to the caller.
                neg(unsafe { load_u8(p, offset) })
            }

            pub unsafe fn store_u8(p: *mut u8, offset: i64, v: Narrow) {
                // SAFETY: the caller vouches for `LANES` bytes.
                unsafe { p.offset(offset as isize).cast::<[u8; LANES]>().write(low_bytes(v)) }
            }

            pub unsafe fn store_bool(p: *mut u8, offset: i64, v: Narrow) {
                // SAFETY: passed on to the caller.
                unsafe { store_u8(p, offset, from_bool(v)) }
            }
        }
    };
}
