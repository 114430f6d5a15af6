//! Tests and times Morok on a GPU. `gpu-check/build` packs it with the test suites into one file.

mod bench;
mod parts;
mod peers;
mod suites;
mod workloads;

use std::path::Path;
use std::process::{Command, ExitCode};

use morok::cuda::Device;

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

const USAGE: &str = "\
usage: morok-gpu-check [--simulate]                          the tests, then the benchmark
       morok-gpu-check [--simulate] test [SUITE [ARG ...]]   all suites, or one with arguments for its harness
       morok-gpu-check [--simulate] bench [OPTION ...] [WORKLOAD ...]
       morok-gpu-check source WORKLOAD                       print its CUDA
       morok-gpu-check compile [WORKLOAD ...]                give each to NVRTC, which needs no GPU

  --simulate    use the simulated GPU and small sizes, with the peers on the CPU
  --no-python   skip PyTorch and JAX
  --explain     print each workload's plan to stderr
  --once        make one call of each workload and nothing else, for a profiler

The suites are cuda, language and differential. PYTHON names the interpreter that has the peers.";

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    let args: Vec<_> = args.iter().map(String::as_str).collect();
    let simulate = args.first() == Some(&"--simulate");
    let outcome = match &args[usize::from(simulate)..] {
        ["-h" | "--help"] => {
            println!("{USAGE}");
            Ok(())
        }
        ["source", name] => workloads::select(&[name]).and_then(|rows| {
            print!("{}", (rows[0].source)()?);
            Ok(())
        }),
        _ if !simulate && let Some(status) = rerun_with_pythons_nvrtc(&args) => return status,
        [] => open(simulate).and_then(|gpu| {
            let tested = suites::run(simulate, &[]);
            bench::run(&gpu, simulate, &[]).and(tested)
        }),
        ["test", args @ ..] => open(simulate).and_then(|_| suites::run(simulate, args)),
        ["bench", args @ ..] => open(simulate).and_then(|gpu| bench::run(&gpu, simulate, args)),
        ["compile", names @ ..] => bench::compile(names),
        _ => Err(format!("no such command\n{USAGE}").into()),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn open(simulate: bool) -> Result<Device> {
    let gpu = if simulate { Device::simulated() } else { Device::new(0)? };
    println!("On {}.", gpu.name());
    Ok(gpu)
}

/// If Morok finds no NVRTC and PyTorch has brought one, runs this program again with that.
fn rerun_with_pythons_nvrtc(args: &[&str]) -> Option<ExitCode> {
    if std::env::var_os("MOROK_NVRTC").is_some() || morok::cuda::machine_code("", 90).is_ok() {
        return None;
    }
    let find = "import glob, nvidia; print(max(f for p in nvidia.__path__ for f in glob.glob(p + '/*/lib/libnvrtc.so.*')))";
    let found = String::from_utf8(peers::python().args(["-c", find]).output().ok()?.stdout).ok()?;
    let library = Some(Path::new(found.trim())).filter(|library| library.is_file())?;
    let status =
        Command::new(std::env::current_exe().ok()?).args(args).env("MOROK_NVRTC", library).status().ok()?;
    Some(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
