//! Shortens the long loops whose iterations are all alike.
//!
//! An axis that is broadcast, or that belongs to a tensor without elements, may be as long as any size and cost its
//! caller nothing. A loop along it runs once, or not at all if it holds only an empty loop.

use crate::ir::reduction::Slot;
use crate::ir::{AxisKind, DType, Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Reducer};

/// A loop with no more iterations than this is left to run them.
const LONG: i128 = 1 << 20;

/// A simplified kernel, with such loops shortened. Its own nest stays, since it has no tasks if it has no elements.
pub fn shorten_repeats(ir: &mut Ir, sink: Id) -> Id {
    let shortened = ir.transform(sink, OpSet::CLOSERS, |ir, old, src| {
        let mut closer = ir.with_sources(old, src);
        if !matches!(ir[old].op, Op::End | Op::Reduce(_)) || ir[sink].src[..] == [old] {
            return closer;
        }
        let mut counts = Vec::new();
        for at in 0..ir.closed(closer).len() {
            let range = ir.closed(closer)[at];
            let old = ir.extent(range);
            if ir[old].max <= LONG {
                continue;
            }
            let inner = least_extent(ir, closer, at + 1);
            let mut extent = inner.map_or(old, |inner| ir.unless_empty(old, inner));
            if let Some(differ) = iterations_differ(ir, closer, range) {
                let (one, once) = (ir.int(1), ir.min(extent, 1));
                counts.push(ir.select(differ, one, extent));
                extent = ir.select(differ, extent, once);
            }
            if extent != old {
                let short = ir.range_like(range, extent);
                closer = ir.recount(closer, range, short, &[short]);
            }
        }
        counts.into_iter().fold(closer, |reduce, count| repeated(ir, reduce, count))
    });
    ir.simplify(shortened)
}

/// The least extent among the loops of a nest, from the `first` on, that may be empty or very long, as those over run-time
/// sizes may.
fn least_extent(ir: &mut Ir, closer: Id, first: usize) -> Option<Id> {
    let mut extents: Vec<Id> = ir.closed(closer)[first..].iter().map(|&range| ir.extent(range)).collect();
    extents.retain(|&extent| ir[extent].min <= 0 && ir[extent].max > LONG && ir.is_fixed(extent));
    extents.into_iter().reduce(|a, b| ir.min(a, b))
}

/// The condition under which the terms of a reduction vary with a range, unless they always may: that one of the
/// reductions through which they use it has terms of its own.
fn iterations_differ(ir: &mut Ir, reduce: Id, range: Id) -> Option<Id> {
    let slots = ir.slots(reduce);
    let extents = ir.closed(reduce).iter().map(|&other| ir.extent(other));
    (!slots.is_empty() && !extents.clone().any(|extent| ir.varies(extent, range))).then_some(())?;
    // The first of equal terms is the best, wherever the others are.
    let values = slots.iter().zip(ir.body(reduce)).filter(|pair| *pair.0 != Slot::Position);
    let values: Vec<Id> = values.map(|pair| *pair.1).collect();
    let (values, mut inner) = (ir.node(Op::Group, DType::VOID, &values), Vec::new());
    let direct = ir.walk(values, |id| {
        let is_reduction = ir.varies(id, range) && matches!(ir[id].op, Op::Reduce(_));
        inner.extend(is_reduction.then_some(id));
        ir.varies(id, range) && !is_reduction
    });
    (!direct.contains(&range)).then_some(())?;
    let mut most = ir.int(0);
    for reduce in inner {
        let terms = least_extent(ir, reduce, 0)?;
        most = ir.max(most, terms);
    }
    Some(ir.lt(0, most))
}

/// A reduction without loops, whose results are those of another that takes each term `count` times.
fn repeated(ir: &mut Ir, reduce: Id, count: Id) -> Id {
    let (slots, mut results) = (ir.slots(reduce), ir.results(reduce));
    if slots.contains(&Slot::Value(Reducer::Prod)) {
        results = by_doubling(ir, &slots, &results, count);
    } else {
        for (result, _) in results.iter_mut().zip(&slots).filter(|pair| pair.1.counts()) {
            let factor = ir.cast(count, ir[*result].dtype);
            *result = ir.mul(*result, factor);
        }
    }
    ir.reduce(&slots, &results, &[])
}

/// `count` copies of some accumulators, combined in a step for each bit of the count.
fn by_doubling(ir: &mut Ir, slots: &[Slot], once: &[Id], count: Id) -> Vec<Id> {
    let more = ir.sub(count, 1);
    let (any, all, none) = (ir.lt(0, more), ir.int(63), ir.int(0));
    let bits = ir.select(any, all, none);
    let (bit, outer) = (ir.range(bits, 0, AxisKind::Ordered), [ir.live(once[0]), ir.live(count)].concat());
    let carries = ir.carries(&once.repeat(2), bit, &outer);
    let (total, power) = carries.split_at(once.len());
    let shifted = ir.alu(Alu::Shr, &[more, bit]);
    let digit = ir.with_integer(Alu::And, shifted, 1);
    let (is_set, sum) = (ir.lt(0, digit), ir.combine(slots, total, power, true));
    let mut steps: Vec<Id> =
        sum.into_iter().zip(total).map(|(new, &old)| ir.select(is_set, new, old)).collect();
    steps.extend(ir.combine(slots, power, power, true));
    let nothing = ir.group(&[]);
    let fold = ir.fold(nothing, &carries, &steps, bit);
    ir.finals(fold)[..once.len()].to_vec()
}
