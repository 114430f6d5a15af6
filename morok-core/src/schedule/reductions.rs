//! Lowers reductions.
//!
//! Later stages take the terms of a `REDUCE` in whatever order suits its loops, so two copies of a sum of floats could
//! round differently. One that is computed in several places is therefore a fold, whose order nothing changes.

use super::{Read, Scheduler, Site};
use crate::graph::{NodeId, Op as GraphOp};
use crate::ir::reduction::Slot;
use crate::ir::{AxisKind, DType, Id, Op, OpSet, Precise};
use crate::scalar::{Elem, Reducer};
use crate::tuning::Knob;

/// The most accumulators that share a loop.
const MAX_SLOTS: usize = 6;
/// A product of no more factors than this is taken in order, which costs less than keeping exponents apart.
const FEW_FACTORS: i128 = 32;
/// The most `f32` factors whose exponents add up within an `i32`.
const NARROW_FACTORS: i128 = 1 << 23;

/// Reductions that run in one loop, since they read the same data over the same extents.
pub(super) struct ReduceGroup {
    /// Stands for the `REDUCE` until the group is complete.
    pending: Id,
    ranges: Vec<Id>,
    /// The first member.
    leader: NodeId,
    slots: Vec<Slot>,
    terms: Vec<Id>,
}

impl Scheduler<'_> {
    /// Whether a node is a reduction whose value depends on the order of its terms.
    pub(super) fn rounds(&self, id: NodeId) -> bool {
        let node = &self.graph[id];
        node.elem.is_float() && matches!(node.op, GraphOp::Reduce(Reducer::Sum | Reducer::Prod))
    }

    /// The most terms that a reduction can have, wherever it is computed.
    fn most_terms(&mut self, id: NodeId) -> i128 {
        let graph = self.graph;
        graph[id].sources[1..].iter().fold(1, |terms: i128, &index| {
            let extent = graph.size_of_index(index).map(|size| self.extent(&size));
            terms.saturating_mul(extent.map_or(i128::MAX, |extent| self.ir[extent].max))
        })
    }

    pub(super) fn reduction(&mut self, id: NodeId, reducer: Reducer, site: &Site) -> Id {
        let may_overflow = reducer == Reducer::Prod && self.rounds(id) && !self.ir.options.fast_math;
        if self.in_order[id.0 as usize] || may_overflow && self.most_terms(id) <= FEW_FACTORS {
            return self.reduction_in_order(id, reducer, site);
        }
        let (body, indices) = self.graph[id].sources.split_first().expect("a reduction has a body");
        let at = self.group(id, site);
        let ranges = self.groups[at].ranges.clone();
        let term = self.read(*body, &site.with(indices, &ranges), &[]);
        let integer = |is_narrow: bool| DType::value(if is_narrow { Elem::I32 } else { Elem::I64 });
        if may_overflow {
            let is_narrow = self.graph[id].elem == Elem::F32 && self.most_terms(id) <= NARROW_FACTORS;
            let [digits, exponent] = self.ir.without_exponent(term, integer(is_narrow));
            let digits = self.join(at, Slot::Value(reducer), digits);
            let exponent = self.join(at, Slot::Exponent, exponent);
            return self.ir.with_exponent(digits, exponent);
        }
        let value = self.join(at, Slot::Value(reducer), term);
        if !reducer.is_position() {
            return value;
        }
        let position = self.ir.cast(ranges[0], integer(self.ir.fits(ranges[0], Elem::I32)));
        self.join(at, Slot::Position, position)
    }

    /// A sum or a product, a term after a term. A long sum has twice the precision.
    fn reduction_in_order(&mut self, id: NodeId, reducer: Reducer, site: &Site) -> Id {
        let (body, indices) = self.graph[id].sources.split_first().expect("a reduction has a body");
        let is_long = self.most_terms(id) > self.machine.sum_block.into();
        let marker = self.marker(site);
        let (inner, ranges) = self.open(indices, site, |_| AxisKind::Ordered);
        let (slots, terms) = ([Slot::Value(reducer)], [self.read(*body, &inner, &[])]);

        let ir = &mut *self.ir;
        let precise = is_long.then(|| Precise::new(ir, &slots, &terms));
        let (slots, terms) =
            precise.as_ref().map_or((&slots[..], &terms[..]), |own| (&own.slots, &own.terms));
        let mut values: Vec<Id> =
            slots.iter().zip(terms).map(|(&slot, &term)| ir.identity(slot, ir[term].dtype)).collect();
        let (mut outer, mut loops) = (ir.live(marker).to_vec(), Vec::new());
        for range in ranges {
            values = ir.carries(&values, range, &outer);
            outer.push(range);
            loops.push((range, values.clone()));
        }
        values = ir.combine(slots, &values, terms, true);
        let nothing = ir.group(&[]);
        for (range, carries) in loops.into_iter().rev() {
            let fold = ir.fold(nothing, &carries, &values, range);
            values = ir.finals(fold);
        }
        precise.map_or(values[0], |precise| precise.rounded(ir, &values)[0])
    }

    /// Whether a read varies with the terms of a contraction.
    pub(super) fn is_in_contraction(&self, read: &Read) -> bool {
        let has_read =
            |group: &ReduceGroup| group.ranges.iter().any(|&range| self.ir.varies(read.pending, range));
        let mut groups = self.drafts[read.kernel].groups.iter().map(|&at| &self.groups[at]);
        groups.any(|group| self.facts(group.leader).contracts && has_read(group))
    }

    /// The group that a reduction joins or starts.
    fn group(&mut self, id: NodeId, site: &Site) -> usize {
        let pending = self.marker(site);
        self.sibling_group(id, site, pending).unwrap_or_else(|| {
            let (_, ranges) = self.open(&self.graph[id].sources[1..], site, |_| AxisKind::Reduce);
            self.drafts[site.kernel].groups.push(self.groups.len());
            self.groups.push(ReduceGroup {
                pending,
                ranges,
                leader: id,
                slots: Vec::new(),
                terms: Vec::new(),
            });
            self.groups.len() - 1
        })
    }

    /// Adds an accumulator to a group, and gives its result.
    fn join(&mut self, group: usize, slot: Slot, term: Id) -> Id {
        let group = &mut self.groups[group];
        group.slots.push(slot);
        group.terms.push(term);
        self.ir.node(Op::Pick(group.terms.len() as u32 - 1), self.ir[term].dtype, &[group.pending])
    }

    /// An open group that this reduction can join.
    fn sibling_group(&mut self, id: NodeId, site: &Site, marker: Id) -> Option<usize> {
        let graph = self.graph;
        let sizes = |id: NodeId| {
            graph[id].sources[1..].iter().map(|&index| graph.size_of_index(index)).collect::<Option<Vec<_>>>()
        };
        // One loop may have any extent, as the segments of a list do.
        let extent = match graph[id].sources[1..] {
            [index] if sizes(id).is_none() => Some(self.extent_of_index(index, site)),
            _ => None,
        };
        let (own, shape) = (self.facts(id), sizes(id));
        let is_alike = |group: &ReduceGroup| match group.ranges[..] {
            [range] if shape.is_none() => {
                self.ir.axis(range).is_some() && extent == Some(self.ir.extent(range))
            }
            _ => shape.is_some() && sizes(group.leader) == shape,
        };
        // A site whose indices are read from data might depend on the group's own results.
        let is_plain =
            |marker: Id| !self.ir[marker].src.iter().any(|&value| self.ir.reaches(value, OpSet::PENDING));
        let at = self.drafts[site.kernel].groups.iter().copied().rfind(|&at| {
            let (group, other) = (&self.groups[at], self.facts(self.groups[at].leader));
            group.slots.len() < MAX_SLOTS
                && self.ir.same_live(group.pending, marker)
                && (own.level, own.contracts, false) == (other.level, false, other.contracts)
                && own.inputs.meets(&other.inputs)
                && is_alike(group)
                && !self.are_crossed(id, group.leader)
                && is_plain(marker)
                && is_plain(group.pending)
        })?;
        self.ir.options.tuning.decide(Knob::Fuse, true).then_some(())?;
        self.note(site.kernel, "reductions over the same data share one pass".into());
        Some(at)
    }

    pub(super) fn close_groups(&mut self) {
        for group in std::mem::take(&mut self.groups) {
            let reduce = self.ir.reduce(&group.slots, &group.terms, &group.ranges);
            self.resolved.insert(group.pending, reduce);
        }
    }
}
