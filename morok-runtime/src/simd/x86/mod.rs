//! SSE2 and AVX2. Each file wraps the instructions that its set has; `derived` builds the rest from those.

/// Declares the vector types over the registers for `f32`, `f64` and integers.
macro_rules! vectors {
    ($singles:ty, $doubles:ty, $integers:ty) => {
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
        pub struct I64($integers, $integers);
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
    (Mask $args:tt $body:expr) => { Mask(I32(each_register!(0 $args $body))) };
    ($vector:ident $args:tt $body:expr) => { $vector(each_register!(0 $args $body)) };
    ($register:tt ($($arg:ident)*) $body:expr) => {{ $(let $arg = $arg.$register;)* $body }};
}

#[macro_use]
mod convert;
#[macro_use]
mod derived;
#[macro_use]
mod memory;
#[macro_use]
mod packed;

pub mod avx2;
pub mod sse2;
