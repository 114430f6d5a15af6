//! Finds the expressions over outside constants that are handed to rustc whole.
//!
//! The macro does not know a constant's type, and takes it from its use. That gives Rust's value, except where the use
//! says nothing of it: under a cast, in a comparison, and where the result depends on the width, since any integer will
//! do as an index. There the expression becomes one constant. Other arithmetic stays, so that bounds follow from it.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::{Cursor, Parser};
use crate::scalar::Elem;
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, Operand, Path, Suffix, SuffixKind, TypeKind, UnaryOp};
use crate::syntax::elaborate::{InStd, in_std};

/// What gives an expression its type. Of two operands, the later kind does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Typing {
    /// Nothing in it: it is made of literals without suffixes.
    Free,
    /// A constant that only rustc knows.
    Open,
    /// Something that the macro knows too.
    Fixed,
}

/// An expression of constants that Rust could evaluate.
#[derive(Clone, Copy)]
pub(super) struct Rust {
    typing: Typing,
    /// Whether rustc can evaluate it while compiling.
    is_const: bool,
    /// Whether its last operation needs the type.
    needs_type: bool,
    /// Its type, if its last operation decides that.
    elem: Option<Elem>,
}

const FIXED: Rust = Rust { typing: Typing::Fixed, is_const: true, needs_type: false, elem: None };

impl Rust {
    fn is_open(self) -> bool {
        self.typing == Typing::Open
    }

    /// The result of an operation that keeps the type, and may depend on its width.
    fn keeping(self, by_width: bool) -> Self {
        // As an index, the result must be known to fit an `i64` while compiling.
        Self { needs_type: by_width && self.is_open() && self.is_const, elem: None, ..self }
    }

    fn giving(self, elem: Option<Elem>) -> Self {
        let typing = if elem.is_some() { Typing::Fixed } else { self.typing };
        Self { typing, needs_type: self.is_open(), elem, ..self }
    }

    fn with(self, other: Self, has_same_type: bool) -> Self {
        let typing = if has_same_type { self.typing.max(other.typing) } else { self.typing };
        Self { typing, is_const: self.is_const && other.is_const, ..self }
    }
}

/// The longest start of a chain that is handed to rustc: its links, its end and what it is.
pub(super) type Handed<'t> = Option<(usize, Cursor<'t>, Rust)>;

impl Parser<'_> {
    pub(super) fn as_rust(&self, expr: &Expr) -> Option<Rust> {
        match &expr.kind {
            ExprKind::Number(number) => match number.suffix {
                Some(elem) => (!elem.is_half()).then_some(FIXED),
                None => Some(Rust { typing: Typing::Free, ..FIXED }),
            },
            ExprKind::Const(item) => self.items.are_numbers[*item].then_some(FIXED),
            ExprKind::Outside(path) => {
                let named = path.segments.iter().find_map(|segment| Elem::from_name(segment));
                let is_open =
                    path.elem.or(named).is_none() && !path.segments.iter().any(|name| name == "usize");
                let typing = if is_open { Typing::Open } else { Typing::Fixed };
                (!named.is_some_and(Elem::is_half)).then_some(Rust {
                    typing,
                    is_const: path.is_const,
                    ..FIXED
                })
            }
            ExprKind::Unary(op @ (UnaryOp::Neg | UnaryOp::Not), operand) => {
                Some(self.as_rust(operand)?.keeping(*op == UnaryOp::Not))
            }
            ExprKind::Binary(first, rest) => rest
                .iter()
                .try_fold(self.as_rust(first)?, |left, next| self.after_operator(left, next, false)),
            ExprKind::Postfix(base, suffixes) => suffixes
                .iter()
                .try_fold(self.as_rust(base)?, |receiver, next| self.after_suffix(receiver, next)),
            _ => None,
        }
    }

    /// `is_alone` says that the left side is one constant, whose remainder fits an index even if it does not.
    pub(super) fn after_operator(&self, left: Rust, next: &Operand, is_alone: bool) -> Option<Rust> {
        let right = self.as_rust(&next.value)?;
        let both = left.with(right, !matches!(next.op, BinaryOp::Shl | BinaryOp::Shr));
        match next.op {
            BinaryOp::And | BinaryOp::Or => None,
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div => Some(both.keeping(false)),
            // A divisor that the macro cannot see may be zero, under a condition that keeps it from being used.
            BinaryOp::Rem => Some(both.keeping(is_alone && !right.is_open())),
            op if op.is_comparison() => Some(both.giving(Some(Elem::Bool))),
            _ => Some(both.keeping(true)),
        }
    }

    pub(super) fn after_suffix(&self, receiver: Rust, next: &Suffix) -> Option<Rust> {
        match &next.kind {
            SuffixKind::Cast(ty) => match ty.kind {
                TypeKind::Scalar(elem) if elem.is_half() || elem == Elem::Bool => None,
                TypeKind::Scalar(_) | TypeKind::Usize => Some(Rust { is_const: receiver.is_const, ..FIXED }),
                _ => None,
            },
            SuffixKind::Method(method) if receiver.is_open() && method.type_args.is_none() => {
                let InStd { gives, takes_own_type, by_width, is_const } = in_std(method)?;
                let mut all = receiver.with(Rust { is_const, ..FIXED }, false);
                for arg in &method.args {
                    all = all.with(self.as_rust(arg)?, takes_own_type);
                }
                Some(gives.map_or(all.keeping(by_width), |elem| all.giving(elem)))
            }
            _ => None,
        }
    }

    /// Notes the start of a chain, which has this many links and ends here, if it must be handed to rustc.
    pub(super) fn note<'t>(handed: &mut Handed<'t>, rust: Option<Rust>, links: usize, end: &Cursor<'t>) {
        if let Some(rust) = rust.filter(|rust| rust.needs_type) {
            *handed = Some((links, *end, rust));
        }
    }

    /// An expression that has just been read from `start`, as one constant if it must be handed to rustc.
    pub(super) fn hand_if_needed(
        &self,
        expr: Expr,
        is_cast: bool,
        start: Cursor<'_>,
        end: &Cursor<'_>,
    ) -> Expr {
        match self.as_rust(&expr) {
            _ if matches!(expr.kind, ExprKind::Outside(_)) => expr,
            Some(rust) if rust.needs_type || (is_cast && rust.is_open()) => hand(expr, rust, start, end),
            _ => expr,
        }
    }
}

/// An expression, whose tokens lie between two cursors, as one constant.
pub(super) fn hand(expr: Expr, rust: Rust, start: Cursor<'_>, end: &Cursor<'_>) -> Expr {
    let (site, tokens) = (expr.site, unbracketed(end.stream_since(start)));
    let path =
        Path { segments: Vec::new(), tokens, elem: rust.elem, is_const: rust.is_const, parts: Some(expr) };
    Expr { kind: ExprKind::Outside(Box::new(path)), site }
}

/// rustc would warn of brackets round a whole argument.
fn unbracketed(mut tokens: TokenStream) -> TokenStream {
    while let [TokenTree::Group(group)] = &tokens.clone().into_iter().take(2).collect::<Vec<_>>()[..]
        && group.delimiter() == Delimiter::Parenthesis
    {
        tokens = group.stream();
    }
    tokens
}
