//! Decides where each node lives: in registers at every read, in a row of scratch, or in a whole buffer.

use super::facts::{elements, size_of_index};
use super::{Read, Scheduler, Site};
use crate::graph::{Movement, NodeId, Op as GraphOp, Param, ParamKind, Size};
use crate::ir::evaluate::{estimate, trips};
use crate::ir::{AxisKind, DType, Id, OpSet};
use crate::scalar::Alu;

use crate::tuning::Knob;

/// A schedule can choose to recompute a value only if that repeats no more than this many additions.
const MOST_WASTE: f64 = 256.0;
/// With this many tiles of rows, what they can skip under a mask outweighs their cost.
const MASKED_TILES: f64 = 4.0;
/// The most copies of a node's code, whatever they cost to run.
const MAX_COPIES: usize = 32;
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
        if shape.is_some()
            && let Some(why) = self.must_store(id, &reads)
        {
            return self.store_whole(id, &reads, why);
        }
        if shape.is_some() && self.is_reduced_contraction(id, &reads) {
            if !self.store_rows(id, &reads) {
                self.store_whole(id, &reads, "a contraction needs tiles of its own");
            }
            return;
        }
        if shape.is_some() && self.is_reshaped_reduction(id, &reads) {
            return self.store_whole(
                id,
                &reads,
                "its readers merge its axes, which its reductions need apart",
            );
        }
        let mut waste = self.waste(id, &reads);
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
            let traffic = if elements(self.function, id) > self.machine.cached_elements {
                self.machine.memory_traffic
            } else {
                self.machine.cached_traffic
            };
            if shape.is_some() && waste > traffic {
                return self.store_whole(
                    id,
                    &reads,
                    "recomputing it at each read would cost more than its traffic",
                );
            }
            if shape.is_none() && !node.shape.is_empty() {
                return self.store_at_sites(id, &[(0, reads)]);
            }
        }
        for read in reads {
            self.inline(id, read);
        }
    }

    /// The sizes of a node's free indices and axes, if it can be stored as a tensor over them.
    pub(super) fn axes_of(&self, id: NodeId) -> Option<Vec<Size>> {
        let free = self.graph.free(id).iter().map(|&index| size_of_index(self.graph, index));
        free.chain(self.graph[id].shape.iter().cloned().map(Some)).collect()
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
            return None;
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
            GraphOp::Contiguous => Some("`contiguous()` asks for it"),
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
        let size = elements(self.function, id);
        // A value far larger than its inputs is worth storing only if it is costly.
        let is_oversize = self.is_oversize(id);
        if facts.cost
            <= if is_oversize {
                4.0
            } else if facts.is_costly {
                1.0
            } else {
                4.0
            }
        {
            return 0.0;
        }
        let evaluations = |read: &Read| {
            let (mut count, mut shared) = (1.0, 1.0);
            for range in self.scopes.chain(self.scopes.of(self.ir, read.pending)) {
                let trips = trips(self.ir, range);
                if is_oversize && shared * trips <= SHORT_AXIS && !self.ir.varies(read.pending, range) {
                    shared *= trips;
                } else {
                    count *= trips;
                }
            }
            count
        };
        (reads.iter().map(evaluations).sum::<f64>() / size - 1.0) * (facts.cost - 1.0)
    }

    /// The outermost loops that every read shares and uses as an index, each with the axis that it indexes.
    pub(super) fn shared_loops(&self, reads: &[Read], shape: &[Id]) -> Vec<(usize, Id)> {
        let chains: Vec<Vec<Id>> =
            reads.iter().map(|read| self.scopes.chain(self.scopes.of(self.ir, read.pending))).collect();
        let mut shared = Vec::new();
        for (depth, &range) in chains[0].iter().enumerate() {
            let is_index = |axis: usize| {
                shape[axis] == self.ir.extent(range)
                    && reads.iter().all(|read| self.ir[read.pending].src[axis] == range)
            };
            match (0..shape.len()).find(|&axis| is_index(axis)) {
                Some(axis) if chains.iter().all(|chain| chain.get(depth) == Some(&range)) => {
                    shared.push((axis, range))
                }
                _ => break,
            }
        }
        shared
    }

    /// Whether a node is a contraction's result that a reduction reads, which would leave it no loops to tile.
    fn is_reduced_contraction(&self, id: NodeId, reads: &[Read]) -> bool {
        let is_reduced = |read: &Read| {
            self.ir.live(read.pending).iter().any(|&range| self.ir.axis_kind(range) != Some(AxisKind::Loop))
        };
        self.graph[id].op == GraphOp::Tensor
            && self.facts(id).contracts
            && self.graph.free(id).is_empty()
            && reads.iter().any(is_reduced)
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
            indices.iter().any(divides) && 2.0 * runs >= elements(self.function, id)
        };
        let facts = self.facts(id);
        self.graph[id].op == GraphOp::Tensor
            && self.graph.free(id).is_empty()
            && facts.level > 0
            && facts.cost > 2.0 * self.machine.memory_traffic
            && reads.iter().any(is_reshaped)
    }

    /// Whether a contraction makes a node, or takes it as the operand that it reuses.
    pub(super) fn meets_contraction(&self, id: NodeId, reads: &[Read]) -> bool {
        let is_operand = |read: &Read| {
            let chain = self.scopes.chain(self.scopes.of(self.ir, read.pending));
            let is_reused =
                |&range: &Id| !self.ir.varies(read.pending, range) && trips(self.ir, range) > SHORT_AXIS;
            chain.iter().any(is_reused)
                && chain.last().and_then(|&range| self.ir.axis_kind(range)) == Some(AxisKind::Reduce)
        };
        self.facts(id).contracts || reads.iter().any(is_operand)
    }

    /// Whether a value is far larger than the inputs that it is computed from.
    fn is_oversize(&self, id: NodeId) -> bool {
        elements(self.function, id) > 2.0 * self.facts(id).largest_input.max(self.machine.cached_elements)
    }

    /// Whether a value between two contractions has run-time sizes that no one input has all of, as attention's
    /// shares have. The result of a contraction is left out, since tiles would take threads from a wide layer.
    fn may_be_oversize(&self, id: NodeId, shape: &[Id]) -> bool {
        let holds_all = |param: &Param| {
            let ParamKind::Tensor { shape: sizes, .. } = &param.kind else { return false };
            let count = |sizes: &[Size], size: &Size| sizes.iter().filter(|&other| other == size).count();
            self.graph[id].shape.iter().all(|size| count(sizes, size) >= count(&self.graph[id].shape, size))
        };
        !self.facts(id).contracts
            && self.facts(id).level > 0
            && shape.iter().any(|&extent| self.ir.as_int(extent).is_none())
            && !self.function.params.iter().any(holds_all)
    }

    /// Keeps a node in scratch inside the loops that its reads share, if there are any.
    fn store_rows(&mut self, id: NodeId, reads: &[Read]) -> bool {
        let Some(sizes) = self.axes_of(id) else { return false };
        let shape = self.extents(&sizes);
        let (mut shared, kernel) = (self.shared_loops(reads, &shape), reads[0].kernel);
        if self.is_reduced_contraction(id, reads) {
            shared.truncate(
                shared.iter().take_while(|pair| self.ir.axis_kind(pair.1) == Some(AxisKind::Loop)).count(),
            );
        }
        let long_axes = shape.iter().filter(|&&extent| self.ir.as_int(extent) != Some(1)).count();
        let mut is_tiled = shared.len() + 1 == long_axes && self.meets_contraction(id, reads);
        if is_tiled {
            // A contraction needs many rows at once. A tile of them repeats its packing, so a value that is no
            // burden is kept whole.
            let draft = &self.drafts[kernel];
            let is_burden = self.is_oversize(id)
                || shared.len() > 1
                || draft.tiled.is_some()
                || self.may_be_oversize(id, &shape);
            is_tiled = shared.last().is_some_and(|&(_, rows)| {
                (is_burden
                    || self.facts(id).is_masked
                        && trips(self.ir, rows)
                            >= MASKED_TILES * f64::from(self.machine.chain_rows.unwrap_or(0)))
                    && draft.bands.is_none()
                    && draft.ranges.contains(&rows)
                    && draft.tiled.as_ref().is_none_or(|tiled| tiled.0 == rows)
            });
            shared.truncate(shared.len().saturating_sub(usize::from(!is_tiled)));
        }
        if self.machine.chain_rows.is_none() && !is_tiled && self.meets_contraction(id, reads) {
            return false;
        }
        let Some(&(_, innermost)) = shared.last() else { return false };
        let is_rest = |&axis: &usize| {
            shared.iter().all(|pair| pair.0 != axis) && self.ir.as_int(shape[axis]) != Some(1)
        };
        let rest: Vec<usize> = (0..shape.len()).filter(is_rest).collect();
        let row: Vec<Id> = rest.iter().map(|&axis| shape[axis]).collect();
        // Scratch would keep the loops round it from being vectorised, and so short a row cannot be.
        let length: f64 = row.iter().map(|&extent| estimate(self.ir, extent)).product();
        if !row.is_empty() && (length <= SHORT_AXIS || length > self.machine.longest_row) {
            return false;
        }
        let always = self.ir.bool(true);
        let ranges = self.ranges(Some(innermost), &row, AxisKind::Loop);
        let mut axes = vec![self.ir.int(0); shape.len()];
        for (axis, range) in shared.iter().copied().chain(rest.iter().copied().zip(ranges.iter().copied())) {
            axes[axis] = range;
        }
        let (site, indices) = self.site(id, kernel, &axes, always);
        let value = self.lower(id, &site, &indices);
        if row.is_empty() {
            reads.iter().for_each(|read| _ = self.resolved.insert(read.pending, value));
            return true;
        }
        let outer: Vec<Id> = shared.iter().map(|pair| pair.1).collect();
        let (size, offset) = (self.ir.product(&row), self.ir.flatten(&ranges, &row));
        let buffer = self.ir.buffer(self.ir[value].dtype, size, &outer);
        if is_tiled {
            self.drafts[kernel].tiled.get_or_insert((innermost, Vec::new())).1.push(self.ir[buffer].op);
        }
        let fill = self.ir.write(buffer, offset, always, value);
        let fill = self.ir.end(fill, &ranges);
        let filled = self.ir.bufferize(buffer, fill);
        for read in reads {
            let indices: Vec<Id> = rest.iter().map(|&axis| self.ir[read.pending].src[axis]).collect();
            let offset = self.ir.flatten(&indices, &row);
            let element = self.ir.read(filled, offset, self.ir.gate(read.pending));
            self.resolved.insert(read.pending, element);
        }
        self.note(
            kernel,
            format!("{} is kept in scratch, a part at a time, for the loops that read it", self.describe(id)),
        );
        true
    }

    /// The scan and the accumulator that a node holds. A scan runs along its last axis, so one along another is
    /// permuted afterwards; if that is its only use, the permutation is what gets stored.
    fn accumulator_of(&self, id: NodeId) -> Option<(NodeId, usize)> {
        let graph = self.graph;
        let source = *graph[id].sources.first()?;
        match graph[id].op {
            GraphOp::Pick(slot) if graph[source].op == GraphOp::Scan => Some((source, slot)),
            GraphOp::Move(Movement::Permute(_)) if matches!(graph[source].op, GraphOp::Pick(_)) => self
                .accumulator_of(source)
                .filter(|_| self.facts(source).users == 1 && graph.free(id).is_empty()),
            _ => None,
        }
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
