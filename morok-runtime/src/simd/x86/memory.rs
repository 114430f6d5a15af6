//! The memory operations that x86 sets share.

/// Loads that widen to `I32`, each written as what it does to a register with the elements at its low end.
macro_rules! narrow_loads {
    ($($name:ident($elements:ident: $t:ty) = $body:expr;)*) => {
        define! {$(
            pub unsafe fn $name(p: *const $t, offset: i64) -> I32 {
                let bytes = LANES * size_of::<$t>();
                // SAFETY: the caller vouches for `LANES` elements.
                let $elements = unsafe { load_low(p.offset(offset as isize).cast(), bytes) };
                I32($body)
            }
        )*}
    };
}

/// The moves of narrow elements, for SSE2 and AVX2.
macro_rules! narrow_memory_operations {
    () => {
        define! {
            /// Reads 4, 8 or 16 bytes into the low end of a register.
            unsafe fn load_low(p: *const __m128i, bytes: usize) -> __m128i {
                // SAFETY: the caller vouches for that many bytes.
                unsafe {
                    match bytes {
                        4 => _mm_loadu_si32(p.cast()),
                        8 => _mm_loadl_epi64(p),
                        _ => _mm_loadu_si128(p),
                    }
                }
            }

            /// Writes the low 4, 8 or 16 bytes of a register.
            unsafe fn store_low(p: *mut __m128i, bytes: usize, v: __m128i) {
                // SAFETY: the caller vouches for that many bytes.
                unsafe {
                    match bytes {
                        4 => _mm_storeu_si32(p.cast(), v),
                        8 => _mm_storel_epi64(p, v),
                        _ => _mm_storeu_si128(p, v),
                    }
                }
            }

            pub unsafe fn store_u8(p: *mut u8, offset: i64, v: I32) {
                let words = low_words(wrap_u8(v));
                // SAFETY: the caller vouches for `LANES` elements.
                unsafe { store_low(p.offset(offset as isize).cast(), LANES, _mm_packus_epi16(words, words)) }
            }

            pub unsafe fn store_u16(p: *mut u16, offset: i64, v: I32) {
                // SAFETY: the caller vouches for `LANES` elements.
                unsafe { store_low(p.offset(offset as isize).cast(), 2 * LANES, low_words(v)) }
            }
        }
    };
}

/// What bears on the caches, given `stream_i32`.
macro_rules! cache_operations {
    () => {
        define! {
            pub unsafe fn stream_f32(p: *mut f32, offset: i64, v: F32) {
                // SAFETY: the caller's promise is the same.
                unsafe { stream_i32(p.cast(), offset, to_bits_f32(v)) }
            }

            pub unsafe fn stream_f64(p: *mut f64, offset: i64, v: F64) {
                // SAFETY: the caller's promise is the same.
                unsafe { stream_i64(p.cast(), offset, to_bits_f64(v)) }
            }

            pub unsafe fn stream_i64(p: *mut i64, offset: i64, v: I64) {
                // SAFETY: the caller vouches for `LANES` elements, which is two registers.
                unsafe {
                    let p = p.offset(offset as isize).cast();
                    stream_i32(p, 0, I32(v.0));
                    stream_i32(p, LANES as i64, I32(v.1));
                }
            }

            #[allow(unused_unsafe, reason = "older versions of Rust declare the intrinsic unsafe")]
            pub fn fence() {
                // SAFETY: the instruction only orders stores.
                unsafe { _mm_sfence() }
            }

            #[allow(unused_unsafe, reason = "older versions of Rust declare the intrinsic unsafe")]
            #[allow(clippy::not_unsafe_ptr_arg_deref, reason = "the pointer is only a hint")]
            pub fn prefetch(p: *const u8) {
                // SAFETY: the instruction never faults, whatever the address.
                unsafe { _mm_prefetch::<_MM_HINT_T0>(p.cast()) }
            }
        }
    };
}
