//! Conditions and loops, and the checks that take them into account.

use std::mem::replace;

use super::Builder;
use crate::graph::{ENDLESS, MAX_SIZE, NodeId, Op, Size, Test};
use crate::scalar::{Alu, Elem, Reducer};

/// Facts come from only this many enclosing conditions and loops, the innermost.
const MAX_CONTEXT: usize = 12;

/// What encloses some code. The default is nothing, as at the start of a function.
#[derive(Default)]
pub struct Surroundings {
    conditions: Vec<(NodeId, NodeId)>,
    loops: Vec<NodeId>,
    sketching: bool,
}

impl Builder {
    /// Goes on in other surroundings, and gives those that it has left.
    pub fn move_to(&mut self, other: Surroundings) -> Surroundings {
        Surroundings {
            conditions: replace(&mut self.conditions, other.conditions),
            loops: replace(&mut self.loops, other.loops),
            sketching: replace(&mut self.sketching, other.sketching),
        }
    }

    /// Starts code that runs only if a `bool` scalar holds.
    pub fn enter_condition(&mut self, condition: NodeId) {
        let outer = self.guard();
        let all = self.and(outer, condition);
        self.conditions.push((condition, all));
    }

    /// Ends the innermost condition.
    pub fn leave_condition(&mut self) {
        self.conditions.pop();
    }

    /// How many conditions enclose the code.
    pub fn open_conditions(&self) -> usize {
        self.conditions.len()
    }

    /// Ends all the conditions but the first few.
    pub fn keep_conditions(&mut self, count: usize) {
        self.conditions.truncate(count);
    }

    /// The conjunction of all the conditions but the first few.
    pub fn guard_after(&mut self, count: usize) -> NodeId {
        self.all(&Vec::from_iter(self.conditions[count..].iter().map(|pair| pair.0)))
    }

    /// A new index for a loop that only its condition ends, and whether the source program gets to that loop.
    pub fn endless_index(&mut self) -> (NodeId, NodeId) {
        (self.axis_index(&Size::constant(ENDLESS)), self.reached(&[]))
    }

    /// Whether every check passes that some nodes make directly in the loop over an index, if there is any.
    pub fn checks_pass(&mut self, roots: &[NodeId], carries: &[NodeId], index: NodeId) -> Option<NodeId> {
        let (graph, own) = (&self.function.graph, [carries, &[index]].concat());
        let mut checks =
            Vec::from_iter(roots.iter().flat_map(|&root| graph.cone(root, |id| graph.uses(id, &own))));
        let is_direct =
            |id: NodeId| graph.free(id).iter().all(|variable| own.contains(variable) || *variable < index);
        checks.retain(|&id| matches!(graph[id].op, Op::Check(_)) && graph.uses(id, &own) && is_direct(id));
        let mut tests = Vec::from_iter(
            checks.iter().map(|&id| graph[id].sources[1]).filter(|&ok| graph[ok].shape.is_empty()),
        );
        tests.sort_unstable();
        tests.dedup();
        (!tests.is_empty()).then(|| self.all(&tests))
    }

    /// Starts the bodies of loops over these indices.
    pub fn enter_loops(&mut self, indices: &[NodeId]) {
        self.loops.extend(indices);
    }

    /// Ends this many loops.
    pub fn leave_loops(&mut self, count: usize) {
        self.loops.truncate(self.loops.len() - count);
    }

    /// The conjunction of the enclosing conditions.
    pub fn guard(&mut self) -> NodeId {
        match self.conditions.last() {
            Some(&(_, all)) => all,
            None => self.truth(true),
        }
    }

    /// Whether the code runs for every value of the enclosing indices, and there may be some.
    pub(super) fn is_unconditional(&mut self) -> bool {
        let guard = self.guard();
        let (graph, bounds) = (&self.function.graph, &mut self.bounds);
        let is_empty = |&index: &NodeId| bounds.analyse(graph, graph[index].sources[0]).range.high <= 0;
        !self.loops.iter().any(is_empty) && self.as_truth(guard) == Some(true)
    }

    /// The extents of the enclosing loops, if the code runs exactly when all of them are positive.
    pub(super) fn rectangle(&mut self) -> Option<Vec<Size>> {
        self.is_unconditional().then(|| self.loops.iter().map(|&index| self.extent(index)).collect())?
    }

    /// The extent of an index, if it is a size.
    pub fn extent(&self, index: NodeId) -> Option<Size> {
        self.plain_size(self[index].sources[0])
    }

    /// A new index over an axis.
    pub fn axis_index(&mut self, size: &Size) -> NodeId {
        let extent = self.node(Op::Size(size.clone()), Elem::I64, Vec::new(), Vec::new());
        self.new_index(extent)
    }

    /// New indices over a shape.
    pub fn axis_indices(&mut self, shape: &[Size]) -> Vec<NodeId> {
        shape.iter().map(|size| self.axis_index(size)).collect()
    }

    /// A new index over any `i64` scalar.
    pub fn index(&mut self, mut extent: NodeId) -> NodeId {
        if let Some(formula) = self.formula(extent).filter(|formula| formula.unsigned.is_empty())
            && (self.plain_size(extent).is_some()
                || self.bounds.is_total(&formula.size)
                || self.is_unconditional())
        {
            if self.plain_size(extent).is_none() {
                self.require_total(&formula.size);
            }
            return self.axis_index(&formula.size);
        }
        if !self.sketching {
            let nodes = self.bounds.analyse(&self.function.graph, extent).value.nodes();
            if nodes.iter().any(|&node| !matches!(self[node].op, Op::Index(_))) {
                let (reached, zero) = (self.reached(&[extent]), self.number(Elem::I64, 0.0));
                extent = self.alu(Alu::Select, &[reached, extent, zero]);
            }
        }
        self.new_index(extent)
    }

    /// Records what the source calls an index.
    pub fn name_index(&mut self, index: NodeId, name: &str) {
        if let Op::Index(number) = self[index].op {
            self.function.index_names.insert(number, name.into());
        }
    }

    /// A stand-in for a scalar, for a sketch: nothing is known about it except that it is not negative.
    pub fn unknown(&mut self, elem: Elem) -> NodeId {
        let (term, index) = (self.truth(true), self.axis_index(&Size::constant(MAX_SIZE)));
        self.reduce(if elem == Elem::Bool { Reducer::Max } else { Reducer::ArgMax }, term, &[index])
    }

    /// An extent as the user would write it, if it is a size.
    pub fn extent_name(&self, extent: NodeId) -> Option<String> {
        self.plain_size(extent).map(|size| self.show(&size))
    }

    /// A new index over a scalar that is not positive wherever the source program would not have got.
    pub fn new_index(&mut self, extent: NodeId) -> NodeId {
        self.indices += 1;
        self.node(Op::Index(self.indices), Elem::I64, Vec::new(), vec![extent])
    }

    /// Whether the source program gets here, for a node made of `operands` that may be moved out of every
    /// loop which they do not depend on.
    fn reached(&mut self, operands: &[NodeId]) -> NodeId {
        let guard = self.guard();
        let graph = &self.function.graph;
        let inside: Vec<NodeId> = operands.iter().flat_map(|&operand| graph.free(operand)).copied().collect();
        let entered = self.loops_entered(&inside);
        self.all(&[&[guard], &entered[..]].concat())
    }

    /// The clauses that tell whether the enclosing loops have any iterations, given that those over `inside` have.
    pub(super) fn loops_entered(&mut self, inside: &[NodeId]) -> Vec<NodeId> {
        let (given, others): (Vec<NodeId>, Vec<NodeId>) =
            self.loops.iter().partition(|index| inside.contains(index));
        let facts = self.loop_facts(&given);
        let mut clauses = Vec::new();
        for index in others {
            let extent = self[index].sources[0];
            let value = self.bounds.analyse(&self.function.graph, extent).value;
            if !self.proves(value.plus(-1), &facts) {
                let zero = self.number(Elem::I64, 0.0);
                let extent = self.plain_size(extent).map_or(extent, |size| self.size(&size));
                clauses.push(self.alu(Alu::Lt, &[zero, extent]));
            }
        }
        clauses
    }

    fn loop_facts(&mut self, indices: &[NodeId]) -> Vec<Size> {
        let mut facts = Vec::new();
        for &index in indices.iter().rev().take(MAX_CONTEXT) {
            self.bounds.analyse(&self.function.graph, index);
            facts.extend(self.bounds.not_empty(&self.function.graph, index));
        }
        facts
    }

    /// What holds whenever the source program gets here. It can make a check needless, but never a gate.
    pub(super) fn context(&mut self) -> Vec<Size> {
        let mut facts = Vec::new();
        for &(condition, _) in self.conditions.iter().rev().take(MAX_CONTEXT) {
            self.bounds.analyse(&self.function.graph, condition);
            facts.extend(self.bounds.implied(&self.function.graph, condition, true));
        }
        facts.extend(self.loop_facts(&self.loops.clone()));
        facts
    }

    /// A message with the place of what is being built.
    pub(super) fn located(&self, message: &str) -> String {
        self.place.as_ref().map_or_else(|| message.to_owned(), |place| format!("{message}, at {place}"))
    }

    /// `x`, but the call fails if the source program gets here and `ok` does not hold. The numbers `shown` are `{0}`
    /// and `{1}` in the message.
    pub fn check(&mut self, x: NodeId, ok: NodeId, shown: &[NodeId], message: String) -> NodeId {
        let is_guard = self.conditions.iter().rev().take(MAX_CONTEXT).any(|&(condition, _)| condition == ok);
        if self.sketching || is_guard || self.as_truth(ok) == Some(true) {
            return x;
        }
        let reached = self.reached(&[ok]);
        let skipped = self.not(reached);
        let ok = self.or(skipped, ok);
        if self.as_truth(ok) == Some(true) {
            return x;
        }
        let (fault, sources) = (self.fault(message, [&[ok], shown].concat()), [&[x, ok], shown].concat());
        let checked = self.node(Op::Check(fault), self[x].elem, self[x].shape.clone(), sources);
        if let Some(formula) = self.formula(x).filter(|_| self.as_constant(x).is_none()) {
            self.set_formula(checked, formula);
        }
        checked
    }

    /// The number of the fault with this message, condition and shown values.
    pub(super) fn fault(&mut self, message: String, sources: Vec<NodeId>) -> usize {
        let key = (message, sources);
        self.faults.get(&key).copied().unwrap_or_else(|| {
            self.function.faults.push(self.located(&key.0));
            *self.faults.entry(key).or_insert(self.function.faults.len() - 1)
        })
    }

    /// `x`, but the call fails unless `low <= high`, for numbers that have the shape of `x` or rank 0.
    pub fn check_order(
        &mut self,
        x: NodeId,
        [low, high]: [NodeId; 2],
        shown: &[NodeId],
        message: String,
    ) -> NodeId {
        if self[low].elem.is_int() && !self.sketching {
            let [low, high] = [low, high].map(|node| self.bounds.analyse(&self.function.graph, node).value);
            let context = self.context();
            if self.proves(high.checked_sub(&low), &context) {
                return x;
            }
        }
        let ok = self.alu(Alu::Le, &[low, high]);
        self.check(x, ok, shown, message)
    }

    /// `positions`, but the call fails if the `i64` scalar `extent`, over which they were sought, is empty.
    pub fn check_not_empty(&mut self, positions: NodeId, extent: NodeId, message: String) -> NodeId {
        if let (Some(mut loops), Some(extent)) = (self.rectangle(), self.plain_size(extent)) {
            loops.extend_from_slice(&self[positions].shape);
            self.require(Test::Less(Size::constant(0), extent), loops, message);
            return positions;
        }
        let one = self.number(Elem::I64, 1.0);
        self.check_order(positions, [one, extent], &[extent], message + ": it is {0}, but must be at least 1")
    }

    /// The tensor of a scalar over indices whose extents are sizes.
    pub fn tensor(&mut self, body: NodeId, indices: &[NodeId]) -> NodeId {
        if indices.is_empty() {
            return body;
        }
        self.node(Op::Tensor, self[body].elem, self.shape_of(indices), [&[body], indices].concat())
    }

    pub(super) fn shape_of(&self, indices: &[NodeId]) -> Vec<Size> {
        indices.iter().filter_map(|&index| self.extent(index)).collect()
    }

    /// A reduction of a scalar. A position has one index.
    pub fn reduce(&mut self, reducer: Reducer, body: NodeId, indices: &[NodeId]) -> NodeId {
        let mut body = self.widen(body);
        if indices.is_empty() {
            return body;
        }
        if reducer.is_position() && self[body].elem == Elem::Bool {
            body = self.cast(body, Elem::U8);
        }
        let elem = if reducer.is_position() { Elem::I64 } else { self[body].elem };
        self.node(Op::Reduce(reducer), elem, Vec::new(), [&[body], indices].concat())
    }

    /// The accumulators of a fold or scan over `index`.
    pub fn carries(&mut self, index: NodeId, inits: &[NodeId]) -> Vec<NodeId> {
        let mut carries = Vec::new();
        for (n, &init) in inits.iter().enumerate() {
            let init = self.widen(init);
            carries.push(self.node(Op::Carry(n), self[init].elem, Vec::new(), vec![index, init]));
        }
        carries
    }

    /// The last values of the carries. The fold stops early if there is a `proceed` and it fails.
    pub fn fold(
        &mut self,
        index: NodeId,
        proceed: Option<NodeId>,
        carries: &[NodeId],
        steps: &[NodeId],
    ) -> Vec<NodeId> {
        let guard = self.guard();
        let proceed = match proceed {
            Some(proceed) => self.and(guard, proceed),
            // One that is in no other loop need not run in a branch that is not taken.
            None if self.loops.iter().all(|&outer| outer == index) => guard,
            None => self.truth(true),
        };
        self.recurrence(Op::Fold, Vec::new(), vec![index, proceed], carries, steps)
    }

    /// Every value of the carries, as the last index runs.
    pub fn scan(&mut self, indices: &[NodeId], carries: &[NodeId], steps: &[NodeId]) -> Vec<NodeId> {
        self.recurrence(Op::Scan, self.shape_of(indices), indices.to_vec(), carries, steps)
    }

    fn recurrence(
        &mut self,
        op: Op,
        shape: Vec<Size>,
        mut sources: Vec<NodeId>,
        carries: &[NodeId],
        steps: &[NodeId],
    ) -> Vec<NodeId> {
        sources.extend(carries);
        sources.extend(steps.iter().map(|&step| self.widen(step)));
        let node = self.node(op, Elem::Bool, shape.clone(), sources);
        let picks = carries.iter().enumerate();
        picks.map(|(n, &carry)| self.node(Op::Pick(n), self[carry].elem, shape.clone(), vec![node])).collect()
    }
}
