//! What the operations mean, in plain Rust. An integer is its value and a float is its bits.

use morok_core::scalar::{Alu, Elem};

/// The least and greatest value.
pub fn limits(elem: Elem) -> (i128, i128) {
    match elem {
        Elem::Bool => (0, 1),
        Elem::U8 => (0, u8::MAX as i128),
        Elem::U16 => (0, u16::MAX as i128),
        Elem::U32 => (0, u32::MAX as i128),
        Elem::U64 => (0, u64::MAX as i128),
        Elem::I8 => (i8::MIN as i128, i8::MAX as i128),
        Elem::I16 => (i16::MIN as i128, i16::MAX as i128),
        Elem::I32 => (i32::MIN as i128, i32::MAX as i128),
        Elem::I64 => (i64::MIN as i128, i64::MAX as i128),
        _ => panic!("`{elem}` is no integer"),
    }
}

/// The value of a type that has the same low bits.
pub fn wrap(elem: Elem, value: i128) -> i128 {
    match elem {
        Elem::Bool => value & 1,
        Elem::U8 => value as u8 as i128,
        Elem::U16 | Elem::F16 | Elem::Bf16 => value as u16 as i128,
        Elem::U32 | Elem::F32 => value as u32 as i128,
        Elem::U64 | Elem::F64 => value as u64 as i128,
        Elem::I8 => value as i8 as i128,
        Elem::I16 => value as i16 as i128,
        Elem::I32 => value as i32 as i128,
        Elem::I64 => value as i64 as i128,
    }
}

pub fn to_float(elem: Elem, bits: i128) -> f64 {
    if let Elem::F32 = elem { f32::from_bits(bits as u32) as f64 } else { f64::from_bits(bits as u64) }
}

pub fn from_float(elem: Elem, value: f64) -> i128 {
    if let Elem::F32 = elem { (value as f32).to_bits() as i128 } else { value.to_bits() as i128 }
}

/// `as`, before an integer wraps.
pub fn cast(from: Elem, to: Elem, value: i128) -> i128 {
    match (from.is_float(), to) {
        (true, Elem::F32 | Elem::F64) => from_float(to, to_float(from, value)),
        (true, _) => (to_float(from, value) as i128).clamp(limits(to).0, limits(to).1),
        (false, Elem::F32) => (value as f32).to_bits() as i128,
        (false, Elem::F64) => (value as f64).to_bits() as i128,
        (false, Elem::Bool) => (value != 0) as i128,
        (false, _) => value,
    }
}

/// An operation on integers or `bool`s, before it wraps, if it has one or two operands and is defined on them.
pub fn on_integers(alu: Alu, elem: Elem, x: i128, y: i128) -> Option<i128> {
    let count = || y.rem_euclid(elem.bits() as i128) as u32;
    let unsigned = || x.rem_euclid(1 << elem.bits());
    Some(match alu {
        Alu::Add => x + y,
        Alu::Sub => x - y,
        Alu::Mul => x.wrapping_mul(y),
        Alu::Div | Alu::Rem | Alu::DivEuclid | Alu::RemEuclid if y == 0 => 0,
        Alu::Div => x / y,
        Alu::Rem => x % y,
        Alu::DivEuclid => x.div_euclid(y),
        Alu::RemEuclid => x.rem_euclid(y),
        Alu::Neg => -x,
        Alu::Abs => x.abs(),
        Alu::Signum => x.signum(),
        Alu::Min => x.min(y),
        Alu::Max => x.max(y),
        Alu::Not => !x,
        Alu::And => x & y,
        Alu::Or => x | y,
        Alu::Xor => x ^ y,
        Alu::Shl => x << count(),
        Alu::Shr => x >> count(),
        Alu::RotateLeft => unsigned() << count() | unsigned() >> (elem.bits() - count()),
        Alu::CountOnes => unsigned().count_ones() as i128,
        Alu::LeadingZeros => (unsigned().leading_zeros() + elem.bits() - 128) as i128,
        Alu::SaturatingAdd => (x + y).clamp(limits(elem).0, limits(elem).1),
        Alu::SaturatingSub => (x - y).clamp(limits(elem).0, limits(elem).1),
        Alu::MulHigh if elem == Elem::U64 => ((x as u128 * y as u128) >> 64) as i128,
        Alu::MulHigh => (x * y).div_euclid(1 << elem.bits()),
        Alu::Average => (x + y) - (x + y).div_euclid(2),
        Alu::Lt => (x < y) as i128,
        Alu::Le => (x <= y) as i128,
        Alu::Eq => (x == y) as i128,
        Alu::Ne => (x != y) as i128,
        _ => return None,
    })
}

/// An operation on floats. Going through `f64` does not change how these round in `f32`.
pub fn on_floats(alu: Alu, elem: Elem, x: i128, y: i128) -> Option<i128> {
    let (x, y) = (to_float(elem, x), to_float(elem, y));
    let value = match alu {
        Alu::Add => x + y,
        Alu::Sub => x - y,
        Alu::Mul => x * y,
        Alu::Div => x / y,
        Alu::Rem => x % y,
        Alu::Neg => -x,
        Alu::Abs => x.abs(),
        Alu::Sqrt => x.sqrt(),
        Alu::Minimum | Alu::Maximum if x.is_nan() || y.is_nan() => f64::NAN,
        Alu::Min | Alu::Max | Alu::Minimum | Alu::Maximum if x == y => x,
        Alu::Min | Alu::Minimum => x.min(y),
        Alu::Max | Alu::Maximum => x.max(y),
        Alu::Lt => return Some((x < y) as i128),
        Alu::Le => return Some((x <= y) as i128),
        Alu::Eq => return Some((x == y) as i128),
        Alu::Ne => return Some((x != y) as i128),
        _ => return None,
    };
    Some(from_float(elem, value))
}
