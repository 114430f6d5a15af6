//! Ranges, and the values that they give a loop's variable.

use std::rc::Rc;

use super::Elaborator;
use super::infer::Ty;
use super::value::{Arg, Array, Value, all};
use crate::graph::NodeId;
use crate::graph::build::{Reach, Steps};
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

/// The values of a range.
#[derive(Clone, Copy)]
pub(super) struct Sequence {
    start: Array,
    pub steps: Steps,
    /// Whether its end may be beyond `i64::MAX`.
    is_wide: bool,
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

    /// The values of a range. If they make an axis, their number must be a size.
    pub(super) fn sequence(&mut self, range: &Range<'a>, is_axis: bool, site: Site) -> Checked<Sequence> {
        let (Some(start), Some(end)) = (&range.start, &range.end) else {
            let help = "write both, as in `0..N`; only a subscript may leave one out";
            return Err(self.report(site, with_help("this range needs a start and an end", help)));
        };
        let ends = [self.whole(start, "the start of a range")?, self.whole(end, "the end of a range")?];
        let (from, to) = (self.array(start)?, self.array(end)?);
        self.expect_type(to, from.ty, end.site)?;
        let strides = all(range
            .adapters
            .iter()
            .map(|adapter| adapter.as_ref().map(|stride| self.stride(stride)).transpose()))?;
        let ty = self.types.join(from.ty, to.ty);
        let steps = self.builder.steps(ends, range.inclusive, &strides, is_axis);
        let is_reversed = strides.iter().filter(|stride| stride.is_none()).count() % 2 == 1;
        Ok(Sequence {
            start: self.converted(from, ty),
            steps,
            is_wide: self.builder[ends[1]].elem == Elem::U64,
            is_reversed,
        })
    }

    fn stride(&mut self, arg: &Arg<'a>) -> Checked<NodeId> {
        let stride = self.whole(arg, "a step")?;
        if self.builder.as_constant(stride).is_some_and(|stride| stride.as_int() < 1) {
            return Err(self.misfit(arg.site, "a step must be at least 1"));
        }
        let (one, message) =
            (self.builder.number(self.builder[stride].elem, 1.0), "a step is {0}, but must be at least 1");
        Ok(self.builder.check_order(stride, [one, stride], &[stride], message.into()))
    }

    /// The value at a position of a sequence.
    pub(super) fn value_at(&mut self, Sequence { start, steps, is_wide, .. }: Sequence, k: NodeId) -> Array {
        let is_usize = self.types.is_usize(start.ty);
        let elem = if is_usize { Elem::I64 } else { self.types.commit(start.ty) };
        let offset = self.builder.offset(steps, k);
        let [from, offset] = [start.node, offset].map(|node| self.builder.cast(node, elem));
        let is_from_zero = self.builder.as_constant(from).is_some_and(|from| from.bits == 0);
        let bits = if is_from_zero { offset } else { self.builder.alu(Alu::Add, &[from, offset]) };
        // Only a range that ends beyond `i64::MAX` has values there, and one of those that starts below zero never gets so far.
        let is_unsigned = is_usize && is_wide && self.builder.reach(start.node) != Reach::Signed;
        start.with(if is_unsigned { self.builder.as_usize(bits) } else { bits })
    }

    /// The number of values that an extent gives an index, and those values if it is a range.
    pub(super) fn extent_or_range(
        &mut self,
        extent: &Arg<'a>,
        is_axis: bool,
    ) -> Checked<(Arg<'a>, Option<Sequence>)> {
        let Value::Range(range) = &extent.value else { return Ok((extent.clone(), None)) };
        let sequence = self.sequence(range, is_axis, extent.site)?;
        Ok((
            Value::from(Array { node: sequence.steps.count, ty: Ty::Known(Elem::I64) }).at(extent.site),
            Some(sequence),
        ))
    }
}
