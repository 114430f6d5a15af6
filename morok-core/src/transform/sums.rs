//! The brackets of sums: an `einsum` gains them where that saves work, and reductions of reductions lose them.

use super::{Rewriter, Rule};
use crate::graph::{Composite, Contraction, MAX_RANK, NodeId, Op};
use crate::scalar::Reducer;

/// Brackets must divide the number of products by this, to pay for the results between them.
const LEAST_GAIN: f64 = 1.5;

pub(super) const IN_PAIRS: Rule = rule!("einsum-in-pairs": Op::Composite(Composite::Contract(ref labels)) =>
    |rewriter, node| in_pairs(rewriter, labels, &node.sources));

pub(super) const NESTED: Rule = rule!("nested-reductions": Op::Reduce(reducer @ (Reducer::Sum | Reducer::Max | Reducer::Min)) =>
    |rewriter, node| merged(rewriter, reducer, node.sources[0], &node.sources[1..]));

/// Contracts some operands, which it replaces by a last one with these labels.
struct Step {
    operands: Vec<usize>,
    result: Vec<usize>,
    terms: f64,
}

/// The steps that take the cheapest pair first, each operand having first lost the labels that are its own.
fn steps(contraction: &Contraction, lengths: &[f64]) -> Vec<Step> {
    let (mut labels, mut steps) = (contraction.operands.clone(), Vec::new());
    let count = |labels: &[usize]| labels.iter().map(|&label| lengths[label]).product::<f64>();
    while labels.len() > 1 {
        let step = |operands: Vec<usize>| {
            let mut all: Vec<usize> = Vec::new();
            for &label in operands.iter().flat_map(|&at| &labels[at]) {
                all.extend((!all.contains(&label)).then_some(label));
            }
            let (terms, others) = (count(&all), (0..labels.len()).filter(|at| !operands.contains(at)));
            all.retain(|label| {
                contraction.result.contains(label) || others.clone().any(|at| labels[at].contains(label))
            });
            Step {
                result: if operands.len() == labels.len() { contraction.result.clone() } else { all },
                operands,
                terms,
            }
        };
        let single = (0..labels.len())
            .map(|at| step(vec![at]))
            .find(|step| count(&step.result) * LEAST_GAIN <= step.terms);
        let pairs = (0..labels.len()).flat_map(|second| (0..second).map(move |first| vec![first, second]));
        let cost = |step: &Step| step.terms + count(&step.result);
        let step = single.or_else(|| pairs.map(step).min_by(|a, b| cost(a).total_cmp(&cost(b))));
        let step = step.expect("two operands make a pair");
        step.operands.iter().rev().for_each(|&at| _ = labels.remove(at));
        labels.push(step.result.clone());
        steps.push(step);
    }
    steps
}

fn in_pairs(rewriter: &mut Rewriter<'_>, contraction: &Contraction, operands: &[NodeId]) -> Option<NodeId> {
    let lengths: Vec<f64> = contraction.sizes.iter().map(|size| rewriter.function.likely(size)).collect();
    let steps = steps(contraction, &lengths);
    let products = lengths.iter().product::<f64>() * (operands.len() - 1) as f64;
    let gain = products / steps.iter().map(|step| step.terms).sum::<f64>();
    (steps.len() > 1 && gain >= LEAST_GAIN && steps.iter().all(|step| step.result.len() <= MAX_RANK))
        .then_some(())?;
    let mut operands: Vec<(NodeId, Vec<usize>)> =
        operands.iter().copied().zip(contraction.operands.clone()).collect();
    for Step { operands: taken, result, .. } in steps {
        let (mut nodes, mut labels): (Vec<_>, Vec<_>) =
            taken.iter().rev().map(|&at| operands.remove(at)).unzip();
        nodes.reverse();
        labels.reverse();
        // A contraction sums over every label that it knows of.
        let own: Vec<usize> =
            (0..lengths.len()).filter(|label| labels.iter().any(|labels| labels.contains(label))).collect();
        let renumbered = |labels: &Vec<usize>| {
            labels.iter().map(|label| own.partition_point(|other| other < label)).collect()
        };
        let part = Contraction {
            sizes: own.iter().map(|&label| contraction.sizes[label].clone()).collect(),
            operands: labels.iter().map(renumbered).collect(),
            result: renumbered(&result),
        };
        operands.push((rewriter.composite(Composite::Contract(part), &nodes), result));
    }
    Some(operands[0].0)
}

/// One reduction over the indices of two, unless the inner one reuses something along the outer's, and so needs tiles.
fn merged(rewriter: &mut Rewriter<'_>, reducer: Reducer, body: NodeId, outer: &[NodeId]) -> Option<NodeId> {
    let is_inner =
        |rewriter: &Rewriter<'_>, id: NodeId| rewriter[id].op == Op::Reduce(reducer) && rewriter.is_alone(id);
    let inner = match rewriter.as_read(body) {
        Some((tensor, gate, subscripts)) => {
            let (Op::Tensor, [element, axes @ ..]) = (&rewriter[tensor].op, &rewriter[tensor].sources[..])
            else {
                return None;
            };
            // Each element must be read once, and by nothing else.
            let is_own = |(at, &subscript): (usize, &NodeId)| {
                rewriter.graph().size_of_index(subscript).as_ref() == Some(&rewriter[tensor].shape[at])
                    && !subscripts[..at].contains(&subscript)
            };
            let path = rewriter.graph().cone(rewriter[body].sources[0], |id| id != tensor);
            let is_plain = rewriter.as_truth(gate) == Some(true)
                && subscripts.iter().enumerate().all(is_own)
                && path.into_iter().chain([body]).all(|id| rewriter.is_alone(id))
                && is_inner(rewriter, *element);
            let (element, pairs) = (*element, axes.iter().copied().zip(subscripts).collect::<Vec<_>>());
            is_plain.then(|| rewriter.substitute(element, pairs))?
        }
        None => Some(body).filter(|&body| is_inner(rewriter, body))?,
    };
    let (graph, (&term, indices)) = (rewriter.graph(), rewriter[inner].sources.split_first()?);
    let all = [outer, indices].concat();
    let mut reads = graph.cone(term, |id| graph.uses(id, indices) && !matches!(graph[id].op, Op::At { .. }));
    reads.retain(|&id| matches!(graph[id].op, Op::At { .. }) && graph.uses(id, indices));
    let is_merged = all.iter().all(|&index| graph.size_of_index(index).is_some())
        && reads.iter().all(|&read| outer.iter().all(|&index| graph.uses(read, &[index])));
    is_merged.then(|| rewriter.reduce(reducer, term, &all))
}
