//! What the scheduler wants to know of each node before it sees how the node is read.

use crate::access::Roles;
use crate::graph::{Function, Graph, Movement, Node, NodeId, Op};
use crate::scalar::Alu;

/// The most operations in a formula that is lowered at once, rather than when the walk reaches it.
const MAX_FORMULA: u32 = 48;

/// The work of a read that vectors do not serve.
const GATHER: f64 = 8.0;

/// The work of making a 64-bit integer of a float.
const LONG_CONVERSION: f64 = 6.0;

/// A set of parameters, a bit for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Inputs(Vec<u64>);

impl Inputs {
    fn only(param: usize) -> Self {
        Self([vec![0; param / 64], vec![1 << (param % 64)]].concat())
    }

    pub fn with(&self, other: &Self) -> Self {
        let word = |set: &Self, at: usize| set.0.get(at).copied().unwrap_or(0);
        Self((0..self.0.len().max(other.0.len())).map(|at| word(self, at) | word(other, at)).collect())
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(a, b)| a & b != 0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Facts {
    /// The nodes and outputs that use it.
    pub users: u32,
    /// The work of computing one element in place. A source that will weigh its own case counts as a load.
    pub cost: f64,
    /// The operations in it, if it is a small integer formula of indices and scalars.
    pub formula: Option<u32>,
    /// The tensor parameters that it depends on.
    pub inputs: Inputs,
    /// The likely number of elements in the largest of them.
    pub largest_input: f64,
    /// Whether it reads memory, loops or can fail, as arithmetic on indices does not.
    pub is_costly: bool,
    /// The longest chain of reductions under it. Reductions of one level do not depend on each other.
    pub level: u32,
    /// Whether computing it in place involves a contraction.
    pub contracts: bool,
    /// Whether it depends on a choice that indices alone make.
    pub is_masked: bool,
    /// The first write after it that overwrites something it depends on.
    pub expires: Option<NodeId>,
    /// For an [`Op::Param`] or an [`Op::Write`], the parameter that it is a value of.
    pub param: usize,
}

/// A reduction with no more than `shallow` terms does not count as a contraction.
pub(super) fn gather(function: &Function, shallow: f64) -> Vec<Facts> {
    let graph = &function.graph;
    let mut facts = vec![Facts::default(); graph.nodes().len()];
    for id in graph
        .nodes()
        .iter()
        .flat_map(|node| &node.sources)
        .chain(function.outputs.iter().map(|output| &output.node))
    {
        facts[id.0 as usize].users += 1;
    }
    for (node, id) in graph.nodes().iter().zip((0..).map(NodeId)) {
        if node.op == Op::Write {
            facts[version_under(graph, node.sources[0]).0 as usize].expires = Some(id);
        }
    }
    for (node, id) in graph.nodes().iter().zip((0..).map(NodeId)) {
        facts[id.0 as usize] = of(function, &facts, (id, node), shallow);
    }
    facts
}

fn of(function: &Function, facts: &[Facts], (id, node): (NodeId, &Node), shallow: f64) -> Facts {
    let graph = &function.graph;
    let mut own = facts[id.0 as usize].clone();
    if let Op::Param(_) | Op::Write = node.op {
        own.param = match node.op {
            Op::Param(param) => param,
            _ => facts[version_under(graph, node.sources[0]).0 as usize].param,
        };
        let inputs = Inputs::only(own.param);
        return Facts {
            cost: 1.0,
            inputs,
            largest_input: function.likely_elements(id),
            is_costly: true,
            ..own
        };
    }
    let mut formula = Some(1);
    for &source in &node.sources {
        let from = &facts[source.0 as usize];
        let is_own_case = from.users > 1 || is_stored(&graph[source]) || is_broadcast(graph, source, id);
        own.cost += match from.formula {
            Some(_) => 0.0,
            None if is_own_case => from.cost.min(1.0),
            None => from.cost,
        };
        own.contracts |= from.contracts && !is_own_case;
        formula = formula.zip(from.formula).map(|(a, b)| a + b);
        own.inputs = own.inputs.with(&from.inputs);
        own.largest_input = own.largest_input.max(from.largest_input);
        own.is_costly |= from.is_costly;
        own.is_masked |= from.is_masked && !from.contracts;
        own.level = own.level.max(from.level);
        own.expires = own.expires.into_iter().chain(from.expires.filter(|&write| write > id)).min();
    }
    if let (Op::Alu(Alu::Select), Some(&condition)) = (&node.op, node.sources.first()) {
        own.is_masked |= !facts[condition.0 as usize].is_costly
            && graph.free(condition).len() + graph[condition].shape.len() > 1;
    }
    let iterations = || node.binds().into_iter().map(|index| function.likely_extent(index)).product::<f64>();
    match node.op {
        Op::Const(_) | Op::Size(_) | Op::Var(_) | Op::Index(_) | Op::Carry(_) => {
            (own.cost, own.formula) = (0.0, Some(1))
        }
        Op::Table(_) => (own.cost, own.is_costly) = (1.0, true),
        Op::Alu(_) | Op::Cast => {
            let [from, to] = [graph[node.sources[0]].elem, node.elem];
            own.cost += match node.op {
                Op::Alu(alu) => f64::from(alu.cost()),
                _ if from.is_float() && to.is_int() && to.bytes() == 8 => LONG_CONVERSION,
                _ => 0.0,
            };
            own.formula = formula
                .filter(|&count| count <= MAX_FORMULA && node.shape.is_empty() && !node.elem.is_float());
        }
        Op::Check(_) => own.is_costly = true,
        // Whatever is read weighs its own case, once it knows the subscripts.
        Op::At { .. } => {
            (own.cost, own.contracts) = (
                if is_crossed(graph, node) { GATHER } else { own.cost.min(1.0) },
                own.contracts && graph.free(id).len() == graph[node.sources[0]].shape.len(),
            )
        }
        // Each part weighs its own case too.
        Op::Concat { .. } => own.cost = 3.0 * node.sources.len() as f64 - 2.0,
        Op::Reduce(_) | Op::Fold => {
            own.cost = (own.cost + 1.0) * iterations();
            own.level += 1;
            own.is_costly = true;
            own.contracts |= iterations() > shallow && Roles::in_graph(function, id).is_contraction(function);
        }
        Op::Scan | Op::ScatterAdd | Op::Contiguous => (own.level, own.is_costly) = (own.level + 1, true),
        _ => {}
    }
    own
}

/// Whether a read's last subscript chooses between two indices, as that of a symmetric matrix's half does. It then goes a
/// lane at a time along both.
fn is_crossed(graph: &Graph, read: &Node) -> bool {
    let last = &graph[read.sources[read.sources.len() - 1]];
    let [.., a, b] = last.sources[..] else { return false };
    matches!(last.op, Op::Alu(Alu::Min | Alu::Max | Alu::Select))
        && [a, b].iter().all(|&side| !graph.free(side).is_empty())
        && graph.free(a) != graph.free(b)
}

/// Whether a node is in memory however it is read.
fn is_stored(node: &Node) -> bool {
    matches!(node.op, Op::Scan | Op::ScatterAdd | Op::Contiguous)
}

/// Whether each element of `source` serves many of `reader`.
fn is_broadcast(graph: &Graph, source: NodeId, reader: NodeId) -> bool {
    let axes = |id: NodeId| graph.free(id).len() + graph[id].shape.len();
    match graph[reader].op {
        Op::Move(Movement::Expand) => true,
        Op::Alu(_) | Op::Tensor | Op::Check(_) => axes(source) < axes(reader),
        _ => false,
    }
}

/// The value of a `&mut` parameter that a written place is a part of.
pub(super) fn version_under(graph: &Graph, mut place: NodeId) -> NodeId {
    while let Op::Move(_) = graph[place].op {
        place = graph[place].sources[0];
    }
    place
}
