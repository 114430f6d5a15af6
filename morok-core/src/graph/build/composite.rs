//! Array operations, expanded into index notation. The same operation on the same operands is one node.

use super::Builder;
use crate::graph::{NodeId, Op, Size};
use crate::math;
use crate::scalar::{Alu, Elem, Reducer};

/// Constant rows always become one table if it has no more entries than this.
const SMALL_TABLE: usize = 1 << 16;

/// A sum of products. Each axis of each operand has a label; those that the result lacks are summed over.
#[derive(Debug)]
pub struct Contraction {
    /// The size of each label. An axis of the size 1 is stretched to it.
    pub sizes: Vec<Size>,
    /// The labels of each operand.
    pub operands: Vec<Vec<usize>>,
    /// The labels of the result.
    pub result: Vec<usize>,
}

impl Builder {
    fn expand(
        &mut self,
        description: String,
        operands: &[NodeId],
        build: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        let key = (description, operands.to_vec());
        if let Some(&node) = self.expansions.get(&key) {
            return node;
        }
        let node = build(self);
        self.expansions.insert(key, node);
        node
    }

    /// Reduces one axis, or all of them. A position over all of them needs a rank of 1.
    pub fn reduce_axis(&mut self, reducer: Reducer, x: NodeId, axis: Option<usize>) -> NodeId {
        let axis = axis.filter(|_| self[x].shape.len() > 1);
        self.expand(format!("{reducer:?} {axis:?}"), &[x], |builder| {
            let mut kept = builder[x].shape.clone();
            let reduced: Vec<Size> = kept.drain(axis.map_or(0..kept.len(), |axis| axis..axis + 1)).collect();
            let (outer, inner) = (builder.axis_indices(&kept), builder.axis_indices(&reduced));
            let (before, after) = outer.split_at(axis.unwrap_or(0));
            let term = builder.at(x, &[before, &inner, after].concat());
            let total = builder.reduce(reducer, term, &inner);
            builder.tensor(total, &outer)
        })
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

    /// `softmax` or `log_softmax` along an axis.
    pub fn softmax(&mut self, x: NodeId, axis: usize, logarithm: bool) -> NodeId {
        let shape = self[x].shape.clone();
        let spread = |builder: &mut Self, row: NodeId| {
            let row = builder.unsqueeze(row, axis);
            builder.broadcast(row, &shape)
        };
        let greatest = self.reduce_axis(Reducer::Max, x, Some(axis));
        let greatest = spread(self, greatest);
        let shifted = self.alu(Alu::Sub, &[x, greatest]);
        let weights = self.alu(Alu::Exp, &[shifted]);
        let mut total = self.reduce_axis(Reducer::Sum, weights, Some(axis));
        if logarithm {
            total = self.alu(Alu::Ln, &[total]);
        }
        let total = spread(self, total);
        if logarithm { self.alu(Alu::Sub, &[shifted, total]) } else { self.alu(Alu::Div, &[weights, total]) }
    }

    /// The contraction of operands whose sizes are required to agree with it.
    pub fn contract(&mut self, contraction: &Contraction, operands: &[NodeId]) -> NodeId {
        self.expand(format!("{contraction:?}"), operands, |builder| {
            let Contraction { sizes, result, .. } = contraction;
            let summed = (0..sizes.len()).filter(|label| !result.contains(label));
            let order: Vec<usize> = result.iter().copied().chain(summed).collect();
            let indices: Vec<NodeId> = order.iter().map(|&label| builder.axis_index(&sizes[label])).collect();
            let mut by_label = indices.clone();
            order.iter().zip(&indices).for_each(|(&label, &index)| by_label[label] = index);
            let mut factors = Vec::new();
            for (&operand, labels) in operands.iter().zip(&contraction.operands) {
                let along: Vec<NodeId> = labels.iter().map(|&label| by_label[label]).collect();
                factors.push(builder.broadcast_at(operand, &along));
            }
            let product = factors[1..]
                .iter()
                .fold(factors[0], |product, &factor| builder.alu(Alu::Mul, &[product, factor]));
            let (outer, inner) = indices.split_at(result.len());
            let total = builder.reduce(Reducer::Sum, product, inner);
            builder.tensor(total, outer)
        })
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

    /// The running sums along an axis. Those of floats are carried with twice their precision, so they do not drift.
    pub fn cumsum(&mut self, x: NodeId, axis: usize) -> NodeId {
        self.expand(format!("cumsum {axis}"), &[x], |builder| {
            let (indices, term) = builder.scan_indices(x, axis);
            let term = builder.widen(term);
            let elem = builder[term].elem;
            let carried: &[Elem] = match elem {
                Elem::F32 => &[Elem::F64, elem],
                Elem::F64 if !builder.function.options.fast_math => &[elem; 3],
                _ => &[elem],
            };
            let zeros: Vec<NodeId> = carried.iter().map(|&elem| builder.number(elem, 0.0)).collect();
            let carries = builder.carries(indices[indices.len() - 1], &zeros);
            let term = builder.cast(term, carried[0]);
            let sum = builder.alu(Alu::Add, &[carries[0], term]);
            let steps = match carries[..] {
                [before, error, _] => {
                    let mut alu = |alu, operands: &[NodeId]| builder.alu(alu, operands);
                    let lost = math::lost_in_sum(before, term, sum, &mut alu);
                    let error = alu(Alu::Add, &[error, lost]);
                    vec![sum, error, math::corrected(sum, error, alu)]
                }
                [_, _] => vec![sum, builder.cast(sum, elem)],
                _ => vec![sum],
            };
            let sums = builder.scan(&indices, &carries, &steps)[steps.len() - 1];
            builder.restore_axis(sums, axis)
        })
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
