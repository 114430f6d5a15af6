//! Floats with 128 bits and a wide exponent, and their functions by textbook series.
//!
//! This is the reference for `f64`. It shares no formula or constant with the compiler, and is good to more
//! than 80 bits.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// `digits * 2^(exponent - 127)`. The top bit of `digits` is set unless the value is zero.
#[derive(Clone, Copy, Debug)]
pub struct Wide {
    negative: bool,
    digits: u128,
    exponent: i32,
}

const ZERO: Wide = Wide { negative: false, digits: 0, exponent: i32::MIN / 4 };
pub const ONE: Wide = Wide::new(false, 1, 127);
pub const LN_2: Wide = Wide::new(false, 0xb172_17f7_d1cf_79ab_c9e3_b398_03f2_f6af, -1);
pub const PI: Wide = Wide::new(false, 0xc90f_daa2_2168_c234_c4c6_628b_80dc_1cd1, 1);
/// The first 64 bits of `pi / 2`, and the next 128.
const HALF_PI: [Wide; 2] = [
    Wide::new(false, 0xc90f_daa2_2168_c234 << 64, 0),
    Wide::new(false, 0xc4c6_628b_80dc_1cd1_2902_4e08_8a67_cc74, -64),
];

impl From<f64> for Wide {
    fn from(value: f64) -> Self {
        let (fraction, exponent) = libm::frexp(value.abs());
        Self::new(value < 0.0, libm::ldexp(fraction, 64) as u128, exponent + 63)
    }
}

impl Neg for Wide {
    type Output = Self;

    fn neg(self) -> Self {
        Self { negative: !self.negative, ..self }
    }
}

impl<T: Into<Self>> Add<T> for Wide {
    type Output = Self;

    fn add(self, other: T) -> Self {
        let other = other.into();
        let is_larger = (self.exponent, self.digits) >= (other.exponent, other.digits);
        let (large, small) = if is_larger { (self, other) } else { (other, self) };
        let a = large.digits >> 1;
        let b = small.digits.unbounded_shr((large.exponent - small.exponent + 1) as u32);
        Self::new(
            large.negative,
            if large.negative == small.negative { a + b } else { a - b },
            large.exponent + 1,
        )
    }
}

impl<T: Into<Self>> Sub<T> for Wide {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl<T: Into<Self>> Mul<T> for Wide {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        let other = other.into();
        let halves = |digits: u128| (digits >> 64, digits as u64 as u128);
        let ((a, b), (c, d)) = (halves(self.digits), halves(other.digits));
        let digits = a * c + ((a * d) >> 64) + ((b * c) >> 64);
        Self::new(self.negative != other.negative, digits, self.exponent + other.exponent + 1)
    }
}

impl<T: Into<Self>> Div<T> for Wide {
    type Output = Self;

    fn div(self, other: T) -> Self {
        let other = other.into();
        let guess = Self::new(other.negative, u128::MAX / (other.digits >> 64), 62 - other.exponent);
        self * (guess + guess * (ONE - guess * other))
    }
}

impl Wide {
    const fn new(negative: bool, digits: u128, exponent: i32) -> Self {
        let spare = digits.leading_zeros();
        if digits == 0 {
            ZERO
        } else {
            Self { negative, digits: digits << spare, exponent: exponent - spare as i32 }
        }
    }

    pub fn to_f64(self) -> f64 {
        let magnitude = libm::ldexp(self.digits as f64, self.exponent - 127);
        if self.negative { -magnitude } else { magnitude }
    }

    /// `self * 2^exponent`.
    fn scale(self, exponent: i32) -> Self {
        Self::new(self.negative, self.digits, self.exponent + exponent)
    }

    pub fn abs(self) -> Self {
        Self { negative: false, ..self }
    }

    /// The sum of the series whose term `k` is `next(term k - 1, k)`.
    fn series(first: Self, next: impl Fn(Self, f64) -> Self) -> Self {
        let (mut sum, mut term, mut k) = (first, first, 0.0);
        while term.digits != 0 && term.exponent > sum.exponent - 125 {
            k += 1.0;
            term = next(term, k);
            sum = sum + term;
        }
        sum
    }

    pub fn sqrt(self) -> Self {
        if self.digits == 0 {
            return self;
        }
        let half = self.exponent / 2;
        let guess = Self::from(self.scale(-2 * half).to_f64().sqrt()).scale(half);
        (0..2).fold(guess, |root, _| (root + self / root).scale(-1))
    }

    pub fn exp_m1(self) -> Self {
        if self.exponent >= -1 {
            self.exp() - 1.0
        } else {
            Self::series(self, |term, k| term * self / (k + 1.0))
        }
    }

    /// Arguments beyond a million are far outside `f64`, and count as a million.
    pub fn exp(self) -> Self {
        let x = if self.exponent > 20 { Self { exponent: 20, ..self } } else { self };
        let twos = (x / LN_2).to_f64().round();
        ((x - LN_2 * twos).exp_m1() + 1.0).scale(twos as i32)
    }

    pub fn ln_1p(self) -> Self {
        // One step of Newton's method doubles the digits of the guess.
        let guess = Self::from(self.to_f64().ln_1p());
        if self.exponent >= -1 { (self + 1.0).ln() } else { guess + (self - guess.exp_m1()) / guess.exp() }
    }

    pub fn ln(self) -> Self {
        let twos = (self * 1.5).exponent;
        let excess = self.scale(-twos) - 1.0;
        LN_2 * f64::from(twos) + excess.ln_1p()
    }

    /// The sine and cosine, for arguments below 2^52.
    pub fn sin_cos(self) -> (Self, Self) {
        let turns = (self / HALF_PI[0]).to_f64().round();
        let r = self - HALF_PI[0] * turns - HALF_PI[1] * turns;
        let taylor = |first, odd: f64| {
            Self::series(first, |term, k| -term * r * r / ((2.0 * k + odd) * (2.0 * k + odd - 1.0)))
        };
        let (sin, cos) = (taylor(r, 1.0), taylor(ONE, 0.0));
        [(sin, cos), (cos, -sin), (-sin, -cos), (-cos, sin)][turns.rem_euclid(4.0) as usize]
    }

    /// Turns the point `(x, self)` back by a guess at its angle. What is left is its own tangent.
    pub fn atan2(self, x: Self) -> Self {
        let guess = Self::from(self.to_f64().atan2(x.to_f64()));
        let (sin, cos) = guess.sin_cos();
        guess + (self * cos - x * sin) / (x * cos + self * sin)
    }

    pub fn erf(self) -> Self {
        if self.exponent >= 2 {
            return Self { negative: self.negative, ..ONE - self.abs().erfc() };
        }
        let square = self * self;
        Self::series(self, |term, k| term * square / (k + 0.5)) * (-square).exp() * 2.0 / PI.sqrt()
    }

    /// From 4 upwards, by Laplace's continued fraction.
    pub fn erfc(self) -> Self {
        if self.exponent < 2 || self.negative {
            return ONE - self.erf();
        }
        let fraction = (1..80).rev().fold(self, |rest, k| self + Self::from(f64::from(k) / 2.0) / rest);
        (-self * self).exp() / (fraction * PI.sqrt())
    }

    pub fn sigmoid(self) -> Self {
        ONE / ((-self).exp() + 1.0)
    }
}
