//! Subscripts. Each is proved to be in bounds, required to be on entry, or checked as the function runs.

use super::Builder;
use super::bounds::{Interval, Known, mentioned};
use crate::graph::{MAX_SIZE, NodeId, Op, Size, Test};
use crate::scalar::{Alu, Elem};

/// A subscript that is out of bounds whenever it is reached at all.
pub struct Overrun {
    /// The axis that it subscripts.
    pub axis: usize,
    /// A value that it takes, if that is a size.
    pub reaches: Option<Size>,
}

/// What it takes to use some subscripts safely.
#[derive(Default)]
struct Access {
    /// The clauses of the gate.
    clauses: Vec<NodeId>,
    inexact: bool,
    /// The conditions to check, each with its subscript and size, and its message.
    checks: Vec<(NodeId, [NodeId; 2], String)>,
}

impl Builder {
    /// An element, at `i64` subscripts that the caller knows to be in bounds.
    pub fn at(&mut self, tensor: NodeId, subscripts: &[NodeId]) -> NodeId {
        let gate = self.truth(true);
        self.gated(tensor, gate, true, subscripts)
    }

    /// An element, or zero where `gate` is false. The subscripts are in bounds where it is true.
    pub(crate) fn gated(
        &mut self,
        tensor: NodeId,
        gate: NodeId,
        exact: bool,
        subscripts: &[NodeId],
    ) -> NodeId {
        if subscripts.is_empty() {
            return tensor;
        }
        self.node(Op::At { exact }, self[tensor].elem, Vec::new(), [&[tensor, gate], subscripts].concat())
    }

    /// An element, or a failure of the call. Messages call the tensor `name`.
    pub fn element(&mut self, tensor: NodeId, subscripts: &[NodeId], name: &str) -> Result<NodeId, Overrun> {
        let access = self.access(&self[tensor].shape.clone(), subscripts, name)?;
        let gate = self.all(&access.clauses);
        let element = self.table_entry(tensor, subscripts);
        let element = element.unwrap_or_else(|| self.gated(tensor, gate, !access.inexact, subscripts));
        Ok(self.checked(element, access))
    }

    /// An element, or the scalar `default` outside the bounds.
    pub fn element_or(&mut self, tensor: NodeId, subscripts: &[NodeId], default: NodeId) -> NodeId {
        let mut access = Access::default();
        for (&subscript, size) in subscripts.iter().zip(self[tensor].shape.clone()) {
            if let Some((known, proved)) = self.examine(subscript, &size) {
                self.gate(&mut access, subscript, &known, &size, proved);
            }
        }
        let gate = self.all(&access.clauses);
        let element = self.gated(tensor, gate, !access.inexact, subscripts);
        if self.as_constant(default).is_some_and(|value| value.bits == 0) {
            return element;
        }
        self.alu(Alu::Select, &[gate, element, default])
    }

    /// Zeros of this shape with `value` added at `subscripts`, for every value of the indices. It is built
    /// inside the loops over them.
    pub fn scatter_add(
        &mut self,
        shape: Vec<Size>,
        subscripts: &[NodeId],
        value: NodeId,
        indices: &[NodeId],
    ) -> Result<NodeId, Overrun> {
        let access = self.access(&shape, subscripts, "the result of `scatter_add`")?;
        let gate = self.all(&access.clauses);
        let gate = self.checked(gate, access);
        let value = self.widen(value);
        let elem = self[value].elem;
        // Terms arrive one by one, so only a wider accumulator keeps a long sum exact.
        let wide = if elem.is_float() { Elem::F64 } else { elem };
        let value = self.cast(value, wide);
        let sums = self.node(Op::ScatterAdd, wide, shape, [&[value, gate], subscripts, indices].concat());
        Ok(self.cast(sums, elem))
    }

    fn checked(&mut self, x: NodeId, access: Access) -> NodeId {
        access.checks.into_iter().fold(x, |x, (ok, shown, message)| self.check(x, ok, &shown, message))
    }

    /// The entry of a constant tensor at constant subscripts.
    fn table_entry(&mut self, tensor: NodeId, subscripts: &[NodeId]) -> Option<NodeId> {
        let Op::Table(table) = &self[tensor].op else { return None };
        let mut position = 0;
        for (&subscript, size) in subscripts.iter().zip(&self[tensor].shape) {
            let size = i128::from(size.as_constant()?);
            position = position * size
                + Some(self.as_constant(subscript)?.as_int()).filter(|n| (0..size).contains(n))?;
        }
        Some(self.constant(table[position as usize]))
    }

    /// What is known of a subscript, and which of its two bounds are proved. `None` if it is plainly fine.
    fn examine(&mut self, subscript: NodeId, size: &Size) -> Option<(Known, [bool; 2])> {
        let is_own_index =
            matches!(self[subscript].op, Op::Index(_)) && self.extent(subscript).as_ref() == Some(size);
        if self.sketching || is_own_index {
            return None;
        }
        let known = self.bounds.analyse(&self.function.graph, subscript);
        let proved = self.proved(&known, size, &[]);
        Some((known, proved))
    }

    fn proved(&self, known: &Known, size: &Size, facts: &[Size]) -> [bool; 2] {
        let proved =
            [self.proves(Some(known.form.clone()), facts), self.proves(known.form.gap_below(size), facts)];
        // A form that lies within both bounds has not wrapped. One bound alone says nothing.
        if known.form == known.value || proved == [true; 2] { proved } else { [false; 2] }
    }

    /// Adds the bounds that are not proved to the gate, and gives their conjunction.
    fn gate(
        &mut self,
        access: &mut Access,
        subscript: NodeId,
        known: &Known,
        size: &Size,
        proved: [bool; 2],
    ) -> NodeId {
        let (zero, end) = (self.number(Elem::I64, 0.0), self.size(size));
        let mut clauses = Vec::new();
        if !proved[0] {
            clauses.push(self.alu(Alu::Le, &[zero, subscript]));
        }
        if !proved[1] {
            clauses.push(self.alu(Alu::Lt, &[subscript, end]));
        }
        // Within this range, a form that had wrapped would be out of bounds.
        let unambiguous = Interval::new(i128::from(MAX_SIZE) - (1 << 64), (1i128 << 64) - 1);
        let is_value = proved == [true; 2]
            || known.form == known.value
            || self.bounds.range(&known.form).is_within(unambiguous);
        let facts = if is_value { in_bounds(&known.form, size) } else { Vec::new() };
        access.inexact |= !self.bounds.is_exact(&self.function.graph, subscript, &facts);
        access.clauses.extend(&clauses);
        self.all(&clauses)
    }

    fn access(&mut self, shape: &[Size], subscripts: &[NodeId], name: &str) -> Result<Access, Overrun> {
        let mut access = Access::default();
        for (axis, (&subscript, size)) in subscripts.iter().zip(shape).enumerate() {
            let Some((known, mut proved)) = self.examine(subscript, size) else { continue };
            let place = format!("axis {axis} of {name}");
            if proved != [true; 2] && self.require_in_bounds(&known, axis, size, &place)? {
                // The requirements are waived if any enclosing loop is empty.
                proved = [true; 2];
                let entered = self.loops_entered(&mentioned(&self.function.graph, &known.form));
                access.clauses.extend(entered);
            }
            let ok = self.gate(&mut access, subscript, &known, size, proved);
            if proved != [true; 2] {
                let context = self.context();
                if self.proved(&known, size, &context) != [true; 2] {
                    let message = format!(
                        "a subscript is out of bounds on {place}: it is {{0}}, and the size is {{1}}"
                    );
                    access.checks.push((ok, [self.as_written(subscript), self.size(size)], message));
                }
            }
        }
        Ok(access)
    }

    /// A subscript in the integer type that it had, in which a `u64` is not negative.
    fn as_written(&self, subscript: NodeId) -> NodeId {
        match self[subscript].sources[..] {
            [source] if self[subscript].op == Op::Cast && self[source].elem.is_int() => source,
            _ => subscript,
        }
    }

    /// Requires on entry that a subscript stays in bounds, if that is exactly what the source asks.
    fn require_in_bounds(
        &mut self,
        known: &Known,
        axis: usize,
        size: &Size,
        place: &str,
    ) -> Result<bool, Overrun> {
        if !self.is_unconditional() {
            return Ok(false);
        }
        let context = self.context();
        let is_outside = |builder: &Self, value: &Size| {
            builder.proves(value.gap_below(&Size::constant(0)), &context)
                || builder.proves(value.checked_sub(size), &context)
        };
        let (Some(loops), Some((least, greatest))) =
            (self.rectangle(), self.bounds.extremes(&self.function.graph, &known.form))
        else {
            let reaches = Some(known.value.clone()).filter(|value| value.nodes().is_empty());
            return if is_outside(self, &known.value) { Err(Overrun { axis, reaches }) } else { Ok(false) };
        };
        if let Some(end) = [&least, &greatest].into_iter().find(|end| is_outside(self, end)) {
            return Err(Overrun { axis, reaches: Some(end.clone()) });
        }
        let message = format!("a subscript reaches {{1}} on {place}, whose size is {}", self.show(size));
        self.require(Test::AtMost(Size::constant(0), least), loops.clone(), message);
        let message = format!("a subscript reaches {{0}} on {place}, whose size is {{1}}");
        self.require(Test::Less(greatest, size.clone()), loops, message);
        Ok(true)
    }
}

fn in_bounds(form: &Size, size: &Size) -> Vec<Size> {
    [Some(form.clone()), form.gap_below(size)].into_iter().flatten().collect()
}
