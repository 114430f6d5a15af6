//! Operators and suffixes, by precedence.

use proc_macro2::Delimiter;

use super::constant::hand;
use super::{Cursor, Kind, Parser};
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, Method, Operand, Suffix, SuffixKind, UnaryOp};
use crate::syntax::diagnostic::{Checked, Site, with_help};

impl Parser<'_> {
    pub(super) fn expr(&mut self, input: &mut Cursor<'_>) -> Checked<Expr> {
        if input.at("..") {
            return self.range(input, None);
        }
        let left = self.binary(input, 0)?;
        match input.operator() {
            Some(".." | "..=") => self.range(input, Some(left)),
            Some(symbol) if symbol.ends_with('=') => self.assignment(input, left, symbol),
            _ => Ok(left),
        }
    }

    fn assignment(&mut self, input: &mut Cursor<'_>, target: Expr, symbol: &str) -> Checked<Expr> {
        input.eat(symbol);
        self.scope.note_changes(&target.targets());
        let (start, op) = (target.site, BinaryOp::from_symbol(&symbol[..symbol.len() - 1]));
        let kind = ExprKind::Assign { target: Box::new(target), op, value: Box::new(self.binary(input, 0)?) };
        Ok(Expr { kind, site: input.since(start) })
    }

    fn range(&mut self, input: &mut Cursor<'_>, start: Option<Expr>) -> Checked<Expr> {
        let (site, inclusive) = (start.as_ref().map_or(input.site(), |start| start.site), input.eat("..="));
        let is_open = !inclusive && input.eat("..") && (input.is_empty() || input.at(",") || input.at(";"));
        let end = (!is_open).then(|| self.binary(input, 0)).transpose()?;
        Ok(Expr {
            kind: ExprKind::Range { ends: Box::new([start, end]), inclusive },
            site: input.since(site),
        })
    }

    /// Reads operators that bind tighter than `floor`.
    fn binary(&mut self, input: &mut Cursor<'_>, floor: u8) -> Checked<Expr> {
        let origin = *input;
        let first = self.nested(input.site(), |parser| parser.unary(input))?;
        let first = if input.word() == Some("as") { self.casts(input, origin, first)? } else { first };
        if input.operator().is_none() { Ok(first) } else { self.operators(input, origin, first, floor) }
    }

    /// Reads the operators after `first`, which starts at `origin`.
    fn operators(
        &mut self,
        input: &mut Cursor<'_>,
        origin: Cursor<'_>,
        mut first: Expr,
        floor: u8,
    ) -> Checked<Expr> {
        let mut rest: Vec<Operand> = Vec::new();
        let (mut rust, mut handed) = (self.as_rust(&first), None);
        while let Some(op) =
            input.operator().and_then(BinaryOp::from_symbol).filter(|op| op.precedence() > floor)
        {
            let start = input.site();
            input.eat(op.symbol());
            let site = input.since(start);
            if op.is_comparison() && rest.last().is_some_and(|last| last.op.is_comparison()) {
                return Err(self.report(site, "comparisons cannot be chained: write `a < b && b < c`"));
            }
            let value = self.nested(site, |parser| parser.binary(input, op.precedence()))?;
            let (next, is_alone) =
                (Operand { op, site, value }, rest.is_empty() && matches!(first.kind, ExprKind::Outside(_)));
            rust = rust.and_then(|left| self.after_operator(left, &next, is_alone));
            rest.push(next);
            Self::note(&mut handed, rust, rest.len(), input);
        }
        if let Some((links, end, rust)) = handed {
            let (site, links) = (end.since(first.site), rest.drain(..links).collect());
            first = hand(Expr { site, kind: ExprKind::Binary(Box::new(first), links) }, rust, origin, &end);
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(Expr { site: input.since(first.site), kind: ExprKind::Binary(Box::new(first), rest) })
    }

    fn casts(&mut self, input: &mut Cursor<'_>, origin: Cursor<'_>, value: Expr) -> Checked<Expr> {
        let value = self.hand_if_needed(value, true, origin, input);
        let mut casts = Vec::new();
        while input.eat_word("as") {
            let ty = self.ty(input)?;
            casts.push(Suffix { site: ty.site, kind: SuffixKind::Cast(ty) });
        }
        Ok(Expr { site: input.since(value.site), kind: ExprKind::Postfix(Box::new(value), casts) })
    }

    fn unary(&mut self, input: &mut Cursor<'_>) -> Checked<Expr> {
        if matches!(input.peek().map(|token| &token.kind), Some(Kind::Punct('-' | '!' | '*' | '&', _))) {
            return self.prefixed(input);
        }
        let origin = *input;
        let base = self.primary(input)?;
        self.suffixes(input, origin, base)
    }

    fn prefixed(&mut self, input: &mut Cursor<'_>) -> Checked<Expr> {
        let (origin, start) = (*input, input.site());
        let op = match input.bump().map(|token| &token.kind) {
            Some(Kind::Punct('-', _)) => UnaryOp::Neg,
            Some(Kind::Punct('!', _)) => UnaryOp::Not,
            Some(Kind::Punct('*', _)) => UnaryOp::Deref,
            _ if input.eat_word("mut") => UnaryOp::BorrowMut,
            _ => UnaryOp::Borrow,
        };
        let mut operand = self.nested(start, |parser| parser.unary(input))?;
        if op == UnaryOp::BorrowMut {
            self.scope.note_changes(&operand.targets());
        }
        let kind = match &mut operand.kind {
            // The sign belongs to the literal, because `-128i8` fits its type and `128i8` does not.
            ExprKind::Number(number) if op == UnaryOp::Neg && !number.digits.starts_with('-') => {
                number.digits.insert(0, '-');
                operand.kind
            }
            _ => ExprKind::Unary(op, Box::new(operand)),
        };
        let expr = Expr { kind, site: input.since(start) };
        Ok(if op == UnaryOp::Not { self.hand_if_needed(expr, false, origin, input) } else { expr })
    }

    fn suffixes(&mut self, input: &mut Cursor<'_>, origin: Cursor<'_>, mut base: Expr) -> Checked<Expr> {
        let mut suffixes = Vec::new();
        let (mut rust, mut handed) = (input.at(".").then(|| self.as_rust(&base)).flatten(), None);
        loop {
            let start = input.site();
            let kind = if let Some(inside) = input.group(Delimiter::Bracket) {
                SuffixKind::Subscript(self.subscripts(inside, start)?)
            } else if let Some(inside) = input.group(Delimiter::Parenthesis) {
                SuffixKind::Call(self.list(inside, Self::expr)?.0)
            } else if input.eat("?") {
                self.report(
                    start,
                    with_help("a kernel has no `?`", "remove it: a failed check ends the call"),
                );
                continue;
            } else if input.at("..") || !input.eat(".") {
                break;
            } else if input.word().is_some() {
                SuffixKind::Method(self.method(input)?)
            } else {
                suffixes.extend(self.fields(input)?);
                rust = None;
                continue;
            };
            let next = Suffix { kind, site: input.since(start) };
            rust = rust.and_then(|receiver| self.after_suffix(receiver, &next));
            suffixes.push(next);
            Self::note(&mut handed, rust, suffixes.len(), input);
        }
        if let Some((links, end, rust)) = handed {
            let (site, links) = (end.since(base.site), suffixes.drain(..links).collect());
            base = hand(Expr { site, kind: ExprKind::Postfix(Box::new(base), links) }, rust, origin, &end);
        }
        if suffixes.is_empty() {
            return Ok(base);
        }
        let site = input.since(base.site);
        let kind = match base.kind {
            // Brackets round the start of a chain change nothing.
            ExprKind::Postfix(inner, earlier) => {
                ExprKind::Postfix(inner, earlier.into_iter().chain(suffixes).collect())
            }
            _ => ExprKind::Postfix(Box::new(base), suffixes),
        };
        Ok(Expr { kind, site })
    }

    fn subscripts(&mut self, inside: Cursor<'_>, site: Site) -> Checked<Vec<Expr>> {
        let (mut subscripts, _) = self.list(inside, Self::expr)?;
        if subscripts.len() != 1 {
            self.report(site, "subscripts go in double brackets, as in `x[[i, j]]`");
        } else if let ExprKind::Array(list) = &mut subscripts[0].kind {
            return Ok(std::mem::take(list));
        }
        Ok(subscripts)
    }

    fn method(&mut self, input: &mut Cursor<'_>) -> Checked<Method> {
        let (name, _, site) = self.name(input)?;
        let start = input.site();
        let type_args = input.eat("::").then(|| {
            input.skip_type_until(|input| input.at_group(Delimiter::Parenthesis));
            input.since(start)
        });
        let Some(inside) = input.group(Delimiter::Parenthesis) else {
            let help =
                "a method needs its brackets, as in `.t()`, and a size goes by its name in the signature";
            return Err(self.report(site, with_help(format!("there is no field `{name}`"), help)));
        };
        Ok(Method { name, site, type_args, args: self.list(inside, Self::expr)?.0 })
    }

    /// Reads the `0` of `t.0`, or the `0.1` of `t.0.1`, which is one token.
    fn fields(&mut self, input: &mut Cursor<'_>) -> Checked<Vec<Suffix>> {
        let site = input.site();
        let text = input
            .bump()
            .filter(|token| matches!(token.kind, Kind::Literal))
            .map(|token| token.tree.to_string());
        let field = |digits: &str| Some(Suffix { kind: SuffixKind::Field(digits.parse().ok()?), site });
        let fields = text.and_then(|text| text.split('.').map(field).collect());
        fields.ok_or_else(|| self.report(site, "expected a method or the number of a field"))
    }
}
