//! Morok as another crate's dependency: renamed, from every edition, and under strict lints.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const EDITIONS: [&str; 4] = ["2015", "2018", "2021", "2024"];

/// Writes a workspace with a package for each edition.
fn workspace() -> PathBuf {
    let morok = Path::new(env!("CARGO_MANIFEST_DIR"));
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("downstream");
    for (edition, features) in
        EDITIONS.into_iter().zip(["default-features = false", "features = ['jit']"].repeat(2))
    {
        let manifest = format!(
            "[package]\nname = 'user{edition}'\nedition = '{edition}'\n\
             [dependencies]\nrenamed = {{ package = 'morok', path = {morok:?}, {features} }}\n"
        );
        // Only one package needs every kind of kernel.
        let (any, lints) = (include_str!("any_edition.rs"), include_str!("lints.rs"));
        fs::create_dir_all(root.join(edition).join("src")).unwrap();
        fs::write(root.join(edition).join("Cargo.toml"), manifest).unwrap();
        fs::write(root.join(edition).join("src/lib.rs"), if edition == "2024" { lints } else { any })
            .unwrap();
    }
    fs::write(root.join("Cargo.toml"), format!("[workspace]\nresolver = '3'\nmembers = {EDITIONS:?}\n"))
        .unwrap();
    fs::copy(morok.join("Cargo.lock"), root.join("Cargo.lock")).unwrap();
    root
}

/// What a Cargo command that must succeed prints to stderr.
fn cargo(root: &Path, arguments: &[&str], debug: &str) -> String {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments).args(["--offline", "--quiet", "--target-dir", "target"]);
    let output = command.current_dir(root).env("MOROK_DEBUG", debug).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{stderr}");
    stderr
}

#[test]
fn it_builds_without_a_warning_and_again_with_the_trace() {
    let root = workspace();
    let has_clippy =
        Command::new(env!("CARGO")).args(["clippy", "--version"]).output().unwrap().status.success();
    if !has_clippy {
        println!("skipped: Clippy's lints, because it is not installed");
    }
    assert_eq!(cargo(&root, &[if has_clippy { "clippy" } else { "check" }], ""), "");

    // With no clean and no edit, the variable alone makes the macro run again, for the two kernels.
    let check = ["check", "--package", "user2021"];
    assert_eq!(cargo(&root, &check, ""), "");
    crate::assert_traces(&cargo(&root, &check, "ir"), &["gen", "dot"]);
    assert_eq!(cargo(&root, &check, ""), "");
}
