//! Errors, the tokens that they point at, and the wording that they share.

use std::fmt;
use std::rc::Rc;

use proc_macro2::{Ident, Span};
use quote::quote;

/// Comparing two names takes time and memory in proportion to the square of their length.
const LONGEST_MISSPELLING: usize = 64;

/// A run of tokens.
#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    pub first: Span,
    pub last: Span,
    /// The position of the first token in the block. Unlike spans, positions can be compared.
    pub position: u32,
}

impl Site {
    /// From the start of this site to the end of another.
    pub fn to(self, end: Self) -> Self {
        Self { last: end.last, ..self }
    }

    /// Where it starts, as a message of a call gives that. Text that was parsed at run time has no file.
    pub fn place(self) -> Rc<dyn fmt::Display> {
        Rc::new(fmt::from_fn(move |f| {
            let (line, column) = (self.first.start().line, self.first.start().column + 1);
            match self.first.local_file() {
                Some(_) => write!(f, "{}:{line}:{column}", self.first.file()),
                None => write!(f, "line {line}, column {column}"),
            }
        }))
    }
}

/// One mistake.
#[derive(Clone, Debug)]
pub(super) struct Diagnostic {
    pub site: Site,
    pub message: String,
}

impl Diagnostic {
    pub fn to_error(&self) -> syn::Error {
        // Stable Rust cannot join spans, but an error covers everything between two tokens.
        let (first, last) = (Ident::new("first", self.site.first), Ident::new("last", self.site.last));
        syn::Error::new_spanned(quote!(#first #last), &self.message)
    }
}

/// A failure whose cause has been reported, so that nothing more need be said.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reported;

/// The result of a step that reports its own errors.
pub(super) type Checked<T> = Result<T, Reported>;

/// A message with its fix on a second line.
pub(super) fn with_help(message: impl std::fmt::Display, help: impl std::fmt::Display) -> String {
    format!("{message}\nhelp: {help}")
}

/// A message, and the candidate that `name` is probably a misspelling of.
pub(super) fn with_nearest<'a>(
    message: String,
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> String {
    match nearest(name, candidates) {
        Some(nearest) => with_help(message, format!("did you mean `{nearest}`?")),
        None => message,
    }
}

/// The candidate that is fewest edits from `name`, if that is at most a third of its length.
pub(super) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let limit = Some((name.len() + 1) / 3).filter(|_| name.len() <= LONGEST_MISSPELLING)?;
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= limit)
        .map(|candidate| (edits(&name.to_lowercase(), &candidate.to_lowercase()), candidate))
        .filter(|(edits, _)| *edits <= limit)
        .min_by_key(|(edits, _)| *edits)
        .map(|(_, candidate)| candidate)
}

/// The number of insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
fn edits(a: &str, b: &str) -> usize {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let mut rows = vec![(0..=b.len()).collect::<Vec<_>>()];
    for i in 0..a.len() {
        let mut row = vec![i + 1];
        for j in 0..b.len() {
            let mut best = (rows[i][j] + usize::from(a[i] != b[j])).min(rows[i][j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j] {
                best = best.min(rows[i - 1][j - 1] + 1);
            }
            row.push(best);
        }
        rows.push(row);
    }
    rows[a.len()][b.len()]
}

/// `count` and the noun in the number that suits it.
pub(super) fn counted(count: usize, noun: &str) -> String {
    match (count, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "axis") => format!("{count} axes"),
        (_, "index") => format!("{count} indices"),
        _ => format!("{count} {noun}s"),
    }
}
