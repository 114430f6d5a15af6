//! What the front end hands to the macro.

use proc_macro2::{Ident, Span, TokenStream};

use crate::graph::Function;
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

/// A const generic or a Rust constant that a function reads.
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
    /// It has any integer type, `usize` included, and becomes an `i64`.
    Integer,
    /// It is any number or a `bool`, converted as by `as`. The element type is not `f16` or `bf16`.
    Cast,
}
