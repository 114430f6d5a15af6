//! Rows of scratch that one plain loop fills, which can be recomputed or stored elsewhere instead.

use super::flat::{Point, instantiate};
use super::nest::{Root, size};
use crate::access::Roles;
use crate::ir::{Id, Ir, Op, OpSet};

/// Reductions with this many outputs in a row, or this many terms, are not worth a kernel of their own.
const FEW: f64 = 8.0;

pub(super) struct Row {
    pub fill: Id,
    /// The loops that fill it, in row-major order.
    pub ranges: Vec<Id>,
    pub value: Id,
    pub reads: Vec<Id>,
}

impl Row {
    /// The row that a `BUFFERIZE` in a body is.
    pub fn of(ir: &mut Ir, body: Id, filled: Id) -> Option<Self> {
        let (buffer, fill) = (ir[filled].src[0], ir[filled].src[1]);
        let (Op::End, &[store, ref ranges @ ..]) = (ir[fill].op, &ir[fill].src[..]) else { return None };
        let (Op::Store, &[place, value]) = (ir[store].op, &ir[store].src[..]) else { return None };
        let ranges = ranges.to_vec();
        let extents: Vec<Id> = ranges.iter().map(|&range| ir.extent(range)).collect();
        let offset = ir.flatten(&ranges, &extents);
        let offset = ir.simplify(offset);
        let mut reads = ir.walk(body, |id| ir.reaches(id, OpSet::BUFFER));
        reads.retain(|&id| ir[id].src.contains(&filled));
        let is_plain = ir[place].src[..2] == [buffer, offset]
            && ir.is_true(ir.gate(place))
            && extents.iter().all(|&extent| ir.is_fixed(extent));
        (is_plain && reads.iter().all(|&read| ir.is_read(read))).then_some(Self {
            fill,
            ranges,
            value,
            reads,
        })
    }

    /// The body with the value computed at each read.
    pub fn recomputed(&self, ir: &mut Ir, body: Id) -> Id {
        ir.transform(body, OpSet::BUFFER, |ir, old, src| {
            let (true, &[_, offset, gate]) = (self.reads.contains(&old), src) else {
                return ir.with_sources(old, src);
            };
            let (point, dtype) =
                (Point { active: gate, ..Point::at(ir, &self.ranges, offset) }, ir[old].dtype);
            let (value, zero) = (instantiate(ir, &[self.value], &[&point], &[])[0], ir.zero(dtype));
            ir.select(gate, value, zero)
        })
    }

    /// Whether each element is a reduction, or a reduction that many outputs of the row each have sweeps it.
    pub fn meets_contraction(&self, ir: &Ir, root: &Root) -> bool {
        let meets = |&reduce: &Id| {
            let roles = Roles::new(ir.live(reduce), &[self.fill], |row, range| ir.varies(row, range));
            let own = roles.reuse();
            let sweeps = |&read: &Id| ir.closed(reduce).iter().any(|&range| ir.varies(read, range));
            let makes =
                self.ranges.iter().any(|range| own.contains(range)) && size(ir, ir.closed(reduce)) > FEW;
            size(ir, own) > FEW && (makes || self.reads.iter().any(sweeps))
        };
        ir.find(root.body, OpSet::REDUCE).iter().any(meets)
    }
}
