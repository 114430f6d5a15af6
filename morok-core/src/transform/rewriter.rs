//! What a rule builds with: a builder of the new graph, and what is known of the old one.

use std::collections::{HashMap, HashSet};
use std::ops::{Deref, DerefMut};

use crate::graph::build::Builder;
use crate::graph::{Function, Graph, Movement, Node, NodeId, Op};
use crate::target::Target;

/// Copies a function, a node at a time.
pub struct Rewriter<'a> {
    builder: Builder,
    /// What decides whether a rule pays.
    pub target: &'a Target,
    old: &'a Function,
    /// The nodes that use each old one. An output counts as its own user.
    users: Vec<Vec<NodeId>>,
    new_ids: Vec<NodeId>,
    /// The new nodes that stand for old ones, and those that several things use.
    copies: HashSet<NodeId>,
    shared: HashSet<NodeId>,
    /// Whether a result needs each old node other than through a loop over it, and the new nodes for which one does.
    is_kept: Vec<bool>,
    kept: HashSet<NodeId>,
    /// The replacements that a rule has made for old nodes before their turn.
    promised: HashMap<NodeId, NodeId>,
}

impl Deref for Rewriter<'_> {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for Rewriter<'_> {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'a> Rewriter<'a> {
    pub(super) fn new(old: &'a Function, target: &'a Target) -> Self {
        let mut users = vec![Vec::new(); old.graph.nodes().len()];
        for (node, id) in old.graph.nodes().iter().zip((0..).map(NodeId)) {
            node.sources.iter().for_each(|source| users[source.0 as usize].push(id));
        }
        old.outputs.iter().for_each(|output| users[output.node.0 as usize].push(output.node));
        let mut is_kept = vec![false; users.len()];
        for (at, users) in users.iter().enumerate().rev() {
            let passes_on = |user: &NodeId| {
                is_kept[user.0 as usize]
                    && !matches!(old.graph[*user].op, Op::Reduce(_) | Op::Fold | Op::Scan)
            };
            is_kept[at] = users.iter().any(|user| user.0 as usize == at || passes_on(user));
        }
        let (copies, shared, kept, promised) = Default::default();
        Self {
            builder: Builder::anew(old),
            target,
            old,
            users,
            new_ids: Vec::new(),
            copies,
            shared,
            is_kept,
            kept,
            promised,
        }
    }

    /// The first old node that has no replacement yet, with its new sources.
    pub(super) fn next_node(&mut self) -> Option<(NodeId, Node)> {
        while let Some(new) = self.promised.remove(&NodeId(self.new_ids.len() as u32)) {
            self.replace_by(new);
        }
        let mut node = self.old.graph.nodes().get(self.new_ids.len())?.clone();
        node.sources.iter_mut().for_each(|source| *source = self.new_ids[source.0 as usize]);
        Some((NodeId(self.new_ids.len() as u32), node))
    }

    /// Gives that node its replacement.
    pub(super) fn replace_by(&mut self, new: NodeId) {
        if !self.copies.insert(new) || self.users[self.new_ids.len()].len() > 1 {
            self.shared.insert(new);
        }
        self.kept.extend(self.is_kept[self.new_ids.len()].then_some(new));
        self.new_ids.push(new);
    }

    pub(super) fn finish(mut self) -> Result<Function, String> {
        let outputs = &mut self.builder.function.outputs;
        outputs.iter_mut().for_each(|output| output.node = self.new_ids[output.node.0 as usize]);
        self.builder.finish()
    }

    /// The new graph.
    pub(super) fn graph(&self) -> &Graph {
        &self.function.graph
    }

    /// Whether only one thing uses a new node, so that nothing else can see its value.
    pub(super) fn is_alone(&self, id: NodeId) -> bool {
        !self.shared.contains(&id)
    }

    /// Whether a result needs a new node other than through a loop over it.
    pub(super) fn is_kept(&self, id: NodeId) -> bool {
        self.kept.contains(&id)
    }

    /// The old nodes that the one being replaced leads to, for as long as each has one user.
    pub(super) fn sole_users(&self) -> impl Iterator<Item = (&'a Graph, NodeId)> {
        let user = |&id: &NodeId| {
            if let [user] = self.users[id.0 as usize][..] {
                Some(user).filter(|&user| user != id)
            } else {
                None
            }
        };
        std::iter::successors(user(&NodeId(self.new_ids.len() as u32)), user).map(|id| (&self.old.graph, id))
    }

    /// The old nodes after the one being replaced that are still without a replacement.
    pub(super) fn later(&self) -> impl Iterator<Item = (NodeId, &'a Node)> {
        let nodes = (0..).map(NodeId).zip(self.old.graph.nodes());
        nodes.skip(self.new_ids.len() + 1).filter(|(id, _)| !self.promised.contains_key(id))
    }

    /// Copies of the sources of such a node, unless they need the one being replaced, or a write after it.
    pub(super) fn sources_ahead(&mut self, old: NodeId) -> Option<Vec<NodeId>> {
        let (graph, current) = (&self.old.graph, NodeId(self.new_ids.len() as u32));
        let mut new = HashMap::new();
        for id in graph.cone(old, |id| id > current) {
            let Node { op, elem, shape, mut sources } = graph[id].clone();
            if id < current {
                new.insert(id, self.new_ids[id.0 as usize]);
                continue;
            }
            (id != current && op != Op::Write).then_some(())?;
            sources.iter_mut().for_each(|source| *source = new[source]);
            if id == old {
                return Some(sources);
            }
            new.insert(id, self.node(op, elem, shape, sources));
        }
        None
    }

    /// Gives such a node its replacement.
    pub(super) fn promise(&mut self, old: NodeId, new: NodeId) {
        self.promised.insert(old, new);
    }

    /// A node with values in place of some of its free indices, and of any nodes that use those.
    pub(super) fn substitute(
        &mut self,
        root: NodeId,
        pairs: impl IntoIterator<Item = (NodeId, NodeId)>,
    ) -> NodeId {
        let mut new: HashMap<NodeId, NodeId> = pairs.into_iter().collect();
        let (variables, graph) = (Vec::from_iter(new.keys().copied()), self.graph());
        // A loop's own index changes only if its extent does, and a carry only if its first value does.
        let changes = |id: NodeId| graph.uses(id, &variables) && !variables.contains(&id);
        let mut cone = graph.cone(root, changes);
        cone.retain(|&id| changes(id));
        for id in cone {
            let Node { op, elem, shape, mut sources } = self[id].clone();
            sources.iter_mut().for_each(|source| *source = *new.get(source).unwrap_or(source));
            let copy = self.node(op, elem, shape, sources);
            self.shared.extend(self.shared.contains(&id).then_some(copy));
            new.insert(id, copy);
        }
        *new.get(&root).unwrap_or(&root)
    }

    /// A new index over the extent of each of some, if those are all sizes.
    pub(super) fn twins(&mut self, indices: &[NodeId]) -> Option<Vec<NodeId>> {
        let sizes: Vec<_> =
            indices.iter().map(|&index| self.graph().size_of_index(index)).collect::<Option<_>>()?;
        Some(self.axis_indices(&sizes))
    }

    /// If a node is a read: the tensor behind its permutations, its gate, and its subscripts in that.
    pub(super) fn as_read(&self, id: NodeId) -> Option<(NodeId, NodeId, Vec<NodeId>)> {
        let (Op::At { .. }, &[mut tensor, gate, ref subscripts @ ..]) = (&self[id].op, &self[id].sources[..])
        else {
            return None;
        };
        let mut subscripts = subscripts.to_vec();
        while let Op::Move(Movement::Permute(axes)) = &self[tensor].op {
            let permuted = subscripts.clone();
            axes.iter().zip(permuted).for_each(|(&axis, subscript)| subscripts[axis] = subscript);
            tensor = self[tensor].sources[0];
        }
        Some((tensor, gate, subscripts))
    }
}
