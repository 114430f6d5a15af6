//! What the instruction sets with real vector registers share.

/// Declares the vector types over the registers for `f32`, `f64`, and 32- and 64-bit integers.
macro_rules! vectors {
    ($singles:ty, $doubles:ty, $integers:ty, $longs:ty) => {
        /// The number of lanes in every vector.
        pub const LANES: usize = size_of::<$singles>() / 4;

        /// A vector of `f32`.
        #[derive(Clone, Copy, Debug)]
        #[repr(transparent)]
        pub struct F32($singles);

        /// A vector of `f64`.
        #[derive(Clone, Copy, Debug)]
        #[repr(C)]
        pub struct F64($doubles, $doubles);

        /// A vector of integers of up to 32 bits.
        #[derive(Clone, Copy, Debug)]
        #[repr(transparent)]
        pub struct I32($integers);

        /// A vector of 64-bit integers.
        #[derive(Clone, Copy, Debug)]
        #[repr(C)]
        pub struct I64($longs, $longs);
    };
}

/// Vector functions, each written as what it does to one register. A parameter after `;` is a scalar.
macro_rules! registerwise {
    ($($vis:vis $name:ident($($arg:ident: $t:ty),* $(; $x:ident: $s:ty)?) -> $out:ident = $body:expr;)*) => {
        define! {$(
            $vis fn $name($($arg: $t,)* $($x: $s)?) -> $out { each_register!($out($($arg)*) $body) }
        )*}
    };
}

/// Builds a vector by evaluating an expression with each argument standing for one of its registers.
#[rustfmt::skip]
macro_rules! each_register {
    (F64 $args:tt $body:expr) => { F64(each_register!(0 $args $body), each_register!(1 $args $body)) };
    (I64 $args:tt $body:expr) => { I64(each_register!(0 $args $body), each_register!(1 $args $body)) };
    (Halves $args:tt $body:expr) => { Halves(each_register!(0 $args $body), each_register!(1 $args $body)) };
    (Mask $args:tt $body:expr) => { Mask(I32(each_register!(0 $args $body))) };
    ($vector:ident $args:tt $body:expr) => { $vector(each_register!(0 $args $body)) };
    ($register:tt ($($arg:ident)*) $body:expr) => {{ $(let $arg = $arg.$register;)* $body }};
}

/// Defines what every set builds in the same way from its other operations.
///
/// A comparison of 64-bit lanes first gives a *wide* mask, in two parts as its operands are. `blend_f64` and
/// `blend_i64` take that as it is, which saves narrowing it to a `Mask` and widening it again. `truncate_f64`
/// must turn 2^31 into `i32::MIN`.
macro_rules! derived_operations {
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
            pub fn eq_i64(a: I64, b: I64) -> Mask { narrow(wide_eq_i64(a, b)) }
            pub fn lt_i64(a: I64, b: I64) -> Mask { narrow(wide_lt_i64(a, b)) }
            pub fn lt_u64(a: I64, b: I64) -> Mask { narrow(wide_lt_u64(a, b)) }

            pub fn select_f32(mask: Mask, a: F32, b: F32) -> F32 { blend_f32(mask.0, a, b) }
            pub fn select_f64(mask: Mask, a: F64, b: F64) -> F64 { blend_f64(widen(mask), a, b) }
            pub fn select_i32(mask: Mask, a: I32, b: I32) -> I32 { blend_i32(mask.0, a, b) }
            pub fn select_i64(mask: Mask, a: I64, b: I64) -> I64 { blend_i64(widen(mask), a, b) }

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
            fn unless_zero(b: I32, a: I32) -> I32 { select_i32(eq_i32(b, splat_i32(0)), splat_i32(0), a) }
        }
    };
}

/// Defines what follows from wide masks that are `I64`s, for a set with no extremes of 64-bit integers.
macro_rules! wide_vector_masks {
    () => {
        define! {
            fn narrow(wide: I64) -> Mask { Mask(i32_from_i64(wide)) }
            fn widen(mask: Mask) -> I64 { i64_from_i32(mask.0) }

            pub fn min_i64(a: I64, b: I64) -> I64 { blend_i64(wide_lt_i64(a, b), a, b) }
            pub fn max_i64(a: I64, b: I64) -> I64 { blend_i64(wide_lt_i64(a, b), b, a) }
            pub fn min_u64(a: I64, b: I64) -> I64 { blend_i64(wide_lt_u64(a, b), a, b) }
            pub fn max_u64(a: I64, b: I64) -> I64 { blend_i64(wide_lt_u64(a, b), b, a) }
        }
    };
}
