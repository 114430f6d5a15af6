//! Finding kernels in files.

use crate::morok;

const FILE: &str = r##"#![allow(unused)]
//! kernel! { fn commented(x: f32) -> f32 { x } }
use morok::{compile, kernel};

const WIDTH: usize = 1_024;
const TEXT: &str = r#"kernel! { fn quoted(x: f32) -> f32 { x } }"#;

mod inner {
    /// Größe.
    #[morok::compile(crate = morok)]
    #[morok(aot)]
    pub(crate) fn steps<N>(x: &Tensor<f32, N>) -> Tensor<f32, { N - 1 }> {
        x.narrow(0, 1, N - 1) - x.narrow(0, 0, N - 1)
    }

    morok::kernel!(fn twin(x: &Tensor<f32, 64>) -> f32 { x.sum() });
}

fn main() {
    kernel! {
        #[morok(helper)]
        fn square(v: f32) -> f32 { v * v }
        fn twin(x: &Tensor<f32, { super::WIDTH }>) -> f32 { x.map(square).sum() }
        fn generic<const WIDTH: usize>(x: &Tensor<f32, WIDTH>) -> f32 { x.sum() }
        fn wrong(x: &Tensor<f32, 8>) -> f32 { /* é */ x.total() }
        fn caller(x: &Tensor<f32, 8>) -> f32 { wrong(x) }
    }
}

macro_rules! negate {
    ($name:ident) => { kernel! { fn $name(x: f32) -> f32 { -x } } };
}
"##;

#[test]
fn a_file_may_be_saved_in_any_way_that_rustc_accepts() {
    let expected = morok(FILE, "explain lib.rs steps N=801");
    assert!(expected.output().contains("of `steps`") && !expected.output().contains("jit"));
    for file in
        [format!("\u{feff}{}", FILE.replace('\n', "\r\n")), format!("#!/usr/bin/env -S cargo 'x\n{FILE}")]
    {
        assert_eq!(morok(file, "explain lib.rs steps N=801").output(), expected.output());
    }
}

#[test]
fn namesakes_are_told_apart_by_their_lines() {
    morok(FILE, "emit lib.rs twin").fails(1, "has `twin` on line 16, 23\nhelp: choose one with `--line`");
    morok(FILE, "emit lib.rs twin --line 17").fails(1, "on line 16, 23");
    assert!(!morok(FILE, "emit lib.rs twin --line 16").output().contains("mul_"));
    assert!(morok(FILE, "emit lib.rs twin --line 23").output().contains("mul_"));
}

#[test]
fn a_constant_comes_from_the_file_unless_it_is_given() {
    let plan =
        |values: &str| morok(FILE, &format!("explain lib.rs twin --line 23 {values}")).output().to_owned();
    assert_eq!(plan(""), plan("super::WIDTH=1024"));
    assert_ne!(plan(""), plan("super::WIDTH=256"));
    morok(FILE, "explain lib.rs generic").fails(1, "needs a value for `WIDTH`");
}

#[test]
fn a_mistake_is_shown_where_it_is() {
    let place = " --> lib.rs:25:57\n  |         fn wrong(x: &Tensor<f32, 8>) -> f32 { /* é */ x.total() }\n";
    let marks = format!("  | {}^^^^^\n", " ".repeat(56));
    for name in ["wrong", "caller"] {
        morok(FILE.replace('\n', "\r\n"), &format!("emit lib.rs {name}"))
            .fails(1, &format!("{place}{marks}"));
    }
}

#[test]
fn what_cannot_be_read_is_explained() {
    morok(FILE, "emit lib.rs quoted")
        .fails(1, "no kernel `quoted`\nhelp: it has `steps`, `twin`, `twin`, `generic`");
    morok(FILE, "emit lib.rs negate").fails(1, "a kernel that `macro_rules!` writes cannot be read");
    morok(FILE, "emit lib.rs square").fails(1, "`square` is a helper");
    morok(FILE, "emit missing.rs f").fails(1, "cannot read missing.rs");
    morok(FILE, "emit . f").fails(1, "cannot read .");
    morok("", "emit lib.rs f").fails(1, "has no function in a `kernel!` block");
    morok("kernel! {\n  fn f( }", "emit lib.rs f").fails(1, "lib.rs:2:9");
    morok("kernel! { struct F; }", "emit lib.rs f").fails(1, "holds only functions and `const` items");
    morok(b"// a\n// caf\xe9\n", "emit lib.rs f")
        .fails(1, "is not UTF-8, as a Rust file must be: see line 2");
    morok(b"\xff\xfek\0", "emit lib.rs f").fails(1, "is not UTF-8");
    let deep =
        format!("kernel! {{ fn f(x: f32) -> f32 {{ {}x{} }} }}", "(".repeat(20_000), ")".repeat(20_000));
    morok(deep, "emit lib.rs f").fails(1, "brackets are nested more than 256 deep");
}
