//! Splits a body that walks too many memory streams.

use std::collections::{BTreeMap, BTreeSet};

use super::{Fission, MOST_PASSED};
use crate::ir::{AxisKind, Id, IdMap, Op, OpSet};
use crate::tuning::Knob;

/// The numbers of the buffers that a node walks.
type Streams = BTreeSet<u32>;

impl Fission<'_> {
    pub(super) fn by_streams(&mut self, nest: Id) -> Option<Id> {
        let (range, ir) = (self.innermost(nest)?, &*self.ir);
        if ir[nest].op != Op::End || ir.axis_kind(range) != Some(AxisKind::Loop) {
            return None;
        }
        let body = ir[nest].src[0];
        let stores = if ir[body].op == Op::Group { ir[body].src.to_vec() } else { vec![body] };
        let nodes = ir.walk(body, |id| ir.varies(id, range));
        let walked = |reads: bool| {
            let accesses = nodes.iter().filter(|&&id| ir[id].op == Op::Index && ir.is_read(id) == reads);
            accesses.filter_map(|&id| self.stream(id)).collect::<Streams>()
        };
        let (reads, writes) = (walked(true), walked(false));
        let is_flat = |&id: &Id| !ir[id].own.meets(OpSet::CLOSERS.union(OpSet::of(&[Op::After])));
        // A later loop would read what an earlier one had overwritten.
        if reads.len() + writes.len() <= 2 || !reads.is_disjoint(&writes) || !nodes.iter().all(is_flat) {
            return None;
        }
        let budget =
            self.ir.options.tuning.ask(Knob::Streams).unwrap_or(self.target.machine.streams) as usize;
        // A line that is being written holds a buffer of its own until it is whole, so writes have half the budget.
        let written = |streams: &Streams| streams.intersection(&writes).count();
        let fits = |streams: &Streams| streams.len() <= budget && written(streams) <= budget / 2;
        if fits(&(&reads | &writes)) {
            return None;
        }
        let (mut passed, mut streams) = self.cut_wide_values(&nodes, budget);
        // Fewer write streams are faster past the caches, and two hide the cost of reading a tile again.
        let suits = |streams: Streams| {
            fits(&streams) && written(&streams) <= (streams.len() - written(&streams)).max(2)
        };
        let mut groups: Vec<(Streams, Vec<Id>)> = Vec::new();
        for store in stores {
            let own = streams.remove(&store).unwrap_or_default();
            match groups.last_mut() {
                Some(group) if suits(&group.0 | &own) => {
                    group.0.extend(own);
                    group.1.push(store);
                }
                _ => groups.push((own, vec![store])),
            }
        }
        let effects: Vec<Id> = groups.iter().map(|group| self.ir.group(&group.1)).collect();
        (passed.len() <= MOST_PASSED).then_some(())?;
        passed.extend(self.shared_values(&nodes, &[&effects[..], &passed].concat()));
        passed.sort_unstable();
        passed.dedup();
        (passed.len() <= MOST_PASSED).then_some(())?;
        self.plan.note(format!(
            "split into {} loops, tile by tile, since {} read and {} write streams exceed the budget of {budget}, of which {} may write",
            effects.len() + passed.len(),
            reads.len(),
            writes.len(), budget / 2));
        let tiles = self.tiles(range);
        let effects = self.through_scratch(tiles, &effects, &Vec::from_iter(passed.chunks(1)));
        Some(self.in_passes(nest, tiles, &effects))
    }

    /// The stream of an access, unless it stays in a cache.
    fn stream(&self, access: Id) -> Option<u32> {
        match self.ir[self.ir.storage(access)].op {
            Op::Global(buffer) => Some(buffer),
            _ => None,
        }
    }

    /// The values to pass through scratch so that no node needs a whole budget of streams, and what each then needs.
    fn cut_wide_values(&self, nodes: &[Id], budget: usize) -> (Vec<Id>, BTreeMap<Id, Streams>) {
        let (mut cut, mut streams) = (Vec::new(), BTreeMap::<Id, Streams>::new());
        for &id in nodes {
            let own = self.stream(id).filter(|_| self.ir[id].op == Op::Index);
            let count =
                |streams: &BTreeMap<Id, Streams>, source: Id| streams.get(&source).map_or(0, Streams::len);
            let all = |streams: &BTreeMap<Id, Streams>| -> Streams {
                self.ir[id]
                    .src
                    .iter()
                    .filter_map(|source| streams.get(source))
                    .flatten()
                    .copied()
                    .chain(own)
                    .collect()
            };
            while self.ir[id].dtype.is_data() && all(&streams).len() >= budget {
                let sources = self.ir[id].src.iter().copied().filter(|&source| self.is_storable(source));
                let widest = sources.max_by_key(|&source| count(&streams, source));
                let Some(widest) = widest.filter(|&source| count(&streams, source) > 1) else { break };
                cut.push(widest);
                streams.remove(&widest);
            }
            streams.insert(id, all(&streams));
        }
        (cut, streams)
    }

    /// The values that several of the loops for some roots need, and that cost more to repeat than to pass on.
    fn shared_values(&self, nodes: &[Id], roots: &[Id]) -> Vec<Id> {
        let (costs, mut shared) = (self.costs(nodes), Vec::new());
        // The root whose loop computes each node, or `None` if several do.
        let mut owners = IdMap::<Option<Id>>::default();
        let inherit = |owners: &mut IdMap<Option<Id>>, id: Id, owner: Option<Id>| {
            for &source in &self.ir[id].src {
                owners
                    .insert(source, owner.filter(|_| owners.get(source).is_none_or(|other| other == owner)));
            }
        };
        roots.iter().for_each(|&root| inherit(&mut owners, root, Some(root)));
        for &id in nodes.iter().rev().filter(|id| !roots.contains(id)) {
            let Some(mut owner) = owners.get(id) else { continue };
            let is_costly = costs.get(id).is_some_and(|cost| cost > self.target.machine.cached_traffic);
            if owner.is_none() && is_costly && self.is_storable(id) {
                shared.push(id);
                owner = Some(id);
            }
            inherit(&mut owners, id, owner);
        }
        shared
    }
}
