//! Plans for nests whose speed is that of their memory traffic: transposes, stencils, bytes and large outputs.

use super::Action;
use super::apply::is_streamed;
use super::choose::Chooser;
use super::survey::Survey;
use crate::access::growth;
use crate::access::stride;
use crate::ir::{Axis, AxisKind, Id, Ir, Kind, Op, OpSet};
use crate::scalar::Elem;
use crate::target::Target;
use crate::tuning::Knob;

/// The bytes in a cache line.
pub(super) const LINE: usize = 64;
/// The elements of each row that a transpose reads before it goes on to the next rows.
const TRANSPOSE_RUN: i64 = 1024;
/// The rows that it reads before it goes back for the next run.
const TRANSPOSE_ROWS: i64 = 256;
/// The rows of a stencil that are computed together.
const STENCIL_ROWS: u32 = 6;

/// If a nest without inner loops is contiguous along `lanes` but for some reads, which are contiguous along another
/// of its loops: that loop, and those reads.
pub(super) fn transposed_reads(
    ir: &Ir,
    survey: &Survey,
    target: &Target,
    nest: Id,
    lanes: Id,
) -> Option<(Id, Vec<Id>)> {
    let mut reads = survey.accesses(ir, nest);
    reads.retain(|&id| !matches!(stride(ir, ir[id].src[1], lanes), Some(-1..=1)));
    let is_block = |&range: &Id| {
        let is_along = |&id: &Id| {
            ir.is_read(id) && ir[id].dtype.elem() != Elem::Bool && stride(ir, ir[id].src[1], range) == Some(1)
        };
        range != lanes
            && survey.obstacle(range).is_none()
            && survey.extent(range) >= f64::from(target.lanes)
            && reads.iter().all(is_along)
    };
    let ranges = ir.closed(nest);
    let is_square = ranges.iter().all(|&range| {
        ir.axis_kind(range) == Some(AxisKind::Loop)
            && ranges.iter().all(|&other| !ir.varies(ir.extent(range), other))
    });
    let rows = ranges.iter().copied().find(is_block)?;
    (!reads.is_empty() && is_square && survey.children(ir, nest).is_empty()).then_some((rows, reads))
}

impl Chooser<'_> {
    /// Plans a nest that reads along one loop and writes along `lanes`, in blocks that are transposed in
    /// registers. It reads a few rows from end to end, and writes a whole cache line to each row of the output.
    /// Says whether it is such a nest.
    pub fn transpose(&mut self, nest: Id, lanes: Id) -> bool {
        let (ir, width, weight) = (&*self.ir, self.target.lanes, self.survey.weight(self.ir, nest));
        let Some((rows, reads)) =
            transposed_reads(ir, &self.survey, self.target, nest, lanes).filter(|_| weight <= 40.0)
        else {
            return false;
        };
        let line = (LINE / ir[reads[0]].dtype.elem().bytes().max(4)) as u32;
        // Scratch is in the cache already, and twice the rows might not stay there until their lines are used up.
        let is_light =
            self.root == Some(nest) && weight <= 8.0 && self.survey.extent(lanes) >= f64::from(line);
        let columns = if is_light { line.clamp(width, 2 * width) } else { width };
        let tiles = [(lanes, self.ir.int(TRANSPOSE_ROWS)), (rows, self.ir.int(TRANSPOSE_RUN))];
        self.tile_nest(nest, &tiles);
        self.widen(rows, width, true, true);
        self.widen(lanes, columns, true, true);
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
        // Lines that several rows leave unfinished from step to step would leave the processor in pieces.
        let line = (LINE / self.ir[reads[0]].dtype.elem().bytes().max(4)) as u32 / self.target.lanes;
        let is_long = self.survey.extent(lanes) >= f64::from(8 * line * self.target.lanes);
        let vectors = self.tuned(Knob::Vectors, if is_long { line.max(1) } else { 1 });
        let along = self.widen(lanes, vectors * self.target.lanes, true, false);
        let suits = self.has_aligned_rows(nest, rows);
        let suits = if vectors >= line { suits } else { self.ir.bool(false) };
        self.stream(nest, along, suits);
        self.plan.note(format!("{height} rows are computed together, since they read much of the same data"));
        true
    }

    /// Whether each row that a nest writes is aligned for vectors if the first is, as a `bool` of the call's variables.
    fn has_aligned_rows(&mut self, nest: Id, rows: Id) -> Id {
        let (mut writes, mut clauses) = (self.survey.accesses(self.ir, nest), Vec::new());
        writes.retain(|&id| !self.ir.is_read(id));
        for write in writes {
            let pitch = growth(self.ir, self.ir[write].src[1], rows);
            let excess = self.ir.rem(pitch, i64::from(self.target.lanes));
            clauses.push(if self.ir.is_fixed(pitch) { self.ir.eq(excess, 0) } else { self.ir.bool(false) });
        }
        self.ir.all(&clauses)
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

    /// Lets a costly pass over a row fetch the next row, for which the first pass would otherwise wait.
    pub fn prefetch(&mut self, nest: Id, lanes: Id, along: Axis) {
        let (ir, survey) = (&*self.ir, &self.survey);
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
            && survey.weight(ir, nest) >= 12.0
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
