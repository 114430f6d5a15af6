//! Folds and scans: the forms that carry accumulators from step to step.

use std::rc::Rc;

use super::Elaborator;
use super::index::Binder;
use super::infer::Ty;
use super::value::{Arg, Captured, Hint, Value, all};
use crate::graph::NodeId;
use crate::scalar::Elem;
use crate::syntax::ast::Method;
use crate::syntax::diagnostic::Checked;

impl<'a> Elaborator<'a> {
    /// New accumulators that start as the scalars of `init`, and the value that they make up.
    pub(super) fn accumulators(&mut self, index: NodeId, init: &Arg<'a>) -> Checked<(Vec<NodeId>, Arg<'a>)> {
        let inits = all(self.leaves(init)?.into_iter().map(|(leaf, site)| {
            self.scalar(&Value::from(leaf).at(site), "a scalar or a tuple of scalars as the accumulator")
                .map(|leaf| self.computed(leaf))
        }))?;
        let carries = self.builder.carries(index, &inits);
        let value = self.refill(init, &carries)?.at(init.site);
        Ok((carries, value))
    }

    /// The next value of each accumulator.
    pub(super) fn step(
        &mut self,
        body: &Rc<Captured<'a>>,
        acc: &Arg<'a>,
        others: &[Arg<'a>],
    ) -> Checked<Vec<NodeId>> {
        let next = self.apply(body, &[std::slice::from_ref(acc), others].concat())?;
        let mut steps = Vec::new();
        self.zip_leaves(acc, &next, &mut |this, [(old, _), (new, site)]| {
            this.expect_element(new, site)?;
            this.expect_type(new, old.ty, site)?;
            steps.push(this.computed(new));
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
        let (_, results) = self.under_indices(&binder, &mut |this, index| {
            let node = this.array(&index[0])?.node;
            let (carries, acc) = this.accumulators(node, &args[0])?;
            let proceed = test.as_ref().map(|test| this.proceed(test, &acc)).transpose()?;
            proceed.into_iter().for_each(|proceed| this.builder.enter_condition(proceed));
            let steps = this.step(&body, &acc, index);
            proceed.into_iter().for_each(|_| this.builder.leave_condition());
            Ok(this.builder.fold(node, proceed, &carries, &steps?))
        })?;
        self.refill(&args[0], &results)
    }

    fn proceed(&mut self, test: &Rc<Captured<'a>>, acc: &Arg<'a>) -> Checked<NodeId> {
        let arg = self.apply(test, std::slice::from_ref(acc))?;
        let condition = self.scalar(&arg, "a scalar condition")?;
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
        let (indices, (acc, carries, steps)) = self.under_indices(&binder, &mut |this, indices| {
            let init =
                start.as_ref().map_or(Ok(args[0].clone()), |start| this.apply(start, &indices[..outer]))?;
            let last = this.array(&indices[outer])?.node;
            let (carries, acc) = this.accumulators(last, &init)?;
            let steps = this.step(&body, &acc, indices)?;
            Ok((acc, carries, steps))
        })?;
        let results = self.builder.scan(&indices, &carries, &steps);
        self.refill(&acc, &results)
    }
}
