//! No module at the top of the compiler or the runtime imports itself by way of others.

#![cfg(feature = "syntax")]

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

/// For each module, those that it names.
type Imports = BTreeMap<String, BTreeSet<String>>;

fn tokens(text: &str) -> Vec<TokenTree> {
    text.parse::<TokenStream>().unwrap().into_iter().collect()
}

/// The first name of each path that a name or a list in braces starts.
fn heads(tree: &TokenTree) -> Vec<String> {
    match tree {
        TokenTree::Group(list) => {
            let items: Vec<String> = list.stream().into_iter().map(|tree| tree.to_string()).collect();
            items.split(|item| item == ",").filter_map(|path| path.first().cloned()).collect()
        }
        name => vec![name.to_string()],
    }
}

/// Adds the names at the crate's root that some code uses. It lies `depth` modules below that. Unit tests may use any.
fn add_names(trees: &[TokenTree], depth: usize, names: &mut BTreeSet<String>) {
    let word = |at: usize| match trees.get(at) {
        Some(TokenTree::Group(_)) | None => String::new(),
        Some(tree) => tree.to_string(),
    };
    for (at, tree) in trees.iter().enumerate() {
        let steps = match word(at).as_str() {
            "crate" => 1,
            "super" if (0..depth).all(|step| word(at + 3 * step) == "super") => depth,
            _ => 0,
        };
        if steps > 0 && word(at + 1) == ":" {
            names.extend(heads(&trees[at + 3 * steps]));
        }
        let module = (at >= 2 && word(at - 2) == "mod").then(|| word(at - 1));
        if let TokenTree::Group(group) = tree
            && module.as_deref() != Some("tests")
        {
            add_names(&Vec::from_iter(group.stream()), depth + usize::from(module.is_some()), names);
        }
    }
}

fn add_files(path: &Path, depth: usize, names: &mut BTreeSet<String>) {
    if path.is_dir() {
        for inner in path.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            add_files(&inner, depth + usize::from(!inner.ends_with("mod.rs")), names);
        }
    } else if path.extension().is_some_and(|ending| ending == "rs") && !path.ends_with("tests.rs") {
        add_names(&tokens(&std::fs::read_to_string(path).unwrap()), depth, names);
    }
}

fn imports(source: &Path) -> Imports {
    // A name that the root exports stands for the module that it comes from.
    let mut homes = BTreeMap::new();
    for path in tokens(&std::fs::read_to_string(source.join("lib.rs")).unwrap()).windows(5) {
        if path[0].to_string() == "use" {
            homes.extend(heads(&path[4]).into_iter().map(|name| (name, path[1].to_string())));
        }
    }
    let mut imports = Imports::new();
    for path in source.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let (module, mut names) = (path.file_stem().unwrap().to_str().unwrap().to_owned(), BTreeSet::new());
        add_files(&path, 1, &mut names);
        let used = names.into_iter().map(|name| homes.get(&name).cloned().unwrap_or(name));
        imports.insert(module.clone(), used.filter(|used| *used != module).collect());
    }
    imports
}

/// The imports that are on a cycle, or between two.
fn cycles(mut imports: Imports) -> Imports {
    loop {
        let before = imports.clone();
        imports.retain(|module, used| {
            used.retain(|used| before.contains_key(used));
            !used.is_empty() && before.values().any(|used| used.contains(module))
        });
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn the_modules_are_in_layers() {
    for (name, upper, lower) in [("morok-core", "stages", "ir"), ("morok-runtime", "tensor", "error")] {
        let mut imports = imports(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src"));
        assert_eq!(cycles(imports.clone()), Imports::new(), "in {name}");

        imports.get_mut(lower).unwrap().insert(upper.into());
        assert!(cycles(imports).contains_key(upper), "a planted cycle is missed");
    }
}

#[test]
fn each_way_to_name_a_module_is_seen() {
    let code = "use crate::{a::{X, Y}, b}; fn f() { crate::c::g(super::super::d::Z, super::sibling) }
        pub(crate) mod inner { use super::super::cousin; use super::super::super::e; } mod tests { use crate::any; }";
    let mut names = BTreeSet::new();
    add_names(&tokens(code), 2, &mut names);
    assert_eq!(Vec::from_iter(names), ["a", "b", "c", "d", "e"]);
}
