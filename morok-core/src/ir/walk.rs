//! Walks over a graph. All are iterative and visit a shared node once.

use super::{Axis, AxisKind, Id, IdMap, Ir, Op, OpSet};

/// Most walks meet no more nodes than this.
const ROOM: usize = 64;

/// The two loops that take the place of one.
#[derive(Clone, Copy, Debug)]
pub struct Tiles {
    /// The loop over tiles.
    pub tile: Id,
    /// The loop within one. It is shorter in the last.
    pub part: Id,
    /// The old counter, in terms of those two.
    pub counter: Id,
}

impl Ir {
    /// The nodes under `root` that `enter` accepts, sources first. The walk does not pass a refused node.
    pub fn walk(&self, root: Id, mut enter: impl FnMut(Id) -> bool) -> Vec<Id> {
        if !enter(root) {
            return Vec::new();
        }
        let (mut order, mut seen) = (Vec::with_capacity(ROOM), IdMap::<()>::with_room(ROOM));
        let (mut stack, mut id, mut next) = (Vec::with_capacity(ROOM), root, 0);
        loop {
            let src = &self[id].src;
            if next < src.len() {
                let source = src[next];
                next += 1;
                if seen.insert(source, ()) && enter(source) {
                    stack.push((id, next));
                    (id, next) = (source, 0);
                }
            } else {
                order.push(id);
                let Some(caller) = stack.pop() else { return order };
                (id, next) = caller;
            }
        }
    }

    /// Every node under `root`, sources first.
    pub fn topological(&self, root: Id) -> Vec<Id> {
        self.walk(root, |_| true)
    }

    /// The nodes under `root` with one of these operations, sources first.
    pub fn find(&self, root: Id, ops: OpSet) -> Vec<Id> {
        let mut nodes = self.walk(root, |id| self.reaches(id, ops));
        nodes.retain(|&id| self[id].own.meets(ops));
        nodes
    }

    /// The ranges of some kinds under `root`, in the order of their axes.
    pub fn ranges_of(&self, root: Id, is_wanted: impl Fn(AxisKind) -> bool) -> Vec<Id> {
        let mut ranges = self.find(root, OpSet::RANGE);
        ranges.retain(|&range| self.axis_kind(range).is_some_and(&is_wanted));
        ranges.sort_by_key(|&range| self.axis(range));
        ranges
    }

    /// The sources of a node, each replaced by what it maps to.
    pub fn mapped_sources(&self, id: Id, map: &IdMap<Id>) -> Box<[Id]> {
        let mut src = self[id].src.clone();
        let mut at = 0;
        while at < src.len() {
            src[at] = map.or_same(src[at]);
            at += 1;
        }
        src
    }

    /// The node over what its sources map to.
    pub fn rebuilt(&mut self, id: Id, map: &IdMap<Id>) -> Id {
        // Most nodes have few sources, which then need no allocation.
        let (mut few, old, mut at) = ([id; 4], &self[id].src, 0);
        let count = old.len();
        if count > few.len() {
            return self.with_sources(id, &self.mapped_sources(id, map));
        }
        while at < count {
            few[at] = map.or_same(old[at]);
            at += 1;
        }
        self.with_sources(id, &few[..count])
    }

    /// Rebuilds the nodes under `root` that reach one of `ops`, sources first. `edit` gets each old node and
    /// its new sources, and gives the new node.
    pub fn transform(
        &mut self,
        root: Id,
        ops: OpSet,
        mut edit: impl FnMut(&mut Self, Id, &[Id]) -> Id,
    ) -> Id {
        let mut map = IdMap::default();
        for id in self.walk(root, |id| self.reaches(id, ops)) {
            let src = self.mapped_sources(id, &map);
            let new = edit(self, id, &src);
            map.insert(id, new);
        }
        map.or_same(root)
    }

    /// Replaces nodes wherever they occur under `root`.
    pub fn replace(&mut self, root: Id, pairs: &[(Id, Id)]) -> Id {
        let mut map = IdMap::default();
        let oldest = pairs.iter().map(|pair| pair.0).min().unwrap_or(root);
        for &(old, new) in pairs {
            map.insert(old, new);
        }
        for id in self.walk(root, |id| id.0 > oldest.0 && !map.contains(id)) {
            let new = self.rebuilt(id, &map);
            map.insert(id, new);
        }
        map.or_same(root)
    }

    /// Copies `roots` with values in place of some ranges. Each loop and buffer that depends on one of those
    /// is new in the copy, so the copy can stand beside the original. A range that the roots leave open stays as it
    /// is, whatever its extent depends on, since no loop would close a copy of it. `edit` gets each old node that
    /// changes and its copy, and gives the node to use.
    pub fn copy_with(
        &mut self,
        roots: &[Id],
        pairs: &[(Id, Id)],
        mut edit: impl FnMut(&mut Self, Id, Id) -> Id,
    ) -> Vec<Id> {
        let (mut map, mut changing) = (IdMap::default(), IdMap::<()>::default());
        for &(range, value) in pairs {
            map.insert(range, value);
            changing.insert(range, ());
        }
        let mut renewed = IdMap::<()>::default();
        for &root in roots {
            // A closer is met before the nodes that use its ranges.
            let order = self.walk(root, |id| {
                let is_open = self.axis(id).is_some() && !renewed.contains(id);
                let changes = !is_open
                    && !map.contains(id)
                    && self.live(id).iter().any(|&range| changing.contains(range));
                if changes && self[id].op.is_closer() {
                    for &range in self.closed(id) {
                        changing.insert(range, ());
                        renewed.insert(range, ());
                    }
                }
                changes
            });
            for id in order {
                let src = self.mapped_sources(id, &map);
                let op = match self[id].op {
                    Op::Range { axis, kind, .. } => Op::Range { id: self.fresh(), axis, kind },
                    Op::Buffer(_) => Op::Buffer(self.fresh()),
                    op => op,
                };
                let copy = self.node(op, self[id].dtype, &src);
                let copy = edit(self, id, copy);
                map.insert(id, copy);
            }
        }
        roots.iter().map(|&root| map.or_same(root)).collect()
    }

    /// [`Self::copy_with`] for a plain copy.
    pub fn copy(&mut self, roots: &[Id], pairs: &[(Id, Id)]) -> Vec<Id> {
        self.copy_with(roots, pairs, |_, _, copy| copy)
    }

    /// A copy in which nothing that depends on `range` has an effect where `active` is false.
    pub fn copy_masked(&mut self, roots: &[Id], pairs: &[(Id, Id)], range: Id, active: Id) -> Vec<Id> {
        self.copy_with(
            roots,
            pairs,
            |ir, old, copy| if ir.varies(old, range) { ir.masked(old, copy, active) } else { copy },
        )
    }

    /// The copy of one node, made to have no effect where `active` is false.
    pub fn masked(&mut self, old: Id, copy: Id, active: Id) -> Id {
        match self[old].op {
            Op::Index | Op::Check(_) => self.gated(copy, active),
            // The mask may keep a fold inside a loop that its own subscripts turn out not to need. One that is
            // about the fold's own steps is made inside it.
            Op::Carry(_) if !self.varies(active, self[copy].src[1]) => {
                self.with_sources(copy, &[&self[copy].src[..], &[active]].concat())
            }
            // Idle values must not keep a loop going.
            Op::Fold if !self.is_true(self[old].src[1]) => {
                let proceed = self.and(self[copy].src[1], active);
                self.with_source(copy, 1, proceed)
            }
            Op::Range { .. } if self.reaches(self.extent(old), OpSet::MEMORY) => {
                let zero = self.int(0);
                let extent = self.select(active, self.extent(copy), zero);
                self.with_source(copy, 0, extent)
            }
            _ => copy,
        }
    }

    /// Replaces one of a closer's ranges by others, outermost first. `value` is the old counter in terms of
    /// the new ones.
    pub fn recount(&mut self, closer: Id, range: Id, value: Id, new: &[Id]) -> Id {
        let body = self.body(closer).to_vec();
        self.recount_body(closer, range, value, new, |ir, pairs| ir.copy(&body, pairs))
    }

    /// [`Self::recount`], with the body copied by the caller from the substitutions that it is given.
    pub fn recount_body(
        &mut self,
        closer: Id,
        range: Id,
        value: Id,
        new: &[Id],
        body: impl FnOnce(&mut Self, &[(Id, Id)]) -> Vec<Id>,
    ) -> Id {
        let (mut pairs, mut ranges) = (vec![(range, value)], Vec::new());
        for old in self.closed(closer).to_vec() {
            if old == range {
                ranges.extend(new);
            } else if self.varies(old, range) {
                let extent = self.copy(&[self.extent(old)], &pairs)[0];
                let copy = self.range_like(old, extent);
                pairs.push((old, copy));
                ranges.push(copy);
            } else {
                ranges.push(old);
            }
        }
        let src = [body(self, &pairs), ranges].concat();
        self.with_sources(closer, &src)
    }

    /// A copy of a whole loop nest, with new ranges, to stand beside the original.
    pub fn renew(&mut self, closer: Id) -> Id {
        let mut pairs = Vec::new();
        for old in self.closed(closer).to_vec() {
            let extent = self.copy(&[self.extent(old)], &pairs)[0];
            pairs.push((old, self.range_like(old, extent)));
        }
        let body = self.body(closer).to_vec();
        let mut src = self.copy(&body, &pairs);
        src.extend(pairs.iter().map(|pair| pair.1));
        self.with_sources(closer, &src)
    }

    /// A range over the `tile`-th part of `range`, cut into parts of `length`. The last may be shorter.
    pub fn part_of(&mut self, range: Id, tile: Id, length: Id) -> Id {
        let (extent, start) = (self.extent(range), self.mul(tile, length));
        let left = self.sub(extent, start);
        let extent = self.clamp(left, 0, length);
        self.range_like(range, extent)
    }

    /// Cuts a loop into tiles of `size`, which a new loop of this axis counts.
    pub fn tiles(&mut self, range: Id, size: i64, axis: Axis) -> Tiles {
        let (count, size) = (self.div_ceil(self.extent(range), size), self.int(size));
        let count = self.simplify(count);
        let tile = self.range(count, axis, AxisKind::Loop);
        let part = self.part_of(range, tile, size);
        Tiles { tile, part, counter: self.affine(tile, size, part) }
    }

    /// A new range of the same axis and kind.
    pub fn range_like(&mut self, range: Id, extent: Id) -> Id {
        let Op::Range { axis, kind, .. } = self[range].op else { unreachable!("a closer lists only ranges") };
        self.range(extent, axis, kind)
    }
}
