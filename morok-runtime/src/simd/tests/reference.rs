//! What the operations that `std` lacks must give, worked out the slow way.

use super::samples::{Sample, assert_same, cases};
use crate::simd::scalar;

/// The first of the least of the operands that are numbers.
pub fn min(a: f64, b: f64) -> f64 {
    if a == b { a } else { [a, b].into_iter().filter(|x| !x.is_nan()).reduce(f64::min).unwrap_or(a) }
}

pub fn max(a: f64, b: f64) -> f64 {
    -min(-a, -b)
}

pub fn minimum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { min(a, b) }
}

pub fn maximum(a: f64, b: f64) -> f64 {
    -minimum(-a, -b)
}

pub fn div(a: i128, b: i128) -> i128 {
    a.checked_div(b).unwrap_or(0)
}

pub fn rem(a: i128, b: i128) -> i128 {
    a.checked_rem(b).unwrap_or(0)
}

/// A 16-bit floating-point format.
#[derive(Clone, Copy, PartialEq)]
pub struct Half {
    mantissa_bits: i32,
}

pub const F16: Half = Half { mantissa_bits: 10 };
pub const BF16: Half = Half { mantissa_bits: 7 };

impl Half {
    fn infinity(self) -> u16 {
        0x7fff >> self.mantissa_bits << self.mantissa_bits
    }

    /// The value of bits without a sign, as if the exponents went on for ever.
    fn magnitude(self, bits: u16) -> f64 {
        let (one, bias) = (1 << self.mantissa_bits, (1 << (14 - self.mantissa_bits)) - 1);
        let (exponent, mantissa) = (i32::from(bits) / one, i32::from(bits) % one);
        let mantissa = if exponent == 0 { mantissa } else { mantissa + one };
        f64::from(mantissa) * 2f64.powi(exponent.max(1) - bias - self.mantissa_bits)
    }

    pub fn value(self, bits: u16) -> f32 {
        let size = if bits & 0x7fff > self.infinity() {
            f32::NAN
        } else if bits & 0x7fff == self.infinity() {
            f32::INFINITY
        } else {
            self.magnitude(bits & 0x7fff) as f32
        };
        if bits < 0x8000 { size } else { -size }
    }

    /// Each value and tie, and the floats on either side of the tie, with the bits that they round to.
    pub fn roundings(self) -> impl Iterator<Item = (f32, u16)> {
        let finite = (0..self.infinity()).flat_map(move |below| {
            let tie = f64::midpoint(self.magnitude(below), self.magnitude(below + 1)) as f32;
            let even = below + below % 2;
            [(self.value(below), below), (tie.next_down(), below), (tie, even), (tie.next_up(), below + 1)]
        });
        let huge = [f32::MAX, f32::INFINITY].map(|x| (x, self.infinity()));
        let nan = [0x7f80_0001, 0x7fc0_0000, 0x7fff_ffff].map(|x| (f32::from_bits(x), self.infinity() + 1));
        finite.chain(huge).chain(nan).flat_map(|(x, bits)| [(x, bits), (-x, bits | 0x8000)])
    }

    /// Whether `x` is half-way from these bits to the next greater in size.
    pub fn is_tie(self, x: f32, bits: u16) -> bool {
        let below = bits & 0x7fff;
        f64::from(x.abs()) == f64::midpoint(self.magnitude(below), self.magnitude(below + 1))
    }

    /// Asserts that the bits are equal, or both NaN.
    #[track_caller]
    pub fn assert_rounds(self, x: f32, got: u16, want: u16) {
        assert!(got == want || self.value(got).same(self.value(want)), "{x:e} gave {got:#x}, not {want:#x}");
    }
}

macro_rules! check_pairs {
    ($t:ty: $($function:ident as $reference:ident),*) => {
        let (values, cases) = cases::<$t>(2);
        for [a, b, _] in cases.into_iter().map(|case| case.map(|n| values[n])) {$(
            let want = $reference(a.into(), b.into()) as $t;
            let name = stringify!($function);
            assert_same(scalar::$function(a, b), want, format_args!("{name}({a:?}, {b:?})"));
        )*}
    };
}

#[test]
fn scalar_extremes_and_divisions() {
    check_pairs!(f32: min_f32 as min, max_f32 as max, minimum_f32 as minimum, maximum_f32 as maximum);
    check_pairs!(f64: min_f64 as min, max_f64 as max, minimum_f64 as minimum, maximum_f64 as maximum);
    check_pairs!(i32: div_i32 as div, rem_i32 as rem);
    check_pairs!(u32: div_u32 as div, rem_u32 as rem);
    check_pairs!(i64: div_i64 as div, rem_i64 as rem);
    check_pairs!(u64: div_u64 as div, rem_u64 as rem);
}

#[test]
fn scalar_halves() {
    for bits in 0..=u16::MAX {
        assert_same(scalar::f32_from_f16(bits), F16.value(bits), format_args!("f16 {bits:#x}"));
        assert_same(scalar::f32_from_bf16(bits), BF16.value(bits), format_args!("bf16 {bits:#x}"));
    }
    F16.roundings().for_each(|(x, want)| F16.assert_rounds(x, scalar::f16_from_f32(x), want));
    BF16.roundings().for_each(|(x, want)| BF16.assert_rounds(x, scalar::bf16_from_f32(x), want));
}
