//! Views of tensors, and writes through them.

use super::{Builder, Overrun};
use crate::graph::{Movement, NodeId, Op, Size, Test};
use crate::scalar::{Alu, Elem};

/// A view that can be written through.
#[derive(Clone)]
pub enum Step {
    /// A permutation, a flip, a slice or a reshape, with the shape that it gives.
    Move(Movement, Vec<Size>),
    /// A range of an axis that is not known on entry to be in bounds.
    Window {
        /// The axis.
        axis: usize,
        /// The first element: an `i64` scalar that carries the checks.
        start: NodeId,
        /// The number of elements.
        len: Size,
    },
}

impl Step {
    /// The axes of `shape` in this order.
    pub fn permute(shape: &[Size], order: Vec<usize>) -> Self {
        let shape = order.iter().map(|&axis| shape[axis].clone()).collect();
        Self::Move(Movement::Permute(order), shape)
    }

    /// `len` elements of an axis, which the requirements keep in bounds.
    pub fn slice(shape: &[Size], axis: usize, start: Size, step: Size, len: Size) -> Self {
        Self::Move(Movement::Slice { axis, start, step }, resized(shape, axis, len))
    }
}

fn resized(shape: &[Size], axis: usize, len: Size) -> Vec<Size> {
    let mut shape = shape.to_vec();
    shape[axis] = len;
    shape
}

impl Builder {
    fn moved(&mut self, x: NodeId, movement: Movement, shape: Vec<Size>) -> NodeId {
        let keeps_order = match &movement {
            Movement::Reshape | Movement::Expand => true,
            Movement::Permute(order) => order.is_sorted(),
            Movement::Slice { start, step, .. } => {
                start.as_constant() == Some(0) && step.as_constant() == Some(1)
            }
            Movement::Flip(axis) => shape[*axis].as_constant() == Some(1),
            Movement::Window(_) => false,
        };
        if keeps_order && self[x].shape == shape {
            return x;
        }
        self.node(Op::Move(movement), self[x].elem, shape, vec![x])
    }

    /// The same elements in a shape that is required to hold as many.
    pub fn reshape(&mut self, x: NodeId, shape: Vec<Size>) -> NodeId {
        self.moved(x, Movement::Reshape, shape)
    }

    /// `x` with the sizes of `shape`, which are required to equal its own.
    pub fn conform(&mut self, mut x: NodeId, shape: &[Size]) -> NodeId {
        for (axis, size) in shape.iter().enumerate() {
            if self[x].shape[axis] != *size {
                let step =
                    Step::slice(&self[x].shape, axis, Size::constant(0), Size::constant(1), size.clone());
                x = self.view(x, &step);
                if size.as_constant() != Some(1) && !self.sketching {
                    self.renamings.insert(x);
                }
            }
        }
        x
    }

    /// `x` broadcast to `shape`. Each of its sizes is 1, or is required to equal the one it meets.
    pub fn broadcast(&mut self, x: NodeId, shape: &[Size]) -> NodeId {
        if self[x].shape == shape {
            return x;
        }
        let own = &self[x].shape;
        let met = own.iter().zip(&shape[shape.len() - own.len()..]);
        let agreed: Vec<Size> =
            met.map(|(own, met)| if own.as_constant() == Some(1) { own } else { met }.clone()).collect();
        let x = self.conform(x, &agreed);
        self.moved(x, Movement::Expand, shape.to_vec())
    }

    /// `x` as an operand of a node of this shape: a scalar needs no broadcast.
    pub fn operand(&mut self, x: NodeId, shape: &[Size]) -> NodeId {
        if self[x].shape.is_empty() { x } else { self.broadcast(x, shape) }
    }

    /// `x`, stored in memory.
    pub fn contiguous(&mut self, x: NodeId) -> NodeId {
        match self[x].op {
            Op::Contiguous => x,
            _ => self.node(Op::Contiguous, self[x].elem, self[x].shape.clone(), vec![x]),
        }
    }

    /// The view of `len` elements from the `i64` scalar `start`, along an axis of the tensor `name`.
    pub fn narrow(
        &mut self,
        shape: &[Size],
        axis: usize,
        start: NodeId,
        len: Size,
        name: &str,
    ) -> Result<Step, Overrun> {
        let (zero, size) = (Size::constant(0), &shape[axis]);
        let place = format!("axis {axis} of {name}");
        if let Some(formula) = self.formula(start)
            && let Some(end) = formula.size.checked_add(&len)
        {
            let first = formula.size;
            let before_start = self.proves(first.gap_below(&zero), &[]);
            if self.is_unconditional() && (before_start || self.proves(size.gap_below(&end), &[])) {
                return Err(Overrun { axis, reaches: if before_start { Some(first) } else { end.plus(-1) } });
            }
            let is_safe = formula.unsigned.is_empty()
                && self.bounds.is_total(&first)
                && self.proves(Some(first.clone()), &[])
                && self.proves(size.checked_sub(&end), &[]);
            let always_runs =
                self.rectangle().is_some_and(|loops| loops.iter().all(|n| self.proves(n.plus(-1), &[])));
            if is_safe || always_runs {
                self.as_size(start);
                let message =
                    format!("a range starts at {{1}} on {place}, whose size is {}", self.show(size));
                self.require(Test::AtMost(zero, first.clone()), Vec::new(), message);
                let message = format!("a range ends at {{0}} on {place}, whose size is {{1}}");
                self.require(Test::AtMost(end, size.clone()), Vec::new(), message);
                return Ok(Step::slice(shape, axis, first, Size::constant(1), len));
            }
        }
        let message = format!("a range is out of bounds on {place}: it starts at {{0}}, not from 0 to {{1}}");
        let [zero, size, count] = [&zero, size, &len].map(|size| self.size(size));
        let last = self.alu(Alu::Sub, &[size, count]);
        let checked = self.check_order(start, [zero, start], &[start, last], message.clone());
        Ok(Step::Window {
            axis,
            start: self.check_order(checked, [start, last], &[start, last], message),
            len,
        })
    }

    /// What a view shows of `x`.
    pub fn view(&mut self, x: NodeId, step: &Step) -> NodeId {
        match step {
            Step::Move(movement, shape) => self.moved(x, movement.clone(), shape.clone()),
            Step::Window { axis, start, len } => {
                let indices = self.axis_indices(&resized(&self[x].shape, *axis, len.clone()));
                let mut subscripts = indices.clone();
                subscripts[*axis] = self.alu(Alu::Add, &[indices[*axis], *start]);
                let zero = self.number(self[x].elem, 0.0);
                let element = self.element_or(x, &subscripts, zero);
                self.tensor(element, &indices)
            }
        }
    }

    /// `x` inside a larger `shape`, after `before` copies of the scalar `fill` on each axis. Those are `i64`
    /// scalars that are required or checked to leave room for it.
    pub fn pad(&mut self, x: NodeId, before: &[NodeId], shape: Vec<Size>, fill: NodeId) -> NodeId {
        if let Some(before) = before.iter().map(|&amount| self.plain_size(amount)).collect() {
            if self[x].shape == shape {
                return x;
            }
            let (x, fill) = (self.widen(x), self.widen(fill));
            return self.node(Op::Pad(before), self[x].elem, shape, vec![x, fill]);
        }
        let indices = self.axis_indices(&shape);
        let subscripts: Vec<NodeId> = indices
            .iter()
            .zip(before)
            .map(|(&index, &amount)| self.alu(Alu::Sub, &[index, amount]))
            .collect();
        let element = self.element_or(x, &subscripts, fill);
        self.tensor(element, &indices)
    }

    /// A `&mut` parameter after `value` has been written to a view of it, if the enclosing conditions hold.
    pub fn write(&mut self, parameter: NodeId, steps: &[Step], value: NodeId) -> NodeId {
        if self.sketching {
            return parameter;
        }
        // A window that is longer than its axis is never written, so `place` may be smaller than the `part` that it stands for.
        let (mut place, mut part, mut rest) = (parameter, parameter, steps);
        while let Some(narrower) = rest.first().and_then(|step| self.within_place(place, part, step)) {
            (place, part, rest) = (narrower, self.view(part, &rest[0]), &rest[1..]);
        }
        let mut value = self.replace(part, rest, value);
        for axis in 0..self[value].shape.len() {
            let len = self[place].shape[axis].clone();
            let kept = Step::slice(&self[value].shape, axis, Size::constant(0), Size::constant(1), len);
            value = self.view(value, &kept);
        }
        let guard = self.guard();
        match self.as_truth(guard) {
            Some(false) => return parameter,
            Some(true) => {}
            None => value = self.alu(Alu::Select, &[guard, value, place]),
        }
        let value = self.cast(value, self[place].elem);
        self.node(Op::Write, self[parameter].elem, self[parameter].shape.clone(), vec![place, value])
    }

    /// What a step of a `part` makes of the `place` that stands for that, unless it needs elements which the place lacks.
    fn within_place(&mut self, place: NodeId, part: NodeId, step: &Step) -> Option<NodeId> {
        let shape = self[place].shape.clone();
        match step {
            Step::Window { axis, start, len } if shape[*axis] == self[part].shape[*axis] => {
                let fits = self.proves(shape[*axis].checked_sub(len), &[]);
                let len = if fits { len.clone() } else { len.checked_min(&shape[*axis])? };
                let sources = vec![place, self.contiguous(*start)];
                Some(self.node(
                    Op::Move(Movement::Window(*axis)),
                    self[place].elem,
                    resized(&shape, *axis, len),
                    sources,
                ))
            }
            Step::Move(slice @ Movement::Slice { axis, .. }, to)
                if shape[*axis] == self[part].shape[*axis] =>
            {
                Some(self.moved(place, slice.clone(), resized(&shape, *axis, to[*axis].clone())))
            }
            Step::Move(..) if shape == self[part].shape => Some(self.view(place, step)),
            _ => None,
        }
    }

    /// A copy of `x` in which a view of it holds `value`, which has the view's shape or rank 0.
    pub fn replace(&mut self, x: NodeId, steps: &[Step], mut value: NodeId) -> NodeId {
        let mut wholes = vec![x];
        for step in steps {
            wholes.push(self.view(wholes[wholes.len() - 1], step));
        }
        for (n, step) in steps.iter().enumerate().rev() {
            let part = self.broadcast(value, &self[wholes[n + 1]].shape.clone());
            value = match step {
                Step::Move(Movement::Permute(order), shape) => {
                    let mut inverse: Vec<usize> = (0..order.len()).collect();
                    inverse.sort_by_key(|&axis| order[axis]);
                    self.view(part, &Step::permute(shape, inverse))
                }
                Step::Move(Movement::Slice { axis, start, step }, _) => {
                    let start = self.size(start);
                    self.overlay(wholes[n], part, *axis, start, step)
                }
                Step::Window { axis, start, .. } => {
                    self.overlay(wholes[n], part, *axis, *start, &Size::constant(1))
                }
                Step::Move(Movement::Reshape, _) => self.reshape(part, self[wholes[n]].shape.clone()),
                Step::Move(..) => self.view(part, step),
            };
        }
        value
    }

    /// `whole`, with `part` at `start`, `start + step` and so on along an axis.
    fn overlay(&mut self, whole: NodeId, part: NodeId, axis: usize, start: NodeId, step: &Size) -> NodeId {
        let indices = self.axis_indices(&self[whole].shape.clone());
        let mut old = self.at(whole, &indices);
        let mut subscripts = indices.clone();
        let offset = self.alu(Alu::Sub, &[indices[axis], start]);
        subscripts[axis] = offset;
        let mut is_on_step = self.truth(true);
        if step.as_constant() != Some(1) {
            let (step, zero) = (self.size(step), self.number(Elem::I64, 0.0));
            subscripts[axis] = self.alu(Alu::DivEuclid, &[offset, step]);
            let phase = self.alu(Alu::Rem, &[offset, step]);
            is_on_step = self.alu(Alu::Eq, &[phase, zero]);
        }
        old = self.widen(old);
        let new = self.element_or(part, &subscripts, old);
        let element = self.alu(Alu::Select, &[is_on_step, new, old]);
        self.tensor(element, &indices)
    }
}
