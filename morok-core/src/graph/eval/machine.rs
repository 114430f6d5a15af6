//! Computes the nodes. Its recursion follows the nesting of loops, not the depth of the graph.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::movement::{joined, moved, padded, position};
use super::reduce::reduce;
use super::{Array, Evaluation, composite, extents, volume};
use crate::graph::{Fault, Function, Graph, Movement, NodeId, Op, Size};
use crate::scalar::{Alu, Elem, Scalar};

/// A value, or the rule that the graph breaks.
type Checked<T = ()> = Result<T, String>;

/// One element of a node's value.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub value: Scalar,
    /// Whether computing it needed a value whose check failed.
    pub faulty: bool,
}

impl Cell {
    fn new(value: Scalar) -> Self {
        Self { value, faulty: false }
    }

    fn zero(elem: Elem) -> Self {
        Self::new(Scalar::zero(elem))
    }

    fn holds(self) -> bool {
        self.value.bits != 0
    }

    fn needing(self, faulty: bool) -> Self {
        Self { value: self.value, faulty: self.faulty || faulty }
    }
}

struct Machine<'a> {
    graph: &'a Graph,
    arguments: &'a [Array],
    vars: &'a [u64],
    fast_math: bool,
    shapes: Vec<Vec<usize>>,
    /// Each node's elements, for the present values of the indices and carries that it uses. Those of a fold
    /// or scan are the accumulators, side by side.
    values: Vec<Vec<Cell>>,
    /// Whether each node is an integer `+`, `-` or `*` that wrapped, or is one of those on such a node.
    wrapped: Vec<bool>,
    /// The indices whose loops are running.
    running: Vec<NodeId>,
    /// What [`Machine::refresh`] computes, by its arguments.
    scopes: BTreeMap<(NodeId, NodeId, usize), Rc<[NodeId]>>,
    faults: BTreeSet<Fault>,
}

pub(super) fn run(function: &Function, arguments: &[Array], vars: Vec<u64>) -> Checked<Evaluation> {
    let (graph, count) = (&function.graph, function.graph.nodes().len());
    let writes: Vec<NodeId> = (0..count as u32).map(NodeId).filter(|&id| graph[id].op == Op::Write).collect();
    let outputs: Vec<NodeId> = function.outputs.iter().map(|output| output.node).collect();
    let live = reachable(graph, &[&writes[..], &outputs].concat(), |_| true);

    let mut shapes = vec![Vec::new(); count];
    for &id in &live {
        let shape = extents(&graph[id].shape, &vars).filter(|shape| volume(shape).is_some());
        shapes[id.0 as usize] = shape.ok_or_else(|| format!("%{} has an impossible size", id.0))?;
        let count = |id: NodeId| volume(&shapes[id.0 as usize]);
        let is_required = match &graph[id].op {
            Op::Move(Movement::Reshape) => count(id) == count(graph[id].sources[0]),
            Op::Move(Movement::Slice { step, .. }) => step.evaluate(&vars) > Some(0),
            _ => true,
        };
        if !is_required {
            return Err(format!("no requirement keeps the sizes of %{} and its source in agreement", id.0));
        }
    }

    let latest = function.latest_writes()?;

    let mut machine = Machine {
        graph,
        arguments,
        vars: &vars,
        fast_math: function.options.fast_math,
        shapes,
        values: vec![Vec::new(); count],
        wrapped: vec![false; count],
        running: Vec::new(),
        scopes: BTreeMap::new(),
        faults: BTreeSet::new(),
    };
    live.iter().filter(|&&id| graph.free(id).is_empty()).try_for_each(|&id| machine.update(id))?;

    let results = outputs.iter().chain(latest.iter().flatten());
    let must_fail = results.flat_map(|&id| machine.cells(id)).any(|cell| cell.faulty);
    let array = |id: NodeId| Array {
        elem: graph[id].elem,
        shape: machine.shape(id).to_vec(),
        data: machine.cells(id).iter().map(|cell| cell.value).collect(),
    };
    Ok(Evaluation {
        outputs: outputs.into_iter().map(array).collect(),
        arguments: latest
            .iter()
            .zip(arguments)
            .map(|(write, old)| write.map_or_else(|| old.clone(), array))
            .collect(),
        faults: machine.faults.into_iter().collect(),
        must_fail,
        vars,
    })
}

/// The nodes that can be reached from the roots through wanted nodes alone, sources first.
fn reachable(graph: &Graph, roots: &[NodeId], wanted: impl Fn(NodeId) -> bool) -> BTreeSet<NodeId> {
    let (mut found, mut pending) = (BTreeSet::new(), roots.to_vec());
    while let Some(id) = pending.pop() {
        if wanted(id) && found.insert(id) {
            pending.extend(&graph[id].sources);
        }
    }
    found
}

impl Machine<'_> {
    fn shape(&self, id: NodeId) -> &[usize] {
        &self.shapes[id.0 as usize]
    }

    fn cells(&self, id: NodeId) -> &[Cell] {
        &self.values[id.0 as usize]
    }

    /// An element of an operand. A scalar serves for every position.
    fn cell(&self, id: NodeId, position: usize) -> Cell {
        self.cells(id)[if self.shape(id).is_empty() { 0 } else { position }]
    }

    fn scalar(&self, id: NodeId) -> Cell {
        self.cells(id)[0]
    }

    fn set(&mut self, id: NodeId, cell: Cell) {
        match &mut self.values[id.0 as usize][..] {
            [old] => *old = cell,
            _ => self.values[id.0 as usize] = vec![cell],
        }
    }

    /// Computes a node from the present values of its sources.
    fn update(&mut self, id: NodeId) -> Checked {
        let graph = self.graph;
        let (elem, sources) = (graph[id].elem, &graph[id].sources[..]);
        let len = volume(self.shape(id)).unwrap_or(0);
        let each = |convert: &dyn Fn(Scalar) -> Scalar| {
            self.cells(sources[0]).iter().map(|&cell| Cell { value: convert(cell.value), ..cell }).collect()
        };
        let outside = || format!("%{} reaches out of bounds", id.0);
        self.values[id.0 as usize] = match &graph[id].op {
            Op::Const(value) => vec![Cell::new(*value)],
            Op::Table(values) => values.iter().copied().map(Cell::new).collect(),
            Op::Size(size) => match size.evaluate(self.vars) {
                Some(size) => vec![Cell::new(Scalar::int(elem, size.into()))],
                None => return Err(format!("the size %{} overflows or divides by zero", id.0)),
            },
            Op::Var(var) => vec![Cell::new(Scalar::from_bits(elem, self.vars[*var]))],
            Op::Param(param) => self.arguments[*param].data.iter().copied().map(Cell::new).collect(),
            // The node that binds these sets them.
            Op::Index(_) | Op::Carry(_) => return Ok(()),
            Op::Alu(alu) if self.shape(id).is_empty() => {
                self.wrapped[id.0 as usize] = elem == Elem::I64 && self.wraps(*alu, sources);
                self.set(id, self.apply(*alu, sources, 0));
                return Ok(());
            }
            Op::Alu(alu) => (0..len).map(|position| self.apply(*alu, sources, position)).collect(),
            Op::Cast => each(&|value| value.cast(elem)),
            Op::Bitcast => each(&|value| value.bitcast(elem)),
            Op::Contiguous => each(&|value| value),
            Op::Check(fault) => {
                let mut cells = self.cells(sources[0]).to_vec();
                for (position, cell) in cells.iter_mut().enumerate() {
                    let ok = self.cell(sources[1], position);
                    *cell = cell.needing(ok.faulty || !ok.holds());
                    if !ok.holds() {
                        let bits = |at: usize| {
                            sources.get(2 + at).map_or(0, |&id| self.cell(id, position).value.bits)
                        };
                        self.faults.insert(Fault { number: *fault, shown: std::array::from_fn(bits) });
                    }
                }
                cells
            }
            Op::At { exact } => {
                let (tensor, gate, subscripts) = (sources[0], sources[1], &sources[2..]);
                let (position, faulty) = self.locate(id, self.shape(tensor), gate, subscripts)?;
                if *exact && position.is_some() && subscripts.iter().any(|id| self.wrapped[id.0 as usize]) {
                    return Err(format!("a subscript of %{}, which is marked exact, wraps", id.0));
                }
                let cell = position.map_or(Cell::zero(elem), |at| self.element(tensor, subscripts, at));
                self.set(id, cell.needing(faulty));
                return Ok(());
            }
            Op::Tensor => self.terms(id)?.0,
            Op::Reduce(reducer) => {
                let (terms, faulty) = self.terms(id)?;
                let value = reduce(*reducer, elem, terms.iter().map(|term| term.value));
                let needs_terms = terms.len() > 1 || !reducer.is_position();
                vec![Cell { value, faulty: faulty || (needs_terms && terms.iter().any(|term| term.faulty)) }]
            }
            Op::Fold => self.fold(id, sources[0], Some(sources[1]), &sources[2..], &mut |_| ())?,
            Op::Scan => {
                let (indices, state) = sources.split_at(self.shape(id).len());
                let (outer, last) = (&indices[..indices.len() - 1], indices[indices.len() - 1]);
                let mut cells = Vec::new();
                self.nest(id, outer, &mut |machine| {
                    machine
                        .fold(id, last, None, state, &mut |accumulators| cells.extend(accumulators))
                        .map(drop)
                })?;
                cells
            }
            Op::Pick(slot) => {
                let all = self.cells(sources[0]);
                (0..len).map(|position| all[position * (all.len() / len) + slot]).collect()
            }
            Op::ScatterAdd => self.scatter_add(id, vec![Cell::zero(elem); len])?,
            Op::Move(_) => self.move_as(id, self.cells(sources[0])).ok_or_else(outside)?,
            Op::Pad(before) => {
                let shapes = (self.shape(sources[0]), self.shape(id));
                padded(self.cells(sources[0]), (before, self.scalar(sources[1])), shapes, self.vars)
                    .ok_or_else(outside)?
            }
            Op::Concat { axis, starts } => {
                let parts: Vec<_> =
                    sources.iter().map(|&part| (self.cells(part), self.shape(part))).collect();
                joined(&parts, (*axis, starts), self.shape(id), self.vars).ok_or_else(outside)?
            }
            Op::Composite(whole) => {
                let operands: Vec<_> = sources.iter().map(|&id| (self.cells(id), self.shape(id))).collect();
                composite::evaluate(whole, &operands, (elem, len), (self.vars, self.fast_math))
                    .ok_or_else(outside)?
            }
            Op::Write => {
                let chain = graph.written_place(id);
                let mut cells = self.cells(chain[0]).to_vec();
                let mut targets: Vec<usize> = (0..len).collect();
                for &movement in &chain[1..] {
                    targets = self.move_as(movement, &targets).ok_or_else(outside)?;
                }
                let mut starts =
                    chain[1..].iter().filter_map(|&movement| self.graph[movement].sources.get(1));
                let is_misplaced = starts.any(|&start| self.scalar(start).faulty);
                for (position, target) in targets.into_iter().enumerate() {
                    cells[target] = self.cell(sources[1], position).needing(is_misplaced);
                }
                cells
            }
        };
        Ok(())
    }

    fn apply(&self, alu: Alu, operands: &[NodeId], position: usize) -> Cell {
        // The last operand stands in for any that the operation lacks.
        let cell = |number: usize| self.cell(operands[number.min(operands.len() - 1)], position);
        let cells = [cell(0), cell(1), cell(2)];
        // An operand that settles the result makes the others unneeded.
        let settles = |cell: &Cell| cell.value == Scalar::bool(alu == Alu::Or) && !cell.faulty;
        let faulty = match alu {
            Alu::Select => cells[0].faulty || cells[if cells[0].holds() { 1 } else { 2 }].faulty,
            Alu::And | Alu::Or if cells.iter().any(settles) => false,
            _ => cells.iter().any(|cell| cell.faulty),
        };
        Cell { value: alu.apply(&[cells[0].value, cells[1].value, cells[2].value]), faulty }
    }

    fn wraps(&self, alu: Alu, operands: &[NodeId]) -> bool {
        let operation = match alu {
            Alu::Add => i64::checked_add,
            Alu::Sub => i64::checked_sub,
            Alu::Mul => i64::checked_mul,
            _ => return false,
        };
        let [a, b] = [0, 1].map(|n| self.scalar(operands[n]).value.bits as i64);
        operation(a, b).is_none() || operands.iter().any(|operand| self.wrapped[operand.0 as usize])
    }

    /// Moves elements as the node `id` moves those of its source.
    fn move_as<T: Copy>(&self, id: NodeId, elements: &[T]) -> Option<Vec<T>> {
        let Op::Move(movement) = &self.graph[id].op else { return None };
        let (from, to) = (self.shape(self.graph[id].sources[0]), self.shape(id));
        let &Movement::Window(axis) = movement else {
            return moved(elements, movement, (from, to), self.vars);
        };
        let start = self
            .scalar(self.graph[id].sources[1])
            .value
            .as_int()
            .clamp(0, from[axis].checked_sub(to[axis])? as i128);
        let slice = Movement::Slice { axis, start: Size::constant(start as i64), step: Size::constant(1) };
        moved(elements, &slice, (from, to), self.vars)
    }

    /// The element at a position. It needs a subscript only if another value of that would give another element.
    fn element(&self, tensor: NodeId, subscripts: &[NodeId], position: usize) -> Cell {
        let (cells, shape) = (self.cells(tensor), self.shape(tensor));
        let varies = |axis: usize| {
            let stride: usize = shape[axis + 1..].iter().product();
            let first = position - position / stride % shape[axis] * stride;
            (0..shape[axis]).any(|step| cells[first + step * stride].value != cells[position].value)
        };
        cells[position]
            .needing((0..shape.len()).any(|axis| self.scalar(subscripts[axis]).faulty && varies(axis)))
    }

    /// The position that an access reaches if its gate holds, and whether the gate is faulty.
    fn locate(
        &self,
        id: NodeId,
        shape: &[usize],
        gate: NodeId,
        subscripts: &[NodeId],
    ) -> Checked<(Option<usize>, bool)> {
        let gate = self.scalar(gate);
        if !gate.holds() {
            return Ok((None, gate.faulty));
        }
        let place = || subscripts.iter().map(|&subscript| self.scalar(subscript).value.as_int());
        match position(shape, place()) {
            Some(position) => Ok((Some(position), gate.faulty)),
            None => {
                Err(format!("%{} reaches {:?} in {shape:?} under a true gate", id.0, Vec::from_iter(place())))
            }
        }
    }

    /// Every value of the body of a tensor or reduction, and whether an extent is faulty.
    fn terms(&mut self, id: NodeId) -> Checked<(Vec<Cell>, bool)> {
        let (sources, mut terms) = (&self.graph[id].sources, Vec::new());
        let faulty = self.nest(id, &sources[1..], &mut |machine| {
            terms.push(machine.scalar(sources[0]));
            Ok(())
        })?;
        Ok((terms, faulty))
    }

    fn scatter_add(&mut self, id: NodeId, mut sums: Vec<Cell>) -> Checked<Vec<Cell>> {
        let sources = &self.graph[id].sources;
        let (subscripts, indices) = sources[2..].split_at(self.shape(id).len());
        let mut misplaced = false;
        let faulty = self.nest(id, indices, &mut |machine| {
            let (position, faulty) = machine.locate(id, machine.shape(id), sources[1], subscripts)?;
            misplaced |= faulty;
            if let Some(position) = position {
                misplaced |= subscripts.iter().any(|&subscript| machine.scalar(subscript).faulty);
                let (sum, term) = (sums[position], machine.scalar(sources[0]));
                sums[position] =
                    Cell { value: Alu::Add.apply(&[sum.value, term.value]), ..sum }.needing(term.faulty);
            }
            Ok(())
        })?;
        Ok(sums.into_iter().map(|sum| sum.needing(faulty || misplaced)).collect())
    }

    /// Visits every value of some indices of `binder`, in row-major order. Tells whether a faulty extent matters, as none
    /// does if a later index has no values.
    fn nest(
        &mut self,
        binder: NodeId,
        indices: &[NodeId],
        visit: &mut dyn FnMut(&mut Self) -> Checked,
    ) -> Checked<bool> {
        let Some((&index, inner)) = indices.split_first() else {
            return visit(self).map(|()| false);
        };
        let extent = self.start(index)?;
        let mut faulty = extent.faulty;
        for value in 0..extent.value.as_int() {
            self.set(index, Cell::new(Scalar::int(Elem::I64, value)));
            self.refresh(binder, index, &self.graph[binder].sources)?;
            faulty |= self.nest(binder, inner, visit)?;
        }
        self.running.pop();
        let is_empty = |&index: &NodeId| {
            let extent = self.graph[index].sources[0];
            self.graph.free(extent).is_empty()
                && !self.scalar(extent).faulty
                && self.scalar(extent).value.as_int() <= 0
        };
        Ok(faulty && !inner.iter().any(is_empty))
    }

    /// Runs the carries and steps of `state`, visits the accumulators after each step, and gives the last.
    fn fold(
        &mut self,
        binder: NodeId,
        index: NodeId,
        proceed: Option<NodeId>,
        state: &[NodeId],
        visit: &mut dyn FnMut(&[Cell]),
    ) -> Checked<Vec<Cell>> {
        let (carries, steps) = state.split_at(state.len() / 2);
        let extent = self.start(index)?;
        let mut faulty = extent.faulty;
        let mut accumulators: Vec<Cell> =
            carries.iter().map(|&carry| self.scalar(self.graph[carry].sources[1])).collect();
        for value in 0..extent.value.as_int() {
            self.set(index, Cell::new(Scalar::int(Elem::I64, value)));
            carries.iter().zip(&accumulators).for_each(|(&carry, &cell)| self.set(carry, cell));
            if let Some(proceed) = proceed {
                self.refresh(binder, index, &[proceed])?;
                faulty |= self.scalar(proceed).faulty;
                if !self.scalar(proceed).holds() {
                    break;
                }
            }
            self.refresh(binder, index, state)?;
            accumulators = steps.iter().map(|&step| self.scalar(step)).collect();
            visit(&accumulators);
        }
        self.running.pop();
        Ok(accumulators.into_iter().map(|cell| cell.needing(faulty)).collect())
    }

    /// Enters the loop over an index, and gives its extent.
    fn start(&mut self, index: NodeId) -> Checked<Cell> {
        let unready =
            |used: &NodeId| matches!(self.graph[*used].op, Op::Index(_)) && !self.running.contains(used);
        let extent = self.graph[index].sources[0];
        if self.running.contains(&index) || self.graph.free(extent).iter().any(unready) {
            return Err(format!(
                "the loop over %{} is inside itself, or outside one that its extent uses",
                index.0
            ));
        }
        self.running.push(index);
        Ok(self.scalar(extent))
    }

    /// After an index of `binder` has changed, recomputes the nodes under `roots` that use it, except those
    /// that also use an index further in. The number of roots tells a fold's two uses of this apart.
    fn refresh(&mut self, binder: NodeId, index: NodeId, roots: &[NodeId]) -> Checked {
        let graph = self.graph;
        let scope = self.scopes.entry((binder, index, roots.len())).or_insert_with(|| {
            let mut known = graph.free(binder).to_vec();
            let own = graph[binder].binds().into_iter();
            let counter =
                |id: NodeId| if matches!(graph[id].op, Op::Carry(_)) { graph[id].sources[0] } else { id };
            known.extend(own.filter(|&id| self.running.contains(&counter(id))));
            let users = reachable(graph, roots, |id| graph.free(id).contains(&index));
            users.into_iter().filter(|&id| graph.free(id).iter().all(|used| known.contains(used))).collect()
        });
        Rc::clone(scope).iter().try_for_each(|&id| self.update(id))
    }
}
