//! The front end: the tokens of a `kernel!` block become checked [`Function`]s, or errors.
//!
//! 1. `parse` turns tokens into the tree of `ast`, with every name resolved.
//! 2. `validate` checks each signature.
//! 3. `elaborate` runs each body symbolically, and so builds its graph.

mod ast;
mod diagnostic;
mod elaborate;
mod kernel;
mod parse;
mod standard;
#[cfg(test)]
mod tests;
mod validate;

pub use kernel::{Block, ConstGeneric, Constant, Conversion, Form, Kernel, Parameter, Passing};
pub use standard::std_constant;

use std::borrow::Cow;

use proc_macro2::TokenStream;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::graph::Function;

/// Checks the contents of a `kernel!` block.
pub fn check(tokens: TokenStream) -> Block {
    let (mut module, errors) = parse::module(tokens);
    let mut kernels: Vec<Kernel> = module.functions.iter_mut().map(validate::signature).collect();
    elaborate::module(&module, &mut kernels);
    Block {
        consts: module.consts.iter().map(|item| item.tokens.clone()).collect(),
        kernels,
        errors: errors.iter().map(diagnostic::Diagnostic::to_error).collect(),
    }
}

/// A name as rustc reads it, in which `é` is the same whether or not it was written as one character.
pub fn normal_name(name: &str) -> Cow<'_, str> {
    if name.is_ascii() || is_nfc(name) { name.into() } else { name.nfc().collect::<String>().into() }
}

/// Checks the text of a block, and gives its functions other than helpers, or its errors one to a line.
pub fn check_source(text: &str) -> Result<Vec<Function>, String> {
    let block = check(text.parse().map_err(|error: proc_macro2::LexError| error.to_string())?);
    let errors = block.errors.iter().chain(block.kernels.iter().flat_map(|kernel| &kernel.errors));
    let messages: Vec<String> = errors.map(ToString::to_string).collect();
    if messages.is_empty() {
        Ok(block.kernels.into_iter().filter_map(|kernel| kernel.function).collect())
    } else {
        Err(messages.join("\n"))
    }
}
