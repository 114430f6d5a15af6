//! Finds the `const` that a path in a kernel names, by Rust's rules, as far as one file can tell.

use morok_core::syntax::std_constant;
use proc_macro2::{Delimiter, LineColumn, TokenStream, TokenTree};
use syn::UseTree;

use crate::source::{is_punct, is_word};

/// The longest chain of imports that is followed.
const MOST_IMPORTS: usize = 4;

/// The imports that are being followed. None of them can supply a part of its own path.
type Searching = Vec<*const Item>;

/// The scopes of a file, each after those that enclose it, and the one that has the kernel.
pub struct Constants {
    scopes: Vec<Scope>,
    home: usize,
    /// Whether `crate` is this file.
    is_root: bool,
}

#[derive(Default)]
struct Scope {
    parent: Option<usize>,
    is_module: bool,
    items: Vec<Item>,
}

struct Item {
    /// That of a glob is `*`.
    name: String,
    is_public: bool,
    meaning: Meaning,
}

#[derive(Clone)]
enum Meaning {
    Literal(String),
    Module(usize),
    Import(Vec<String>),
    /// Something that the file does not spell out.
    Unknown,
}

impl Constants {
    /// Those that a kernel at this place sees. `is_root` is whether the file's name makes it the root of a crate.
    pub fn new(file: TokenStream, kernel: LineColumn, is_root: bool) -> Self {
        let mut this = Self { scopes: vec![Scope { is_module: true, ..Scope::default() }], home: 0, is_root };
        // The constants of an `impl` or a trait are in no scope.
        let mut waiting = vec![(file, 0, false)];
        while let Some((stream, scope, is_associated)) = waiting.pop() {
            let tokens: Vec<TokenTree> = stream.into_iter().collect();
            let mut start = 0;
            for (at, token) in tokens.iter().enumerate() {
                let head = &tokens[start..at];
                let has = |word| head.iter().any(|token| is_word(token, word));
                if !is_associated {
                    this.scopes[scope].items.extend(items(&tokens[at..], has("pub")));
                }
                this.is_root |= scope == 0 && is_word(token, "main") && has("fn");
                let TokenTree::Group(group) = token else {
                    start = if is_punct(token, ';') { at + 1 } else { start };
                    continue;
                };
                if matches!(head, [.., name, bang] if is_word(name, "kernel") && is_punct(bang, '!')) {
                    waiting.push((group.stream(), scope, is_associated));
                } else {
                    let (inner, mut is_module) = (this.scopes.len(), false);
                    if let [.., keyword, TokenTree::Ident(name)] = head
                        && is_word(keyword, "mod")
                    {
                        let (name, meaning) = (plain(name), Meaning::Module(inner));
                        this.scopes[scope].items.push(Item { name, is_public: has("pub"), meaning });
                        is_module = true;
                    }
                    this.scopes.push(Scope { parent: Some(scope), is_module, items: Vec::new() });
                    if (group.span().start()..group.span().end()).contains(&kernel) {
                        this.home = inner;
                    }
                    waiting.push((group.stream(), inner, (has("impl") || has("trait")) && !has("fn")));
                }
                // Braces after these are a size in a type.
                let is_size = head.last().is_some_and(|last| is_punct(last, '<') || is_punct(last, ','));
                if group.delimiter() == Delimiter::Brace && !is_size {
                    start = at + 1;
                }
            }
        }
        this
    }

    /// The value of the constant with this path, if the file has it as a literal or it is one of `std`.
    pub fn value(&self, path: &str) -> Option<String> {
        let path: Vec<_> = path.split("::").map(|segment| plain(&segment.trim())).collect();
        match self.resolve(self.home, &path, &mut Vec::new()) {
            Meaning::Literal(value) => Some(value),
            _ if ["std", "core"].contains(&&path[0][..]) => {
                Some(std_constant(&path.join("::"))?.as_float().to_string())
            }
            _ => None,
        }
    }

    /// A scope, and then each that encloses it.
    fn outwards(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    fn module_of(&self, scope: usize) -> usize {
        self.outwards(scope).find(|&scope| self.scopes[scope].is_module).unwrap_or(0)
    }

    fn resolve(&self, from: usize, path: &[String], searching: &mut Searching) -> Meaning {
        let home = self.module_of(from);
        let mut meaning = Meaning::Module(home);
        for (at, name) in path.iter().enumerate() {
            let Meaning::Module(module) = meaning else { return Meaning::Unknown };
            let found = match name.as_str() {
                "self" => Some(meaning),
                "super" => self.scopes[module].parent.map(|parent| Meaning::Module(self.module_of(parent))),
                "crate" => self.is_root.then_some(Meaning::Module(0)),
                _ if at > 0 => self.member(module, name, from, searching),
                _ => {
                    let mut scopes = self.outwards(from).take_while(|&scope| scope >= home);
                    scopes.find_map(|scope| self.member(scope, name, from, searching))
                }
            };
            meaning = found.unwrap_or(Meaning::Unknown);
        }
        meaning
    }

    /// What a scope has under a name that `viewer` can see, or `None` if it surely has nothing.
    fn member(&self, scope: usize, name: &str, viewer: usize, searching: &mut Searching) -> Option<Meaning> {
        // Each external glob is looked for in all the others.
        if searching.len() > MOST_IMPORTS {
            return Some(Meaning::Unknown);
        }
        let sees_all = self.outwards(viewer).any(|outer| outer == scope);
        let items = self.scopes[scope].items.iter().filter(|item| item.is_public || sees_all);
        let items: Vec<_> = items.filter(|&item| !searching.contains(&std::ptr::from_ref(item))).collect();
        let named = |name| items.iter().copied().filter(move |item| item.name == name);
        let mut follow = |item: &Item| {
            let Meaning::Import(path) = &item.meaning else { return Some(item.meaning.clone()) };
            searching.push(item);
            let found = match self.resolve(scope, path, searching) {
                meaning if item.name != "*" => Some(meaning),
                Meaning::Module(module) => self.member(module, name, scope, searching),
                _ => Some(Meaning::Unknown),
            };
            searching.pop();
            found
        };
        match named(name).collect::<Vec<_>>()[..] {
            [item] => follow(item),
            // Which of them exists depends on a `cfg`.
            [_, _, ..] => Some(Meaning::Unknown),
            [] => {
                let (mut known, mut is_open) = (Vec::new(), false);
                for found in named("*").map(follow) {
                    is_open |= found.is_some();
                    known.extend(found.filter(|found| !matches!(found, Meaning::Unknown)));
                }
                // Were the name in another glob too, rustc would refuse it.
                if known.len() == 1 { known.pop() } else { is_open.then_some(Meaning::Unknown) }
            }
        }
    }
}

fn plain(name: &impl ToString) -> String {
    morok_core::syntax::normal_name(name.to_string().trim_start_matches("r#")).into_owned()
}

/// What the `const`, `static`, `use` or `mod NAME;` that starts here defines, if one does.
fn items(tokens: &[TokenTree], is_public: bool) -> Vec<Item> {
    let item = |name, meaning| Item { name, is_public, meaning };
    match tokens {
        [keyword, rest @ ..] if is_word(keyword, "use") => {
            let tree = rest.iter().skip_while(|token| is_punct(token, ':'));
            let tree = syn::parse2(tree.take_while(|token| !is_punct(token, ';')).cloned().collect());
            // A path that starts with `::` is in another crate, and nothing has an empty name.
            let start =
                Vec::from_iter(rest.first().filter(|token| is_punct(token, ':')).map(|_| String::new()));
            let (mut waiting, mut all) = (Vec::from_iter(tree.map(|tree| (start, tree))), Vec::new());
            while let Some((mut path, tree)) = waiting.pop() {
                let (target, name) = match tree {
                    UseTree::Path(step) => {
                        path.push(plain(&step.ident));
                        waiting.push((path, *step.tree));
                        continue;
                    }
                    UseTree::Group(group) => {
                        waiting.extend(group.items.into_iter().map(|tree| (path.clone(), tree)));
                        continue;
                    }
                    UseTree::Name(leaf) => (Some(leaf.ident), None),
                    UseTree::Rename(leaf) => (Some(leaf.ident), Some(plain(&leaf.rename))),
                    UseTree::Glob(_) => (None, Some("*".into())),
                };
                path.extend(target.filter(|target| target != "self").map(|target| plain(&target)));
                all.extend(name.or(path.last().cloned()).map(|name| item(name, Meaning::Import(path))));
            }
            all
        }
        [keyword, TokenTree::Ident(name), next, rest @ ..] => {
            let is_value = (is_word(keyword, "const") || is_word(keyword, "static")) && is_punct(next, ':');
            let is_elsewhere = is_word(keyword, "mod") && is_punct(next, ';');
            let meaning = || literal(rest).filter(|_| is_value).map_or(Meaning::Unknown, Meaning::Literal);
            Vec::from_iter((is_value || is_elsewhere).then(|| item(plain(name), meaning())))
        }
        _ => Vec::new(),
    }
}

/// The value in `type = literal;`.
fn literal(tokens: &[TokenTree]) -> Option<String> {
    let [_, equals, rest @ ..] = tokens else { return None };
    let value = &rest[..rest.iter().take(3).position(|token| is_punct(token, ';'))?];
    let sign = if value.len() == 2 { is_punct(&value[0], '-').then_some("-")? } else { "" };
    let digits = match syn::parse2(value.last().filter(|_| is_punct(equals, '='))?.clone().into()).ok()? {
        syn::Lit::Int(int) => int.base10_digits().to_owned(),
        syn::Lit::Float(float) => float.base10_digits().to_owned(),
        syn::Lit::Bool(truth) => truth.value.to_string(),
        _ => return None,
    };
    Some(format!("{sign}{digits}"))
}
