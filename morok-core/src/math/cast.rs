//! Casts as chains of primitive ones, which saturate and round as the single cast would.

use super::exact::clamp_to;
use super::is_primitive_cast;
use super::num::{Num, two_to};
use crate::scalar::{Elem, Scalar};

/// `x as to`.
pub fn convert(x: Num<'_>, to: Elem) -> Num<'_> {
    match (x.elem, to) {
        (from, _) if is_primitive_cast(from, to) => x.cast(to),
        (Elem::Bool, _) => x.select(x.constant(Scalar::one(to)), x.constant(Scalar::zero(to))),
        (Elem::F16 | Elem::Bf16, _) => convert(x.cast(Elem::F32), to),
        (Elem::U8 | Elem::U16 | Elem::I8 | Elem::I16, _) => narrow_to(x.cast(Elem::I32), to),
        (_, Elem::Bool) => x.ne(0.0),
        (Elem::F64, Elem::F16 | Elem::Bf16) => odd_single(x).cast(to),
        // An integer that `f32` cannot hold overflows `f16` either way.
        (_, Elem::F16) => x.cast(Elem::F32).cast(to),
        (_, Elem::Bf16) => convert(odd_double(x), to),
        (Elem::F32 | Elem::F64, _) => clamp_to(x.cast(Elem::I32), to).cast(to),
        _ => x.cast(Elem::I32).cast(to),
    }
}

/// Converts an `i32` that came from at most 16 bits, which `f32` holds exactly.
fn narrow_to(x: Num<'_>, to: Elem) -> Num<'_> {
    convert(if to.is_half() { x.cast(Elem::F32) } else { x }, to)
}

/// An `f64` truncated to `f32`, with the last bit set if any were dropped. Rounding that again to fewer
/// digits gives what rounding once would.
fn odd_single(x: Num<'_>) -> Num<'_> {
    let nearest = x.cast(Elem::F32);
    let (bits, back) = (nearest.bits(), nearest.cast(Elem::F64));
    let truncated = x.abs().lt(back.abs()).select(bits - 1, bits);
    back.eq(x).select(bits, truncated | 1).bits_to_float()
}

/// An integer as an `f64`: exact if it fits, else rounded to odd like [`odd_single`].
pub(super) fn odd_double(x: Num<'_>) -> Num<'_> {
    const DROPPED: i64 = (1 << 11) - 1;
    let nearest = x.cast(Elem::F64);
    if x.elem.bits() == 32 {
        return nearest;
    }
    let odd = (x | ((x & DROPPED) + DROPPED)) & !DROPPED;
    nearest.abs().lt(two_to(53)).select(nearest, odd.cast(Elem::F64))
}

/// An `f32` as an integer of up to 16 bits, for a target that truncates in one instruction and whose conversion does not
/// saturate. The last addition leaves the integer in the low bits of the mantissa.
pub fn to_narrow(x: Num<'_>, to: Elem) -> Num<'_> {
    let [least, greatest] =
        [Scalar::lowest(to), Scalar::highest(to)].map(|end| x.constant(end.cast(Elem::F32)));
    let number = if to.is_signed() { x.ne(x).select(0.0, x) } else { x };
    let above = least.lt(number).select(number, least);
    let within = above.lt(greatest).select(above, greatest);
    (within.trunc() + 1.5 * two_to(23)).bitcast(Elem::I32).cast(to)
}
