//! Operators and casts.

use super::Elaborator;
use super::element::Domain;
use super::infer::Ty;
use super::value::{Arg, Array, Hint, Pair, Value};
use crate::graph::NodeId;
use crate::scalar::{Alu, Elem};
use crate::syntax::ast::{BinaryOp, Expr, Operand, Type, TypeKind, UnaryOp};
use crate::syntax::diagnostic::{Checked, Reported, Site, with_help};

impl<'a> Elaborator<'a> {
    pub(super) fn unary(
        &mut self,
        op: UnaryOp,
        operand: &'a Expr,
        hint: Hint<'_>,
        site: Site,
    ) -> Checked<Value<'a>> {
        let operand = self.arg(operand, hint)?;
        match op {
            UnaryOp::Neg => self.prefix(Alu::Neg, Domain::Signed, "-", &operand, site),
            UnaryOp::Not => self.prefix(Alu::Not, Domain::Bits, "!", &operand, site),
            UnaryOp::Deref | UnaryOp::Borrow | UnaryOp::BorrowMut => Ok(operand.value),
        }
    }

    fn prefix(
        &mut self,
        alu: Alu,
        domain: Domain,
        symbol: &str,
        operand: &Arg<'a>,
        site: Site,
    ) -> Checked<Value<'a>> {
        self.spend(1)?;
        let array = self.array(operand)?;
        self.expect_domain(array.ty, domain, symbol, site)?;
        self.presume_types(&[array.node], array.ty, alu == Alu::Not);
        if self.types.is_usize(array.ty) {
            let bits = self.builder.bits(array.node);
            let node = self.builder.alu(alu, &[bits]);
            return Ok(match alu {
                Alu::Not => array.with(self.builder.as_usize(node)).into(),
                _ => Array::of(node, Elem::I64).into(),
            });
        }
        let node = self.computed(array);
        Ok(array.with(self.builder.alu(alu, &[node])).into())
    }

    /// Records that the function multiplies values of a type, which the graph does not show for half floats.
    pub(super) fn note_product(&mut self, ty: Ty) {
        let (elem, options) = (self.types.elem(ty), &mut self.builder.function.options);
        self.multiplies_f32 |= elem == Elem::F32;
        options.half_products = (options.half_products || elem.is_half()) && !self.multiplies_f32;
    }

    pub(super) fn binary_chain(
        &mut self,
        first: &'a Expr,
        rest: &'a [Operand],
        hint: Hint<'_>,
    ) -> Checked<Value<'a>> {
        let mut left = self.arg(first, hint);
        for next in rest {
            let value = match (next.op, &left) {
                (BinaryOp::And | BinaryOp::Or, Ok(left)) => self.short_circuit(left, next, hint),
                _ => self
                    .arg(&next.value, hint)
                    .and_then(|right| self.binary(next.op, &left?, &right, next.site)),
            };
            left = value.map(|array| Value::from(array).at(first.site.to(next.value.site)));
        }
        Ok(left?.value)
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: &Arg<'a>,
        right: &Arg<'a>,
        site: Site,
    ) -> Checked<Array> {
        self.spend(1)?;
        self.builder.place = Some(site.place());
        let (a, b) = (self.array(left)?, self.array(right)?);
        let (alu, domain, verb) = match op {
            BinaryOp::Add => (Alu::Add, Domain::Number, "add"),
            BinaryOp::Sub => (Alu::Sub, Domain::Number, "subtract"),
            BinaryOp::Mul => (Alu::Mul, Domain::Number, "multiply"),
            BinaryOp::Div => (Alu::Div, Domain::Number, "divide"),
            BinaryOp::Rem => (Alu::Rem, Domain::Number, "divide"),
            BinaryOp::Shl => (Alu::Shl, Domain::Int, "shift"),
            BinaryOp::Shr => (Alu::Shr, Domain::Int, "shift"),
            BinaryOp::BitAnd | BinaryOp::And => (Alu::And, Domain::Bits, "combine"),
            BinaryOp::BitOr | BinaryOp::Or => (Alu::Or, Domain::Bits, "combine"),
            BinaryOp::BitXor => (Alu::Xor, Domain::Bits, "combine"),
            BinaryOp::Eq => (Alu::Eq, Domain::Any, "compare"),
            BinaryOp::Ne => (Alu::Ne, Domain::Any, "compare"),
            BinaryOp::Lt | BinaryOp::Gt => (Alu::Lt, Domain::Any, "compare"),
            BinaryOp::Le | BinaryOp::Ge => (Alu::Le, Domain::Any, "compare"),
        };
        if op == BinaryOp::BitXor && self.types.elem(a.ty).is_float() {
            return Err(self.report(
                site,
                with_help(
                    "`^` is exclusive or, and does not work on floats",
                    "for a power, write `.powi(n)` or `.powf(y)`",
                ),
            ));
        }
        let is_shift = matches!(alu, Alu::Shl | Alu::Shr);
        if !is_shift {
            self.same_type([(a, left.site), (b, right.site)], verb)?;
        }
        self.expect_domain(a.ty, domain, op.symbol(), site)?;
        self.expect_domain(b.ty, domain, op.symbol(), right.site)?;
        let ty = if is_shift { a.ty } else { self.types.join(a.ty, b.ty) };
        let mut pair = [a, b];
        // A `usize` that meets an `i64` is its bits, unless the result depends on its sign.
        let by_value = op.is_comparison() || matches!(alu, Alu::Div | Alu::Rem);
        if op.is_comparison() {
            pair = pair.map(|array| self.compared(array));
        } else if is_shift && self.types.is_usize(b.ty) {
            pair[1] = self.converted(b, Ty::Known(Elem::I64));
        } else if !is_shift && !by_value {
            pair = pair.map(|array| self.converted(array, ty));
        }
        let operands = self.operands(&[(pair[0], left.site), (pair[1], right.site)], verb)?;
        let (x, y) = match op {
            BinaryOp::Gt | BinaryOp::Ge => (operands[1], operands[0]),
            _ => (operands[0], operands[1]),
        };
        if op == BinaryOp::Mul {
            self.note_product(a.ty);
        }
        if matches!(alu, Alu::Add | Alu::Sub | Alu::Mul) || is_shift {
            self.presume_types(&operands[..if is_shift { 1 } else { 2 }], ty, alu == Alu::Shl);
        }
        let has_usize = pair.iter().any(|array| self.types.is_usize(array.ty));
        let node = match alu {
            _ if has_usize => self.builder.usize_binary(alu, x, y),
            _ if op.is_comparison() => self.builder.compare(alu, x, y),
            Alu::Div | Alu::Rem => self.builder.divide(alu, x, y),
            _ if is_shift => self.builder.shift(alu, x, y),
            _ => self.builder.alu(alu, &operands),
        };
        Ok(match op.is_comparison() {
            true => Array::of(node, Elem::Bool),
            false if has_usize => self.converted(Array { node, ty: Ty::Usize }, ty),
            false => Array { node, ty },
        })
    }

    /// Requires two operands to have one type. `verb` says what is being done with them.
    pub(super) fn same_type(&mut self, mut pair: Pair, verb: &str) -> Checked<()> {
        let [a, b] = pair.map(|(array, _)| array.ty);
        if self.types.unify(a, b) {
            return Ok(());
        }
        let message = format!("cannot {verb} {} and {}", self.types.show(a), self.types.show(b));
        // The side to convert is a `bool`, or else an integer that meets a float, or else the second.
        let (first, second) = (self.types.elem(a), self.types.elem(b));
        if first == Elem::Bool || (first.is_int() && second.is_float()) {
            pair.reverse();
        }
        let help = self.types.conversion(pair[1].0.ty, pair[0].0.ty);
        Err(self.report(pair[1].1, with_help(message, help)))
    }

    /// The nodes of some arrays, each broadcast to their joint shape or left a scalar.
    pub(super) fn operands(&mut self, arrays: &[(Array, Site)], verb: &str) -> Checked<Vec<NodeId>> {
        let shape = self.joint_shape(arrays, verb)?;
        let mut nodes = Vec::new();
        for &(array, _) in arrays {
            let node = self.computed(array);
            nodes.push(self.builder.operand(node, &shape));
        }
        Ok(nodes)
    }

    pub(super) fn cast(&mut self, operand: &Arg<'a>, to: &Type) -> Checked<Value<'a>> {
        let array = self.array(operand)?;
        let to_float = matches!(to.kind, TypeKind::Scalar(elem) if elem.is_float());
        let node = if self.types.is_usize(array.ty) && !to_float {
            self.builder.bits(array.node)
        } else {
            self.computed(array)
        };
        Ok(match to.kind {
            TypeKind::Scalar(Elem::Bool) if !self.types.unify(array.ty, Ty::Known(Elem::Bool)) => {
                let help = self.types.conversion(array.ty, Ty::Known(Elem::Bool));
                return Err(self.report(to.site, with_help("`as` cannot make a `bool`", help)));
            }
            TypeKind::Scalar(elem) => Array::of(self.builder.cast(node, elem), elem).into(),
            TypeKind::Usize => Array { node: self.builder.as_usize(node), ty: Ty::Usize }.into(),
            TypeKind::Error => return Err(Reported),
            _ => {
                let help = "name the element type, as in `x as f32`, for a tensor too";
                return Err(self.report(to.site, with_help("`as` converts to a number type", help)));
            }
        })
    }
}
