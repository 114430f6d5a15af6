//! Gives a product of bytes one unsigned factor and one signed, which are what x86 multiplies four at a time.

use super::{Rewriter, Rule};
use crate::graph::{Graph, MAX_RANK, NodeId, Op};
use crate::scalar::{Alu, Elem, Reducer};

/// How often the sum of one factor must be used, to pay for a kernel of its own.
const LEAST_REUSE: f64 = 8.0;

pub(super) const MIXED: Rule = rule!("bytes-of-mixed-signs": Op::Reduce(Reducer::Sum) =>
    |rewriter, node| mixed(rewriter, node.sources[0], &node.sources[1..]));

/// A factor that is a byte, less a scalar such as a zero point.
#[derive(Clone, Copy)]
struct Factor {
    whole: NodeId,
    elem: Elem,
    zero: Option<NodeId>,
}

/// With `a = u - s` and `b = v - t` for bytes `u` and `v`, `Σ a b = Σ u v - s Σ b - t Σ u`.
fn mixed(rewriter: &mut Rewriter<'_>, term: NodeId, indices: &[NodeId]) -> Option<NodeId> {
    let (graph, function) = (rewriter.graph(), &rewriter.function);
    let (Op::Alu(Alu::Mul), Elem::I32, &[a, b]) =
        (&graph[term].op, graph[term].elem, &graph[term].sources[..])
    else {
        return None;
    };
    let (a, b) = (factor(graph, a).filter(|_| rewriter.target.has_vnni())?, factor(graph, b)?);
    let count = |id: NodeId| function.likely_count(&outside(graph, id, indices));
    // Of two of one type, the larger changes its type, so that the smaller is added up.
    let [a, b] = if count(b.whole) <= count(a.whole) { [a, b] } else { [b, a] };
    let own = if b.elem == Elem::I8 { Elem::U8 } else { Elem::I8 };
    let is_summed = [b.zero.is_some(), a.zero.is_some() || a.elem != own];
    let can_sum = |factor: Factor| {
        count(term) >= LEAST_REUSE * count(factor.whole)
            && outside(graph, factor.whole, indices).len() <= MAX_RANK
            && graph
                .cone(factor.whole, |id| !graph.free(id).is_empty())
                .iter()
                .all(|&id| !matches!(graph[id].op, Op::Check(_)))
    };
    let pays = is_summed.contains(&true)
        && [a, b].into_iter().zip(is_summed).all(|(factor, is_summed)| !is_summed || can_sum(factor))
        && count(term) * function.likely_count(indices) >= rewriter.target.machine.task_work as f64
        && graph.free(term).iter().chain(indices).all(|&index| graph.size_of_index(index).is_some());
    pays.then_some(())?;

    let [(u, s), (v, t)] = [(a, own), (b, b.elem)].map(|(factor, elem)| as_byte(rewriter, factor, elem));
    let product = rewriter.alu(Alu::Mul, &[u, v]);
    let mut total = rewriter.reduce(Reducer::Sum, product, indices);
    for (summed, scale) in [(b.whole, s), (u, t)] {
        let Some(scale) = scale else { continue };
        let free = outside(rewriter.graph(), summed, indices);
        let all = [&free[..], indices].concat();
        let twins = rewriter.twins(&all)?;
        let (copy, (places, steps)) = (
            rewriter.substitute(summed, all.into_iter().zip(twins.iter().copied())),
            twins.split_at(free.len()),
        );
        let sum = rewriter.reduce(Reducer::Sum, copy, steps);
        let excess = rewriter.alu(Alu::Mul, &[sum, scale]);
        let excess = rewriter.tensor(excess, places);
        let excess = rewriter.contiguous(excess);
        let excess = rewriter.at(excess, &free);
        total = rewriter.alu(Alu::Sub, &[total, excess]);
    }
    Some(total)
}

fn outside(graph: &Graph, id: NodeId, indices: &[NodeId]) -> Vec<NodeId> {
    graph.free(id).iter().copied().filter(|index| !indices.contains(index)).collect()
}

fn factor(graph: &Graph, whole: NodeId) -> Option<Factor> {
    let (mut id, mut zero) = (whole, None);
    while graph[id].elem == Elem::I32 {
        let sources = &graph[id].sources;
        match graph[id].op {
            Op::Move(_) | Op::Tensor | Op::Cast => {}
            // What a gate leaves out is zero, and not a byte less that.
            Op::At { .. } if matches!(graph[sources[1]].op, Op::Const(gate) if gate.bits == 1) => {}
            Op::Alu(Alu::Sub)
                if zero.is_none()
                    && graph[sources[1]].shape.is_empty()
                    && graph.free(sources[1]).is_empty() =>
            {
                zero = Some(sources[1])
            }
            _ => return None,
        }
        id = sources[0];
    }
    matches!(graph[id].elem, Elem::I8 | Elem::U8).then_some(Factor { whole, elem: graph[id].elem, zero })
}

/// A factor as a widened byte of some type, and how much greater that is, unless it is the same.
fn as_byte(
    rewriter: &mut Rewriter<'_>,
    Factor { whole, elem, zero }: Factor,
    to: Elem,
) -> (NodeId, Option<NodeId>) {
    let raw = zero.map_or(whole, |zero| rewriter.alu(Alu::Add, &[whole, zero]));
    let (mut byte, mut excess) = (rewriter.cast(raw, to), zero);
    if elem != to {
        let sign = if to == Elem::U8 { 128.0 } else { -128.0 };
        byte = rewriter.with_number(Alu::Xor, byte, sign);
        let moved = rewriter.number(Elem::I32, sign);
        excess = Some(zero.map_or(moved, |zero| rewriter.alu(Alu::Add, &[zero, moved])));
    }
    (rewriter.cast(byte, Elem::I32), excess)
}
