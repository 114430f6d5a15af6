//! Gives a product of bytes one unsigned factor and one signed, which are what x86 multiplies four at a time.

use super::{Rewriter, Rule};
use crate::graph::{Graph, MAX_RANK, NodeId, Op};
use crate::scalar::{Alu, Elem, Reducer};

/// How often the sum of one factor must be used, to pay for a kernel of its own.
const LEAST_REUSE: f64 = 16.0;

pub(super) const MIXED: Rule = rule!("bytes-of-mixed-signs": Op::Reduce(Reducer::Sum) =>
    |rewriter, node| mixed(rewriter, node.sources[0], &node.sources[1..]));

/// `Σ a b = Σ (a + s) b - s Σ b`, where `s` is 128 or -128 and moves `a` into the other type of byte.
fn mixed(rewriter: &mut Rewriter<'_>, term: NodeId, indices: &[NodeId]) -> Option<NodeId> {
    let (graph, function) = (rewriter.graph(), &rewriter.function);
    let (Op::Alu(Alu::Mul), Elem::I32, &[a, b]) = (&graph[term].op, graph[term].elem, &graph[term].sources[..]) else {
        return None;
    };
    let elem = byte_type(graph, a).filter(|&elem| rewriter.target.has_vnni() && byte_type(graph, b) == Some(elem))?;
    let outside = |id: NodeId| Vec::from_iter(graph.free(id).iter().copied().filter(|index| !indices.contains(index)));
    let [a, b] = if function.likely_count(&outside(b)) <= function.likely_count(&outside(a)) { [a, b] } else { [b, a] };
    let (free, results) = (outside(b), function.likely_count(&outside(term)));
    let pays = results >= LEAST_REUSE * function.likely_count(&free)
        && results * function.likely_count(indices) >= rewriter.target.machine.task_work as f64;
    let is_plain = graph.cone(b, |id| !graph.free(id).is_empty()).iter().all(|&id| !matches!(graph[id].op, Op::Check(_)));
    (pays && is_plain && free.len() <= MAX_RANK).then_some(())?;

    let all = [&free[..], indices].concat();
    let twins = rewriter.twins(&all)?;
    let (copy, (places, steps)) = (rewriter.substitute(b, all.into_iter().zip(twins.iter().copied())), twins.split_at(free.len()));
    let total = rewriter.reduce(Reducer::Sum, copy, steps);
    let excess = rewriter.with_number(Alu::Mul, total, if elem == Elem::I8 { 128.0 } else { -128.0 });
    let excess = rewriter.tensor(excess, places);
    let excess = rewriter.contiguous(excess);

    let (other, sign) = if elem == Elem::I8 { (Elem::U8, 128.0) } else { (Elem::I8, -128.0) };
    let moved = rewriter.cast(a, other);
    let moved = rewriter.with_number(Alu::Xor, moved, sign);
    let moved = rewriter.cast(moved, Elem::I32);
    let term = rewriter.alu(Alu::Mul, &[moved, b]);
    let parts = [rewriter.reduce(Reducer::Sum, term, indices), rewriter.at(excess, &free)];
    Some(rewriter.alu(Alu::Sub, &parts))
}

/// The type of byte that an integer was widened from.
fn byte_type(graph: &Graph, mut id: NodeId) -> Option<Elem> {
    while graph[id].elem == Elem::I32 {
        let is_same = matches!(graph[id].op, Op::At { .. } | Op::Move(_) | Op::Tensor | Op::Cast);
        id = *graph[id].sources.first().filter(|_| is_same)?;
    }
    Some(graph[id].elem).filter(|elem| matches!(elem, Elem::I8 | Elem::U8))
}
