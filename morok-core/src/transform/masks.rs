//! Moves a condition round a contraction's product onto its factors, which are then packed with their masks.
//!
//! A zero factor leaves a term out only if the other is finite. So a small kernel first looks at that one, and if it
//! finds an infinity or a NaN, the sum is taken as it was written.

use super::{Rewriter, Rule};
use crate::graph::{NodeId, Op};
use crate::scalar::{Alu, Elem, Reducer};

pub(super) const ONTO_FACTORS: Rule = rule!("mask-onto-factors": Op::Reduce(Reducer::Sum) => |rewriter, node| onto_factors(rewriter, node.sources[0], &node.sources[1..]));

/// If a term is a product or else zero: the condition for the product, and its factors. A condition that is counted has ones.
fn masked_product(rewriter: &mut Rewriter<'_>, term: NodeId) -> Option<(NodeId, [NodeId; 2])> {
    if let (Op::Cast, &[condition], elem) =
        (&rewriter[term].op, &rewriter[term].sources[..], rewriter[term].elem)
    {
        return (rewriter[condition].elem == Elem::Bool)
            .then(|| (condition, [rewriter.number(elem, 1.0); 2]));
    }
    let (condition, product) = masked(rewriter, term)?;
    let (Op::Alu(Alu::Mul), &[a, b]) = (&rewriter[product].op, &rewriter[product].sources[..]) else {
        return None;
    };
    Some((condition, [a, b]))
}

/// If a node is some value or else zero: the condition for that value, and the value.
pub(super) fn masked(rewriter: &mut Rewriter<'_>, id: NodeId) -> Option<(NodeId, NodeId)> {
    let (Op::Alu(Alu::Select), &[condition, a, b]) = (&rewriter[id].op, &rewriter[id].sources[..]) else {
        return None;
    };
    let is_zero = |id: NodeId| rewriter.as_constant(id).is_some_and(|value| value.bits == 0);
    if is_zero(b) { Some((condition, a)) } else { is_zero(a).then(|| (rewriter.not(condition), b)) }
}

/// The clauses that must all hold for a condition to.
pub(super) fn clauses(rewriter: &mut Rewriter<'_>, condition: NodeId) -> Vec<NodeId> {
    let is_negated = rewriter[condition].op == Op::Alu(Alu::Not);
    let (root, joint) =
        if is_negated { (rewriter[condition].sources[0], Alu::Or) } else { (condition, Alu::And) };
    let mut all = rewriter.graph().cone(root, |id| rewriter[id].op == Op::Alu(joint));
    all.retain(|&id| rewriter[id].op != Op::Alu(joint));
    all.into_iter().map(|clause| if is_negated { rewriter.not(clause) } else { clause }).collect()
}

fn onto_factors(rewriter: &mut Rewriter<'_>, term: NodeId, indices: &[NodeId]) -> Option<NodeId> {
    let (condition, factors) = masked_product(rewriter, term)?;
    let clauses = clauses(rewriter, condition);
    let (graph, elem, is_count) = (rewriter.graph(), rewriter[term].elem, rewriter[term].op == Op::Cast);
    let sides = if is_count { [clauses[0], clauses[clauses.len() - 1]] } else { factors };
    graph.free(term).iter().chain(indices).all(|&index| graph.size_of_index(index).is_some()).then_some(())?;
    // The indices along which each factor is reused.
    let reuse = [0, 1].map(|side| {
        let is_others = |index: &NodeId| !indices.contains(index) && !graph.uses(sides[side], &[*index]);
        graph.free(sides[1 - side]).iter().copied().filter(is_others).collect::<Vec<_>>()
    });
    let own = [0, 1].map(|side| {
        Vec::from_iter(clauses.iter().copied().filter(|&clause| !graph.uses(clause, &reuse[side])))
    });
    let enough = f64::from(rewriter.target.machine.short_loop / 4).max(2.0);
    let applies = reuse.iter().all(|indices| rewriter.function.likely_count(indices) >= enough)
        && clauses.iter().all(|clause| own.iter().any(|own| own.contains(clause)));
    applies.then_some(())?;

    let (zero, mut is_unsafe, always) =
        (rewriter.number(elem, 0.0), rewriter.truth(false), rewriter.truth(true));
    let mut masked = factors;
    for side in [0, 1] {
        let mask = own[side].iter().fold(always, |mask, &clause| rewriter.and(mask, clause));
        masked[side] = rewriter.alu(Alu::Select, &[mask, factors[side], zero]);
        if elem.is_float() && !is_count && own[side].len() < clauses.len() {
            let found = has_special(rewriter, masked[side])?;
            is_unsafe = rewriter.or(is_unsafe, found);
        }
    }
    let product = rewriter.alu(Alu::Mul, &masked);
    let quick = rewriter.reduce(Reducer::Sum, product, indices);
    Some(unless(rewriter, is_unsafe, quick, term, indices))
}

/// A quicker form of a sum, unless a flag says that it must be taken as it was written.
pub(super) fn unless(
    rewriter: &mut Rewriter<'_>,
    is_unsafe: NodeId,
    quick: NodeId,
    term: NodeId,
    indices: &[NodeId],
) -> NodeId {
    if rewriter.as_truth(is_unsafe).is_some() {
        return quick;
    }
    let (extent, none) = (rewriter[indices[0]].sources[0], rewriter.number(Elem::I64, 0.0));
    let extent = rewriter.alu(Alu::Select, &[is_unsafe, extent, none]);
    let first = rewriter.new_index(extent);
    let term = rewriter.substitute(term, [(indices[0], first)]);
    let literal = rewriter.reduce(Reducer::Sum, term, &[&[first], &indices[1..]].concat());
    rewriter.alu(Alu::Select, &[is_unsafe, literal, quick])
}

/// Whether a float is infinite or NaN for any value of its indices.
pub(super) fn has_special(rewriter: &mut Rewriter<'_>, x: NodeId) -> Option<NodeId> {
    let free = rewriter.graph().free(x).to_vec();
    let indices = rewriter.twins(&free)?;
    let x = rewriter.substitute(x, free.into_iter().zip(indices.iter().copied()));
    let magnitude = rewriter.alu(Alu::Abs, &[x]);
    let is_finite = rewriter.with_number(Alu::Lt, magnitude, f64::INFINITY);
    let is_special = rewriter.not(is_finite);
    Some(rewriter.reduce(Reducer::Max, is_special, &indices))
}
