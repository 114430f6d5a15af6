//! Which calls of a function go to the JIT.

use std::collections::BTreeMap;

use morok_core::graph::{Function, NodeId, Op, Size, VarKind};
use morok_core::ir::evaluate::TYPICAL_DATA;

use crate::arguments::Operand;
use crate::arguments::variants::size_variables;

/// Build-time code copies a strided operand with fewer elements sooner than anything could be compiled.
const STRIDED_ELEMENTS: usize = 1024;

/// From this many operations on, a call is too slow for Rust that has not been optimised.
const LARGE_WORK: f64 = 100_000.0;

/// Whether an optimised build gives the JIT every call of a function, rather than only some strided ones.
pub fn prefers_jit(function: &Function) -> bool {
    let is_from_the_call = |&var: &usize| function.vars[var].kind != VarKind::ConstSize;
    !function.options.aot && size_variables(function).iter().any(is_from_the_call)
}

pub(super) enum Route {
    Every,
    /// The calls with a large strided operand, and those with much work if that is given.
    Some(Option<Work>),
}

impl Route {
    /// `None` if no call does.
    pub(super) fn new(function: &Function, is_optimised: bool) -> Option<Self> {
        match function.options.aot {
            true => None,
            false if prefers_jit(function) => Some(Self::Every),
            false => Some(Self::Some((!is_optimised).then(|| Work::new(function)))),
        }
    }

    /// Whether a call that has passed its checks does.
    #[inline]
    pub(super) fn takes(&self, operands: &[Operand<'_>], vars: &[u64]) -> bool {
        let Self::Some(work) = self else { return true };
        let is_large = |operand: &Operand<'_>| {
            operand.layout().is_some_and(|layout| layout.shape.count() >= STRIDED_ELEMENTS)
        };
        operands.iter().any(is_large) || work.as_ref().is_some_and(|work| work.estimate(vars) >= LARGE_WORK)
    }
}

/// The operations of a call, roughly: a sum of products of sizes, each with a factor.
pub(super) struct Work(BTreeMap<Vec<Size>, f64>);

impl Work {
    fn new(function: &Function) -> Self {
        let (graph, mut terms) = (&function.graph, BTreeMap::new());
        let mut count = |id: NodeId, mut cost: f64| {
            let mut sizes = graph[id].shape.clone();
            for &index in graph.free(id).iter().filter(|&&free| matches!(graph[free].op, Op::Index(_))) {
                match &graph[graph[index].sources[0]].op {
                    Op::Size(extent) => sizes.push(extent.clone()),
                    &Op::Var(var) => sizes.push(Size::var(var)),
                    Op::Const(extent) => cost *= extent.as_float().max(0.0),
                    _ => cost *= TYPICAL_DATA,
                }
            }
            sizes.sort();
            *terms.entry(sizes).or_default() += cost;
        };
        for (node, id) in graph.nodes().iter().zip((0..).map(NodeId)) {
            match node.op {
                Op::Alu(alu) => count(id, alu.cost().into()),
                Op::At { .. } | Op::Cast | Op::Contiguous => count(id, 1.0),
                Op::Write => count(node.sources[0], 1.0),
                _ => {}
            }
        }
        function.outputs.iter().for_each(|output| count(output.node, 1.0));
        Self(terms)
    }

    fn estimate(&self, vars: &[u64]) -> f64 {
        let value = |size: &Size| size.evaluate(vars).unwrap_or(0).max(0) as f64;
        self.0.iter().map(|(sizes, factor)| factor * sizes.iter().map(value).product::<f64>()).sum()
    }
}
