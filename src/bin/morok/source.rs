//! Finds a kernel in a Rust file.

use std::path::Path;

use morok_core::graph::{Function, Var, VarKind};
use morok_core::syntax::{self, Block};
use proc_macro2::{Delimiter, LexError, Span, TokenStream, TokenTree};

use crate::constants::Constants;
use crate::{Result, listed};

/// A checked function, and what else its file says about it.
pub struct Kernel {
    pub function: Function,
    /// The name and value of each of its outside constants that the file has as a literal.
    pub constants: Vec<(String, String)>,
}

impl Kernel {
    pub fn read(path: &Path, name: &str, line: Option<usize>) -> Result<Self> {
        let file = File::read(path)?;
        let tokens: TokenStream = file.text.parse().map_err(|error: LexError| {
            file.point(
                error.span(),
                "this is not Rust: a bracket, string or comment here is not closed, or stray",
            )
        })?;
        let Survey { blocks, has_templates } = Survey::of(tokens.clone());
        let is_root = path.ends_with("lib.rs") || path.ends_with("main.rs");
        let blocks: Vec<Block> = blocks.into_iter().map(syntax::check).collect();
        let all = || blocks.iter().flat_map(|block| block.kernels.iter().map(move |kernel| (block, kernel)));
        let plain = |name: &str| syntax::normal_name(name.trim_start_matches("r#")).into_owned();
        let line_of = |kernel: &syntax::Kernel| kernel.name.span().start().line;
        let namesakes: Vec<_> =
            all().filter(|(_, kernel)| plain(&kernel.name.to_string()) == plain(name)).collect();
        let lines =
            namesakes.iter().map(|(_, kernel)| line_of(kernel).to_string()).collect::<Vec<_>>().join(", ");
        let mut chosen =
            namesakes.iter().filter(|(_, kernel)| line.is_none_or(|line| line == line_of(kernel)));
        let path = path.display();
        match (chosen.next(), chosen.next()) {
            (Some((_, kernel)), None) if kernel.helper => Err(format!(
                "`{name}` is a helper, which has no code of its own\nhelp: name a function that calls it"
            )),
            (Some((block, kernel)), None) => {
                match kernel.function.clone().filter(|_| kernel.errors.is_empty()) {
                    Some(mut function) => {
                        function.options.inline = kernel.is_plain();
                        let in_file = Constants::new(tokens, kernel.name.span().start(), is_root);
                        let is_outside = |var: &&Var| {
                            matches!(var.kind, VarKind::ConstSize | VarKind::Constant)
                                && kernel.const_generics.iter().all(|generic| generic.name != var.name)
                        };
                        let outside = function.vars.iter().filter(is_outside);
                        let constants = outside
                            .filter_map(|var| Some((var.name.clone(), in_file.value(&var.name)?)))
                            .collect();
                        Ok(Self { function, constants })
                    }
                    None if !kernel.errors.is_empty() => Err(file.report(&kernel.errors)),
                    // The mistake is in a function that it calls.
                    None => Err(file.report(
                        block.errors.iter().chain(block.kernels.iter().flat_map(|other| &other.errors)),
                    )),
                }
            }
            _ if !namesakes.is_empty() => {
                Err(format!("{path} has `{name}` on line {lines}\nhelp: choose one with `--line`"))
            }
            _ => {
                let names =
                    listed(all().filter(|(_, kernel)| !kernel.helper).map(|(_, kernel)| &kernel.name));
                let mut message = match names.is_empty() {
                    true => {
                        format!("{path} has no function in a `kernel!` block or under `#[morok::compile]`")
                    }
                    false => format!("{path} has no kernel `{name}`\nhelp: it has {names}"),
                };
                if has_templates {
                    message +=
                        "\nnote: a kernel that `macro_rules!` writes cannot be read; copy it into a file";
                }
                let unread = file.report(blocks.iter().flat_map(|block| &block.errors));
                Err(if unread.is_empty() { message } else { format!("{message}\n\nerror: {unread}") })
            }
        }
    }
}

struct File<'a> {
    path: &'a Path,
    text: String,
}

impl<'a> File<'a> {
    /// Reads a file as rustc does: without a byte-order mark or a `#!` line, and with plain line ends.
    fn read(path: &'a Path) -> Result<Self> {
        let bytes =
            std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        let text = std::str::from_utf8(&bytes).map_err(|error| {
            let line = 1 + bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
            format!("{} is not UTF-8, as a Rust file must be: see line {line}", path.display())
        })?;
        let mut text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        if text.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('[')) {
            text.replace_range(..2, "//");
        }
        Ok(Self { path, text })
    }

    fn report<'e>(&self, errors: impl IntoIterator<Item = &'e syn::Error>) -> String {
        let messages = errors.into_iter().map(|error| self.point(error.span(), &error.to_string()));
        messages.collect::<Vec<_>>().join("\n\nerror: ")
    }

    /// A message, with its place in the file and the line there.
    fn point(&self, span: Span, message: &str) -> String {
        let (start, end) = (span.start(), span.end());
        let line = self.text.lines().nth(start.line.saturating_sub(1)).unwrap_or_default();
        let last = if end.line == start.line { end.column } else { line.chars().count() };
        let indent: String =
            line.chars().take(start.column).map(|c| if c == '\t' { c } else { ' ' }).collect();
        let marks = "^".repeat(last.saturating_sub(start.column).max(1));
        let place = format!("{}:{}:{}", self.path.display(), start.line, start.column + 1);
        format!("{message}\n --> {place}\n  | {line}\n  | {indent}{marks}")
    }
}

/// What the tokens of a file hold.
#[derive(Default)]
struct Survey {
    /// The contents of each `kernel!`, and each function under `#[morok::compile]`, in order.
    blocks: Vec<TokenStream>,
    /// Whether a `kernel!` was passed over because it has variables of a macro in it.
    has_templates: bool,
}

impl Survey {
    fn of(file: TokenStream) -> Self {
        let (mut survey, mut found) = (Self::default(), Vec::new());
        for tokens in levels(file) {
            for at in 0..tokens.len() {
                let rest = &tokens[at..];
                let Some(block) = kernel_block(rest).or_else(|| compiled_function(&tokens, at)) else {
                    continue;
                };
                if levels(block.clone()).flatten().any(|token| is_punct(&token, '$')) {
                    survey.has_templates = true;
                } else {
                    found.push((rest[0].span().start(), block));
                }
            }
        }
        found.sort_by_key(|(start, _)| *start);
        Self { blocks: found.into_iter().map(|(_, block)| block).collect(), ..survey }
    }
}

/// The tokens of a stream, and those inside each bracket in it.
fn levels(stream: TokenStream) -> impl Iterator<Item = Vec<TokenTree>> {
    let mut waiting = vec![stream];
    std::iter::from_fn(move || {
        let tokens: Vec<TokenTree> = waiting.pop()?.into_iter().collect();
        waiting.extend(tokens.iter().filter_map(|token| match token {
            TokenTree::Group(group) => Some(group.stream()),
            _ => None,
        }));
        Some(tokens)
    })
}

pub fn is_punct(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}

fn kernel_block(tokens: &[TokenTree]) -> Option<TokenStream> {
    match tokens {
        [name, bang, TokenTree::Group(items), ..] if is_word(name, "kernel") && is_punct(bang, '!') => {
            Some(items.stream())
        }
        _ => None,
    }
}

/// The function that a `#[…compile]` at this position is on, with its other attributes.
fn compiled_function(tokens: &[TokenTree], at: usize) -> Option<TokenStream> {
    let is_attribute = |pair: &[TokenTree]| is_punct(&pair[0], '#') && is_group(&pair[1], Delimiter::Bracket);
    let [_, TokenTree::Group(attribute)] = tokens.get(at..at + 2).filter(|pair| is_attribute(pair))? else {
        return None;
    };
    let path = attribute
        .stream()
        .into_iter()
        .take_while(|token| matches!(token, TokenTree::Ident(_)) || is_punct(token, ':'));
    path.last().filter(|name| is_word(name, "compile"))?;
    let before = 2 * tokens[..at].rchunks_exact(2).take_while(|pair| is_attribute(pair)).count();
    // A size in braces, as in `Tensor<f32, { N - 1 }>`, follows a comma or an angle bracket. A body cannot.
    let is_end = |pair: &[TokenTree]| {
        is_punct(&pair[1], ';')
            || is_group(&pair[1], Delimiter::Brace) && !is_punct(&pair[0], ',') && !is_punct(&pair[0], '<')
    };
    let end = tokens[at..].windows(2).position(is_end).map_or(tokens.len(), |last| at + last + 2);
    Some(tokens[at - before..at].iter().chain(&tokens[at + 2..end]).cloned().collect())
}
