//! Writes to `&mut` parameters: in place, without losing a value that is still wanted, and undone on failure.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::facts::version_under;
use super::kernels::Draft;
use super::{Nest, Read, Scheduler, Site};
use crate::graph::{Movement, NodeId, Op as GraphOp};
use crate::ir::{AxisKind, DType, Id, Op, OpSet};
use crate::tuning::Knob;

/// The most writes in one loop. Such a loop cannot be split again, and each write is a stream both ways.
const MOST_WRITES: usize = 4;

impl Scheduler<'_> {
    /// Gives a write its kernel, and serves the reads of what it leaves in the parameter.
    pub(super) fn write(&mut self, id: NodeId) {
        let graph = self.graph;
        let [part, value] = graph[id].sources[..] else { unreachable!("a write has a place and a value") };
        if let Some(kernel) = self.update_in_place(id) {
            self.serve_version(id, Self::time(id));
            self.note(
                kernel,
                format!("scatters into `{}` in place", self.function.params[self.facts(id).param].name),
            );
            self.drafts[kernel].writes.push((id, Vec::new()));
            self.next_writer = Some(kernel);
            return;
        }
        self.pin_overlaps(id, part, value);
        let shared = self.next_write(id, part);
        let kernel = shared.unwrap_or_else(|| self.draft(Self::time(id), &graph[part].shape).0.kernel);
        let (ranges, gate) = (self.drafts[kernel].ranges.clone(), self.ir.bool(true));
        let value = self.read(value, &Site { kernel, bound: Vec::new(), gate }, &ranges);
        let mut view = part;
        while let GraphOp::Move(_) = graph[view].op {
            self.read_start(view, kernel);
            view = graph[view].sources[0];
        }
        let (place, indices) = self.destination(part, &ranges);
        let gate = self.own_places(&indices, &ranges);
        let store = self.store(place, &indices, gate, value);
        for read in self.reads[id.0 as usize].extract_if(.., |read| read.kernel == kernel) {
            self.resolved.insert(read.pending, value);
        }
        self.serve_version(id, self.drafts[kernel].time);
        let name = &self.function.params[self.facts(id).param].name;
        let how = if shared.is_some() { ", in the same loop, which saves a pass" } else { "" };
        self.note(kernel, format!("writes `{name}` in place{how}"));
        // This write may read what the later ones replace.
        let later: Vec<Id> =
            self.drafts[kernel].effects.clone().into_iter().map(|later| self.waiting(later, store)).collect();
        let draft = &mut self.drafts[kernel];
        draft.effects = [vec![store], later].concat();
        draft.writes.push((id, indices));
        self.next_writer = Some(kernel);
    }

    /// The kernel of the next write, if this one can wait for it and be done in the same loop.
    fn next_write(&mut self, id: NodeId, part: NodeId) -> Option<usize> {
        let (graph, extents) = (self.graph, self.extents(&self.graph[part].shape));
        let kernel = self.next_writer?;
        let (draft, own) = (&self.drafts[kernel], self.facts(id));
        let is_whole =
            |write: NodeId| graph[write].sources[0] == version_under(graph, graph[write].sources[0]);
        let is_simple = |write: NodeId| is_whole(write) && !self.facts(graph[write].sources[1]).contracts;
        let can_wait = |read: &Read| match self.drafts[read.kernel].time.cmp(&draft.time) {
            Ordering::Equal => {
                self.ir[read.pending].src[..extents.len()] == draft.ranges
                    && self.ir.is_true(self.ir.gate(read.pending))
            }
            order => order == Ordering::Greater,
        };
        let inputs =
            |write: NodeId| self.facts(write).inputs.with(&self.facts(graph[write].sources[1]).inputs);
        let fits = draft.extents == extents
            && draft.has_loops != extents.is_empty()
            && draft.writes.len() < MOST_WRITES
            && is_simple(id)
            && draft
                .writes
                .iter()
                .all(|other| is_simple(other.0) && self.facts(other.0).inputs != own.inputs)
            && draft.writes.iter().any(|other| inputs(other.0).meets(&inputs(id)))
            && draft
                .writes
                .iter()
                .all(|other| !self.are_crossed(graph[id].sources[1], graph[other.0].sources[1]))
            && !draft.spoilers.contains(&id)
            && self.reads[id.0 as usize].iter().all(can_wait);
        (fits && self.ir.options.tuning.decide(Knob::Fuse, true)).then_some(kernel)
    }

    /// A store to a parameter, made to wait for an effect.
    fn waiting(&mut self, store: Id, effect: Id) -> Id {
        let (place, view) = (self.ir[store].src[0], self.ir[self.ir[store].src[0]].src[0]);
        let storage = self.ir.after(self.ir[view].src[0], &[effect]);
        let view = self.ir.with_source(view, 0, storage);
        let place = self.ir.with_source(place, 0, view);
        self.ir.with_source(store, 0, place)
    }

    /// The parameter that a value of it is stored in.
    pub(super) fn parameter(&mut self, version: NodeId) -> Id {
        let (node, param) = (&self.graph[version], self.facts(version).param);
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

    /// The gate of a store to these indices. A reshape of a scalar hides a range, which then has one iteration at most: without
    /// the gate, nothing would keep the lanes that pad it from storing to the same place.
    fn own_places(&mut self, indices: &[Id], ranges: &[Id]) -> Id {
        let indices: Vec<Id> = indices.iter().map(|&index| self.simplify_unless_pending(index)).collect();
        let mut hidden = self.ir.only_ranges(ranges);
        hidden.retain(|&range| !indices.iter().any(|&index| self.ir.varies(index, range)));
        let are_first: Vec<Id> = hidden.into_iter().map(|range| self.ir.lt(range, 1)).collect();
        self.ir.all(&are_first)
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
                // A view of what is stored anyway needs no copy.
                GraphOp::Move(_) if self.is_filled(version_under(graph, id)) => {}
                _ => self.pinned[id.0 as usize] = Some("a write replaces what it is computed from"),
            }
        }
    }

    /// Whether a node is a result of a scan or a scatter.
    fn is_filled(&self, id: NodeId) -> bool {
        self.accumulator_of(id).is_some() || self.graph[id].op == GraphOp::ScatterAdd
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
    /// `time` is when the parameter gets that value.
    pub(super) fn serve_version(&mut self, id: NodeId, time: u64) {
        let reads = std::mem::take(&mut self.reads[id.0 as usize]);
        let place = self.parameter(id);
        let (direct, spoilt): (Vec<Read>, Vec<Read>) =
            reads.into_iter().partition(|&read| self.is_intact(id, read));
        self.serve(place, &direct);
        if !spoilt.is_empty() {
            let node = &self.graph[id];
            let (site, ranges) = self.draft(time + 1, &node.shape);
            let (copy, value) = (
                self.temporary(node.elem, &node.shape),
                self.index(DType::value(node.elem), place, &ranges, site.gate),
            );
            self.add_store(site.kernel, copy, value);
            self.serve(copy, &spoilt);
            let name = &self.function.params[self.facts(id).param].name;
            self.note(site.kernel, format!("copies `{name}`, whose old value is read after a write"));
        }
    }

    /// Whether a read comes before the next write, or is of just the element that the write replaces.
    fn is_intact(&mut self, version: NodeId, read: Read) -> bool {
        let Some(write) = self.facts(version).expires else { return true };
        match self.drafts[read.kernel].writes.iter().find(|own| own.0 == write).cloned() {
            Some((_, written)) => written.iter().zip(0..).all(|(&index, axis)| {
                let other = self.ir[read.pending].src[axis];
                self.simplify_unless_pending(other) == self.simplify_unless_pending(index)
            }),
            None => self.drafts[read.kernel].time < Self::time(write),
        }
    }

    /// Makes each write that a failure may follow save what it replaces, and gives it the kernel that restores it.
    pub(super) fn protect_writes(&mut self, kernels: &mut [Nest], drafts: &mut [Draft]) {
        if drafts.iter().all(|draft| draft.writes.is_empty()) {
            return;
        }
        let last_fallible = kernels.iter().rposition(|kernel| {
            self.ir.reaches(kernel.sink, OpSet::CHECK) && {
                let simple = self.ir.simplify(kernel.sink);
                self.ir.reaches(simple, OpSet::CHECK)
            }
        });
        for (at, (kernel, draft)) in kernels.iter_mut().zip(drafts).enumerate() {
            if !draft.writes.is_empty() && Some(at) <= last_fallible {
                let graph = self.graph;
                let parts = draft.writes.iter().map(|write| graph[write.0].sources[0]);
                let saved: Vec<(NodeId, Id)> =
                    parts.map(|part| (part, self.temporary(graph[part].elem, &graph[part].shape))).collect();
                let notes =
                    vec!["saves what the next kernel overwrites, since the call can still fail".into()];
                draft.before.push(Nest { sink: self.exchange(&saved, false), undo: None, notes });
                kernel.undo = Some(self.exchange(&saved, true));
            }
        }
    }

    /// A kernel that copies parts of parameters, which have one shape, each to its temporary, or back.
    fn exchange(&mut self, parts: &[(NodeId, Id)], back: bool) -> Id {
        let (extents, always) = (self.extents(&self.graph[parts[0].0].shape), self.ir.bool(true));
        let (ranges, mut stores) = (self.ranges(None, &extents, AxisKind::Loop), Vec::new());
        for &(part, saved) in parts {
            let (parameter, copy) = (self.destination(part, &ranges), (saved, ranges.clone()));
            let (from, to) = if back { (copy, parameter) } else { (parameter, copy) };
            let value = self.index(DType::value(self.graph[part].elem), from.0, &from.1, always);
            let gate = self.own_places(&to.1, &ranges);
            stores.push(self.store(to.0, &to.1, gate, value));
        }
        let stores = self.ir.group(&stores);
        let stores = self.resolve(stores);
        let body = self.ir.end(stores, &ranges);
        self.ir.node(Op::Sink, DType::VOID, &[body])
    }
}
