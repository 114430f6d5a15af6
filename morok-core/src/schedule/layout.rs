//! The axis along which a value's inputs lie side by side in memory. What is stored of it does best to lie in the same way.

use crate::graph::{Function, Movement, NodeId, Op};

/// The longest chain of nodes that is followed.
const DEPTH: u32 = 32;

/// That axis of a tensor.
pub(super) fn dense_axis(function: &Function, id: NodeId) -> Option<usize> {
    axis(function, id, DEPTH)
}

/// The number of that one among some indices, for scalars that use them.
pub(crate) fn dense_index(function: &Function, roots: &[NodeId], indices: &[NodeId]) -> Option<usize> {
    index(function, roots, indices, DEPTH)
}

fn axis(function: &Function, id: NodeId, depth: u32) -> Option<usize> {
    let (graph, depth) = (&function.graph, depth.checked_sub(1)?);
    let node = &graph[id];
    let last = || node.shape.iter().rposition(|size| size.as_constant() != Some(1));
    match &node.op {
        &Op::Param(param) => match function.strides.get(function.param_buffer(param)) {
            Some(Some(strides)) => strides.iter().rposition(|stride| stride.as_constant() == Some(1)),
            _ => last(),
        },
        Op::Write | Op::Table(_) | Op::Contiguous | Op::ScatterAdd | Op::Move(Movement::Reshape) => last(),
        Op::Move(Movement::Permute(axes)) => {
            let source = axis(function, node.sources[0], depth)?;
            axes.iter().position(|&axis| axis == source)
        }
        Op::Tensor => index(function, &node.sources[..1], &node.sources[1..], depth),
        Op::Scan => {
            let (indices, values) = node.sources.split_at(node.shape.len());
            index(function, &values[values.len() / 2..], indices, depth)
        }
        _ => {
            let is_whole = |&&source: &&NodeId| {
                graph[source].shape.len() == node.shape.len()
                    && graph[source].op != Op::Move(Movement::Expand)
            };
            axis(function, *node.sources.iter().find(is_whole)?, depth)
        }
    }
}

fn index(function: &Function, roots: &[NodeId], indices: &[NodeId], depth: u32) -> Option<usize> {
    let graph = &function.graph;
    let is_read = |id: NodeId| matches!(graph[id].op, Op::At { .. });
    let nodes = roots.iter().flat_map(|&root| graph.cone(root, |id| graph.uses(id, indices) && !is_read(id)));
    let used = |&read: &NodeId| indices.iter().filter(|&&index| graph.uses(read, &[index])).count();
    let read = &graph[nodes.filter(|&id| is_read(id)).max_by_key(used)?];
    let subscript = read.sources[2 + axis(function, read.sources[0], depth)?];
    indices.iter().rposition(|&index| graph.uses(subscript, &[index]))
}
