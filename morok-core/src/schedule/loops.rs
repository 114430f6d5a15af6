//! Opens loops, and lowers the nodes that run theirs in order: folds and scans.

use super::scatter::Share;
use super::{Scheduler, Site};
use crate::graph::{NodeId, Op as GraphOp};
use crate::ir::{AxisKind, DType, Id, Op};

impl Scheduler<'_> {
    /// New ranges with these extents, one inside another, within `parent`. An extent of 1 gives the constant 0.
    pub(super) fn ranges(&mut self, parent: Option<Id>, extents: &[Id], kind: AxisKind) -> Vec<Id> {
        let mut ranges = Vec::new();
        for &extent in extents {
            let is_single = self.ir.as_int(extent) == Some(1) && kind != AxisKind::Ordered;
            let axis = self.ir.new_label(self.size_names.get(&extent).cloned().unwrap_or_default());
            ranges.push(if is_single { self.ir.int(0) } else { self.ir.range(extent, axis, kind) });
        }
        self.scopes.nest(parent, &self.ir.only_ranges(&ranges));
        ranges
    }

    /// Gives a loop the name of an index that it counts, unless it has one.
    pub(super) fn name(&mut self, range: Id, index: NodeId) {
        let GraphOp::Index(number) = self.graph[index].op else { return };
        if let (Some(axis), Some(name)) = (self.ir.axis(range), self.function.index_names.get(&number))
            && self.named.insert(range, ())
        {
            let label = &mut self.ir.labels[axis as usize];
            *label = if label.is_empty() { name.clone() } else { format!("{name} < {label}") };
        }
    }

    /// A node that uses just the ranges that a loop at this site would.
    pub(super) fn marker(&mut self, site: &Site) -> Id {
        let mut src: Vec<Id> = site.bound.iter().map(|pair| pair.1).collect();
        src.push(site.gate);
        let key = u64::MAX - u64::from(self.ir.fresh());
        self.ir.node(Op::Pending(key), DType::VOID, &src)
    }

    pub(super) fn extent_of_index(&mut self, index: NodeId, site: &Site) -> Id {
        if let Some(size) = self.graph.size_of_index(index) {
            return self.extent(&size);
        }
        let (extent, zero) = (self.subscript(self.graph[index].sources[0], site, false), self.ir.int(0));
        let extent = self.ir.select(site.gate, extent, zero);
        let extent = self.ir.max(extent, 0);
        self.simplify_unless_pending(extent)
    }

    /// Opens a loop for each index, and binds it.
    pub(super) fn open(
        &mut self,
        indices: &[NodeId],
        site: &Site,
        kind: impl Fn(NodeId) -> AxisKind,
    ) -> (Site, Vec<Id>) {
        self.drafts[site.kernel].nests += 1;
        let marker = self.marker(site);
        let (mut parent, mut site, mut ranges) = (self.scopes.of(self.ir, marker), site.clone(), Vec::new());
        for &index in indices {
            let extent = self.extent_of_index(index, &site);
            let range = self.ranges(parent, &[extent], kind(index))[0];
            self.name(range, index);
            site.bound.push((index, range));
            ranges.push(range);
            parent = self.ir.axis(range).map(|_| range).or(parent);
        }
        (site, ranges)
    }

    pub(super) fn fold(&mut self, id: NodeId, site: &Site) -> Id {
        let sources = &self.graph[id].sources;
        let (carries, steps) = sources[2..].split_at(sources.len() / 2 - 1);
        self.ordered_loop(sources[0], Some(sources[1]), [carries, steps], site, |this, _, _| {
            this.ir.group(&[])
        })
    }

    /// A `FOLD` over an index. `effect` gets its range, and the site inside it.
    fn ordered_loop(
        &mut self,
        index: NodeId,
        proceed: Option<NodeId>,
        [carries, steps]: [&[NodeId]; 2],
        site: &Site,
        effect: impl FnOnce(&mut Self, Id, &Site) -> Id,
    ) -> Id {
        let marker = self.marker(site);
        let outer = self.ir.live(marker).to_vec();
        let (mut inner, ranges) = self.open(&[index], site, |_| AxisKind::Ordered);
        let mut carried = Vec::new();
        for (slot, &carry) in carries.iter().enumerate() {
            let init = self.read(self.graph[carry].sources[1], site, &[]);
            // A carry varies with every loop that its fold does, which its sources alone would not show.
            carried.push(self.ir.node(
                Op::Carry(slot as u32),
                self.ir[init].dtype,
                &[&[init], &ranges[..], &outer].concat(),
            ));
        }
        inner = inner.with(carries, &carried);
        let proceed = match proceed.map(|proceed| self.read(proceed, &inner, &[])) {
            Some(proceed) if !self.ir.is_true(proceed) => self.ir.and(proceed, site.gate),
            _ => self.ir.bool(true),
        };
        let steps: Vec<Id> = steps.iter().map(|&step| self.read(step, &inner, &[])).collect();
        let effect = effect(self, ranges[0], &inner);
        self.ir.node(Op::Fold, DType::VOID, &[&[effect, proceed], &carried[..], &steps, &ranges].concat())
    }

    /// The effect that fills `places`, one for each accumulator that is wanted, with a scan or a scatter.
    pub(super) fn fill(&mut self, id: NodeId, site: &Site, places: &[(usize, Id)]) -> Id {
        if self.graph[id].op == GraphOp::Scan {
            self.scan(id, site, places)
        } else {
            self.scatter(id, site, places[0].1, &Share::default())
        }
    }

    fn scan(&mut self, id: NodeId, site: &Site, places: &[(usize, Id)]) -> Id {
        let node = &self.graph[id];
        let (indices, values) = node.sources.split_at(node.shape.len());
        let (&last, outer) = indices.split_last().expect("a scan has an axis");
        let (inner, ranges) = self.open(outer, site, |_| AxisKind::Loop);
        let (carries, steps) = values.split_at(values.len() / 2);
        // An accumulator that no step reads is only written out.
        let (carried, next): (Vec<NodeId>, Vec<NodeId>) =
            carries.iter().zip(steps).filter(|pair| self.facts(*pair.0).users > 1).unzip();
        let fold = self.ordered_loop(last, None, [&carried, &next], &inner, |this, range, site| {
            let (indices, always) = ([&ranges[..], &[range]].concat(), this.ir.bool(true));
            let store = |&(slot, place): &(usize, Id)| {
                let value = this.read(steps[slot], site, &[]);
                this.store(place, &indices, always, value)
            };
            let stores: Vec<Id> = places.iter().map(store).collect();
            this.ir.group(&stores)
        });
        self.ir.end(fold, &ranges)
    }

    pub(super) fn store(&mut self, place: Id, indices: &[Id], gate: Id, value: Id) -> Id {
        let index = self.index(self.ir[place].dtype, place, indices, gate);
        self.ir.node(Op::Store, DType::VOID, &[index, value])
    }
}
