//! Sums of narrow integers. They get narrow accumulators, and a contraction takes its terms two or four at a time, which is one
//! instruction for each vector of sums.

use super::propose::SHORT_GROUP;
use super::words::Words;
use crate::access::{Roles, byte_dot};
use crate::ir::evaluate::trips;
use crate::ir::reduction::Slot;
use crate::ir::{DType, Id, Ir, Kind, Op, OpSet};
use crate::scalar::{Alu, Elem, Reducer};
use crate::target::Target;

/// Each operand must be reused more often than this to pay for putting its pairs together.
const LEAST_REUSE: f64 = 3.0;

/// The kernel with 32 bits for each sum of 64-bit integers that its bounds let have them.
pub(super) fn narrow_sums(ir: &mut Ir, sink: Id) -> Id {
    ir.replace_reductions(sink, |ir, reduce| {
        let (slots, terms, ranges) = (ir.slots(reduce), ir.body(reduce).to_vec(), ir.closed(reduce).to_vec());
        let count: f64 = ranges.iter().map(|&range| ir[ir.extent(range)].max as f64).product();
        let is_small = |ir: &Ir, slot: Slot, term: Id| {
            let greatest = ir[term].max.max(-ir[term].min) as f64 * if slot.counts() { count } else { 1.0 };
            let is_long = matches!(ir[term].dtype.kind, Kind::Value(Elem::I64 | Elem::U64));
            slot == Slot::Value(Reducer::Sum) && is_long && greatest <= f64::from(i32::MAX)
        };
        slots.iter().zip(&terms).any(|(&slot, &term)| is_small(ir, slot, term)).then_some(())?;
        let narrow = |(&slot, &term): (&Slot, &Id)| {
            if is_small(ir, slot, term) { in_32_bits(ir, term, 4) } else { term }
        };
        let narrow: Vec<Id> = slots.iter().zip(&terms).map(narrow).collect();
        let narrow = ir.reduce(&slots, &narrow, &ranges);
        Some(
            ir.results(narrow)
                .into_iter()
                .zip(terms)
                .map(|(total, term)| ir.cast(total, ir[term].dtype))
                .collect(),
        )
    })
}

/// The kernel with a cast through `i16` on each factor of a sum that fits one, where rules may then find it narrow.
pub(super) fn narrow_factors(ir: &mut Ir, sink: Id) -> Id {
    ir.transform(sink, OpSet::REDUCE, |ir, old, src| {
        let mut src = src.to_vec();
        for (term, slot) in src.iter_mut().zip(ir.slots(old)) {
            let mut factors = ir.as_binary(*term, Alu::Mul).map_or(vec![*term], |(a, b)| vec![a, b]);
            let dtype = ir[*term].dtype;
            if slot == Slot::Value(Reducer::Sum)
                && dtype.is_int()
                && dtype.elem().bytes() == 4
                && factors.iter().all(|&id| ir.fits(id, Elem::I16))
            {
                for factor in factors
                    .iter_mut()
                    .filter(|factor| matches!(ir[**factor].op, Op::Alu(_)))
                    .collect::<Vec<_>>()
                {
                    let narrow = ir.cast(*factor, DType::value(Elem::I16));
                    *factor = ir.cast(narrow, dtype);
                }
                *term = if let [alone] = factors[..] { alone } else { ir.alu(Alu::Mul, &factors) };
            }
        }
        ir.with_sources(old, &src)
    })
}

/// The low bits of an integer, computed in those down to this depth.
fn in_32_bits(ir: &mut Ir, id: Id, depth: u32) -> Id {
    match (ir[id].op, ir[id].src.to_vec()) {
        (Op::Alu(alu @ (Alu::Add | Alu::Sub | Alu::Mul | Alu::Select)), mut src) if depth > 0 => {
            src.iter_mut()
                .skip(usize::from(alu == Alu::Select))
                .for_each(|id| *id = in_32_bits(ir, *id, depth - 1));
            ir.alu(alu, &src)
        }
        (Op::Cast, src) if !ir[src[0]].dtype.is_float() => ir.cast(src[0], DType::value(Elem::I32)),
        _ => ir.cast(id, DType::value(Elem::I32)),
    }
}

/// The kernel with every such contraction in pairs or fours.
pub(super) fn pair_terms(ir: &mut Ir, target: &Target, sink: Id) -> Id {
    ir.transform(sink, OpSet::REDUCE, |ir, old, src| {
        let id = ir.with_sources(old, src);
        paired(ir, target, id).unwrap_or(id)
    })
}

fn paired(ir: &mut Ir, target: &Target, reduce: Id) -> Option<Id> {
    matches!(ir[reduce].op, Op::Reduce(_) if ir.slots(reduce) == [Slot::Value(Reducer::Sum)]).then_some(())?;
    let (term, ranges) = (ir.body(reduce)[0], ir.closed(reduce));
    let (a, b) = ir.as_binary(term, Alu::Mul).filter(|_| ir[term].dtype == DType::value(Elem::I32))?;
    let is_plain = |factor: Id| ir.fits(factor, Elem::I16) && !ir.reaches(factor, OpSet::CLOSERS);
    let is_free = |&range: &Id| ranges.iter().all(|&other| !ir.varies(ir.extent(other), range));
    let free = || ranges.iter().copied().filter(is_free);
    let is_whole = |&range: &Id| ir.as_int(ir.extent(range)).is_some_and(|extent| extent % 4 == 0);
    let range = free()
        .next_back()
        .filter(is_whole)
        .or(free().max_by(|&a, &b| trips(ir, a).total_cmp(&trips(ir, b))))?;
    (is_plain(a) && is_plain(b) && trips(ir, range) >= 2.0).then_some(())?;
    let is_reused =
        Roles::of(ir, reduce, ir.live(reduce)).widest(LEAST_REUSE, |range| trips(ir, range)).is_some();

    let bytes = byte_dot(ir, target, [a, b]).filter(|_| trips(ir, range) > 2.0);
    let (each, (dot, factors)) = bytes.map_or((2, (Alu::Dot, [a, b])), |bytes| (4, bytes));
    let (extent, count) = (ir.extent(range), ir.div_ceil(ir.extent(range), each));
    let count = ir.simplify(count);
    let group = ir.range_like(range, count);
    let (first, is_whole) = (ir.affine(group, each, 0), ir.is_multiple(extent, each));
    let words = factors.map(|factor| Words { range, each, group }.of(ir, factor).filter(|_| is_whole));
    // Stage 9 gives a long row its dot products.
    let is_short = ir.as_int(count).is_some_and(|count| count <= SHORT_GROUP);
    (is_reused || is_short && words.iter().all(Option::is_some)).then_some(())?;
    Some(ir.recount_body(reduce, range, first, &[group], |ir, pairs| {
        let word = |at: usize| {
            // One factor is zero past the last term.
            let word = words[at].unwrap_or_else(|| assembled(ir, factors[at], [range, group], each, at == 0));
            ir.copy(&[word], pairs)[0]
        };
        let words = [0, 1].map(word);
        vec![ir.alu(dot, &words)]
    }))
}

/// The low bits of a factor in `each` iterations of a range, one by one, as a word for a loop over such groups.
fn assembled(ir: &mut Ir, factor: Id, [range, group]: [Id; 2], each: i64, is_filled: bool) -> Id {
    let (bits, zero) = (32 / each, ir.zero(ir[factor].dtype));
    let mut word = zero;
    for place in 0..each {
        let position = ir.affine(group, each, place);
        let is_there = if place == 0 { ir.bool(true) } else { ir.lt(position, ir.extent(range)) };
        let mut part = ir.copy_masked(&[factor], &[(range, position)], range, is_there)[0];
        if is_filled {
            part = ir.select(is_there, part, zero);
        }
        if place + 1 < each {
            part = ir.with_integer(Alu::And, part, (1 << bits) - 1);
        }
        let part = ir.with_integer(Alu::Shl, part, place * bits);
        word = ir.alu(Alu::Or, &[word, part]);
    }
    word
}
