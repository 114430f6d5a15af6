//! Runs the test suites with every call sent to the GPU.

use std::process::Command;

use crate::{Result, parts};

/// Each suite, and the tests in it that reach the GPU.
const SUITES: [(&str, &[&str]); 3] =
    [("cuda", &[]), ("language", &[]), ("differential", &["gpu_seeds", "compiled_kernels"])];

/// The arguments are a suite and what its harness takes, or nothing for all of them.
pub fn run(simulate: bool, args: &[&str]) -> Result<()> {
    let is_chosen = |name: &&str| args.first().is_none_or(|chosen| chosen == name);
    if !SUITES.iter().any(|(name, _)| is_chosen(name)) {
        return Err(
            format!("no suite `{}`; there are {}", args[0], SUITES.map(|suite| suite.0).join(", ")).into()
        );
    }
    let (folder, mut failed) = (parts::unpack()?, Vec::new());
    for (name, tests) in SUITES.into_iter().filter(|(name, _)| is_chosen(name)) {
        let mut suite = Command::new(folder.path().join(name));
        suite.args(["--quiet", "--skip", "rerun"]).args(if args.len() > 1 { &args[1..] } else { tests });
        // With `interp` the tests choose their smaller sizes.
        let [device, backend] = if simulate { ["simulator", "interp"] } else { ["gpu", ""] };
        println!("The suite `{name}`:");
        if !suite.env("MOROK_OFFLOAD", device).env("MOROK_BACKEND", backend).status()?.success() {
            failed.push(name);
        }
    }
    if failed.is_empty() { Ok(()) } else { Err(format!("these suites failed: {}", failed.join(", ")).into()) }
}
