//! Has a scan of many rows compute what is done to each of its elements next, which saves a pass over them.

use super::{Rewriter, Rule};
use crate::graph::build::Step;
use crate::graph::{Movement, Node, NodeId, Op};
use crate::scalar::Scalar;

pub(super) const EPILOGUE: Rule = rule!("scan-with-epilogue": Op::Alu(_) | Op::Cast => |rewriter, node| {
    (0..node.sources.len()).rev().find_map(|at| fused(rewriter, node, at))
});

fn fused(rewriter: &mut Rewriter<'_>, node: &Node, at: usize) -> Option<NodeId> {
    let (mut pick, mut order) = (node.sources[at], Vec::from_iter(0..node.shape.len()));
    if let Op::Move(Movement::Permute(axes)) = &rewriter[pick].op {
        (order, pick) = (axes.clone(), Some(rewriter[pick].sources[0]).filter(|_| rewriter.is_alone(pick))?);
    }
    let Op::Pick(slot) = rewriter[pick].op else { return None };
    let (scan, rank) = (rewriter[pick].sources[0], order.len());
    let is_own = rewriter[scan].op == Op::Scan && rewriter.is_alone(pick) && rewriter.is_alone(scan);
    (is_own && rewriter.graph().free(scan).is_empty() && rewriter[scan].shape.len() == rank).then_some(())?;
    let sources = rewriter[scan].sources.clone();
    let (indices, (carries, steps)) =
        (&sources[..rank], sources[rank..].split_at((sources.len() - rank) / 2));
    // With few rows, the steps are scalar.
    let rows = rewriter.function.likely_count(&indices[..rank - 1]);
    let is_closed = node.sources.iter().all(|&source| rewriter.graph().free(source).is_empty());
    (rows >= f64::from(rewriter.target.machine.short_loop) && is_closed && !node.elem.is_half()).then_some(())?;

    let subscripts: Vec<NodeId> = order.iter().map(|&axis| indices[axis]).collect();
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
    let view = Step::permute(&rewriter[result].shape, order);
    Some(rewriter.view(result, &view))
}
