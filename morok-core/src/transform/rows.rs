//! A total over a product that is too large to store goes by way of a result for each row, which tiles of rows can compute.

use super::{Rewriter, Rule};
use crate::access::Roles;
use crate::graph::{Node, NodeId, Op};
use crate::scalar::Reducer;

pub(super) const FIRST: Rule = rule!("rows-first": Op::Reduce(reducer @ (Reducer::Sum | Reducer::Max | Reducer::Min)) =>
    |rewriter, node| by_rows(rewriter, reducer, node));

fn by_rows(rewriter: &mut Rewriter<'_>, reducer: Reducer, node: &Node) -> Option<NodeId> {
    let (function, most) = (&rewriter.function, rewriter.target.machine.vast_elements);
    let (graph, (&term, indices)) = (&function.graph, node.sources.split_first()?);
    let is_vast_product = |id: NodeId| {
        matches!(graph[id].op, Op::Reduce(_))
            && function.is_vast(id, most)
            && Roles::in_graph(function, id).is_contraction(function)
    };
    let is_total = graph.free(term) == indices;
    let is_open = |id: NodeId| !matches!(graph[id].op, Op::Contiguous | Op::Write);
    (is_total && graph.cone(term, is_open).into_iter().any(is_vast_product)).then_some(())?;

    let (rows, columns) = indices.split_at(indices.len() - usize::from(function.is_vast(term, most)));
    let again = rewriter.twins(rows).filter(|again| !again.is_empty())?;
    let row = rewriter.reduce(reducer, term, columns);
    let results = rewriter.tensor(row, rows);
    let results = rewriter.contiguous(results);
    let result = rewriter.at(results, &again);
    Some(rewriter.reduce(reducer, result, &again))
}
