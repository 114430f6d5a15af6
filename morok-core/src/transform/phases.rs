//! A sum that keeps only every `s`-th tap, from one that depends on the output, as a transposed convolution does, becomes
//! a dense sum for each phase of the outputs.

use super::masks::{clauses, has_special, masked, unless};
use super::{Rewriter, Rule};
use crate::graph::{Graph, MAX_RANK, NodeId, Op, Size};
use crate::scalar::{Alu, Elem, Reducer};

/// The most sums that one becomes.
const MOST_PHASES: i64 = 16;

pub(super) const DENSE: Rule = rule!("sums-by-phase": Op::Reduce(Reducer::Sum) =>
    |rewriter, node| by_phase(rewriter, node.sources[0], &node.sources[1..]));

/// A clause that holds where `signs · [output, tap] + offset` is a multiple of `step`.
#[derive(Clone, Copy)]
struct Stride {
    clause: NodeId,
    dividend: NodeId,
    indices: [NodeId; 2],
    signs: [i64; 2],
    offset: i64,
    step: i64,
    taps: i64,
}

/// The coefficients of two indices in an integer, and then its constant term, if it has no others.
fn linear(graph: &Graph, id: NodeId, indices: [NodeId; 2], depth: u32) -> Option<[i64; 3]> {
    match (&graph[id].op, &graph[id].sources[..]) {
        _ if indices.contains(&id) => Some([i64::from(id == indices[0]), i64::from(id == indices[1]), 0]),
        (Op::Const(value), _) => i32::try_from(value.as_int()).ok().map(|value| [0, 0, value.into()]),
        (Op::Size(size), _) => i32::try_from(size.as_constant()?).ok().map(|value| [0, 0, value.into()]),
        (&Op::Alu(alu @ (Alu::Add | Alu::Sub)), &[a, b]) => {
            let [a, b] = [a, b].map(|side| linear(graph, side, indices, depth.checked_sub(1)?));
            let (a, b) = (a?, b?);
            Some([0, 1, 2].map(|at| if alu == Alu::Add { a[at] + b[at] } else { a[at] - b[at] }))
        }
        _ => None,
    }
}

fn stride(rewriter: &Rewriter<'_>, clause: NodeId, terms: &[NodeId]) -> Option<Stride> {
    let (graph, constant) = (rewriter.graph(), |id: NodeId| rewriter.plain_size(id)?.as_constant());
    let (test, wanted) = match graph[clause].op {
        Op::Alu(Alu::Not) => (graph[clause].sources[0], Alu::Ne),
        _ => (clause, Alu::Eq),
    };
    let ([rest, zero], &[a, b]) = (<[NodeId; 2]>::try_from(&graph[test].sources[..]).ok()?, graph.free(test))
    else {
        return None;
    };
    let (Op::Alu(Alu::Rem | Alu::RemEuclid), Elem::I64, &[dividend, step]) =
        (&graph[rest].op, graph[rest].elem, &graph[rest].sources[..])
    else {
        return None;
    };
    let indices = if terms.contains(&b) { [a, b] } else { [b, a] };
    let ([output, tap, offset], step) = (linear(graph, dividend, indices, 8)?, constant(step)?);
    let is_stride = graph[test].op == Op::Alu(wanted)
        && constant(zero) == Some(0)
        && terms.contains(&a) != terms.contains(&b)
        && [output, tap].map(i64::abs) == [1, 1]
        && (2..=MOST_PHASES).contains(&step);
    let taps = graph.size_of_index(indices[1])?.as_constant()?;
    is_stride.then_some(Stride { clause, dividend, indices, signs: [output, tap], offset, step, taps })
}

fn by_phase(rewriter: &mut Rewriter<'_>, term: NodeId, terms: &[NodeId]) -> Option<NodeId> {
    // A zero factor leaves its term out only if the other is finite.
    let (condition, other) = match (&rewriter[term].op, &rewriter[term].sources[..]) {
        (Op::Alu(Alu::Mul), &[a, b]) => [(a, b), (b, a)]
            .into_iter()
            .find_map(|(own, other)| Some((masked(rewriter, own)?.0, Some(other))))?,
        _ => (masked(rewriter, term)?.0, None),
    };
    let mut strides: Vec<Stride> = Vec::new();
    for clause in clauses(rewriter, condition) {
        let is_new = |new: &Stride| {
            strides.iter().all(|known| known.indices.iter().all(|index| !new.indices.contains(index)))
                && strides.iter().map(|known| known.step).product::<i64>() * new.step <= MOST_PHASES
        };
        strides.extend(stride(rewriter, clause, terms).filter(is_new));
    }
    let (graph, function) = (rewriter.graph(), &rewriter.function);
    let free = Vec::from_iter(graph.free(term).iter().copied().filter(|index| !terms.contains(index)));
    let work = function.likely_count(&free) * function.likely_count(terms);
    let pays = !strides.is_empty()
        && free.len() <= MAX_RANK
        && free.iter().chain(terms).all(|&index| graph.size_of_index(index).is_some())
        && work >= rewriter.target.machine.task_work as f64
        && other.is_none_or(|other| 4.0 * function.likely_count(graph.free(other)) <= work);
    pays.then_some(())?;

    let elem = rewriter[term].elem;
    let mut total = rewriter.number(elem, 0.0);
    for mut number in 0..strides.iter().map(|stride| stride.step).product() {
        let phases = Vec::from_iter(strides.iter().map(|&stride| {
            let phase = number % stride.step;
            number /= stride.step;
            (stride, phase)
        }));
        let (sums, mut subscripts, mut is_phase) =
            (dense(rewriter, term, &free, terms, &phases)?, free.clone(), rewriter.truth(true));
        for (Stride { indices: [output, _], step, .. }, phase) in phases {
            let [quotient, rest] =
                [Alu::Div, Alu::Rem].map(|alu| rewriter.with_number(alu, output, step as f64));
            subscripts
                .iter_mut()
                .filter(|subscript| **subscript == output)
                .for_each(|subscript| *subscript = quotient);
            let is_own = rewriter.with_number(Alu::Eq, rest, phase as f64);
            is_phase = rewriter.and(is_phase, is_own);
        }
        let sum = rewriter.gated(sums, is_phase, true, &subscripts);
        total = rewriter.alu(Alu::Select, &[is_phase, sum, total]);
    }
    let is_unsafe = match other.filter(|&other| rewriter[other].elem.is_float()) {
        Some(other) => has_special(rewriter, other)?,
        None => rewriter.truth(false),
    };
    Some(unless(rewriter, is_unsafe, total, term, terms))
}

/// The stored sums for the outputs that have one phase of each stride.
fn dense(
    rewriter: &mut Rewriter<'_>,
    term: NodeId,
    free: &[NodeId],
    terms: &[NodeId],
    phases: &[(Stride, i64)],
) -> Option<NodeId> {
    let all = [free, terms].concat();
    let mut twins = rewriter.twins(&all)?;
    let mut pairs = Vec::from_iter(all.iter().copied().zip(twins.iter().copied()));
    for &(Stride { clause, dividend, indices, signs, offset, step, taps }, phase) in phases {
        let firsts = [phase, (-signs[1] * (signs[0] * phase + offset)).rem_euclid(step)];
        let mut quotient = rewriter
            .number(Elem::I64, ((signs[0] * firsts[0] + signs[1] * firsts[1] + offset) / step) as f64);
        for (at, size) in
            [rewriter.graph().size_of_index(indices[0])?, Size::constant(taps)].into_iter().enumerate()
        {
            let count = size
                .checked_add(&Size::constant(step - 1 - firsts[at]))?
                .checked_div(&Size::constant(step))?;
            let (place, own) =
                (all.iter().position(|&index| index == indices[at])?, rewriter.axis_index(&count));
            let start = rewriter.with_number(Alu::Mul, own, step as f64);
            (twins[place], pairs[place].1) = (own, rewriter.with_number(Alu::Add, start, firsts[at] as f64));
            quotient = rewriter.alu(if signs[at] > 0 { Alu::Add } else { Alu::Sub }, &[quotient, own]);
        }
        let (always, graph) = (rewriter.truth(true), rewriter.graph());
        let is_quotient = |&id: &NodeId| {
            matches!((&graph[id].op, &graph[id].sources[..]), (Op::Alu(Alu::Div | Alu::DivEuclid), &[own, by])
                if own == dividend && rewriter.plain_size(by) == Some(Size::constant(step)))
        };
        pairs.extend(
            graph
                .cone(term, |id| graph.uses(id, &indices))
                .into_iter()
                .filter(is_quotient)
                .map(|id| (id, quotient)),
        );
        let test = if graph[clause].op == Op::Alu(Alu::Not) { graph[clause].sources[0] } else { clause };
        pairs.push((test, if test == clause { always } else { rewriter.truth(false) }));
    }
    let (term, (places, steps)) = (rewriter.substitute(term, pairs), twins.split_at(free.len()));
    let sum = rewriter.reduce(Reducer::Sum, term, steps);
    let sums = rewriter.tensor(sum, places);
    Some(rewriter.contiguous(sums))
}
