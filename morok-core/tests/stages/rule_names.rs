//! Finds the rules in the compiler's source, so that none escapes the tests by being left off a list.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// The name in every call of `Rule::new`.
pub fn all() -> BTreeSet<String> {
    let (mut names, mut paths) = (BTreeSet::new(), vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("src")]);
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            for call in fs::read_to_string(&path).unwrap().split("Rule::new(").skip(1) {
                let name = call.trim_start().strip_prefix('"').and_then(|rest| rest.split('"').next());
                let name = name.unwrap_or_else(|| panic!("a rule's name in {path:?} is not a literal"));
                assert!(names.insert(name.to_owned()), "two rules are called `{name}`");
            }
        }
    }
    names
}
