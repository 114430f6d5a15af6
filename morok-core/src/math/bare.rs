//! The primitives that x86 has no instruction for, made of those that it has. Only a [bare](crate::Target::is_bare) target
//! needs them.

use super::Emit;
use super::cast::odd_double;
use super::num::{Num, Operand, build, two_to};
use crate::scalar::Elem::{self, *};
use crate::scalar::{Alu, Scalar};

/// Emits an operation on vectors as others, or returns `None` if it has an instruction or must go lane by lane.
pub fn operation<E: Emit>(emit: &mut E, op: Alu, operands: &[E::Value]) -> Option<E::Value> {
    let formula: for<'a> fn(Num<'a>, Num<'a>) -> Num<'a> = match (op, emit.elem(operands[0])) {
        (Alu::Div, I32 | U32) => quotient,
        (Alu::Rem, I32 | U32) => |x, y| y.eq(0).select(0, x - x / y * y),
        (Alu::CountOnes, _) => |x, _| count_ones(x.bits()).bitcast(x.elem),
        (Alu::LeadingZeros, _) => |x, _| leading_zeros(x.bits()).cast(x.elem),
        _ => return None,
    };
    Some(build(emit, operands, &|nums| formula(nums[0], nums[nums.len() - 1])))
}

/// The same for a cast, of a vector or of a scalar.
pub fn cast<E: Emit>(emit: &mut E, value: E::Value, to: Elem, is_vector: bool) -> Option<E::Value> {
    let formula: for<'a> fn(Num<'a>, Elem) -> Num<'a> = match (emit.elem(value), to, is_vector) {
        (F32, Bf16, _) => |x, _| to_bf16(x),
        (F32 | F64, U32 | U64, _) => to_unsigned,
        (F32 | F64, I64, true) => |x, _| to_i64(x.cast(F64)),
        (U32, F32 | F64, false) => |x, to| x.cast(I64).cast(to),
        // Both halves convert exactly, so only their sum rounds.
        (U32, F32, true) => |x, _| (x >> 16).cast(I32).cast(F32) * 65536.0 + (x & 0xffff).cast(I32).cast(F32),
        (U32, F64, true) => |x, _| (x ^ (1 << 31)).bitcast(I32).cast(F64) + two_to(31),
        (U64, F64, _) => |x, _| from_biased(x, 0.0),
        (I64, F64, true) => |x, _| from_biased(x.bits() ^ i64::MIN, two_to(63)),
        (U64, F32, _) | (I64, F32, true) => |x, _| odd_double(x).cast(F32),
        _ => return None,
    };
    Some(build(emit, &[value], &|nums| formula(nums[0], to)))
}

/// A quotient of 32-bit integers that is not whole is too far from the next whole number for `f64` to round it there.
fn quotient<'a>(x: Num<'a>, y: Num<'a>) -> Num<'a> {
    let quotient = (x.cast(F64) / y.cast(F64)).cast(x.elem);
    y.eq(0).select(0, if x.elem == I32 { y.eq(-1).select(-x, quotient) } else { quotient })
}

fn count_ones(x: Num<'_>) -> Num<'_> {
    let repeated = |byte: u8| i64::from_le_bytes([byte; 8]);
    let pairs = x - ((x >> 1) & repeated(0x55));
    let nibbles = (pairs & repeated(0x33)) + ((pairs >> 2) & repeated(0x33));
    let bytes = (nibbles + (nibbles >> 4)) & repeated(0x0f);
    [8, 16, 32]
        .into_iter()
        .filter(|&shift| shift < x.elem.bits().into())
        .fold(bytes, |sum, shift: i64| sum + (sum >> shift))
        & 0x7f
}

fn leading_zeros(x: Num<'_>) -> Num<'_> {
    if x.elem == U64 {
        let high = (x >> 32).cast(U32);
        return leading_zeros(high.eq(0).select(x.cast(U32), high))
            + high.eq(0).select(32, x.constant(Scalar::zero(I32)));
    }
    // This reads the exponent of the number as a float. Clearing a bit below the first stops it from rounding up to the next
    // power of two, and a sign makes the exponent read as over 255.
    let exponent = ((x & !(x >> 8)).bitcast(I32).cast(F32).bits() >> 23).bitcast(I32);
    ((127 + 31).like(exponent) - exponent).binary(Alu::Max, 0).binary(Alu::Min, 32)
}

fn to_bf16(x: Num<'_>) -> Num<'_> {
    let bits = x.bits();
    let nearest = (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
    x.ne(x).select((bits >> 16) | 0x40, nearest).bitcast(I32).binary(Alu::And, 0xffff).cast(U16).bitcast(Bf16)
}

/// The upper half of the range is moved down into that of the signed type.
fn to_unsigned(x: Num<'_>, to: Elem) -> Num<'_> {
    let top = i64::from(to.bits()) - 1;
    let is_upper = two_to(top).like(x).le(x);
    let signed =
        is_upper.select(x - two_to(top), x).cast(if to == U32 { I32 } else { I64 }).binary(Alu::Max, 0);
    is_upper.select(signed | (1 << top), signed).bitcast(to)
}

/// It converts 32 bits at a time.
fn to_i64(x: Num<'_>) -> Num<'_> {
    let whole = x.eq(x).select(x, 0.0.like(x)).within(two_to(63)).trunc();
    let high = (whole * two_to(-32)).unary(Alu::Floor);
    // Adding this leaves a small integer in the low bits of the mantissa.
    let [high, low] = [high, whole - high * two_to(32)].map(|half| (half + 1.5 * two_to(52)).bitcast(I64));
    two_to(63).like(x).le(x).select(i64::MAX, (high << 32) | (low & 0xffff_ffff))
}

/// A `u64` less `bias`. Each half is planted in the mantissa of a power of two, and only the last addition rounds.
fn from_biased(x: Num<'_>, bias: f64) -> Num<'_> {
    let (high, low) = ((x >> 32) | x.bits_of(two_to(84)), (x & 0xffff_ffff) | x.bits_of(two_to(52)));
    (high.bits_to_float() - (two_to(84) + two_to(52) + bias)) + low.bits_to_float()
}
