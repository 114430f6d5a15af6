//! Literals, the block's constants, and those that only rustc knows.

use std::collections::HashMap;

use quote::ToTokens;

use super::Elaborator;
use super::infer::{Kind, Ty};
use super::outside::Outside;
use super::value::{Arg, Array, Hint, Value};
use crate::graph::Op;
use crate::graph::build::Surroundings;
use crate::scalar::{Elem, Scalar};
use crate::syntax::Conversion;
use crate::syntax::ast::{Expr, ExprKind, Number, Path, Type, TypeKind};
use crate::syntax::diagnostic::{Checked, Site, with_help};

#[derive(Default)]
pub(super) struct Constants<'a> {
    pub outside: Outside,
    /// The block's constants. `None` marks one that is left to rustc, or is being evaluated.
    block: HashMap<usize, Option<Value<'a>>>,
    /// Whether the sizes of a type are being evaluated.
    pub are_sizes: bool,
    /// Whether a scalar constant of the block is being evaluated. If it reads one from outside, which may be
    /// of any type, it is left to rustc.
    pub is_trial: bool,
}

impl<'a> Elaborator<'a> {
    fn literal_type(&mut self, number: &Number, site: Site) -> Ty {
        let kind = if number.float { Kind::Float } else { Kind::Int };
        match number.suffix {
            Some(_) if number.is_usize => Ty::Usize,
            Some(elem) => Ty::Known(elem),
            None => self.types.of_token(site.position, kind),
        }
    }

    pub(super) fn number(&mut self, number: &Number, site: Site) -> Checked<Value<'a>> {
        let mut ty = self.literal_type(number, site);
        let elem = self.types.commit(ty);
        if number.digits.starts_with('-') && self.types.is_usize(ty) {
            ty = Ty::Known(Elem::I64);
        }
        let (computed, name) = match elem {
            _ if self.types.is_usize(ty) => (Elem::U64, "usize"),
            _ => (if elem.is_half() { Elem::F32 } else { elem }, elem.name()),
        };
        let value = Scalar::parse(computed, &number.digits).filter(|value| value.as_float().is_finite());
        // Carry on with any value: a later use may yet give the literal a wider type.
        let value = value.unwrap_or_else(|| {
            self.report(site, format!("the literal `{}` does not fit in `{name}`", number.digits));
            Scalar::one(computed)
        });
        Ok(self.scalar_constant(value, ty).into())
    }

    /// A value that the macro knows, in a type that holds it.
    pub(super) fn scalar_constant(&mut self, value: Scalar, ty: Ty) -> Array {
        let is_usize = self.types.is_usize(ty);
        let node =
            if is_usize { self.builder.usize_constant(value.as_int()) } else { self.builder.constant(value) };
        Array { node, ty }
    }

    /// The operand of `as`. A literal takes the type if it can, and a constant may be any number.
    pub(super) fn cast_operand(&mut self, operand: &'a Expr, to: &Type, hint: Hint<'_>) -> Checked<Arg<'a>> {
        let elem = if let TypeKind::Scalar(elem) = to.kind { elem } else { Elem::U64 };
        match &operand.kind {
            ExprKind::Number(number) => {
                let (ty, elem) =
                    (self.literal_type(number, operand.site), if elem.is_half() { Elem::F64 } else { elem });
                self.types.prefer(
                    ty,
                    if matches!(to.kind, TypeKind::Usize) && number.digits.starts_with('-') {
                        Elem::I64
                    } else {
                        elem
                    },
                );
            }
            ExprKind::Outside(path)
                if known_constant(path).is_none()
                    && self.as_sizes(path, false).is_none()
                    && elem != Elem::Bool
                    && !self.constants.is_trial =>
            {
                let node = self.rust_constant(path.tokens.clone(), elem, Conversion::Cast, operand.site);
                return Ok(Value::from(Array::of(node, elem)).at(operand.site));
            }
            _ => {}
        }
        self.arg(operand, hint)
    }

    /// A `const` of the block: its value if the macro can work that out, and else whatever rustc makes of it.
    pub(super) fn block_constant(&mut self, position: usize, site: Site) -> Checked<Value<'a>> {
        let item = &self.module.consts[position];
        if !self.constants.block.contains_key(&position) {
            self.constants.block.insert(position, None);
            let (mistakes, was_dead) = (self.mistakes.len(), std::mem::take(&mut self.is_dead));
            // The value serves every use, so its checks must not depend on what encloses the first.
            let surroundings = self.builder.move_to(Surroundings::default());
            let value =
                item.definition.as_ref().and_then(|(ty, value)| self.constant_value(ty, value).ok()?);
            self.builder.move_to(surroundings);
            let value = value.filter(|_| self.mistakes.len() == mistakes);
            self.mistakes.truncate(mistakes);
            self.is_dead = was_dead;
            self.constants.block.insert(position, value);
        }
        if let Some(value) = &self.constants.block[&position] {
            return Ok(value.clone());
        }
        let mut name = item.name.clone();
        name.set_span(site.first);
        let tokens = name.to_token_stream();
        let (ty, conversion) = match item.definition.as_ref().map(|(ty, _)| &ty.kind) {
            Some(TypeKind::Usize) => (Ty::Usize, Conversion::Size),
            Some(TypeKind::Scalar(elem)) => (Ty::Known(*elem), Conversion::Exact),
            Some(_) => {
                let message = format!("the macro cannot work out the value of `{name}`");
                return Err(self
                    .report(site, with_help(message, "write it with literals, or pass it as a parameter")));
            }
            None => {
                let ty = self.types.of_token(site.position, Kind::Any);
                return self.typed_by_use(tokens, ty, site);
            }
        };
        let elem = self.types.elem(ty);
        Ok(Array { node: self.rust_constant(tokens, elem, conversion, site), ty }.into())
    }

    fn constant_value(&mut self, ty: &'a Type, value: &'a Expr) -> Checked<Option<Value<'a>>> {
        let declared = self.declared(ty)?;
        let are_sizes = std::mem::replace(&mut self.constants.are_sizes, false);
        let is_trial = std::mem::replace(&mut self.constants.is_trial, !ty.has_sizes());
        let arg = self.arg(value, None);
        (self.constants.are_sizes, self.constants.is_trial) = (are_sizes, is_trial);
        let arg = self.ascribe(&arg?, &declared, "the constant")?.at(value.site);
        let is_usize = matches!(ty.kind, TypeKind::Usize);
        let is_known = self.leaves(&arg)?.iter().all(|(leaf, _)| match self.builder[leaf.node].op {
            Op::Const(value) => !is_usize || value.as_int() >= 0,
            // An array is no use to us as a Rust constant, so it is computed from those that it mentions.
            _ => !self.shape(*leaf).is_empty(),
        });
        Ok(is_known.then_some(arg.value))
    }
}

/// The value and the type of a path such as `f32::INFINITY` or `u8::MAX`.
pub(super) fn known_constant(path: &Path) -> Option<(Scalar, Ty)> {
    let [.., ty, name] = &path.segments[..] else { return None };
    let elem =
        if ty == "usize" { Elem::U64 } else { Elem::from_name(ty).filter(|&elem| elem != Elem::Bool)? };
    let highest = Scalar::highest(elem);
    // The finite float next to an infinity, and the one next to 1, have the neighbouring bits.
    let beside = |value: Scalar, step: i64| Scalar::from_bits(elem, value.bits.wrapping_add_signed(step));
    let value = match (name.as_str(), elem.is_float()) {
        ("MAX", false) | ("INFINITY", true) => highest,
        ("MIN", false) | ("NEG_INFINITY", true) => Scalar::lowest(elem),
        ("BITS", false) => Scalar::int(Elem::U32, elem.bits().into()),
        ("MAX", true) => beside(highest, -1),
        ("MIN", true) => beside(Scalar::lowest(elem), -1),
        ("NAN", true) => Scalar::float(elem, f64::NAN),
        ("EPSILON", true) => Scalar::float(elem, beside(Scalar::one(elem), 1).as_float() - 1.0),
        _ => return None,
    };
    Some((value, if ty == "usize" && name != "BITS" { Ty::Usize } else { Ty::Known(value.elem) }))
}
