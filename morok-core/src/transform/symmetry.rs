//! A reduction that is the same with two of its indices exchanged, such as `a.matmul(a.t())`, is computed for half of them.

use std::collections::HashMap;

use super::{Rewriter, Rule};
use crate::graph::{Graph, Node, NodeId, Op};
use crate::scalar::{Alu, Reducer};

/// The most rows for each term. The half is stored, and so is then not much larger than the operand.
const MOST_ROWS_A_TERM: f64 = 6.0;
/// The most nodes of a term that are compared.
const MOST_NODES: usize = 64;

pub(super) const HALF: Rule = rule!("symmetric-half": Op::Reduce(reducer @ (Reducer::Sum | Reducer::Max | Reducer::Min)) =>
    |rewriter, node| half(rewriter, reducer, node));

fn half(rewriter: &mut Rewriter<'_>, reducer: Reducer, node: &Node) -> Option<NodeId> {
    let ((&term, indices), graph, function) =
        (node.sources.split_first()?, rewriter.graph(), &rewriter.function);
    let free: Vec<NodeId> =
        graph.free(term).iter().copied().filter(|index| !indices.contains(index)).collect();
    let [.., row, column] = free[..] else { return None };
    let (rows, terms, least) = (
        function.likely_extent(row),
        function.likely_count(indices),
        4.0 * f64::from(rewriter.target.machine.short_loop),
    );
    let mut cone = graph.cone(term, |id| graph.uses(id, &[row, column]));
    cone.retain(|&id| graph.uses(id, &[row, column]));
    // A choice between the two indices has a half of its own.
    let is_choice = |(graph, id): (&Graph, NodeId)| {
        graph[id].op == Op::Alu(Alu::Select)
            && matches!(graph[graph[id].sources[0]].op, Op::Alu(Alu::Lt | Alu::Le))
            && graph[graph[id].sources[0]].sources.iter().all(|&side| matches!(graph[side].op, Op::Index(_)))
    };
    let pays = rows >= least
        && terms >= least.max(function.most(&graph.size_of_index(row)?) / MOST_ROWS_A_TERM)
        && !rewriter.sole_users().any(is_choice);
    let is_square = graph.size_of_index(row)? == graph.size_of_index(column)?
        && indices.iter().all(|&index| graph.size_of_index(index).is_some());
    let is_plain = cone.len() <= MOST_NODES && cone.iter().all(|&id| !matches!(graph[id].op, Op::Check(_)));
    let mut mirror = Mirror { rewriter, indices: [row, column], known: HashMap::new() };
    (pays && is_square && is_plain && mirror.is_image(term, term)).then_some(())?;

    let all = [&free[..], indices].concat();
    let twins = rewriter.twins(&all)?;
    let (term, (places, steps)) =
        (rewriter.substitute(term, all.into_iter().zip(twins.iter().copied())), twins.split_at(free.len()));
    let (total, zero) = (rewriter.reduce(reducer, term, steps), rewriter.number(node.elem, 0.0));
    let is_lower = rewriter.alu(Alu::Le, &[places[free.len() - 1], places[free.len() - 2]]);
    let element = rewriter.alu(Alu::Select, &[is_lower, total, zero]);
    let lower = rewriter.tensor(element, places);
    let lower = rewriter.contiguous(lower);
    let exchanged = [&free[..free.len() - 2], &[column, row]].concat();
    let choice =
        [rewriter.alu(Alu::Le, &[column, row]), rewriter.at(lower, &free), rewriter.at(lower, &exchanged)];
    Some(rewriter.alu(Alu::Select, &choice))
}

/// Compares nodes with the images of others, in which two indices have changed places.
struct Mirror<'a> {
    rewriter: &'a Rewriter<'a>,
    indices: [NodeId; 2],
    known: HashMap<(NodeId, NodeId), bool>,
}

impl Mirror<'_> {
    fn are_images(&mut self, a: &[NodeId], b: &[NodeId]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| self.is_image(a, b))
    }

    fn is_image(&mut self, a: NodeId, b: NodeId) -> bool {
        let (graph, [row, column]) = (self.rewriter.graph(), self.indices);
        if !graph.uses(a, &self.indices) || !graph.uses(b, &self.indices) {
            return a == b;
        } else if let Some(&known) = self.known.get(&(a, b)) {
            return known;
        }
        let (own, other) = (&graph[a], &graph[b]);
        let reversed = |node: &Node| node.sources.iter().rev().copied().collect::<Vec<_>>();
        let is_image = match (&own.op, self.rewriter.as_read(a).zip(self.rewriter.as_read(b))) {
            (_, Some((a, b))) => self.are_images(&[a.0, a.1], &[b.0, b.1]) && self.are_images(&a.2, &b.2),
            (Op::Index(_), _) => [a, b] == [row, column] || [b, a] == [row, column],
            _ if (&own.op, own.elem, &own.shape) != (&other.op, other.elem, &other.shape) => false,
            _ if self.are_images(&own.sources, &other.sources) => true,
            (Op::Alu(Alu::Add | Alu::Mul | Alu::And | Alu::Or | Alu::Xor | Alu::Eq | Alu::Ne), _)
                if self.are_images(&own.sources, &reversed(other)) =>
            {
                true
            }
            (Op::Alu(Alu::Min | Alu::Max), _) if own.elem.is_int() => {
                self.are_images(&own.sources, &reversed(other))
            }
            // The magnitude and the square of a difference do not mind its sign.
            (Op::Alu(Alu::Abs | Alu::Mul), _) => {
                let difference = |node: &Node| {
                    let inner = &graph[node.sources[0]];
                    let is_even = node.sources.iter().all(|&source| source == node.sources[0])
                        && (node.op == Op::Alu(Alu::Mul) || node.elem.is_float() || node.elem.is_signed());
                    (is_even && inner.op == Op::Alu(Alu::Sub)).then_some(inner)
                };
                difference(own)
                    .zip(difference(other))
                    .is_some_and(|(a, b)| self.are_images(&a.sources, &reversed(b)))
            }
            _ => false,
        };
        self.known.insert((a, b), is_image);
        is_image
    }
}
