//! The checked tensor graph: what a function computes, with no word on how.
//!
//! Every node is a pure, total function of its sources, so the scheduler may evaluate a node early, twice
//! or not at all. Three rules, which whoever builds a graph must keep, make that safe:
//!
//! - Under a true gate, a subscript is in bounds whenever the function's requirements
//!   hold and the indices that *that subscript itself mentions* are within their extents. Nothing may be
//!   assumed from an enclosing `if`, or from an enclosing loop being non-empty.
//! - The condition of a [`Op::Check`] already holds wherever the source program would not have got there:
//!   in a branch not taken, and in a loop with no iterations.
//! - Where the source program would not have got there, an extent read from data is not positive.

mod assumptions;
pub mod build;
mod composite;
mod eval;
mod extents;
mod fault;
mod fit;
mod function;
mod likely;
mod size;
mod text;
mod verify;

pub use assumptions::{Assumptions, Known, Stride};
pub use composite::{Composite, Contraction};
pub use eval::{Array, EvalError, Evaluation};
pub use fault::{Fault, MOST_SHOWN};
pub use function::{Function, Options, Output, Param, ParamKind, Requirement, Test, Var, VarKind};
pub use likely::{ENDLESS, TYPICAL_DATA};
pub use size::{Atom, MAX_SIZE, Size};

use std::collections::{BTreeSet, HashMap};

use crate::scalar::{Alu, Elem, Reducer, Scalar};

/// The highest rank of a tensor.
pub const MAX_RANK: usize = 8;

/// Names a node of a [`Graph`]. A node's sources have lower ids than it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

/// What a node computes. Each variant lists the node's sources in brackets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[]`: a scalar constant.
    Const(Scalar),
    /// `[]`: a constant tensor, row-major.
    Table(Vec<Scalar>),
    /// `[]`: the value of a size, as an `i64`.
    Size(Size),
    /// `[]`: the value of this entry of [`Function::vars`].
    Var(usize),
    /// `[]`: the tensor that this entry of [`Function::params`] holds on entry.
    Param(usize),
    /// `[extent]`: an `i64` that runs over `0..extent`, under the node that binds it. The number tells
    /// indices apart. Several nodes may bind one index, but not one inside the other. The extent of an index
    /// that gives a tensor an axis is an [`Op::Size`]; other extents are any `i64` scalar, empty if negative.
    Index(u32),
    /// `[index, init]`: this accumulator of the fold or scan over `index`, before the step.
    Carry(usize),
    /// `[operands…]`: each operand has the node's shape, or rank 0.
    Alu(Alu),
    /// `[x]`: Rust's `as`, to any number type.
    Cast,
    /// `[x]`: the same bits as another type of that size.
    Bitcast,
    /// `[x, ok, shown…]`: `x`. Where `ok` is false, the call fails with this entry of [`Function::faults`], which
    /// gives the numbers `shown` there. They and `ok` have the node's shape or rank 0.
    Check(usize),
    /// `[tensor, gate, subscripts…]`: an element, or zero where the scalar `gate` is false.
    At {
        /// The subscripts' `+`, `-` and `*` never wrap under a true gate.
        exact: bool,
    },
    /// `[body, indices…]`: the tensor of a scalar, with an axis for each index.
    Tensor,
    /// `[body, indices…]`: a scalar. A position is an `i64`, and has one index.
    Reduce(Reducer),
    /// `[index, proceed, carries…, steps…]`: each carry becomes its step, for every value of the index in
    /// order, for as long as the `bool` scalar `proceed` holds. `proceed` may use the carries but not the
    /// index. Only [`Op::Pick`] reads the node.
    Fold,
    /// `[indices…, carries…, steps…]`: a fold over the last index that keeps every step, for each value of
    /// the others. It has an axis for each index. Only [`Op::Pick`] reads the node.
    Scan,
    /// `[fold or scan]`: the result of this accumulator.
    Pick(usize),
    /// `[value, gate, subscripts…, indices…]`: zeros, with the scalar `value` added at the subscripts, one
    /// for each axis, for every value of the indices in row-major order where `gate` holds.
    ScatterAdd,
    /// `[x]`: the same elements under other indices.
    Move(Movement),
    /// `[x, fill]`: `x` with these numbers of the scalar `fill` before it on each axis, and enough after it
    /// to give the node's shape.
    Pad(Vec<Size>),
    /// `[parts…]`: the parts, one after another. Their other sizes are required to equal the node's.
    Concat {
        /// The axis that they are joined along.
        axis: usize,
        /// Where each begins.
        starts: Vec<Size>,
    },
    /// An operation on whole arrays. The scheduler never meets one.
    Composite(Composite),
    /// `[x]`: `x`, stored in memory.
    Contiguous,
    /// `[place, value]`: a `&mut` parameter after a write. `place` is its previous value (an [`Op::Param`]
    /// or the latest write), under any chain of permutes, slices and flips. `value` has the shape of `place`,
    /// or rank 0. Neither has free indices. Writes happen in the order of their ids.
    Write,
}

/// A change of indices. The shape of the result is the node's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Movement {
    /// The same elements in row-major order.
    Reshape,
    /// Axis `n` of the result is this list's `n`-th axis of the source.
    Permute(Vec<usize>),
    /// Broadcasts as NumPy does: adds leading axes, and stretches those whose size is the constant 1.
    Expand,
    /// Element `i` of the result is element `start + i * step` of the source.
    Slice {
        /// The axis that changes.
        axis: usize,
        /// The first element.
        start: Size,
        /// The positive distance between elements.
        step: Size,
    },
    /// Reverses this axis.
    Flip(usize),
    /// A part of this axis, which is no longer than the axis. It starts at a second source, a stored `i64` scalar, or as
    /// near to that as keeps it in bounds. Only the place of an [`Op::Write`] has one.
    Window(usize),
}

/// One operation, with the type and shape of its result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    /// What it computes.
    pub op: Op,
    /// The type of its elements. That of a fold or scan means nothing.
    pub elem: Elem,
    /// Its shape, which is empty for a scalar.
    pub shape: Vec<Size>,
    /// Its operands.
    pub sources: Vec<NodeId>,
}

impl Node {
    /// The sources that this node binds: its indices and carries.
    pub fn binds(&self) -> Vec<NodeId> {
        let (sources, rank) = (&self.sources, self.shape.len());
        match self.op {
            Op::Tensor | Op::Reduce(_) => sources[1..].to_vec(),
            Op::Fold => [&sources[..1], &sources[2..sources.len() / 2 + 1]].concat(),
            Op::Scan => sources[..(sources.len() + rank) / 2].to_vec(),
            Op::ScatterAdd => sources[2 + rank..].to_vec(),
            _ => Vec::new(),
        }
    }
}

/// A set of hash-consed nodes in topological order.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    nodes: Vec<Node>,
    free: Vec<Vec<NodeId>>,
    known: HashMap<Node, NodeId>,
}

impl Graph {
    /// Adds a node, or finds its equal.
    pub fn add(&mut self, node: Node) -> NodeId {
        if let Some(&id) = self.known.get(&node) {
            return id;
        }
        let id = NodeId(self.nodes.len() as u32);
        let mut free: Vec<NodeId> =
            node.sources.iter().flat_map(|&source| self.free(source)).copied().collect();
        if matches!(node.op, Op::Index(_) | Op::Carry(_)) {
            free.push(id);
        }
        free.sort_unstable();
        free.dedup();
        let bound = node.binds();
        free.retain(|variable| !bound.contains(variable));
        self.free.push(free);
        self.nodes.push(node.clone());
        self.known.insert(node, id);
        id
    }

    /// The indices and carries that a node uses and does not bind, in the order of their ids.
    pub fn free(&self, id: NodeId) -> &[NodeId] {
        &self.free[id.0 as usize]
    }

    /// The nodes that `root` reaches through those that `passes` accepts, itself included, sources first.
    pub fn cone(&self, root: NodeId, passes: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
        let (mut cone, mut stack) = (BTreeSet::new(), vec![root]);
        while let Some(id) = stack.pop() {
            if cone.insert(id) && passes(id) {
                stack.extend(&self[id].sources);
            }
        }
        cone.into_iter().collect()
    }

    /// Whether a node uses any of some indices or carries.
    pub fn uses(&self, id: NodeId, variables: &[NodeId]) -> bool {
        self.free(id).iter().any(|variable| variables.contains(variable))
    }

    /// The value that a write replaces, and then the movements that lead from it to the place.
    fn written_place(&self, write: NodeId) -> Vec<NodeId> {
        let inner = |&id: &NodeId| match self[id].op {
            Op::Move(ref movement) if *movement != Movement::Expand => Some(self[id].sources[0]),
            _ => None,
        };
        let mut chain: Vec<NodeId> = std::iter::successors(Some(self[write].sources[0]), inner).collect();
        chain.reverse();
        chain
    }

    /// Every node, sources first. A node's position is its id.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}
