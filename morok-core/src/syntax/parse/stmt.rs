//! Blocks, statements and control flow, and the Rust that the language lacks.

use proc_macro2::Delimiter;

use super::scope::OpenLoop;
use super::{Cursor, Parser};
use crate::syntax::ast::{Expr, ExprKind, Header, Loop, Pattern, PatternKind, Stmt};
use crate::syntax::diagnostic::{Checked, Reported, with_help};

impl Parser<'_> {
    pub(super) fn block(&mut self, input: &mut Cursor<'_>) -> Checked<Expr> {
        let site = input.site();
        let Some(inside) = input.group(Delimiter::Brace) else { return Err(self.expected(input, "`{`")) };
        Ok(Expr { kind: self.statements(inside), site })
    }

    /// Reads the inside of a block. A statement with a mistake does not hide those after it.
    pub(super) fn statements(&mut self, mut input: Cursor<'_>) -> ExprKind {
        let mark = self.scope.mark();
        let mut statements = Vec::new();
        let mut tail = None;
        loop {
            while input.eat(";") {}
            self.skip_attributes(&mut input);
            if input.is_empty() {
                break;
            }
            statements.extend(tail.take().map(|expr: Box<Expr>| Stmt::Expr(*expr)));
            let start = input;
            match self.statement(&mut input) {
                Ok(Stmt::Expr(expr)) if !input.at(";") => tail = Some(Box::new(expr)),
                Ok(statement) => statements.push(statement),
                Err(Reported) => {
                    input = start;
                    skip_statement(&mut input);
                    tail = Some(Box::new(Expr { kind: ExprKind::Error, site: start.site() }));
                }
            }
        }
        self.scope.leave(mark);
        ExprKind::Block(statements, tail)
    }

    fn statement(&mut self, input: &mut Cursor<'_>) -> Checked<Stmt> {
        let mut after = *input;
        if let Some(mut inside) = after.group(Delimiter::None).filter(|inside| inside.word() == Some("let")) {
            *input = after;
            return self.declaration(&mut inside);
        }
        if matches!(input.word(), Some("let" | "const")) {
            return self.declaration(input);
        }
        if input.at_group(Delimiter::Brace) || matches!(input.word(), Some("if" | "for" | "while" | "loop")) {
            // As in Rust, what follows a block starts a new statement, unless it is a method.
            after = *input;
            skip_statement(&mut after);
            if !after.at(".") {
                return self.nested(input.site(), |parser| parser.primary(input)).map(Stmt::Expr);
            }
        }
        let expr = self.expr(input)?;
        self.end_of_statement(input)?;
        Ok(Stmt::Expr(expr))
    }

    fn end_of_statement(&mut self, input: &Cursor<'_>) -> Checked<()> {
        if input.is_empty() || input.at(";") {
            Ok(())
        } else {
            Err(self.expected(input, "an operator or `;`"))
        }
    }

    /// Reads a `let` or a local `const`. Its names are bound even if the rest has a mistake.
    fn declaration(&mut self, input: &mut Cursor<'_>) -> Checked<Stmt> {
        input.bump();
        // The names come into scope after the value, so the pattern is read last.
        let mut names = *input;
        input.skip_until(|input| input.at(":") || input.at("=") || input.at(";"));
        let site = input.since(names.site());
        let definition = (|| {
            let ty = if input.eat(":") { Some(self.ty(input)?) } else { None };
            if !input.eat("=") {
                let help =
                    "give it one here; to choose between values, write `let x = if c { a } else { b };`";
                return Err(self.report(site, with_help("this variable has no value", help)));
            }
            let value = self.expr(input)?;
            self.end_of_statement(input)?;
            Ok((ty, value))
        })();
        input.skip_until(|input| input.at(";"));
        let (ty, value) = definition.unwrap_or((None, Expr { kind: ExprKind::Error, site }));
        let pattern = self.pattern(&mut names, self.scope.mark())?;
        if names.is_empty() || names.at(":") || names.at("=") || names.at(";") {
            return Ok(Stmt::Let(pattern, ty, value));
        }
        self.expected(&names, "`=`");
        Ok(Stmt::Let(Pattern { kind: PatternKind::Wild, site }, None, value))
    }

    pub(super) fn conditional(&mut self, input: &mut Cursor<'_>) -> Checked<ExprKind> {
        let mut arms = Vec::new();
        while input.eat_word("if") {
            arms.push((self.expr(input)?, self.block(input)?));
            if !input.eat_word("else") {
                return Ok(ExprKind::If(arms, None));
            }
        }
        Ok(ExprKind::If(arms, Some(Box::new(self.block(input)?))))
    }

    /// Reads a `for`, a `while` or a `loop`.
    pub(super) fn repetition(&mut self, input: &mut Cursor<'_>, keyword: &str) -> Checked<ExprKind> {
        let site = input.site();
        input.bump();
        let (mut names, mark) = (*input, self.scope.mark());
        let head = match keyword {
            "for" => Some(self.range_of_for(input)?),
            "while" => Some(self.outside_loops(|parser| parser.expr(input))?),
            _ => None,
        };
        self.scope.open_loop();
        let parts = match head {
            Some(range) if keyword == "for" => {
                self.pattern(&mut names, mark).map(|pattern| Header::For(pattern, range))
            }
            Some(test) => Ok(Header::While(test)),
            None => Ok(Header::Loop),
        };
        let parts = parts.and_then(|header| Ok((header, self.block(input)?)));
        self.scope.leave(mark);
        let (OpenLoop { first_slot, assigned, has_break, .. }, (header, body)) =
            (self.scope.loops.pop().ok_or(Reported)?, parts?);
        if matches!(header, Header::Loop) && !has_break {
            return Err(
                self.report(site, with_help("this loop never ends", "leave it with `if done { break; }`"))
            );
        }
        Ok(ExprKind::Loop(Box::new(Loop {
            header,
            body,
            site,
            first_slot,
            assigned: assigned.into_iter().collect(),
            has_break,
        })))
    }

    fn range_of_for(&mut self, input: &mut Cursor<'_>) -> Checked<Expr> {
        input.skip_until(|input| input.word() == Some("in") || input.at_group(Delimiter::Brace));
        if !input.eat_word("in") {
            return Err(self.expected(input, "`in`"));
        }
        self.expr(input)
    }

    /// Reads what no `break` or `continue` can leave.
    fn outside_loops<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.scope.open_closure();
        let result = read(self);
        self.scope.close_closure();
        result
    }

    /// Reads a `break` or a `continue`.
    pub(super) fn exit(&mut self, input: &mut Cursor<'_>, keyword: &str) -> Checked<ExprKind> {
        let site = input.site();
        input.bump();
        let Some(open) = self.scope.innermost_loop() else {
            let help = "a closure cannot leave a loop outside it, and `fold_while` ends a fold early";
            return Err(
                self.report(site, with_help(format!("this `{keyword}` is not in the body of a loop"), help))
            );
        };
        open.has_break |= keyword == "break";
        if !input.is_empty() && !input.at(";") && !input.at(",") {
            let help = "assign the value to a `let mut` variable first";
            return Err(self
                .report(input.site(), with_help(format!("`{keyword}` takes no value and no label"), help)));
        }
        Ok(if keyword == "break" { ExprKind::Break } else { ExprKind::Continue })
    }

    /// Reports a keyword that cannot start an expression of the language.
    pub(super) fn unsupported(&mut self, input: &Cursor<'_>, keyword: &str) -> Reported {
        let help = match keyword {
            "return" => "the last expression is the result; choose between results with `if … else`",
            "match" | "let" => "compare with `if … else`, or with `select(c, a, b)` element by element",
            "fn" => "define it beside this function with `#[morok(helper)]`, or name a closure with `let`",
            "unsafe" => "remove it: subscripts that are provably in bounds cost no check",
            "use" => "write the constant's whole path, or put the `use` outside the block",
            "struct" | "enum" | "impl" | "trait" | "type" | "mod" | "static" => "move it outside the block",
            _ => return self.expected(input, "an expression"),
        };
        let keyword = if keyword == "let" { "if let" } else { keyword };
        self.report(input.site(), with_help(format!("a kernel's body cannot contain `{keyword}`"), help))
    }
}

/// Passes over a statement without reading it.
fn skip_statement(input: &mut Cursor<'_>) {
    let ends_with_block = input.at_group(Delimiter::Brace)
        || matches!(
            input.word(),
            Some("if" | "for" | "while" | "loop" | "match" | "unsafe" | "fn" | "struct" | "enum" | "impl")
        );
    loop {
        input.skip_until(|input| input.at(";") || (ends_with_block && input.at_group(Delimiter::Brace)));
        if input.group(Delimiter::Brace).is_none() || !input.eat_word("else") {
            break;
        }
    }
}
