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
        fn twin(x: &Tensor<f32, { crate::WIDTH }>) -> f32 { x.map(square).sum() }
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
    assert_eq!(plan(""), plan("crate::WIDTH=1024"));
    assert_ne!(plan(""), plan("crate::WIDTH=256"));
    morok(FILE, "explain lib.rs generic").fails(1, "needs a value for `WIDTH`");
}

#[test]
fn a_constant_of_std_needs_no_value() {
    let file = "kernel! { fn f(x: &Tensor<f32, 9>) -> f32 { x.sum() * std::f32::consts::TAU } }";
    assert!(morok(file, "explain lib.rs f").output().contains("kernel 0 of `f`"));
}

#[test]
fn a_constant_is_the_one_that_its_path_names() {
    // `@` stands for a kernel whose size is the path.
    let explain = |file: &str, path: &str, values: &str| {
        let kernel = format!("kernel! {{ fn f(x: &Tensor<f32, {{ {path} }}>) -> f32 {{ x.sum() }} }}");
        let file = file.replace('@', &kernel).replace('W', "WIDTH").replace("RIGHT", "usize = 1000");
        morok(file.replace("OTHER", "usize = 24"), &format!("explain lib.rs f {values}"))
    };
    assert_ne!(explain("@", "W", "WIDTH=1000").output(), explain("@", "W", "WIDTH=24").output());
    for (file, path) in [
        ("mod config { pub const W: RIGHT; } mod other { pub const W: OTHER; } @", "config::W"),
        ("const W: OTHER; fn g() { @ const W: RIGHT; }", "W"),
        ("const W: RIGHT; fn g() { const W: OTHER; } mod m { use super::*; use std::io::*; @ }", "W"),
        ("const W: OTHER; mod a { const W: RIGHT; mod b { fn g() { @ } } }", "super::W"),
        ("mod a { pub const W: OTHER; pub const V: RIGHT; } use a::{V as W}; @", "W"),
        ("mod a { pub mod b { pub const W: RIGHT; } } use crate::a::b::{self}; @", "b::W"),
        ("const W: RIGHT; impl S<{ 1 }> { const W: OTHER; fn g() { @ } }", "W"),
    ] {
        let given = explain(file, path, &format!("{}=1000", path.replace('W', "WIDTH")));
        assert_eq!(explain(file, path, "").output(), given.output(), "{file}");
    }
    for (file, path) in [
        ("mod config; mod other { pub const W: OTHER; } @", "config::W"),
        ("const W: OTHER; @", "Config::W"),
        ("const W: OTHER; @", "super::W"),
        ("use config::W; mod other { pub const W: OTHER; } @", "W"),
        ("const W: OTHER; fn g() { use config::*; @ }", "W"),
        ("const W: OTHER; fn g() { use ::config::W; @ }", "W"),
        ("const W: OTHER; fn g() { const W: usize = 10 * 100; @ }", "W"),
        ("mod other { const W: OTHER; } use other::*; use config::*; @", "W"),
        ("#[cfg(unix)] const W: OTHER; #[cfg(windows)] use config::W; @", "W"),
        ("mod a { pub use super::b::*; } mod b { pub use super::a::*; } use a::*; @", "W"),
    ] {
        explain(file, path, "").fails(1, &format!("needs a value for `{}`", path.replace('W', "WIDTH")));
    }
    let scaled = "mod other { const K: f32 = 2.0; } kernel! { fn f(x: &Tensor<f32, 9>) -> f32 { x.sum() * config::K } }";
    morok(scaled, "explain lib.rs f").fails(1, "needs a value for `config::K`");
}

#[test]
fn an_expression_that_only_rustc_can_evaluate_is_asked_for() {
    let file = "const A: u64 = 7; const B: u64 = 7;
        kernel! { fn f(x: &Tensor<u32, 9>) -> u32 { if A == B { x.sum() } else { (A >> 32) as u32 } } }";
    morok(file, "explain lib.rs f").fails(1, "add `'A==B=true' 'A>>32=256'`");
    morok(file, "explain lib.rs f A==B=true A>>32=0").output();
}

#[test]
fn a_name_is_the_same_composed_and_decomposed() {
    let file = "const \u{c9}: usize = 9;
        kernel! { fn cafe\u{301}(x: &Tensor<f32, E\u{301}>, \u{e8}: usize) -> f32 { x[e\u{300}] } }";
    let plan = |line: &str| morok(file, line).output().to_owned();
    assert_eq!(plan("explain lib.rs caf\u{e9} \u{e8}=1"), plan("explain lib.rs cafe\u{301} e\u{300}=1"));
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
