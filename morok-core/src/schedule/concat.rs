//! Lowers a concatenation: as a choice among its parts at each element, or if they are many, a part at a time.

use super::{Read, Scheduler, Site};
use crate::graph::{Movement, NodeId, Op as GraphOp, Size};
use crate::ir::Id;

/// The most parts to choose among. A choice computes them all, so its code and its work grow with their number.
const MOST_CHOICES: usize = 16;

impl Scheduler<'_> {
    pub(super) fn has_many_parts(&self, id: NodeId) -> bool {
        matches!(&self.graph[id].op, GraphOp::Concat { starts, .. } if starts.len() > MOST_CHOICES)
    }

    /// An element of the part that an index falls in, found by bisection.
    pub(super) fn concat(&mut self, id: NodeId, site: &Site, indices: &[Id]) -> Id {
        let (graph, node) = (self.graph, &self.graph[id]);
        let GraphOp::Concat { axis, ref starts } = node.op else {
            unreachable!("only a concatenation has parts")
        };
        let mut choices = Vec::new();
        for (at, (&part, start)) in node.sources.iter().zip(starts).enumerate() {
            let (start, length) = (self.extent(start), self.extent(&graph[part].shape[axis]));
            let (mut own, mut inside) = (indices.to_vec(), Vec::new());
            own[axis] = self.ir.sub(indices[axis], start);
            if self.ir.as_int(length) == Some(1) {
                own[axis] = self.ir.int(0);
            } else {
                inside.extend((at > 0).then(|| self.ir.le(0, own[axis])));
                inside.extend((at + 1 < starts.len()).then(|| self.ir.lt(own[axis], length)));
            }
            let inside = self.ir.all(&inside);
            choices.push((start, self.read_under(part, site, &own, inside)));
        }
        self.choose(indices[axis], &choices)
    }

    /// The last value whose start is at most `index`.
    fn choose(&mut self, index: Id, choices: &[(Id, Id)]) -> Id {
        let (early, late) = choices.split_at(choices.len() / 2);
        if early.is_empty() {
            return late[0].1;
        }
        let is_early = self.ir.lt(index, late[0].0);
        let (early, late) = (self.choose(index, early), self.choose(index, late));
        self.ir.select(is_early, early, late)
    }

    /// Gives each part a kernel that writes it to its place in `whole`, which has this shape.
    pub(super) fn store_parts(&mut self, id: NodeId, whole: Id, shape: &[Size], reads: &[Read], note: &str) {
        let (graph, node) = (self.graph, &self.graph[id]);
        let GraphOp::Concat { axis, ref starts } = node.op else {
            unreachable!("only a concatenation has parts")
        };
        let along = graph.free(id).len() + axis;
        for (at, (&part, start)) in node.sources.iter().zip(starts).enumerate() {
            let mut shape = shape.to_vec();
            shape[along] = graph[part].shape[axis].clone();
            let slice = Movement::Slice { axis: along, start: start.clone(), step: Size::constant(1) };
            let (place, (draft, ranges)) =
                (self.viewed(whole, &slice, &shape), self.draft(Self::time(id), &shape));
            let (site, indices) = self.site(id, draft.kernel, &ranges, draft.gate);
            let value = self.read(part, &site, &indices);
            self.add_store(site.kernel, place, value);
            self.note(site.kernel, format!("{note}, part {at}"));
        }
        self.serve(whole, reads);
    }
}
