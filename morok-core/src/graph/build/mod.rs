//! Builds graphs that keep the rules at the top of [`graph`](super).
//!
//! The builder knows which conditions and loops enclose the code being built, and turns each operation
//! that can fail into nothing, a requirement or a check. It checks the type and shape of each node as it is added,
//! and [`Builder::finish`] reports the first mistake. It needs no parser: rules build with it too.

mod access;
mod arithmetic;
mod bounds;
mod composite;
mod control;
mod mask;
mod movement;
mod prune;
mod sizes;
mod steps;
mod usizes;

pub use access::Overrun;
pub use control::Surroundings;
pub use movement::Step;
pub use steps::Steps;
pub use usizes::{Build, Reach};

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::rc::Rc;

use super::{Function, Graph, MAX_SIZE, Node, NodeId, Op, Param, ParamKind, Size, Var, VarKind};
use crate::scalar::{Alu, Elem, Reducer, Scalar};
use bounds::{Bounds, Interval};

/// A function under construction.
#[derive(Default)]
pub struct Builder {
    /// Its graph, variables, requirements and faults are the builder's to fill.
    pub function: Function,
    /// While set, only types and shapes matter: nothing is proved, required or checked, and the nodes must
    /// be thrown away.
    pub sketching: bool,
    /// Where the operation that is being built was written, for the messages of the call.
    pub place: Option<Rc<dyn Display>>,
    /// A measure of the time and memory spent so far. A node on scalars costs a few units.
    pub work: usize,
    bounds: Bounds,
    sizes: sizes::Sizes,
    usizes: usizes::Usizes,
    /// Each enclosing condition, with the conjunction of it and those outside it.
    conditions: Vec<(NodeId, NodeId)>,
    /// The indices of the enclosing loops.
    loops: Vec<NodeId>,
    indices: u32,
    /// The fault for each message, condition and shown values. What is written twice is checked once.
    faults: HashMap<(String, Vec<NodeId>), usize>,
    /// The searches of whole axes so far. Each has indices of its own, so equal ones would not be one node.
    searches: HashMap<(Reducer, NodeId, Option<usize>), NodeId>,
    /// What is wrong with the first node that breaks the rules of its operation.
    mistake: Option<String>,
    /// Whether callers know the faults by their numbers already.
    keeps_faults: bool,
    /// The slices that only give an axis another name for its size.
    renamings: HashSet<NodeId>,
}

impl std::ops::Index<NodeId> for Builder {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.function.graph[id]
    }
}

impl Builder {
    /// A builder of another body for a function. Its new indices are numbered after the function's.
    pub fn anew(function: &Function) -> Self {
        let number = |node: &Node| if let Op::Index(number) = node.op { number } else { 0 };
        let mut builder = Self {
            function: Function { graph: Graph::default(), vars: Vec::new(), ..function.clone() },
            indices: function.graph.nodes().iter().map(number).max().unwrap_or(0),
            keeps_faults: true,
            ..Self::default()
        };
        for Var { name, elem, kind } in &function.vars {
            builder.declare(name.clone(), *elem, *kind);
        }
        builder
    }

    /// Adds a node as it is.
    pub fn node(&mut self, op: Op, elem: Elem, shape: Vec<Size>, sources: Vec<NodeId>) -> NodeId {
        let graph = &mut self.function.graph;
        self.work += match &op {
            Op::Table(table) => table.len(),
            Op::Size(size) => size.atoms(),
            _ => 1,
        };
        for size in &shape {
            self.work += size.atoms().max(1);
        }
        for &source in &sources {
            self.work += 1 + graph.free(source).len() / 8;
        }
        let (count, id) = (graph.nodes().len(), graph.add(Node { op, elem, shape, sources }));
        if id.0 as usize == count && !self.sketching && self.mistake.is_none() {
            self.mistake = self.function.verify_node(id).err();
        }
        id
    }

    /// Adds a variable, and gives its number and its value.
    pub fn var(&mut self, name: String, elem: Elem, kind: VarKind) -> (usize, NodeId) {
        let var = self.declare(name, elem, kind);
        (var, self.value(var))
    }

    /// Declares the parameter with this number, and gives its value. Parameters may be declared in any order.
    pub fn param(&mut self, number: usize, param: Param) -> NodeId {
        let params = &mut self.function.params;
        params.resize(params.len().max(number + 1), param.clone());
        params[number] = param.clone();
        match param.kind {
            ParamKind::Tensor { elem, shape, .. } => self.node(Op::Param(number), elem, shape, Vec::new()),
            ParamKind::Scalar(var) => self.value(var),
        }
    }

    fn value(&mut self, var: usize) -> NodeId {
        match self.function.vars[var] {
            Var { kind: VarKind::Scalar | VarKind::Constant, elem, .. } => {
                self.node(Op::Var(var), elem, Vec::new(), Vec::new())
            }
            _ => self.size(&Size::var(var)),
        }
    }

    fn declare(&mut self, name: String, elem: Elem, kind: VarKind) -> usize {
        let var = self.function.vars.len();
        self.function.vars.push(Var { name, elem, kind });
        self.bounds.vars.push(match kind {
            VarKind::Declared { .. } => Interval::new(0, MAX_SIZE),
            VarKind::Usize | VarKind::ConstSize => Interval::new(0, i64::MAX),
            // A size reads every variable as an `i64`.
            _ => Interval::of_type(if elem.is_int() && elem != Elem::U64 { elem } else { Elem::I64 }),
        });
        var
    }

    /// A scalar constant.
    pub fn constant(&mut self, value: Scalar) -> NodeId {
        self.node(Op::Const(value), value.elem, Vec::new(), Vec::new())
    }

    /// A small number of any type.
    pub fn number(&mut self, elem: Elem, value: f64) -> NodeId {
        self.constant(Scalar::float(elem, value))
    }

    /// `true` or `false`.
    pub fn truth(&mut self, value: bool) -> NodeId {
        self.constant(Scalar::bool(value))
    }

    /// The value of a node that is a scalar constant.
    pub fn as_constant(&self, node: NodeId) -> Option<Scalar> {
        match self[node].op {
            Op::Const(value) => Some(value),
            _ => None,
        }
    }

    /// The value of a constant `bool`.
    pub fn as_truth(&self, node: NodeId) -> Option<bool> {
        self.as_constant(node).map(|value| value.bits != 0)
    }

    /// An operation on operands that have one shape, or rank 0. Half floats are widened first.
    pub fn alu(&mut self, alu: Alu, operands: &[NodeId]) -> NodeId {
        let operands: Vec<NodeId> = operands.iter().map(|&operand| self.widen(operand)).collect();
        let constants: Option<Vec<Scalar>> =
            operands.iter().map(|&operand| self.as_constant(operand)).collect();
        if let Some(constants) = constants {
            return self.constant(alu.apply(&constants));
        }
        let elem = alu.result(self[operands[operands.len() - 1]].elem);
        let shaped = operands.iter().find(|&&operand| !self[operand].shape.is_empty());
        let shape = shaped.map(|&operand| self[operand].shape.clone()).unwrap_or_default();
        if alu == Alu::Select
            && let Some(condition) = self.as_truth(operands[0])
        {
            return self.broadcast(operands[if condition { 1 } else { 2 }], &shape);
        }
        if elem == Elem::I64 && shape.is_empty() {
            return self.size_arithmetic(alu, operands);
        }
        self.node(Op::Alu(alu), elem, shape, operands)
    }

    /// Rust's `as`.
    pub fn cast(&mut self, x: NodeId, elem: Elem) -> NodeId {
        if self[x].elem == elem {
            return x;
        }
        let shape = self[x].shape.clone();
        match &self[x].op {
            Op::Const(value) => self.constant(value.cast(elem)),
            Op::Table(table) => {
                let table = table.iter().map(|value| value.cast(elem)).collect();
                self.node(Op::Table(table), elem, shape, Vec::new())
            }
            _ => self.node(Op::Cast, elem, shape, vec![x]),
        }
    }

    /// The same bits as another type of that size.
    pub fn bitcast(&mut self, x: NodeId, elem: Elem) -> NodeId {
        match self.as_constant(x) {
            Some(value) => self.constant(value.bitcast(elem)),
            None => self.node(Op::Bitcast, elem, self[x].shape.clone(), vec![x]),
        }
    }

    /// `x` in the type that it computes in: `f32` for a half float, else its own.
    pub fn widen(&mut self, x: NodeId) -> NodeId {
        if self[x].elem.is_half() { self.cast(x, Elem::F32) } else { x }
    }

    /// `a & b`, without an operand that is a constant.
    pub fn and(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.connective(Alu::And, a, b)
    }

    /// `a | b`, without an operand that is a constant.
    pub fn or(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.connective(Alu::Or, a, b)
    }

    fn connective(&mut self, alu: Alu, a: NodeId, b: NodeId) -> NodeId {
        let neutral = alu == Alu::And;
        match (self.as_truth(a), self.as_truth(b)) {
            (Some(value), _) if value == neutral => b,
            (_, Some(value)) if value == neutral => a,
            (Some(_), _) if self[b].shape.is_empty() => a,
            (_, Some(_)) if self[a].shape.is_empty() => b,
            _ if a == b => a,
            _ => self.alu(alu, &[a, b]),
        }
    }

    /// The conjunction of some scalars.
    fn all(&mut self, clauses: &[NodeId]) -> NodeId {
        let always = self.truth(true);
        let distinct = (0..clauses.len()).filter(|&n| !clauses[..n].contains(&clauses[n]));
        distinct.fold(always, |all, n| self.and(all, clauses[n]))
    }

    /// `!x`.
    pub fn not(&mut self, x: NodeId) -> NodeId {
        match self[x].op {
            Op::Alu(Alu::Not) => self[x].sources[0],
            _ => self.alu(Alu::Not, &[x]),
        }
    }
}
