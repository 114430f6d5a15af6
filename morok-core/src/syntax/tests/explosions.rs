//! Short or shallow input that asks for an enormous amount of work is refused, or needs little after all.
//!
//! Each test runs again in a child process, whose memory and processor time are capped.

use std::process::Command;

use super::check_source;

const CAPS: &str = "ulimit -v 1000000 && ulimit -t 60 && exec \"$@\"";
const IS_CHILD: &str = "MOROK_TEST_IS_CAPPED";

const OPERATIONS: Option<&str> = Some("100,000 operations");
const BRACKETS: Option<&str> = Some("256 deep");
const RANK: Option<&str> = Some("rank 8");
const NESTING: Option<&str> = Some("nested more than");
const ACCEPTED: Option<&str> = None;

/// Checks each block, with the stack that rustc gives a macro. Each has some words of its error, if it has one.
fn expect(cases: impl FnOnce() -> Vec<(String, Option<&'static str>)>) {
    if cfg!(target_os = "linux") && std::env::var_os(IS_CHILD).is_none() {
        let test = std::thread::current().name().expect("a test's thread has its name").to_owned();
        let mut child = Command::new("sh");
        child.args(["-c", CAPS, "sh"]).arg(std::env::current_exe().unwrap()).args(["--exact", &test]);
        let output = child.arg("--nocapture").env(IS_CHILD, "1").output().unwrap();
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        return assert!(stdout.contains("1 passed"), "{}\n{stdout}\n{stderr}", output.status);
    }
    for (source, words) in cases() {
        println!("{source:.200}");
        let check = move || check_source(&source).err();
        let error = std::thread::Builder::new().stack_size(8 << 20).spawn(check).unwrap().join().unwrap();
        match (error, words) {
            (Some(error), _) => assert!(words.is_some_and(|words| error.contains(words)), "{error:.400}"),
            (None, _) => assert_eq!(words, ACCEPTED),
        }
    }
}

fn body(text: impl std::fmt::Display) -> String {
    format!("fn f<M, N>(x: &Tensor<f32, M, N>, y: &mut Tensor<f32, N>, s: f32, t: u32) {{ {text} }}")
}

/// A body that runs `before` once, and then `step` as often as the limit on operations allows, in a loop that must be
/// unrolled.
fn repeated(before: &str, step: &str) -> String {
    body(format!("{before} for k in 0..99000 {{ [s; k]; {step} }}"))
}

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[test]
fn loops() {
    expect(|| {
        vec![
            (body("for _ in 0..1000000000000 {}"), ACCEPTED),
            (body("for k in 0..1000000000000 { [s; k]; }"), OPERATIONS),
            (body("for _ in (i64::MIN..=i64::MAX).rev() { *y = s; }"), OPERATIONS),
            (body("for _ in 0..u64::MAX { *y = s; }"), OPERATIONS),
            (body(format!("{}{}", "for _ in 0..10 {".repeat(200), "}".repeat(200))), OPERATIONS),
            (body(format!("{}{}", "for _ in 0..100 {".repeat(200), "}".repeat(200))), OPERATIONS),
            (body("let mut v = x; for _ in 0..60000 { v = v * x + x; }"), OPERATIONS),
            (repeated("", &"let a = s;".repeat(5000)), OPERATIONS),
        ]
    });
}

#[test]
fn inlining() {
    let doubling = |n: usize| format!("fn f{n}(s: f32) -> f32 {{ f{0}(f{0}(s)) }}", n + 1);
    let last = "fn f200(s: f32) -> f32 { s + 1.0 }";
    let closures = numbered(200, |_| "let g = |v| g(g(v));".to_owned());
    expect(|| {
        vec![
            (numbered(200, doubling) + last, OPERATIONS),
            (body(format!("let g = |v| v + s; {closures} g(s);")), OPERATIONS),
            (
                body(format!(
                    "let g = |v| v.unknown(); {} g(s);",
                    closures.replace("g(g(v))", "{ g(v); g(v) }")
                )),
                OPERATIONS,
            ),
            (
                body("let twice = |g| |v| g(g(v)); twice(twice)(twice)(twice)(twice)(|v| v + s)(s);"),
                Some("nested parts"),
            ),
        ]
    });
}

#[test]
fn chains() {
    let variables = numbered(3000, |n| format!("let mut a{n} = s;"));
    let arms = numbered(3000, |n| format!("if t == {n} {{ a{n} = 1.0; }} else "));
    expect(|| {
        vec![
            (body(format!("{}s;", "-".repeat(100_000))), NESTING),
            (body(format!("s{};", ".exp()".repeat(100_001))), OPERATIONS),
            (body(format!("{} {{}}", "if t == 1 {} else ".repeat(50_001))), OPERATIONS),
            (body(format!("{variables} {arms} {{}}")), OPERATIONS),
            (body(format!("*y{} = s;", ".flip(0)".repeat(20_000))), ACCEPTED),
            (format!("#[doc = {}1] fn f() {{}}", "-".repeat(100_000)), ACCEPTED),
        ]
    });
}

#[test]
fn brackets() {
    let deep = format!("{}1{}", "(".repeat(100_000), ")".repeat(100_000));
    expect(|| {
        [
            body(&deep),
            body(format!("<{deep}>::MAX;")),
            format!("fn f(x: &Tensor<f32, {deep}>) {{}}"),
            format!("#[doc = {deep}] fn f() {{}}"),
            format!("#[morok({deep})] fn f() {{}}"),
            format!("const C: i32 = {deep};"),
        ]
        .map(|source| (source, BRACKETS))
        .into()
    });
}

#[test]
fn arrays_and_tuples() {
    let row = format!("[{}]", "1.0,".repeat(5000));
    let nested = format!("let a = [{}];", "a,".repeat(100)).repeat(8);
    let tuple = format!("let p = s; {}", "let p = (p, p);".repeat(8));
    expect(|| {
        vec![
            (repeated("", &format!("let a = {row};")), OPERATIONS),
            (repeated(&format!("let a = {row};"), "a as f32;"), OPERATIONS),
            (repeated(&format!("let a = [{}];", "y,".repeat(5000)), "concat(0, a);"), OPERATIONS),
            (repeated(&tuple, "fold(N, p, |p, k| p);"), OPERATIONS),
            (body(format!("let a = 1.0; {nested} a.sum();")), ACCEPTED),
            (body("[[s; 1 << 48]; 1 << 48].sum();"), ACCEPTED),
        ]
    });
}

#[test]
fn sizes() {
    let power = "let mut p = M + N + 1; for _ in 0..3 { p = p * p; }";
    let large = "let p = (M + N + 1).pow(6); let a = s.broadcast([p, p, p, p, p, p, p, p]);";
    expect(|| {
        vec![
            (body("[s; 1 << 49];"), Some("2^48")),
            (body("let mut p = M + N; for _ in 0..1000 { p = p * p; } [s; p];"), Some("not a size")),
            (body("let mut p = M; for _ in 0..1000 { p = p / N + p % N; } [s; p];"), Some("not a size")),
            (repeated(power, "p * p;"), OPERATIONS),
            (repeated(large, "a + k as f32;"), OPERATIONS),
            (body("let mut v = x; for _ in 0..1000 { v = v.unsqueeze(0); }"), RANK),
            (body(format!("{}s{};", "[".repeat(200), "; 2]".repeat(200))), RANK),
        ]
    });
}

#[test]
fn misspellings() {
    let long = "a".repeat(100_000);
    let lets = numbered(5000, |n| format!("let name{n} = mane{n};"));
    expect(|| {
        [body(format!("let {long} = s; {long}b;")), body(lets)]
            .map(|source| (source, Some("cannot find")))
            .into()
    });
}
