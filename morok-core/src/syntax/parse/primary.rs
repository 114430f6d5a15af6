//! Literals, names, calls, brackets and closures.

use proc_macro2::{Delimiter, Ident, Literal, TokenTree};

use super::{Cursor, Kind, Parser, Token, is_keyword};
use crate::scalar::Elem;
use crate::syntax::ast::{Call, Closure, Expr, ExprKind, Local, Method, Number, Path, Pattern, PatternKind};
use crate::syntax::diagnostic::{Checked, Site, with_help, with_nearest};
use crate::syntax::elaborate::associated_arity;

/// Only this many of a function's mistakes get a suggestion, since each compares every name in scope.
const MAX_SUGGESTIONS: usize = 32;

impl Parser<'_> {
    pub(super) fn primary(&mut self, input: &mut Cursor<'_>) -> Checked<Expr> {
        let start = input.site();
        let kind = match input.peek() {
            Some(Token { tree: TokenTree::Literal(literal), .. }) => {
                input.bump();
                self.literal(literal, start)
            }
            Some(Token { kind: Kind::Group(delimiter, _), .. }) => self.bracketed(input, *delimiter),
            Some(Token { kind: Kind::Word(word), .. }) => match word.as_str() {
                "true" | "false" => {
                    input.bump();
                    Ok(ExprKind::Bool(word == "true"))
                }
                "if" => self.conditional(input),
                "for" | "while" | "loop" => self.repetition(input, word),
                "break" | "continue" => self.exit(input, word),
                "move" => self.closure(input),
                "crate" | "self" | "super" | "Self" => self.path(input),
                _ if is_keyword(word) => Err(self.unsupported(input, word)),
                _ => self.path(input),
            },
            _ if input.at("'") => {
                let help = "set a flag before the inner `break`, and test it after that loop";
                Err(self.report(start, with_help("a kernel's loops have no labels", help)))
            }
            _ if input.at("|") => self.closure(input),
            _ if input.at("::") || input.at("<") => self.path(input),
            _ => Err(self.expected(input, "an expression")),
        };
        kind.map(|kind| Expr { kind, site: input.since(start) })
    }

    fn literal(&mut self, literal: &Literal, site: Site) -> Checked<ExprKind> {
        let literal = syn::Lit::new(literal.clone());
        let (digits, float) = match &literal {
            syn::Lit::Int(int) => (int.base10_digits().to_owned(), false),
            syn::Lit::Float(float) => (float.base10_digits().to_owned(), true),
            syn::Lit::Byte(byte) => {
                let digits = byte.value().to_string();
                return Ok(ExprKind::Number(Number {
                    digits,
                    float: false,
                    suffix: Some(Elem::U8),
                    is_usize: false,
                }));
            }
            syn::Lit::Str(text) => return Ok(ExprKind::Str(text.value())),
            _ => return Err(self.report(site, "a kernel's literals are numbers, `true` and `false`")),
        };
        let suffix = match literal.suffix() {
            "" => None,
            "usize" if !float => Some(Elem::I64),
            name => match Elem::from_name(name) {
                Some(elem) if elem.is_float() || (elem.is_int() && !float) => Some(elem),
                _ => return Err(self.report(site, format!("this number cannot have the suffix `{name}`"))),
            },
        };
        let (float, is_usize) = (float || suffix.is_some_and(Elem::is_float), literal.suffix() == "usize");
        Ok(ExprKind::Number(Number { digits, float, suffix, is_usize }))
    }

    fn bracketed(&mut self, input: &mut Cursor<'_>, delimiter: Delimiter) -> Checked<ExprKind> {
        let Some(inside) = input.group(delimiter) else { return Err(self.expected(input, "an expression")) };
        match delimiter {
            Delimiter::Brace => Ok(self.statements(inside)),
            Delimiter::Bracket => self.array(inside),
            Delimiter::Parenthesis | Delimiter::None => {
                let (mut parts, alone) = self.list(inside, Self::expr)?;
                Ok(if alone { parts.remove(0).kind } else { ExprKind::Tuple(parts) })
            }
        }
    }

    fn array(&mut self, mut inside: Cursor<'_>) -> Checked<ExprKind> {
        let mut scan = inside;
        scan.skip_until(|scan| scan.at(";"));
        if scan.is_empty() {
            return Ok(ExprKind::Array(self.list(inside, Self::expr)?.0));
        }
        let value = Box::new(self.expr(&mut inside)?);
        self.expect(&mut inside, ";")?;
        let length = Box::new(self.expr(&mut inside)?);
        self.expect_end(&inside)?;
        Ok(ExprKind::Repeat(value, length))
    }

    fn closure(&mut self, input: &mut Cursor<'_>) -> Checked<ExprKind> {
        let mark = self.scope.mark();
        self.scope.open_closure();
        let closure = self.closure_parts(input, mark);
        let captures = self.scope.close_closure();
        self.scope.leave(mark);
        let mut closure = closure?;
        closure.captures = captures;
        Ok(ExprKind::Closure(closure))
    }

    fn closure_parts(&mut self, input: &mut Cursor<'_>, mark: usize) -> Checked<Box<Closure>> {
        let mut closure = self.closure_head(input, mark)?;
        closure.body = self.expr(input)?;
        closure.slots.end = self.scope.locals.len();
        Ok(closure)
    }

    /// A closure without its body. Its large frame is gone before the body recurses.
    fn closure_head(&mut self, input: &mut Cursor<'_>, mark: usize) -> Checked<Box<Closure>> {
        input.eat_word("move");
        self.expect(input, "|")?;
        let (mut params, first) = (Vec::new(), self.scope.locals.len());
        while !input.eat("|") {
            let pattern = self.pattern(input, mark)?;
            params.push((pattern, if input.eat(":") { Some(self.ty(input)?) } else { None }));
            if !input.eat(",") && !input.at("|") {
                return Err(self.expected(input, "`,` or `|`"));
            }
        }
        let result = if input.eat("->") { Some(self.ty(input)?) } else { None };
        let body = Expr { kind: ExprKind::Error, site: input.site() };
        Ok(Box::new(Closure { params, result, body, captures: Vec::new(), slots: first..first }))
    }

    /// Reads a variable, a constant or a call.
    fn path(&mut self, input: &mut Cursor<'_>) -> Checked<ExprKind> {
        let start = *input;
        let mut segments = Vec::new();
        if input.eat("<") {
            // `<f32>::MAX`, the only way that a macro can write it.
            while let Some(token) = input.bump().filter(|token| !matches!(token.kind, Kind::Punct('>', _))) {
                segments.push(token.tree.to_string());
            }
        }
        let mut generics = Vec::new();
        let mut site = input.site();
        let mut rooted = input.eat("::");
        while let Some(word) = input.word() {
            site = input.site();
            segments.push(word.trim_start_matches("r#").to_owned());
            input.bump();
            let mut more = input.eat("::");
            if more && input.eat("<") {
                generics = self.generic_arguments(input)?;
                more = input.eat("::");
            }
            rooted |= more;
            if !more {
                break;
            }
        }
        let Some(name) = segments.last().cloned() else { return Err(self.expected(input, "a name")) };
        if input.at("!") && !input.at("!=") {
            input.bump();
            input.bump();
            let help = "wrap the whole `kernel!` in a `macro_rules!` macro, or call a function of the block";
            self.report(site, with_help(format!("the macro `{name}!` cannot be used inside a kernel"), help));
            return Ok(ExprKind::Error);
        }
        let local = if rooted { None } else { self.scope.resolve(&name, site.first) };
        let qualifier = segments.iter().rev().nth(1).cloned();
        if let Some(inside) = input.group(Delimiter::Parenthesis) {
            let method = Method { name, site, type_args: None, args: self.list(inside, Self::expr)?.0 };
            return Ok(ExprKind::Call(Box::new(Call { qualifier, local, generics, method })));
        }
        let item = self.items.consts.iter().position(|item| !rooted && *item == name);
        let arity = match &qualifier {
            Some(qualifier) => Elem::from_name(qualifier).and_then(|elem| associated_arity(elem, &name)),
            None => {
                self.items.functions.iter().find(|function| function.0 == name).map(|function| function.1)
            }
        };
        Ok(match (local, item, arity) {
            (Some(slot), ..) => ExprKind::Local(slot),
            (_, Some(item), _) => ExprKind::Const(item),
            (.., Some(arity)) => {
                let method = Method { name, site, type_args: None, args: Vec::new() };
                self.forwarding(Call { qualifier, local, generics, method }, arity, input.since(start.site()))
            }
            _ if name.trim_start_matches('_').starts_with(char::is_uppercase) => {
                let tokens = input.stream_since(start);
                ExprKind::Outside(Box::new(Path {
                    segments,
                    tokens,
                    elem: None,
                    is_const: true,
                    parts: None,
                }))
            }
            _ => {
                let message = self.unknown_name(&segments.join("::"));
                self.report(input.since(start.site()), message);
                ExprKind::Error
            }
        })
    }

    /// A function that is used as a value: the closure that passes its arguments on to a call of it.
    fn forwarding(&mut self, mut call: Call, arity: usize, site: Site) -> ExprKind {
        let first = self.scope.locals.len();
        let slots = first..first + arity;
        // These are in no scope, so no name can reach them.
        let ident = Ident::new("argument", site.first);
        let local = |_| Local { name: ident.to_string(), ident: ident.clone(), site, mutable: false };
        self.scope.locals.extend(slots.clone().map(local));
        call.method.args = slots.clone().map(|slot| Expr { kind: ExprKind::Local(slot), site }).collect();
        ExprKind::Closure(Box::new(Closure {
            params: slots
                .clone()
                .map(|slot| (Pattern { kind: PatternKind::Bind(slot), site }, None))
                .collect(),
            result: None,
            body: Expr { kind: ExprKind::Call(Box::new(call)), site },
            captures: Vec::new(),
            slots,
        }))
    }

    fn generic_arguments(&mut self, input: &mut Cursor<'_>) -> Checked<Vec<Option<Expr>>> {
        let mut generics = Vec::new();
        while !input.eat(">") {
            let given = !input.eat_word("_");
            generics
                .push(given.then(|| self.nested(input.site(), |parser| parser.primary(input))).transpose()?);
            if !input.at(">") {
                self.expect(input, ",")?;
            }
        }
        Ok(generics)
    }

    fn unknown_name(&self, name: &str) -> String {
        let names = self.scope.names().chain(self.items.consts.iter().map(String::as_str));
        let candidates = if self.errors.len() < MAX_SUGGESTIONS { usize::MAX } else { 0 };
        with_nearest(format!("cannot find `{name}` in this kernel"), name, names.take(candidates))
    }
}
