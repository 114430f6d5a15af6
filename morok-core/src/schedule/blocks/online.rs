//! A softmax in one pass: sums of `exp(x - max)` need not wait for the maximum. They use the greatest `x` so far, and are
//! rescaled when that rises.

use super::rows::Rows;
use crate::ir::reduction::Slot;
use crate::ir::{Id, Ir, Op, OpSet};
use crate::scalar::{Alu, Reducer};

/// A maximum over the blocks so far.
pub(super) struct Running {
    pub maximum: Id,
    /// What this block subtracts from its terms, and what it multiplies the earlier sums by.
    pub shift: Id,
    pub scale: Id,
}

impl Running {
    /// Keeps the maximum before a block and after it in two buffers.
    pub fn new(ir: &mut Ir, buffers: [Id; 2], values: [Id; 2], is_last: Id) -> Self {
        let (first, always) = (ir.int(0), ir.bool(true));
        let stores = [0, 1].map(|at| ir.write(buffers[at], first, always, values[at]));
        let fill = ir.group(&stores);
        let [before, maximum] = buffers.map(|buffer| {
            let filled = ir.bufferize(buffer, fill);
            ir.read(filled, first, always)
        });
        // Terms that are all `-inf` so far weigh nothing. Only a whole row of them is NaN.
        let (lowest, zero) = (ir.float_like(maximum, f64::NEG_INFINITY), ir.float_like(maximum, 0.0));
        let is_known = ir.alu(Alu::Ne, &[maximum, lowest]);
        let is_known = ir.or(is_known, is_last);
        let shift = ir.select(is_known, maximum, zero);
        let rise = ir.sub(before, shift);
        Self { maximum, shift, scale: ir.alu(Alu::Exp, &[rise]) }
    }
}

/// The term and the range of a reader that has one accumulator, of this kind.
fn as_single(ir: &Ir, rows: &Rows, reader: Id, reducer: Reducer) -> Option<(Id, Id)> {
    let [term, column] = ir[reader].src[..] else { return None };
    (rows.readers.contains(&reader) && ir.slots(reader) == [Slot::Value(reducer)]).then_some((term, column))
}

fn as_result(ir: &Ir, rows: &Rows, id: Id, reducer: Reducer) -> Option<(Id, Id)> {
    (ir[id].op == Op::Pick(0)).then(|| as_single(ir, rows, ir[id].src[0], reducer))?
}

/// `body`, with a loop for each sum and maximum that reads the rows, if any needs another.
pub(super) fn one_by_one(ir: &mut Ir, rows: &Rows, body: Id) -> Id {
    if !rows.readers.iter().any(|&reader| rows.is_needed_by(ir, ir.body(reader))) {
        return body;
    }
    ir.transform(body, OpSet::PICK, |ir, old, src| match ir[old].op {
        Op::Pick(slot) if rows.readers.contains(&ir[old].src[0]) && ir[src[0]].op != Op::Fold => {
            let (slots, slot) = (ir.slots(src[0]), slot as usize);
            if !slots.iter().all(|slot| slot.is_plain()) {
                return ir.with_sources(old, src);
            }
            let (term, column) = (ir[src[0]].src[slot], ir.closed(src[0])[0]);
            let alone = ir.reduce(&[slots[slot]], &[term], &[column]);
            let alone = ir.renew(alone);
            ir.results(alone)[0]
        }
        _ => ir.with_sources(old, src),
    })
}

/// If a term at a column is `exp(x - max)`, the reader that finds the greatest `x`.
fn as_exponential(ir: &mut Ir, rows: &Rows, term: Id, column: Id) -> Option<Id> {
    if ir[term].op != Op::Alu(Alu::Exp) {
        return rows.stored(ir, term).and_then(|stored| as_exponential(ir, rows, stored, column));
    }
    let (x, greatest) = ir.as_binary(ir[term].src[0], Alu::Sub)?;
    let (own, range) = as_result(ir, rows, greatest, Reducer::Max)?;
    (ir.copy(&[own], &[(range, column)]) == [x] && !rows.is_needed_by(ir, &[x])).then(|| ir[greatest].src[0])
}

/// The same for a term that is such an exponential times factors that need no reader.
fn as_multiple(ir: &mut Ir, rows: &Rows, term: Id, column: Id) -> Option<Id> {
    let Some((a, b)) = ir.as_binary(term, Alu::Mul) else {
        return match rows.stored(ir, term) {
            Some(stored) => as_multiple(ir, rows, stored, column),
            None => as_exponential(ir, rows, term, column),
        };
    };
    let (weight, _) = [(a, b), (b, a)].into_iter().find(|pair| !rows.is_needed_by(ir, &[pair.1]))?;
    as_multiple(ir, rows, weight, column)
}

/// The maximum that a reader needs, if it only sums multiples of one exponential.
pub(super) fn maximum_of(ir: &mut Ir, rows: &Rows, reader: Id, outer: &[Id]) -> Option<Id> {
    let (term, column) = as_single(ir, rows, reader, Reducer::Sum)?;
    as_multiple(ir, rows, term, column)
        .filter(|&maximum| ir.live(maximum).iter().all(|range| outer.contains(range)))
}

/// If a term is a multiple of a softmax, that without its division, and the divisor, which is at least 1 or NaN.
fn undivided(ir: &mut Ir, rows: &Rows, term: Id) -> Option<(Id, Id)> {
    if let Some((a, b)) = ir.as_binary(term, Alu::Mul) {
        let (weight, other) = [(a, b), (b, a)].into_iter().find(|pair| !rows.is_needed_by(ir, &[pair.1]))?;
        let (weight, total) = undivided(ir, rows, weight)?;
        return Some((ir.mul(weight, other), total));
    }
    let Some((weight, total)) = ir.as_binary(term, Alu::Div) else {
        return rows.stored(ir, term).and_then(|stored| undivided(ir, rows, stored));
    };
    let (own, column) = as_result(ir, rows, total, Reducer::Sum)?;
    as_exponential(ir, rows, own, column).map(|_| (weight, total))
}

/// `body`, in which each sum of multiples of a softmax divides once, at its end.
pub(super) fn divide_last(ir: &mut Ir, rows: &Rows, body: Id) -> Id {
    let mut pairs = Vec::new();
    for &reader in &rows.readers {
        let Some((term, column)) = as_single(ir, rows, reader, Reducer::Sum) else { continue };
        let Some((term, total)) = undivided(ir, rows, term) else { continue };
        let sum = ir.with_source(reader, 0, term);
        let (sum, has_terms) = (ir.results(sum)[0], ir.lt(0, ir.extent(column)));
        let quotient = ir.alu(Alu::Div, &[sum, total]);
        pairs.push((ir.results(reader)[0], ir.select(has_terms, quotient, sum)));
    }
    ir.replace(body, &pairs)
}
