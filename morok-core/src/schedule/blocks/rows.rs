//! Finds the long rows of scratch in a chain, and the loops that read them.

use crate::ir::{Id, Ir, Op, OpSet};

/// Rows of one length, of which every loop that fills or reads them takes the columns in order.
pub(super) struct Rows {
    /// The `BUFFERIZE` of each.
    filled: Vec<Id>,
    /// The most that a row of the tile is likely to take of them.
    pub bytes: f64,
    /// The range that fills the first, and the offset that it stores to.
    pub columns: Id,
    offset: Id,
    /// The reductions and folds that read them, each after those that it needs.
    pub readers: Vec<Id>,
}

/// The one range of the loop that fills some scratch, and its one store.
fn fill_of(ir: &Ir, filled: Id) -> Option<(Id, Id)> {
    let fill = ir[filled].src[1];
    let [store, range] = ir[fill].src[..] else { return None };
    (ir[fill].op == Op::End && ir[store].op == Op::Store).then_some((range, store))
}

impl Rows {
    /// The longest of the buffers that are `tiled`, and others of that length within `outer`, if they can be taken in blocks.
    pub fn find(ir: &mut Ir, body: Id, outer: &[Id], tiled: &[Op]) -> Option<Self> {
        let mut filled = ir.find(body, OpSet::of(&[Op::Bufferize]));
        let is_a_row = |id: Id| {
            ir.varies(id, outer[outer.len() - 1]) && ir.live(id).iter().all(|range| outer.contains(range))
        };
        filled.retain(|&id| is_a_row(id) && fill_of(ir, id).is_some());
        let bytes = |id: Id| {
            let (buffer, width) = (&ir[ir[id].src[0]], ir[id].dtype.elem().bytes() as f64);
            if tiled.contains(&buffer.op) { ir.likely_most(buffer.src[0]) * width } else { 0.0 }
        };
        let (columns, store) = fill_of(ir, *filled.iter().max_by(|&&a, &&b| bytes(a).total_cmp(&bytes(b)))?)?;
        let is_as_long = |(range, _): (Id, Id)| ir.extent(range) == ir.extent(columns);
        filled.retain(|&id| fill_of(ir, id).is_some_and(is_as_long));
        let bytes = filled.iter().map(|&id| bytes(id)).sum();

        let mut rows =
            Self { filled, bytes, columns, offset: ir[ir[store].src[0]].src[1], readers: Vec::new() };
        let mut ranges = Vec::new();
        for access in ir.find(body, OpSet::of(&[Op::Index])) {
            if rows.holds(ir, ir[access].src[0]) {
                ranges.push(rows.column_of(ir, access)?);
            }
        }
        for closer in ir.find(body, OpSet::CLOSERS) {
            if ir.closed(closer).iter().any(|range| ranges.contains(range)) && !rows.is_fill(ir, closer) {
                let can_resume = match (ir[closer].op, &ir[closer].src[..]) {
                    (Op::Fold, &[effect, proceeds, ..]) => ir[effect].src.is_empty() && ir.is_true(proceeds),
                    (op, _) => matches!(op, Op::Reduce(_)),
                };
                (can_resume && ir.closed(closer).len() == 1).then_some(())?;
                rows.readers.push(closer);
            }
        }
        // A loop of the kernel's own stores every column.
        ranges.iter().all(|&range| !ir.varies(body, range)).then_some(rows)
    }

    /// Whether a place is in one of them.
    pub fn holds(&self, ir: &Ir, place: Id) -> bool {
        self.filled.iter().any(|&filled| ir.storage(filled) == ir.storage(place))
    }

    pub fn is_fill(&self, ir: &Ir, id: Id) -> bool {
        self.filled.iter().any(|&filled| ir[filled].src[1] == id)
    }

    /// The range along which an access to one of them takes every column in order.
    pub fn column_of(&self, ir: &mut Ir, access: Id) -> Option<Id> {
        let offset = ir[access].src[1];
        ir.live(offset).to_vec().into_iter().find(|&range| {
            ir.extent(range) == ir.extent(self.columns)
                && ir.copy(&[offset], &[(range, self.columns)]) == [self.offset]
        })
    }

    /// If a node reads one of them, what was stored there.
    pub fn stored(&self, ir: &mut Ir, read: Id) -> Option<Id> {
        (ir.is_read(read) && self.holds(ir, ir[read].src[0]) && ir.is_true(ir.gate(read))).then_some(())?;
        let ((range, store), column) = (fill_of(ir, ir[read].src[0])?, self.column_of(ir, read)?);
        Some(ir.copy(&[ir[store].src[1]], &[(range, column)])[0])
    }

    /// Whether any of these nodes needs the result of a reader.
    pub fn is_needed_by(&self, ir: &Ir, nodes: &[Id]) -> bool {
        nodes.iter().any(|&id| ir.find(id, OpSet::CLOSERS).iter().any(|closer| self.readers.contains(closer)))
    }
}
