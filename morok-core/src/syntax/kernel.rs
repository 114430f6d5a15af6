//! What the front end hands to the macro.

use proc_macro2::{Ident, Span, TokenStream};

use crate::graph::{Atom, Function, Node, Op, Size, VarKind};
use crate::scalar::Elem;

/// A checked `kernel!` block.
pub struct Block {
    /// The block's `const` items as written, to be emitted again.
    pub consts: Vec<TokenStream>,
    /// The functions, in order.
    pub kernels: Vec<Kernel>,
    /// The mistakes that lie in no function.
    pub errors: Vec<syn::Error>,
}

/// One function of a block.
pub struct Kernel {
    /// The attributes to carry over: all but `#[morok(…)]`.
    pub attrs: Vec<syn::Attribute>,
    /// The visibility.
    pub vis: syn::Visibility,
    /// The name.
    pub name: Ident,
    /// The name of the type that holds the companions.
    pub companions: Ident,
    /// Whether only the block can call it. A helper has no Rust function, and no `function` here.
    pub helper: bool,
    /// The const generics, in order.
    pub const_generics: Vec<ConstGeneric>,
    /// The parameters, one for each entry of [`Function::params`].
    pub params: Vec<Parameter>,
    /// The result. Its leaves, in order, are [`Function::outputs`].
    pub result: Form,
    /// The source of each entry of [`Function::vars`] that rustc knows.
    pub constants: Vec<Constant>,
    /// The checked function. Without it, the macro emits only the signature.
    pub function: Option<Function>,
    /// The mistakes in it. There may be none and yet no `function`, if the mistake is in one that it calls.
    pub errors: Vec<syn::Error>,
}

impl Kernel {
    /// Whether it is infallible: it has only plain arrays and scalars, and no run-time size.
    pub fn is_plain(&self) -> bool {
        let is_static = |function: &Function| {
            !function.graph.nodes().iter().any(|node| has_run_time_size(function, node))
        };
        let mut forms = self.params.iter().map(|param| &param.form).chain([&self.result]);
        self.function.as_ref().is_none_or(is_static) && !forms.any(has_tensor)
    }
}

fn has_tensor(form: &Form) -> bool {
    matches!(form, Form::Tensor { .. }) || matches!(form, Form::Tuple(parts) if parts.iter().any(has_tensor))
}

/// Whether a `usize` parameter is the extent of this index, or any scalar parameter is one of this shape.
fn has_run_time_size(function: &Function, node: &Node) -> bool {
    let extent = matches!(node.op, Op::Index(_)).then(|| &function.graph[node.sources[0]].op);
    let is = |kinds: &'static [VarKind]| move |var: usize| kinds.contains(&function.vars[var].kind);
    matches!(extent, Some(Op::Size(size)) if mentions(size, &is(&[VarKind::Usize])))
        || node.shape.iter().any(|size| mentions(size, &is(&[VarKind::Usize, VarKind::Scalar])))
}

fn mentions(size: &Size, wanted: &impl Fn(usize) -> bool) -> bool {
    size.terms().iter().flat_map(|term| &term.0).any(|atom| match atom {
        Atom::Var(var) => wanted(*var),
        Atom::Div(a, b) | Atom::Rem(a, b) | Atom::Min(a, b) => mentions(a, wanted) || mentions(b, wanted),
    })
}

/// `const N: usize` in a function's generics.
#[derive(Clone, Debug)]
pub struct ConstGeneric {
    /// The name.
    pub name: Ident,
    /// The type, or `None` for `usize`.
    pub elem: Option<Elem>,
}

/// A parameter of a kernel.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// The name, with the user's span. A pattern such as `_` is given one.
    pub name: Ident,
    /// How it is passed.
    pub passing: Passing,
    /// Its type, without the reference. Never a tuple, except in a helper.
    pub form: Form,
}

/// The ways to pass a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// By value: a scalar or a plain array.
    Value,
    /// `&`: a tensor or a plain array.
    Shared,
    /// `&mut`: a tensor or a plain array.
    Mutable,
}

/// The type of a parameter or result, as the caller sees it.
#[derive(Clone, Debug)]
pub enum Form {
    /// `Tensor<elem, …>`.
    Tensor {
        /// The element type.
        elem: Elem,
        /// The number of sizes.
        rank: usize,
    },
    /// A plain array such as `[[f32; 4]; N]`.
    Array {
        /// The element type.
        elem: Elem,
        /// The length of each axis as written, outermost first: Rust constant expressions.
        lengths: Vec<TokenStream>,
    },
    /// A scalar.
    Scalar(Elem),
    /// `usize`. Never a result, except of a helper.
    Usize,
    /// Several results, or none.
    Tuple(Vec<Form>),
    /// A type that has been reported as a mistake.
    Invalid,
}

/// A const generic, a Rust constant or an expression over such constants, that a function reads.
#[derive(Clone, Debug)]
pub struct Constant {
    /// Its entry of [`Function::vars`], which has the element type to convert it to.
    pub var: usize,
    /// The Rust expression, with the user's spans.
    pub path: TokenStream,
    /// Where it is first used.
    pub span: Span,
    /// Which Rust types it may have.
    pub conversion: Conversion,
}

/// How a Rust constant becomes a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// It has exactly the variable's element type.
    Exact,
    /// It is a `usize`, and a [`VarKind::ConstSize`](crate::graph::VarKind::ConstSize).
    Size,
    /// It has any integer type, `usize` included, and a value that an `i64` holds. rustc can evaluate it while compiling.
    Integer,
    /// No use says which type it has, and the result is right only if that is the variable's element type.
    Presumed,
    /// Likewise, but it must be a `usize`. It becomes an `i64` as for [`Self::Integer`].
    PresumedUsize,
    /// It is any number or a `bool`, converted as by `as`.
    Cast,
}
