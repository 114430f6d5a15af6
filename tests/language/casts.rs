//! `as`, from every element type to every number type.

use crate::support::*;

macro_rules! casts {
    ($($test:ident: $from:ident = $values:expr, $widen:expr, fixed = $fixed:tt;)+) => {$(
        #[test]
        #[allow(clippy::unnecessary_cast)]
        fn $test() -> Outcome {
            // Rust cannot cast `bool` or the halves to everything, so these first widen without loss.
            let widen = $widen;
            table! {
                |a: $from, b: $from| $values.map(|value| (value, value)).into(),
                fixed = $fixed, assert_same_value;
                to_u8: u8 = a as u8 => widen(a) as u8;
                to_u16: u16 = a as u16 => widen(a) as u16;
                to_u32: u32 = a as u32 => widen(a) as u32;
                to_u64: u64 = a as u64 => widen(a) as u64;
                to_i8: i8 = a as i8 => widen(a) as i8;
                to_i16: i16 = a as i16 => widen(a) as i16;
                to_i32: i32 = a as i32 => widen(a) as i32;
                to_i64: i64 = a as i64 => widen(a) as i64;
                to_index: i64 = a as usize => widen(a) as u64 as i64;
                through_usize: f64 = a as usize as f64 => widen(a) as u64 as f64;
                to_f16: f16 = b as f16 => f16::from_f32(widen(b) as f32);
                to_bf16: bf16 = b as bf16 => bf16::from_f32(widen(b) as f32);
                to_f32: f32 = b as f32 => widen(b) as f32;
                to_f64: f64 = b as f64 => widen(b) as f64;
            }
            Ok(())
        }
    )+};
}

/// None is so near the middle of two halves that rounding through `f32` would matter.
const INTEGERS: [i64; 16] = [
    0,
    1,
    -1,
    127,
    -128,
    257,
    2049,
    32_768,
    65_520,
    16_777_217,
    (1 << 31) - 1,
    1 << 31,
    (1 << 53) + 1,
    (1 << 60) + (1 << 36) + 1,
    i64::MAX,
    i64::MIN,
];

const FLOATS: [f64; 21] = [
    0.0,
    -0.0,
    0.9,
    -0.9,
    -1.5,
    127.5,
    -129.0,
    255.9,
    2049.0,
    65_520.0,
    -32_769.0,
    2_147_483_648.0,
    -2_147_483_904.0,
    4_294_967_296.0,
    9.3e18,
    1.9e19,
    4e-8,
    1e-40,
    1e300,
    f64::NEG_INFINITY,
    f64::NAN,
];

casts! {
    from_bool: bool = [false, true], u8::from, fixed = [];
    from_u8: u8 = INTEGERS.map(|n| n as u8), u8::from, fixed = [];
    from_u16: u16 = INTEGERS.map(|n| n as u16), u16::from, fixed = [];
    from_u32: u32 = INTEGERS.map(|n| n as u32), u32::from, fixed = [];
    from_u64: u64 = INTEGERS.map(|n| n as u64), u64::from, fixed = [];
    from_i8: i8 = INTEGERS.map(|n| n as i8), i8::from, fixed = [];
    from_i16: i16 = INTEGERS.map(|n| n as i16), i16::from, fixed = [];
    from_i32: i32 = INTEGERS.map(|n| n as i32), i32::from, fixed = [[47]];
    from_i64: i64 = INTEGERS, i64::from, fixed = [];
    from_f16: f16 = FLOATS.map(f16::of), f16::to_f32, fixed = [];
    from_bf16: bf16 = FLOATS.map(bf16::of), bf16::to_f32, fixed = [];
    from_f32: f32 = FLOATS.map(f32::of), f32::from, fixed = [[47]];
    from_f64: f64 = FLOATS, f64::from, fixed = [];
}

#[test]
fn a_cast_to_a_half_rounds_once() -> Outcome {
    // Each is just above the middle of two halves, by less than an `f32` can show.
    table! {
        |a: f64, b: i64| vec![(2_049.000_001, (257 << 40) + 1)], fixed = [], assert_same_value;
        float: f16 = a as f16 => f16::from_f32(2050.0);
        integer: bf16 = b as bf16 => bf16::from_f32((258_i64 << 40) as f32);
    }
    Ok(())
}
