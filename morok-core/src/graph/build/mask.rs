//! `select` as a guard, element by element.
//!
//! A branch is built under a scalar condition, its *marker*: whether any element takes that branch. That is
//! the right guard for whatever is not element by element. Afterwards, in what is, the marker is replaced by
//! the mask itself.

use std::collections::HashMap;

use super::Builder;
use crate::graph::{Movement, Node, NodeId, Op};
use crate::scalar::Reducer;

impl Builder {
    /// A new scalar that tells whether any element of a `bool` tensor holds.
    pub fn marker(&mut self, mask: NodeId) -> NodeId {
        let indices = self.axis_indices(&self[mask].shape.clone());
        let element = self.at(mask, &indices);
        self.reduce(Reducer::Max, element, &indices)
    }

    /// `branch`, failing only where `mask` holds. The mask has the shape of the whole `select`.
    pub fn refine(&mut self, branch: NodeId, marker: NodeId, mask: NodeId) -> NodeId {
        let shape = self[mask].shape.clone();
        let mut refined = HashMap::from([(marker, mask)]);
        let keeps_places = |builder: &Self, id: NodeId| {
            matches!(
                builder[id].op,
                Op::Alu(_) | Op::Cast | Op::Bitcast | Op::Check(_) | Op::Move(Movement::Expand)
            ) || builder.renamings.contains(&id)
        };
        for id in self.cone(branch, marker, keeps_places) {
            let node = self[id].clone();
            if node.op == Op::Tensor {
                refined.extend(self.refine_tensor(&node, marker, mask).map(|tensor| (id, tensor)));
            } else if keeps_places(self, id) && node.sources.iter().any(|source| refined.contains_key(source))
            {
                let mut sources = Vec::new();
                for source in node.sources {
                    sources
                        .push(refined.get(&source).copied().unwrap_or_else(|| self.operand(source, &shape)));
                }
                if let Op::Check(_) = node.op {
                    sources[0] = self.broadcast(sources[0], &shape);
                }
                let new = match node.op {
                    Op::Move(_) => sources[0],
                    op => self.node(op, node.elem, shape.clone(), sources),
                };
                refined.insert(id, new);
            }
        }
        refined.get(&branch).copied().unwrap_or(branch)
    }

    /// A tensor in index notation, in the shape of the mask, if its body uses the marker.
    fn refine_tensor(&mut self, tensor: &Node, marker: NodeId, mask: NodeId) -> Option<NodeId> {
        let body = tensor.sources[0];
        let varies = |builder: &Self, id: NodeId| {
            let is_scalar_step = matches!(builder[id].op, Op::Alu(_) | Op::Cast | Op::Check(_))
                && builder[id].shape.is_empty();
            is_scalar_step || !builder.function.graph.free(id).is_empty()
        };
        let mut cone = self.cone(body, marker, varies);
        cone.retain(|&id| varies(self, id));
        if !cone.iter().any(|&id| self[id].sources.contains(&marker)) {
            return None;
        }
        let indices = self.axis_indices(&self[mask].shape.clone());
        let subscripts = self.broadcast_subscripts(&tensor.shape, &indices);
        let mut new: HashMap<NodeId, NodeId> = tensor.sources[1..].iter().copied().zip(subscripts).collect();
        new.insert(marker, self.at(mask, &indices));
        for id in cone {
            if !new.contains_key(&id) {
                let mut node = self[id].clone();
                node.sources.iter_mut().for_each(|source| *source = *new.get(source).unwrap_or(source));
                new.insert(id, self.node(node.op, node.elem, node.shape, node.sources));
            }
        }
        Some(self.tensor(*new.get(&body).unwrap_or(&body), &indices))
    }

    /// The nodes later than `marker` that `root` reaches through those that `passes` accepts, in order.
    fn cone(&self, root: NodeId, marker: NodeId, passes: impl Fn(&Self, NodeId) -> bool) -> Vec<NodeId> {
        let mut cone = self.function.graph.cone(root, |id| id > marker && passes(self, id));
        cone.retain(|&id| id > marker);
        cone
    }
}
