//! Expressions, and the suffixes that follow them.

use super::value::{Arg, Declared, Hint, Value, all};
use super::{Elaborator, MAX_DEPTH, element};
use crate::scalar::Elem;
use crate::syntax::ast::{Expr, ExprKind, Method, Slot, Suffix, SuffixKind};
use crate::syntax::diagnostic::{Checked, Reported, Site, counted, with_help};

impl<'a> Elaborator<'a> {
    /// Evaluates an expression. The result is never a place or poison.
    pub(super) fn arg(&mut self, expr: &'a Expr, hint: Hint<'_>) -> Checked<Arg<'a>> {
        if self.fatal.is_some() || self.depth == MAX_DEPTH {
            return Err(self.too_deep());
        }
        self.charge(1);
        self.spend(0)?;
        self.depth += 1;
        let outer = self.builder.place.replace(expr.site.place());
        let value = self.value(expr, hint);
        self.builder.place = outer;
        self.depth -= 1;
        Ok(value?.at(expr.site))
    }

    fn too_deep(&mut self) -> Reported {
        let message = format!("expressions are nested more than {MAX_DEPTH} deep once calls are inlined");
        self.abort(self.frames[0].call, message)
    }

    pub(super) fn args(&mut self, exprs: &'a [Expr]) -> Checked<Vec<Arg<'a>>> {
        self.hinted_args(exprs, |_| None)
    }

    pub(super) fn hinted_args<'h>(
        &mut self,
        exprs: &'a [Expr],
        hint: impl Fn(usize) -> Hint<'h>,
    ) -> Checked<Vec<Arg<'a>>> {
        let mut args = Vec::new();
        for (n, expr) in exprs.iter().enumerate() {
            args.push(self.arg(expr, hint(n)));
        }
        all(args)
    }

    fn value(&mut self, expr: &'a Expr, hint: Hint<'_>) -> Checked<Value<'a>> {
        let site = expr.site;
        match &expr.kind {
            ExprKind::Number(number) => self.number(number, site),
            ExprKind::Bool(value) => {
                Ok(super::value::Array::of(self.builder.truth(*value), Elem::Bool).into())
            }
            ExprKind::Str(text) => Ok(Value::Text(text)),
            ExprKind::Local(slot) => self.local(*slot, site),
            ExprKind::Const(item) => self.block_constant(*item, site),
            ExprKind::Outside(path) => self.outside_constant(path, site),
            ExprKind::Tuple(parts) => self.tuple_literal(parts, hint, site),
            ExprKind::Array(items) => self.array_literal(items, site),
            ExprKind::Repeat(value, length) => self.repeat(value, length),
            ExprKind::Unary(op, operand) => self.unary(*op, operand, hint, site),
            ExprKind::Binary(first, rest) => self.binary_chain(first, rest, hint),
            ExprKind::Postfix(base, suffixes) => self.postfix(base, suffixes, hint),
            ExprKind::Call(call) => self.call(call, hint, site),
            ExprKind::Closure(closure) => self.capture(closure, site),
            ExprKind::Block(statements, tail) => self.block(statements, tail.as_deref(), hint),
            ExprKind::If(arms, otherwise) => self.conditional(arms, otherwise.as_deref(), hint, site),
            ExprKind::Loop(whole) => self.repeat_body(whole, whole.site),
            ExprKind::Break => self.exit(true, site),
            ExprKind::Continue => self.exit(false, site),
            ExprKind::Assign { target, op, value } => self.assignment(target, *op, value),
            ExprKind::Range { ends, inclusive } => self.range(ends, *inclusive),
            ExprKind::Infer | ExprKind::Error => Err(Reported),
        }
    }

    /// What a variable holds now.
    pub(super) fn current(&mut self, slot: Slot) -> Value<'a> {
        match self.binding(slot).value.clone() {
            Value::Place(place) => self.read(&place).map_or(Value::Poison, Value::from),
            value => value,
        }
    }

    fn local(&mut self, slot: Slot, site: Site) -> Checked<Value<'a>> {
        let name = &self.item().locals[slot].name;
        match self.current(slot) {
            Value::Poison => Err(Reported),
            Value::Unset => {
                Err(self.report(site, format!("`{name}` is a tensor, so it cannot be used in a size")))
            }
            Value::Array(array) if !self.shape(array).is_empty() => {
                self.names.insert(array.node, name);
                Ok(array.into())
            }
            value => Ok(value),
        }
    }

    fn tuple_literal(&mut self, parts: &'a [Expr], hint: Hint<'_>, site: Site) -> Checked<Value<'a>> {
        let items = self.hinted_args(parts, |n| match hint {
            Some(Declared::Tuple(types)) => types.get(n),
            _ => None,
        })?;
        self.tuple(items, site)
    }

    fn array_literal(&mut self, items: &'a [Expr], site: Site) -> Checked<Value<'a>> {
        let items = self.args(items)?;
        self.new_list(items, site)
    }

    fn repeat(&mut self, value: &'a Expr, length: &'a Expr) -> Checked<Value<'a>> {
        let (value, length) = (self.arg(value, None), self.arg(length, None));
        let (row, size) = (self.array(&value?)?, self.size(length.as_ref().map_err(|_| Reported)?)?);
        let shape = [&[size], self.shape(row)].concat();
        self.limit_rank(shape.len(), length?.site)?;
        Ok(row.with(self.builder.broadcast(row.node, &shape)).into())
    }

    fn postfix(&mut self, base: &'a Expr, suffixes: &'a [Suffix], hint: Hint<'_>) -> Checked<Value<'a>> {
        let keeps_shape = |suffix: &Suffix| match &suffix.kind {
            SuffixKind::Method(method) => element::keeps_shape(method),
            SuffixKind::Cast(_) => true,
            _ => false,
        };
        let hint = hint.filter(|_| suffixes.iter().all(keeps_shape));
        let receiver = match &suffixes[0].kind {
            SuffixKind::Cast(ty) => self.cast_operand(base, ty, hint),
            SuffixKind::Subscript(_) if matches!(base.kind, ExprKind::Outside(_)) => {
                Err(self.outside_array(base.site))
            }
            _ => self.arg(base, hint),
        };
        self.suffixes(receiver?, suffixes, hint)
    }

    fn outside_array(&mut self, site: Site) -> Reported {
        let help = "declare the array as a `const` inside the block, or pass it as a parameter";
        self.report(site, with_help("a constant from outside the block must be a scalar", help))
    }

    fn suffixes(
        &mut self,
        mut receiver: Arg<'a>,
        mut rest: &'a [Suffix],
        hint: Hint<'_>,
    ) -> Checked<Value<'a>> {
        while let Some(suffix) = rest.split_off_first() {
            self.spend(1)?;
            self.builder.place = Some(suffix.site.place());
            let value = match &suffix.kind {
                SuffixKind::Method(method) if method.name == "get" => self.get(&receiver, method, &mut rest),
                SuffixKind::Method(method) => self.method(&receiver, method, hint),
                SuffixKind::Subscript(subscripts) => {
                    self.subscript(&receiver, subscripts, suffix.site, &mut rest)
                }
                SuffixKind::Field(field) => self.field(&receiver, *field, suffix.site),
                SuffixKind::Cast(ty) => self.cast(&receiver, ty),
                SuffixKind::Call(args) => self.call_closure(&receiver, args, suffix.site),
            };
            receiver = value?.at(receiver.site.to(suffix.site));
        }
        Ok(receiver.value)
    }

    pub(super) fn field(&mut self, tuple: &Arg<'a>, field: usize, site: Site) -> Checked<Value<'a>> {
        match &tuple.value {
            Value::Tuple(parts) if field < parts.items.len() => Ok(parts.items[field].value.clone()),
            other => Err(self.report(site, format!("{} has no field {field}", self.kind_of(other)))),
        }
    }

    /// Requires a call to have one of these numbers of arguments. `usage` shows it in use.
    pub(super) fn arity(
        &mut self,
        method: &Method,
        counts: std::ops::RangeInclusive<usize>,
        usage: &str,
    ) -> Checked<()> {
        if counts.contains(&method.args.len()) {
            return Ok(());
        }
        let wanted = counted(method.args.len().clamp(*counts.start(), *counts.end()), "argument");
        let message = format!("`{}` takes {wanted}, but is given {}", method.name, method.args.len());
        Err(self.report(
            method.site,
            if usage.is_empty() { message } else { with_help(message, format!("write `{usage}`")) },
        ))
    }

    /// The arguments of a call that takes exactly `N`.
    pub(super) fn exactly<const N: usize>(
        &mut self,
        method: &'a Method,
        usage: &str,
    ) -> Checked<[Arg<'a>; N]> {
        self.arity(method, N..=N, usage)?;
        self.args(&method.args)?.try_into().map_err(|_| Reported)
    }
}
