//! Expansions with exact results: integer operations, and the roundings and signs of floats.

use super::is_primitive;
use super::num::{Num, Operand, two_to};
use crate::scalar::{Alu, Elem, Scalar};

/// Adding exactly a half would round the float just below a half up to 1.
pub fn round(x: Num<'_>) -> Num<'_> {
    let nearly_half = 0.5 - two_to(-x.fraction_bits() - 2);
    (x + nearly_half.like(x).times_sign_of(x)).trunc()
}

pub fn signum(x: Num<'_>) -> Num<'_> {
    match x.elem {
        Elem::F32 | Elem::F64 => x.ne(x).select(x, 1.0.like(x).times_sign_of(x)),
        Elem::I32 | Elem::I64 => x.binary(Alu::Min, 1).binary(Alu::Max, -1),
        _ => x.binary(Alu::Min, 1),
    }
}

pub fn div_euclid<'a>(x: Num<'a>, y: Num<'a>) -> Num<'a> {
    let (quotient, remainder) = match x.elem {
        Elem::F32 | Elem::F64 => ((x / y).trunc(), x % y),
        Elem::I32 | Elem::I64 => {
            let quotient = x / y;
            (quotient, x - quotient * y)
        }
        _ => return x / y,
    };
    remainder.lt(0.0).select(quotient - signum(y), quotient)
}

pub fn rem_euclid<'a>(x: Num<'a>, y: Num<'a>) -> Num<'a> {
    let remainder = x % y;
    match x.elem {
        Elem::U32 | Elem::U64 => remainder,
        _ => remainder.lt(0.0).select(remainder + y.abs(), remainder),
    }
}

fn dot_of_bytes<'a>(op: Alu, x: Num<'a>, y: Num<'a>) -> Num<'a> {
    let signed = |word: Num<'a>, at: i64| (word << (24 - 8 * at)) >> 24;
    let product =
        |at: i64| signed(y, at) * if op == Alu::DotSigned { signed(x, at) } else { (x >> (8 * at)) & 0xff };
    let [low, high] = [0, 2].map(|at| {
        let sum = product(at) + product(at + 1);
        if op == Alu::DotSmall { sum.binary(Alu::Max, -0x8000).binary(Alu::Min, 0x7fff) } else { sum }
    });
    low + high
}

/// Any operation on integers or `bool`s. One with a single operand ignores `y`.
pub fn integer<'a>(op: Alu, x: Num<'a>, y: Num<'a>) -> Num<'a> {
    match op {
        _ if is_primitive(op, x.elem) && op.arity() == 1 => x.unary(op),
        _ if is_primitive(op, x.elem) => x.binary(op, y),
        Alu::Min if x.elem == Elem::Bool => x & y,
        Alu::Max if x.elem == Elem::Bool => x | y,
        _ if x.elem.bits() < 32 => narrow(op, x, y),
        Alu::MulHigh => high_product(x, y),
        Alu::Average => (x | y) - ((x ^ y) >> 1),
        Alu::Dot => ((x << 16) >> 16) * ((y << 16) >> 16) + (x >> 16) * (y >> 16),
        Alu::DotSigned | Alu::DotMixed | Alu::DotSmall => dot_of_bytes(op, x, y),
        Alu::Signum => signum(x),
        Alu::DivEuclid => div_euclid(x, y),
        Alu::RemEuclid => rem_euclid(x, y),
        Alu::RotateLeft => {
            let (bits, count) = (x.bits(), y.bits());
            ((bits << count) | (bits >> -count)).bitcast(x.elem)
        }
        Alu::SaturatingAdd if x.elem.is_signed() => {
            let sum = x + y;
            saturate(sum, (sum ^ x) & (sum ^ y), x)
        }
        Alu::SaturatingSub if x.elem.is_signed() => {
            let difference = x - y;
            saturate(difference, (difference ^ x) & (x ^ y), x)
        }
        Alu::SaturatingAdd => x + y.binary(Alu::Min, !x),
        Alu::SaturatingSub => x.binary(Alu::Max, y) - y,
        _ => panic!("`{}` is not defined on `{}`", op.name(), x.elem),
    }
}

fn high_product<'a>(x: Num<'a>, y: Num<'a>) -> Num<'a> {
    if x.elem.bits() == 32 {
        let wide = Elem::int(64, x.elem.is_signed());
        return ((x.cast(wide) * y.cast(wide)).bits() >> 32).cast(x.elem);
    }
    let [(a, b), (c, d)] = [x, y].map(|factor| (factor.bits() >> 32, factor.bits() & 0xffff_ffff));
    let first = a * d + ((b * d) >> 32);
    let unsigned = (a * c + (first >> 32) + ((b * c + (first & 0xffff_ffff)) >> 32)).bitcast(x.elem);
    if x.elem.is_signed() { unsigned - ((x >> 63) & y) - ((y >> 63) & x) } else { unsigned }
}

/// `wrapped`, or where `overflow` is negative, the limit on the side of `side`.
fn saturate<'a>(wrapped: Num<'a>, overflow: Num<'a>, side: Num<'a>) -> Num<'a> {
    let [lowest, highest] = [Scalar::lowest, Scalar::highest].map(|limit| side.constant(limit(side.elem)));
    overflow.lt(0).select(side.lt(0).select(lowest, highest), wrapped)
}

/// An `i32` clamped to the range of an 8- or 16-bit type.
pub fn clamp_to(wide: Num<'_>, elem: Elem) -> Num<'_> {
    let (least, greatest) = elem.int_range();
    wide.binary(Alu::Max, least as i64).binary(Alu::Min, greatest as i64)
}

/// An operation on 8- or 16-bit integers, performed in `i32`.
fn narrow<'a>(op: Alu, x: Num<'a>, y: Num<'a>) -> Num<'a> {
    let (elem, width) = (x.elem, i64::from(x.elem.bits()));
    let a = x.cast(Elem::I32);
    let b = if op.arity() == 1 { a } else { y.cast(Elem::I32) };
    let unsigned = || if elem.is_signed() { a & ((1 << width) - 1) } else { a };
    let wide = match op {
        Alu::Shl | Alu::Shr => a.binary(op, b & (width - 1)),
        Alu::RotateLeft => {
            let shifted = unsigned() << (b & (width - 1));
            shifted | (shifted >> width)
        }
        Alu::MulHigh => (a * b) >> width,
        Alu::CountOnes => unsigned().unary(op),
        Alu::LeadingZeros => unsigned().unary(op) - (32 - width),
        Alu::SaturatingAdd => clamp_to(a + b, elem),
        Alu::SaturatingSub => clamp_to(a - b, elem),
        _ => integer(op, a, b),
    };
    wide.cast(op.result(elem))
}
