//! Turns a tensor graph into loop nests, and decides what is stored.
//!
//! The graph is walked from its results back to its inputs. Lowering a node leaves a `PENDING` node for each
//! element of a source that it reads, so by the time the walk reaches a node, every read of it is known, with
//! its indices and the loops round it. The node is then computed in place at each read, kept in a row of
//! scratch inside the loops that all reads share, or given a kernel of its own.

mod blocks;
mod concat;
mod copies;
mod cut;
mod facts;
mod folds;
mod idle;
mod kernels;
mod layout;
mod loops;
mod lower;
mod masks;
mod overlap;
mod placement;
mod reductions;
mod rows;
mod scatter;
mod temporaries;
mod tiles;
mod updates;
mod walks;
mod writes;

use std::collections::BTreeMap;

use crate::graph::{Function, Graph, NodeId, Op as GraphOp, Size};
use crate::ir::{DType, Id, IdMap, Ir, Op, OpSet, Scopes, evaluate};
use crate::rewrite::{Direction, rewrite_with};
use crate::scalar::Elem;
use crate::target::Machine;

pub(crate) use cut::Chunks;
use facts::Facts;
pub use idle::needs;
use kernels::Draft;
pub(crate) use layout::dense_index;
pub(crate) use masks::{Hidden, Span};
pub use placement::SHORT_AXIS;
use reductions::ReduceGroup;
pub(crate) use temporaries::Temporaries;
pub use temporaries::share as share_temporaries;

/// The kernels of a function in the order that they run, before any stage.
#[derive(Clone, Debug)]
pub struct Schedule {
    /// The kernels.
    pub kernels: Vec<Nest>,
    /// The shape of each tensor parameter and output.
    pub operands: Vec<Vec<Id>>,
    /// The buffers that follow the outputs.
    pub temporaries: Vec<Temporary>,
}

/// One kernel.
#[derive(Clone, Debug)]
pub struct Nest {
    /// The root of its graph.
    pub sink: Id,
    /// The kernel that puts back what this one overwrites, if the call can fail afterwards.
    pub undo: Option<Id>,
    /// Why it exists, and what was fused into it.
    pub notes: Vec<String>,
}

/// A buffer that lives for one call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Temporary {
    /// The element type.
    pub elem: Elem,
    /// The shape.
    pub shape: Vec<Id>,
}

impl Temporary {
    /// Its size for these variables, or `usize::MAX` if that is too large to count.
    pub fn bytes(&self, ir: &Ir, vars: &[u64]) -> usize {
        self.shape.iter().fold(self.elem.bytes(), |bytes, &extent| {
            bytes.saturating_mul(evaluate::size(ir, extent, vars) as usize)
        })
    }
}

/// Schedules a function.
pub fn schedule(ir: &mut Ir, function: &Function, machine: &Machine) -> Schedule {
    // Axis 0 is for the loops that the source has no word for.
    ir.labels = vec![String::new()];
    let mut scheduler = Scheduler::new(ir, function, machine);
    scheduler.find_views();
    scheduler.claim_outputs();
    for id in (0..function.graph.nodes().len() as u32).rev().map(NodeId) {
        match function.graph[id].op {
            GraphOp::Write => scheduler.write(id),
            _ => scheduler.place(id),
        }
    }
    scheduler.finish()
}

/// A read of one element of a node, by a kernel.
#[derive(Clone, Copy, Debug)]
struct Read {
    /// Its sources are the values of the node's free variables, then its indices, then the gate.
    pending: Id,
    kernel: usize,
}

/// Where a node is being lowered.
#[derive(Clone, Debug)]
struct Site {
    kernel: usize,
    /// The value of each index and carry in scope. Later entries shadow earlier ones.
    bound: Vec<(NodeId, Id)>,
    /// Where this is false the indices may be out of range, and the value is not wanted.
    gate: Id,
}

struct Scheduler<'a> {
    ir: &'a mut Ir,
    function: &'a Function,
    graph: &'a Graph,
    machine: &'a Machine,
    facts: Vec<Facts>,
    /// For each variable, whether the checks on entry keep it as small as a size.
    bounded: Vec<bool>,
    /// For a chain of movements over an input, the place that stage 1 will index.
    views: Vec<Option<Id>>,
    /// The reads of each node that the walk has not reached.
    reads: Vec<Vec<Read>>,
    /// For each node that is stored in an output, the number of that and the view of it.
    homes: Vec<Option<(usize, Id)>>,
    /// Nodes that must be stored, with the reason.
    pinned: Vec<Option<&'static str>>,
    /// The reductions that are computed in several places, and so must keep the order of their terms.
    in_order: Vec<bool>,
    /// For each scan, the nodes that hold its accumulators, with the number of each.
    accumulators: BTreeMap<NodeId, Vec<(usize, NodeId)>>,
    /// Where each window starts.
    starts: BTreeMap<NodeId, Id>,
    /// What each `PENDING` stands for, or itself until that is known.
    resolved: IdMap<Id>,
    scopes: Scopes,
    /// The extent for each size so far, and what the source calls each extent.
    known_extents: BTreeMap<Size, Id>,
    size_names: BTreeMap<Id, String>,
    /// The ranges whose labels have the name of an index.
    named: IdMap<()>,
    drafts: Vec<Draft>,
    /// Their numbers, by the extents that they loop over.
    by_extents: BTreeMap<Vec<Id>, Vec<usize>>,
    /// The kernel of the first write after the node that the walk has reached.
    next_writer: Option<usize>,
    groups: Vec<ReduceGroup>,
    temporaries: Vec<Temporary>,
}

impl<'a> Scheduler<'a> {
    fn new(ir: &'a mut Ir, function: &'a Function, machine: &'a Machine) -> Self {
        let count = function.graph.nodes().len();
        Self {
            ir,
            function,
            graph: &function.graph,
            machine,
            facts: facts::gather(function, if machine.chain_rows.is_some() { SHORT_AXIS } else { 0.0 }),
            bounded: (0..function.vars.len()).map(|var| function.is_within_a_size(var)).collect(),
            views: vec![None; count],
            reads: vec![Vec::new(); count],
            homes: vec![None; count],
            pinned: vec![None; count],
            in_order: vec![false; count],
            accumulators: BTreeMap::new(),
            starts: BTreeMap::new(),
            resolved: IdMap::default(),
            scopes: Scopes::default(),
            known_extents: BTreeMap::new(),
            size_names: BTreeMap::new(),
            named: IdMap::default(),
            drafts: Vec::new(),
            by_extents: BTreeMap::new(),
            next_writer: None,
            groups: Vec::new(),
            temporaries: Vec::new(),
        }
    }

    fn facts(&self, id: NodeId) -> &Facts {
        &self.facts[id.0 as usize]
    }

    /// Replaces every `PENDING` under a node.
    fn resolve(&mut self, root: Id) -> Id {
        let resolved = &self.resolved;
        rewrite_with(self.ir, root, ("resolve", OpSet::PENDING), Direction::BottomUp, |_, id| {
            resolved.get(id)
        })
    }

    fn finish(mut self) -> Schedule {
        self.close_groups();
        let mut drafts = std::mem::take(&mut self.drafts);
        drafts.sort_by_key(|draft| draft.time);
        let mut kernels = Vec::new();
        for draft in &mut drafts {
            let body = self.ir.group(&draft.effects);
            let body = self.ir.end(body, &draft.ranges);
            let body = self.resolve(body);
            let body = folds::lengths_as_conditions(self.ir, body);
            let body = self.in_tiles(body, draft);
            let sink = self.ir.node(Op::Sink, DType::VOID, &[body]);
            kernels.push(Nest { sink, undo: None, notes: std::mem::take(&mut draft.notes) });
        }
        self.protect_writes(&mut kernels, &mut drafts);
        let kernels = (drafts.into_iter().zip(kernels))
            .flat_map(|(draft, kernel)| draft.before.into_iter().chain([kernel]))
            .collect();
        let first = self.function.first_temporary();
        let operands = self.function.buffer_shapes().map(|shape| self.extents(shape)).collect();
        let mut schedule = Schedule { kernels, operands, temporaries: self.temporaries };
        cut::long_reductions(self.ir, self.machine, &mut schedule, first);
        temporaries::share(self.ir, &mut schedule, first);
        schedule
    }
}
