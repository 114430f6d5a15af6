//! The rules that write composites out.

use super::Rule;
use crate::graph::build::Builder;
use crate::graph::{Composite, Contraction, NodeId, Op};
use crate::math;
use crate::scalar::{Alu, Elem, Reducer};

/// These come first, so that a reduction which the source also asks for is one node.
pub(super) const INTO_COMPOSITES: &[Rule] = &[
    rule!("softmax-as-reductions": Op::Composite(Composite::Softmax(axis)) => |builder, node| softmax(builder, node.sources[0], axis, false)),
    rule!("log-softmax-as-reductions": Op::Composite(Composite::LogSoftmax(axis)) => |builder, node| softmax(builder, node.sources[0], axis, true)),
    super::sums::IN_PAIRS,
];

pub(super) const INTO_INDICES: &[Rule] = &[
    rule!("reduction-by-indices": Op::Composite(Composite::Reduce(reducer, axis)) => |builder, node| builder.reduce_by_indices(reducer, node.sources[0], axis)),
    rule!("contraction-by-indices": Op::Composite(Composite::Contract(ref labels)) => |builder, node| contract(builder, labels, &node.sources)),
    rule!("cumsum-as-scan": Op::Composite(Composite::Cumsum(axis)) => |builder, node| cumsum(builder, node.sources[0], axis)),
];

fn softmax(builder: &mut Builder, x: NodeId, axis: usize, logarithm: bool) -> NodeId {
    let shape = builder[x].shape.clone();
    let spread = |builder: &mut Builder, row: NodeId| {
        let row = builder.unsqueeze(row, axis);
        builder.broadcast(row, &shape)
    };
    let greatest = builder.reduce_axis(Reducer::Max, x, Some(axis));
    let greatest = spread(builder, greatest);
    let shifted = builder.alu(Alu::Sub, &[x, greatest]);
    let weights = builder.alu(Alu::Exp, &[shifted]);
    let mut total = builder.reduce_axis(Reducer::Sum, weights, Some(axis));
    if logarithm {
        total = builder.alu(Alu::Ln, &[total]);
    }
    let total = spread(builder, total);
    if logarithm {
        builder.alu(Alu::Sub, &[shifted, total])
    } else {
        builder.alu(Alu::Div, &[weights, total])
    }
}

fn contract(builder: &mut Builder, contraction: &Contraction, operands: &[NodeId]) -> NodeId {
    let Contraction { sizes, result, .. } = contraction;
    let order: Vec<usize> = result.iter().copied().chain(contraction.summed()).collect();
    let indices: Vec<NodeId> = order.iter().map(|&label| builder.axis_index(&sizes[label])).collect();
    let mut by_label = indices.clone();
    order.iter().zip(&indices).for_each(|(&label, &index)| by_label[label] = index);
    let mut factors = Vec::new();
    for (&operand, labels) in operands.iter().zip(&contraction.operands) {
        let along: Vec<NodeId> = labels.iter().map(|&label| by_label[label]).collect();
        factors.push(builder.broadcast_at(operand, &along));
    }
    let product =
        factors[1..].iter().fold(factors[0], |product, &factor| builder.alu(Alu::Mul, &[product, factor]));
    let (outer, inner) = indices.split_at(result.len());
    let total = builder.reduce(Reducer::Sum, product, inner);
    builder.tensor(total, outer)
}

fn cumsum(builder: &mut Builder, x: NodeId, axis: usize) -> NodeId {
    let (indices, term) = builder.scan_indices(x, axis);
    let term = builder.widen(term);
    let elem = builder[term].elem;
    let carried: &[Elem] = match elem {
        Elem::F32 => &[Elem::F64, elem],
        Elem::F64 if !builder.function.options.fast_math => &[elem; 3],
        _ => &[elem],
    };
    let zeros: Vec<NodeId> = carried.iter().map(|&elem| builder.number(elem, 0.0)).collect();
    let carries = builder.carries(indices[indices.len() - 1], &zeros);
    let term = builder.cast(term, carried[0]);
    let sum = builder.alu(Alu::Add, &[carries[0], term]);
    let steps = match carries[..] {
        [before, error, _] => {
            let mut alu = |alu, operands: &[NodeId]| builder.alu(alu, operands);
            let lost = math::lost_in_sum(before, term, sum, &mut alu);
            let error = alu(Alu::Add, &[error, lost]);
            vec![sum, error, math::corrected(sum, error, alu)]
        }
        [_, _] => vec![sum, builder.cast(sum, elem)],
        _ => vec![sum],
    };
    let sums = builder.scan(&indices, &carries, &steps)[steps.len() - 1];
    builder.restore_axis(sums, axis)
}
