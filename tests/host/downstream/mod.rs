//! Morok as another crate's dependency: renamed, from every edition, and under strict lints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The name, edition and source of each package. They leave out the JIT, which is slow to build and changes
/// nothing that the macro writes.
const PACKAGES: [(&str, &str, &str); 5] = [
    ("oldest", "2015", include_str!("any_edition.rs")),
    ("older", "2018", include_str!("any_edition.rs")),
    ("traced", "2021", include_str!("any_edition.rs")),
    ("lints", "2024", include_str!("lints.rs")),
    ("mistakes", "2024", include_str!("mistakes.rs")),
];

/// Writes a workspace of the packages.
fn workspace() -> PathBuf {
    let morok = Path::new(env!("CARGO_MANIFEST_DIR"));
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("downstream");
    for (name, edition, source) in PACKAGES {
        let manifest = format!(
            "[package]\nname = '{name}'\nedition = '{edition}'\n\
             [dependencies]\nrenamed = {{ package = 'morok', path = {morok:?}, default-features = false }}\n"
        );
        fs::create_dir_all(root.join(name).join("src")).unwrap();
        fs::write(root.join(name).join("Cargo.toml"), manifest).unwrap();
        fs::write(root.join(name).join("src/lib.rs"), source).unwrap();
    }
    let members = PACKAGES.map(|package| package.0);
    fs::write(root.join("Cargo.toml"), format!("[workspace]\nresolver = '3'\nmembers = {members:?}\n"))
        .unwrap();
    fs::copy(morok.join("Cargo.lock"), root.join("Cargo.lock")).unwrap();
    root
}

/// What a Cargo command prints to stderr, which is nothing if all is well.
fn cargo(root: &Path, arguments: &[&str], debug: &str) -> String {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments).args(["--offline", "--quiet", "--color=never", "--target-dir", "target"]);
    let output = command.current_dir(root).env("MOROK_DEBUG", debug).output().unwrap();
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn builds_report_each_mistake_once_the_trace_on_request_and_nothing_else() {
    let root = workspace();
    let has_clippy =
        Command::new(env!("CARGO")).args(["clippy", "--version"]).output().unwrap().status.success();
    if !has_clippy {
        println!("skipped: Clippy's lints, because it is not installed");
    }
    assert_eq!(
        cargo(&root, &[if has_clippy { "clippy" } else { "check" }, "--workspace", "--exclude=mistakes"], ""),
        ""
    );

    // Cargo shows an error that is repeated only once, but counts each.
    let errors = cargo(&root, &["check", "--package", "mistakes"], "");
    assert!(errors.contains("due to 6 previous errors"), "{errors}");

    // With no clean and no edit, the variable alone makes the macro run again, for the two kernels.
    let check = ["check", "--package", "traced"];
    assert_eq!(cargo(&root, &check, ""), "");
    crate::assert_traces(&cargo(&root, &check, "ir"), &["gen", "dot"]);
    assert_eq!(cargo(&root, &check, ""), "");
}
