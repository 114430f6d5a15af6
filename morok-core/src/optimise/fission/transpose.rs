//! Splits a large transpose in two, so that it both reads and writes memory in long runs.

use super::Fission;
use crate::access::stride;
use crate::cost::LINE;
use crate::ir::evaluate::ENDLESS;
use crate::ir::{AxisKind, Id, Op, OpSet};
use crate::optimise::propose::transposed_reads;

impl Fission<'_> {
    pub(super) fn by_transpose(&mut self, nest: Id) -> Option<Id> {
        let ranges = self.ir.closed(nest).to_vec();
        let along =
            |lanes: Id| Some((lanes, transposed_reads(self.ir, self.survey, self.target, nest, lanes)?));
        let (lanes, (rows, reads)) =
            ranges.last().copied().into_iter().chain(self.lanes(nest)).find_map(along)?;
        let bytes: i64 = reads.iter().map(|&read| self.ir[read].dtype.elem().bytes() as i64).sum();
        let (height, width) = (self.survey.extent(rows), self.survey.extent(lanes));
        // A size that may be large is taken to be: tiles cost a small transpose less than their lack costs a large one.
        let most = |range: Id| self.ir.likely_most(self.ir.extent(range));
        let is_large = most(rows) * most(lanes) * bytes as f64 > 2.0 * self.target.l1_bytes as f64;
        let block = i64::from(self.target.lanes);
        // A row of a tile is a long enough run, and a whole tile stays in the second-level cache.
        let run = (self.target.l1_bytes / 128 / block).max(1) * block;
        let is_plain = |&read: &Id| self.ir.varies(read, rows) && !self.ir.reaches(read, OpSet::CHECK);
        if !is_large
            || reads.iter().all(|&read| !matches!(self.ir[self.ir.storage(read)].op, Op::Global(_)))
            || height.min(width) < f64::from(self.target.machine.short_loop)
            || !reads.iter().all(is_plain)
        {
            return None;
        }
        let sides = [(self.target.l2_bytes / 2 / bytes / run / block).clamp(1, run / block) * block, run];
        let cuts = [(rows, sides[0]), (lanes, sides[1])].map(|(range, side)| {
            let axis = self.tiles_of(range);
            self.ir.tiles(range, side, axis)
        });
        let (tiles, parts) = (cuts.map(|cut| cut.tile), cuts.map(|cut| cut.part));
        let counters = [(rows, cuts[0].counter), (lanes, cuts[1].counter)];
        let others: Vec<Id> =
            ranges.iter().copied().filter(|&range| range != rows && range != lanes).collect();
        let (outer, always, mut pairs) = ([&others[..], &tiles].concat(), self.ir.bool(true), Vec::new());
        for read in reads {
            // Rows that are a power of two apart would compete for the same sets of the cache.
            let pitch = run + (LINE / self.ir[read].dtype.elem().bytes()) as i64;
            let (size, offset) = (self.ir.int(sides[0] * pitch), self.ir.affine(parts[0], pitch, parts[1]));
            let (buffer, value) =
                (self.ir.buffer(self.ir[read].dtype, size, &outer), self.ir.copy(&[read], &counters)[0]);
            let fill = self.fill(buffer, offset, value, parts);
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

    /// Gives a nest that makes passes over the rows of a transposed input a band of those rows in scratch. Each pass
    /// would otherwise read one element of every cache line.
    pub(super) fn by_transposed_rows(&mut self, nest: Id) -> Option<Id> {
        let ranges = self.ir.closed(nest).to_vec();
        (self.ir[nest].op == Op::End && !self.survey.children(self.ir, nest).is_empty()).then_some(())?;
        let (at, reads) =
            (0..ranges.len()).filter(|&at| self.lanes(nest) != Some(ranges[at])).find_map(|at| {
                let reads = self.reads_across(nest, at);
                (reads.len() > usize::from(self.survey.obstacle(ranges[at]).is_none())).then_some((at, reads))
            })?;
        let (rows, block, always) = (ranges[at], i64::from(self.target.lanes), self.ir.bool(true));
        let height = (2 * i64::from(self.target.machine.short_loop) / block).max(1) * block;
        let axis = self.tiles_of(rows);
        let (cut, endless) = (self.ir.tiles(rows, height, axis), self.ir.int(ENDLESS));
        let (tile, row, counter) = (cut.tile, cut.part, cut.counter);
        let (within, column) =
            (self.ir.affine(tile, -height, rows), self.ir.range(endless, 0, AxisKind::Loop));
        // Passes that read the same row share its band. `column` has no bound that could make two rows seem the same.
        let (mut bands, mut pairs) = (Vec::<((Id, Id), Id)>::new(), Vec::new());
        for (read, along) in reads {
            let (length, pattern) = (self.ir.extent(along), self.ir.copy(&[read], &[(along, column)])[0]);
            let (key, rounded) = ((self.ir.simplify(pattern), length), self.ir.round_up(length, block));
            let pitch = self.ir.add(rounded, (LINE / self.ir[read].dtype.elem().bytes()) as i64);
            let filled = bands.iter().find(|band| band.0 == key).map(|band| band.1).unwrap_or_else(|| {
                let (size, outer) =
                    (self.ir.mul(pitch, height), [self.ir.live(nest), &ranges[..at], &[tile]].concat());
                let (buffer, value) = (
                    self.ir.buffer(self.ir[read].dtype, size, &outer),
                    self.ir.copy(&[read], &[(rows, counter)])[0],
                );
                let offset = self.ir.affine(row, pitch, along);
                let fill = self.fill(buffer, offset, value, [row, along]);
                bands.push((key, self.ir.bufferize(buffer, fill)));
                bands[bands.len() - 1].1
            });
            let offset = self.ir.affine(within, pitch, along);
            pairs.push((read, self.ir.read(filled, offset, always)));
        }
        self.plan.note(format!(
            "{height} rows of a transposed input are copied to scratch at a time, for the passes over them"
        ));
        let nest = self.ir.replace(nest, &pairs);
        Some(self.ir.recount(nest, rows, counter, &[tile, row]))
    }

    /// The reads of inputs that are contiguous along one loop of a nest, and stride along just one loop inside that,
    /// each with that loop.
    fn reads_across(&self, nest: Id, at: usize) -> Vec<(Id, Id)> {
        let (ir, rows) = (&*self.ir, self.ir.closed(nest)[at]);
        let is_long = |range: Id| {
            ir.is_fixed(ir.extent(range))
                && self.survey.extent(range) >= f64::from(self.target.machine.short_loop)
        };
        let depth = |range: Id| self.survey.scopes.depth(Some(range));
        let across = |read: Id| {
            let [buffer, offset, gate] = ir[read].src[..] else { return None };
            let inner: Vec<Id> =
                ir.live(read).iter().copied().filter(|&range| depth(range) > depth(rows)).collect();
            let [along] = inner[..] else { return None };
            let is_plain = ir.is_read(read)
                && matches!(ir[buffer].op, Op::Global(_))
                && ir.is_true(gate)
                && !ir.reaches(offset, OpSet::MEMORY);
            let is_far = stride(ir, offset, along)
                .is_none_or(|step| step.unsigned_abs() >= (LINE / ir[read].dtype.elem().bytes()) as u64);
            (is_plain && is_far && is_long(along) && stride(ir, offset, rows) == Some(1))
                .then_some((read, along))
        };
        let is_free = is_long(rows) && ir.axis_kind(rows) == Some(AxisKind::Loop);
        self.survey.accesses(ir, nest).into_iter().filter(|_| is_free).filter_map(across).collect()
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
            let [column, row] = [(columns, rounded), (rows, length)]
                .map(|(range, extent)| self.range_like(range, extent, AxisKind::Loop));
            let (counter, source) = (self.ir.add(start, row), self.ir.min(column, last));
            let offset = self.ir.copy(&[offset], &[(rows, counter), (columns, column)])[0];
            let value = self.ir.copy(&[value], &[(rows, counter), (columns, source)])[0];
            let store = self.ir.write(buffer, offset, always, value);
            self.ir.end(store, &[column, row])
        });
        self.ir.group(&parts)
    }
}
