//! Tests and times Morok on a GPU. `gpu-check/build` packs it with the test suites into one file.

mod bench;
mod child;
mod parts;
mod setup;
mod suites;
mod table;
mod workloads;

use std::process::ExitCode;

use harness::Result;
use setup::Setup;

const USAGE: &str = "\
usage: morok-gpu-check [OPTION ...]                           the first pass, the tests, then the benchmark
       morok-gpu-check [OPTION ...] first                     seven workloads against the CPU, within two minutes
       morok-gpu-check [OPTION ...] test [SUITE [ARG ...]]    all suites, or one with arguments for its harness
       morok-gpu-check [OPTION ...] bench [FLAG ...] [WORKLOAD ...]
       morok-gpu-check source WORKLOAD                        print its CUDA
       morok-gpu-check compile [WORKLOAD ...]                 give each to NVRTC, which needs no GPU

options:
  --limit SECONDS   the time that each test or workload gets, in place of 600 or a share of the two minutes
  --small           use small sizes in the workloads
  --simulate        use the simulated GPU and small sizes, with the peers on the CPU

flags:
  --no-python       skip PyTorch and JAX
  --explain         print each workload's plan to stderr
  --once            make one call of each workload and nothing else, for a profiler

The suites are cuda, language, differential and accuracy. PYTHON names the interpreter that has the peers.";

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    let args: Vec<_> = args.iter().map(String::as_str).collect();
    run(&args).unwrap_or_else(|error| fail(&error.to_string(), 1))
}

fn run(args: &[&str]) -> Result<ExitCode> {
    let (mut setup, args) = Setup::parse(args)?;
    match args {
        [] | ["first"] | ["test" | "bench", ..] => setup.prepare(true)?,
        ["compile", ..] => setup.prepare(false)?,
        _ => {}
    }
    match args {
        ["-h" | "--help"] => println!("{USAGE}"),
        ["source", name] => print!("{}", (workloads::select(&[name])?[0].source)()?),
        [] => {
            let outcomes = [table::first(&setup), suites::run(&setup, &[]), table::bench(&setup, &[])];
            let errors: Vec<_> =
                outcomes.into_iter().filter_map(|outcome| Some(outcome.err()?.to_string())).collect();
            errors.is_empty().then_some(()).ok_or_else(|| errors.join("\nerror: "))?;
        }
        ["first"] => table::first(&setup)?,
        ["test", args @ ..] => suites::run(&setup, args)?,
        ["bench", args @ ..] => table::bench(&setup, args)?,
        ["compile", names @ ..] => table::compile(&setup, names)?,
        // These are what the child processes run.
        ["probe", what] => return Ok(setup.probe(*what == "gpu")),
        ["compile-one", name] => bench::compile(workloads::select(&[name])?[0])?,
        ["bench-one", name, flags @ ..] => bench::run(&setup, workloads::select(&[name])?[0], flags)?,
        _ => return Err(format!("no such command\n{USAGE}").into()),
    }
    Ok(ExitCode::SUCCESS)
}

fn fail(message: &str, code: u8) -> ExitCode {
    eprintln!("error: {message}");
    code.into()
}

/// An error that names the things of some kind that failed, if any did.
fn verdict(kind: &str, failed: &[impl std::borrow::Borrow<str>]) -> Result<()> {
    if failed.is_empty() { Ok(()) } else { Err(format!("these {kind} failed: {}", failed.join(", ")).into()) }
}
