//! Decides where each node lives: in registers at every read, in a row of scratch, or in a whole buffer.

use super::{Read, Scheduler, Site};
use crate::graph::{Movement, NodeId, Op as GraphOp, Size};
use crate::ir::evaluate::trips;
use crate::ir::{AxisKind, DType, Id, OpSet};
use crate::scalar::Alu;

use crate::tuning::Knob;

/// A schedule can choose to recompute a value only if that repeats no more than this many additions.
const MOST_WASTE: f64 = 256.0;
/// The most copies of a node's code, whatever they cost to run.
const MAX_COPIES: usize = 32;
/// The rows or columns of a contraction's cache tile, roughly.
const PACKED_REUSE: f64 = 128.0;
/// The longest axis that the optimiser unrolls whole, so that work is shared along it.
pub const SHORT_AXIS: f64 = 4.0;

impl Scheduler<'_> {
    /// Serves every read of a node.
    pub(super) fn place(&mut self, id: NodeId) {
        let (graph, at) = (self.graph, id.0 as usize);
        let node = &graph[id];
        match node.op {
            GraphOp::Param(_) if self.views[at].is_none() => return self.serve_version(id, Self::time(id)),
            GraphOp::Scan | GraphOp::ScatterAdd => return self.place_filled(id),
            _ => {}
        }
        if let Some((scan, slot)) = self.accumulator_of(id) {
            // The scan serves the reads of all its accumulators at once.
            return self.accumulators.entry(scan).or_default().push((slot, id));
        }
        let reads = std::mem::take(&mut self.reads[at]);
        if self.homes[at].is_some() {
            return self.store_whole(id, &reads, "");
        }
        if reads.is_empty() {
            return;
        }
        let shape = self.axes_of(id);
        if matches!(node.op, GraphOp::Reduce(_) | GraphOp::Pick(_)) && self.is_crowded(id, &reads) {
            self.pinned[at].get_or_insert("the kernel that reads it has many loops already");
        }
        if shape.is_some()
            && let Some(why) = self.must_store(id, &reads)
        {
            return self.store_whole(id, &reads, why);
        }
        for reads in self.readers_of_copies(id, &reads).unwrap_or_else(|| vec![reads]) {
            self.place_cheapest(id, reads, shape.is_some());
        }
    }

    /// Serves some reads of a node that need not be stored. If it `has_shape`, it can be.
    fn place_cheapest(&mut self, id: NodeId, reads: Vec<Read>, has_shape: bool) {
        if has_shape && self.is_reduced_contraction(id, &reads) {
            if !self.store_rows(id, &reads) {
                self.store_whole(id, &reads, "a contraction needs tiles of its own");
            }
            return;
        }
        if has_shape && self.is_reshaped_reduction(id, &reads) {
            return self.store_whole(
                id,
                &reads,
                "its readers merge its axes, which its reductions need apart",
            );
        }
        if has_shape && self.holds_back_threads(id, &reads) {
            return self.store_whole(id, &reads, "threads can share it, but not the kernel that reads it");
        }
        let mut waste = self.waste(id, &reads);
        let has_copies = reads.len() > 1 && self.rounds(id);
        // Copies must keep the order of their terms, which costs more than storing most of the elements would.
        if has_copies
            && self.facts(id).cost > self.machine.memory_traffic
            && !self.is_oversize(id)
            && self.evaluations(id, &reads) >= 0.5
        {
            waste = f64::INFINITY;
        }
        if waste > 0.0
            && waste <= MOST_WASTE
            && let Some(keeps) = self.ir.options.tuning.ask(Knob::Keep)
        {
            waste = if keeps == 0 { 0.0 } else { f64::INFINITY };
        }
        if waste > self.machine.cached_traffic {
            // Tiles read and write memory by turns, which a value that is cheap to recompute does not repay.
            let is_dear = waste > self.machine.memory_traffic;
            if is_dear && self.store_overlapped(id, &reads).is_some() || self.store_rows(id, &reads) {
                return;
            }
            let traffic = if self.function.likely_elements(id) > self.machine.cached_elements {
                self.machine.memory_traffic
            } else {
                self.machine.cached_traffic
            };
            if has_shape && waste > traffic {
                return self.store_whole(
                    id,
                    &reads,
                    "recomputing it at each read would cost more than its traffic",
                );
            }
            if !has_shape && !self.graph[id].shape.is_empty() {
                return self.store_at_sites(id, &[(0, reads)]);
            }
        }
        self.in_order[id.0 as usize] = has_copies;
        for read in reads {
            self.inline(id, read);
        }
    }

    /// The sizes of a node's free indices and axes, if it can be stored as a tensor over them.
    pub(super) fn axes_of(&self, id: NodeId) -> Option<Vec<Size>> {
        let free = self.graph.free(id).iter().map(|&index| self.graph.size_of_index(index));
        free.chain(self.graph[id].shape.iter().cloned().map(Some)).collect()
    }

    /// Whether a kernel that reads a node is full of loops, and the node is small enough to be stored instead.
    pub(super) fn is_crowded(&self, id: NodeId, reads: &[Read]) -> bool {
        reads.iter().any(|read| self.drafts[read.kernel].nests >= self.machine.most_nests)
            && !self.is_oversize(id)
    }

    /// Whether a node only passes reads on to another, which is the one to store.
    fn forwards(&self, id: NodeId) -> bool {
        match &self.graph[id].op {
            GraphOp::Move(movement) => !matches!(movement, Movement::Slice { .. }),
            op => matches!(op, GraphOp::At { .. } | GraphOp::Fold | GraphOp::Pad(_) | GraphOp::Check(_)),
        }
    }

    fn must_store(&self, id: NodeId, reads: &[Read]) -> Option<&'static str> {
        let (node, facts) = (&self.graph[id], self.facts(id));
        if !self.graph.free(id).is_empty() {
            return self.pinned[id.0 as usize];
        }
        let is_stale = |read: &Read| {
            let draft = &self.drafts[read.kernel];
            facts.expires.is_some_and(|write| {
                draft.time > Self::time(write) && draft.writes.iter().all(|own| own.0 != write)
            })
        };
        let is_in_loops = |read: &Read| self.drafts[read.kernel].has_loops || reads.len() > 1;
        match node.op {
            _ if self.pinned[id.0 as usize].is_some() => self.pinned[id.0 as usize],
            GraphOp::Contiguous => Some("`contiguous()` asks for it, or a rule of the graph"),
            _ if self.has_many_parts(id) => Some("it has too many parts to choose among"),
            GraphOp::Fold | GraphOp::Move(Movement::Expand) => None,
            _ if reads.iter().any(is_stale) => {
                Some("it is read after a write replaces what it is computed from")
            }
            GraphOp::Reduce(_) | GraphOp::Pick(_) if reads.iter().any(is_in_loops) => {
                Some("every task of its readers needs it")
            }
            _ => None,
        }
    }

    /// The work that computing a node at each read would repeat, for each element, in additions.
    fn waste(&self, id: NodeId, reads: &[Read]) -> f64 {
        let facts = self.facts(id);
        if self.forwards(id) {
            return 0.0;
        }
        if reads.len() > MAX_COPIES {
            return f64::INFINITY;
        }
        // A value far larger than its inputs is worth storing only if it is costly.
        let free = if facts.is_costly && !self.is_oversize(id) { 1.0 } else { 4.0 };
        if facts.cost <= free { 0.0 } else { (self.evaluations(id, reads) - 1.0) * (facts.cost - 1.0) }
    }

    /// How often an element of a node would be computed, in the mean, if each read did that.
    pub(super) fn evaluations(&self, id: NodeId, reads: &[Read]) -> f64 {
        let is_oversize = self.is_oversize(id);
        let evaluations = |read: &Read| {
            let (mut count, mut shared, mut packed) = (1.0, 1.0, self.packed_reuse(id, read));
            for range in self.scopes.chain(self.scopes.of(self.ir, read.pending)) {
                let trips = trips(self.ir, range);
                if is_oversize && shared * trips <= SHORT_AXIS && !self.ir.varies(read.pending, range) {
                    shared *= trips;
                } else if !self.ir.varies(read.pending, range) {
                    (count, packed) = (count * (trips / packed).max(1.0), (packed / trips).max(1.0));
                } else {
                    count *= trips;
                }
            }
            count
        };
        reads.iter().map(evaluations).sum::<f64>() / self.function.likely_elements(id)
    }

    /// How many uses one evaluation of a cheap node serves, since a contraction packs it.
    fn packed_reuse(&self, id: NodeId, read: &Read) -> f64 {
        let is_cheap =
            self.facts(id).cost <= self.machine.cached_traffic && self.machine.chain_rows.is_some();
        if is_cheap && self.is_in_contraction(read) { PACKED_REUSE } else { 1.0 }
    }

    /// Whether a node is a contraction's result that a reduction reads, which would leave it no loops to tile.
    pub(super) fn is_reduced_contraction(&self, id: NodeId, reads: &[Read]) -> bool {
        let is_reduced = |read: &Read| {
            self.ir.live(read.pending).iter().any(|&range| self.ir.axis_kind(range) != Some(AxisKind::Loop))
        };
        self.graph[id].op == GraphOp::Tensor
            && self.facts(id).contracts
            && self.graph.free(id).is_empty()
            && reads.iter().any(is_reduced)
    }

    /// Whether a node is many costly reductions, most of which one thread would compute.
    fn holds_back_threads(&self, id: NodeId, reads: &[Read]) -> bool {
        let (facts, elements) = (self.facts(id), self.function.likely_elements(id));
        matches!(self.graph[id].op, GraphOp::Tensor | GraphOp::Reduce(_))
            && reads.iter().any(|read| self.drafts[read.kernel].is_serial)
            && facts.level > 0
            && facts.cost > 2.0 * self.machine.memory_traffic
            && facts.cost * elements >= 16.0 * self.machine.task_work as f64
            && !self.is_oversize(id)
            && self.evaluations(id, reads) >= 0.5
    }

    /// Whether a node is a tensor of long reductions, most of which is read through a reshape.
    fn is_reshaped_reduction(&self, id: NodeId, reads: &[Read]) -> bool {
        let is_reshaped = |read: &Read| {
            let indices = self.ir.body(read.pending).split_last().map_or(&[][..], |split| split.1);
            let divides = |&index: &Id| {
                self.ir.reaches(index, OpSet::alus(&[Alu::Rem]))
                    && !self.ir.reaches(index, OpSet::PENDING.union(OpSet::MEMORY))
            };
            let runs: f64 = self.ir.live(read.pending).iter().map(|&range| trips(self.ir, range)).product();
            indices.iter().any(divides) && 2.0 * runs >= self.function.likely_elements(id)
        };
        let facts = self.facts(id);
        self.graph[id].op == GraphOp::Tensor
            && self.graph.free(id).is_empty()
            && facts.level > 0
            && facts.cost > 2.0 * self.machine.memory_traffic
            && reads.iter().any(is_reshaped)
    }

    /// Whether a value is far larger than the inputs that it is computed from.
    pub(super) fn is_oversize(&self, id: NodeId) -> bool {
        self.function.likely_elements(id)
            > 2.0 * self.facts(id).largest_input.max(self.machine.cached_elements)
    }

    /// The scan and the accumulator that a node holds.
    pub(super) fn accumulator_of(&self, id: NodeId) -> Option<(NodeId, usize)> {
        let GraphOp::Pick(slot) = self.graph[id].op else { return None };
        Some((self.graph[id].sources[0], slot)).filter(|pair| self.graph[pair.0].op == GraphOp::Scan)
    }

    /// Places a scan or a scatter, which can only be computed whole.
    fn place_filled(&mut self, id: NodeId) {
        let graph = self.graph;
        let mut results: Vec<(usize, NodeId)> = match graph[id].op {
            GraphOp::Scan => self.accumulators.remove(&id).unwrap_or_default(),
            _ => vec![(0, id)],
        };
        results.retain(|result| {
            self.homes[result.1.0 as usize].is_some() || !self.reads[result.1.0 as usize].is_empty()
        });
        if results.is_empty() {
            return;
        }
        if graph.free(id).is_empty() {
            self.store_filled(id, &results);
        } else {
            let reads: Vec<_> = results
                .iter()
                .map(|&(slot, node)| (slot, std::mem::take(&mut self.reads[node.0 as usize])))
                .collect();
            self.store_at_sites(id, &reads);
        }
    }

    /// Computes a tensor that has free variables into scratch, once for each set of values that they take.
    fn store_at_sites(&mut self, id: NodeId, slots: &[(usize, Vec<Read>)]) {
        let free = self.graph.free(id).len();
        let mut filled: Vec<(_, Id)> = Vec::new();
        for (slot, read) in
            slots.iter().flat_map(|(slot, reads)| reads.iter().map(move |&read| (*slot, read)))
        {
            let src = self.ir[read.pending].src.to_vec();
            let (dtype, gate) = (self.ir[read.pending].dtype, src[src.len() - 1]);
            let key = (slot, read.kernel, src[..free].to_vec(), self.gate_of_site(id, read));
            let place =
                filled.iter().find(|known| known.0 == key).map(|known| known.1).unwrap_or_else(|| {
                    let (site, _) = self.site(id, read.kernel, &key.2, key.3);
                    let place = self.fill_scratch(id, slot, dtype, &site);
                    filled.push((key, place));
                    place
                });
            let element = self.index(dtype, place, &src[free..src.len() - 1], gate);
            self.resolved.insert(read.pending, element);
        }
    }

    /// What a read's gate says of the node's free variables alone.
    fn gate_of_site(&mut self, id: NodeId, read: Read) -> Id {
        let (free, gate) = (self.graph.free(id), self.ir.gate(read.pending));
        let (values, always) = (self.ir[read.pending].src[..free.len()].to_vec(), self.ir.bool(true));
        let (mut site, _) = self.site(id, read.kernel, &values, always);
        let marker = self.marker(&site);
        let (kept, dropped): (Vec<Id>, Vec<Id>) =
            self.ir.conjuncts(gate).into_iter().partition(|&clause| self.ir.varies_within(clause, marker));
        site.gate = self.ir.all(&kept);
        for (&variable, value) in free.iter().zip(values).filter(|_| !dropped.is_empty()) {
            if let GraphOp::Index(_) = self.graph[variable].op {
                let extent = self.extent_of_index(variable, &site);
                let in_range = self.ir.within(value, extent);
                site.gate = self.ir.and(site.gate, in_range);
            }
        }
        site.gate
    }

    fn fill_scratch(&mut self, id: NodeId, slot: usize, dtype: DType, site: &Site) -> Id {
        let node = &self.graph[id];
        let (extents, marker) = (self.extents(&node.shape), self.marker(site));
        let (size, outer) = (self.ir.product(&extents), self.ir.live(marker).to_vec());
        let buffer = self.ir.buffer(dtype, size, &outer);
        let place = self.shaped(buffer, &node.shape);
        let fill = if let GraphOp::Scan | GraphOp::ScatterAdd = node.op {
            self.fill(id, site, &[(slot, place)])
        } else {
            let ranges = self.ranges(self.scopes.of(self.ir, marker), &extents, AxisKind::Loop);
            let (value, always) = (self.lower(id, site, &ranges), self.ir.bool(true));
            let store = self.store(place, &ranges, always, value);
            self.ir.end(store, &ranges)
        };
        self.note(
            site.kernel,
            format!("{} is kept in scratch for each value of the indices round it", self.describe(id)),
        );
        let filled = self.ir.bufferize(buffer, fill);
        self.shaped(filled, &node.shape)
    }
}
