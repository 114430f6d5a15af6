//! Tokens to syntax tree.
//!
//! syn reads the attributes, visibilities and literals. Expressions are read here, because syn's tree nests
//! once for every operator, so that merely dropping a long sum overflows the stack, and because its parser
//! stops at the first mistake.

mod constant;
mod expr;
mod item;
mod primary;
mod scope;
mod stmt;
mod tokens;
mod types;

pub(super) use item::module;

use proc_macro2::{Delimiter, Ident, TokenTree};

use super::diagnostic::{Checked, Diagnostic, Reported, Site};
use scope::Scope;
use tokens::{Cursor, Kind, Token};

/// How deep operands, closures, types and patterns may nest, with or without brackets.
const MAX_NESTING: usize = 800;

/// The names of a block's items.
#[derive(Default)]
struct ItemNames {
    consts: Vec<String>,
    /// Whether each of those is an integer, an `f32` or an `f64`.
    are_numbers: Vec<bool>,
    /// Each function, with the number of its parameters.
    functions: Vec<(String, usize)>,
}

/// Parses one item.
struct Parser<'m> {
    items: &'m ItemNames,
    scope: Scope,
    errors: Vec<Diagnostic>,
    nesting: usize,
}

impl<'m> Parser<'m> {
    fn new(items: &'m ItemNames) -> Self {
        Self { items, scope: Scope::default(), errors: Vec::new(), nesting: 0 }
    }

    fn report(&mut self, site: Site, message: impl Into<String>) -> Reported {
        self.errors.push(Diagnostic { site, message: message.into() });
        Reported
    }

    fn expected(&mut self, input: &Cursor<'_>, what: &str) -> Reported {
        self.report(input.site(), format!("expected {what}"))
    }

    fn expect(&mut self, input: &mut Cursor<'_>, symbol: &str) -> Checked<()> {
        if input.eat(symbol) { Ok(()) } else { Err(self.expected(input, &format!("`{symbol}`"))) }
    }

    fn expect_end(&mut self, input: &Cursor<'_>) -> Checked<()> {
        if input.is_empty() { Ok(()) } else { Err(self.report(input.site(), "unexpected token")) }
    }

    /// Runs a rule that may recurse.
    fn nested<T>(&mut self, site: Site, rule: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.report(site, format!("this is nested more than {MAX_NESTING} levels deep")));
        }
        self.nesting += 1;
        let result = rule(self);
        self.nesting -= 1;
        result
    }

    /// Reads all of a group as items separated by commas. Also tells whether it is one item with no comma.
    fn list<'t, T>(
        &mut self,
        mut input: Cursor<'t>,
        mut item: impl FnMut(&mut Self, &mut Cursor<'t>) -> Checked<T>,
    ) -> Checked<(Vec<T>, bool)> {
        let mut items = Vec::new();
        while !input.is_empty() {
            items.push(item(self, &mut input)?);
            if input.is_empty() {
                let alone = items.len() == 1;
                return Ok((items, alone));
            }
            self.expect(&mut input, ",")?;
        }
        Ok((items, false))
    }

    /// Reads an identifier that is not a keyword.
    fn name(&mut self, input: &mut Cursor<'_>) -> Checked<(String, Ident, Site)> {
        match input.peek() {
            Some(Token { kind: Kind::Word(word), site, tree: TokenTree::Ident(ident) })
                if !is_keyword(word) =>
            {
                input.bump();
                Ok((word.trim_start_matches("r#").to_owned(), ident.clone(), *site))
            }
            _ => Err(self.expected(input, "a name")),
        }
    }

    /// Passes over the attributes of a statement or a parameter, which mean nothing here.
    fn skip_attributes(&mut self, input: &mut Cursor<'_>) {
        while input.eat("#") {
            input.eat("!");
            let site = input.site();
            if input.group(Delimiter::Bracket).is_some_and(|inside| inside.word() == Some("cfg")) {
                self.report(site, "`#[cfg]` works on a whole function, but not inside one");
            }
        }
    }
}

#[rustfmt::skip]
fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "_" | "as" | "async" | "await" | "break" | "const" | "continue" | "dyn" | "else" | "enum" | "extern"
            | "false" | "fn" | "for" | "if" | "impl" | "in" | "let" | "loop" | "match" | "mod" | "move" | "mut"
            | "pub" | "ref" | "return" | "static" | "struct" | "trait" | "true" | "type" | "unsafe" | "use"
            | "where" | "while" | "crate" | "self" | "Self" | "super"
    )
}
