//! Keeps a value in a row of scratch, inside the loops that all its reads share.

use super::layout::{dense_axis, dense_index};
use super::{Read, SHORT_AXIS, Scheduler};
use crate::access::Roles;
use crate::graph::{NodeId, Param, ParamKind, Size};
use crate::ir::evaluate::{estimate, trips};
use crate::ir::{AxisKind, Id};

/// With this many tiles of rows, what they can skip under a mask outweighs their cost.
const MASKED_TILES: f64 = 4.0;

impl Scheduler<'_> {
    /// Keeps a node in scratch inside the loops that its reads share, if there are any.
    pub(super) fn store_rows(&mut self, id: NodeId, reads: &[Read]) -> bool {
        let Some(sizes) = self.axes_of(id).filter(|_| !self.is_crowded(id, reads)) else { return false };
        let shape = self.extents(&sizes);
        let (mut shared, kernel) = (self.shared_loops(reads, &shape), reads[0].kernel);
        if self.is_reduced_contraction(id, reads) {
            shared.truncate(
                shared.iter().take_while(|pair| self.ir.axis_kind(pair.1) == Some(AxisKind::Loop)).count(),
            );
        }
        let long_axes = shape.iter().filter(|&&extent| self.ir.as_int(extent) != Some(1)).count();
        let is_chained = shared.len() + 1 == long_axes && self.meets_contraction(id, reads);
        let is_tiled = is_chained && self.wants_tiles(id, reads, &shape, &shared);
        if is_chained && !is_tiled {
            shared.pop();
        }
        if self.machine.chain_rows.is_none() && !is_tiled && self.meets_contraction(id, reads) {
            return false;
        }
        let Some(&(_, innermost)) = shared.last() else { return false };
        let is_rest = |&axis: &usize| {
            shared.iter().all(|pair| pair.0 != axis) && self.ir.as_int(shape[axis]) != Some(1)
        };
        let mut rest: Vec<usize> = (0..shape.len()).filter(is_rest).collect();
        // A short axis will not be the lanes, so it goes outside those that may, unless it can merge with its neighbour.
        if !self.passes_channels_on(id, reads) {
            rest.sort_by_key(|&axis| estimate(self.ir, shape[axis]) > SHORT_AXIS);
        }
        let row: Vec<Id> = rest.iter().map(|&axis| shape[axis]).collect();
        // Scratch would keep the loops round it from being vectorised, and so short a row cannot be.
        let length: f64 = row.iter().map(|&extent| estimate(self.ir, extent)).product();
        if !row.is_empty() && length <= SHORT_AXIS {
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
        self.drafts[kernel].nests += 1;
        let outer: Vec<Id> = shared.iter().map(|pair| pair.1).collect();
        let (mut size, offset) = (self.ir.product(&row), self.ir.flatten(&ranges, &row));
        // No rows need no room, however long each would be.
        if row.iter().any(|&extent| self.ir.as_int(extent).is_none()) {
            for &(axis, _) in &shared {
                size = self.ir.unless_empty(size, shape[axis]);
            }
        }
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

    /// Whether a node's last axis is the last of what it is made from, and the last loop of the kernel that reads it.
    fn passes_channels_on(&self, id: NodeId, reads: &[Read]) -> bool {
        let (free, rank) = (self.graph.free(id), self.graph[id].shape.len());
        let is_last_loop = |read: &Read| {
            self.drafts[read.kernel].ranges.last() == Some(&self.ir[read.pending].src[free.len() + rank - 1])
        };
        let is_dense = match rank {
            0 => dense_index(self.function, &[id], free) == free.len().checked_sub(1),
            _ => dense_axis(self.function, id) == Some(rank - 1),
        };
        is_dense && reads.iter().all(is_last_loop)
    }

    /// Whether a contraction's value is kept for a tile of the innermost shared loop. A contraction needs many rows at
    /// once, but a tile of them repeats its packing, so a value that is no burden is kept whole.
    fn wants_tiles(&self, id: NodeId, reads: &[Read], shape: &[Id], shared: &[(usize, Id)]) -> bool {
        let (draft, Some(&(_, rows))) = (&self.drafts[reads[0].kernel], shared.last()) else { return false };
        let is_burden = self.is_oversize(id)
            || shared.len() > 1
            || draft.tiled.is_some()
            || self.may_be_oversize(id, reads, shape);
        let can_skip = self.facts(id).is_masked
            && trips(self.ir, rows) >= MASKED_TILES * f64::from(self.machine.chain_rows.unwrap_or(0));
        // One tile would be all of it, and each task would fill that.
        let is_one_tile = shared.len() == 1
            && draft.tiled.is_none()
            && self.ir.likely_most(self.ir.extent(rows)) <= f64::from(self.machine.chain_rows.unwrap_or(0));
        (is_burden || can_skip)
            && !is_one_tile
            && draft.bands.is_none()
            && draft.ranges.contains(&rows)
            && draft.tiled.as_ref().is_none_or(|tiled| tiled.0 == rows)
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

    /// Whether a contraction makes a node, or takes it as the operand that it reuses.
    pub(super) fn meets_contraction(&self, id: NodeId, reads: &[Read]) -> bool {
        let is_operand = |read: &Read| {
            let chain = self.scopes.chain(self.scopes.of(self.ir, read.pending));
            let roles = Roles::new(&chain, &[read.pending], |read, range| self.ir.varies(read, range));
            roles.reuse().iter().any(|&range| trips(self.ir, range) > SHORT_AXIS)
                && chain.last().and_then(|&range| self.ir.axis_kind(range)) == Some(AxisKind::Reduce)
        };
        self.facts(id).contracts || reads.iter().any(is_operand)
    }

    /// Whether a value between two contractions has run-time sizes that no one input has all of, as attention's
    /// shares have. The result of a contraction is left out unless it is reduced, since tiles would take threads from a wide layer.
    fn may_be_oversize(&self, id: NodeId, reads: &[Read], shape: &[Id]) -> bool {
        let holds_all = |param: &Param| {
            let ParamKind::Tensor { shape: sizes, .. } = &param.kind else { return false };
            let count = |sizes: &[Size], size: &Size| sizes.iter().filter(|&other| other == size).count();
            self.graph[id].shape.iter().all(|size| count(sizes, size) >= count(&self.graph[id].shape, size))
        };
        (!self.facts(id).contracts || self.is_reduced_contraction(id, reads))
            && self.facts(id).level > 0
            && shape.iter().any(|&extent| self.ir.is_open(extent))
            && !self.function.params.iter().any(holds_all)
    }
}
