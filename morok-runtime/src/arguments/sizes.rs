//! Which of a function's sizes have classes of their own, and how much work they make.

use std::collections::BTreeMap;

use morok_core::graph::{Atom, Composite, Function, NodeId, Op, Size, TYPICAL_DATA};
use morok_core::scalar::Alu;

/// Taking no more than this from a size leaves about its magnitude.
const HALO: i64 = 4;

/// The sizes whose magnitudes do not follow from those of the variables that are sizes, as that of `N - k` does not.
pub(crate) fn formulas(function: &Function) -> Vec<Size> {
    let variables = function.size_variables();
    let is_doubtful = |(atoms, coefficient): &(Vec<Atom>, i64)| {
        let is_plain = |atom: &Atom| match atom {
            Atom::Var(var) => variables.contains(var),
            Atom::Div(_, divisor) => divisor.as_constant().is_some(),
            Atom::Rem(..) | Atom::Min(..) => false,
        };
        *coefficient < if atoms.is_empty() { -HALO } else { 0 } || !atoms.iter().all(is_plain)
    };
    function
        .extents()
        .into_iter()
        .filter(|size| size.as_constant().is_none() && size.terms().iter().any(is_doubtful))
        .collect()
}

/// The loops of a function: products of sizes that are not constants, each with its number of elements and of
/// operations for each unit of that product.
pub(crate) struct Work(Vec<(Vec<Size>, [f64; 2])>);

impl Work {
    pub(crate) fn new(function: &Function) -> Self {
        let (graph, mut terms) = (&function.graph, BTreeMap::<Vec<Size>, [f64; 2]>::new());
        let mut count = |id: NodeId, shape: &[Size], cost: f64| {
            let (mut sizes, mut elements) = (shape.to_vec(), 1.0);
            for &index in graph.free(id).iter().filter(|&&free| matches!(graph[free].op, Op::Index(_))) {
                sizes.push(
                    function.extent(graph[index].sources[0]).unwrap_or(Size::constant(TYPICAL_DATA as i64)),
                );
            }
            sizes.retain(|size| {
                size.as_constant().inspect(|&length| elements *= length.max(0) as f64).is_none()
            });
            sizes.sort();
            let [most, operations] = terms.entry(sizes).or_default();
            (*most, *operations) = (most.max(elements), *operations + cost * elements);
        };
        for (node, id) in graph.nodes().iter().zip((0..).map(NodeId)) {
            match node.op {
                Op::Alu(alu) => count(id, &node.shape, alu.cost().into()),
                Op::At { .. } | Op::Cast | Op::Contiguous => count(id, &node.shape, 1.0),
                Op::Composite(Composite::Contract(ref contraction)) => count(id, &contraction.sizes, 3.0),
                Op::Composite(Composite::Softmax(_) | Composite::LogSoftmax(_)) => {
                    count(id, &node.shape, f64::from(Alu::Exp.cost() + Alu::Div.cost()));
                }
                Op::Composite(_) | Op::Write => count(id, &graph[node.sources[0]].shape, 1.0),
                _ => {}
            }
        }
        function.outputs.iter().for_each(|output| count(output.node, &graph[output.node].shape, 1.0));
        Self(terms.into_iter().collect())
    }

    /// Each loop's elements and operations in a call.
    #[inline]
    fn loops(&self, vars: &[u64]) -> impl Iterator<Item = [f64; 2]> {
        let value = |size: &Size| size.evaluate(vars).unwrap_or(0).max(0) as f64;
        self.0
            .iter()
            .map(move |(sizes, each)| each.map(|each| sizes.iter().map(value).fold(each, |a, b| a * b)))
    }

    /// The operations of a call, roughly.
    #[cfg(feature = "jit")]
    pub(crate) fn operations(&self, vars: &[u64]) -> f64 {
        self.loops(vars).map(|[_, operations]| operations).sum()
    }

    /// Whether any loop of a call has more elements than this.
    #[inline]
    pub(crate) fn exceeds(&self, vars: &[u64], most: f64) -> bool {
        self.loops(vars).any(|[elements, _]| elements > most)
    }

    /// Drops the loops that never have more elements than another has, unless that is empty.
    pub(crate) fn largest(mut self) -> Self {
        let all = self.0.clone();
        let count = |sizes: &[Size], size: &Size| sizes.iter().filter(|&other| other == size).count();
        self.0.retain(|(sizes, each)| {
            !all.iter().any(|(other, theirs)| {
                other.len() > sizes.len()
                    && theirs[0] >= each[0]
                    && sizes.iter().all(|size| count(other, size) >= count(sizes, size))
            })
        });
        self
    }
}
