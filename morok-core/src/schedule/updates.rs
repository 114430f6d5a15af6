//! Adds a scatter straight into a parameter, if it has fewer terms than that has places.

use super::scatter::{Share, Update};
use super::{Scheduler, Site};
use crate::graph::{NodeId, Op as GraphOp};
use crate::ir::reduction::Slot;
use crate::ir::{AxisKind, DType, Id};
use crate::scalar::{Alu, Elem, Reducer};

impl Scheduler<'_> {
    /// If a write adds a sparse scatter to its whole parameter or subtracts one: the operation, the scatter, and its terms in
    /// the parameter's type.
    fn sparse_update(&self, write: NodeId) -> Option<(Alu, NodeId, NodeId)> {
        let (graph, function) = (self.graph, self.function);
        let [whole, value] = graph[write].sources[..] else { return None };
        let (alu, added) = match (&graph[value].op, &graph[value].sources[..]) {
            (&GraphOp::Alu(alu @ (Alu::Add | Alu::Sub)), &[a, b]) if a == whole => (alu, b),
            (GraphOp::Alu(Alu::Add), &[a, b]) if b == whole => (Alu::Add, a),
            _ => return None,
        };
        let uncast = |id: NodeId| if graph[id].op == GraphOp::Cast { graph[id].sources[0] } else { id };
        let scatter = Some(uncast(added)).filter(|&id| graph[id].op == GraphOp::ScatterAdd)?;
        let term = graph[scatter].sources[0];
        let term = if scatter == added { term } else { uncast(term) };
        let applies = self.machine.many_terms.is_some()
            && matches!(graph[whole].op, GraphOp::Param(_) | GraphOp::Write)
            && graph[term].elem == graph[whole].elem
            && (scatter == added || graph[term].elem == Elem::F32)
            && [value, added, scatter].iter().all(|&id| self.facts(id).users == 1)
            && !self.facts(scatter).inputs.meets(&self.facts(whole).inputs)
            && function.likely_count(&graph[scatter].binds()) < function.likely_elements(whole);
        applies.then_some((alu, scatter, term))
    }

    /// Gives such a write its kernel.
    pub(super) fn update_in_place(&mut self, write: NodeId) -> Option<usize> {
        let (alu, scatter, value) = self.sparse_update(write)?;
        let (site, _) = self.draft(Self::time(write), &[]);
        self.drafts[site.kernel].has_loops = true;
        let checked = self.graph[scatter].sources[1];
        let is_check =
            |&id: &NodeId| matches!(self.graph[id].op, GraphOp::Check(_)).then(|| self.graph[id].sources[0]);
        let gate = std::iter::successors(Some(checked), is_check).last()?;
        let passed = if gate == checked { site.gate } else { self.check_first(scatter, &site) };
        let (place, update) = (self.parameter(write), Some(Update { alu, value, gate, passed }));
        if !self.share_scatter(scatter, &site, place, update) {
            let effect = self.scatter(scatter, &site, place, &Share { update, ..Share::default() });
            self.drafts[site.kernel].effects.push(effect);
        }
        Some(site.kernel)
    }

    /// Has a kernel check the subscripts of a scatter, so that nothing needs to be undone. Gives a `bool` that then holds.
    fn check_first(&mut self, scatter: NodeId, site: &Site) -> Id {
        let (gate, (first, _)) = (self.graph[scatter].sources[1], self.draft(Self::time(scatter), &[]));
        self.drafts[first.kernel].has_loops = true;
        let (inner, ranges) = self.open(self.graph.free(gate), &first, |_| AxisKind::Reduce);
        let term = self.read(gate, &inner, &[]);
        let term = self.ir.or(term, first.gate);
        let all = self.ir.reduce(&[Slot::Value(Reducer::Min)], &[term], &ranges);
        let (place, all) = (self.temporary(Elem::Bool, &[]), self.ir.results(all)[0]);
        self.add_store(first.kernel, place, all);
        self.note(first.kernel, "checks the subscripts of a scatter, before any place is changed".into());
        self.index(DType::BOOL, place, &[], site.gate)
    }
}
