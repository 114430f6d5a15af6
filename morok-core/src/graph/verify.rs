//! Checks a graph for every value of its sizes at once, so that whatever builds or transforms one can be held to it.
//!
//! It does not judge what rests on the requirements, such as the bounds of a slice. The evaluator does, for one call.

use super::{Function, MOST_SHOWN, Movement, NodeId, Op, ParamKind, Size};
use crate::scalar::{Alu, Elem, Reducer};

impl Function {
    /// Checks that each node's type and shape follow from its sources', that no output has a free index, and that each
    /// write replaces the latest value of a `&mut` parameter.
    ///
    /// # Errors
    ///
    /// With the first rule that the graph breaks.
    pub fn verify(&self) -> Result<(), String> {
        let graph = &self.graph;
        (0..graph.nodes().len() as u32).try_for_each(|id| self.verify_node(NodeId(id)))?;
        self.latest_writes()?;
        match self.outputs.iter().find(|output| !graph.free(output.node).is_empty()) {
            Some(output) => Err(format!("the output %{} has a free index", output.node.0)),
            None => Ok(()),
        }
    }

    /// The last write to each parameter, if each replaces the latest value of a `&mut` one.
    pub(super) fn latest_writes(&self) -> Result<Vec<Option<NodeId>>, String> {
        let mut latest = vec![None; self.params.len()];
        for id in
            (0..self.graph.nodes().len() as u32).map(NodeId).filter(|&id| self.graph[id].op == Op::Write)
        {
            let param = (Checker { function: self }.written_param(id, &latest)).ok_or_else(|| {
                format!("%{} does not replace the latest value of a `&mut` parameter", id.0)
            })?;
            latest[param] = Some(id);
        }
        Ok(latest)
    }

    /// Checks that one node's type and shape follow from its sources'.
    pub(super) fn verify_node(&self, id: NodeId) -> Result<(), String> {
        let is_well_formed = Checker { function: self }.is_well_formed(id);
        is_well_formed.then_some(()).ok_or_else(|| {
            let shown = |id: &NodeId| format!("`%{} {}`", id.0, self.graph[*id]);
            let sources: Vec<String> = self.graph[id].sources.iter().map(shown).collect();
            format!(
                "the type or shape of {} does not follow from its sources [{}]",
                shown(&id),
                sources.join(", ")
            )
        })
    }
}

struct Checker<'a> {
    function: &'a Function,
}

impl Checker<'_> {
    /// The `&mut` parameter whose latest value a write replaces.
    fn written_param(&self, write: NodeId, latest: &[Option<NodeId>]) -> Option<usize> {
        let graph = &self.function.graph;
        let previous = graph.written_place(write)[0];
        let param = match graph[previous].op {
            Op::Param(param) => Some(param).filter(|&param| latest[param].is_none()),
            _ => latest.iter().position(|&node| node == Some(previous)),
        }?;
        let is_mutable = matches!(self.function.params[param].kind, ParamKind::Tensor { mutable: true, .. });
        (is_mutable && self.shape(write) == self.shape(previous)).then_some(param)
    }

    /// Whether the node is as the documentation of its [`Op`] says.
    fn is_well_formed(&self, id: NodeId) -> bool {
        let (graph, shape) = (&self.function.graph, self.shape(id));
        let (node, rank) = (&graph[id], shape.len());
        let elem = node.elem;
        let is_loop = |source: &NodeId| matches!(graph[*source].op, Op::Fold | Op::Scan);
        if node.sources.iter().any(is_loop) != matches!(node.op, Op::Pick(_)) {
            return false;
        }
        let has_type = |source: NodeId| graph[source].elem == elem;
        let has_shape = |source: NodeId| self.shape(source) == shape;
        let fits = |source: NodeId| has_shape(source) || self.shape(source).is_empty();
        match (&node.op, &node.sources[..]) {
            (Op::Const(value), []) => self.is_scalar(id, value.elem),
            (Op::Table(values), []) => {
                volume(shape) == Some(Size::constant(values.len() as i64))
                    && values.iter().all(|value| value.elem == elem)
            }
            (Op::Size(_), []) => self.is_scalar(id, Elem::I64),
            (Op::Var(var), []) => {
                self.function.vars.get(*var).is_some_and(|var| self.is_scalar(id, var.elem))
            }
            (Op::Param(param), []) => match self.function.params.get(*param).map(|param| &param.kind) {
                Some(ParamKind::Tensor { elem: declared, shape: sizes, .. }) => {
                    *declared == elem && sizes == shape
                }
                _ => false,
            },
            (Op::Index(_), &[extent]) => self.is_scalar(id, Elem::I64) && self.is_scalar(extent, Elem::I64),
            (Op::Carry(_), &[index, init]) => {
                rank == 0 && self.are_indices(&[index]) && self.is_scalar(init, elem)
            }
            (Op::Alu(alu), operands) => {
                let types: Vec<Elem> = operands.iter().map(|&operand| graph[operand].elem).collect();
                operands.iter().all(|&operand| fits(operand)) && result_type(*alu, &types) == Some(elem)
            }
            (Op::Cast, &[x]) => has_shape(x) && elem != Elem::Bool,
            (Op::Bitcast, &[x]) => {
                has_shape(x) && graph[x].elem.bytes() == elem.bytes() && elem != Elem::Bool
            }
            (Op::Check(fault), &[x, ok, ref shown @ ..]) => {
                let is_condition = graph[ok].elem == Elem::Bool && fits(ok);
                let is_number =
                    |&id: &NodeId| fits(id) && graph[id].elem != Elem::Bool && !graph[id].elem.is_half();
                let can_show = shown.len() <= MOST_SHOWN && shown.iter().all(is_number);
                has_type(x) && has_shape(x) && is_condition && can_show && *fault < self.function.faults.len()
            }
            (Op::At { .. }, [tensor, gate, subscripts @ ..]) => {
                rank == 0 && has_type(*tensor) && self.is_access(*gate, subscripts, self.shape(*tensor).len())
            }
            (Op::Tensor, [body, indices @ ..]) => {
                self.is_scalar(*body, elem) && self.are_axes(indices, shape)
            }
            (Op::Reduce(reducer), [body, indices @ ..]) => {
                let term = graph[*body].elem;
                let typed = match reducer {
                    Reducer::Sum | Reducer::Prod => term == elem && term != Elem::Bool,
                    Reducer::Max | Reducer::Min => term == elem,
                    Reducer::ArgMax | Reducer::ArgMin => elem == Elem::I64 && indices.len() == 1,
                };
                rank == 0
                    && typed
                    && !term.is_half()
                    && self.is_scalar(*body, term)
                    && self.are_indices(indices)
            }
            (Op::Fold, [index, proceed, state @ ..]) => {
                rank == 0 && self.is_scalar(*proceed, Elem::Bool) && self.is_state(*index, state)
            }
            (Op::Scan, sources) => {
                let (indices, state) = sources.split_at(rank);
                self.are_axes(indices, shape)
                    && indices.last().is_some_and(|&last| self.is_state(last, state))
            }
            (Op::Pick(slot), &[source]) => {
                let binds = graph[source].binds();
                let carry = binds.iter().find(|&&bound| graph[bound].op == Op::Carry(*slot));
                has_shape(source) && carry.is_some_and(|&carry| has_type(carry))
            }
            (Op::ScatterAdd, [value, gate, rest @ ..]) => {
                let (subscripts, indices) = rest.split_at(rank);
                let adds = self.is_scalar(*value, elem) && elem != Elem::Bool && !elem.is_half();
                adds && self.is_access(*gate, subscripts, rank) && self.are_indices(indices)
            }
            (&Op::Move(Movement::Window(axis)), &[x, start]) => {
                let slice = Movement::Slice { axis, start: Size::constant(0), step: Size::constant(1) };
                let is_stored = graph[start].op == Op::Contiguous && graph.free(start).is_empty();
                has_type(x)
                    && self.is_movement(&slice, x, shape)
                    && self.is_scalar(start, Elem::I64)
                    && is_stored
            }
            (Op::Move(movement), &[x]) => has_type(x) && self.is_movement(movement, x, shape),
            (Op::Pad(before), &[x, fill]) => {
                has_type(x)
                    && self.is_scalar(fill, elem)
                    && before.len() == rank
                    && self.shape(x).len() == rank
            }
            (Op::Concat { axis, starts }, parts @ [_, ..]) => {
                let is_part = |&part: &NodeId| has_type(part) && self.shape(part).len() == rank;
                *axis < rank && starts.len() == parts.len() && parts.iter().all(is_part)
            }
            (Op::Composite(composite), operands) => {
                let operands: Vec<_> = operands.iter().map(|&operand| &graph[operand]).collect();
                composite.result(&operands).is_some_and(|result| result.0 == elem && result.1 == shape)
            }
            (Op::Contiguous, &[x]) => has_type(x) && has_shape(x),
            (Op::Write, &[place, value]) => {
                let fills = self.shape(value).is_empty() || self.shape(value) == self.shape(place);
                has_type(place) && has_type(value) && fills && graph.free(id).is_empty()
            }
            _ => false,
        }
    }

    fn shape(&self, id: NodeId) -> &[Size] {
        &self.function.graph[id].shape
    }

    fn is_scalar(&self, id: NodeId, elem: Elem) -> bool {
        self.function.graph[id].elem == elem && self.shape(id).is_empty()
    }

    fn is_access(&self, gate: NodeId, subscripts: &[NodeId], rank: usize) -> bool {
        let are_integers = subscripts.iter().all(|&subscript| self.is_scalar(subscript, Elem::I64));
        self.is_scalar(gate, Elem::Bool) && subscripts.len() == rank && are_integers
    }

    fn are_indices(&self, ids: &[NodeId]) -> bool {
        ids.iter().all(|&id| matches!(self.function.graph[id].op, Op::Index(_)))
    }

    /// Whether these are indices that run over the axes of this shape.
    fn are_axes(&self, indices: &[NodeId], shape: &[Size]) -> bool {
        let graph = &self.function.graph;
        let spans = |(&index, size): (&NodeId, &Size)| match &graph[graph[index].sources[0]].op {
            Op::Size(extent) => extent == size,
            _ => false,
        };
        self.are_indices(indices) && indices.len() == shape.len() && indices.iter().zip(shape).all(spans)
    }

    /// Whether these are the carries over an index, in order, and then a step for each.
    fn is_state(&self, index: NodeId, state: &[NodeId]) -> bool {
        let graph = &self.function.graph;
        let (carries, steps) = state.split_at(state.len() / 2);
        carries.len() == steps.len()
            && self.are_indices(&[index])
            && carries.iter().zip(steps).enumerate().all(|(slot, (&carry, &step))| {
                let carry = &graph[carry];
                carry.op == Op::Carry(slot) && carry.sources[0] == index && self.is_scalar(step, carry.elem)
            })
    }

    fn is_movement(&self, movement: &Movement, source: NodeId, to: &[Size]) -> bool {
        let from = self.shape(source);
        match movement {
            Movement::Reshape => {
                let gap = volume(from).zip(volume(to)).and_then(|(from, to)| from.checked_sub(&to));
                gap.and_then(|gap| gap.as_constant()).is_none_or(|gap| gap == 0)
            }
            Movement::Permute(axes) => {
                let permutes = axes.len() == from.len() && (0..from.len()).all(|axis| axes.contains(&axis));
                permutes && axes.iter().map(|&axis| &from[axis]).eq(to)
            }
            Movement::Expand => {
                let mut pairs = from.iter().rev().zip(to.iter().rev());
                from.len() <= to.len() && pairs.all(|(from, to)| from == to || from.as_constant() == Some(1))
            }
            Movement::Slice { axis, step, .. } => {
                let others_stay = from.iter().zip(to).enumerate().all(|(n, (a, b))| n == *axis || a == b);
                *axis < to.len()
                    && from.len() == to.len()
                    && others_stay
                    && step.as_constant().is_none_or(|step| step > 0)
            }
            Movement::Flip(axis) => *axis < to.len() && from == to,
            Movement::Window(_) => false,
        }
    }
}

/// The number of elements in a shape, unless that is too large a formula.
fn volume(shape: &[Size]) -> Option<Size> {
    shape.iter().try_fold(Size::constant(1), |volume, size| volume.checked_mul(size))
}

/// The type that an operation gives, if it is defined on operands of these types.
fn result_type(alu: Alu, operands: &[Elem]) -> Option<Elem> {
    use Alu::*;
    let &elem = operands.last().filter(|_| operands.len() == alu.arity())?;
    if alu == Select {
        return (operands[..2] == [Elem::Bool, elem]).then_some(elem);
    }
    let defined = match alu {
        Add | Sub | Mul | Div | Rem | DivEuclid | RemEuclid | Neg | Abs | Signum | Min | Max => {
            elem != Elem::Bool
        }
        Lt | Le | Eq | Ne => elem != Elem::Bool,
        Not | And | Or | Xor => !elem.is_float(),
        Shl | Shr | RotateLeft | CountOnes | LeadingZeros | SaturatingAdd | SaturatingSub => elem.is_int(),
        _ => elem.is_float(),
    };
    (defined && !elem.is_half() && operands.iter().all(|&operand| operand == elem)).then(|| alu.result(elem))
}
