//! Keeps a value that a stencil reads in overlapped tiles: some rows of it, and the halo that they need.

use super::{Read, Scheduler};
use crate::graph::NodeId;
use crate::ir::evaluate::{estimate, trips};
use crate::ir::{AxisKind, Id, OpSet};
use crate::rewrite::Poly;

/// The most rows in a tile. It has fewer if they would fill more than half of what stays in a cache.
const TALLEST: f64 = 4096.0;

/// One of a kernel's ranges, cut into tiles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bands {
    pub rows: Id,
    pub tile: Id,
    /// The row within the tile.
    pub row: Id,
    /// What `rows` is, in terms of those two.
    pub counter: Id,
    height: i64,
}

impl Scheduler<'_> {
    /// Stores a node for each tile of its readers' rows, if they read only rows near their own.
    pub(super) fn store_overlapped(&mut self, id: NodeId, reads: &[Read]) -> Option<()> {
        let (kernel, sizes) = (reads[0].kernel, self.axes_of(id)?);
        let is_apart = self.facts(id).contracts
            || self.meets_contraction(id, reads)
            || self.drafts[kernel].tiled.is_some();
        if is_apart || self.machine.chain_rows.is_none() || reads.iter().any(|read| read.kernel != kernel) {
            return None;
        }
        let (shape, ranges) = (self.extents(&sizes), self.ir.only_ranges(&self.drafts[kernel].ranges));
        let mut shared = self.shared_loops(reads, &shape);
        shared.truncate(shared.iter().zip(&ranges).take_while(|(pair, range)| pair.1 == **range).count());
        let is_left = |&axis: &usize| {
            shared.iter().all(|pair| pair.0 != axis) && self.ir.as_int(shape[axis]) != Some(1)
        };
        let left: Vec<usize> = (0..shape.len()).filter(is_left).collect();
        let (&axis, rest) = left.split_first()?;
        let row: Vec<Id> = rest.iter().map(|&axis| shape[axis]).collect();
        let bands = self.bands(kernel, *ranges.get(shared.len())?, &row)?;
        let (first, span, offsets) = self.halo(bands, reads, axis)?;
        self.drafts[kernel].bands = Some(bands);

        let (room, always) = (self.ir.sub(shape[axis], first), self.ir.bool(true));
        let height = self.ir.clamp(room, 0, span);
        let height = self.ir.simplify(height);
        let fill = self.ranges(Some(bands.tile), &[&[height], &row[..]].concat(), AxisKind::Loop);
        let mut axes = vec![self.ir.int(0); shape.len()];
        for (axis, range) in shared.iter().copied().chain(left.iter().copied().zip(fill.iter().copied())) {
            axes[axis] = range;
        }
        let index = self.ir.add(first, fill[0]);
        let exists = self.ir.le(0, index);
        axes[axis] = self.ir.simplify(index);
        let exists = self.ir.simplify(exists);
        let (site, indices) = self.site(id, kernel, &axes, exists);
        let value = self.lower(id, &site, &indices);

        let tile_shape = [&[self.ir.int(span)], &row[..]].concat();
        let (size, offset) = (self.ir.product(&tile_shape), self.ir.flatten(&fill, &tile_shape));
        let outer: Vec<Id> = shared.iter().map(|pair| pair.1).chain([bands.tile]).collect();
        let buffer = self.ir.buffer(self.ir[value].dtype, size, &outer);
        let store = self.ir.write(buffer, offset, always, value);
        let store = self.ir.end(store, &fill);
        let filled = self.ir.bufferize(buffer, store);
        for (read, offset) in reads.iter().zip(offsets) {
            let indices: Vec<Id> = rest.iter().map(|&axis| self.ir[read.pending].src[axis]).collect();
            let offset = self.ir.flatten(&[&[offset], &indices[..]].concat(), &tile_shape);
            let element = self.ir.read(filled, offset, self.ir.gate(read.pending));
            self.resolved.insert(read.pending, element);
        }
        let note = format!("{} is kept in overlapped tiles of {span} rows, for a stencil", self.describe(id));
        self.note(kernel, note);
        Some(())
    }

    /// The tiles of a kernel along `rows`, for a value with rows of this shape, if there would be several.
    fn bands(&mut self, kernel: usize, rows: Id, row: &[Id]) -> Option<Bands> {
        if let Some(bands) = self.drafts[kernel].bands {
            return (bands.rows == rows).then_some(bands);
        }
        let length: f64 = row.iter().map(|&extent| estimate(self.ir, extent)).product();
        let height = (self.machine.cached_elements / 2.0 / length)
            .clamp(f64::from(self.machine.short_loop / 2 + 2), TALLEST) as i64;
        // A size of any magnitude is not held to this, since the alternative takes memory in proportion to it.
        if !self.ir.is_open(self.ir.extent(rows)) && trips(self.ir, rows) < 2.0 * height as f64 {
            return None;
        }
        let (count, size) = (self.ir.div_ceil(self.ir.extent(rows), height), self.ir.int(height));
        let count = self.ir.simplify(count);
        let tile = self.ranges(self.scopes.parent(rows), &[count], AxisKind::Loop)[0];
        let (axis, named) = (self.ir.axis(tile)?, self.ir.parts_of(rows, "bands"));
        self.ir.labels.swap(axis as usize, named as usize);
        let row = self.ir.part_of(rows, tile, size);
        let row = self.ir.simplify(row);
        self.ir.axis(row).map(|_| Bands {
            rows,
            tile,
            row,
            counter: self.ir.affine(tile, height, row),
            height,
        })
    }

    /// The first index along an axis that a tile's reads may use, how many they may, and which of those each does.
    fn halo(&mut self, bands: Bands, reads: &[Read], axis: usize) -> Option<(Id, i64, Vec<Id>)> {
        let (mut step, mut offsets) = (None, Vec::new());
        for read in reads {
            let index = self.ir[read.pending].src[axis];
            (!self.ir.reaches(index, OpSet::PENDING.union(OpSet::MEMORY))).then_some(())?;
            let index = self.ir.copy(&[index], &[(bands.rows, bands.counter)])[0];
            let index = self.ir.simplify(index);
            let mut poly = Poly::of(self.ir, index)?;
            let own = poly.coefficient(bands.tile);
            (own >= bands.height && *step.get_or_insert(own) == own).then_some(())?;
            poly.terms.retain(|term| term.0 != bands.tile);
            offsets.push(poly.node(self.ir));
        }
        let least = offsets.iter().map(|&offset| self.ir[offset].min).min()?;
        let span = offsets.iter().map(|&offset| self.ir[offset].max).max()? - least + 1;
        // The halo is computed twice, so it must be a small part of the tile.
        (least.abs() < 1 << 32 && 2 * span <= 3 * i128::from(step?)).then_some(())?;
        let first = self.ir.affine(bands.tile, step?, least as i64);
        let within = |read: &Read| self.ir.sub(self.ir[read.pending].src[axis], first);
        Some((first, span as i64, reads.iter().map(within).collect()))
    }
}
