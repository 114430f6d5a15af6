//! The least and greatest value of an integer node, from those of its sources.

use super::evaluate::ENDLESS;
use super::{DType, Id, Ir, Kind, Op};
use crate::scalar::{Alu, Scalar};

type Bounds = (i128, i128);

/// An index with a bound beyond this counts as unbounded, which keeps the arithmetic here from overflowing.
const HUGE: i128 = 1 << 120;

pub(super) fn of(ir: &Ir, op: Op, dtype: DType, src: &[Id]) -> Bounds {
    let whole = match dtype.kind {
        Kind::Index => (-HUGE, HUGE),
        Kind::Value(elem) if !elem.is_float() => elem.int_range(),
        _ => return (0, 0),
    };
    match derive(ir, op, dtype, src) {
        Some((min, max)) if whole.0 <= min && max <= whole.1 => (min, max),
        // An index does not wrap, so its sign survives.
        Some((min, _)) if dtype.is_index() && min >= 0 => (0, HUGE),
        _ => whole,
    }
}

fn derive(ir: &Ir, op: Op, dtype: DType, src: &[Id]) -> Option<Bounds> {
    let of = |at: usize| (ir[src[at]].min, ir[src[at]].max);
    match op {
        Op::Const(bits) => {
            let value = Scalar { elem: dtype.elem(), bits }.as_int();
            Some((value, value))
        }
        Op::VConst(list) => {
            Some((*ir.values(list).iter().min()? as i128, *ir.values(list).iter().max()? as i128))
        }
        Op::Var(_, max) if dtype.is_index() || max > 0 => Some((0, max as i128)),
        Op::Range { .. } | Op::Special | Op::ThreadId if !src.is_empty() => {
            Some((0, (of(0).1 - 1).clamp(0, ENDLESS.into())))
        }
        Op::Splat | Op::Gep(_) | Op::Check(_) | Op::Cast
            if !src.is_empty() && !ir[src[0]].dtype.is_float() =>
        {
            Some(of(0))
        }
        Op::Vectorize => (0..src.len()).map(of).reduce(hull),
        Op::Alu(alu) if src.len() == alu.arity() && !ir[src[0]].dtype.is_float() => match src.len() {
            1 => unary(alu, of(0), dtype),
            2 => binary(alu, of(0), of(1), dtype),
            _ => Some(hull(of(1), of(2))),
        },
        _ => None,
    }
}

fn hull(a: Bounds, b: Bounds) -> Bounds {
    (a.0.min(b.0), a.1.max(b.1))
}

fn unary(alu: Alu, a: Bounds, dtype: DType) -> Option<Bounds> {
    match alu {
        Alu::Neg => Some((-a.1, -a.0)),
        Alu::Abs => Some((a.0.max(-a.1).max(0), a.1.max(-a.0))),
        Alu::Not if dtype.is_bool() => Some((1 - a.1, 1 - a.0)),
        Alu::CountOnes | Alu::LeadingZeros => Some((0, dtype.elem().bits() as i128)),
        _ => None,
    }
}

fn binary(alu: Alu, a: Bounds, b: Bounds, dtype: DType) -> Option<Bounds> {
    let decided = |always: bool, never: bool| Some((always as i128, !never as i128));
    let shift =
        if b.0 == b.1 && 0 <= b.0 && b.0 < dtype.elem().bits() as i128 { Some(1 << b.0) } else { None };
    match alu {
        Alu::Add => Some((a.0 + b.0, a.1 + b.1)),
        Alu::Sub => Some((a.0 - b.1, a.1 - b.0)),
        Alu::Mul => Some(corners(a, b, i128::saturating_mul)),
        Alu::Shl => Some(corners(a, (shift?, shift?), i128::saturating_mul)),
        Alu::Shr => Some(corners(a, (shift?, shift?), i128::div_euclid)),
        Alu::Div if b.0 > 0 => Some(corners(a, b, |a, b| a / b)),
        Alu::DivEuclid if b.0 > 0 => Some(corners(a, b, i128::div_euclid)),
        Alu::Div | Alu::DivEuclid if b.0 == 0 => Some(hull(a, (0, 0))),
        Alu::Rem => {
            let most = (b.1.max(-b.0) - 1).max(0);
            Some((a.0.clamp(-most, 0), a.1.clamp(0, most)))
        }
        Alu::RemEuclid => Some((0, (b.1.max(-b.0) - 1).max(0))),
        Alu::Min => Some((a.0.min(b.0), a.1.min(b.1))),
        Alu::Max => Some((a.0.max(b.0), a.1.max(b.1))),
        Alu::And if dtype.is_bool() => Some((a.0 & b.0, a.1 & b.1)),
        Alu::Or if dtype.is_bool() => Some((a.0 | b.0, a.1 | b.1)),
        Alu::And if a.0 >= 0 && b.0 >= 0 => Some((0, a.1.min(b.1))),
        Alu::And if b.0 >= 0 => Some((0, b.1)),
        Alu::Xor if dtype.is_index() && a.0 >= 0 && b.0 >= 0 => {
            Some((0, ((a.1.max(b.1) as u128 + 1).next_power_of_two() - 1) as i128))
        }
        Alu::Lt => decided(a.1 < b.0, a.0 >= b.1),
        Alu::Le => decided(a.1 <= b.0, a.0 > b.1),
        Alu::Eq => decided(false, a.1 < b.0 || b.1 < a.0),
        Alu::Ne => decided(a.1 < b.0 || b.1 < a.0, false),
        _ => None,
    }
}

fn corners(a: Bounds, b: Bounds, op: fn(i128, i128) -> i128) -> Bounds {
    if b.0 == b.1 && b.0 > 0 {
        return (op(a.0, b.0), op(a.1, b.0));
    }
    let (w, x, y, z) = (op(a.0, b.0), op(a.0, b.1), op(a.1, b.0), op(a.1, b.1));
    (w.min(x).min(y).min(z), w.max(x).max(y).max(z))
}
