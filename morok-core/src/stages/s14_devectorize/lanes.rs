//! How the lanes of an integer vector differ from one another, and the masks that follow from that.

use super::{LOADS, Piece, Splitter};
use crate::ir::{DType, Id, List, Op, OpSet};
use crate::scalar::{Alu, Elem};

/// The most nodes that one question may look at.
pub(super) const FUEL: u32 = 128;

/// Evenly spaced lanes of a wide node, as many as one of the target's vectors has.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lanes {
    pub first: u32,
    pub step: u32,
    pub count: u32,
}

/// How the offsets of the lanes of one vector relate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Run {
    Forwards,
    Backwards,
    Scattered,
}

impl Splitter<'_> {
    /// Neighbouring lanes for a vector that is being built.
    pub(super) fn starting_at(&self, first: u32) -> Lanes {
        Lanes { first, step: 1, count: self.width }
    }

    pub(super) fn numbers(&self, lanes: Lanes) -> Vec<i64> {
        (0..lanes.count).map(|at| i64::from(lanes.first + at * lanes.step)).collect()
    }

    pub(super) fn picked(&self, list: List, lanes: &[i64]) -> Vec<i64> {
        let values = self.ir.values(list);
        lanes.iter().map(|&lane| values[lane as usize]).collect()
    }

    /// How much an integer exceeds its value in the first of some lanes, in each, if that is constant.
    pub(super) fn steps(&self, id: Id, lanes: &[i64], fuel: &mut u32) -> Option<Vec<i64>> {
        let (ir, node) = (&*self.ir, &self.ir[id]);
        if matches!(node.op, Op::Splat)
            || lanes[0] == lanes[lanes.len() - 1] && lanes.iter().all(|&lane| lane == lanes[0])
        {
            return Some(vec![0; lanes.len()]);
        }
        *fuel = fuel.checked_sub(1).filter(|_| node.dtype.is_int() && node.dtype.elem().bits() == 64)?;
        match node.op {
            Op::VConst(list) => {
                let values = self.picked(list, lanes);
                values.iter().map(|value| value.checked_sub(values[0])).collect()
            }
            Op::Gep(list) => self.steps(node.src[0], &self.picked(list, lanes), fuel),
            Op::Cast => self.steps(node.src[0], lanes, fuel),
            Op::Alu(alu @ (Alu::Add | Alu::Sub)) => {
                let (a, b) = (self.steps(node.src[0], lanes, fuel)?, self.steps(node.src[1], lanes, fuel)?);
                a.iter()
                    .zip(b)
                    .map(|(a, b)| if alu == Alu::Add { a.checked_add(b) } else { a.checked_sub(b) })
                    .collect()
            }
            Op::Alu(Alu::Mul) => {
                let (a, b) = (node.src[0], node.src[1]);
                match ir.as_int(b).map(|scale| (a, scale)).or_else(|| Some((b, ir.as_int(a)?))) {
                    Some((other, scale)) => {
                        self.steps(other, lanes, fuel)?.iter().map(|step| step.checked_mul(scale)).collect()
                    }
                    None => self.uniform(&[a, b], lanes, fuel),
                }
            }
            Op::Alu(_) => self.uniform(&node.src, lanes, fuel),
            _ => None,
        }
    }

    /// No steps, if none of these has any.
    fn uniform(&self, operands: &[Id], lanes: &[i64], fuel: &mut u32) -> Option<Vec<i64>> {
        let none = Some(vec![0; lanes.len()]);
        if operands.iter().all(|&operand| self.steps(operand, lanes, fuel) == none) { none } else { None }
    }

    pub(super) fn run(&self, offset: Id, lanes: Lanes) -> Run {
        match self.steps(offset, &self.numbers(lanes), &mut { FUEL }) {
            Some(steps) if steps.iter().zip(0..).all(|(&step, lane)| step == lane) => Run::Forwards,
            Some(steps) if steps.iter().zip(0..).all(|(&step, lane)| step == -lane) => Run::Backwards,
            _ => Run::Scattered,
        }
    }

    /// The steps of `a - b`, if they are small and neither side can have wrapped between one lane and the next.
    pub(super) fn steps_between(&self, a: Id, b: Id, lanes: Lanes) -> Option<Vec<i64>> {
        let lanes = self.numbers(lanes);
        let cannot_wrap = |id: Id| self.ir.is_modest(id) || !self.ir.reaches(id, OpSet::of(&[Op::Cast]));
        let steps = |id: Id| {
            self.steps(id, &lanes, &mut { FUEL })
                .filter(|steps| cannot_wrap(id) || steps.iter().all(|&step| step == 0))
        };
        let (left, right) = (steps(a)?, steps(b)?);
        let small = |(a, b): (&i64, i64)| a.checked_sub(b).filter(|step| step.unsigned_abs() < 1 << 30);
        left.iter()
            .zip(right)
            .map(small)
            .collect::<Option<_>>()
            .filter(|_| self.ir.is_modest(a) || self.ir.is_modest(b))
    }

    /// If a `GEP` takes lanes of a condition on indices: that condition, on those lanes of its operands.
    pub(super) fn spread_mask(&mut self, gep: Id) -> Option<Id> {
        let (mask, ir) = (self.ir[gep].src[0], &mut *self.ir);
        let (Op::Gep(list), Op::Alu(alu @ (Alu::Lt | Alu::And))) = (ir[gep].op, ir[mask].op) else {
            return None;
        };
        (ir[mask].dtype.is_bool() && !ir.reaches(mask, LOADS.union(OpSet::CHECK))).then_some(())?;
        let lanes = ir.values(list).to_vec();
        let operands = [0, 1].map(|at| ir.gep(ir[mask].src[at], &lanes));
        Some(ir.alu(alu, &operands))
    }

    /// `a < b` as `steps < b₀ - a₀`, which is small enough for narrow lanes however wide the indices are.
    pub(super) fn mask(&mut self, a: Id, b: Id, lanes: Lanes, steps: &[i64]) -> Option<Id> {
        let b_is_modest = self.ir.is_modest(b);
        let [a, b] = self.need([a, b].map(|id| (id, Piece::Lane(lanes.first))))?[..] else { return None };
        let (ir, least, most) = (&mut *self.ir, *steps.iter().min()?, *steps.iter().max()? + 1);
        if least + 1 == most {
            let less = ir.lt(a, b);
            return Some(ir.splat(less, self.width));
        }
        let mut gap = ir.sub(b, a);
        if !ir.fits(gap, Elem::I64) {
            // The side with no useful bounds is brought near the other first, so that nothing wraps.
            let (wild, tame, low, high) =
                if b_is_modest { (a, b, -most, -least) } else { (b, a, least, most) };
            let (low, high) = (ir.add(tame, low), ir.add(tame, high));
            let near = ir.clamp(wild, low, high);
            gap = if b_is_modest { ir.sub(b, near) } else { ir.sub(near, a) };
        }
        let (gap, list) = (ir.clamp(gap, least, most), ir.list(steps));
        let steps = ir.node(Op::VConst(list), DType::INDEX.with_lanes(self.width), &[]);
        Some(ir.lt(steps, gap))
    }
}
