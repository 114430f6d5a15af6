//! Plans for nests whose speed is that of their memory traffic: transposes, stencils, bytes and large outputs.

use super::choose::Chooser;
use super::{Action, stride};
use crate::ir::{Axis, Id, Kind, Op};
use crate::scalar::Elem;
use crate::tuning::Knob;

/// The bytes in a cache line.
const LINE: usize = 64;
/// The elements of each row that a transpose reads before it goes on to the next rows.
const TRANSPOSE_RUN: i64 = 1024;
/// The rows that it reads before it goes back for the next run.
const TRANSPOSE_ROWS: i64 = 128;
/// The rows of a stencil that are computed together.
const STENCIL_ROWS: u32 = 4;

impl Chooser<'_> {
    /// Plans a nest that reads along one loop and writes along `lanes`, in blocks that are transposed in
    /// registers. It reads a few rows from end to end, and writes a whole cache line to each row of the output.
    /// Says whether it is such a nest.
    pub fn transpose(&mut self, nest: Id, lanes: Id, gathers: &[Id]) -> bool {
        let (ir, width) = (&*self.ir, self.target.lanes);
        let is_block = |&range: &Id| {
            let is_along = |&id: &Id| {
                ir.is_read(id)
                    && ir[id].dtype.elem() != Elem::Bool
                    && stride(ir, ir[id].src[1], range) == Some(1)
            };
            range != lanes
                && self.survey.obstacle(range).is_none()
                && self.survey.extent(range) >= f64::from(width)
                && gathers.iter().all(is_along)
        };
        let Some(rows) = ir.closed(nest).iter().copied().find(is_block) else { return false };
        let is_fixed = ir.closed(nest).iter().all(|&range| ir.is_invariant(ir.extent(range)));
        if gathers.is_empty()
            || !is_fixed
            || !self.survey.children(ir, nest).is_empty()
            || self.survey.weight(ir, nest) > 40.0
        {
            return false;
        }
        let line = (LINE / ir[gathers[0]].dtype.elem().bytes().max(4)) as u32;
        let is_light = self.survey.weight(ir, nest) <= 8.0 && self.survey.extent(lanes) >= f64::from(line);
        let columns = if is_light { line.clamp(width, 2 * width) } else { width };
        let tiles = [(lanes, self.ir.int(TRANSPOSE_ROWS)), (rows, self.ir.int(TRANSPOSE_RUN))];
        self.tile_nest(nest, &tiles);
        self.widen(rows, width, true, true);
        let along = self.widen(lanes, columns, true, true);
        if columns == line {
            // A part of a line that bypasses the caches costs more than a whole one.
            let spare = self.ir.rem(self.ir.extent(lanes), i64::from(line));
            let whole_lines = self.ir.eq(spare, 0);
            self.stream(nest, along, Some(whole_lines));
        }
        self.plan.note(format!("blocks of {width}×{columns} are transposed in registers"));
        true
    }

    /// Plans a nest in which each row reads most of what the next one does, so that several rows share those
    /// reads and what is computed from them. Says whether it is such a nest.
    pub fn stencil(&mut self, nest: Id, lanes: Id) -> bool {
        let [.., rows, last] = *self.ir.closed(nest) else { return false };
        let is_plain = last == lanes
            && self.survey.obstacle(rows).is_none()
            && self.survey.children(self.ir, nest).is_empty();
        if !is_plain
            || self.survey.extent(rows) < 4.0 * f64::from(STENCIL_ROWS)
            || self.survey.weight(self.ir, nest) > 48.0
        {
            return false;
        }
        let mut reads = self.survey.accesses(self.ir, nest);
        reads.retain(|&id| self.ir.is_read(id) && self.ir.varies(id, rows) && self.ir.varies(id, lanes));
        let next_row = self.ir.add(rows, 1);
        let next = self.ir.copy(&reads, &[(rows, next_row)]);
        let shared = next.into_iter().filter(|&read| reads.contains(&self.ir.simplify(read))).count();
        if shared < 2 || 2 * shared < reads.len() {
            return false;
        }
        let height = self.tuned(Knob::Rows, STENCIL_ROWS);
        if height == 1 {
            return false;
        }
        self.widen(rows, height, false, false);
        let along = self.widen(lanes, self.target.lanes, true, false);
        self.stream(nest, along, None);
        self.plan.note(format!("{height} rows are computed together, since they read much of the same data"));
        true
    }

    /// Plans a nest that computes nothing wider than a byte, with a whole register of them. Says whether it is one.
    pub fn bytes(&mut self, nest: Id, lanes: Id) -> bool {
        let (ir, Some(width)) = (&*self.ir, self.target.byte_lanes) else { return false };
        let is_narrow = |id: Id| match ir[id].op {
            Op::Index => ir[id].dtype.elem().bytes() == 1 && stride(ir, ir[id].src[1], lanes) == Some(1),
            _ => !matches!(ir[id].dtype.kind, Kind::Value(elem) if elem.bytes() > 1),
        };
        let is_bytes =
            self.survey.inside(ir, nest).iter().all(|&(id, _)| !ir.varies(id, lanes) || is_narrow(id));
        if !is_bytes || self.survey.extent(lanes) < f64::from(2 * width) {
            return false;
        }
        self.widen(lanes, width, true, false);
        true
    }

    /// Writes the outputs of a kernel past the caches if they are too large for them, and a condition holds.
    pub fn stream(&mut self, nest: Id, along: Axis, condition: Option<Id>) {
        let Some(threshold) =
            self.target.streaming_bytes.filter(|_| self.root == Some(nest) && !self.ir.options.inline)
        else {
            return;
        };
        // The condition must use no range, since other actions replace them.
        let ranges = self.ir.closed(nest).to_vec();
        let extents: Vec<Id> = ranges.iter().map(|&range| self.most(self.ir.extent(range))).collect();
        let ir = &mut *self.ir;
        let is_global = |&id: &Id| matches!(ir[ir.storage(id)].op, Op::Global(_));
        let (reads, writes): (Vec<Id>, Vec<Id>) =
            self.survey.accesses(ir, nest).into_iter().filter(is_global).partition(|&id| ir.is_read(id));
        // A line that has just been read is in the cache already.
        let is_read = |write: Id| reads.iter().any(|&read| ir.storage(read) == ir.storage(write));
        if writes.iter().any(|&write| ir[write].dtype.elem().bytes() < 4 || is_read(write)) {
            return;
        }
        let bytes: usize = writes.iter().map(|&write| ir[write].dtype.elem().bytes()).sum();
        let elements = ir.product(&extents);
        let is_large = match ir.options.tuning.ask(Knob::Bypass) {
            Some(choice) => ir.bool(choice != 0),
            None => ir.lt(threshold / bytes.max(1) as i64, elements),
        };
        let when = condition.map_or(is_large, |condition| ir.and(is_large, condition));
        let when = ir.simplify(when);
        if !ir.is_zero(when) {
            self.plan.actions.push(Action::Stream { along, when });
        }
    }
}
