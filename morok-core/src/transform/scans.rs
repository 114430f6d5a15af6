//! Saves passes over the results of scans. A scan is stored straight through a movement, and one of many rows computes what is
//! done to each of its elements next.

use super::{Rewriter, Rule};
use crate::graph::build::Step;
use crate::graph::{Movement, Node, NodeId, Op, Size};
use crate::scalar::{Alu, Scalar};

pub(super) const EPILOGUE: Rule = rule!("scan-with-epilogue": Op::Alu(_) | Op::Cast => |rewriter, node| {
    (0..node.sources.len()).rev().find_map(|at| fused(rewriter, node, at))
});

pub(super) const REARRANGED: Rule =
    rule!("rearranged-scan": Op::Tensor => |rewriter, node| rearranged(rewriter, node));

fn fused(rewriter: &mut Rewriter<'_>, node: &Node, at: usize) -> Option<NodeId> {
    let (mut pick, mut movements) = (node.sources[at], Vec::new());
    while let Op::Move(movement @ (Movement::Permute(_) | Movement::Flip(_))) = &rewriter[pick].op {
        movements.push(Step::Move(movement.clone(), rewriter[pick].shape.clone()));
        pick = Some(rewriter[pick].sources[0]).filter(|_| rewriter.is_alone(pick))?;
    }
    let Op::Pick(slot) = rewriter[pick].op else { return None };
    let (scan, rank) = (rewriter[pick].sources[0], node.shape.len());
    let is_own = rewriter[scan].op == Op::Scan && rewriter.is_alone(pick) && rewriter.is_alone(scan);
    (is_own && rewriter.graph().free(scan).is_empty() && rewriter[scan].shape.len() == rank).then_some(())?;
    let sources = rewriter[scan].sources.clone();
    let (indices, (carries, steps)) =
        (&sources[..rank], sources[rank..].split_at((sources.len() - rank) / 2));
    // With few rows, the steps are scalar.
    let rows = rewriter.function.likely_count(&indices[..rank - 1]);
    let is_closed = node.sources.iter().all(|&source| rewriter.graph().free(source).is_empty());
    (rows >= f64::from(rewriter.target.machine.short_loop) && is_closed && !node.elem.is_half())
        .then_some(())?;

    let mut subscripts = indices.to_vec();
    for step in movements.iter().rev() {
        match step {
            Step::Move(Movement::Permute(axes), _) => {
                subscripts = axes.iter().map(|&axis| subscripts[axis]).collect()
            }
            Step::Move(Movement::Flip(axis), shape) => {
                let last = rewriter.size(&shape[*axis].checked_sub(&Size::constant(1))?);
                subscripts[*axis] = rewriter.alu(Alu::Sub, &[last, subscripts[*axis]]);
            }
            _ => unreachable!("there are only permutations and flips"),
        }
    }
    let element = |(own, &source): (usize, &NodeId)| match rewriter[source].shape.len() {
        _ if own == at => steps[slot],
        0 => source,
        _ => rewriter.at(source, &subscripts),
    };
    let operands = node.sources.iter().enumerate().map(element).collect();
    let (step, zero) = (
        rewriter.node(node.op.clone(), node.elem, Vec::new(), operands),
        rewriter.constant(Scalar::zero(node.elem)),
    );
    let carry = rewriter.node(Op::Carry(carries.len()), node.elem, Vec::new(), vec![indices[rank - 1], zero]);
    let result =
        rewriter.scan(indices, &[carries, &[carry]].concat(), &[steps, &[step]].concat())[carries.len()];
    Some(movements.iter().rev().fold(result, |x, step| rewriter.view(x, step)))
}

/// A tensor that takes every element of a scan's result once, as a view of that.
fn rearranged(rewriter: &mut Rewriter<'_>, node: &Node) -> Option<NodeId> {
    let ((&element, indices), graph) = (node.sources.split_first()?, rewriter.graph());
    let (mut tensor, gate, subscripts) = rewriter.as_read(element)?;
    let mut inner = tensor;
    while let Op::Move(_) = graph[inner].op {
        inner = graph[inner].sources[0];
    }
    let is_scan = matches!(graph[inner].op, Op::Pick(_)) && graph.free(tensor).is_empty();
    (is_scan && rewriter.as_truth(gate) == Some(true) && subscripts.len() == indices.len()).then_some(())?;
    // For each of its own axes, that of the result, and whether it runs backwards.
    let source = |(&index, size): (&NodeId, &Size)| {
        let is_mirrored = |id: NodeId| {
            matches!((&graph[id].op, &graph[id].sources[..]), (Op::Alu(Alu::Sub), &[last, own])
                if own == index && rewriter.plain_size(last) == size.checked_sub(&Size::constant(1)))
        };
        let axis = subscripts.iter().position(|&subscript| subscript == index || is_mirrored(subscript))?;
        (graph[tensor].shape[axis] == *size).then_some((axis, subscripts[axis] != index))
    };
    let sources: Vec<(usize, bool)> = indices.iter().zip(&node.shape).map(source).collect::<Option<_>>()?;
    for &(axis, _) in sources.iter().filter(|source| source.1) {
        let flip = Step::Move(Movement::Flip(axis), rewriter[tensor].shape.clone());
        tensor = rewriter.view(tensor, &flip);
    }
    let order = Step::permute(&rewriter[tensor].shape, sources.iter().map(|source| source.0).collect());
    Some(rewriter.view(tensor, &order))
}
