//! The axes of the inputs that a node's reductions run along. Two nodes that differ in those gain nothing from sharing
//! a loop, which could then suit only one of them.

use std::collections::BTreeSet;

use crate::graph::{Graph, Movement, NodeId, Op};

/// Some axes, each of a parameter's value.
pub(super) type Walks = BTreeSet<(NodeId, usize)>;

/// Those of the reductions that a node is made from directly.
pub(super) fn walks(graph: &Graph, root: NodeId) -> Walks {
    let is_reduce = |id: NodeId| matches!(graph[id].op, Op::Reduce(_));
    let mut reductions = graph.cone(root, |id| !is_reduce(id) && graph[id].op != Op::Write);
    reductions.retain(|&id| is_reduce(id));
    let along = |body: NodeId, indices: &[NodeId]| {
        let reads = graph
            .cone(body, |id| graph.uses(id, indices))
            .into_iter()
            .filter(|&id| matches!(graph[id].op, Op::At { .. }));
        let axes = |read: NodeId| {
            let (tensor, subscripts) = (graph[read].sources[0], graph[read].sources[2..].iter().enumerate());
            subscripts.filter(|pair| graph.uses(*pair.1, indices)).map(move |pair| (tensor, pair.0))
        };
        reads.flat_map(axes).collect::<Vec<_>>()
    };
    let mut stack: Vec<_> =
        reductions.into_iter().flat_map(|id| along(graph[id].sources[0], &graph[id].sources[1..])).collect();
    let mut seen = Walks::new();
    while let Some((id, axis)) = stack.pop() {
        let node = &graph[id];
        match &node.op {
            _ if !seen.insert((id, axis)) => {}
            Op::Tensor => stack.extend(along(node.sources[0], &node.sources[1 + axis..][..1])),
            Op::Move(Movement::Permute(axes)) => stack.push((node.sources[0], axes[axis])),
            Op::Param(_) | Op::Write | Op::Move(Movement::Reshape) => {}
            _ => {
                let own = |&source: &NodeId| {
                    Some((source, (axis + graph[source].shape.len()).checked_sub(node.shape.len())?))
                };
                stack.extend(node.sources.iter().filter_map(own));
            }
        }
    }
    seen.retain(|&(id, _)| matches!(graph[id].op, Op::Param(_) | Op::Write));
    seen
}

/// Whether some input is walked by both, and along different axes.
pub(super) fn cross(a: &Walks, b: &Walks) -> bool {
    let axes = |walks: &Walks, input: NodeId| {
        Vec::from_iter(walks.iter().filter(|walk| walk.0 == input).map(|walk| walk.1))
    };
    a.iter().any(|&(input, _)| !axes(b, input).is_empty() && axes(a, input) != axes(b, input))
}
