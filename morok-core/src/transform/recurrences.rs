//! A scan or a reduction that reads a scan's results in the order that they are made runs that scan too, which then need
//! not be stored.

use std::collections::HashMap;

use super::{Rewriter, Rule};
use crate::graph::{Graph, Movement, Node, NodeId, Op};
use crate::scalar::{Elem, Reducer, Scalar};

/// The most work in a step of a scan that is run again, and in what becomes scalar because it joins one with few rows.
const MOST_REPEATED: u32 = 32;
const MOST_SCALAR: u32 = 12;
/// The most nodes between the reader and its scans.
const MOST_NODES: usize = 64;

pub(super) const IN_SCAN: Rule = rule!("scan-of-scans": Op::Scan => |rewriter, node| in_scan(rewriter, node));

pub(super) const IN_FOLD: Rule = rule!("reduction-of-scans": Op::Reduce(reducer @ (Reducer::Sum | Reducer::Max | Reducer::Min)) =>
    |rewriter, node| node.sources[1..].iter().find_map(|&index| in_fold(rewriter, reducer, node, index)));

fn in_scan(rewriter: &mut Rewriter<'_>, node: &Node) -> Option<NodeId> {
    let (indices, values) = node.sources.split_at(node.shape.len());
    let ((&index, rows), (carries, steps)) = (indices.split_last()?, values.split_at(values.len() / 2));
    let mut joiner = Joiner::new(rewriter, index, rows, carries)?;
    let steps: Vec<NodeId> = steps.iter().map(|&step| joiner.scalar(step)).collect();
    let (carries, later) = joiner.finish()?;
    Some(rewriter.node(Op::Scan, node.elem, node.shape.clone(), [indices, &carries, &steps, &later].concat()))
}

fn in_fold(rewriter: &mut Rewriter<'_>, reducer: Reducer, node: &Node, index: NodeId) -> Option<NodeId> {
    // A sum of `f32` stays accurate in an `f64`.
    let (elem, first) = match (reducer, node.elem) {
        (Reducer::Sum, Elem::F64) => return None,
        (Reducer::Sum, Elem::F32) => (Elem::F64, Scalar::zero(Elem::F64)),
        (Reducer::Sum, elem) => (elem, Scalar::zero(elem)),
        (Reducer::Max, elem) => (elem, Scalar::lowest(elem)),
        (_, elem) => (elem, Scalar::highest(elem)),
    };
    let (term, first) = (node.sources[0], rewriter.constant(first));
    let rows = Vec::from_iter(rewriter.graph().free(term).iter().copied().filter(|&other| other != index));
    let total = rewriter.carries(index, &[first])[0];
    let mut joiner = Joiner { is_serial: false, ..Joiner::new(rewriter, index, &rows, &[total])? };
    let term = joiner.scalar(term);
    let (carries, later) = joiner.finish()?;
    let term = rewriter.cast(term, elem);
    let step = rewriter.alu(reducer.alu(elem), &[total, term]);
    let total = rewriter.fold(index, None, &carries, &[&[step], &later[..]].concat())[0];
    let total = rewriter.cast(total, node.elem);
    let others = Vec::from_iter(node.sources[1..].iter().copied().filter(|&other| other != index));
    Some(rewriter.reduce(reducer, total, &others))
}

/// Puts the steps of scans in place of their results, in a loop over one index.
struct Joiner<'a, 'b> {
    rewriter: &'a mut Rewriter<'b>,
    index: NodeId,
    /// How often the loop runs.
    rows: f64,
    /// Whether its steps wait for each other as it is.
    is_serial: bool,
    /// Its carries, and the steps of those that it has gained.
    carries: Vec<NodeId>,
    steps: Vec<NodeId>,
    /// The results of each scan that has joined, by its subscripts.
    joined: HashMap<(NodeId, Vec<NodeId>), Vec<NodeId>>,
    /// The work on whole arrays that has moved into the loop, and the nodes that were looked at for that.
    work: u32,
    seen: usize,
}

fn work(graph: &Graph, id: NodeId) -> u32 {
    match graph[id].op {
        Op::Alu(alu) => alu.cost(),
        Op::Reduce(_) | Op::Fold | Op::Scan | Op::ScatterAdd => MOST_REPEATED + 1,
        _ => 0,
    }
}

impl<'a, 'b> Joiner<'a, 'b> {
    fn new(
        rewriter: &'a mut Rewriter<'b>,
        index: NodeId,
        rows: &[NodeId],
        carries: &[NodeId],
    ) -> Option<Self> {
        rows.iter()
            .chain([&index])
            .all(|&index| rewriter.graph().size_of_index(index).is_some())
            .then_some(())?;
        let (rows, carries) = (rewriter.function.likely_count(rows), carries.to_vec());
        Some(Self {
            rewriter,
            index,
            rows,
            is_serial: true,
            carries,
            steps: Vec::new(),
            joined: HashMap::new(),
            work: 0,
            seen: 0,
        })
    }

    /// All the carries, and the steps of the new ones, if some scan has joined and that pays.
    fn finish(self) -> Option<(Vec<NodeId>, Vec<NodeId>)> {
        let has_lanes = self.rows >= f64::from(self.rewriter.target.machine.short_loop);
        // A scan that is stored anyway is better read back in vectors than run again without.
        let is_stored = self.joined.keys().any(|key| self.rewriter.is_kept(key.0));
        (!self.steps.is_empty() && (has_lanes || self.work <= MOST_SCALAR && (self.is_serial || !is_stored)))
            .then_some((self.carries, self.steps))
    }

    /// A scalar in the loop, made of steps where it can be.
    fn scalar(&mut self, root: NodeId) -> NodeId {
        let graph = self.rewriter.graph();
        let is_plain =
            |id: NodeId| graph.uses(id, &[self.index]) && matches!(graph[id].op, Op::Alu(_) | Op::Cast);
        let mut new = HashMap::new();
        for id in graph.cone(root, is_plain) {
            let Node { op, elem, shape, sources } = self.rewriter[id].clone();
            let value = match op {
                Op::At { .. } if self.rewriter.as_truth(sources[1]) == Some(true) => {
                    self.element(sources[0], &sources[2..])
                }
                Op::Alu(_) | Op::Cast if sources.iter().any(|source| new.contains_key(source)) => {
                    self.work += work(self.rewriter.graph(), id);
                    let sources = sources.iter().map(|source| *new.get(source).unwrap_or(source)).collect();
                    Some(self.rewriter.node(op, elem, shape, sources))
                }
                _ => None,
            };
            new.extend(value.map(|value| (id, value)));
        }
        *new.get(&root).unwrap_or(&root)
    }

    /// An element of a tensor, if some of it can be made of steps.
    fn element(&mut self, tensor: NodeId, subscripts: &[NodeId]) -> Option<NodeId> {
        self.seen += 1;
        (self.seen <= MOST_NODES && subscripts.contains(&self.index)).then_some(())?;
        let Node { op, elem, sources, .. } = self.rewriter[tensor].clone();
        match op {
            Op::Pick(slot) => Some(self.join(sources[0], subscripts)?[slot]),
            Op::Move(Movement::Permute(axes)) => {
                let mut permuted = subscripts.to_vec();
                axes.iter().zip(subscripts).for_each(|(&axis, &subscript)| permuted[axis] = subscript);
                self.element(sources[0], &permuted)
            }
            Op::Tensor if self.rewriter.is_alone(tensor) && self.rewriter.graph().free(tensor).is_empty() => {
                let body = self
                    .rewriter
                    .substitute(sources[0], sources[1..].iter().copied().zip(subscripts.iter().copied()));
                Some(self.scalar(body)).filter(|&new| new != body)
            }
            Op::Alu(_) | Op::Cast => {
                let own = |&source: &NodeId| {
                    (!self.rewriter[source].shape.is_empty()).then(|| self.element(source, subscripts))?
                };
                let elements: Vec<Option<NodeId>> = sources.iter().map(own).collect();
                elements.iter().any(Option::is_some).then_some(())?;
                self.work += work(self.rewriter.graph(), tensor);
                let operand = |(&source, element): (&NodeId, Option<NodeId>)| match element {
                    None if self.rewriter[source].shape.is_empty() => source,
                    _ => element.unwrap_or_else(|| self.rewriter.at(source, subscripts)),
                };
                let operands = sources.iter().zip(elements).map(operand).collect();
                Some(self.rewriter.node(op, elem, Vec::new(), operands))
            }
            _ => None,
        }
    }

    /// The results of a scan at some subscripts, of which the last is the loop's index.
    fn join(&mut self, scan: NodeId, subscripts: &[NodeId]) -> Option<Vec<NodeId>> {
        if let Some(steps) = self.joined.get(&(scan, subscripts.to_vec())) {
            return Some(steps.clone());
        }
        let (graph, node) = (self.rewriter.graph(), self.rewriter[scan].clone());
        let (indices, values) = node.sources.split_at(node.shape.len());
        let ((&last, rows), (carries, steps)) = (subscripts.split_last()?, values.split_at(values.len() / 2));
        let is_row = |(&row, &own): (&NodeId, &NodeId)| {
            row != self.index
                && graph.size_of_index(row).is_some_and(|size| Some(size) == graph.size_of_index(own))
        };
        let is_in_step = node.op == Op::Scan
            && graph.free(scan).is_empty()
            && last == self.index
            && graph.size_of_index(last) == graph.size_of_index(indices[rows.len()])
            && rows.iter().zip(indices).all(is_row)
            && self.rows <= self.rewriter.function.likely_count(&indices[..rows.len()]);
        let mut nodes =
            Vec::from_iter(steps.iter().flat_map(|&step| graph.cone(step, |id| !graph.free(id).is_empty())));
        nodes.retain(|&id| !graph.free(id).is_empty());
        nodes.sort_unstable();
        nodes.dedup();
        (is_in_step && nodes.iter().map(|&id| work(graph, id)).sum::<u32>() <= MOST_REPEATED).then_some(())?;

        let mut pairs = Vec::from_iter(indices.iter().copied().zip(subscripts.iter().copied()));
        for &carry in carries {
            let init = self.rewriter[carry].sources[1];
            let init = self.rewriter.substitute(init, pairs[..rows.len()].to_vec());
            let (op, elem) = (Op::Carry(self.carries.len()), self.rewriter[carry].elem);
            let own = self.rewriter.node(op, elem, Vec::new(), vec![last, init]);
            pairs.push((carry, own));
            self.carries.push(own);
        }
        let steps: Vec<NodeId> =
            steps.iter().map(|&step| self.rewriter.substitute(step, pairs.clone())).collect();
        self.steps.extend(&steps);
        self.joined.insert((scan, subscripts.to_vec()), steps.clone());
        Some(steps)
    }
}
