//! Looks at the start of a long `any` or `all` first, so that the tasks which share the rest may have nothing to do.

use super::{Rewriter, Rule};
use crate::graph::{NodeId, Op, Size};
use crate::scalar::{Alu, Elem, Reducer};

/// The start is one part in so many.
const PARTS: i64 = 256;

pub(super) const START: Rule = rule!("start-of-a-search": Op::Reduce(reducer @ (Reducer::Max | Reducer::Min)) =>
    |rewriter, node| with_start(rewriter, reducer, node.sources[0], &node.sources[1..]));

fn with_start(
    rewriter: &mut Rewriter<'_>,
    reducer: Reducer,
    term: NodeId,
    indices: &[NodeId],
) -> Option<NodeId> {
    let (graph, machine) = (rewriter.graph(), rewriter.target.machine);
    let is_long = rewriter.function.likely_count(indices) >= 32.0 * machine.chunk_terms as f64;
    (rewriter[term].elem == Elem::Bool
        && is_long
        && graph.free(term).iter().all(|index| indices.contains(index)))
    .then_some(())?;
    // A fault must be found wherever it is.
    graph.cone(term, |_| true).into_iter().all(|id| !matches!(graph[id].op, Op::Check(_))).then_some(())?;
    let sizes: Vec<Size> = indices.iter().map(|&index| graph.size_of_index(index)).collect::<Option<_>>()?;
    let start = rewriter.axis_index(&sizes[0].checked_div(&Size::constant(PARTS))?);
    let early = rewriter.substitute(term, [(indices[0], start)]);
    let early = rewriter.reduce(reducer, early, &[&[start], &indices[1..]].concat());
    let early = rewriter.contiguous(early);
    let (is_any, identity) = (reducer == Reducer::Max, rewriter.truth(reducer == Reducer::Min));
    let is_open = if is_any { rewriter.not(early) } else { early };
    let term = rewriter.alu(Alu::Select, &[is_open, term, identity]);
    let rest = rewriter.reduce(reducer, term, indices);
    Some(rewriter.alu(reducer.alu(Elem::Bool), &[early, rest]))
}
