//! Takes the terms of a contraction of narrow integers two at a time, which is one instruction for each vector of sums.

use crate::access::Roles;
use crate::ir::evaluate::trips;
use crate::ir::reduction::Slot;
use crate::ir::{DType, Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Elem, Reducer};

/// Each operand must be reused more often than this to pay for putting its pairs together.
const LEAST_REUSE: f64 = 3.0;

/// The kernel with every such contraction in pairs.
pub(super) fn pair_terms(ir: &mut Ir, sink: Id) -> Id {
    ir.transform(sink, OpSet::REDUCE, |ir, old, src| {
        let id = ir.with_sources(old, src);
        paired(ir, id).unwrap_or(id)
    })
}

fn paired(ir: &mut Ir, reduce: Id) -> Option<Id> {
    matches!(ir[reduce].op, Op::Reduce(_) if ir.slots(reduce) == [Slot::Value(Reducer::Sum)]).then_some(())?;
    let (term, ranges) = (ir.body(reduce)[0], ir.closed(reduce));
    let (a, b) = ir.as_binary(term, Alu::Mul).filter(|_| ir[term].dtype == DType::value(Elem::I32))?;
    let is_plain = |factor: Id| ir.fits(factor, Elem::I16) && !ir.reaches(factor, OpSet::CLOSERS);
    let is_free = |&range: &Id| ranges.iter().all(|&other| !ir.varies(ir.extent(other), range));
    let range =
        ranges.iter().copied().filter(is_free).max_by(|&a, &b| trips(ir, a).total_cmp(&trips(ir, b)))?;
    (is_plain(a) && is_plain(b) && trips(ir, range) >= 2.0).then_some(())?;
    Roles::of(ir, reduce, ir.live(reduce)).widest(LEAST_REUSE, |range| trips(ir, range))?;

    let (extent, count) = (ir.extent(range), ir.div_ceil(ir.extent(range), 2));
    let count = ir.simplify(count);
    let pair = ir.range_like(range, count);
    let [even, odd] = [0, 1].map(|parity| ir.affine(pair, 2, parity));
    let has_odd = ir.lt(odd, extent);
    Some(ir.recount_body(reduce, range, even, &[pair], |ir, pairs| {
        let (lows, highs) =
            (ir.copy(&[a, b], pairs), ir.copy_masked(&[a, b], &[(range, odd)], range, has_odd));
        let zero = ir.zero(ir[term].dtype);
        let highs = [ir.select(has_odd, highs[0], zero), highs[1]];
        let words = [0, 1].map(|at| {
            let halves =
                [ir.with_integer(Alu::And, lows[at], 0xffff), ir.with_integer(Alu::Shl, highs[at], 16)];
            ir.alu(Alu::Or, &halves)
        });
        vec![ir.alu(Alu::Dot, &words)]
    }))
}
