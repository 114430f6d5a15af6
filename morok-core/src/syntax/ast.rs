//! The syntax tree of a block, with names resolved.
//!
//! Chains of operators, methods and `else if` are lists rather than nests, so the tree is only as deep as
//! the source's brackets, and may be walked and dropped by recursion.

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;

use super::diagnostic::{Diagnostic, Site};
use crate::graph::Options;
use crate::scalar::Elem;

/// The items of a block.
#[derive(Default)]
pub(super) struct Module {
    pub consts: Vec<ConstItem>,
    pub functions: Vec<FnItem>,
    /// The functions that have each name.
    pub namesakes: HashMap<String, Vec<usize>>,
    /// The length of the source.
    pub tokens: usize,
}

pub(super) struct ConstItem {
    pub name: Ident,
    /// The whole item.
    pub tokens: TokenStream,
    /// The type and value, if they are in the language. If not, only rustc knows the constant.
    pub definition: Option<(Type, Expr)>,
}

pub(super) struct FnItem {
    pub attrs: Vec<syn::Attribute>,
    pub vis: syn::Visibility,
    pub name: Ident,
    pub site: Site,
    pub options: Options,
    /// The string of its `schedule` option.
    pub schedule: Option<Site>,
    pub helper: bool,
    pub companions: Option<Ident>,
    pub generics: Vec<Generic>,
    pub params: Vec<Param>,
    pub result: Type,
    pub body: Expr,
    /// Every variable, indexed by [`Slot`].
    pub locals: Vec<Local>,
    /// The mistakes found before elaboration.
    pub errors: Vec<Diagnostic>,
}

impl FnItem {
    /// The text of its `#[cfg]` attributes.
    pub fn conditions(&self) -> Vec<String> {
        let conditions = self.attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
        conditions.map(|attr| attr.to_token_stream().to_string()).collect()
    }
}

/// Names an entry of [`FnItem::locals`]. Each binding in the source has its own.
pub(super) type Slot = usize;

pub(super) struct Local {
    pub name: String,
    pub ident: Ident,
    pub site: Site,
    pub mutable: bool,
}

/// A declared size, or a const generic with its type.
pub(super) struct Generic {
    pub slot: Slot,
    pub constant: Option<Type>,
}

pub(super) struct Param {
    pub pattern: Pattern,
    pub ty: Type,
}

pub(super) struct Type {
    pub kind: TypeKind,
    pub site: Site,
}

pub(super) enum TypeKind {
    Scalar(Elem),
    Usize,
    Tensor(Elem, Vec<Expr>),
    /// A plain array, with its lengths both parsed and as written.
    Array(Elem, Vec<Expr>, Vec<TokenStream>),
    Tuple(Vec<Type>),
    Ref {
        mutable: bool,
        to: Box<Type>,
    },
    Infer,
    Error,
}

impl Type {
    /// The type behind any references.
    pub fn referent(&self) -> &Self {
        match &self.kind {
            TypeKind::Ref { to, .. } => to.referent(),
            _ => self,
        }
    }

    /// The sizes of a tensor or a plain array.
    pub fn sizes(&self) -> &[Expr] {
        match &self.referent().kind {
            TypeKind::Tensor(_, sizes) | TypeKind::Array(_, sizes, _) => sizes,
            _ => &[],
        }
    }

    /// Whether it holds a tensor or a plain array that has sizes.
    pub fn has_sizes(&self) -> bool {
        match &self.referent().kind {
            TypeKind::Tuple(parts) => parts.iter().any(Self::has_sizes),
            _ => !self.sizes().is_empty(),
        }
    }

    /// The first axis whose size is this variable, standing alone.
    pub fn axis_of(&self, slot: Slot) -> Option<usize> {
        match &self.referent().kind {
            TypeKind::Tuple(parts) => parts.iter().find_map(|part| part.axis_of(slot)),
            _ => self.sizes().iter().position(|size| size.as_local() == Some(slot)),
        }
    }

    /// Whether it is a scalar or a tuple of scalars.
    pub fn is_scalar(&self) -> bool {
        match &self.kind {
            TypeKind::Scalar(_) | TypeKind::Usize => true,
            TypeKind::Tuple(parts) => parts.iter().all(Self::is_scalar),
            _ => false,
        }
    }

    pub fn is_mutable(&self) -> bool {
        matches!(self.kind, TypeKind::Ref { mutable: true, .. })
    }
}

pub(super) struct Pattern {
    pub kind: PatternKind,
    pub site: Site,
}

pub(super) enum PatternKind {
    Bind(Slot),
    Wild,
    Tuple(Vec<Pattern>),
}

pub(super) struct Expr {
    pub kind: ExprKind,
    pub site: Site,
}

impl Expr {
    /// The variables that writing to it changes.
    pub fn targets(&self) -> Vec<Slot> {
        match &self.kind {
            ExprKind::Local(slot) => vec![*slot],
            ExprKind::Unary(_, inner) | ExprKind::Postfix(inner, _) => inner.targets(),
            ExprKind::Tuple(parts) => parts.iter().flat_map(Self::targets).collect(),
            _ => Vec::new(),
        }
    }

    /// The variable, if this is one standing alone.
    pub fn as_local(&self) -> Option<Slot> {
        match &self.kind {
            ExprKind::Local(slot) => Some(*slot),
            ExprKind::Block(statements, Some(inner)) if statements.is_empty() => inner.as_local(),
            _ => None,
        }
    }
}

pub(super) enum ExprKind {
    Number(Number),
    Bool(bool),
    Str(String),
    Local(Slot),
    /// This entry of [`Module::consts`].
    Const(usize),
    /// A constant that only Rust defines.
    Outside(Box<Path>),
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    Repeat(Box<Expr>, Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// Operators applied from left to right.
    Binary(Box<Expr>, Vec<Operand>),
    Postfix(Box<Expr>, Vec<Suffix>),
    Call(Box<Call>),
    Closure(Box<Closure>),
    Block(Vec<Stmt>, Option<Box<Expr>>),
    /// The conditions with their branches, and the last `else`.
    If(Vec<(Expr, Expr)>, Option<Box<Expr>>),
    Loop(Box<Loop>),
    Break,
    Continue,
    Range {
        ends: Box<[Option<Expr>; 2]>,
        inclusive: bool,
    },
    /// The `_` that leaves a size to the value.
    Infer,
    Assign {
        target: Box<Expr>,
        op: Option<BinaryOp>,
        value: Box<Expr>,
    },
    /// Something that has been reported.
    Error,
}

pub(super) struct Loop {
    pub header: Header,
    pub body: Expr,
    /// Its keyword.
    pub site: Site,
    /// The first variable that it binds, and those from outside that it assigns to or lends as `&mut`.
    pub first_slot: Slot,
    pub assigned: Vec<Slot>,
    pub has_break: bool,
}

pub(super) enum Header {
    For(Pattern, Expr),
    While(Expr),
    Loop,
}

pub(super) struct Number {
    /// In decimal, with any sign.
    pub digits: String,
    pub float: bool,
    pub suffix: Option<Elem>,
    pub is_usize: bool,
}

/// The name of a Rust constant, or an expression over some that rustc evaluates.
pub(super) struct Path {
    /// An expression has none.
    pub segments: Vec<String>,
    pub tokens: TokenStream,
    /// The type, if an expression's last operation decides it.
    pub elem: Option<Elem>,
    /// Whether rustc can evaluate it while compiling.
    pub is_const: bool,
    /// The expression.
    pub parts: Option<Expr>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UnaryOp {
    Neg,
    Not,
    Deref,
    Borrow,
    BorrowMut,
}

/// An operator and its right side.
pub(super) struct Operand {
    pub op: BinaryOp,
    pub site: Site,
    pub value: Expr,
}

macro_rules! binary_operators {
    ($($variant:ident $symbol:literal $precedence:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum BinaryOp { $($variant,)* }

        impl BinaryOp {
            pub fn from_symbol(symbol: &str) -> Option<Self> {
                match symbol { $($symbol => Some(Self::$variant),)* _ => None }
            }

            pub fn symbol(self) -> &'static str {
                match self { $(Self::$variant => $symbol,)* }
            }

            /// Higher binds tighter.
            pub fn precedence(self) -> u8 {
                match self { $(Self::$variant => $precedence,)* }
            }
        }
    };
}

binary_operators! {
    Mul "*" 9, Div "/" 9, Rem "%" 9,
    Add "+" 8, Sub "-" 8,
    Shl "<<" 7, Shr ">>" 7,
    BitAnd "&" 6,
    BitXor "^" 5,
    BitOr "|" 4,
    Eq "==" 3, Ne "!=" 3, Lt "<" 3, Le "<=" 3, Gt ">" 3, Ge ">=" 3,
    And "&&" 2,
    Or "||" 1,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        self.precedence() == Self::Eq.precedence()
    }
}

pub(super) struct Suffix {
    pub kind: SuffixKind,
    pub site: Site,
}

pub(super) enum SuffixKind {
    Method(Method),
    Subscript(Vec<Expr>),
    Field(usize),
    Cast(Type),
    /// A call of a closure that has no name.
    Call(Vec<Expr>),
}

pub(super) struct Method {
    pub name: String,
    /// The name's site.
    pub site: Site,
    /// The `::<…>` that no method takes. It is reported late, since an iterator before it is the real mistake.
    pub type_args: Option<Site>,
    pub args: Vec<Expr>,
}

pub(super) struct Call {
    /// The path before the last name, as in `f32::from_bits`.
    pub qualifier: Option<String>,
    /// The variable of this name, if there is one.
    pub local: Option<Slot>,
    /// The const generics; `_` is `None`.
    pub generics: Vec<Option<Expr>>,
    pub method: Method,
}

pub(super) struct Closure {
    pub params: Vec<(Pattern, Option<Type>)>,
    pub result: Option<Type>,
    pub body: Expr,
    /// The variables from outside that it uses.
    pub captures: Vec<Slot>,
    /// The variables that it binds.
    pub slots: std::ops::Range<Slot>,
}

pub(super) enum Stmt {
    Let(Pattern, Option<Type>, Expr),
    Expr(Expr),
}
