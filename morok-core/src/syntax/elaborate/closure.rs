//! Calls of closures, which are inlined.

use std::rc::Rc;

use super::control::result_site;
use super::value::{Arg, Captured, Declared, Value, all};
use super::{Binding, Elaborator, Role};
use crate::syntax::ast::{Expr, ExprKind, Slot, Type, UnaryOp};
use crate::syntax::diagnostic::{Checked, Site, counted};

impl<'a> Elaborator<'a> {
    pub(super) fn call_closure(
        &mut self,
        callee: &Arg<'a>,
        args: &'a [Expr],
        site: Site,
    ) -> Checked<Value<'a>> {
        let Value::Closure(captured) = &callee.value else { return Err(self.expected("a closure", callee)) };
        let (params, args) = (&captured.closure.params, self.closure_arguments(captured, args, site)?);
        if !params.iter().all(|(_, ty)| ty.as_ref().is_some_and(Type::is_scalar)) {
            let (mistakes, conditions) = (self.mistakes.len(), self.tensor_conditions);
            let result = self.apply(captured, &args).map(|arg| arg.value);
            // With no types written, only an `if` on a parameter shows that it was meant to be a scalar.
            let may_be_scalars = params.iter().all(|(_, ty)| ty.as_ref().is_none_or(Type::is_scalar))
                && args.iter().all(|arg| !matches!(arg.value, Value::Closure(_)));
            if self.tensor_conditions == conditions || !may_be_scalars {
                return result;
            }
            self.mistakes.truncate(mistakes);
            self.tensor_conditions = conditions;
        }
        self.lift(&args, site, &mut |this, args| Ok(this.apply(captured, args)?.value))
    }

    /// Closures call closures up to a great depth, so what need not be on the stack then has a function of its own.
    fn closure_arguments(
        &mut self,
        captured: &Captured<'a>,
        args: &'a [Expr],
        site: Site,
    ) -> Checked<Vec<Arg<'a>>> {
        let params = &captured.closure.params;
        if params.len() != args.len() {
            let message = format!(
                "this closure takes {}, but is given {}",
                counted(params.len(), "argument"),
                args.len()
            );
            return Err(self.report(site, message));
        }
        let args = all(args.iter().zip(params).map(|(arg, (_, ty))| {
            let is_reference = ty.as_ref().map_or_else(
                || {
                    self.as_reference(arg).is_some()
                        || matches!(arg.kind, ExprKind::Unary(UnaryOp::BorrowMut, _))
                },
                Type::is_mutable,
            );
            if is_reference { self.reference(arg) } else { self.arg(arg, None) }
        }))?;
        self.refuse_aliases(&args, &captured.closure.captures)?;
        Ok(args)
    }

    /// Runs a closure on as many arguments as it has parameters.
    pub(super) fn apply(&mut self, captured: &Rc<Captured<'a>>, args: &[Arg<'a>]) -> Checked<Arg<'a>> {
        let (outer, body) = (self.enter_closure(captured), &captured.closure.body);
        let result = self.bind_params(captured, args).and_then(|declared| {
            let result = self.arg(body, declared.as_ref())?;
            self.closure_result(result, result_site(body), declared)
        });
        self.put_back(outer);
        result
    }

    /// Binds what a closure has captured, and gives the bindings to put back afterwards. A closure that is passed a
    /// closure may be running already, so those include its own variables.
    fn enter_closure(&mut self, captured: &Captured<'a>) -> Vec<(Slot, Binding<'a>)> {
        let closure = captured.closure;
        self.charge((closure.captures.len() + closure.slots.len()) / 4);
        let slots = closure.captures.iter().copied().chain(closure.slots.clone());
        let outer = slots.map(|slot| (slot, self.binding(slot).clone())).collect();
        for (&slot, value) in closure.captures.iter().zip(&captured.values) {
            *self.binding(slot) =
                Binding { value: value.clone(), role: Role::Captured, ..Binding::default() };
        }
        outer
    }

    fn put_back(&mut self, bindings: Vec<(Slot, Binding<'a>)>) {
        for (slot, binding) in bindings {
            *self.binding(slot) = binding;
        }
    }

    fn closure_result(
        &mut self,
        result: Arg<'a>,
        site: Site,
        declared: Option<Declared>,
    ) -> Checked<Arg<'a>> {
        let result = result.value.at(site);
        let Some(declared) = declared else { return Ok(result) };
        Ok(self.ascribe(&result, &declared, "the result")?.at(site))
    }

    /// Binds a closure's parameters, and gives the declared type of its result.
    fn bind_params(&mut self, captured: &Captured<'a>, args: &[Arg<'a>]) -> Checked<Option<Declared>> {
        for ((pattern, ty), arg) in captured.closure.params.iter().zip(args) {
            let value = match ty {
                Some(ty) => {
                    self.declared(ty).and_then(|declared| self.ascribe(arg, &declared, "this argument"))?
                }
                None => arg.value.clone(),
            };
            self.bind(pattern, value);
        }
        captured.closure.result.as_ref().map(|ty| self.declared(ty)).transpose()
    }
}
