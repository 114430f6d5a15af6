//! Branch-free expansions of the operations and casts that hardware lacks.
//!
//! They are written against [`Emit`], so the same code builds IR or runs directly on numbers. What they emit
//! must run as written: reassociating it, or fusing a product into a sum, breaks their error bounds.

mod activation;
pub mod bare;
mod cast;
mod compensated;
mod erf;
mod exact;
mod exp;
mod log;
mod num;
mod pair;
mod power;
mod tables;
#[cfg(test)]
mod tests;
mod trig;

use crate::scalar::{Alu, Elem, Scalar};
pub use compensated::{corrected, lost_in_sum};

/// Where an expansion puts its operations.
pub trait Emit {
    /// A scalar, or a vector of them.
    type Value: Copy;

    /// Whether `MulAdd` is one instruction. Without it, none is emitted.
    fn has_fma(&self) -> bool;

    /// Whether a relative error of 1e-4 is allowed, with NaN results and the sign of zero unspecified.
    fn fast_math(&self) -> bool;

    /// The type of a value.
    fn elem(&self, value: Self::Value) -> Elem;

    /// The same number in every lane.
    fn constant(&mut self, value: Scalar) -> Self::Value;

    /// A primitive operation.
    fn alu(&mut self, op: Alu, operands: &[Self::Value]) -> Self::Value;

    /// A primitive cast.
    fn cast(&mut self, value: Self::Value, to: Elem) -> Self::Value;

    /// The same bits as another type of the same size.
    fn bitcast(&mut self, value: Self::Value, to: Elem) -> Self::Value;

    /// `usual`, except in the lanes where `rare` holds, which get libm's scalar `op` of the operands. Costs
    /// one test and branch when no lane is rare.
    fn patch(
        &mut self,
        op: Alu,
        rare: Self::Value,
        usual: Self::Value,
        operands: &[Self::Value],
    ) -> Self::Value;
}

/// Whether every target performs `op` on operands of this type.
pub fn is_primitive(op: Alu, elem: Elem) -> bool {
    use Alu::*;
    let float = matches!(elem, Elem::F32 | Elem::F64);
    let int = elem.is_int() && elem.bits() >= 32;
    match op {
        Select => true,
        Add | Sub | Mul | Div | Rem | Neg | Abs | Min | Max | Lt | Le | Eq | Ne => float || int,
        Sqrt | Minimum | Maximum | MulAdd | Floor | Ceil | Trunc | RoundTiesEven | Copysign => float,
        And | Or | Xor | Not => int || elem == Elem::Bool,
        Shl | Shr | CountOnes | LeadingZeros => int,
        _ => false,
    }
}

/// Whether every target performs this cast.
pub fn is_primitive_cast(from: Elem, to: Elem) -> bool {
    match (from, to) {
        _ if from == to => true,
        (_, Elem::Bool) => false,
        (Elem::F16 | Elem::Bf16, other) | (other, Elem::F16 | Elem::Bf16) => other == Elem::F32,
        (Elem::I32, _) | (_, Elem::I32) => true,
        _ => from.bits() >= 32 && to.bits() >= 32,
    }
}

/// Emits `op` as primitives, or returns `None` if it is one.
///
/// # Panics
///
/// If the operation is not defined on the operands.
pub fn expand<E: Emit>(emit: &mut E, op: Alu, operands: &[E::Value]) -> Option<E::Value> {
    let elem = emit.elem(operands[0]);
    if is_primitive(op, elem) {
        return None;
    }
    Some(num::build(emit, operands, &|nums| {
        let (x, y) = (nums[0], nums[nums.len() - 1]);
        if elem.is_float() { float(op, x, y) } else { exact::integer(op, x, y) }
    }))
}

/// Emits a cast as primitives, or returns `None` if it is one.
pub fn expand_cast<E: Emit>(emit: &mut E, value: E::Value, to: Elem) -> Option<E::Value> {
    if is_primitive_cast(emit.elem(value), to) {
        return None;
    }
    Some(num::build(emit, &[value], &|nums| cast::convert(nums[0], to)))
}

/// Emits a cast of an `f32` to a narrow integer as AVX does it best, or returns `None` for any other.
pub fn expand_narrowing<E: Emit>(emit: &mut E, value: E::Value, to: Elem) -> Option<E::Value> {
    let is_narrowing = emit.elem(value) == Elem::F32 && to.is_int() && to.bits() <= 16;
    is_narrowing.then(|| num::build(emit, &[value], &|nums| cast::to_narrow(nums[0], to)))
}

fn float<'a>(op: Alu, x: num::Num<'a>, y: num::Num<'a>) -> num::Num<'a> {
    match op {
        Alu::DivEuclid => exact::div_euclid(x, y),
        Alu::RemEuclid => exact::rem_euclid(x, y),
        Alu::Signum => exact::signum(x),
        Alu::Round => exact::round(x),
        Alu::Cbrt => power::cbrt(x),
        Alu::Hypot => power::hypot(x, y),
        Alu::Powf => power::powf(x, y),
        Alu::Exp => exp::exp(x),
        Alu::Exp2 => exp::exp2(x),
        Alu::ExpM1 => exp::exp_m1(x),
        Alu::Sinh => exp::sinh(x),
        Alu::Cosh => exp::cosh(x),
        Alu::Tanh => exp::tanh(x),
        Alu::Ln => log::ln(x),
        Alu::Log2 => log::log2(x),
        Alu::Log10 => log::log10(x),
        Alu::Ln1p => log::ln_1p(x),
        Alu::Sin => trig::sin(x),
        Alu::Cos => trig::cos(x),
        Alu::Tan => trig::tan(x),
        Alu::Asin => trig::asin(x),
        Alu::Acos => trig::acos(x),
        Alu::Atan => trig::atan(x),
        Alu::Atan2 => trig::atan2(x, y),
        Alu::Erf => erf::erf(x),
        Alu::Erfc => erf::erfc(x),
        Alu::Sigmoid => activation::sigmoid(x),
        Alu::Gelu => activation::gelu(x),
        Alu::GeluTanh => activation::gelu_tanh(x),
        Alu::Silu => activation::silu(x),
        Alu::Softplus => activation::softplus(x),
        _ => panic!("`{}` is not defined on `{}`", op.name(), x.elem),
    }
}
