//! Ranges, and the values that they give a loop's variable.

use std::rc::Rc;

use super::Elaborator;
use super::infer::Ty;
use super::value::{Arg, Array, Value};
use crate::graph::NodeId;
use crate::scalar::{Alu, Elem};
use crate::syntax::ast::{Expr, Method};
use crate::syntax::diagnostic::{Checked, Site, with_help};

/// A range as it is written.
#[derive(Clone)]
pub(super) struct Range<'a> {
    pub start: Option<Arg<'a>>,
    pub end: Option<Arg<'a>>,
    pub inclusive: bool,
    /// Each `.step_by(n)` with its step, and each `.rev()`.
    pub adapters: Vec<Option<Arg<'a>>>,
}

/// The values of a range: `start + first + step * k`, for each `k` below `count`.
#[derive(Clone, Copy)]
pub(super) struct Sequence {
    start: Array,
    first: NodeId,
    step: NodeId,
    /// An `i64`, which is not positive if there are none.
    pub count: NodeId,
    pub is_reversed: bool,
}

impl<'a> Elaborator<'a> {
    pub(super) fn range(&mut self, ends: &'a [Option<Expr>; 2], inclusive: bool) -> Checked<Value<'a>> {
        let [start, end] = ends.each_ref().map(|end| end.as_ref().map(|end| self.arg(end, None)).transpose());
        let (start, end) = (start?, end?);
        for end in start.iter().chain(&end) {
            self.scalar(end, "a scalar as the end of a range")?;
        }
        Ok(Value::Range(Rc::new(Range { start, end, inclusive, adapters: Vec::new() })))
    }

    pub(super) fn range_method(&mut self, range: &Range<'a>, method: &'a Method) -> Checked<Value<'a>> {
        let adapter = match method.name.as_str() {
            "rev" => self.exactly::<0>(method, "").map(|_| None)?,
            "step_by" => {
                let [step] = self.exactly(method, "(a..b).step_by(n)")?;
                self.scalar(&step, "a scalar as a step")?;
                Some(step)
            }
            _ => {
                let help = "write `sum(a..b, |k| …)`, `tensor([n], |i| …)` or `for k in a..b { … }`";
                let message = "a kernel has no iterators: a range has only `.rev()` and `.step_by(n)`";
                return Err(self.report(method.site, with_help(message, help)));
            }
        };
        self.charge(range.adapters.len());
        let mut range = range.clone();
        range.adapters.push(adapter);
        Ok(Value::Range(Rc::new(range)))
    }

    /// How many integers lie between two, as an `i64` that is not positive if none do.
    pub(super) fn distance(&mut self, [start, end]: [NodeId; 2], inclusive: bool) -> NodeId {
        let mut count = end;
        if self.builder.as_constant(start).is_none_or(|start| start.bits != 0) {
            count = self.builder.usize_binary(Alu::Sub, end, start);
        }
        if inclusive {
            let (less, one) = (self.builder.saturated(count), self.builder.usize_constant(1));
            count = self.builder.usize_binary(Alu::Add, less, one);
        }
        self.builder.saturated(count)
    }

    pub(super) fn sequence(&mut self, range: &Range<'a>, site: Site) -> Checked<Sequence> {
        let (Some(start), Some(end)) = (&range.start, &range.end) else {
            let help = "write both, as in `0..N`; only a subscript may leave one out";
            return Err(self.report(site, with_help("this range needs a start and an end", help)));
        };
        let ends = [self.whole(start, "the start of a range")?, self.whole(end, "the end of a range")?];
        let (from, to) = (self.array(start)?, self.array(end)?);
        self.expect_type(to, from.ty, end.site)?;
        let (ty, mut count) = (self.types.join(from.ty, to.ty), self.distance(ends, range.inclusive));
        let [mut first, one] = [0, 1].map(|value| self.builder.usize_constant(value));
        let (mut step, mut is_reversed) = (one, false);
        for adapter in &range.adapters {
            let Some(stride) = adapter else {
                let last = self.builder.alu(Alu::Sub, &[count, one]);
                first = self.offset(first, step, last);
                (step, is_reversed) = (self.builder.alu(Alu::Neg, &[step]), !is_reversed);
                continue;
            };
            let stride = self.stride(stride)?;
            let more = self.builder.alu(Alu::Sub, &[stride, one]);
            let more = self.builder.usize_binary(Alu::Add, count, more);
            let steps = self.builder.usize_binary(Alu::Div, more, stride);
            (count, step) = (self.builder.saturated(steps), self.builder.alu(Alu::Mul, &[step, stride]));
        }
        Ok(Sequence { start: self.converted(from, ty), first, step, count, is_reversed })
    }

    fn stride(&mut self, arg: &Arg<'a>) -> Checked<NodeId> {
        let stride = self.whole(arg, "a step")?;
        let (stride, one) = (self.builder.saturated(stride), self.builder.usize_constant(1));
        if self.builder.as_constant(stride).is_some_and(|stride| stride.as_int() < 1) {
            return Err(self.misfit(arg.site, "a step must be at least 1"));
        }
        Ok(self.builder.check_order(
            stride,
            [one, stride],
            &[stride],
            "a step is {0}, but must be at least 1".into(),
        ))
    }

    /// `first + step * k`.
    fn offset(&mut self, first: NodeId, step: NodeId, k: NodeId) -> NodeId {
        let [from, by] = [first, step].map(|node| self.builder.as_constant(node).map(|value| value.as_int()));
        match by {
            Some(1) if from == Some(0) => k,
            Some(1) => self.builder.alu(Alu::Add, &[first, k]),
            Some(-1) => self.builder.alu(Alu::Sub, &[first, k]),
            _ => {
                let steps = self.builder.alu(Alu::Mul, &[step, k]);
                self.builder.alu(Alu::Add, &[first, steps])
            }
        }
    }

    /// The value at a position of a sequence.
    pub(super) fn value_at(&mut self, sequence: Sequence, k: NodeId) -> Array {
        let (Sequence { start, first, step, .. }, builder) = (sequence, &self.builder);
        let is_from_zero = builder.as_constant(start.node).is_some_and(|start| start.bits == 0);
        let offset = self.offset(first, step, k);
        if self.types.is_usize(start.ty) {
            return start.with(if is_from_zero {
                offset
            } else {
                self.builder.usize_binary(Alu::Add, start.node, offset)
            });
        }
        let elem = self.types.commit(start.ty);
        let [from, offset] = [start.node, offset].map(|node| self.builder.cast(node, elem));
        start.with(if is_from_zero { offset } else { self.builder.alu(Alu::Add, &[from, offset]) })
    }

    /// The number of values that an extent gives an index, and those values if it is a range.
    pub(super) fn extent_or_range(&mut self, extent: &Arg<'a>) -> Checked<(Arg<'a>, Option<Sequence>)> {
        let Value::Range(range) = &extent.value else { return Ok((extent.clone(), None)) };
        let sequence = self.sequence(range, extent.site)?;
        Ok((
            Value::from(Array { node: sequence.count, ty: Ty::Known(Elem::I64) }).at(extent.site),
            Some(sequence),
        ))
    }
}
