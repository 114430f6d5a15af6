//! Checks the reference semantics against Rust's own operations and the `half` crate.

use half::{bf16, f16};

use super::{Alu, Elem, Scalar};

/// A Rust type and its values as scalars.
trait Native: Copy {
    fn scalar(self) -> Scalar;
}

macro_rules! native {
    ($($type:ident $elem:ident |$x:ident| $bits:expr,)*) => {$(
        impl Native for $type {
            fn scalar(self) -> Scalar {
                let $x = self;
                Scalar { elem: Elem::$elem, bits: $bits as u64 }
            }
        }
    )*};
}

native! {
    bool Bool |x| x, u8 U8 |x| x, u16 U16 |x| x, u32 U32 |x| x, u64 U64 |x| x,
    i8 I8 |x| x, i16 I16 |x| x, i32 I32 |x| x, i64 I64 |x| x,
    f16 F16 |x| x.to_bits(), bf16 Bf16 |x| x.to_bits(), f32 F32 |x| x.to_bits(), f64 F64 |x| x.to_bits(),
}

#[track_caller]
fn assert_same(got: Scalar, want: impl Native) {
    let want = want.scalar();
    let both_nan = got.elem == want.elem && got.as_float().is_nan() && want.as_float().is_nan();
    assert!(got == want || both_nan, "{got} in {} is not {want} in {}", got.elem, want.elem);
}

/// The last is just above a tie of `f32`, by less than `f64` can hold.
const INTEGERS: [i64; 15] = [
    0,
    1,
    -1,
    3,
    -7,
    127,
    128,
    200,
    32767,
    32768,
    (1 << 31) - 1,
    1 << 31,
    i64::MAX,
    i64::MIN,
    (1 << 60) + (1 << 36) + 1,
];
const FLOATS: [f64; 14] = [
    0.0,
    -0.0,
    0.1,
    1.0,
    -2.5,
    3.5,
    300.7,
    -3e9,
    1e19,
    1e-40,
    1e300,
    f64::INFINITY,
    -f64::INFINITY,
    f64::NAN,
];

macro_rules! check_casts {
    ($x:expr) => { check_casts!($x; u8 u16 u32 u64 i8 i16 i32 i64 f32 f64) };
    ($x:expr; $($to:ident)*) => { $(assert_same($x.scalar().cast((0 as $to).scalar().elem), $x as $to);)* };
}

macro_rules! check_operations {
    ($x:ident, $y:ident; $($op:ident $want:expr,)*) => {
        $(assert_same(Alu::$op.apply(&[$x.scalar(), $y.scalar()]), $want);)*
    };
}

macro_rules! integer_tests {
    ($($type:ident)*) => {$(
        #[test]
        fn $type() {
            for (x, y) in INTEGERS.into_iter().flat_map(|x| INTEGERS.map(|y| (x as $type, y as $type))) {
                let quotient = |divide: fn($type, $type) -> $type| if y == 0 { 0 } else { divide(x, y) };
                check_operations!(x, y;
                    Add x.wrapping_add(y), Sub x.wrapping_sub(y), Mul x.wrapping_mul(y), Neg x.wrapping_neg(),
                    Div quotient($type::wrapping_div), DivEuclid quotient($type::wrapping_div_euclid),
                    Rem quotient($type::wrapping_rem), RemEuclid quotient($type::wrapping_rem_euclid),
                    Abs x.abs_diff(0) as $type, Signum x.cmp(&0) as $type, Min x.min(y), Max x.max(y),
                    Not !x, And x & y, Or x | y, Xor x ^ y, RotateLeft x.rotate_left(y as u32),
                    Shl x.wrapping_shl(y as u32), Shr x.wrapping_shr(y as u32),
                    CountOnes x.count_ones() as $type, LeadingZeros x.leading_zeros() as $type,
                    SaturatingAdd x.saturating_add(y), SaturatingSub x.saturating_sub(y),
                    Lt x < y, Le x <= y, Eq x == y, Ne x != y,
                );
                check_casts!(x);
            }
        }
    )*};
}

macro_rules! float_tests {
    ($($type:ident)*) => {$(
        #[test]
        fn $type() {
            for (x, y) in FLOATS.into_iter().flat_map(|x| FLOATS.map(|y| (x as $type, y as $type))) {
                let (least, greatest) = if x == y { (x, x) } else { (x.min(y), x.max(y)) };
                let or_nan = |value| if x.is_nan() || y.is_nan() { $type::NAN } else { value };
                check_operations!(x, y;
                    Add x + y, Sub x - y, Mul x * y, Div x / y, Rem x % y, Neg -x, Abs x.abs(), Sqrt x.sqrt(),
                    DivEuclid x.div_euclid(y), RemEuclid x.rem_euclid(y), Signum x.signum(),
                    Min least, Max greatest, Minimum or_nan(least), Maximum or_nan(greatest),
                    Floor x.floor(), Ceil x.ceil(), Trunc x.trunc(), Round x.round(),
                    RoundTiesEven x.round_ties_even(), Copysign x.copysign(y),
                    Lt x < y, Le x <= y, Eq x == y, Ne x != y,
                );
                assert_same(Alu::MulAdd.apply(&[x, y, -x * y].map(Native::scalar)), x.mul_add(y, -x * y));
                check_casts!(x);
            }
        }
    )*};
}

integer_tests!(u8 u16 u32 u64 i8 i16 i32 i64);
float_tests!(f32 f64);

#[test]
fn bools() {
    for (x, y) in [(false, false), (false, true), (true, false), (true, true)] {
        check_operations!(x, y; Not !x, And x & y, Or x | y, Xor x ^ y, Min x & y, Max x | y,);
        assert_same(x.scalar().cast(Elem::F32), f32::from(x));
        assert_same(Alu::Select.apply(&[x.scalar(), 1u8.scalar(), 2u8.scalar()]), if x { 1u8 } else { 2 });
    }
}

#[test]
fn halves_convert_as_the_half_crate_does() {
    for bits in 0..=u16::MAX {
        assert_same(f16::from_bits(bits).scalar().cast(Elem::F32), f16::from_bits(bits).to_f32());
        assert_same(bf16::from_bits(bits).scalar().cast(Elem::F32), bf16::from_bits(bits).to_f32());
        for low in [0, 0x0fff, 0x1000, 0x1001, 0x3000, 0x8000, 0x8001, 0xf000] {
            let x = f32::from_bits((u32::from(bits) << 16) | low);
            assert_same(x.scalar().cast(Elem::F16), f16::from_f32(x));
            assert_same(x.scalar().cast(Elem::Bf16), bf16::from_f32(x));
        }
    }
}

#[test]
fn halves_round_once() {
    assert_eq!(2049.000000001f64.scalar().cast(Elem::F16).as_float(), 2050.0);
    assert_eq!(257.000000001f64.scalar().cast(Elem::Bf16).as_float(), 258.0);
    assert_eq!(((257i64 << 54) + 1).scalar().cast(Elem::Bf16).as_float(), (258i64 << 54) as f64);
}

#[test]
fn limits() {
    assert_same(Scalar::lowest(Elem::Bool), false);
    assert_same(Scalar::highest(Elem::Bool), true);
    assert_same(Scalar::lowest(Elem::I8), i8::MIN);
    assert_same(Scalar::highest(Elem::U64), u64::MAX);
    assert_same(Scalar::lowest(Elem::F16), f16::NEG_INFINITY);
    assert_same(Scalar::one(Elem::Bf16), bf16::ONE);
}

#[test]
fn text_and_bytes_round_trip() {
    for elem in Elem::ALL {
        let spread = (0..4000u64).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let infinity = Scalar::highest(elem).bits;
        for bits in spread.chain([1, u64::MAX, infinity, infinity | 1, 1 << (elem.bits() - 1)]) {
            let value = Scalar::from_bits(elem, if elem == Elem::Bool { bits & 1 } else { bits });
            assert_eq!(Scalar::parse(elem, &value.to_string()), Some(value));
            let mut bytes = [0; 8];
            value.write(&mut bytes[..elem.bytes()]);
            assert_eq!(Scalar::read(elem, &bytes), value);
        }
    }
    assert_eq!(Scalar::read(Elem::I16, &(-300i16).to_ne_bytes()), (-300i16).scalar());
    let values = [0.1f32, -0.0, f32::from_bits(0x7fc0_0000), f32::from_bits(0xffc0_0001)];
    assert_eq!(values.map(|x| x.scalar().to_string()), ["0.1", "-0.0", "NaN", "0xffc00001"]);
}

#[test]
fn parse_refuses_what_does_not_fit() {
    for (elem, text) in [(Elem::U8, "256"), (Elem::U8, "-1"), (Elem::I32, "1.0"), (Elem::F16, "0x10000")] {
        assert_eq!(Scalar::parse(elem, text), None, "{text} as {elem}");
    }
}
