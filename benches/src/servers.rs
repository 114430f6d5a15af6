//! Starts the processes in which the peers run, and is those of them that are in Rust.

use crate::Result;
use crate::workloads::WORKLOADS;
use harness::remote::{self, Peers, receive, reply};
use peers::LIBRARIES;
use std::io;
use std::process::Command;

/// The argument that makes this program serve the Rust peers.
pub const SERVE: &str = "serve-peers";

/// The argument that makes it serve Morok, for a debug build.
pub const SERVE_MOROK: &str = "serve-morok";

const PYTHON: &str = "the Python peers";

pub fn rust() -> Peers {
    const LABEL: &str = "the Rust peers";
    match std::env::current_exe() {
        Ok(program) => start(LABEL, Command::new(program).arg(SERVE)),
        Err(error) => Peers::absent(LABEL, format!("cannot start: {error}")),
    }
}

pub fn python() -> Peers {
    start(PYTHON, remote::python().args([concat!(env!("CARGO_MANIFEST_DIR"), "/python/serve.py"), "cpu"]))
}

pub fn no_python() -> Peers {
    Peers::absent(PYTHON, "skipped by `--no-python`".to_owned())
}

/// Morok in an unoptimised build of this program, which Cargo makes first.
pub fn debug_build() -> Peers {
    let args = ["run", "--quiet", "--no-default-features", "--", SERVE_MOROK];
    start("the debug build", Command::new(env!("CARGO")).current_dir(env!("CARGO_MANIFEST_DIR")).args(args))
}

/// Every library gets as many threads as Morok has.
fn start(label: &'static str, command: &mut Command) -> Peers {
    for library in ["RAYON", "MATMUL", "OMP", "MKL", "OPENBLAS", "NUMBA", "HL"] {
        command.env(format!("{library}_NUM_THREADS"), rayon::current_num_threads().to_string());
    }
    Peers::start(label, command)
}

/// Answers requests for the Rust peers until the input ends.
pub fn serve() -> Result<()> {
    keep_freed_memory();
    println!();
    while let Some((case, budget)) = receive(&mut io::stdin().lock())? {
        for (peer, library) in LIBRARIES {
            let Some(prepare) = library else {
                println!("{peer}\tits feature is off");
                continue;
            };
            if let Some(mut candidate) = prepare(&case.name, &case.inputs) {
                reply(peer, case.time(&mut *candidate, budget));
            }
        }
        println!();
    }
    Ok(())
}

/// Answers requests for Morok, with static sizes and through the JIT, until the input ends.
pub fn serve_morok() -> Result<()> {
    println!();
    while let Some((case, budget)) = receive(&mut io::stdin().lock())? {
        let workload =
            WORKLOADS.iter().find(|workload| workload.name == case.name).ok_or("no such workload")?;
        let ours = (workload.ours)(&case.inputs)?;
        for (form, mut candidate) in [("debug, static", ours.call), ("debug, JIT", ours.jit)] {
            reply(form, case.time(&mut *candidate, budget));
        }
        println!();
    }
    Ok(())
}

/// Freed memory stays mapped, so that no peer is charged for page faults on its results.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (option, value) in [(libc::M_MMAP_MAX, 0), (libc::M_TRIM_THRESHOLD, i32::MAX), (libc::M_ARENA_MAX, 1)]
    {
        // SAFETY: these options only change where later allocations come from.
        unsafe { libc::mallopt(option, value) };
    }
}
