//! Assignment to variables, and writes to `&mut` parameters and their parts.

use std::rc::Rc;

use super::value::{Arg, Array, Declared, Value, all};
use super::{Binding, Elaborator, Role};
use crate::graph::Size;
use crate::graph::build::Step;
use crate::syntax::ast::{
    BinaryOp, Expr, ExprKind, PatternKind, Slot, Suffix, SuffixKind, TypeKind, UnaryOp,
};
use crate::syntax::diagnostic::{Checked, Reported, Site, with_help};

/// A view of the tensor that a binding holds.
#[derive(Clone)]
pub(super) struct Place {
    pub binding: usize,
    pub steps: Vec<Step>,
}

impl Place {
    /// This place, which has the shape `own`, under sizes that are required to equal its own.
    pub fn conformed(&self, own: &[Size], shape: &[Size]) -> Self {
        let (mut place, mut own) = (self.clone(), own.to_vec());
        for (axis, size) in shape.iter().enumerate() {
            if own[axis] != *size {
                place.steps.push(Step::slice(&own, axis, Size::constant(0), Size::constant(1), size.clone()));
                own[axis] = size.clone();
            }
        }
        place
    }
}

/// An expression without the `*` and `&mut` before it.
fn undecorated(mut expr: &Expr) -> &Expr {
    while let ExprKind::Unary(UnaryOp::Deref | UnaryOp::BorrowMut, inner) = &expr.kind {
        expr = inner;
    }
    expr
}

impl<'a> Elaborator<'a> {
    /// What a place holds now.
    pub(super) fn read(&mut self, place: &Place) -> Checked<Array> {
        let Value::Array(whole) = self.bindings[place.binding].value else { return Err(Reported) };
        Ok(self.through(whole, &place.steps))
    }

    /// The variable that an expression names, if it holds a `&mut` parameter.
    pub(super) fn as_reference(&mut self, expr: &Expr) -> Option<Slot> {
        undecorated(expr).as_local().filter(|&slot| matches!(self.binding(slot).value, Value::Place(_)))
    }

    /// The binding of a variable that may be changed.
    fn mutable(&mut self, slot: Slot, site: Site) -> Checked<usize> {
        let (item, binding) = (self.item(), self.frame().base + slot);
        let name = &item.locals[slot].name;
        let is_parameter = item.params.iter().any(|param| {
            matches!(param.pattern.kind, PatternKind::Bind(bound) if bound == slot)
                && matches!(param.ty.kind, TypeKind::Ref { .. })
        });
        let message = match self.bindings[binding] {
            Binding { role: Role::Captured, .. } => with_help(
                format!("a closure cannot change `{name}`, which is outside it"),
                "return the new value: `fold` carries one from step to step, and `*y = tensor(|i| …)` writes a whole tensor",
            ),
            _ if item.locals[slot].mutable => return Ok(binding),
            Binding { value: Value::Poison, .. } => return Err(Reported),
            _ if is_parameter => {
                with_help(format!("`{name}` is an input, and cannot be changed"), "declare it as `&mut`")
            }
            _ => with_help(format!("`{name}` cannot be changed"), format!("declare it as `mut {name}`")),
        };
        Err(self.report(site, message))
    }

    /// A `&mut` parameter or a mutable variable, under any views.
    pub(super) fn place(&mut self, expr: &'a Expr) -> Checked<Place> {
        let expr = undecorated(expr);
        match &expr.kind {
            ExprKind::Local(slot) => {
                if let Value::Place(place) = &self.binding(*slot).value {
                    return Ok(Place::clone(place));
                }
                let binding = self.mutable(*slot, expr.site)?;
                let array = self.array(&self.bindings[binding].value.clone().at(expr.site))?;
                self.bindings[binding].value = array.into();
                Ok(Place { binding, steps: Vec::new() })
            }
            ExprKind::Postfix(base, suffixes) => {
                let mut place = self.place(base)?;
                let name = undecorated(base).as_local().map(|slot| self.item().locals[slot].name.as_str());
                let (mut part, mut rest) = (self.read(&place)?, &suffixes[..]);
                while let Some(suffix) = rest.split_off_first() {
                    self.names.extend(name.map(|name| (part.node, name)));
                    for step in self.steps(part, suffix, &mut rest)? {
                        part.node = self.builder.view(part.node, &step);
                        place.steps.push(step);
                    }
                }
                Ok(place)
            }
            ExprKind::Error => Err(Reported),
            _ => Err(self.unwritable(expr.site)),
        }
    }

    fn steps(&mut self, part: Array, suffix: &'a Suffix, rest: &mut &'a [Suffix]) -> Checked<Vec<Step>> {
        self.spend(1)?;
        match &suffix.kind {
            SuffixKind::Method(method) => match self.view(part, method) {
                Some(steps) => steps,
                None => Err(self.unwritable(method.site)),
            },
            SuffixKind::Subscript(subscripts) => {
                let subscripts = self.subscripts(part, subscripts, suffix.site, rest)?;
                self.slice(part, &subscripts)
            }
            _ => Err(self.unwritable(suffix.site)),
        }
    }

    fn unwritable(&mut self, site: Site) -> Reported {
        let help = "write to a `&mut` parameter or a `mut` variable, through subscripts, `narrow`, `step_by`, `flip`, `permute`, `t`, `squeeze`, `unsqueeze` or `diagonal`";
        self.report(site, with_help("this cannot be written to", help))
    }

    pub(super) fn assignment(
        &mut self,
        target: &'a Expr,
        op: Option<BinaryOp>,
        value: &'a Expr,
    ) -> Checked<Value<'a>> {
        let mut slots = Vec::new();
        if self.variables(target, &mut slots) {
            let declared = slots
                .first()
                .filter(|_| slots.len() == 1)
                .and_then(|&slot| self.binding(slot).declared.clone());
            let mut new = self.arg(value, declared.as_deref());
            if let (Some(op), Ok(right)) = (op, &new) {
                let result =
                    self.arg(target, None).and_then(|left| self.binary(op, &left, right, target.site));
                new = result.map(|array| Value::from(array).at(value.site));
            }
            self.assign(target, new.unwrap_or(Value::Poison.at(value.site)))?;
        } else {
            self.write(target, op, value)?;
        }
        Ok(Value::unit())
    }

    /// Whether a target is a variable, a field of one or a tuple of such, rather than a place in memory.
    fn variables(&mut self, target: &Expr, slots: &mut Vec<Slot>) -> bool {
        match &undecorated(target).kind {
            ExprKind::Local(slot) => {
                slots.push(*slot);
                self.as_reference(target).is_none()
            }
            ExprKind::Tuple(parts) => parts.iter().all(|part| self.variables(part, slots)),
            ExprKind::Postfix(base, suffixes) => {
                suffixes.iter().all(|suffix| matches!(suffix.kind, SuffixKind::Field(_)))
                    && self.variables(base, &mut Vec::new())
            }
            _ => false,
        }
    }

    fn assign(&mut self, target: &'a Expr, new: Arg<'a>) -> Checked<()> {
        match (&undecorated(target).kind, &new.value) {
            (ExprKind::Tuple(targets), Value::Tuple(parts)) if targets.len() == parts.items.len() => {
                all(targets.iter().zip(&parts.items).map(|(target, part)| self.assign(target, part.clone())))
                    .map(drop)
            }
            (ExprKind::Tuple(targets), _) => {
                Err(self.expected(&format!("a tuple of {}", targets.len()), &new))
            }
            (ExprKind::Postfix(base, fields), _) => {
                let whole = self.arg(base, None)?;
                let whole = self.with_field(&whole, fields, new)?;
                self.assign(base, whole)
            }
            (ExprKind::Local(slot), _) => {
                let binding = self.mutable(*slot, target.site)?;
                if matches!(target.kind, ExprKind::Unary(..)) {
                    let message = format!(
                        "`{}` holds a value of its own, not a reference",
                        self.item().locals[*slot].name
                    );
                    return Err(self.report(
                        target.site,
                        with_help(message, "remove the `*`, or write to the `&mut` parameter itself"),
                    ));
                }
                let old = self.bindings[binding].clone();
                // The type stays, but the shape may change unless it was declared.
                let new = match &old.declared {
                    Some(declared) => self.ascribe(&new, declared, "this value"),
                    None => self.zip_leaves(&old.value.at(target.site), &new, &mut |this,
                                                                                    [
                        (old, _),
                        (new, site),
                    ]| {
                        this.expect_type(new, old.ty, site)?;
                        let ty = this.types.join(old.ty, new.ty);
                        Ok(this.converted(new, ty))
                    }),
                };
                self.set(binding, new.clone().unwrap_or(Value::Poison));
                new.map(drop)
            }
            _ => Err(Reported),
        }
    }

    /// A tuple with one of its parts replaced.
    fn with_field(&mut self, whole: &Arg<'a>, fields: &[Suffix], new: Arg<'a>) -> Checked<Arg<'a>> {
        let [Suffix { kind: SuffixKind::Field(field), site }, rest @ ..] = fields else { return Ok(new) };
        let part = self.field(whole, *field, *site)?.at(*site);
        let Value::Tuple(parts) = &whole.value else { return Err(Reported) };
        let (mut items, site) = (parts.items.clone(), new.site);
        items[*field] = self.with_field(&part, rest, new)?;
        Ok(self.tuple(items, site)?.at(site))
    }

    fn write(&mut self, target: &'a Expr, op: Option<BinaryOp>, value: &'a Expr) -> Checked<()> {
        self.spend(1)?;
        if let ExprKind::Local(slot) = target.kind {
            let name = &self.item().locals[slot].name;
            return Err(self.report(
                target.site,
                with_help(format!("`{name}` is a reference"), format!("write to `*{name}`")),
            ));
        }
        let place = self.place(target)?;
        let old = self.read(&place)?;
        let shape = self.shape(old).to_vec();
        let hint = Declared::Array(old.ty, shape.clone());
        let arg = self.arg(value, Some(&hint))?;
        let mut new = self.array(&arg)?;
        self.expect_broadcast(new, &shape, arg.site, "write")?;
        match op {
            Some(op) => {
                let old = Value::from(self.read(&place)?).at(target.site);
                new = new.with(self.builder.operand(new.node, &shape));
                new = self.binary(op, &old, &Value::from(new).at(arg.site), target.site)?;
            }
            None => self.expect_type(new, old.ty, arg.site)?,
        }
        let ty = self.types.join(old.ty, new.ty);
        let new = self.converted(new, ty);
        let node = self.builder.operand(new.node, &shape);
        let whole = self.read(&Place { binding: place.binding, steps: Vec::new() })?;
        if self.bindings[place.binding].role != Role::Parameter {
            let parts = [whole.with(self.computed(whole)), new.with(self.rounded(new.with(node)))];
            let whole = self.assemble(&parts, &|builder, parts| {
                let node = builder.replace(parts[0], &place.steps, parts[1]);
                builder.broadcast(node, &builder[parts[0]].shape.clone())
            });
            self.set(place.binding, whole.into());
        } else if self.loops.iter().any(|open| !open.is_unrolled) {
            return Err(self.refuse_in_fold("a `&mut` parameter", target.site));
        } else if self.masks == 0 {
            self.bindings[place.binding].value =
                whole.with(self.builder.write(whole.node, &place.steps, node)).into();
        } else {
            let message = "a branch that a tensor chooses cannot write to a parameter";
            return Err(self.report(target.site, with_help(message, "write `*y = select(c, a, y)`")));
        }
        Ok(())
    }

    /// An argument for a `&mut` parameter.
    pub(super) fn reference(&mut self, expr: &'a Expr) -> Checked<Arg<'a>> {
        Ok(Value::Place(Rc::new(self.place(expr)?)).at(expr.site))
    }
}
