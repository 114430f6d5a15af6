//! A few hundred seeds on each back end. `MOROK_FUZZ_SEEDS=1000..5000` chooses others, but the crate's program is far
//! quicker at that.

mod batch;
mod coverage;
#[cfg(feature = "cuda")]
mod cuda;
mod detection;
mod oracle;
mod regressions;
#[path = "../../support/rerun.rs"]
mod rerun;
mod schedules;

use std::ops::Range;

use morok_differential::back_end::check;
use morok_differential::campaign::parse_seeds;
use morok_differential::{BackEnd, Counts, Failure, Program, generate, report, shrink};
use rayon::prelude::*;

#[test]
fn seeds_agree_with_the_evaluator() {
    check_seeds(0..150, |program| check(program, &[BackEnd::Interpreter, BackEnd::Jit, BackEnd::Gpu]));
}

#[test]
fn interpreted_seeds_agree_with_the_evaluator() {
    check_seeds(150..300, |program| check(program, &[BackEnd::Interpreter]));
}

#[test]
fn jit_seeds_agree_with_the_evaluator() {
    check_seeds(300..350, |program| check(program, &[BackEnd::Jit]));
}

#[test]
fn rerun_jit_seeds_for_sse2() {
    rerun::rerun("jit_seeds", &[("MOROK_ISA", "sse2"), ("MOROK_DEBUG", "verify")]);
}

/// Checks the seeds that `MOROK_FUZZ_SEEDS` names, or else those of these whose programs are not large.
fn check_seeds(quick: Range<u64>, check: fn(&Program) -> Result<Counts, Failure>) {
    /// Shrinking is slow, and one cause often fails many seeds.
    const MOST_REPORTS: usize = 8;
    let chosen = std::env::var("MOROK_FUZZ_SEEDS").ok();
    let chosen =
        chosen.map(|text| parse_seeds(&text).expect("MOROK_FUZZ_SEEDS must be a range such as 0..1000"));
    let failures: Vec<(Program, Failure)> = (chosen.clone().unwrap_or(quick).into_par_iter().map(generate))
        .filter(|program| chosen.is_some() || !program.large)
        .filter_map(|program| check(&program).err().map(|failure| (program, failure)))
        .collect();
    let seeds: Vec<u64> = failures.iter().map(|(program, _)| program.seed).collect();
    let describe = |(program, failure)| {
        let (program, failure) = shrink(program, failure, 400, |program| check(program).map(drop));
        format!("\n{}", report(&program, &failure))
    };
    let reports: String = failures.into_par_iter().take(MOST_REPORTS).map(describe).collect();
    assert!(seeds.is_empty(), "the seeds {seeds:?} fail\n{reports}");
}
