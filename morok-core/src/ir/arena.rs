//! The arena, which gives equal nodes one id.

use std::collections::HashMap;

use super::sets::{Set, Sets};
use super::{Axis, DType, IdMap, IntMap, Op, OpSet, bounds};
use crate::graph::Options;
use crate::scalar::Elem;

/// Names a node. Its sources have lower ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(pub(crate) u32);

/// Names an interned list of integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct List(pub(super) u32);

/// An operation on its sources, with the facts that follow from them.
#[derive(Clone, Debug)]
pub struct Node {
    /// The operation.
    pub op: Op,
    /// The type of the result.
    pub dtype: DType,
    /// The operands.
    pub src: Box<[Id]>,
    /// The least value of an integer or `bool`, in any lane.
    pub min: i128,
    /// The greatest.
    pub max: i128,
    /// The operation, as a set.
    pub(crate) own: OpSet,
    /// Every operation that the node depends on, with its own. Passes skip graphs that they cannot change.
    pub(crate) reach: OpSet,
    live: Set,
    key: (u64, u64),
}

/// One use of a rewrite rule.
#[derive(Clone, Copy, Debug)]
pub struct Firing {
    /// The rule's name.
    pub rule: &'static str,
    /// The node that it matched.
    pub before: Id,
    /// What it gave.
    pub after: Id,
}

/// Every node of one compilation.
#[derive(Clone, Debug, Default)]
pub struct Ir {
    /// A slice with spare room rather than a `Vec`, since indexing it costs no call in an unoptimised build.
    nodes: Box<[Node]>,
    len: u32,
    known: IntMap<Id>,
    sets: Sets,
    lists: Vec<Vec<i64>>,
    known_lists: HashMap<Vec<i64>, List>,
    fresh: u32,
    /// The function's options, which are fixed before the first node is made.
    pub options: Options,
    /// Whether the checks and the bits of the results are fixed, since sizes may be folded in from here on.
    pub(crate) is_settled: bool,
    /// The half float that a GPU may round the operands of every contraction to, if there is one.
    pub(crate) product_type: Option<Elem>,
    /// The elements of each buffer of a call, unless it has strides of its own.
    pub(crate) lengths: Vec<Option<Id>>,
    /// What the source calls each axis that the scheduler has numbered.
    pub(crate) labels: Vec<String>,
    /// The likely values of the extents that cannot be told from those of their variables.
    pub(crate) likely: IdMap<f64>,
    /// What each node simplifies to, for as many as have been simplified.
    pub(crate) simplified: Option<IdMap<Id>>,
    /// Every use of a rule so far, in order, if a test has asked for them.
    pub firings: Option<Vec<Firing>>,
    /// The first rewrite that did not settle.
    pub(crate) failure: Option<String>,
}

impl std::ops::Index<Id> for Ir {
    type Output = Node;

    #[inline(always)]
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl Ir {
    /// Makes a node, or finds its equal.
    pub fn node(&mut self, op: Op, dtype: DType, src: &[Id]) -> Id {
        let (tag, argument) = op.code();
        let key = (tag as u64 | dtype.code() << 8, argument);
        let mut hash = (key.0 << 20 ^ argument).wrapping_mul(0x2545_f491_4f6c_dd1d);
        let mut at = 0;
        while at < src.len() {
            hash = (hash >> 31 ^ hash ^ src[at].0 as u64).wrapping_mul(0x2545_f491_4f6c_dd1d);
            at += 1;
        }
        hash >>= 2;
        // Nodes with one hash take the keys that follow it.
        while let Some(id) = self.known.get(hash) {
            let node = &self[id];
            if node.key.0 == key.0 && node.key.1 == key.1 && same(&node.src, src) {
                return id;
            }
            hash += 1;
        }
        let id = Id(self.len);
        let own = OpSet(1 << tag);
        let (mut reach, mut live, mut at) = (own.0, 0, 0);
        while at < src.len() {
            let source = &self.nodes[src[at].0 as usize];
            reach |= source.reach.0;
            live = self.sets.union(live, source.live);
            at += 1;
        }
        if let Op::Range { .. } = op {
            live = self.sets.extend(live, id);
        } else if op.is_closer() {
            live = self.sets.without(live, &src[self.first_range(op, src.len())..]);
        }
        let (min, max) = bounds::of(self, op, dtype, src);
        self.push(Node { op, dtype, src: src.into(), min, max, own, reach: OpSet(reach), live, key });
        self.known.insert(hash, id);
        id
    }

    fn push(&mut self, node: Node) {
        let at = self.len as usize;
        if at == self.nodes.len() {
            let mut nodes = std::mem::take(&mut self.nodes).into_vec();
            nodes.resize_with(at * 2 + 256, || Node { src: Box::default(), ..node });
            self.nodes = nodes.into();
        }
        self.nodes[at] = node;
        self.len += 1;
    }

    /// The complaint of the first rewrite that did not settle, if there has been one.
    pub fn take_failure(&mut self) -> Option<String> {
        self.failure.take()
    }

    /// The same operation on other sources.
    pub fn with_sources(&mut self, id: Id, src: &[Id]) -> Id {
        let node = &self[id];
        if same(&node.src, src) { id } else { self.node(node.op, node.dtype, src) }
    }

    /// A number that no range, buffer or accumulator has yet.
    pub fn fresh(&mut self) -> u32 {
        self.fresh += 1;
        self.fresh
    }

    /// An axis that the scheduler has not used, with what the source calls it.
    pub(crate) fn new_label(&mut self, label: String) -> Axis {
        self.labels.push(label);
        self.labels.len() as Axis - 1
    }

    /// The same, for a loop over the parts of a range, which are of this kind.
    pub(crate) fn parts_of(&mut self, range: Id, kind: &str) -> Axis {
        let label = self
            .axis(range)
            .and_then(|axis| self.labels.get(axis as usize))
            .filter(|label| !label.is_empty());
        self.new_label(label.map_or(kind.into(), |label| format!("{kind} of {label}")))
    }

    /// Interns a list.
    pub fn list(&mut self, values: &[i64]) -> List {
        if let Some(&list) = self.known_lists.get(values) {
            return list;
        }
        let list = List(self.lists.len() as u32);
        self.lists.push(values.to_vec());
        self.known_lists.insert(values.to_vec(), list);
        list
    }

    /// The values of a list.
    pub fn values(&self, list: List) -> &[i64] {
        &self.lists[list.0 as usize]
    }

    /// The ranges that a node uses and does not close.
    pub fn live(&self, id: Id) -> &[Id] {
        self.sets.members(self[id].live)
    }

    /// Whether a node uses no range that it does not close.
    #[inline(always)]
    pub fn is_invariant(&self, id: Id) -> bool {
        self[id].live == 0
    }

    /// Whether a node's value is known before its kernel runs: it uses no range, reads no memory, and is exact.
    pub fn is_fixed(&self, id: Id) -> bool {
        self.is_invariant(id) && !self.reaches(id, OpSet::MEMORY) && !self.reaches(id, OpSet::INEXACT)
    }

    /// Whether two nodes use the same ranges.
    #[inline(always)]
    pub fn same_live(&self, a: Id, b: Id) -> bool {
        self[a].live == self[b].live
    }

    /// Whether a node's value may change with a range.
    pub fn varies(&self, id: Id, range: Id) -> bool {
        let (live, mut at) = (self.live(id), 0);
        while at < live.len() && live[at].0 != range.0 {
            at += 1;
        }
        at < live.len()
    }

    /// Whether every range that `inner` uses is one that `outer` uses.
    pub fn varies_within(&self, inner: Id, outer: Id) -> bool {
        self.live(inner).iter().all(|&range| self.varies(outer, range))
    }

    /// Whether a node, or one that it depends on, has one of these operations.
    #[inline(always)]
    pub fn reaches(&self, id: Id, ops: OpSet) -> bool {
        self[id].reach.0 & ops.0 != 0
    }

    /// The ranges that a node closes, outermost first.
    pub fn closed(&self, id: Id) -> &[Id] {
        let node = &self[id];
        &node.src[self.first_range(node.op, node.src.len())..]
    }

    /// The sources of a node other than the ranges that it closes.
    pub fn body(&self, id: Id) -> &[Id] {
        let node = &self[id];
        &node.src[..self.first_range(node.op, node.src.len())]
    }

    fn first_range(&self, op: Op, sources: usize) -> usize {
        match op {
            Op::End => sources.min(1),
            Op::Reduce(slots) => sources.min(self.values(slots).len()),
            Op::Fold => sources.saturating_sub(1),
            _ => sources,
        }
    }
}

#[inline(always)]
fn same(a: &[Id], b: &[Id]) -> bool {
    let mut at = 0;
    while at < a.len() && at < b.len() && a[at].0 == b[at].0 {
        at += 1;
    }
    at == a.len() && at == b.len()
}
