//! Checks kernel text, and finds the line and column of each mistake.

use std::collections::BTreeSet;

use morok_core::graph::{Function, Var};
use morok_core::syntax::{self, Block, Constant, Conversion};
use proc_macro2::{LexError, Span, TokenStream, TokenTree};

use crate::error::{Error, Mistake};
use crate::jit::on_own_stack;

/// A function, and its variables with the values of the constants among them.
type Parsed = (Function, Vec<u64>);

pub(super) fn functions(source: &str) -> Result<Vec<Parsed>, Error> {
    // The lexer keeps every text that a thread has read, so the thread must end.
    let checked = on_own_stack(|| Ok(check(source))).map_err(|failure| failure.error("Program::parse"))?;
    checked.map_err(|mistakes| Error::Syntax { mistakes })
}

fn check(source: &str) -> Result<Vec<Parsed>, Vec<Mistake>> {
    let mistake = |span: Span, message: String| Mistake {
        line: span.start().line,
        column: span.start().column + 1,
        message,
    };
    let unreadable = |error: LexError| {
        vec![mistake(
            error.span(),
            "this is not a token, or is a bracket, string or comment that has no match".into(),
        )]
    };
    let tokens: TokenStream = source.parse().map_err(unreadable)?;
    let block = syntax::check(tokens.clone());
    let errors = block.errors.iter().chain(block.kernels.iter().flat_map(|kernel| &kernel.errors)).flatten();
    let mut mistakes: Vec<Mistake> = errors.map(|error| mistake(error.span(), error.to_string())).collect();
    mistakes.extend(left_to_rustc(tokens, &block).into_iter().map(|(span, message)| mistake(span, message)));
    let mut functions = Vec::new();
    for kernel in block.kernels {
        let Some(function) = kernel.function else { continue };
        let mut vars = vec![0; function.vars.len()];
        for constant in &kernel.constants {
            match value(constant, &function.vars[constant.var], &block.consts) {
                Ok(bits) => vars[constant.var] = bits,
                Err(message) => mistakes.push(mistake(constant.span, message)),
            }
        }
        functions.push((function, vars));
    }
    mistakes.sort();
    mistakes.dedup();
    if mistakes.is_empty() { Ok(functions) } else { Err(mistakes) }
}

fn is_word(token: &TokenTree, words: &[&str]) -> bool {
    matches!(token, TokenTree::Ident(word) if words.iter().any(|other| word == other))
}

fn const_name(item: &TokenStream) -> Option<TokenTree> {
    item.clone().into_iter().skip_while(|token| !is_word(token, &["const"])).nth(1)
}

/// The mistakes that the macro leaves for rustc: a name that is defined twice, and here also any `#[cfg]`.
fn left_to_rustc(tokens: TokenStream, block: &Block) -> Vec<(Span, String)> {
    let mut found = Vec::new();
    for pair in tokens.into_iter().collect::<Vec<_>>().windows(2) {
        if let [TokenTree::Punct(hash), TokenTree::Group(attribute)] = pair
            && hash.as_char() == '#'
            && attribute.stream().into_iter().next().is_some_and(|name| is_word(&name, &["cfg", "cfg_attr"]))
        {
            found.push((
                hash.span(),
                "text that is parsed at run time has no configuration for `cfg` to test".into(),
            ));
        }
    }
    let functions = block.kernels.iter().map(|kernel| TokenTree::from(kernel.name.clone()));
    let mut names: Vec<TokenTree> = block.consts.iter().filter_map(const_name).chain(functions).collect();
    names.sort_by_key(|name| name.span().start());
    let mut seen = BTreeSet::new();
    for name in names {
        let text = syntax::normal_name(name.to_string().trim_start_matches("r#")).into_owned();
        if text != "_" && !seen.insert(text) {
            found.push((name.span(), format!("`{name}` is defined twice")));
        }
    }
    found
}

/// The variable for a constant that the macro would leave to rustc. Only those of `std` are known here.
fn value(constant: &Constant, var: &Var, consts: &[TokenStream]) -> Result<u64, String> {
    let (path, elem) = (&var.name, var.elem);
    if consts.iter().filter_map(const_name).any(|name| name.to_string() == *path) {
        return Err(format!(
            "the value of `{path}` is left to rustc, which text that is parsed at run time does not have\n\
             help: define it by literals that fit its type, or write its formula where it is used"
        ));
    }
    let value = syntax::std_constant(path).ok_or_else(|| {
        format!(
            "text that is parsed at run time cannot read the Rust constant `{path}`\n\
             help: define it with `const` in the text, or make it a parameter or a declared size"
        )
    })?;
    match constant.conversion {
        Conversion::Exact | Conversion::Presumed if value.elem == elem => Ok(value.bits),
        Conversion::Cast => Ok(value.cast(elem).bits),
        _ => Err(format!(
            "`{path}` has the type `{}`, which does not fit here\nhelp: convert it with `as`",
            value.elem
        )),
    }
}
