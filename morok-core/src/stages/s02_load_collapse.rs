//! Stage 2 removes sums that have a closed form: those that pick one term, and those that count.

use super::{Kernel, Stage, settled};
use crate::ir::reduction::Slot;
use crate::ir::{DType, Id, Ir, Op, OpSet};
use crate::rewrite::{Direction, Rule, rewrite};
use crate::scalar::{Alu, Elem, Reducer};
use crate::target::Target;

pub(super) const STAGE: Stage =
    Stage { name: "load_collapse", run, holds: |ir, kernel, target| settled(ir, kernel, target, run) };

const RULES: &[Rule] =
    &[Rule::new("sum-of-one-term", OpSet::PICK, one_term), Rule::new("sum-of-a-prefix", OpSet::PICK, prefix)];

fn run(ir: &mut Ir, kernel: &mut Kernel, _: &Target) {
    kernel.sink = rewrite(ir, kernel.sink, &[RULES], Direction::TopDown);
}

/// A sum over one range of `WHERE(counter ∘ other, term, 0)`.
struct Masked {
    range: Id,
    comparison: Alu,
    /// An index that does not vary with the range.
    other: Id,
    term: Id,
}

fn masked_sum(ir: &mut Ir, pick: Id) -> Option<Masked> {
    let reduce = ir[pick].src[0];
    let [body, range] = ir[reduce].src[..] else { return None };
    let dtype = ir[body].dtype;
    if ir.slots(reduce) != [Slot::Value(Reducer::Sum)] {
        return None;
    }
    let is_mask = |id: Id| ir[id].op == Op::Cast && ir[ir[id].src[0]].dtype.is_bool();
    let (condition, term) = match (ir[body].op, &ir[body].src[..]) {
        (Op::Alu(Alu::Select), &[condition, term, zero]) if ir.is_zero(zero) => (condition, term),
        // In floats, a term that is not finite would survive being multiplied by zero.
        (Op::Alu(Alu::Mul), &[a, b]) if !dtype.is_float() || ir.options.fast_math => {
            let (mask, term) = if is_mask(a) { (a, b) } else { is_mask(b).then_some((b, a))? };
            (ir[mask].src[0], term)
        }
        _ => return None,
    };
    let (Op::Alu(comparison @ (Alu::Eq | Alu::Lt)), &[a, b]) = (ir[condition].op, &ir[condition].src[..])
    else {
        return None;
    };
    let is_counter = |id: Id| {
        id == range || ir[id].op == Op::Cast && ir[id].src[0] == range && ir[id].dtype.elem() == Elem::I64
    };
    let other = if is_counter(a) { b } else { (is_counter(b) && comparison == Alu::Eq).then_some(a)? };
    (!ir.varies(other, range) && !ir.reaches(other, OpSet::CHECK)).then(|| Masked {
        range,
        comparison,
        other: ir.cast(other, DType::INDEX),
        term,
    })
}

/// The sum of `WHERE(r == i, f(r), 0)` is `f(i)` if `i` is in the range. `i` may be any value, so the gate stays.
fn one_term(ir: &mut Ir, id: Id) -> Option<Id> {
    let Masked { range, comparison: Alu::Eq, other, term } = masked_sum(ir, id)? else { return None };
    let (present, zero) = (ir.within(other, ir.extent(range)), ir.zero(ir[id].dtype));
    let term = ir.copy_masked(&[term], &[(range, other)], range, present)[0];
    let term = ir.select(present, term, zero);
    // A sum starts from +0.0, which turns a term of -0.0 into that.
    Some(ir.add(term, zero))
}

/// The sum of an invariant `v` where `r < k` is `clamp(k, 0, n) * v`.
fn prefix(ir: &mut Ir, id: Id) -> Option<Id> {
    let Masked { range, comparison: Alu::Lt, other, term } = masked_sum(ir, id)? else { return None };
    if ir.varies(term, range) || ir[id].dtype.is_float() && !ir.options.fast_math {
        return None;
    }
    let count = ir.clamp(other, 0, ir.extent(range));
    let factor = ir.cast(count, ir[id].dtype);
    let total = ir.mul(factor, term);
    if !ir[id].dtype.is_float() {
        return Some(total);
    }
    // A sum of no terms is zero even if `v` is not finite.
    let (any, zero) = (ir.lt(0, count), ir.zero(ir[id].dtype));
    Some(ir.select(any, total, zero))
}
