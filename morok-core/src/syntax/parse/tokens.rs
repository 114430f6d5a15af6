//! Tokens in a form that is cheap to look at, and a cursor over them.

use std::borrow::Cow;

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};

use crate::syntax::diagnostic::Site;
use crate::syntax::normal_name;

/// How deep brackets may nest inside a function's body.
pub(super) const MAX_BRACKETS: usize = 256;

/// How deep groups of any kind may nest, counting the invisible ones that `macro_rules!` makes.
const MAX_GROUPS: usize = 3 * MAX_BRACKETS;

pub(super) struct Token {
    pub kind: Kind,
    pub site: Site,
    pub tree: TokenTree,
}

impl Token {
    /// The token without the groups in it that were too deep to read.
    fn cut(&self) -> TokenTree {
        let Kind::Group(delimiter, inner) = &self.kind else { return self.tree.clone() };
        let mut group = Group::new(*delimiter, inner.iter().map(|token| token.tree.clone()).collect());
        group.set_span(self.site.first);
        group.into()
    }

    /// The token, with brackets for each invisible group round operators. rustc ignores such a group in a
    /// macro's output, and would give a constant another value than the macro did.
    fn grouped(&self) -> TokenTree {
        let Kind::Group(delimiter, inner) = &self.kind else { return self.tree.clone() };
        let is_operator =
            |token: &Token| matches!(token.kind, Kind::Punct(symbol, _) if "+-*/%&|^<>=!".contains(symbol));
        let is_type = matches!(inner.first(), Some(Token { kind: Kind::Punct('&', _), .. }))
            || matches!(inner.last(), Some(Token { kind: Kind::Punct('>', _), .. }));
        let needs_brackets = *delimiter == Delimiter::None && !is_type && inner.iter().any(is_operator);
        let mut group = Group::new(
            if needs_brackets { Delimiter::Parenthesis } else { *delimiter },
            inner.iter().map(Self::grouped).collect(),
        );
        group.set_span(if needs_brackets {
            Span::mixed_site().located_at(self.site.first)
        } else {
            self.site.first
        });
        group.into()
    }
}

pub(super) enum Kind {
    /// An identifier or a keyword. A raw identifier keeps its `r#`.
    Word(String),
    /// A character, and whether the next one touches it.
    Punct(char, bool),
    Literal,
    Group(Delimiter, Vec<Token>),
}

/// Reads token streams, numbering the tokens.
#[derive(Default)]
pub(super) struct Lexer {
    pub position: u32,
    /// The groups that were nested too deeply to read.
    pub too_deep: Vec<Site>,
}

impl Lexer {
    pub fn read(&mut self, stream: TokenStream, brackets: usize, groups: usize) -> Vec<Token> {
        let mut tokens = Vec::new();
        for tree in stream {
            self.position += 1;
            let (span, refused) = (tree.span(), self.too_deep.len());
            let site = Site { first: span, last: span, position: self.position };
            let tree = composed(tree);
            let kind = match &tree {
                TokenTree::Ident(ident) => Kind::Word(ident.to_string()),
                TokenTree::Punct(punct) => Kind::Punct(punct.as_char(), punct.spacing() == Spacing::Joint),
                TokenTree::Literal(_) => Kind::Literal,
                TokenTree::Group(group) if brackets > MAX_BRACKETS || groups > MAX_GROUPS => {
                    self.too_deep.push(Site { first: group.span_open(), last: group.span_open(), ..site });
                    Kind::Group(group.delimiter(), Vec::new())
                }
                TokenTree::Group(group) => {
                    let visible = group.delimiter() != Delimiter::None;
                    let inner = self.read(group.stream(), brackets + usize::from(visible), groups + 1);
                    if !visible && inner.len() <= 1 {
                        tokens.extend(inner);
                        continue;
                    }
                    Kind::Group(group.delimiter(), inner)
                }
            };
            let mut token = Token { kind, site, tree };
            if self.too_deep.len() > refused {
                // Printing or parsing the original would recurse on its depth.
                token.tree = token.cut();
            }
            tokens.push(token);
        }
        tokens
    }
}

/// rustc hands a macro every name in one Unicode form, but a token that was read from text is as it was written.
fn composed(token: TokenTree) -> TokenTree {
    let TokenTree::Ident(ident) = &token else { return token };
    let written = ident.to_string();
    match normal_name(&written) {
        Cow::Borrowed(_) => token,
        Cow::Owned(name) => match name.strip_prefix("r#") {
            Some(name) => Ident::new_raw(name, ident.span()).into(),
            None => Ident::new(&name, ident.span()).into(),
        },
    }
}

/// A position among the tokens of one group.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    tokens: &'t [Token],
    next: usize,
    /// Where to point when the tokens have run out.
    end: Site,
}

impl<'t> Cursor<'t> {
    pub fn new(tokens: &'t [Token]) -> Self {
        let nowhere = Site { first: Span::call_site(), last: Span::call_site(), position: 0 };
        Self { tokens, next: 0, end: tokens.last().map_or(nowhere, |token| token.site) }
    }

    pub fn is_empty(&self) -> bool {
        self.next == self.tokens.len()
    }

    pub fn peek(&self) -> Option<&'t Token> {
        self.tokens.get(self.next)
    }

    pub fn bump(&mut self) -> Option<&'t Token> {
        let token = self.peek()?;
        self.next += 1;
        Some(token)
    }

    /// The site of the next token.
    pub fn site(&self) -> Site {
        self.peek().map_or(self.end, |token| token.site)
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Site) -> Site {
        self.tokens[..self.next].last().map_or(start, |token| start.to(token.site))
    }

    /// The tokens taken since the cursor was `start`, exactly as they came.
    pub fn verbatim_since(&self, start: Self) -> TokenStream {
        self.tokens[start.next..self.next].iter().map(|token| token.tree.clone()).collect()
    }

    /// The tokens taken since the cursor was `start`, to be emitted.
    pub fn stream_since(&self, start: Self) -> TokenStream {
        self.tokens[start.next..self.next].iter().map(Token::grouped).collect()
    }

    pub fn word(&self) -> Option<&'t str> {
        match &self.peek()?.kind {
            Kind::Word(word) => Some(word),
            _ => None,
        }
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.word() == Some(word);
        self.next += usize::from(found);
        found
    }

    /// Whether the next characters are these, touching each other.
    pub fn at(&self, symbol: &str) -> bool {
        let symbol = symbol.as_bytes();
        (0..symbol.len()).all(|n| match self.tokens.get(self.next + n) {
            Some(&Token { kind: Kind::Punct(found, joint), .. }) => {
                found == char::from(symbol[n]) && (joint || n + 1 == symbol.len())
            }
            _ => false,
        })
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        let found = self.at(symbol);
        self.next += if found { symbol.len() } else { 0 };
        found
    }

    /// The longest operator that comes next.
    pub fn operator(&self) -> Option<&'static str> {
        let Kind::Punct(first, _) = self.peek()?.kind else { return None };
        let candidates: &[&str] = match first {
            '+' => &["+=", "+"],
            '-' => &["-=", "->", "-"],
            '*' => &["*=", "*"],
            '/' => &["/=", "/"],
            '%' => &["%=", "%"],
            '^' => &["^=", "^"],
            '&' => &["&&", "&=", "&"],
            '|' => &["||", "|=", "|"],
            '<' => &["<<=", "<<", "<=", "<"],
            '>' => &[">>=", ">>", ">=", ">"],
            '=' => &["==", "=>", "="],
            '!' => &["!="],
            '.' => &["..=", ".."],
            _ => &[],
        };
        candidates.iter().copied().find(|symbol| self.at(symbol))
    }

    pub fn at_group(&self, delimiter: Delimiter) -> bool {
        matches!(self.peek(), Some(Token { kind: Kind::Group(found, _), .. }) if *found == delimiter)
    }

    /// Takes the next token if it is such a group, and gives a cursor inside it.
    pub fn group(&mut self, delimiter: Delimiter) -> Option<Self> {
        let Token { kind: Kind::Group(found, tokens), site, tree: TokenTree::Group(group) } = self.peek()?
        else {
            return None;
        };
        (*found == delimiter).then(|| {
            self.next += 1;
            let end = Site { first: group.span_close(), last: group.span_close(), ..*site };
            Self { tokens, next: 0, end }
        })
    }

    /// Takes tokens up to, but not including, the first at which `stop` holds.
    pub fn skip_until(&mut self, stop: impl Fn(&Self) -> bool) {
        while !self.is_empty() && !stop(self) {
            self.next += 1;
        }
    }

    /// Takes tokens up to the first outside `<…>` at which `stop` holds.
    pub fn skip_type_until(&mut self, stop: impl Fn(&Self) -> bool) {
        let mut angles = 0usize;
        while !self.is_empty() && (angles > 0 || !stop(self)) {
            if self.at("<") {
                angles += 1;
            } else if self.at(">") {
                angles = angles.saturating_sub(1);
            }
            self.next += if self.at("->") { 2 } else { 1 };
        }
    }
}
