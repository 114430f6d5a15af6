//! Gives stored nodes their kernels, and fuses siblings that read the same data.

use std::collections::BTreeSet;

use super::facts::Inputs;
use super::layout::dense_axis;
use super::overlap::Bands;
use super::walks::{cross, walks};
use super::{Nest, Read, Scheduler, Site, Temporary};
use crate::graph::{Movement, NodeId, Op as GraphOp, Size};
use crate::ir::{AxisKind, DType, Id, Op};
use crate::scalar::Elem;
use crate::tuning::Knob;

/// A kernel that may still gain stores.
#[derive(Clone, Debug, Default)]
pub(super) struct Draft {
    /// Kernels run in the order of their times.
    pub time: u64,
    pub ranges: Vec<Id>,
    pub effects: Vec<Id>,
    pub notes: Vec<String>,
    /// The kernels that work only for it, and run just before it.
    pub before: Vec<Nest>,
    /// Whether it is more than a few scalars.
    pub has_loops: bool,
    /// Whether it is a scan or a scatter that one thread runs.
    pub is_serial: bool,
    /// The loop nests inside it.
    pub nests: usize,
    /// The numbers of its groups of reductions.
    pub groups: Vec<usize>,
    /// The writes that it performs, the last first, each with the indices in the parameter that it writes.
    pub writes: Vec<(NodeId, Vec<Id>)>,
    /// The writes that replace something which it has been asked to read.
    pub spoilers: BTreeSet<NodeId>,
    /// Its tiles, if a stencil in it reads overlapped ones.
    pub bands: Option<Bands>,
    /// One of its ranges, and the buffers that must hold a tile of it rather than one row.
    pub tiled: Option<(Id, Vec<Op>)>,
    pub extents: Vec<Id>,
    /// Whether other stores may join it.
    is_open: bool,
    /// The parameters that it reads.
    inputs: Inputs,
    contracts: bool,
    /// The first node that it stores which has reductions.
    reduces: Option<NodeId>,
}

impl Scheduler<'_> {
    /// The time of a node's kernel. Odd times are for copies made just after it.
    pub(super) fn time(id: NodeId) -> u64 {
        2 * u64::from(id.0)
    }

    /// Starts a kernel that loops over a shape.
    pub(super) fn draft(&mut self, time: u64, shape: &[Size]) -> (Site, Vec<Id>) {
        let extents = self.extents(shape);
        let ranges = self.ranges(None, &extents, AxisKind::Loop);
        self.by_extents.entry(extents.clone()).or_default().push(self.drafts.len());
        self.drafts.push(Draft {
            time,
            ranges: ranges.clone(),
            extents,
            has_loops: !shape.is_empty(),
            ..Draft::default()
        });
        (Site { kernel: self.drafts.len() - 1, bound: Vec::new(), gate: self.ir.bool(true) }, ranges)
    }

    pub(super) fn note(&mut self, kernel: usize, note: String) {
        if !self.drafts[kernel].notes.contains(&note) {
            self.drafts[kernel].notes.push(note);
        }
    }

    /// Names a node for a note.
    pub(super) fn describe(&self, id: NodeId) -> String {
        let mut inner = id;
        while let GraphOp::Tensor | GraphOp::Move(_) | GraphOp::Pick(_) | GraphOp::Cast = self.graph[inner].op
        {
            inner = self.graph[inner].sources[0];
        }
        match &self.graph[inner].op {
            GraphOp::Alu(alu) => format!("the result of `{}`", alu.name()),
            GraphOp::Reduce(reducer) => format!("the result of `{}`", reducer.name()),
            GraphOp::Concat { .. } => "the result of `concat`".into(),
            GraphOp::Fold => "the result of a fold".into(),
            GraphOp::Scan => "the result of a scan".into(),
            GraphOp::ScatterAdd => "the result of `scatter_add`".into(),
            GraphOp::Param(param) => format!("a part of `{}`", self.function.params[*param].name),
            _ => "a value".into(),
        }
    }

    /// A new temporary, as a tensor.
    pub(super) fn temporary(&mut self, elem: Elem, shape: &[Size]) -> Id {
        let buffer = self.function.first_temporary() + self.temporaries.len() as u32;
        let extents = self.extents(shape);
        self.temporaries.push(Temporary { elem, shape: extents });
        self.operand(buffer, elem, shape)
    }

    /// Makes each output the home of its node. One that has no kernel of its own is copied at the end.
    pub(super) fn claim_outputs(&mut self) {
        for (at, output) in self.function.outputs.iter().enumerate() {
            let (id, node) = (output.node, &self.graph[output.node]);
            let place = self.operand(self.function.output_buffer(at) as u32, node.elem, &node.shape);
            let (stored, view) = self.before_movements(id, place);
            let has_home = self.homes[id.0 as usize].or(self.homes[stored.0 as usize]).is_some();
            if !has_home && !matches!(node.op, GraphOp::Param(_) | GraphOp::Write) {
                self.homes[stored.0 as usize] = Some((at, view));
                continue;
            }
            let (site, ranges) = self.draft(u64::MAX, &node.shape);
            let value = self.read(id, &site, &ranges);
            self.add_store(site.kernel, place, value);
            self.note(site.kernel, format!("copies result {at}"));
        }
    }

    /// The node to store in an output, and the view of the output that has its shape. A result that only rearranges
    /// a reduction is looped over in the shape before that, whose axes need no division and can be tiled. A scan is
    /// stored straight through the movements after it.
    fn before_movements(&mut self, result: NodeId, place: Id) -> (NodeId, Id) {
        let (graph, mut id, mut view, mut best) = (self.graph, result, place, (result, place));
        while let GraphOp::Move(movement @ (Movement::Reshape | Movement::Permute(_) | Movement::Flip(_))) =
            &graph[id].op
        {
            id = graph[id].sources[0];
            if self.facts(id).users > 1 || self.facts(id).level == 0 {
                break;
            }
            view = self.viewed(view, &undone(movement), &graph[id].shape);
            let is_reshaped = *movement == Movement::Reshape || best.0 != result;
            if self.accumulator_of(id).is_some()
                || is_reshaped
                    && matches!(
                        graph[id].op,
                        GraphOp::Tensor
                            | GraphOp::Alu(_)
                            | GraphOp::Cast
                            | GraphOp::Move(_)
                            | GraphOp::Concat { .. }
                    )
            {
                best = (id, view);
            }
        }
        best
    }

    /// Stores a value at the kernel's own indices.
    pub(super) fn add_store(&mut self, kernel: usize, place: Id, value: Id) {
        let (ranges, always) = (self.drafts[kernel].ranges.clone(), self.ir.bool(true));
        let store = self.store(place, &ranges, always, value);
        self.drafts[kernel].effects.push(store);
    }

    /// The buffer for a node, and a note on it.
    fn home(&mut self, id: NodeId, shape: &[Size], why: &str) -> (Id, String) {
        match self.homes[id.0 as usize] {
            Some((result, place)) => (place, format!("writes result {result}")),
            None => {
                (self.temporary(self.graph[id].elem, shape), format!("stores {}: {why}", self.describe(id)))
            }
        }
    }

    /// Serves reads from a tensor in memory.
    pub(super) fn serve(&mut self, place: Id, reads: &[Read]) {
        for read in reads {
            let src = self.ir[read.pending].src.to_vec();
            let element = self.index(
                DType::value(self.ir[place].dtype.elem()),
                place,
                &src[..src.len() - 1],
                src[src.len() - 1],
            );
            self.resolved.insert(read.pending, element);
        }
    }

    /// Computes every element of a node into a buffer.
    pub(super) fn store_whole(&mut self, id: NodeId, reads: &[Read], why: &str) {
        let shape = self.axes_of(id).expect("a stored node has sizes for its axes");
        let (place, note) = self.home(id, &shape, why);
        if self.has_many_parts(id) {
            return self.store_parts(id, place, &shape, reads, &note);
        }
        let sibling = self.sibling(id, &shape, reads);
        let kernel = sibling.unwrap_or_else(|| self.draft(Self::time(id), &shape).0.kernel);
        self.note(
            kernel,
            if sibling.is_some() {
                format!("{note}, in the same loop, since it reads the same data, which saves a pass")
            } else {
                note
            },
        );
        let (ranges, always) = (self.drafts[kernel].ranges.clone(), self.ir.bool(true));
        let (site, indices) = self.site(id, kernel, &ranges, always);
        let value = self.lower(id, &site, &indices);
        self.add_store(kernel, place, value);
        let (inputs, contracts) = (self.facts(id).inputs.clone(), self.facts(id).contracts);
        let (reduces, draft) = ((self.facts(id).level > 0).then_some(id), &mut self.drafts[kernel]);
        draft.reduces = draft.reduces.or(reduces);
        (draft.is_open, draft.inputs, draft.contracts) =
            (true, draft.inputs.with(&inputs), draft.contracts | contracts);
        let (own, others): (Vec<Read>, Vec<Read>) = reads.iter().partition(|read| read.kernel == kernel);
        own.iter().for_each(|read| _ = self.resolved.insert(read.pending, value));
        self.serve(place, &others);
    }

    /// A kernel of this shape that can store the node too, and save traffic by it.
    fn sibling(&mut self, id: NodeId, shape: &[Size], reads: &[Read]) -> Option<usize> {
        let (extents, facts) = (self.extents(shape), self.facts(id));
        let is_forced = self.graph[id].op == GraphOp::Contiguous || self.pinned[id.0 as usize].is_some();
        let earlier_than = self
            .next_writer
            .and_then(|kernel| self.drafts[kernel].writes.last())
            .map_or(u64::MAX, |write| Self::time(write.0));
        let sibling = self.by_extents.get(&extents)?.iter().copied().rfind(|&kernel| {
            let draft = &self.drafts[kernel];
            let is_same_element = |read: &Read| self.ir[read.pending].src[..extents.len()] == draft.ranges;
            let can_wait = |read: &Read| {
                if read.kernel == kernel {
                    !is_forced && is_same_element(read)
                } else {
                    self.drafts[read.kernel].time > draft.time
                }
            };

            let shares =
                draft.inputs.meets(&facts.inputs) || draft.inputs.is_empty() && facts.inputs.is_empty();
            draft.is_open
                && draft.time < earlier_than
                && reads.iter().all(can_wait)
                && (reads.iter().any(|read| read.kernel == kernel)
                    || shares
                        && draft.effects.len() < self.machine.most_stores
                        && !facts.contracts
                        && !draft.contracts
                        && draft.reduces.is_none_or(|other| !self.are_crossed(id, other)))
        });
        sibling.filter(|_| self.ir.options.tuning.decide(Knob::Fuse, true))
    }

    /// Whether two nodes reduce one input along different axes.
    pub(super) fn are_crossed(&self, a: NodeId, b: NodeId) -> bool {
        [a, b].iter().all(|&id| {
            self.facts(id).level > 0 && self.facts(id).largest_input > self.machine.cached_elements / 16.0
        }) && cross(&walks(self.graph, a), &walks(self.graph, b))
    }

    /// Gives a scan or a scatter its kernel. `results` are its accumulators that are wanted, each with its node.
    pub(super) fn store_filled(&mut self, id: NodeId, results: &[(usize, NodeId)]) {
        let (site, _) = self.draft(Self::time(id), &[]);
        self.drafts[site.kernel].has_loops = true;
        let mut places = Vec::new();
        for &(slot, result) in results {
            // A scan runs along its last axis, but its temporary lies as its inputs do.
            let is_free = self.graph[id].op == GraphOp::Scan && self.homes[result.0 as usize].is_none();
            let shape = &self.graph[result].shape;
            let mut order = Vec::from_iter(0..shape.len());
            if let Some(dense) = dense_axis(self.function, result).filter(|_| is_free) {
                order[dense..].rotate_left(1);
            }
            let stored: Vec<Size> = order.iter().map(|&axis| shape[axis].clone()).collect();
            let (mut place, note) = self.home(result, &stored, "it can only be computed whole");
            if !order.is_sorted() {
                place = self.viewed(place, &undone(&Movement::Permute(order)), shape);
            }
            let reads = std::mem::take(&mut self.reads[result.0 as usize]);
            self.serve(place, &reads);
            self.note(site.kernel, note);
            places.push((slot, place));
        }
        if self.graph[id].op == GraphOp::ScatterAdd && self.share_scatter(id, &site, places[0].1, None) {
            return;
        }
        let node = &self.graph[id];
        let has_rows = node.op == GraphOp::Scan
            && self.function.likely_count(&node.sources[..node.shape.len() - 1]) >= 2.0;
        self.drafts[site.kernel].is_serial = !has_rows && !self.function.options.single_thread;
        let effect = self.fill(id, &site, &places);
        self.drafts[site.kernel].effects.push(effect);
    }
}

/// The inverse of a permutation, a flip or a reshape.
fn undone(movement: &Movement) -> Movement {
    let Movement::Permute(axes) = movement else { return movement.clone() };
    Movement::Permute(
        (0..axes.len()).filter_map(|axis| axes.iter().position(|&other| other == axis)).collect(),
    )
}
