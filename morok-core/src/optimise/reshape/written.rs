//! Writes out the short reductions and folds in a nest. What their steps read then leaves the loops that it does not vary
//! with, and their terms are shared between the rows of a stencil.

use super::Reshaper;
use crate::ir::{Id, IdMap, Ir, Op, OpSet};

/// The most steps, and the most nodes in all of them.
const MOST_STEPS: i64 = 9;
const MOST_NODES: usize = 400;

pub(super) fn out(Reshaper { ir, survey, .. }: &mut Reshaper<'_>, nest: Id) -> Option<Id> {
    let mut inner = survey.inside(ir, nest);
    inner.retain(|&(id, _)| is_short(ir, id) && survey.children(ir, id).is_empty());
    inner.retain(|&(id, _)| {
        steps(ir, id).is_some_and(|steps| steps as usize * survey.inside(ir, id).len() <= MOST_NODES)
    });
    let (mut firsts, mut results) = (IdMap::<usize>::default(), Vec::new());
    let new = ir.transform(nest, OpSet::CLOSERS, |ir, old, src| {
        let id = ir.with_sources(old, src);
        match ir[old].op {
            Op::Pick(slot) => return firsts.get(src[0]).map_or(id, |first| results[first + slot as usize]),
            _ if inner.iter().any(|pair| pair.0 == old) => {
                firsts.insert(id, results.len());
                results.extend(written(ir, id));
            }
            _ => {}
        }
        id
    });
    (new != nest).then_some(new)
}

fn steps(ir: &Ir, closer: Id) -> Option<i64> {
    let count =
        |all: i64, &range: &Id| all.checked_mul(ir.as_int(ir.extent(range)).filter(|&count| count > 0)?);
    ir.closed(closer).iter().try_fold(1, count).filter(|&steps| steps <= MOST_STEPS)
}

fn is_short(ir: &Ir, id: Id) -> bool {
    let is_plain = match ir[id].op {
        Op::Fold => ir.is_true(ir[id].src[1]) && ir[ir[id].src[0]].src.is_empty(),
        Op::Reduce(_) => !ir.closed(id).is_empty(),
        _ => false,
    };
    is_plain && steps(ir, id).is_some()
}

/// The results of such a loop.
fn written(ir: &mut Ir, closer: Id) -> Vec<Id> {
    let (ranges, body, slots) = (ir.closed(closer).to_vec(), ir.body(closer).to_vec(), ir.slots(closer));
    let (carries, terms) =
        if ir[closer].op == Op::Fold { body[2..].split_at(body.len() / 2 - 1) } else { (&[][..], &body[..]) };
    let mut values: Vec<Id> = carries.iter().map(|&carry| ir[carry].src[0]).collect();
    for step in 0..steps(ir, closer).unwrap_or(0) {
        let (mut rest, mut pairs) =
            (step, Vec::from_iter(carries.iter().copied().zip(values.iter().copied())));
        for &range in ranges.iter().rev() {
            let count = ir.as_int(ir.extent(range)).unwrap_or(1);
            pairs.push((range, ir.int(rest % count)));
            rest /= count;
        }
        let own = ir.copy(terms, &pairs);
        values = if step == 0 || slots.is_empty() { own } else { ir.combine(&slots, &values, &own, true) };
    }
    values
}
