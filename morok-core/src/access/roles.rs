//! The part that each loop round a reduction plays in it. That follows from which operands vary with the loop, never
//! from the name of an operation, so products, convolutions and distances are all contractions.

use crate::graph::{self, Function, NodeId};
use crate::ir::{Id, Ir, Op, OpSet};

/// Reuse along an axis that is no longer than this does not make a reduction a contraction.
const LITTLE_REUSE: f64 = 3.5;

/// The loops round a reduction, in sets. They may be the indices of a graph or the ranges of a kernel.
pub struct Roles<T> {
    /// Each set of loops that the same operands vary with, after a flag for each operand. They are in the order of their
    /// last loops.
    sets: Vec<(Vec<bool>, Vec<T>)>,
}

impl<T: Copy + PartialEq> Roles<T> {
    /// Sorts some loops by the operands that vary with them.
    pub fn new<O: Copy>(loops: &[T], operands: &[O], varies: impl Fn(O, T) -> bool) -> Self {
        let mut sets: Vec<(Vec<bool>, Vec<T>)> = Vec::new();
        for &range in loops {
            let users: Vec<bool> = operands.iter().map(|&operand| varies(operand, range)).collect();
            let known = sets.iter().position(|set| set.0 == users);
            let mut set = known.map_or((users, Vec::new()), |at| sets.remove(at));
            set.1.push(range);
            sets.push(set);
        }
        Self { sets }
    }

    /// Each way to see it as a contraction: two sets, such that the operands of each are reused along the other. Its
    /// other loops are then a batch.
    pub fn sides(&self) -> impl Iterator<Item = [&[T]; 2]> {
        let pairs = (0..self.sets.len()).flat_map(|columns| (0..columns).map(move |rows| [rows, columns]));
        let are_sides = |[a, b]: &[&(Vec<bool>, Vec<T>); 2]| {
            a.0.contains(&true) && b.0.contains(&true) && a.0.iter().zip(&b.0).all(|(a, b)| !(a & b))
        };
        pairs
            .map(|pair| pair.map(|at| &self.sets[at]))
            .filter(are_sides)
            .map(|pair| pair.map(|set| &set.1[..]))
    }

    /// The sides whose shorter is longest, if that is longer than `short`.
    pub fn widest(&self, short: f64, length: impl Fn(T) -> f64) -> Option<[&[T]; 2]> {
        let length = |side: &[T]| side.iter().map(|&range| length(range)).product::<f64>();
        let shorter = |sides: &[&[T]; 2]| length(sides[0]).min(length(sides[1]));
        self.sides().max_by(|a, b| shorter(a).total_cmp(&shorter(b))).filter(|sides| shorter(sides) > short)
    }

    /// The loops that can be the rows of a contraction which has this one among its columns.
    pub fn opposite(&self, column: T) -> impl Iterator<Item = T> {
        let other = move |[a, b]: [&[T]; 2]| match (a.contains(&column), b.contains(&column)) {
            (true, _) => b.to_vec(),
            (_, true) => a.to_vec(),
            _ => Vec::new(),
        };
        self.sides().flat_map(other)
    }

    /// The loops that play the same part as this one, itself included.
    pub fn alike(&self, range: T) -> &[T] {
        self.sets.iter().find(|set| set.1.contains(&range)).map_or(&[], |set| &set.1)
    }

    /// The loops along which all the operands are reused.
    pub fn reuse(&self) -> &[T] {
        self.sets.iter().find(|set| !set.0.contains(&true)).map_or(&[], |set| &set.1)
    }
}

impl Roles<Id> {
    /// The roles of some loops round a reduction. Its operands are the reads that vary with its terms.
    pub fn of(ir: &Ir, reduce: Id, loops: &[Id]) -> Self {
        let is_term = |id: Id| ir.closed(reduce).iter().any(|&range| ir.varies(id, range));
        let mut reads = ir.walk(reduce, |id| {
            ir.reaches(id, OpSet::MEMORY) && !(id != reduce && ir.varies_within(id, reduce))
        });
        reads.retain(|&id| ir[id].op == Op::Index && ir.is_read(id) && is_term(id));
        Self::new(loops, &reads, |read, range| ir.varies(read, range))
    }
}

impl Roles<NodeId> {
    /// The roles of the indices round a reduction or a fold of a graph.
    pub fn in_graph(function: &Function, reduce: NodeId) -> Self {
        let (graph, bound) = (&function.graph, function.graph[reduce].binds());
        let is_term = |id: NodeId| graph.uses(id, &bound);
        let is_read = |id: NodeId| matches!(graph[id].op, graph::Op::At { .. });
        let is_leaf =
            |id: NodeId| is_read(id) || matches!(graph[id].op, graph::Op::Index(_) | graph::Op::Carry(_));
        let mut operands = graph.cone(graph[reduce].sources[0], |id| is_term(id) && !is_leaf(id));
        operands.retain(|&id| is_read(id) && is_term(id));
        Self::new(graph.free(reduce), &operands, |operand, index| graph.free(operand).contains(&index))
    }

    /// Whether there are two operands, each of which is reused along an axis of the other.
    pub fn is_contraction(&self, function: &Function) -> bool {
        self.widest(LITTLE_REUSE, |index| function.likely_extent(index)).is_some()
    }
}
