//! Element-by-element bodies against the same text compiled as plain Rust.

use morok_differential::oracle::{Program, Text, check};

#[test]
fn seeds_agree_with_plain_rust() {
    let verdict = check(&Vec::from_iter((0..40).map(Program::new)));
    assert!(verdict.failures.is_empty(), "\n{}", verdict.failures.join("\n"));
    assert_eq!(verdict.counts.get("JIT: programs"), 40);
    assert!(verdict.counts.get("generated Rust: elements compared") > 20_000, "{}", verdict.counts);
}

#[test]
fn a_planted_difference_is_found_on_every_back_end() {
    let planted = [
        (["f32"; 3], "a.mul_add(b, s)", "a * b + s"),
        (["f64"; 3], "a * 0.0", "a * 0.0 + 0.0"),
        (["f16", "f16", "bool"], "a == 0.1", "a == 0.1"),
        (["u64"; 3], "(a as i64 % 4) as u64", "(a as usize % 4) as u64"),
        (["u8"; 3], "if i < N - 1 { a } else { b }", "a"),
        (["u8"; 3], "a / b", "a.checked_div(b).unwrap_or(0)"),
    ];
    let program = |(seed, (types, kernel, rust)): (u64, (_, &str, &str))| Program {
        types,
        constants: Default::default(),
        body: Text { kernel: kernel.into(), rust: rust.into() },
        is_array: false,
        ..Program::new(seed)
    };
    let verdict = check(&Vec::from_iter((1000..).zip(planted).map(program)));
    let found = |what: &str| verdict.failures.iter().filter(|failure| failure.contains(what)).count();
    let back_ends = found("the call fails: `kernel`: integer division by zero");
    assert!(back_ends >= 3, "{}", verdict.failures.join("\n"));
    assert_eq!((found("it gives"), verdict.failures.len()), (5 * back_ends, 6 * back_ends));
    assert!(!verdict.counts.to_string().contains(": programs"), "{}", verdict.counts);
}

/// The messages are rustc's, so their layout is not pinned as those in `tests/ui` are.
#[test]
fn a_constant_that_would_get_another_value_is_refused() {
    let refused = [
        ("u64", "(a as i64 ^ SEED) as u64", "this constant does not fit the `i64`"),
        (
            "f32",
            "TILE.rotate_left(a as u32) as f32",
            "has the type `u32`, and would compute with it as `i64`",
        ),
        (
            "f32",
            "let byte = BYTE; (byte + 100) as f32",
            "has the type `u8`, and would compute with it as `i64`",
        ),
        ("bool", "let rate = RATE; rate > 0.1", "has the type `f32`, and would compute with it as `f64`"),
    ];
    let constants =
        "const SEED: u64 = 1 << 63; const TILE: u32 = 64; const BYTE: u8 = 200; const RATE: f32 = 0.1;";
    let program = |(seed, (result, kernel, _)): (u64, (_, &str, _))| Program {
        types: ["u8", "u8", result],
        constants: [constants.into(), String::new()],
        body: Text { kernel: kernel.into(), rust: "Default::default()".into() },
        ..Program::new(seed)
    };
    let errors = check(&Vec::from_iter((2000..).zip(refused).map(program))).failures.concat();
    assert!(errors.contains("due to 4 previous errors"), "{errors}");
    refused.iter().for_each(|(.., message)| assert!(errors.contains(message), "{errors}"));
}
