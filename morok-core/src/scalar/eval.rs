//! The reference semantics of scalars, shared by the constant folder and the interpreters.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, SQRT_2};
use std::fmt;

use super::{Alu, Elem, Scalar};

impl Alu {
    /// The sum of the products of the two lowest bytes, as a dot product of bytes takes them.
    fn byte_pair(self, x: i128, y: i128) -> i128 {
        let (first, second) = match self {
            Self::DotSigned => (x as i8 as i128, (x >> 8) as i8 as i128),
            _ => (x as u8 as i128, (x >> 8) as u8 as i128),
        };
        let sum = first * (y as i8 as i128) + second * ((y >> 8) as i8 as i128);
        if matches!(self, Self::DotSmall) { saturate(Elem::I16, sum) } else { sum }
    }

    /// The result of the operation. Elementary functions are computed by `libm` in `f64` and rounded once,
    /// so they are the same on every host.
    ///
    /// # Panics
    ///
    /// If there are too few operands, or the operation is not defined on their type.
    pub fn apply(self, operands: &[Scalar]) -> Scalar {
        let a = operands[0];
        let b = if self.arity() > 1 { operands[1] } else { a };
        match self {
            Self::Select if a.bits != 0 => b,
            Self::Select => operands[2],
            Self::MulAdd => mul_add(a, b, operands[2]),
            _ if a.elem.is_float() => self.on_floats(a, b),
            _ => self.on_ints(a, b),
        }
    }

    fn on_ints(self, a: Scalar, b: Scalar) -> Scalar {
        let (elem, x, y) = (a.elem, a.as_int(), b.as_int());
        let width = elem.bits();
        let count = b.bits as u32 & (width - 1);
        let unsigned = a.bits << (64 - width) >> (64 - width);
        let value = match self {
            Self::Add => x + y,
            Self::Sub => x - y,
            Self::Mul => x.wrapping_mul(y),
            Self::Div | Self::Rem | Self::DivEuclid | Self::RemEuclid if y == 0 => 0,
            Self::Div => x / y,
            Self::Rem => x % y,
            Self::DivEuclid => x.div_euclid(y),
            Self::RemEuclid => x.rem_euclid(y),
            Self::Neg => -x,
            Self::Abs => x.abs(),
            Self::Signum => x.signum(),
            Self::Min => x.min(y),
            Self::Max => x.max(y),
            Self::Not if matches!(elem, Elem::Bool) => 1 - x,
            Self::Not => !x,
            Self::And => x & y,
            Self::Or => x | y,
            Self::Xor => x ^ y,
            Self::Shl => x << count,
            Self::Shr => x >> count,
            Self::RotateLeft => (x << count) | (unsigned as i128 >> (width - count)),
            Self::CountOnes => unsigned.count_ones() as i128,
            Self::LeadingZeros => (unsigned.leading_zeros() - (64 - width)) as i128,
            Self::SaturatingAdd => saturate(elem, x + y),
            Self::SaturatingSub => saturate(elem, x - y),
            Self::MulHigh => x.wrapping_mul(y) >> width,
            Self::Average => (x + y + 1) >> 1,
            Self::Dot => i128::from(x as i16) * i128::from(y as i16) + (x >> 16) * (y >> 16),
            Self::DotSigned | Self::DotMixed | Self::DotSmall => {
                self.byte_pair(x, y) + self.byte_pair(x >> 16, y >> 16)
            }
            Self::Lt => return Scalar::bool(x < y),
            Self::Le => return Scalar::bool(x <= y),
            Self::Eq => return Scalar::bool(x == y),
            Self::Ne => return Scalar::bool(x != y),
            _ => panic!("`{}` is not defined on `{elem}`", self.name()),
        };
        Scalar::int(elem, value)
    }

    /// `f64` has over twice the digits of `f32`, so rounding `+ - * / sqrt` through it rounds correctly.
    fn on_floats(self, a: Scalar, b: Scalar) -> Scalar {
        let (elem, x, y) = (a.elem, a.as_float(), b.as_float());
        let sign = 1 << (elem.bits() - 1);
        let value = match self {
            Self::Add => x + y,
            Self::Sub => x - y,
            Self::Mul => x * y,
            Self::Div => x / y,
            Self::Rem => x % y,
            Self::DivEuclid if elem == Elem::F64 => x.div_euclid(y),
            Self::DivEuclid => (x as f32).div_euclid(y as f32) as f64,
            Self::RemEuclid => x.rem_euclid(y),
            Self::Signum => x.signum(),
            Self::Floor => x.floor(),
            Self::Ceil => x.ceil(),
            Self::Trunc => x.trunc(),
            Self::Round => x.round(),
            Self::RoundTiesEven => x.round_ties_even(),
            Self::Sqrt => x.sqrt(),
            Self::Neg => return Scalar { elem, bits: a.bits ^ sign },
            Self::Abs => return Scalar { elem, bits: a.bits & !sign },
            Self::Copysign => return Scalar { elem, bits: (a.bits & !sign) | (b.bits & sign) },
            Self::Min => return if y < x || x.is_nan() { b } else { a },
            Self::Max => return if y > x || x.is_nan() { b } else { a },
            Self::Minimum => return if y < x || y.is_nan() { b } else { a },
            Self::Maximum => return if y > x || y.is_nan() { b } else { a },
            Self::Lt => return Scalar::bool(x < y),
            Self::Le => return Scalar::bool(x <= y),
            Self::Eq => return Scalar::bool(x == y),
            Self::Ne => return Scalar::bool(x != y),
            _ => self.elementary(x, y),
        };
        Scalar::float(elem, value)
    }

    fn elementary(self, x: f64, y: f64) -> f64 {
        // An activation `x * weight` tends to zero where its weight does, even at minus infinity.
        let weighted = |weight: f64| if weight == 0.0 { -0.0 } else { x * weight };
        match self {
            Self::Cbrt => libm::cbrt(x),
            Self::Hypot => libm::hypot(x, y),
            Self::Powf => libm::pow(x, y),
            Self::Exp => libm::exp(x),
            Self::Exp2 => libm::exp2(x),
            Self::ExpM1 => libm::expm1(x),
            Self::Ln => libm::log(x),
            Self::Log2 => libm::log2(x),
            Self::Log10 => libm::log10(x),
            Self::Ln1p => libm::log1p(x),
            Self::Sin => libm::sin(x),
            Self::Cos => libm::cos(x),
            Self::Tan => libm::tan(x),
            Self::Asin => libm::asin(x),
            Self::Acos => libm::acos(x),
            Self::Atan => libm::atan(x),
            Self::Atan2 => libm::atan2(x, y),
            Self::Sinh => libm::sinh(x),
            Self::Cosh => libm::cosh(x),
            Self::Tanh => libm::tanh(x),
            Self::Erf => libm::erf(x),
            Self::Erfc => libm::erfc(x),
            Self::Sigmoid => sigmoid(x),
            Self::Gelu => weighted(0.5 * libm::erfc(-x * FRAC_1_SQRT_2)),
            Self::GeluTanh => weighted(sigmoid(SQRT_2 * FRAC_2_SQRT_PI * (x + 0.044715 * x * x * x))),
            Self::Silu => weighted(sigmoid(x)),
            Self::Softplus => x.max(0.0) + libm::log1p(libm::exp(-x.abs())),
            _ => panic!("`{}` is not defined on floats", self.name()),
        }
    }
}

fn sigmoid(x: f64) -> f64 {
    let small = libm::exp(-x.abs());
    (if x < 0.0 { small } else { 1.0 }) / (1.0 + small)
}

fn mul_add(a: Scalar, b: Scalar, c: Scalar) -> Scalar {
    let (x, y, z) = (a.as_float(), b.as_float(), c.as_float());
    match a.elem {
        Elem::F64 => Scalar::float(a.elem, x.mul_add(y, z)),
        _ => Scalar::float(a.elem, (x as f32).mul_add(y as f32, z as f32) as f64),
    }
}

fn saturate(elem: Elem, value: i128) -> i128 {
    let (least, greatest) = elem.int_range();
    value.clamp(least, greatest)
}

/// The integer as an `f64` whose last bit is set if any were dropped, so that it can be rounded again.
fn round_to_odd(value: i128) -> f64 {
    let magnitude = value.unsigned_abs();
    let dropped = (1 << (128 - magnitude.leading_zeros()).saturating_sub(f64::MANTISSA_DIGITS)) - 1;
    let odd = (magnitude | ((magnitude & dropped) + dropped)) & !dropped;
    if value < 0 { -(odd as f64) } else { odd as f64 }
}

/// The layout of a 16-bit float.
struct Half {
    fraction_bits: u32,
    bias: i32,
}

impl Half {
    fn of(elem: Elem) -> Self {
        match elem {
            Elem::F16 => Self { fraction_bits: 10, bias: 15 },
            _ => Self { fraction_bits: 7, bias: 127 },
        }
    }

    fn infinity(&self) -> u64 {
        0x7fff >> self.fraction_bits << self.fraction_bits
    }

    /// The spacing of the values that have this biased exponent, which is at least 1.
    fn spacing(&self, exponent: i32) -> f64 {
        f64::from_bits(((exponent - self.bias - self.fraction_bits as i32 + 1023) as u64) << 52)
    }

    fn decode(&self, bits: u64) -> f64 {
        let magnitude = bits & 0x7fff;
        let wide = if magnitude >= self.infinity() {
            f64::INFINITY.to_bits() | ((magnitude - self.infinity()) << (52 - self.fraction_bits))
        } else {
            let exponent = (magnitude >> self.fraction_bits).max(1);
            let units = magnitude - ((exponent - 1) << self.fraction_bits);
            (units as f64 * self.spacing(exponent as i32)).to_bits()
        };
        f64::from_bits(wide | (bits >> 15 << 63))
    }

    fn encode(&self, value: f64) -> u64 {
        let wide = value.abs().to_bits();
        let exponent = ((wide >> 52) as i32 - 1023 + self.bias).max(1);
        let magnitude = if value.is_nan() {
            self.infinity() | (1 << (self.fraction_bits - 1)) | (wide << 12 >> (64 - self.fraction_bits))
        } else if exponent > 2 * self.bias {
            self.infinity()
        } else {
            // Rounding up may carry into the exponent, as far as infinity.
            let units = (value.abs() / self.spacing(exponent)).round_ties_even() as u64;
            units + ((exponent as u64 - 1) << self.fraction_bits)
        };
        magnitude | (value.to_bits() >> 63 << 15)
    }
}

impl Scalar {
    /// The number converted as by `as`: rounded once to a float, or truncated and saturated to an integer.
    /// A `bool` is whether it is other than zero.
    pub fn float(elem: Elem, value: f64) -> Self {
        match elem {
            Elem::F64 => Self { elem, bits: value.to_bits() },
            Elem::F32 => Self { elem, bits: (value as f32).to_bits() as u64 },
            Elem::F16 | Elem::Bf16 => Self { elem, bits: Half::of(elem).encode(value) },
            Elem::Bool => Self::bool(value != 0.0),
            _ => Self::int(elem, saturate(elem, value as i128)),
        }
    }

    /// The value of a float, exactly; or the nearest `f64` to that of an integer or a `bool`.
    pub fn as_float(self) -> f64 {
        match self.elem {
            Elem::F64 => f64::from_bits(self.bits),
            Elem::F32 => f32::from_bits(self.bits as u32) as f64,
            Elem::F16 | Elem::Bf16 => Half::of(self.elem).decode(self.bits),
            _ => self.as_int() as f64,
        }
    }

    /// Zero, or `false`.
    pub const fn zero(elem: Elem) -> Self {
        Self { elem, bits: 0 }
    }

    /// One, or `true`.
    pub fn one(elem: Elem) -> Self {
        Self::float(elem, 1.0)
    }

    /// The least value: minus infinity for a float, `false` for a `bool`.
    pub fn lowest(elem: Elem) -> Self {
        if elem == Elem::Bool { Self::bool(false) } else { Self::float(elem, f64::NEG_INFINITY) }
    }

    /// The greatest value: infinity for a float, `true` for a `bool`.
    pub fn highest(elem: Elem) -> Self {
        Self::float(elem, f64::INFINITY)
    }

    /// The value converted as by `as`, rounding once. A `bool` becomes 0 or 1, and a number becomes a
    /// `bool` that tells whether it is other than zero.
    pub fn cast(self, to: Elem) -> Self {
        match to {
            _ if to == self.elem => self,
            _ if self.elem.is_float() => Self::float(to, self.as_float()),
            Elem::Bool | Elem::F64 => Self::float(to, self.as_float()),
            Elem::F16 | Elem::Bf16 | Elem::F32 => Self::float(to, round_to_odd(self.as_int())),
            _ => Self::from_bits(to, self.bits),
        }
    }

    /// The same bits as a type of the same size.
    pub const fn bitcast(self, to: Elem) -> Self {
        Self::from_bits(to, self.bits)
    }

    /// Reads what `Display` writes. An integer must be in range; a float may be any decimal, or its bits in
    /// hexadecimal after `0x`.
    pub fn parse(elem: Elem, text: &str) -> Option<Self> {
        if elem == Elem::Bool {
            text.parse().ok().map(Self::bool)
        } else if elem.is_int() {
            let value = text.parse().ok()?;
            (saturate(elem, value) == value).then(|| Self::int(elem, value))
        } else if let Some(digits) = text.strip_prefix("0x") {
            let bits = u64::from_str_radix(digits, 16).ok()?;
            Some(Self::from_bits(elem, bits)).filter(|value| value.bits == bits)
        } else if text == "NaN" {
            Some(Self::quiet_nan(elem))
        } else if elem == Elem::F32 {
            text.parse::<f32>().ok().map(|value| Self::float(elem, value as f64))
        } else {
            text.parse().ok().map(|value| Self::float(elem, value))
        }
    }

    /// The positive quiet NaN without a payload.
    fn quiet_nan(elem: Elem) -> Self {
        let infinity = Self::highest(elem).bits;
        Self { elem, bits: infinity | (1 << (infinity.trailing_zeros() - 1)) }
    }

    /// The value at the start of `bytes`, in native byte order. Any byte but 0 is `true`.
    pub fn read(elem: Elem, bytes: &[u8]) -> Self {
        let b = bytes;
        let bits = match elem.bytes() {
            1 if matches!(elem, Elem::Bool) => (b[0] != 0) as u64,
            1 => b[0] as u64,
            2 => u16::from_ne_bytes([b[0], b[1]]) as u64,
            4 => u32::from_ne_bytes([b[0], b[1], b[2], b[3]]) as u64,
            _ => u64::from_ne_bytes([b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]]),
        };
        Self::from_bits(elem, bits)
    }

    /// Stores the value at the start of `bytes`, in native byte order.
    pub fn write(self, bytes: &mut [u8]) {
        let b = bytes;
        match self.elem.bytes() {
            1 => b[0] = self.bits as u8,
            2 => [b[0], b[1]] = (self.bits as u16).to_ne_bytes(),
            4 => [b[0], b[1], b[2], b[3]] = (self.bits as u32).to_ne_bytes(),
            _ => [b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]] = self.bits.to_ne_bytes(),
        }
    }
}

/// The value without its type or any space. A NaN with a sign or a payload is its bits in hexadecimal.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.elem {
            Elem::Bool => write!(f, "{}", self.bits != 0),
            elem if elem.is_int() => write!(f, "{}", self.as_int()),
            elem if self.as_float().is_nan() && *self != Self::quiet_nan(elem) => {
                write!(f, "{:#x}", self.bits)
            }
            Elem::F64 => write!(f, "{:?}", self.as_float()),
            _ => write!(f, "{:?}", self.as_float() as f32),
        }
    }
}
