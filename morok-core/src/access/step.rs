//! How an offset moves along a loop.

use crate::ir::evaluate::estimate;
use crate::ir::{Id, Ir, Op, OpSet};
use crate::scalar::Alu;

/// The most nodes to visit, since a shared one is visited again.
const FUEL: u32 = 128;

/// What one iteration of a loop adds to an offset. Each number is in elements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// Always this.
    Constant(i64),
    /// Always the same, and likely this, but only the call knows.
    Symbolic(f64),
    /// Likely this, but for the edges, where a `min`, a `max` or a choice holds the offset back.
    Clamped(f64),
    /// This in the mean, through a quotient or a remainder.
    Periodic(f64),
    /// Anything: the offset is read from data, or is no formula that is understood.
    Data,
}

impl Step {
    /// The likely distance between one place and the next, unless it could be any.
    pub fn likely(self) -> Option<f64> {
        match self {
            Self::Constant(step) => Some(step as f64),
            Self::Symbolic(step) | Self::Clamped(step) | Self::Periodic(step) => Some(step),
            Self::Data => None,
        }
    }

    /// Whether neighbouring iterations have one place, or places side by side.
    pub fn is_adjacent(self) -> bool {
        matches!(self, Self::Constant(-1..=1))
    }

    /// A step of the less regular kind of two.
    fn join(self, other: Self, likely: impl Fn(f64, f64) -> f64) -> Self {
        let (Some(a), Some(b)) = (self.likely(), other.likely()) else { return Self::Data };
        match (self, other) {
            (Self::Periodic(_), _) | (_, Self::Periodic(_)) => Self::Periodic(likely(a, b)),
            (Self::Clamped(_), _) | (_, Self::Clamped(_)) => Self::Clamped(likely(a, b)),
            _ => Self::Symbolic(likely(a, b)),
        }
    }

    fn combine(self, other: Self, exact: fn(i64, i64) -> Option<i64>, likely: fn(f64, f64) -> f64) -> Self {
        match (self, other) {
            (Self::Constant(a), Self::Constant(b)) => exact(a, b).map_or(Self::Data, Self::Constant),
            _ => self.join(other, likely),
        }
    }
}

/// How an offset moves along a range.
pub fn step(ir: &Ir, offset: Id, range: Id) -> Step {
    fn of(ir: &Ir, id: Id, range: Id, fuel: &mut u32) -> Step {
        // A counter does not change with the loop that its extent depends on.
        if ir.axis(id).is_some() || !ir.varies(id, range) {
            return Step::Constant(i64::from(id == range));
        }
        if *fuel == 0 {
            return Step::Data;
        }
        *fuel -= 1;
        let (src, mut along) = (&ir[id].src, |source: Id| of(ir, source, range, fuel));
        let value = |id: Id| ir.as_int(id).map_or_else(|| Step::Symbolic(estimate(ir, id)), Step::Constant);
        let longer = |a: f64, b: f64| if a.abs() < b.abs() { b } else { a };
        match ir[id].op {
            Op::Alu(Alu::Add) => along(src[0]).combine(along(src[1]), i64::checked_add, |a, b| a + b),
            Op::Alu(Alu::Sub) => along(src[0]).combine(along(src[1]), i64::checked_sub, |a, b| a - b),
            Op::Alu(Alu::Mul) if !(ir.varies(src[0], range) && ir.varies(src[1], range)) => {
                let at = usize::from(ir.varies(src[1], range));
                along(src[at]).combine(value(src[1 - at]), i64::checked_mul, |a, b| a * b)
            }
            Op::Alu(Alu::Div | Alu::DivEuclid) if !ir.varies(src[1], range) => {
                along(src[0]).join(Step::Periodic(estimate(ir, src[1])), |a, b| a / b.max(1.0))
            }
            Op::Alu(Alu::Rem | Alu::RemEuclid) if !ir.varies(src[1], range) => {
                along(src[0]).join(Step::Periodic(0.0), longer)
            }
            Op::Alu(Alu::Min | Alu::Max | Alu::Select) if !ir.reaches(src[0], OpSet::MEMORY) => {
                let either = along(src[src.len() - 2]).join(along(src[src.len() - 1]), longer);
                either.join(Step::Clamped(0.0), longer)
            }
            Op::Cast if ir[src[0]].dtype.is_int() && ir[src[0]].dtype.elem().bits() == 64 => along(src[0]),
            _ => Step::Data,
        }
    }
    of(ir, offset, range, &mut { FUEL })
}

/// That step, if it is a constant.
pub fn stride(ir: &Ir, offset: Id, range: Id) -> Option<i64> {
    if let Step::Constant(stride) = step(ir, offset, range) { Some(stride) } else { None }
}

/// How much an offset grows from one value of a range to the next, as a formula.
pub fn growth(ir: &mut Ir, offset: Id, range: Id) -> Id {
    let next = ir.add(range, 1);
    let later = ir.copy(&[offset], &[(range, next)])[0];
    let difference = ir.sub(later, offset);
    ir.simplify(difference)
}
