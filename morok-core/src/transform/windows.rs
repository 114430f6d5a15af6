//! Sliding windows, in which neighbouring results share most of their terms.
//!
//! A reduction over `k` whose term depends on `t` and `k` only through `t + k` or `t - k` reads a tensor of terms. Any other
//! indices are reduced first, which separates the axes of a box. A long window then takes whole groups of terms from a
//! tensor of short windows, and so on, which leaves work in proportion to the logarithm of its length. Every step runs in
//! vectors, and nothing is subtracted, so nothing drifts and a NaN stays in its own windows.

use super::sliding::{reach, slide};
use super::{Rewriter, Rule};
use crate::graph::{MAX_RANK, NodeId, Op, Size};
use crate::scalar::{Alu, Elem, Reducer};

pub(super) const SHARED: Rule = rule!("shared-windows": Op::Reduce(reducer @ (Reducer::Sum | Reducer::Max | Reducer::Min)) =>
    |rewriter, node| shared(rewriter, reducer, node.sources[0], &node.sources[1..]));

/// Some windows over a tensor with an axis for each free index of a reduction.
struct Windows {
    reducer: Reducer,
    free: Vec<NodeId>,
    /// The one that they slide along, and its extent.
    axis: usize,
    results: Size,
}

fn shared(rewriter: &mut Rewriter<'_>, reducer: Reducer, term: NodeId, indices: &[NodeId]) -> Option<NodeId> {
    let (function, graph, short) =
        (&rewriter.function, rewriter.graph(), f64::from(rewriter.target.machine.short_loop));
    let free: Vec<NodeId> =
        graph.free(term).iter().copied().filter(|index| !indices.contains(index)).collect();
    (free.len() <= MAX_RANK
        && indices.iter().chain(&free).all(|&index| graph.size_of_index(index).is_some()))
    .then_some(())?;
    let (terms, long) = (function.likely_count(indices), (0.75 * short).max(4.0));
    let pays = |&(step, axis): &(NodeId, usize)| {
        let length = function.likely_extent(step);
        terms >= long
            && length >= (short / 8.0).max(2.0)
            && 4.0 * function.likely_extent(free[axis]) >= length.max(short)
    };
    let mut pairs =
        indices.iter().flat_map(|&step| (0..free.len()).map(move |axis| (step, axis))).filter(pays);
    let (step, axis, sign) = pairs.find_map(|(step, axis)| {
        Some((step, axis, slide(graph, term, [free[axis], step]).filter(|by| by.abs() == 1)?))
    })?;
    let (length, results) = (graph.size_of_index(step)?, graph.size_of_index(free[axis])?);
    let others: Vec<NodeId> = indices.iter().copied().filter(|&index| index != step).collect();

    let (windows, last) = (Windows { reducer, free, axis, results }, length.checked_sub(&Size::constant(1))?);
    let (mut tensor, mut stride, mut count) = (
        windows.tensor(rewriter, &length, 1, |rewriter, places| {
            let back = rewriter.size(&if sign < 0 { last.clone() } else { Size::constant(0) });
            let (place, zero) =
                (rewriter.alu(Alu::Sub, &[places[axis], back]), rewriter.number(Elem::I64, 0.0));
            let pairs = windows
                .free
                .iter()
                .copied()
                .zip(places.iter().copied())
                .chain([(windows.free[axis], place), (step, zero)]);
            let term = rewriter.substitute(term, pairs);
            shared(rewriter, reducer, term, &others)
                .unwrap_or_else(|| rewriter.reduce(reducer, term, &others))
        })?,
        1,
        length,
    );
    // Each level leaves the terms at the end of the window that make no whole group.
    let mut parts = Vec::new();
    while rewriter.function.likely(&count) >= if stride == 1 { long } else { (long / 2.0).max(4.0) } {
        let group =
            if rewriter.function.likely(&count) >= 2.0 * long { 8 } else { (short as i64).clamp(2, 4) };
        let size = Size::constant(group);
        let (whole, left) = (count.checked_div(&size)?, count.checked_rem(&size)?);
        if left.as_constant() != Some(0) {
            let start = whole.checked_mul(&Size::constant(stride * group))?;
            parts.push(windows.reduce(rewriter, tensor, &windows.free, [&start, &left], stride));
        }
        let grouped = |rewriter: &mut Rewriter<'_>, places: &[NodeId]| {
            windows.reduce(rewriter, tensor, places, [&Size::constant(0), &size], stride)
        };
        (tensor, stride, count) =
            (windows.tensor(rewriter, &whole, stride * group, grouped)?, stride * group, whole);
    }
    let most = windows.reduce(rewriter, tensor, &windows.free, [&Size::constant(0), &count], stride);
    let alu = reducer.alu(rewriter[most].elem);
    Some(parts.into_iter().rev().fold(most, |total, part| rewriter.alu(alu, &[total, part])))
}

impl Windows {
    /// A tensor that has every place which windows of so many terms read, `stride` apart. It has none if they read none.
    fn tensor(
        &self,
        rewriter: &mut Rewriter<'_>,
        count: &Size,
        stride: i64,
        element: impl FnOnce(&mut Rewriter<'_>, &[NodeId]) -> NodeId,
    ) -> Option<NodeId> {
        let size = reach(&rewriter.function, [&self.results, count], [1, stride])?;
        let mut places = rewriter.twins(&self.free)?;
        places[self.axis] = rewriter.axis_index(&size);
        let element = element(rewriter, &places);
        Some(rewriter.tensor(element, &places))
    }

    /// The reduction of so many elements of a tensor, from some way after these places on.
    fn reduce(
        &self,
        rewriter: &mut Rewriter<'_>,
        tensor: NodeId,
        places: &[NodeId],
        [start, count]: [&Size; 2],
        stride: i64,
    ) -> NodeId {
        let (step, start, mut places) = (rewriter.axis_index(count), rewriter.size(start), places.to_vec());
        let offset = rewriter.with_number(Alu::Mul, step, stride as f64);
        let offset = rewriter.alu(Alu::Add, &[offset, start]);
        places[self.axis] = rewriter.alu(Alu::Add, &[places[self.axis], offset]);
        let term = rewriter.at(tensor, &places);
        rewriter.reduce(self.reducer, term, &[step])
    }
}
