//! An oracle that shares nothing with Morok: rustc.
//!
//! A seed gives the body of an element-by-element function. It is compiled by `kernel!`, and as plain Rust in which
//! integers wrap, and the two must give the same bits. The texts differ only where [`plain`] has to spell out a promise.

mod constants;
mod expression;
pub mod judge;
pub mod plain;
mod program;

use std::ops::Range;
use std::process::Command;
use std::time::Instant;

use rayon::prelude::*;

pub use expression::Text;
pub use program::Program;

use crate::Counts;
use crate::batch::Batch;

/// The programs in one crate of a long run.
const BATCH: u64 = 250;

/// Each back end, with the variables that choose it.
const BACK_ENDS: [(&str, &[(&str, &str)]); 6] = [
    ("generated Rust", &[("MOROK_BACKEND", "rust")]),
    ("generated Rust for SSE2", &[("MOROK_BACKEND", "rust"), ("MOROK_ISA", "sse2")]),
    ("JIT", &[("MOROK_BACKEND", "jit")]),
    ("JIT for SSE2", &[("MOROK_BACKEND", "jit"), ("MOROK_ISA", "sse2")]),
    ("interpreter", &[("MOROK_BACKEND", "interp")]),
    ("simulated GPU", &[("MOROK_OFFLOAD", "simulator")]),
];

/// What was compared, and each difference.
#[derive(Default)]
pub struct Verdict {
    /// The programs, and for each back end the elements and the calls.
    pub counts: Counts,
    /// A report of each program that differs on a back end, and of each crate that did not build or crashed.
    pub failures: Vec<String>,
}

/// Builds some programs as one crate, and compares each with plain Rust on every back end. rustc optimises the last
/// batch of every twenty.
pub fn check(programs: &[Program]) -> Verdict {
    let mut verdict = Verdict::default();
    let name = format!("oracle-{}", programs[0].seed);
    let opt_level = if programs[0].seed / BATCH % 20 == 19 { 3 } else { 0 };
    let batch = match Batch::build(&name, &program::crate_of(programs), opt_level, false) {
        Ok(batch) => batch,
        Err(errors) => {
            return Verdict { failures: vec![format!("{name} does not compile:\n{errors}")], ..verdict };
        }
    };
    verdict.counts.add("programs", programs.len());
    for (back_end, variables) in BACK_ENDS {
        let lacks = |&variable: &(&str, &str)| match variable {
            ("MOROK_ISA", _) => !cfg!(target_arch = "x86_64"),
            ("MOROK_OFFLOAD", _) => !cfg!(feature = "cuda"),
            _ => false,
        };
        if variables.iter().any(lacks) {
            eprintln!("skipped: {back_end}, which this build lacks");
            continue;
        }
        let mut command = Command::new(batch.program());
        command.env_remove("MOROK_BACKEND").env_remove("MOROK_ISA").env_remove("MOROK_OFFLOAD");
        let output = command.envs(variables.iter().copied()).output().expect("a batch can be started");
        let text = String::from_utf8_lossy(&output.stdout);
        let mut lines = text.lines();
        for program in programs {
            let Some(line) = lines.next() else {
                let stderr = String::from_utf8_lossy(&output.stderr);
                verdict.failures.push(format!("{back_end}: {}\n{stderr}{}", output.status, program.module()));
                break;
            };
            match judge::Tally::parse(line) {
                Some(tally) => tally.add_to(&mut verdict.counts, back_end),
                None => verdict.failures.push(format!("{back_end}: {line}\n{}", program.module())),
            }
        }
    }
    verdict
}

/// Checks some seeds, a crate at a time on each of rayon's threads. It prints the progress, the failures and the counts,
/// and tells whether all is well.
pub fn run(seeds: Range<u64>) -> bool {
    let (start, firsts) = (Instant::now(), Vec::from_iter(seeds.clone().step_by(BATCH as usize)));
    let check_from = |first: u64| {
        let slice = first..seeds.end.min(first.saturating_add(BATCH));
        let verdict = check(&Vec::from_iter(slice.clone().map(Program::new)));
        verdict.failures.iter().for_each(|failure| println!("{failure}"));
        println!("{slice:?} done: {} failures after {} s", verdict.failures.len(), start.elapsed().as_secs());
        verdict
    };
    let (mut counts, mut failures) = (Counts::default(), 0);
    for verdict in Vec::from_par_iter(firsts.into_par_iter().map(check_from)) {
        counts.merge(verdict.counts);
        failures += verdict.failures.len();
    }
    println!("Seeds {seeds:?}:\n{counts}{failures:>12}  failures");
    failures == 0
}
