//! Literals, the block's constants, and those that only rustc knows.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::ToTokens;

use super::Elaborator;
use super::infer::{Kind, Ty};
use super::value::{Arg, Array, Hint, Value};
use crate::graph::build::Surroundings;
use crate::graph::{NodeId, Op, VarKind};
use crate::scalar::{Elem, Scalar};
use crate::syntax::ast::{Expr, ExprKind, Number, Path, Type, TypeKind};
use crate::syntax::diagnostic::{Checked, Reported, Site, with_help};
use crate::syntax::{Constant, Conversion};

#[derive(Default)]
pub(super) struct Constants<'a> {
    pub outside: Vec<Constant>,
    /// The text, type and node of each entry of `outside`.
    read: Vec<(String, Elem, NodeId)>,
    /// The block's constants. `None` marks one that is left to rustc, or is being evaluated.
    block: HashMap<usize, Option<Value<'a>>>,
    /// Whether the sizes of a type are being evaluated.
    pub are_sizes: bool,
    /// Whether a scalar constant of the block is being evaluated. If it reads one from outside, which may be
    /// of any type, it is left to rustc.
    is_trial: bool,
}

impl<'a> Elaborator<'a> {
    fn literal_type(&mut self, number: &Number, site: Site) -> Ty {
        let kind = if number.float { Kind::Float } else { Kind::Int };
        number.suffix.map_or_else(|| self.types.of_token(site.position, kind), Ty::Known)
    }

    pub(super) fn number(&mut self, number: &Number, site: Site) -> Checked<Value<'a>> {
        let ty = self.literal_type(number, site);
        let elem = self.types.commit(ty);
        let computed = if elem.is_half() { Elem::F32 } else { elem };
        let value = Scalar::parse(computed, &number.digits).filter(|value| value.as_float().is_finite());
        // Carry on with any value: a later use may yet give the literal a wider type.
        let value = value.unwrap_or_else(|| {
            self.report(site, format!("the literal `{}` does not fit in `{elem}`", number.digits));
            Scalar::one(computed)
        });
        Ok(Array { node: self.builder.constant(value), ty }.into())
    }

    /// The operand of `as`. A literal takes the type if it can, and a constant may be any number.
    pub(super) fn cast_operand(&mut self, operand: &'a Expr, to: &Type, hint: Hint<'_>) -> Checked<Arg<'a>> {
        let elem = match to.kind {
            TypeKind::Scalar(elem) if elem.is_half() => Elem::F64,
            TypeKind::Scalar(elem) => elem,
            _ => Elem::U64,
        };
        match &operand.kind {
            ExprKind::Number(number) => {
                let ty = self.literal_type(number, operand.site);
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
                if known_constant(path).is_none() && elem != Elem::Bool && !self.constants.is_trial =>
            {
                let node = self.rust_constant(path.tokens.clone(), elem, Conversion::Cast, operand.site);
                return Ok(Value::from(Array::of(node, elem)).at(operand.site));
            }
            _ => {}
        }
        self.arg(operand, hint)
    }

    pub(super) fn outside_constant(&mut self, path: &Path, site: Site) -> Checked<Value<'a>> {
        if let Some(value) = known_constant(path) {
            return Ok(Array::of(self.builder.constant(value), value.elem).into());
        }
        if self.constants.is_trial {
            return Err(Reported);
        }
        if let [name] = &path.segments[..]
            && matches!(name.as_str(), "None" | "Tensor" | "Self")
        {
            return Err(self.report(
                site,
                with_help(
                    format!("`{name}` is not a value in a kernel"),
                    "a value is a scalar, a tensor or a tuple",
                ),
            ));
        }
        let ty = self.types.of_token(site.position, Kind::Any);
        let named = path.segments.iter().find_map(|segment| Elem::from_name(segment));
        match named.filter(|_| path.segments.iter().any(|segment| segment == "consts")) {
            Some(elem) => _ = self.types.unify(ty, Ty::Known(elem)),
            None => self.types.prefer(ty, named.unwrap_or(Elem::I64)),
        }
        let elem = self.types.commit(ty);
        let conversion = match elem {
            Elem::I64 if self.constants.are_sizes => Conversion::Size,
            Elem::I64 => Conversion::Integer,
            // No use has said which float it is.
            Elem::F64 if matches!(self.types.resolve(ty), Ty::Unknown(_)) => Conversion::Cast,
            _ => Conversion::Exact,
        };
        Ok(Array { node: self.rust_constant(path.tokens.clone(), elem, conversion, site), ty }.into())
    }

    /// The variable for a constant that rustc knows.
    pub(super) fn rust_constant(
        &mut self,
        path: TokenStream,
        elem: Elem,
        conversion: Conversion,
        site: Site,
    ) -> NodeId {
        let name = path.to_string().replace(' ', "");
        let Constants { outside, read, .. } = &mut self.constants;
        let serves = |earlier: Conversion| {
            earlier == conversion || (earlier, conversion) == (Conversion::Size, Conversion::Integer)
        };
        let mut earlier = outside.iter().zip(read.iter());
        if let Some((_, found)) =
            earlier.find(|(constant, read)| read.0 == name && read.1 == elem && serves(constant.conversion))
        {
            return found.2;
        }
        let kind = if conversion == Conversion::Size { VarKind::ConstSize } else { VarKind::Constant };
        let (var, node) = self.builder.var(name.clone(), elem, kind);
        outside.push(Constant { var, path, span: site.first, conversion });
        read.push((name, elem, node));
        node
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
        let (elem, conversion) = match item.definition.as_ref().map(|(ty, _)| &ty.kind) {
            Some(TypeKind::Usize) => (Elem::I64, Conversion::Size),
            Some(TypeKind::Scalar(elem)) => (*elem, Conversion::Exact),
            Some(_) => {
                let message = format!("the macro cannot work out the value of `{name}`");
                return Err(self
                    .report(site, with_help(message, "write it with literals, or pass it as a parameter")));
            }
            None => return self.outside_constant(&Path { segments: Vec::new(), tokens }, site),
        };
        Ok(Array::of(self.rust_constant(tokens, elem, conversion, site), elem).into())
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

/// The value of a path such as `f32::INFINITY` or `u8::MAX`.
fn known_constant(path: &Path) -> Option<Scalar> {
    let [.., ty, name] = &path.segments[..] else { return None };
    if ty == "usize" {
        return (name == "MAX").then(|| Scalar::highest(Elem::I64));
    }
    let elem = Elem::from_name(ty).filter(|&elem| elem != Elem::Bool)?;
    let highest = Scalar::highest(elem);
    // The finite float next to an infinity, and the one next to 1, have the neighbouring bits.
    let beside = |value: Scalar, step: i64| Scalar::from_bits(elem, value.bits.wrapping_add_signed(step));
    Some(match (name.as_str(), elem.is_float()) {
        ("MAX", false) | ("INFINITY", true) => highest,
        ("MIN", false) | ("NEG_INFINITY", true) => Scalar::lowest(elem),
        ("BITS", false) => Scalar::int(Elem::U32, elem.bits().into()),
        ("MAX", true) => beside(highest, -1),
        ("MIN", true) => beside(Scalar::lowest(elem), -1),
        ("NAN", true) => Scalar::float(elem, f64::NAN),
        ("EPSILON", true) => Scalar::float(elem, beside(Scalar::one(elem), 1).as_float() - 1.0),
        _ => return None,
    })
}
