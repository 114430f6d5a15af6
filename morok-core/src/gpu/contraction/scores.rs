//! Turns the first product of a [`Chain`] into weights, in as few instructions as it can: they, and not the tensor
//! cores, bound attention.

use std::f64::consts::LOG2_E;

use super::chain::Chain;
use crate::access::stride;
use crate::gpu::flat::Point;
use crate::ir::{DType, Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Elem, Scalar};

/// The least scale that may be applied after the greatest score is subtracted. A difference that overflows then gives
/// no weight, and neither would that of the scaled scores.
const LEAST_SCALE: f64 = 1e-20;

/// A chain's score, taken apart: it is `scale * value` where the edges hold, and elsewhere gives no weight.
pub(super) struct Scores {
    pub value: Id,
    /// Comparisons that are linear in the row and the column. If they hold at the corners of a tile, they hold in it.
    pub edges: Id,
    scale: f64,
}

pub(super) fn number(ir: &mut Ir, value: f64) -> Id {
    ir.constant(Scalar::float(Elem::F32, value))
}

fn rough(ir: &mut Ir, alu: Alu, operands: &[Id]) -> Id {
    ir.node(Op::Rough(alu), DType::value(Elem::F32), operands)
}

/// Combines a value over the four threads that share a row.
pub(super) fn across_row(ir: &mut Ir, lane: Id, value: Id, combine: fn(&mut Ir, Id, Id) -> Id) -> Id {
    [1, 2].into_iter().fold(value, |value, bit| {
        let partner = ir.with_integer(Alu::Xor, lane, bit);
        let other = ir.exchange(value, partner);
        combine(ir, value, other)
    })
}

/// Combines values in a few chains, whose instructions can overlap.
fn in_chains(ir: &mut Ir, values: &[Id], combine: fn(&mut Ir, Id, Id) -> Id) -> Id {
    let (first, second) = values.split_at(values.len() / 2);
    let [a, b] =
        [first, second].map(|half| half[1..].iter().fold(half[0], |all, &next| combine(ir, all, next)));
    combine(ir, a, b)
}

impl Scores {
    pub fn new(ir: &mut Ir, chain: &Chain) -> Self {
        let (mask, mut value) = chain.masked_score(ir);
        let (ranges, mut scale) = (chain.first.sides.concat(), 1.0);
        let is_edge = |&clause: &Id| {
            let is_linear = |&side: &Id| ranges.iter().all(|&range| stride(ir, side, range).is_some());
            ranges.len() == 2
                && matches!(ir[clause].op, Op::Alu(Alu::Lt | Alu::Le))
                && !ir.reaches(clause, OpSet::MEMORY)
                && ir[clause]
                    .src
                    .iter()
                    .all(|side| ir[*side].dtype.is_index() && ir.is_modest(*side) && is_linear(side))
        };
        let (edges, rest): (Vec<Id>, Vec<Id>) = ir.conjuncts(mask).into_iter().partition(is_edge);
        if let (Op::Alu(alu @ (Alu::Mul | Alu::Div)), &[unscaled, by]) = (ir[value].op, &ir[value].src[..])
            && let Some(by) = ir.as_scalar(by).filter(|_| chain.exponential.is_some()).map(Scalar::as_float)
            && let factor @ LEAST_SCALE..=1.0 = if alu == Alu::Mul { by } else { by.recip() }
        {
            (value, scale) = (unscaled, factor);
        }
        let (rest, nothing) = (ir.all(&rest), chain.weightless(ir));
        Self { value: ir.select(rest, value, nothing), edges: ir.all(&edges), scale }
    }

    /// Whether the edges hold at a place, with its column within the row.
    pub fn is_inside(&self, ir: &mut Ir, [batch, row, column]: [&Point; 3]) -> Id {
        let edges = ir.copy(&[self.edges], &[&batch.pairs[..], &row.pairs, &column.pairs].concat())[0];
        ir.and(edges, column.active)
    }

    /// `exp(scale * (a - b))`, for a result that will be rounded to a half float.
    fn exp_of_difference(&self, ir: &mut Ir, a: Id, b: Id) -> Id {
        let (difference, scale) = (ir.sub(a, b), number(ir, self.scale * LOG2_E));
        let power = ir.mul(difference, scale);
        rough(ir, Alu::Exp2, &[power])
    }

    /// Turns a thread's values in a row into exponentials, updates the row's greatest value and the thread's sum, and
    /// gives what earlier sums must be multiplied by.
    pub fn exponentiate(&self, ir: &mut Ir, lane: Id, values: &mut [Id], running: &mut [Id]) -> Id {
        // This ignores a NaN, which spoils its row through its exponential.
        let greater = |ir: &mut Ir, a, b| rough(ir, Alu::Max, &[a, b]);
        let greatest = in_chains(ir, &[&running[..1], values].concat(), greater);
        let greatest = across_row(ir, lane, greatest, greater);
        // While all the scores are minus infinity their weights are zero, for a later one may be finite.
        let (lowest, zero) = (number(ir, f64::NEG_INFINITY), number(ir, 0.0));
        let is_lowest = ir.eq(greatest, lowest);
        let base = ir.select(is_lowest, zero, greatest);
        values.iter_mut().for_each(|value| *value = self.exp_of_difference(ir, *value, base));
        let (scale, added) =
            (self.exp_of_difference(ir, running[0], base), in_chains(ir, values, |ir, a, b| ir.add(a, b)));
        (running[0], running[1]) = (greatest, ir.fused(running[1], scale, added));
        scale
    }
}
