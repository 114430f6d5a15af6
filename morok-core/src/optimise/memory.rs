//! The actions for nests whose speed is that of their memory traffic: transposes, row-wise passes and large outputs.

use super::Action;
use super::apply::is_streamed;
use super::choose::Chooser;
use super::propose::Mapping;
use crate::access::growth;
use crate::cost::{LINE, Width, weight};
use crate::ir::{Axis, AxisKind, Id, Op, OpSet};
use crate::tuning::Knob;

/// The cache lines in a run that may start and end anywhere, and still be written past the caches.
const LONG_RUN: i64 = 256;

impl Chooser<'_> {
    /// Reads a few rows from end to end, in blocks that are transposed in registers.
    pub fn transpose(&mut self, nest: Id, lanes: Width, mapping: &Mapping) {
        let tiles: Vec<(Id, Id)> =
            mapping.layout.tiles.iter().map(|&(range, size)| (range, self.ir.int(size as i64))).collect();
        self.tile_nest(nest, &tiles);
        mapping.rows.into_iter().chain([lanes]).for_each(|width| _ = self.widen(width));
    }

    /// Whether steps of so many elements write whole lines, in rows that are aligned for vectors if the first is, as a
    /// `bool` of the call's variables. Lines that several rows leave unfinished would leave the processor in pieces.
    pub fn has_whole_lines(&mut self, nest: Id, rows: Id, step: u32) -> Id {
        let (mut writes, mut clauses) = (self.survey.accesses(self.ir, nest), Vec::new());
        writes.retain(|&id| !self.ir.is_read(id));
        for write in writes {
            let pitch = growth(self.ir, self.ir[write].src[1], rows);
            let excess = self.ir.rem(pitch, i64::from(self.target.lanes));
            let is_whole = step as usize * self.ir[write].dtype.elem().bytes() >= LINE;
            clauses.push(if is_whole && self.ir.is_fixed(pitch) {
                self.ir.eq(excess, 0)
            } else {
                self.ir.bool(false)
            });
        }
        self.ir.all(&clauses)
    }

    /// Whether a loop writes whole lines, or so many that those at its ends do not matter, as a `bool` of the call's
    /// variables. A line that is written partly past the caches and partly through them takes a hundred times as long.
    pub fn has_long_runs(&mut self, nest: Id, range: Id) -> Id {
        let (mut writes, length) = (self.survey.accesses(self.ir, nest), self.most(self.ir.extent(range)));
        writes.retain(|&id| !self.ir.is_read(id));
        let bytes = writes.iter().map(|&write| self.ir[write].dtype.elem().bytes()).min().unwrap_or(1);
        let (line, mut clauses) = ((LINE / bytes) as i64, Vec::new());
        for write in writes {
            let zero = self.ir.int(0);
            let start = self.ir.copy(&[self.ir[write].src[1]], &[(range, zero)])[0];
            let origin: Vec<(Id, Id)> = self.ir.live(start).iter().map(|&outer| (outer, zero)).collect();
            let mut distances = vec![length, self.ir.copy(&[start], &origin)[0]];
            distances.extend(origin.iter().map(|pair| growth(self.ir, start, pair.0)));
            for distance in distances {
                let excess = self.ir.rem(distance, line);
                clauses.push(if self.ir.is_fixed(excess) {
                    self.ir.eq(excess, 0)
                } else {
                    self.ir.bool(false)
                });
            }
        }
        let (is_aligned, is_long) = (self.ir.all(&clauses), self.ir.le(LONG_RUN * line, length));
        self.ir.or(is_aligned, is_long)
    }

    /// Lets a costly pass over a row fetch the next row, for which the first pass would otherwise wait.
    pub fn prefetch(&mut self, nest: Id, lanes: Id, along: Axis) {
        let (ir, survey) = (&*self.ir, self.survey);
        let Some(rows) = survey.scopes.of(ir, nest).filter(|&rows| self.factor(rows) == 1) else { return };
        let is_pass = ir[nest].op == Op::End
            && ir.closed(nest) == [lanes]
            && survey.children(ir, nest).is_empty()
            && survey.nests(ir, Some(rows)).len() > 1;
        let is_large = survey.extent(lanes) >= LINE as f64
            && survey.runs(Some(lanes)) * 4.0 > 2.0 * self.target.l2_bytes as f64;
        let streams = survey
            .accesses(ir, nest)
            .into_iter()
            .any(|id| ir.is_read(id) && is_streamed(ir, id, rows, lanes));
        if is_pass
            && is_large
            && streams
            && weight(ir, survey, nest) >= 12.0
            && ir.axis_kind(rows) == Some(AxisKind::Loop)
        {
            self.plan.actions.push(Action::Prefetch { along, rows: self.axis(rows) });
            self.plan.note("a costly pass over a row fetches the next row".into());
        }
    }

    /// Writes the outputs of a kernel past the caches if they are too large for them, where `suits` holds.
    pub fn stream(&mut self, nest: Id, along: Axis, suits: Id) {
        let Some(threshold) =
            self.target.streaming_bytes.filter(|_| self.ir[nest].op == Op::End && !self.ir.options.inline)
        else {
            return;
        };
        // The condition must use no range, since other actions replace them.
        let ranges = self.survey.scopes.chain(self.ir.closed(nest).last().copied());
        if ranges.iter().any(|&range| {
            self.ir.reaches(self.ir.extent(range), OpSet::MEMORY)
                || self.ir.axis_kind(range) != Some(AxisKind::Loop)
        }) {
            return;
        }
        let extents: Vec<Id> = ranges.iter().map(|&range| self.most(self.ir.extent(range))).collect();
        let ir = &mut *self.ir;
        let is_global = |&id: &Id| matches!(ir[ir.storage(id)].op, Op::Global(_));
        let (reads, writes): (Vec<Id>, Vec<Id>) = self
            .survey
            .order
            .iter()
            .copied()
            .filter(|&id| ir[id].op == Op::Index)
            .filter(is_global)
            .partition(|&id| ir.is_read(id));
        // A line that has just been read is in the cache already.
        let is_read = |write: Id| reads.iter().any(|&read| ir.storage(read) == ir.storage(write));
        if !writes.iter().any(|&write| ir.varies(write, ranges[ranges.len() - 1]))
            || writes.iter().any(|&write| ir[write].dtype.elem().bytes() < 4 || is_read(write))
        {
            return;
        }
        let bytes: usize = writes.iter().map(|&write| ir[write].dtype.elem().bytes()).sum();
        let elements = ir.product(&extents);
        let is_large = match ir.options.tuning.ask(Knob::Bypass) {
            Some(choice) => ir.bool(choice != 0),
            None => {
                let is_large = ir.lt(threshold / bytes.max(1) as i64, elements);
                ir.and(is_large, suits)
            }
        };
        let when = ir.simplify(is_large);
        if !ir.is_zero(when) {
            self.plan.actions.push(Action::Stream { along, when });
        }
    }
}
