//! Types and patterns.

use proc_macro2::Delimiter;

use super::{Cursor, Parser};
use crate::graph::MAX_RANK;
use crate::scalar::Elem;
use crate::syntax::ast::{Expr, ExprKind, Local, Pattern, PatternKind, Slot, Type, TypeKind};
use crate::syntax::diagnostic::{Checked, Site, nearest, with_help};

const ELEMENT_TYPES: &str =
    "the element types are `bool`, `u8` to `u64`, `i8` to `i64`, `f16`, `bf16`, `f32` and `f64`";

impl Parser<'_> {
    pub(super) fn ty(&mut self, input: &mut Cursor<'_>) -> Checked<Type> {
        let start = input.site();
        let kind = self.nested(start, |parser| parser.type_kind(input))?;
        let ty = Type { kind, site: input.since(start) };
        if ty.sizes().len() > MAX_RANK {
            let message = format!("this has rank {}, but the limit is rank {MAX_RANK}", ty.sizes().len());
            return Err(self.report(ty.site, message));
        }
        Ok(ty)
    }

    fn type_kind(&mut self, input: &mut Cursor<'_>) -> Checked<TypeKind> {
        let start = input.site();
        if input.eat("&") {
            if input.eat("'") {
                input.bump();
            }
            Ok(TypeKind::Ref { mutable: input.eat_word("mut"), to: Box::new(self.ty(input)?) })
        } else if let Some(inside) =
            input.group(Delimiter::Parenthesis).or_else(|| input.group(Delimiter::None))
        {
            let (mut types, alone) = self.list(inside, Self::ty)?;
            Ok(if alone { types.remove(0).kind } else { TypeKind::Tuple(types) })
        } else if let Some(inside) = input.group(Delimiter::Bracket) {
            self.array_type(inside, start)
        } else if input.eat_word("_") {
            Ok(TypeKind::Infer)
        } else {
            self.named_type(input)
        }
    }

    fn array_type(&mut self, mut inside: Cursor<'_>, site: Site) -> Checked<TypeKind> {
        let inner = self.ty(&mut inside)?;
        if !inside.eat(";") {
            let help = "write `Tensor<f32, N>`, for which the caller may pass a slice";
            return Err(self.report(site, with_help("a slice type has no size", help)));
        }
        let start = inside;
        let length = self.expr(&mut inside)?;
        self.expect_end(&inside)?;
        let (mut sizes, mut tokens) = (vec![length], vec![inside.stream_since(start)]);
        let elem = match inner.kind {
            TypeKind::Array(elem, inner_sizes, inner_tokens) => {
                sizes.extend(inner_sizes);
                tokens.extend(inner_tokens);
                elem
            }
            _ => self.element(&inner)?,
        };
        Ok(TypeKind::Array(elem, sizes, tokens))
    }

    fn named_type(&mut self, input: &mut Cursor<'_>) -> Checked<TypeKind> {
        let start = input.site();
        let (name, site) = loop {
            input.eat("::");
            let site = input.site();
            let Some(name) = input.word() else { return Err(self.expected(input, "a type")) };
            input.bump();
            if !input.at("::") {
                break (name, site);
            }
        };
        if let Some(elem) = Elem::from_name(name) {
            return Ok(TypeKind::Scalar(elem));
        }
        let help = match name {
            "usize" => return Ok(TypeKind::Usize),
            "Tensor" => return self.tensor_type(input, start),
            "Vec" | "View" | "ViewMut" | "CudaTensor" => {
                format!("write `Tensor<f32, N>`, for which the caller may pass a `{name}`")
            }
            "Result" => "write only the value's type: the Rust function wraps it in a `Result`".to_owned(),
            "isize" => "use `i64`".to_owned(),
            _ => match nearest(name, Elem::ALL.map(Elem::name).into_iter().chain(["usize", "Tensor"])) {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => ELEMENT_TYPES.to_owned(),
            },
        };
        Err(self.report(site, with_help(format!("`{name}` is not a type of the kernel language"), help)))
    }

    fn tensor_type(&mut self, input: &mut Cursor<'_>, start: Site) -> Checked<TypeKind> {
        if !input.eat("<") {
            let message = "`Tensor` needs an element type and its sizes, as in `Tensor<f32, M, N>`";
            return Err(self.report(input.since(start), message));
        }
        let elem = self.ty(input)?;
        let elem = self.element(&elem)?;
        let mut sizes = Vec::new();
        while input.eat(",") && !input.at(">") {
            let site = input.site();
            let size =
                if input.eat_word("_") { Expr { kind: ExprKind::Infer, site } } else { self.primary(input)? };
            if input.operator().is_some_and(|symbol| "+-*/%".contains(symbol)) {
                input.skip_until(|input| input.at(",") || input.at(">"));
                let message = "arithmetic on sizes needs braces in a type, as in `{ N - 1 }`";
                return Err(self.report(input.since(size.site), message));
            }
            sizes.push(size);
        }
        self.expect(input, ">")?;
        Ok(TypeKind::Tensor(elem, sizes))
    }

    fn element(&mut self, ty: &Type) -> Checked<Elem> {
        match ty.kind {
            TypeKind::Scalar(elem) => Ok(elem),
            _ => Err(self.report(ty.site, with_help("this is not an element type", ELEMENT_TYPES))),
        }
    }

    /// Reads a pattern and binds its names, none of which may repeat a binding made since `mark`.
    pub(super) fn pattern(&mut self, input: &mut Cursor<'_>, mark: usize) -> Checked<Pattern> {
        let start = input.site();
        while input.eat("&") {}
        let kind = if input.eat_word("_") {
            PatternKind::Wild
        } else if let Some(inside) =
            input.group(Delimiter::Parenthesis).or_else(|| input.group(Delimiter::None))
        {
            let (mut parts, alone) = self
                .nested(start, |parser| parser.list(inside, |parser, input| parser.pattern(input, mark)))?;
            if alone { parts.remove(0).kind } else { PatternKind::Tuple(parts) }
        } else if input.word().is_some() {
            let mutable = input.eat_word("mut");
            PatternKind::Bind(self.binding(input, mutable, mark)?)
        } else {
            return Err(self.expected(input, "a name, `_` or a tuple of them"));
        };
        Ok(Pattern { kind, site: input.since(start) })
    }

    pub(super) fn binding(&mut self, input: &mut Cursor<'_>, mutable: bool, mark: usize) -> Checked<Slot> {
        let (name, ident, site) = self.name(input)?;
        let local = Local { name, ident, site, mutable };
        if self.scope.repeats(mark, &local) {
            self.report(site, format!("`{}` is declared twice", local.name));
        }
        Ok(self.scope.bind(local))
    }
}
