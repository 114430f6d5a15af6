//! The rules for signatures, and each signature as the macro needs it.

use quote::format_ident;

use super::ast::{ExprKind, FnItem, Generic, Param, PatternKind, Type, TypeKind};
use super::diagnostic::{Diagnostic, Site, with_help};
use super::{ConstGeneric, Form, Kernel, Parameter, Passing};

/// Checks a signature, adding its mistakes to the item's. A type at fault is replaced by an error.
pub(super) fn signature(item: &mut FnItem) -> Kernel {
    // Rust could not call a private function that takes a tuple, so it can only be meant for the block.
    let takes_tuple = item.params.iter().any(|param| matches!(param.ty.referent().kind, TypeKind::Tuple(_)));
    item.helper |= takes_tuple && matches!(item.vis, syn::Visibility::Inherited);
    let mut rules = Rules { helper: item.helper, errors: Vec::new() };
    item.params.iter_mut().for_each(|param| rules.enforce(&mut param.ty, Rules::parameter));
    rules.enforce(&mut item.result, Rules::result);
    let const_generics = item.generics.iter().filter_map(|generic| rules.generic(item, generic)).collect();
    if !item.helper {
        rules.array_lengths(item);
    }
    item.errors.append(&mut rules.errors);
    Kernel {
        attrs: item.attrs.clone(),
        vis: item.vis.clone(),
        name: item.name.clone(),
        companions: item.companions.clone().unwrap_or_else(|| item.name.clone()),
        helper: item.helper,
        const_generics,
        params: item.params.iter().enumerate().map(|(n, param)| parameter(item, n, param)).collect(),
        result: form(&item.result),
        constants: Vec::new(),
        function: None,
        errors: Vec::new(),
    }
}

struct Rules {
    helper: bool,
    errors: Vec<Diagnostic>,
}

impl Rules {
    fn report(&mut self, site: Site, message: String) {
        self.errors.push(Diagnostic { site, message });
    }

    fn enforce(&mut self, ty: &mut Type, rule: fn(&Self, &Type) -> Option<String>) {
        if let Some(message) = rule(self, ty) {
            self.report(ty.site, message);
            ty.kind = TypeKind::Error;
        }
    }

    /// What is wrong with the type of a parameter.
    fn parameter(&self, ty: &Type) -> Option<String> {
        let borrowed = matches!(ty.kind, TypeKind::Ref { .. });
        match &ty.referent().kind {
            TypeKind::Infer => Some("a signature needs its types written out".to_owned()),
            TypeKind::Tensor(_, sizes) if sizes.iter().any(|size| matches!(size.kind, ExprKind::Infer)) => {
                Some(with_help(
                    "only a result or a `let` can leave a size as `_`",
                    "declare a name for it, as in `fn f<N>`",
                ))
            }
            TypeKind::Tuple(parts) if self.helper => parts.iter().find_map(|part| self.parameter(part)),
            _ if self.helper => None,
            TypeKind::Tuple(_) => Some(with_help(
                "only a helper can take a tuple",
                "pass the parts separately, or mark the function `#[morok(helper)]`",
            )),
            TypeKind::Tensor(..) if !borrowed => {
                Some(with_help("a tensor is passed by reference", "write `&Tensor<…>` or `&mut Tensor<…>`"))
            }
            TypeKind::Scalar(_) | TypeKind::Usize if borrowed => Some(with_help(
                "a scalar is passed by value",
                "remove the `&`; to change one number in place, take a `&mut Tensor<f32>`",
            )),
            _ => None,
        }
    }

    /// What is wrong with the type of a result.
    fn result(&self, ty: &Type) -> Option<String> {
        match &ty.kind {
            TypeKind::Infer => self.parameter(ty),
            TypeKind::Tuple(parts) => parts.iter().find_map(|part| self.result(part)),
            TypeKind::Ref { .. } => {
                Some(with_help("a result is a new value, not a reference", "remove the `&`"))
            }
            TypeKind::Usize if !self.helper => {
                Some(with_help("a result cannot be a `usize`", "indices and sizes are `i64` in a kernel"))
            }
            _ => None,
        }
    }

    fn generic(&mut self, item: &FnItem, generic: &Generic) -> Option<ConstGeneric> {
        let local = &item.locals[generic.slot];
        let Some(ty) = &generic.constant else {
            if !item.params.iter().any(|param| param.ty.axis_of(generic.slot).is_some())
                && item.errors.is_empty()
                && self.errors.is_empty()
            {
                let name = &local.name;
                let message = format!("the size `{name}` does not stand alone in the type of any input");
                let help = format!("take a `usize` parameter instead, or declare `const {name}: usize`");
                self.report(local.site, with_help(message, help));
            }
            return None;
        };
        let elem = match ty.kind {
            TypeKind::Scalar(elem) if !elem.is_float() => Some(elem),
            TypeKind::Usize | TypeKind::Error => None,
            _ => {
                self.report(ty.site, "a const generic is a `usize`, another integer or a `bool`".to_owned());
                None
            }
        };
        Some(ConstGeneric { name: local.ident.clone(), elem })
    }

    /// Rust must know the length of a plain array, so it cannot be a declared size or a parameter.
    fn array_lengths(&mut self, item: &mut FnItem) {
        let known =
            |slot| item.generics.iter().any(|generic| generic.slot == slot && generic.constant.is_some());
        let mut types: Vec<&mut Type> = item.params.iter_mut().map(|param| &mut param.ty).collect();
        types.push(&mut item.result);
        while let Some(ty) = types.pop() {
            let mut lengths = Vec::new();
            if let TypeKind::Array(_, sizes, _) = &ty.referent().kind {
                lengths.extend(sizes);
            }
            while let Some(length) = lengths.pop() {
                match &length.kind {
                    ExprKind::Binary(first, rest) => {
                        lengths.extend(rest.iter().map(|next| &next.value).chain([&**first]))
                    }
                    ExprKind::Block(_, Some(inner)) => lengths.push(inner),
                    ExprKind::Local(slot) if !known(*slot) => {
                        let name = &item.locals[*slot].name;
                        let message = format!(
                            "`{name}` is not known until the call, so a plain array cannot have that length"
                        );
                        self.report(
                            length.site,
                            with_help(message, format!("use a `Tensor`, or declare `const {name}: usize`")),
                        );
                        ty.kind = TypeKind::Error;
                        break;
                    }
                    _ => {}
                }
            }
            if let TypeKind::Tuple(parts) = &mut ty.kind {
                types.extend(parts);
            }
        }
    }
}

fn parameter(item: &FnItem, position: usize, param: &Param) -> Parameter {
    let name = match param.pattern.kind {
        PatternKind::Bind(slot) => item.locals[slot].ident.clone(),
        _ => format_ident!("_{position}", span = param.pattern.site.first),
    };
    let passing = match param.ty.kind {
        TypeKind::Ref { mutable: true, .. } => Passing::Mutable,
        TypeKind::Ref { .. } => Passing::Shared,
        _ => Passing::Value,
    };
    Parameter { name, passing, form: form(&param.ty) }
}

fn form(ty: &Type) -> Form {
    match &ty.kind {
        TypeKind::Scalar(elem) => Form::Scalar(*elem),
        TypeKind::Usize => Form::Usize,
        TypeKind::Tensor(elem, sizes) => Form::Tensor { elem: *elem, rank: sizes.len() },
        TypeKind::Array(elem, _, lengths) => Form::Array { elem: *elem, lengths: lengths.clone() },
        TypeKind::Tuple(parts) => Form::Tuple(parts.iter().map(form).collect()),
        TypeKind::Ref { to, .. } => form(to),
        TypeKind::Infer | TypeKind::Error => Form::Invalid,
    }
}
