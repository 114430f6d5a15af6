//! Folds and scans: the forms that carry accumulators from step to step.

use std::rc::Rc;

use super::Elaborator;
use super::index::Binder;
use super::infer::Ty;
use super::value::{Arg, Array, Captured, Hint, Value};
use crate::graph::NodeId;
use crate::graph::build::Reach;
use crate::scalar::Elem;
use crate::syntax::ast::Method;
use crate::syntax::diagnostic::Checked;

/// The accumulators of a fold or a scan.
pub(super) struct Accumulators<'a> {
    pub carries: Vec<NodeId>,
    /// The value that they make up before a step.
    value: Arg<'a>,
    /// How each is kept, if it is `usize`-like.
    reaches: Vec<Option<Reach>>,
}

impl<'a> Elaborator<'a> {
    /// New accumulators that start as the scalars of `init`.
    pub(super) fn accumulators(&mut self, index: NodeId, init: &Arg<'a>) -> Checked<Accumulators<'a>> {
        let (mut inits, mut reaches) = (Vec::new(), Vec::new());
        let start = self.map_leaves(init, &mut |this, leaf, site| {
            this.scalar(&Value::from(leaf).at(site), "a scalar or a tuple of scalars as the accumulator")?;
            let is_usize = this.types.is_usize(leaf.ty);
            let reach = is_usize.then(|| this.suited((init.site.position, inits.len()), leaf)).flatten();
            let leaf =
                if is_usize && reach.is_none() { this.converted(leaf, Ty::Known(Elem::I64)) } else { leaf };
            inits.push(this.kept(leaf, reach));
            reaches.push(reach);
            Ok(leaf)
        })?;
        let mut acc = Accumulators {
            carries: self.builder.carries(index, &inits),
            value: start.at(init.site),
            reaches,
        };
        acc.value.value = self.accumulated(&acc, &acc.carries)?;
        Ok(acc)
    }

    /// The way to keep a `usize` accumulator that suits this value too. A sketch proves too little to tell its reach.
    fn suited(&mut self, accumulator: (u32, usize), value: Array) -> Option<Reach> {
        let reach = self.types.is_usize(value.ty).then(|| match self.builder.sketching {
            true => Reach::Natural,
            false => self.builder.reach(value.node),
        });
        self.types.keep(accumulator, reach)
    }

    /// The node that an accumulator holds for a value.
    fn kept(&mut self, value: Array, reach: Option<Reach>) -> NodeId {
        let node = self.computed(value);
        reach.map_or(node, |reach| self.builder.stored(node, reach))
    }

    /// The value for what the accumulators hold.
    pub(super) fn accumulated(&mut self, acc: &Accumulators<'a>, held: &[NodeId]) -> Checked<Value<'a>> {
        let restored = |(&node, reach): (&NodeId, &Option<Reach>)| {
            reach.map_or(node, |reach| self.builder.restored(node, reach))
        };
        let nodes: Vec<NodeId> = held.iter().zip(&acc.reaches).map(restored).collect();
        self.refill(&acc.value, &nodes)
    }

    /// The next value of each accumulator.
    pub(super) fn step(
        &mut self,
        body: &Rc<Captured<'a>>,
        acc: &Accumulators<'a>,
        others: &[Arg<'a>],
    ) -> Checked<Vec<NodeId>> {
        let next = self.apply(body, &[std::slice::from_ref(&acc.value), others].concat())?;
        self.steps_to(acc, &next)
    }

    /// What each accumulator holds for a value.
    pub(super) fn steps_to(&mut self, acc: &Accumulators<'a>, next: &Arg<'a>) -> Checked<Vec<NodeId>> {
        let mut steps = Vec::new();
        self.zip_leaves(&acc.value, next, &mut |this, [(old, _), (new, site)]| {
            this.expect_element(new, site)?;
            this.expect_type(new, old.ty, site)?;
            let reach = acc.reaches[steps.len()];
            if reach.is_some() && this.suited((acc.value.site.position, steps.len()), new) != reach {
                this.types.unsettle();
            }
            let new = if reach.is_none() && this.types.is_usize(new.ty) {
                this.converted(new, Ty::Known(Elem::I64))
            } else {
                new
            };
            steps.push(this.kept(new, reach));
            Ok(new)
        })?;
        Ok(steps)
    }

    pub(super) fn fold(&mut self, call: &'a Method) -> Checked<Value<'a>> {
        let (count, usage) = match call.name.as_str() {
            "fold" => (3, "fold(n, init, |acc, k| …)"),
            _ => (4, "fold_while(n, init, |acc| condition, |acc, k| …)"),
        };
        let (written, args) = self.with_extents(call, count, usage)?;
        let test = (count == 4).then(|| self.closure(&args[1], 1..=1, usage)).transpose()?;
        let body = self.closure(&args[count - 2], 2..=2, usage)?;
        let binder = Binder {
            params: &body.closure.params[1..],
            written: written.as_ref(),
            are_axes: false,
            hint: None,
            usage,
        };
        let (_, (acc, results)) = self.under_indices(&binder, &mut |this, nodes, index| {
            let node = nodes[0];
            let acc = this.accumulators(node, &args[0])?;
            let proceed = test
                .as_ref()
                .map(|test| {
                    this.apply(test, std::slice::from_ref(&acc.value)).and_then(|arg| this.scalar_truth(&arg))
                })
                .transpose()?;
            proceed.into_iter().for_each(|proceed| this.builder.enter_condition(proceed));
            let steps = this.step(&body, &acc, index);
            proceed.into_iter().for_each(|_| this.builder.leave_condition());
            let results = this.builder.fold(node, proceed, &acc.carries, &steps?);
            Ok((acc, results))
        })?;
        self.accumulated(&acc, &results)
    }

    /// The condition of a loop.
    pub(super) fn scalar_truth(&mut self, arg: &Arg<'a>) -> Checked<NodeId> {
        let condition = self.scalar(arg, "a scalar condition")?;
        self.expect_type(condition, Ty::Known(Elem::Bool), arg.site)?;
        Ok(self.computed(condition))
    }

    pub(super) fn scan(&mut self, call: &'a Method, hint: Hint<'_>) -> Checked<Value<'a>> {
        let usage = "scan([C, T], |c| init, |acc, c, t| …)";
        let (written, args) = self.with_extents(call, 3, usage)?;
        let body = self.closure(&args[1], 2.., usage)?;
        let params = &body.closure.params[1..];
        let outer = params.len() - 1;
        let start = matches!(args[0].value, Value::Closure(_))
            .then(|| self.closure(&args[0], outer..=outer, usage))
            .transpose()?;
        let binder = Binder { params, written: written.as_ref(), are_axes: true, hint, usage };
        let (indices, (acc, steps)) = self.under_indices(&binder, &mut |this, nodes, indices| {
            let init =
                start.as_ref().map_or(Ok(args[0].clone()), |start| this.apply(start, &indices[..outer]))?;
            let acc = this.accumulators(nodes[outer], &init)?;
            let steps = this.step(&body, &acc, indices)?;
            Ok((acc, steps))
        })?;
        let results = self.builder.scan(&indices.nodes, &acc.carries, &steps);
        let results: Vec<NodeId> =
            results.into_iter().map(|result| indices.in_order(&mut self.builder, result)).collect();
        self.accumulated(&acc, &results)
    }
}
