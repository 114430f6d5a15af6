//! Operations on whole arrays.

use super::Builder;
use crate::graph::{Composite, NodeId, Op, Size};
use crate::scalar::{Alu, Elem, Reducer};

/// Constant rows always become one table if it has no more entries than this.
const SMALL_TABLE: usize = 1 << 16;

impl Builder {
    /// An operation that stays whole until a rule expands it.
    pub fn composite(&mut self, composite: Composite, operands: &[NodeId]) -> NodeId {
        let nodes: Vec<_> = operands.iter().map(|&operand| &self[operand]).collect();
        // If it has no result, adding the node records the mistake.
        let (elem, shape) = composite.result(&nodes).unwrap_or((Elem::Bool, Vec::new()));
        self.node(Op::Composite(composite), elem, shape, operands.to_vec())
    }

    /// Reduces one axis, or all of them. A position over all of them needs a rank of 1.
    pub fn reduce_axis(&mut self, reducer: Reducer, x: NodeId, axis: Option<usize>) -> NodeId {
        let axis = axis.filter(|_| self[x].shape.len() > 1);
        if self[x].shape.is_empty() {
            return self.widen(x);
        }
        if !reducer.is_position() {
            return self.composite(Composite::Reduce(reducer, axis), &[x]);
        }
        // A search is written out at once, since proofs about subscripts rest on its index.
        if let Some(&search) = self.searches.get(&(reducer, x, axis)) {
            return search;
        }
        let search = self.reduce_by_indices(reducer, x, axis);
        *self.searches.entry((reducer, x, axis)).or_insert(search)
    }

    /// The same in index notation.
    pub fn reduce_by_indices(&mut self, reducer: Reducer, x: NodeId, axis: Option<usize>) -> NodeId {
        let mut kept = self[x].shape.clone();
        let reduced: Vec<Size> = kept.drain(axis.map_or(0..kept.len(), |axis| axis..axis + 1)).collect();
        let (outer, inner) = (self.axis_indices(&kept), self.axis_indices(&reduced));
        let (before, after) = outer.split_at(axis.unwrap_or(0));
        let term = self.at(x, &[before, &inner, after].concat());
        let total = self.reduce(reducer, term, &inner);
        self.tensor(total, &outer)
    }

    /// `x` with a new axis of size 1.
    pub fn unsqueeze(&mut self, x: NodeId, axis: usize) -> NodeId {
        let mut shape = self[x].shape.clone();
        shape.insert(axis, Size::constant(1));
        self.reshape(x, shape)
    }

    /// A sum divided by the number of its terms, given the extents as `i64` scalars.
    pub fn mean(&mut self, sum: NodeId, extents: &[NodeId]) -> NodeId {
        let elem = self[sum].elem;
        let wide = if extents.len() > 1 { Elem::F64 } else { elem };
        let mut count = None;
        for &extent in extents {
            let mut extent = self.plain_size(extent).map_or(extent, |size| self.size(&size));
            if !self.is_natural(extent) {
                let zero = self.number(Elem::I64, 0.0);
                extent = self.alu(Alu::Max, &[extent, zero]);
            }
            let extent = self.cast(extent, wide);
            count = Some(count.map_or(extent, |count| self.alu(Alu::Mul, &[count, extent])));
        }
        let Some(count) = count else { return sum };
        let count = self.cast(count, elem);
        self.alu(Alu::Div, &[sum, count])
    }

    /// The element of `x` that broadcasting puts at these indices.
    pub fn broadcast_at(&mut self, x: NodeId, indices: &[NodeId]) -> NodeId {
        let subscripts = self.broadcast_subscripts(&self[x].shape.clone(), indices);
        self.at(x, &subscripts)
    }

    pub(super) fn broadcast_subscripts(&mut self, shape: &[Size], indices: &[NodeId]) -> Vec<NodeId> {
        let mut subscripts = indices[indices.len() - shape.len()..].to_vec();
        for (subscript, size) in subscripts.iter_mut().zip(shape) {
            if size.as_constant() == Some(1) && self.extent(*subscript).as_ref() != Some(size) {
                *subscript = self.number(Elem::I64, 0.0);
            }
        }
        subscripts
    }

    /// New indices for a scan of `x` along an axis, which runs last, and the element of `x` at them.
    pub fn scan_indices(&mut self, x: NodeId, axis: usize) -> (Vec<NodeId>, NodeId) {
        let mut shape = self[x].shape.clone();
        shape[axis..].rotate_left(1);
        let indices = self.axis_indices(&shape);
        let mut subscripts = indices.clone();
        subscripts[axis..].rotate_right(1);
        (indices, self.at(x, &subscripts))
    }

    /// A scan over [`Self::scan_indices`], with its last axis back in its place.
    pub fn restore_axis(&mut self, scanned: NodeId, axis: usize) -> NodeId {
        let mut order: Vec<usize> = (0..self[scanned].shape.len()).collect();
        order[axis..].rotate_right(1);
        let step = super::Step::permute(&self[scanned].shape, order);
        self.view(scanned, &step)
    }

    /// Joins parts along an axis. `starts` has where each begins; their other sizes are required to agree
    /// with `shape`.
    pub fn concat(&mut self, parts: &[NodeId], axis: usize, starts: &[Size], shape: &[Size]) -> NodeId {
        if let [only] = parts {
            return *only;
        }
        let parts: Vec<NodeId> = parts.iter().map(|&part| self.widen(part)).collect();
        let op = Op::Concat { axis, starts: starts[..parts.len()].to_vec() };
        self.node(op, self[parts[0]].elem, shape.to_vec(), parts)
    }

    /// The parts, of which there is at least one and which have one shape, along a new first axis.
    pub fn stack(&mut self, parts: &[NodeId]) -> NodeId {
        let shape = [&[Size::constant(parts.len() as i64)], &self[parts[0]].shape[..]].concat();
        let parts: Vec<NodeId> = parts.iter().map(|&part| self.widen(part)).collect();
        let rows = parts.iter().map(|&part| match &self[part].op {
            Op::Const(value) => Some(std::slice::from_ref(value)),
            Op::Table(table) => Some(&table[..]),
            _ => None,
        });
        // Rows that repeat one table would make a far larger one than the source has written out.
        let is_modest = |rows: &Vec<&[_]>| rows.len() * rows[0].len() <= self.work.max(SMALL_TABLE);
        if let Some(rows) = rows.collect::<Option<Vec<_>>>().filter(is_modest) {
            return self.node(Op::Table(rows.concat()), self[parts[0]].elem, shape, Vec::new());
        }
        let starts: Vec<Size> = (0..parts.len()).map(|n| Size::constant(n as i64)).collect();
        let rows: Vec<NodeId> = parts.iter().map(|&part| self.unsqueeze(part, 0)).collect();
        self.concat(&rows, 0, &starts, &shape)
    }
}
