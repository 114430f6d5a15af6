//! Random programs over the whole language, compiled and compared with the graph's naive evaluator.
//!
//! `MOROK_FUZZ_SEEDS=1000..5000 cargo test --release --test differential seeds` tries other seeds. A failure
//! prints its seed, the smallest kernel found that still fails, and that kernel's arguments.

mod batch;
mod compare;
mod generate;
mod harness;
mod program;
mod random;
mod shrink;
mod value;

use std::ops::Range;

use rayon::prelude::*;

use compare::check_interpreted;
use generate::generate;

const QUICK_SEEDS: Range<u64> = 0..150;

/// Shrinking is slow, and one cause often fails many seeds.
const MAX_REPORTS: usize = 8;

#[test]
fn seeds_agree_with_the_evaluator() {
    let seeds = std::env::var("MOROK_FUZZ_SEEDS").map_or(QUICK_SEEDS, |text| {
        let ends =
            text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
        ends.filter(|seeds| !seeds.is_empty())
            .expect("MOROK_FUZZ_SEEDS must be a range of seeds, such as 0..1000")
    });
    let failures: Vec<_> = seeds
        .into_par_iter()
        .filter_map(|seed| Some((seed, check_interpreted(&generate(seed)).err()?)))
        .collect();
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
            let (program, failure) = shrink::shrink(generate(seed), failure, check_interpreted);
            format!("\n{}", shrink::report(&program, &failure))
        })
        .collect();
    assert!(summary.is_empty(), "\n{summary}{reports}");
}
