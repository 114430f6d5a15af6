//! Skips the terms that nothing needs: those of a search that has its answer, and those of a reduction for the outputs that a
//! choice does not take it for.
//!
//! The choice's condition first becomes a mask on the terms, which goes wherever the loops are moved. Once they have
//! their lanes, the reduction has no terms unless some lane wants it.

use super::Plan;
use crate::ir::evaluate::trips;
use crate::ir::reduction::Slot;
use crate::ir::{AxisKind, DType, Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Elem, Reducer};
use crate::target::Machine;

/// The most choices that are looked at, since each takes a walk over the kernel.
const MOST_CHOICES: usize = 8;

/// The kernel with such masks on the terms of its long reductions.
pub(super) fn mask_terms(ir: &mut Ir, sink: Id, machine: &Machine) -> Id {
    let mut choices = ir.find(sink, OpSet::alus(&[Alu::Select]));
    choices.retain(|&id| ir[id].src[1..].iter().any(|&branch| ir.reaches(branch, OpSet::REDUCE)));
    let mut masks = Vec::new();
    for (choice, side) in
        choices.into_iter().rev().take(MOST_CHOICES).flat_map(|choice| [(choice, 1), (choice, 2)])
    {
        let (condition, zero) = (ir[choice].src[0], ir.zero(ir[choice].dtype));
        let without = ir.with_source(choice, side, zero);
        let without = ir.replace(sink, &[(choice, without)]);
        let others: Vec<Op> = ir.find(without, OpSet::RANGE).into_iter().map(|range| ir[range].op).collect();
        for reduce in ir.find(ir[choice].src[side], OpSet::REDUCE) {
            let terms: f64 = ir.closed(reduce).iter().map(|&range| trips(ir, range)).product();
            let is_own = ir
                .closed(reduce)
                .iter()
                .all(|&range| !others.contains(&ir[range].op) && ir.is_fixed(ir.extent(range)));
            let is_plain =
                ir.slots(reduce).iter().all(|slot| slot.is_plain()) && !ir.reaches(reduce, OpSet::BUFFER);
            if is_own
                && is_plain
                && terms >= f64::from(machine.short_loop)
                && ir.varies_within(condition, reduce)
                && !ir.is_invariant(condition)
            {
                masks.push((reduce, if side == 1 { condition } else { ir.not(condition) }));
            }
        }
    }
    masks.sort_unstable();
    masks.dedup_by_key(|mask| mask.0);
    masks.retain(|mask| !ir.reaches(mask.1, OpSet::CLOSERS));
    ir.transform(sink, OpSet::REDUCE, |ir, old, src| {
        let (mut src, mask) = (src.to_vec(), masks.iter().find(|mask| mask.0 == old));
        for (term, slot) in src.iter_mut().zip(ir.slots(old)).filter(|_| mask.is_some()) {
            let identity = ir.identity(slot, ir[*term].dtype);
            *term = mask.map_or(*term, |mask| ir.select(mask.1, *term, identity));
        }
        ir.with_sources(old, &src)
    })
}

/// The kernel with each long `any` and `all` as a fold over blocks, which ends once the answer is known.
pub(super) fn stop_early(ir: &mut Ir, sink: Id, plan: &mut Plan, machine: &Machine) -> Id {
    ir.replace_reductions(sink, |ir, reduce| {
        let ([slot @ Slot::Value(reducer)], &[first, ref others @ ..]) =
            (&ir.slots(reduce)[..], ir.closed(reduce))
        else {
            return None;
        };
        let (slot, reducer, each) =
            (*slot, *reducer, others.iter().map(|&range| trips(ir, range)).product::<f64>());
        let block = (f64::from(machine.short_loop.pow(2)) * 16.0 / each).ceil();
        let applies = ir[ir.body(reduce)[0]].dtype.is_bool()
            && trips(ir, first) >= 4.0 * block
            && !ir.reaches(reduce, OpSet::CHECK.union(OpSet::BUFFER))
            && !ir.reaches(ir.extent(first), OpSet::MEMORY);
        applies.then_some(())?;
        let (identity, always, ranges) =
            (ir.identity(slot, DType::BOOL), ir.bool(true), ir.closed(reduce).to_vec());
        let (wanted, terms) = wanted(ir, reduce).unwrap_or((always, ir.body(reduce).to_vec()));
        let (count, size) = (ir.div_ceil(ir.extent(first), block as i64), ir.int(block as i64));
        let blocks = ir.range(count, plan.tiles_of(ir.axis(first)?), AxisKind::Ordered);
        let (part, plain) = (ir.part_of(first, blocks, size), ir.reduce(&[slot], &terms, &ranges));
        let counter = ir.affine(blocks, size, part);
        let inner = ir.recount(plain, first, counter, &[part]);
        let (found, outer) = (ir.results(inner)[0], ir.live(reduce).to_vec());
        let so_far = ir.carries(&[identity], blocks, &outer)[0];
        let is_open = if reducer == Reducer::Max { ir.not(so_far) } else { so_far };
        let src = [
            ir.group(&[]),
            ir.and(wanted, is_open),
            so_far,
            ir.alu(reducer.alu(Elem::Bool), &[so_far, found]),
            blocks,
        ];
        let fold = ir.node(Op::Fold, DType::VOID, &src);
        plan.note("a search ends once its answer is known".into());
        Some(ir.finals(fold))
    })
}

/// Where a reduction's terms count, if no step changes that, and those terms.
fn wanted(ir: &mut Ir, reduce: Id) -> Option<(Id, Vec<Id>)> {
    let (mask, terms) = ir.steady_mask(reduce)?;
    Some((if ir[ir.body(reduce)[0]].src[1] == terms[0] { mask } else { ir.not(mask) }, terms))
}

/// The kernel, whose loops have their lanes, with such reductions skipped.
pub(super) fn skip(ir: &mut Ir, sink: Id) -> Id {
    let sink = ir.simplify(sink);
    ir.replace_reductions(sink, |ir, reduce| {
        let (wanted, terms) = wanted(ir, reduce)?;
        let first = *ir.closed(reduce).first().filter(|&&first| !ir.is_lanes(first))?;
        let lanes: Vec<Id> = ir.live(wanted).iter().copied().filter(|&range| ir.is_lanes(range)).collect();
        let twin = |&range: &Id| {
            (range, ir.range(ir.extent(range), ir.axis(range).unwrap_or_default(), AxisKind::Unroll))
        };
        let pairs: Vec<(Id, Id)> = lanes.iter().map(twin).collect();
        let (each, twins) = (ir.copy(&[wanted], &pairs), Vec::from_iter(pairs.iter().map(|pair| pair.1)));
        let any = ir.reduce(&[Slot::Value(Reducer::Max)], &each, &twins);
        let (any, none) = (ir.results(any)[0], ir.int(0));
        let extent = ir.select(any, ir.extent(first), none);
        let (slots, ranges, own) =
            (ir.slots(reduce), ir.closed(reduce).to_vec(), ir.range_like(first, extent));
        let plain = ir.reduce(&slots, &terms, &ranges);
        let skipping = ir.recount(plain, first, own, &[own]);
        let results = ir.results(skipping).into_iter().zip(slots);
        let masked = |(result, slot): (Id, Slot)| {
            let identity = ir.identity(slot, ir[result].dtype);
            ir.select(wanted, result, identity)
        };
        Some(results.map(masked).collect())
    })
}
