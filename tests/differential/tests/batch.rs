//! A fixed batch of the programs, through the real macro and rustc.

use morok_differential::back_end::rustc::{batch, check};
use morok_differential::{generate, report};

use crate::rerun::rerun;

include!("batch/kernels.rs");

#[test]
fn the_file_is_up_to_date() {
    let programs: Vec<_> = (1_000_000..).map(generate).filter(|program| !program.large).take(50).collect();
    let text = "// Written by `MOROK_BLESS=1 cargo test -p morok-differential up_to_date`.\n\n".to_owned()
        + &batch(&programs).unwrap();
    if std::env::var_os("MOROK_BLESS").is_some() {
        std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/batch/kernels.rs"), text).unwrap();
    } else {
        let is_same = text.lines().eq(include_str!("batch/kernels.rs").lines());
        assert!(is_same, "the generator changed: rerun with MOROK_BLESS=1");
    }
}

#[test]
fn compiled_kernels_agree_with_the_evaluator() {
    let describe = |&(seed, call): &(u64, Call)| {
        let program = generate(seed);
        check(&program, call).err().map(|failure| report(&program, &failure))
    };
    let reports: Vec<String> = CALLS.iter().filter_map(describe).collect();
    assert!(reports.is_empty(), "\n{}", reports.join("\n"));
}

#[test]
fn rerun_compiled() {
    rerun("compiled_kernels", &[("MOROK_BACKEND", "rust")]);
}

#[test]
fn rerun_compiled_for_sse2() {
    rerun("compiled_kernels", &[("MOROK_BACKEND", "rust"), ("MOROK_ISA", "sse2")]);
}
