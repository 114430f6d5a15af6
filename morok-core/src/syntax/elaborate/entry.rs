//! The parameters and results of the function that is being built.

use std::rc::Rc;

use quote::ToTokens;

use super::assign::Place;
use super::control::result_site;
use super::infer::Ty;
use super::value::{Array, Declared, Value, all};
use super::{Binding, Elaborator, Frame, Role};
use crate::graph::{Output, Param, ParamKind, VarKind};
use crate::scalar::Elem;
use crate::syntax::Conversion;
use crate::syntax::ast::{ExprKind, FnItem, Generic, Pattern, PatternKind, Stmt, Type, TypeKind};
use crate::syntax::diagnostic::{Checked, Reported, Site, with_help};

impl<'a> Elaborator<'a> {
    /// Builds a whole function.
    pub(super) fn entry(&mut self, function: usize) -> Checked<()> {
        let item = &self.module.functions[function];
        self.frames.push(Frame { function, base: 0, call: item.site });
        self.bindings.resize(item.locals.len(), Binding::default());
        self.builder.function.name = item.name.to_string().trim_start_matches("r#").to_owned();
        self.builder.function.options = item.options.clone();
        for generic in &item.generics {
            self.binding(generic.slot).value = self.generic(item, generic).map_or(Value::Poison, Value::from);
        }
        let name = |pattern: &Pattern| match pattern.kind {
            PatternKind::Bind(slot) => item.locals[slot].name.clone(),
            _ => "_".to_owned(),
        };
        // Scalars come first, because the types of tensors may use them as sizes.
        for has_sizes in [false, true] {
            for (n, param) in
                item.params.iter().enumerate().filter(|(_, param)| param.ty.has_sizes() == has_sizes)
            {
                let value = self.input(&param.ty, n, &name(&param.pattern));
                self.bind(&param.pattern, value.unwrap_or(Value::Poison));
            }
        }
        let result = self.body()?.at(item.result.site);
        self.builder.function.outputs =
            self.leaves(&result)?.iter().map(|(leaf, _)| Output { node: leaf.node }).collect();
        Ok(())
    }

    fn generic(&mut self, item: &FnItem, generic: &Generic) -> Option<Array> {
        let local = &item.locals[generic.slot];
        let (ty, conversion) = match generic.constant.as_ref().map(|ty| &ty.kind) {
            Some(TypeKind::Usize) => (Ty::Usize, Conversion::Size),
            Some(TypeKind::Scalar(elem)) => (Ty::Known(*elem), Conversion::Exact),
            Some(_) => return None,
            None => {
                let mut params = item.params.iter().enumerate();
                let kind = params.find_map(|(param, declared)| {
                    Some(VarKind::Declared { param, axis: declared.ty.axis_of(generic.slot)? })
                })?;
                return Some(Array {
                    node: self.builder.var(local.name.clone(), Elem::I64, kind).1,
                    ty: Ty::Usize,
                });
            }
        };
        let elem = self.types.elem(ty);
        Some(Array {
            node: self.rust_constant(local.ident.to_token_stream(), elem, conversion, local.site),
            ty,
        })
    }

    /// The value of a parameter. Only a helper, which is checked but not kept, has one that is a tuple.
    fn input(&mut self, ty: &'a Type, param: usize, name: &str) -> Checked<Value<'a>> {
        let array = match (&ty.referent().kind, self.declared(ty)?) {
            (TypeKind::Tuple(parts), _) => {
                let items = all(parts.iter().map(|part| Ok(self.input(part, param, name)?.at(part.site))))?;
                return self.tuple(items, ty.site);
            }
            (TypeKind::Tensor(..) | TypeKind::Array(..), Declared::Array(Ty::Known(elem), shape)) => {
                let kind = ParamKind::Tensor { elem, shape, mutable: ty.is_mutable() };
                Array::of(self.builder.param(param, Param { name: name.to_owned(), kind }), elem)
            }
            (_, Declared::Array(ty, _)) => {
                let origin = if ty == Ty::Usize { VarKind::Usize } else { VarKind::Scalar };
                let kind =
                    ParamKind::Scalar(self.builder.var(name.to_owned(), self.types.elem(ty), origin).0);
                Array { node: self.builder.param(param, Param { name: name.to_owned(), kind }), ty }
            }
            _ => return Err(Reported),
        };
        if !ty.is_mutable() {
            return Ok(array.into());
        }
        self.bindings.push(Binding { value: array.into(), role: Role::Parameter, ..Binding::default() });
        Ok(Value::Place(Rc::new(Place { binding: self.bindings.len() - 1, steps: Vec::new() })))
    }

    /// Runs the body of the current function, whose parameters are bound, and gives its rounded result.
    pub(super) fn body(&mut self) -> Checked<Value<'a>> {
        let item = self.item();
        let declared = self.declared(&item.result);
        let value = self.arg(&item.body, declared.as_ref().ok()).map(|arg| arg.value);
        self.result(item, value?, &declared?)
    }

    fn result(&mut self, item: &FnItem, value: Value<'a>, declared: &Declared) -> Checked<Value<'a>> {
        let site = result_site(&item.body);
        let is_wanted = !matches!(declared, Declared::Tuple(parts) if parts.is_empty());
        let is_given = !matches!(&value, Value::Tuple(parts) if parts.items.is_empty());
        if is_wanted != is_given {
            return Err(self.result_mismatch(item, is_wanted, site));
        }
        let result = self.ascribe(&value.at(site), declared, "the result")?.at(site);
        self.map_leaves(&result, &mut |this, leaf, _| Ok(leaf.with(this.rounded(leaf))))
    }

    fn result_mismatch(&mut self, item: &FnItem, is_wanted: bool, site: Site) -> Reported {
        if !is_wanted {
            let help = "declare its type after `->`, or write it to a `&mut` parameter";
            return self.report(
                site,
                with_help(format!("`{}` declares no result, but its body gives one", item.name), help),
            );
        }
        let help = match &item.body.kind {
            ExprKind::Block(statements, None) if matches!(statements.last(), Some(Stmt::Expr(_))) => {
                "the result is the last expression, with no `;` after it"
            }
            _ => "end the body with an expression",
        };
        self.report(item.result.site, with_help(format!("the body of `{}` gives no result", item.name), help))
    }
}
