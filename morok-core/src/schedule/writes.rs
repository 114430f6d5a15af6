//! Writes to `&mut` parameters: in place, without losing a value that is still wanted, and undone on failure.

use std::collections::BTreeSet;

use super::facts::{parameter_of, version_under};
use super::kernels::Draft;
use super::{Nest, Read, Scheduler};
use crate::graph::{Movement, NodeId, Op as GraphOp};
use crate::ir::{AxisKind, DType, Id, Op, OpSet};

impl Scheduler<'_> {
    /// Gives a write its kernel, and serves the reads of what it leaves in the parameter.
    pub(super) fn write(&mut self, id: NodeId) {
        self.serve_version(id);
        let graph = self.graph;
        let [part, value] = graph[id].sources[..] else { unreachable!("a write has a place and a value") };
        self.pin_overlaps(id, part, value);
        let (site, ranges) = self.draft(Self::time(id), &graph[part].shape);
        let (value, (place, indices)) = (self.read(value, &site, &ranges), self.destination(part, &ranges));
        let store = self.store(place, &indices, site.gate, value);
        self.note(
            site.kernel,
            format!("writes `{}` in place", self.function.params[parameter_of(graph, id)].name),
        );
        let draft = &mut self.drafts[site.kernel];
        draft.effects.push(store);
        draft.write = Some((id, indices));
    }

    /// The parameter that a value of it is stored in.
    fn parameter(&mut self, version: NodeId) -> Id {
        let (node, param) = (&self.graph[version], parameter_of(self.graph, version));
        self.operand(self.function.param_buffer(param) as u32, node.elem, &node.shape)
    }

    /// The parameter that a place is a part of, and the indices in it for these indices in the part.
    fn destination(&mut self, mut part: NodeId, indices: &[Id]) -> (Id, Vec<Id>) {
        let mut indices = indices.to_vec();
        while let GraphOp::Move(_) = self.graph[part].op {
            indices = self.moved(part, &indices);
            part = self.graph[part].sources[0];
        }
        (self.parameter(part), indices)
    }

    /// Asks for the parts of a right side that read other elements of the parameter to be stored first. That
    /// costs memory in proportion to them, where [`Self::serve_version`] would copy the whole parameter.
    fn pin_overlaps(&mut self, write: NodeId, part: NodeId, value: NodeId) {
        let graph = self.graph;
        let (version, mut seen, mut stack) = (version_under(graph, part), BTreeSet::new(), vec![value]);
        while let Some(id) = stack.pop() {
            if id == part || id == version || self.facts(id).expires != Some(write) || !seen.insert(id) {
                continue;
            }
            match graph[id].op {
                GraphOp::Alu(_)
                | GraphOp::Cast
                | GraphOp::Bitcast
                | GraphOp::Check(_)
                | GraphOp::Move(Movement::Expand) => {
                    stack.extend(&graph[id].sources);
                }
                GraphOp::Tensor if part == version && self.reads_only_its_own_element(id, write, version) => {
                }
                _ => self.pinned[id.0 as usize] = Some("a write replaces what it is computed from"),
            }
        }
    }

    /// Whether each element of a tensor reads `version` only at that element's own indices.
    fn reads_only_its_own_element(&self, tensor: NodeId, write: NodeId, version: NodeId) -> bool {
        let (body, indices) = self.graph[tensor].sources.split_first().expect("a tensor has a body");
        let (mut seen, mut stack) = (BTreeSet::new(), vec![*body]);
        while let Some(id) = stack.pop() {
            let node = &self.graph[id];
            match node.op {
                _ if id == version => return false,
                _ if self.facts(id).expires != Some(write) || !seen.insert(id) => {}
                GraphOp::At { .. } if node.sources[0] == version && node.sources[2..] == *indices => {
                    stack.push(node.sources[1])
                }
                _ => stack.extend(&node.sources),
            }
        }
        true
    }

    /// Serves the reads of one value of a `&mut` parameter, from a copy where the next write would spoil them.
    pub(super) fn serve_version(&mut self, id: NodeId) {
        let reads = std::mem::take(&mut self.reads[id.0 as usize]);
        let place = self.parameter(id);
        let (direct, spoilt): (Vec<Read>, Vec<Read>) =
            reads.into_iter().partition(|&read| self.is_intact(id, read));
        self.serve(place, &direct);
        if !spoilt.is_empty() {
            let node = &self.graph[id];
            let (site, ranges) = self.draft(Self::time(id) + 1, &node.shape);
            let (copy, value) = (
                self.temporary(node.elem, &node.shape),
                self.index(DType::value(node.elem), place, &ranges, site.gate),
            );
            self.add_store(site.kernel, copy, value);
            self.serve(copy, &spoilt);
            let name = &self.function.params[parameter_of(self.graph, id)].name;
            self.note(site.kernel, format!("copies `{name}`, whose old value is read after a write"));
        }
    }

    /// Whether a read comes before the next write, or is of just the element that the write replaces.
    fn is_intact(&mut self, version: NodeId, read: Read) -> bool {
        let Some(write) = self.facts(version).expires else { return true };
        match self.drafts[read.kernel].write.clone() {
            Some((own, written)) if own == write => written.iter().zip(0..).all(|(&index, axis)| {
                let other = self.ir[read.pending].src[axis];
                self.simplify_unless_pending(other) == self.simplify_unless_pending(index)
            }),
            _ => self.drafts[read.kernel].time < Self::time(write),
        }
    }

    /// Makes each write that a failure may follow save what it replaces, and gives it the kernel that restores it.
    pub(super) fn protect_writes(&mut self, kernels: Vec<Nest>, drafts: &[Draft]) -> Vec<Nest> {
        if drafts.iter().all(|draft| draft.write.is_none()) {
            return kernels;
        }
        let last_fallible = kernels.iter().rposition(|kernel| {
            self.ir.reaches(kernel.sink, OpSet::CHECK) && {
                let simple = self.ir.simplify(kernel.sink);
                self.ir.reaches(simple, OpSet::CHECK)
            }
        });
        let mut protected = Vec::new();
        for (at, (mut kernel, draft)) in kernels.into_iter().zip(drafts).enumerate() {
            if let Some((write, _)) = draft.write.as_ref().filter(|_| Some(at) <= last_fallible) {
                let part = self.graph[*write].sources[0];
                let saved = self.temporary(self.graph[part].elem, &self.graph[part].shape);
                let notes =
                    vec!["saves what the next kernel overwrites, since the call can still fail".into()];
                protected.push(Nest { sink: self.exchange(part, saved, false), undo: None, notes });
                kernel.undo = Some(self.exchange(part, saved, true));
            }
            protected.push(kernel);
        }
        protected
    }

    /// A kernel that copies a part of a parameter to `saved`, or back.
    fn exchange(&mut self, part: NodeId, saved: Id, back: bool) -> Id {
        let (extents, always) = (self.extents(&self.graph[part].shape), self.ir.bool(true));
        let ranges = self.ranges(None, &extents, AxisKind::Loop);
        let (parameter, copy) = (self.destination(part, &ranges), (saved, ranges.clone()));
        let (from, to) = if back { (copy, parameter) } else { (parameter, copy) };
        let value = self.index(DType::value(self.graph[part].elem), from.0, &from.1, always);
        let store = self.store(to.0, &to.1, always, value);
        let body = self.ir.end(store, &ranges);
        self.ir.node(Op::Sink, DType::VOID, &[body])
    }
}
