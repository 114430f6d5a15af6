//! Random programs over the whole language, compiled and compared with the graph's naive evaluator.
//!
//! `MOROK_FUZZ_SEEDS=1000..5000 cargo test --release --test differential seeds` tries other seeds. A failure
//! prints its seed, the smallest kernel found that still fails, and that kernel's arguments.

mod batch;
mod compare;
#[cfg(feature = "cuda")]
#[path = "../cuda/differential.rs"]
mod cuda;
mod generate;
mod harness;
#[cfg(feature = "jit")]
mod jit;
mod program;
mod random;
#[path = "../support/rerun.rs"]
mod rerun;
mod schedules;
mod shrink;
mod value;

use std::ops::Range;

use rayon::prelude::*;

use compare::{Failure, check_interpreted};
use generate::generate;
use program::Program;

/// Shrinking is slow, and one cause often fails many seeds.
const MAX_REPORTS: usize = 8;

#[test]
fn interpreted_seeds_agree_with_the_evaluator() {
    check_seeds(0..150, check_interpreted);
}

#[cfg(feature = "jit")]
#[test]
fn jit_seeds_agree_with_the_evaluator() {
    check_seeds(150..270, jit::check_jit);
}

#[cfg(feature = "jit")]
#[test]
fn rerun_jit_seeds_for_sse2() {
    let seeds = std::env::var("MOROK_FUZZ_SEEDS").unwrap_or("270..330".into());
    rerun::rerun(
        "jit_seeds",
        &[("MOROK_ISA", "sse2"), ("MOROK_DEBUG", "verify"), ("MOROK_FUZZ_SEEDS", &seeds)],
    );
}

/// Checks the seeds that `MOROK_FUZZ_SEEDS` names, or else these.
fn check_seeds(quick: Range<u64>, check: fn(&Program) -> Result<(), Failure>) {
    let seeds = std::env::var("MOROK_FUZZ_SEEDS").map_or(quick, |text| {
        let ends =
            text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
        ends.filter(|seeds| !seeds.is_empty())
            .expect("MOROK_FUZZ_SEEDS must be a range of seeds, such as 0..1000")
    });
    let failures: Vec<_> =
        seeds.into_par_iter().filter_map(|seed| Some((seed, check(&generate(seed)).err()?))).collect();
    let summary: String = failures
        .iter()
        .map(|(seed, failure)| {
            format!("seed {seed}: {}: {}\n", failure.kind, failure.detail.lines().next().unwrap_or_default())
        })
        .collect();
    let reports: String = failures
        .into_par_iter()
        .take(MAX_REPORTS)
        .map(|(seed, failure)| {
            let (program, failure) = shrink::shrink(generate(seed), failure, check);
            format!("\n{}", shrink::report(&program, &failure))
        })
        .collect();
    assert!(summary.is_empty(), "\n{summary}{reports}");
}
