//! Stores the sliding operand of a convolution once, with its padding, so that the contraction reads it with no masks.

use super::sliding::{reach, slide};
use super::{Rewriter, Rule};
use crate::graph::{MAX_RANK, NodeId, Op, Size};
use crate::scalar::{Alu, Reducer};

/// Each element must be in so many windows, or packing would mask it hardly more often than the copy does.
const LEAST_OVERLAP: f64 = 2.0;

pub(super) const COPY: Rule = rule!("padded-copy": Op::Reduce(Reducer::Sum) => |rewriter, node| {
    let (&term, indices) = node.sources.split_first()?;
    let (Op::Alu(Alu::Mul), &[a, b]) = (&rewriter[term].op, &rewriter[term].sources[..]) else { return None };
    let factors = [(a, b), (b, a)].map(|(own, other)| copied(rewriter, own, other, indices).unwrap_or(own));
    (factors != [a, b]).then(|| {
        let term = rewriter.alu(Alu::Mul, &factors);
        rewriter.reduce(Reducer::Sum, term, indices)
    })
});

/// Two indices that an operand depends on only through `along * |by| + tap * by.signum()`.
struct Slide {
    along: NodeId,
    tap: NodeId,
    by: i64,
}

fn copied(rewriter: &mut Rewriter<'_>, factor: NodeId, other: NodeId, terms: &[NodeId]) -> Option<NodeId> {
    let (function, graph, free) =
        (&rewriter.function, rewriter.graph(), rewriter.graph().free(factor).to_vec());
    free.iter().all(|&index| graph.size_of_index(index).is_some()).then_some(())?;
    let reuse: Vec<NodeId> = graph
        .free(other)
        .iter()
        .copied()
        .filter(|index| !free.contains(index) && !terms.contains(index))
        .collect();
    let cone = graph.cone(factor, |id| !graph.free(id).is_empty());
    let has_edges = cone.iter().any(|&id| match graph[id].op {
        Op::At { .. } => !graph.free(graph[id].sources[1]).is_empty(),
        Op::Alu(Alu::Select | Alu::Min | Alu::Max | Alu::Rem | Alu::RemEuclid | Alu::Div) => {
            graph[id].elem.is_int() || graph[id].op == Op::Alu(Alu::Select)
        }
        ref op => matches!(op, Op::Pad(_)),
    });
    (has_edges
        && function.likely_count(&reuse) >= f64::from(rewriter.target.machine.short_loop / 4).max(2.0))
    .then_some(())?;

    let mut slides: Vec<Slide> = Vec::new();
    for (&along, &tap) in free.iter().flat_map(|along| free.iter().map(move |tap| (along, tap))) {
        let is_new = slides
            .iter()
            .all(|slide| ![slide.along, slide.tap].iter().any(|index| [along, tap].contains(index)));
        let is_pair = terms.contains(&along) != terms.contains(&tap)
            && function.likely_extent(along) >= function.likely_extent(tap);
        // Windows that leave gaps would have the copy read where they do not.
        let has_no_gaps = |by: &i64| {
            by.abs() == 1 || graph.size_of_index(tap).and_then(|taps| taps.as_constant()) >= Some(by.abs())
        };
        if is_new
            && is_pair
            && let Some(by) = slide(graph, factor, [along, tap]).filter(has_no_gaps)
        {
            slides.push(Slide { along, tap, by });
        }
    }
    let overlap: f64 =
        slides.iter().map(|slide| function.likely_extent(slide.tap) / slide.by.abs() as f64).product();
    (overlap >= LEAST_OVERLAP).then_some(())?;

    // The copy has its axes in the order of the subscripts that they come from.
    let mut axes: Vec<NodeId> =
        free.iter().copied().filter(|&index| slides.iter().all(|slide| slide.tap != index)).collect();
    let read = cone.iter().filter_map(|&id| rewriter.as_read(id)).max_by_key(|read| read.2.len())?;
    axes.sort_by_key(|&index| read.2.iter().position(|&subscript| graph.uses(subscript, &[index])));
    let (mut places, mut subscripts) =
        (rewriter.twins(&axes).filter(|_| axes.len() <= MAX_RANK)?, axes.clone());
    let mut pairs: Vec<(NodeId, NodeId)> = axes.iter().copied().zip(places.iter().copied()).collect();
    for Slide { along, tap, by } in slides {
        let (axis, [count, taps]) = (
            axes.iter().position(|&index| index == along)?,
            [along, tap].map(|index| rewriter.graph().size_of_index(index)),
        );
        let (count, taps) = (count?, taps?);
        let size = reach(&rewriter.function, [&count, &taps], [by.abs(), 1])?;
        places[axis] = rewriter.axis_index(&size);
        let (last, zero) =
            (rewriter.size(&taps.checked_sub(&Size::constant(1))?), rewriter.size(&Size::constant(0)));
        // The first window, with as many taps as it takes.
        let [far, near] =
            [places[axis], tap].map(|tap| if by < 0 { rewriter.alu(Alu::Sub, &[last, tap]) } else { tap });
        pairs.extend([(along, zero), (tap, far)]);
        let start = rewriter.with_number(Alu::Mul, along, by.abs() as f64);
        subscripts[axis] = rewriter.alu(Alu::Add, &[start, near]);
    }
    let element = rewriter.substitute(factor, pairs);
    let copy = rewriter.tensor(element, &places);
    let copy = rewriter.contiguous(copy);
    Some(rewriter.at(copy, &subscripts))
}
