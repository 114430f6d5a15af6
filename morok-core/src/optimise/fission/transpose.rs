//! Splits a large transpose in two, so that it both reads and writes memory in long runs.

use super::Fission;
use crate::ir::{AxisKind, Id, OpSet};
use crate::optimise::memory::{LINE, transposed_reads};

impl Fission<'_> {
    pub(super) fn by_transpose(&mut self, nest: Id) -> Option<Id> {
        let (lanes, ranges) = (self.lanes(nest)?, self.ir.closed(nest).to_vec());
        let (rows, reads) = transposed_reads(self.ir, self.survey, self.target, nest, lanes)?;
        let bytes: i64 = reads.iter().map(|&read| self.ir[read].dtype.elem().bytes() as i64).sum();
        let (height, width) = (self.survey.extent(rows), self.survey.extent(lanes));
        // A size that may be large is taken to be: tiles cost a small transpose less than their lack costs a large one.
        let most = |range: Id| self.ir[self.ir.extent(range)].max as f64;
        let is_large = most(rows) * most(lanes) * bytes as f64 > 2.0 * self.target.l1_bytes as f64;
        let block = i64::from(self.target.lanes);
        // A row of a tile is a long enough run, and a whole tile stays in the second-level cache.
        let run = (self.target.l1_bytes / 128 / block).max(1) * block;
        let is_plain = |&read: &Id| self.ir.varies(read, rows) && !self.ir.reaches(read, OpSet::CHECK);
        if !is_large
            || height.min(width) < f64::from(self.target.machine.short_loop)
            || !reads.iter().all(is_plain)
        {
            return None;
        }
        let sides = [(self.target.l2_bytes / 2 / bytes / run / block).clamp(1, run / block) * block, run];
        let (mut tiles, mut parts, mut counters) = (Vec::new(), Vec::new(), Vec::new());
        for (range, side) in [rows, lanes].into_iter().zip(sides) {
            let (count, size) = (self.ir.div_ceil(self.ir.extent(range), side), self.ir.int(side));
            let tile = self.ir.range(count, self.plan.new_axis(), AxisKind::Loop);
            let part = self.ir.part_of(range, tile, size);
            counters.push((range, self.ir.affine(tile, side, part)));
            tiles.push(tile);
            parts.push(part);
        }
        let others: Vec<Id> =
            ranges.iter().copied().filter(|&range| range != rows && range != lanes).collect();
        let (outer, always, mut pairs) = ([&others[..], &tiles].concat(), self.ir.bool(true), Vec::new());
        for read in reads {
            // Rows that are a power of two apart would compete for the same sets of the cache.
            let pitch = run + (LINE / self.ir[read].dtype.elem().bytes()) as i64;
            let (size, offset) = (self.ir.int(sides[0] * pitch), self.ir.affine(parts[0], pitch, parts[1]));
            let (buffer, value) =
                (self.ir.buffer(self.ir[read].dtype, size, &outer), self.ir.copy(&[read], &counters)[0]);
            let fill = self.fill(buffer, offset, value, [parts[0], parts[1]]);
            let filled = self.ir.bufferize(buffer, fill);
            pairs.push((read, self.ir.read(filled, offset, always)));
        }
        let body = self.ir.replace(self.ir[nest].src[0], &pairs);
        let body = self.ir.copy(&[body], &counters)[0];
        let body = self.ir.end(body, &parts);
        self.plan.note(format!(
            "split in tiles of {}×{run}, so that a transpose reads and writes long runs",
            sides[0]
        ));
        Some(self.ir.end(body, &[&others[..], &[tiles[1], tiles[0]]].concat()))
    }

    /// Stores a value for a tile, with no masks: in whole blocks, and then the rows that are left. Columns beyond
    /// the tile's edge repeat its last.
    fn fill(&mut self, buffer: Id, offset: Id, value: Id, [rows, columns]: [Id; 2]) -> Id {
        let (height, width, always) = (self.ir.extent(rows), self.ir.extent(columns), self.ir.bool(true));
        let block = i64::from(self.target.lanes);
        let (blocks, last) = (self.ir.div(height, block), self.ir.sub(width, 1));
        let (whole, left) = (self.ir.mul(blocks, block), self.ir.rem(height, block));
        let parts = [(self.ir.int(0), whole), (whole, left)].map(|(start, length)| {
            let rounded = self.ir.round_up(width, block);
            let [column, row] =
                [rounded, length].map(|extent| self.ir.range(extent, self.plan.new_axis(), AxisKind::Loop));
            let (counter, source) = (self.ir.add(start, row), self.ir.min(column, last));
            let offset = self.ir.copy(&[offset], &[(rows, counter), (columns, column)])[0];
            let value = self.ir.copy(&[value], &[(rows, counter), (columns, source)])[0];
            let store = self.ir.write(buffer, offset, always, value);
            self.ir.end(store, &[column, row])
        });
        self.ir.group(&parts)
    }
}
