//! The constants that only rustc knows. Each is a variable, whose type comes from its uses.

use std::collections::HashSet;

use proc_macro2::TokenStream;

use super::Elaborator;
use super::constant::known_constant;
use super::infer::{Kind, Ty};
use super::value::{Array, Value};
use crate::graph::{NodeId, Op, VarKind};
use crate::scalar::{Alu, Elem};
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, Path};
use crate::syntax::diagnostic::{Checked, Reported, Site, with_help};
use crate::syntax::{Constant, Conversion};

#[derive(Default)]
pub(super) struct Outside {
    pub constants: Vec<Constant>,
    /// The node of each.
    nodes: Vec<NodeId>,
    /// The nodes whose constants have been given a type.
    presumed: HashSet<NodeId>,
}

/// What messages and the `morok` program call a constant.
fn name_of(tokens: &TokenStream) -> String {
    tokens.to_string().split_whitespace().map(|word| if word == "as" { " as " } else { word }).collect()
}

impl<'a> Elaborator<'a> {
    pub(super) fn outside_constant(&mut self, path: &'a Path, site: Site) -> Checked<Value<'a>> {
        if let Some((value, ty)) = known_constant(path) {
            return Ok(self.scalar_constant(value, ty).into());
        }
        if let Some(parts) = self.as_sizes(path, self.constants.are_sizes) {
            return Ok(self.arg(parts, None)?.value);
        }
        if let [name] = &path.segments[..]
            && matches!(name.as_str(), "None" | "Tensor" | "Self")
        {
            let help = "a value is a scalar, a tensor or a tuple";
            return Err(self.report(site, with_help(format!("`{name}` is not a value in a kernel"), help)));
        }
        let ty = path.elem.map_or_else(|| self.types.of_token(site.position, Kind::Any), Ty::Known);
        match path.segments.iter().find_map(|segment| Elem::from_name(segment)) {
            Some(elem) if path.segments.iter().any(|segment| segment == "consts") => {
                self.types.unify(ty, Ty::Known(elem));
            }
            Some(elem) => self.types.prefer(ty, elem),
            None => {}
        }
        self.typed_by_use(path.tokens.clone(), ty, site)
    }

    /// A constant, in whichever type its uses have given it so far.
    pub(super) fn typed_by_use(&mut self, tokens: TokenStream, ty: Ty, site: Site) -> Checked<Value<'a>> {
        if self.constants.is_trial {
            return Err(Reported);
        }
        self.types.widen_default(ty);
        let elem = self.types.commit(ty);
        let conversion = match elem {
            Elem::I64 if self.constants.are_sizes => Conversion::Size,
            Elem::I64 => Conversion::Integer,
            Elem::F64 if self.types.is_open(ty) => Conversion::Presumed,
            _ => Conversion::Exact,
        };
        let node = self.rust_constant(tokens, elem, conversion, site);
        if matches!(self.builder[node].op, Op::Size(_)) {
            self.types.unify(ty, Ty::Usize);
        }
        Ok(Array { node, ty }.into())
    }

    /// The parts of an expression, if they are arithmetic on sizes. Their type is known, and bounds follow from them.
    /// `are_sizes` says that any constant is one here.
    pub(super) fn as_sizes(&self, path: &'a Path, are_sizes: bool) -> Option<&'a Expr> {
        path.parts.as_ref().filter(|parts| self.is_of_sizes(parts, are_sizes))
    }

    fn is_of_sizes(&self, expr: &Expr, are_sizes: bool) -> bool {
        match &expr.kind {
            ExprKind::Number(number) => !number.float,
            ExprKind::Const(_) => true,
            ExprKind::Outside(path) => match &path.parts {
                Some(parts) => self.is_of_sizes(parts, are_sizes),
                None => are_sizes || self.find(&name_of(&path.tokens), Elem::I64, Conversion::Size).is_some(),
            },
            ExprKind::Binary(first, rest) => {
                let is_arithmetic =
                    |op: BinaryOp| op.is_comparison() || op.precedence() >= BinaryOp::Add.precedence();
                self.is_of_sizes(first, are_sizes)
                    && rest
                        .iter()
                        .all(|next| is_arithmetic(next.op) && self.is_of_sizes(&next.value, are_sizes))
            }
            _ => false,
        }
    }

    /// The variable that an earlier use has made, if it serves for this one.
    fn find(&self, name: &str, elem: Elem, conversion: Conversion) -> Option<NodeId> {
        let Outside { constants, nodes, .. } = &self.constants.outside;
        let position = constants.iter().position(|earlier| {
            let var = &self.builder.function.vars[earlier.var];
            let is_integer = !matches!(earlier.conversion, Conversion::Cast | Conversion::Exact);
            var.name == name
                && var.elem == elem
                && (earlier.conversion == conversion || (conversion == Conversion::Integer && is_integer))
        });
        position.map(|position| nodes[position])
    }

    /// The variable for a constant that rustc knows.
    pub(super) fn rust_constant(
        &mut self,
        path: TokenStream,
        elem: Elem,
        conversion: Conversion,
        site: Site,
    ) -> NodeId {
        let name = name_of(&path);
        self.find(&name, elem, conversion).unwrap_or_else(|| {
            let kind = if conversion == Conversion::Size { VarKind::ConstSize } else { VarKind::Constant };
            let (var, node) = self.builder.var(name, elem, kind);
            self.constants.outside.constants.push(Constant { var, path, span: site.first, conversion });
            self.constants.outside.nodes.push(node);
            node
        })
    }

    /// Sees that an operation of the type `ty` does not read a narrower constant as an `i64`, where that could change
    /// its value. If the result does not depend on the width but for overflow, any integer will do as an index.
    pub(super) fn presume_types(&mut self, operands: &[NodeId], ty: Ty, by_width: bool) {
        let is_of_constants = matches!(ty, Ty::Unknown(_)) && self.types.elem(ty) == Elem::I64;
        if !is_of_constants
            || self.constants.outside.constants.is_empty()
            || (!by_width && self.types.is_wanted(ty))
        {
            return;
        }
        let presumed = if self.types.is_usize(ty) { Conversion::PresumedUsize } else { Conversion::Presumed };
        let (outside, mut stack) = (&mut self.constants.outside, operands.to_vec());
        while let Some(id) = stack.pop() {
            let node = &self.builder[id];
            if !matches!(node.elem, Elem::I64 | Elem::U64) || !outside.presumed.insert(id) {
                continue;
            }
            match node.op {
                Op::Var(var) => {
                    let is_loose = |constant: &&mut Constant| {
                        constant.var == var && constant.conversion == Conversion::Integer
                    };
                    outside
                        .constants
                        .iter_mut()
                        .filter(is_loose)
                        .for_each(|constant| constant.conversion = presumed);
                }
                Op::Index(_) => {}
                Op::At { .. } | Op::Alu(Alu::Shl | Alu::Shr) => stack.push(node.sources[0]),
                _ => stack.extend(&node.sources),
            }
        }
    }
}
