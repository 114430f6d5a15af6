//! The long runs.

use std::process::ExitCode;

use morok_differential::campaign::{Campaign, parse_seeds, serve_run_time};

const USAGE: &str = "\
Usage: cargo run --profile differential -p morok-differential -- COMMAND SEEDS

SEEDS is one seed, or a range such as 0..1000. The commands are:
  run     compares the interpreter, the JIT and the GPU simulation with the evaluator
  rustc   compares the code that the macro and rustc make with the evaluator
  show    prints the programs of those two
  oracle  compares element-by-element programs with plain Rust, on the simulated GPU too with `--features cuda`

RAYON_NUM_THREADS sets the number of processes.";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let seeds = arguments.get(1).and_then(|text| parse_seeds(text));
    let passes = match (arguments.first().map(String::as_str), seeds, arguments.len()) {
        (Some("run"), Some(seeds), 2) => Campaign::RunTime.run(seeds),
        (Some("rustc"), Some(seeds), 2) => Campaign::Rustc.run(seeds),
        (Some("oracle"), Some(seeds), 2) => morok_differential::oracle::run(seeds),
        (Some("show"), Some(seeds), 2) => {
            seeds.for_each(|seed| println!("{}", morok_differential::generate(seed).text()));
            true
        }
        (Some("serve"), Some(_), _) => {
            serve_run_time();
            true
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    if passes { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
