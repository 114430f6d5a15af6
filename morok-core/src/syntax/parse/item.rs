//! The items of a block: constants, and functions with their options and signatures.

use proc_macro2::{Delimiter, TokenStream};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser as _};

use super::tokens::{Lexer, MAX_BRACKETS};
use super::{Cursor, ItemNames, Parser};
use crate::graph::Options;
use crate::scalar::Elem;
use crate::syntax::ast::{ConstItem, Expr, ExprKind, FnItem, Generic, Module, Param, Type, TypeKind};
use crate::syntax::diagnostic::{Checked, Diagnostic, Reported, Site, with_help, with_nearest};

const OPTIONS: [&str; 7] = ["aot", "threads", "fast_math", "tf32", "helper", "companions", "schedule"];

/// An item whose name is known, and whose other tokens are still unread.
struct Outline<'t> {
    attrs: Vec<syn::Attribute>,
    vis: syn::Visibility,
    /// Words such as `unsafe` before `fn`.
    qualifier: Option<(&'t str, Site)>,
    name: proc_macro2::Ident,
    site: Site,
    /// The position of its first token.
    start: u32,
    /// What follows the name.
    rest: Cursor<'t>,
    /// All of a `const` item.
    constant: Option<TokenStream>,
}

/// Parses a block. The errors are those that lie in no function.
pub(in crate::syntax) fn module(stream: TokenStream) -> (Module, Vec<Diagnostic>) {
    let mut lexer = Lexer::default();
    let tokens = lexer.read(stream, 0, 0);
    let mut names = ItemNames::default();
    let mut outlines = Vec::new();
    let mut parser = Parser::new(&names);
    parser.outlines(Cursor::new(&tokens), &mut outlines);
    let mut errors = parser.errors;
    let mut module = Module { tokens: lexer.position as usize, ..Module::default() };
    for outline in &outlines {
        let name = outline.name.to_string().trim_start_matches("r#").to_owned();
        match outline.constant {
            Some(_) => {
                names.consts.push(name);
                names.are_numbers.push(is_number(outline.rest));
            }
            None => {
                module.namesakes.entry(name.clone()).or_default().push(names.functions.len());
                names.functions.push((name, count_params(outline.rest)));
            }
        }
    }
    let ends: Vec<u32> = outlines.iter().skip(1).map(|next| next.start).chain([u32::MAX]).collect();
    for (mut outline, end) in outlines.into_iter().zip(ends) {
        let too_deep = lexer.too_deep.iter().find(|site| (outline.start..end).contains(&site.position));
        let too_deep = too_deep.map(|&site| Diagnostic {
            site,
            message: format!("brackets are nested more than {MAX_BRACKETS} deep, which is the limit"),
        });
        let parser = Parser::new(&names);
        match outline.constant.take() {
            Some(tokens) => {
                errors.extend(too_deep);
                module.consts.push(parser.constant(outline, tokens));
            }
            None => module.functions.push(parser.function(outline, too_deep)),
        }
    }
    (module, errors)
}

impl Parser<'_> {
    fn outlines<'t>(&mut self, mut input: Cursor<'t>, outlines: &mut Vec<Outline<'t>>) {
        while !input.is_empty() {
            let mut after = input;
            if let Some(inside) = after.group(Delimiter::None).filter(|inside| inside_item(*inside)) {
                self.outlines(inside, outlines);
                input = after;
            } else if !input.eat(";") {
                let start = input;
                outlines.extend(self.outline(&mut input).map_err(|Reported| {
                    input = start;
                    input.skip_type_until(|input| input.at(";") || input.at_group(Delimiter::Brace));
                    input.bump();
                }));
            }
        }
    }

    fn outline<'t>(&mut self, input: &mut Cursor<'t>) -> Checked<Outline<'t>> {
        let start = *input;
        input.skip_until(|input| input.at(";") || input.word().is_some_and(|word| word != "pub"));
        let header = |input: ParseStream<'_>| Ok((attributes(input)?, input.parse()?));
        let (attrs, vis) = header
            .parse2(input.verbatim_since(start))
            .map_err(|_| self.expected(&start, "a function or a `const`"))?;
        let first = input.word().map(|word| (word, input.site()));
        let keyword = *input;
        let mut function = *input;
        while ["const", "async", "unsafe", "extern"].iter().any(|word| function.eat_word(word)) {}
        let is_function = function.eat_word("fn");
        if is_function {
            *input = function;
        } else if !input.eat_word("const") {
            let message = "a `kernel!` block holds only functions and `const` items";
            return Err(self.report(input.site(), with_help(message, "move this outside the block")));
        }
        let (_, name, site) = self.name(input)?;
        let rest = *input;
        if is_function {
            input.skip_type_until(|input| input.at(";") || input.at_group(Delimiter::Brace));
        } else {
            input.skip_until(|input| input.at(";"));
        }
        input.bump();
        let constant = (!is_function)
            .then(|| [keyword.verbatim_since(start), input.stream_since(keyword)].into_iter().collect());
        Ok(Outline {
            attrs,
            vis,
            qualifier: first.filter(|(word, _)| *word != "fn"),
            name,
            site,
            start: start.site().position,
            rest,
            constant,
        })
    }

    /// Mistakes in a constant are left to rustc, which sees the item too.
    fn constant(mut self, outline: Outline<'_>, tokens: TokenStream) -> ConstItem {
        let mut input = outline.rest;
        let definition: Checked<_> = (|| {
            self.expect(&mut input, ":")?;
            let ty = self.ty(&mut input)?;
            self.expect(&mut input, "=")?;
            let value = self.expr(&mut input)?;
            self.expect(&mut input, ";")?;
            Ok((ty, value))
        })();
        let name = outline.name.to_string();
        let unique = self.items.consts.iter().filter(|other| **other == name).count() <= 1;
        let plain = unique && self.errors.is_empty() && self.scope.locals.is_empty();
        ConstItem { name: outline.name, tokens, definition: definition.ok().filter(|_| plain) }
    }

    fn function(mut self, outline: Outline<'_>, too_deep: Option<Diagnostic>) -> FnItem {
        let Outline { attrs, vis, qualifier, name, site, rest: mut input, .. } = outline;
        let (options, attrs) = attrs.into_iter().partition(|attr| attr.path().is_ident("morok"));
        let mut item = FnItem {
            attrs,
            vis,
            name,
            site,
            options: Options::default(),
            schedule: None,
            helper: false,
            companions: None,
            generics: Vec::new(),
            params: Vec::new(),
            result: Type { kind: TypeKind::Error, site },
            body: Expr { kind: ExprKind::Error, site },
            locals: Vec::new(),
            errors: Vec::new(),
        };
        for attr in Vec::into_iter(options) {
            if let Err(error) = attr.parse_nested_meta(|meta| option(&meta, &mut item)) {
                self.report(Site { first: error.span(), last: error.span(), ..site }, error.to_string());
            }
        }
        if let Some(site) = item.schedule.filter(|_| item.helper && self.errors.is_empty()) {
            let message = "a helper is inlined, so it has no schedule of its own";
            self.report(site, with_help(message, "give one to the function that calls it"));
        }
        if let Some((word, site)) = qualifier {
            self.report(site, format!("a kernel cannot be `{word}`"));
        }
        let signature = self.signature(&mut input, &mut item);
        if let Some(error) = too_deep {
            self.errors.push(error);
        } else if let Ok(body) = signature.and_then(|()| self.block(&mut input)) {
            item.body = body;
        }
        FnItem { locals: self.scope.locals, errors: self.errors, ..item }
    }

    fn signature(&mut self, input: &mut Cursor<'_>, item: &mut FnItem) -> Checked<()> {
        if input.eat("<") {
            while !input.eat(">") {
                let start = *input;
                match self.generic(input) {
                    Ok(generic) => item.generics.extend(generic),
                    Err(Reported) if input.is_empty() => return Err(Reported),
                    Err(Reported) => *input = start,
                }
                input.skip_type_until(|input| input.at(",") || input.at(">"));
                input.eat(",");
            }
        }
        let Some(mut inside) = input.group(Delimiter::Parenthesis) else {
            return Err(self.expected(input, "`(`"));
        };
        // A type may use a later parameter as a size, so all the names are bound first.
        let mut params = Vec::new();
        while !inside.is_empty() {
            self.skip_attributes(&mut inside);
            let mut receiver = inside;
            receiver.skip_until(|input| !input.at("&") && input.word() != Some("mut"));
            if receiver.word() == Some("self") {
                return Err(self.report(receiver.site(), "a kernel is a free function, and takes no `self`"));
            }
            let pattern = self.pattern(&mut inside, 0)?;
            self.expect(&mut inside, ":")?;
            params.push((pattern, inside));
            inside.skip_type_until(|input| input.at(","));
            inside.eat(",");
        }
        for (pattern, mut input) in params {
            let ty = self.type_before(&mut input, "`,`", |input| input.at(","));
            item.params.push(Param { pattern, ty });
        }
        let at_body = |input: &Cursor<'_>| input.at_group(Delimiter::Brace) || input.at(";");
        item.result = if input.eat("->") {
            self.type_before(input, "`{`", |input| at_body(input) || input.word() == Some("where"))
        } else {
            Type { kind: TypeKind::Tuple(Vec::new()), site: item.site }
        };
        if input.word() == Some("where") {
            self.report(input.site(), "a kernel has no `where` clause: its sizes are checked on entry");
            input.skip_type_until(at_body);
        }
        Ok(())
    }

    /// Reads a type that ends where `stop` holds, and goes on to there even if it has a mistake.
    fn type_before(
        &mut self,
        input: &mut Cursor<'_>,
        what: &str,
        stop: impl Fn(&Cursor<'_>) -> bool,
    ) -> Type {
        let mut inside = *input;
        let site = input.site();
        input.skip_type_until(&stop);
        let ty = self.ty(&mut inside).and_then(|ty| {
            if inside.is_empty() || stop(&inside) { Ok(ty) } else { Err(self.expected(&inside, what)) }
        });
        ty.unwrap_or(Type { kind: TypeKind::Error, site })
    }

    /// Reads one generic parameter. A lifetime means nothing, and gives `None`.
    fn generic(&mut self, input: &mut Cursor<'_>) -> Checked<Option<Generic>> {
        if input.eat("'") {
            return Ok(None);
        }
        let is_const = input.eat_word("const");
        let slot = self.binding(input, false, 0)?;
        let mut constant = None;
        if is_const {
            self.expect(input, ":")?;
            constant = Some(self.type_before(input, "`,` or `>`", |input| input.at(",") || input.at(">")));
        } else if !input.at(",") && !input.at(">") {
            let message = "a name in `<…>` declares a size, and takes no bound";
            let help = "for several element types, write the kernel in a `macro_rules!` macro";
            return Err(self.report(self.scope.locals[slot].site, with_help(message, help)));
        }
        Ok(Some(Generic { slot, constant }))
    }
}

/// Outer attributes. The value of `#[name = value]` is left as tokens, since syn would recurse on its operators.
fn attributes(input: ParseStream<'_>) -> syn::Result<Vec<syn::Attribute>> {
    let mut attributes = Vec::new();
    while input.peek(syn::Token![#]) {
        let inside;
        let (pound_token, bracket_token) = (input.parse()?, syn::bracketed!(inside in input));
        let ahead = inside.fork();
        let meta = if syn::Path::parse_mod_style(&ahead).is_ok() && ahead.peek(syn::Token![=]) {
            let (path, eq_token) = (syn::Path::parse_mod_style(&inside)?, inside.parse()?);
            syn::MetaNameValue { path, eq_token, value: syn::Expr::Verbatim(inside.parse()?) }.into()
        } else {
            inside.parse()?
        };
        attributes.push(syn::Attribute { pound_token, style: syn::AttrStyle::Outer, bracket_token, meta });
    }
    Ok(attributes)
}

/// Whether what follows a constant's name makes it a number that Rust has operators for.
fn is_number(mut definition: Cursor<'_>) -> bool {
    definition.eat(":");
    definition
        .word()
        .is_some_and(|ty| ty == "usize" || Elem::from_name(ty).is_some_and(|elem| !elem.is_half()))
}

/// The number of parameters in what follows a function's name.
fn count_params(mut signature: Cursor<'_>) -> usize {
    signature.skip_type_until(|input| input.at_group(Delimiter::Parenthesis));
    let Some(mut params) = signature.group(Delimiter::Parenthesis) else { return 0 };
    let mut count = 0;
    while !params.is_empty() {
        params.skip_type_until(|input| input.at(","));
        params.eat(",");
        count += 1;
    }
    count
}

/// Whether an invisible group holds a whole item, rather than only its visibility.
fn inside_item(mut inside: Cursor<'_>) -> bool {
    inside.skip_until(|input| input.word().is_some_and(|word| word != "pub"));
    !inside.is_empty()
}

/// Applies one entry of `#[morok(…)]`.
fn option(meta: &syn::meta::ParseNestedMeta<'_>, item: &mut FnItem) -> syn::Result<()> {
    let name = meta.path.to_token_stream().to_string();
    let refuse = |message: &str| Err(syn::Error::new_spanned(&meta.path, message));
    match name.as_str() {
        "aot" => item.options.aot = true,
        "fast_math" => item.options.fast_math = true,
        "helper" => item.helper = true,
        "tf32" => item.options.tf32 = true,
        "companions" => item.companions = Some(meta.value()?.parse()?),
        "threads" => match meta.value().and_then(|value| value.parse::<syn::LitInt>()) {
            Ok(count) if count.base10_digits() == "1" => item.options.single_thread = true,
            _ => {
                let help = "for another number, call the kernel inside a rayon pool of that size";
                return refuse(&with_help("this option can only be `threads = 1`", help));
            }
        },
        "schedule" => {
            let Ok(text) = meta.value().and_then(|value| value.parse::<syn::LitStr>()) else {
                return refuse("this option takes a string, as in `schedule = \"v1 vectors=4\"`");
            };
            let span = text.span();
            if item.schedule.replace(Site { first: span, last: span, ..item.site }).is_some() {
                return Err(syn::Error::new(span, "a function can have only one schedule"));
            }
            item.options.tuning = text.value().parse().map_err(|message| syn::Error::new(span, message))?;
        }
        _ => return refuse(&with_nearest(format!("there is no option `{name}`"), &name, OPTIONS)),
    }
    Ok(())
}
