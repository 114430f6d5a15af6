//! Times macro expansion and rebuilds, by having Cargo build the `kernels` crate again and again.

use crate::Result;
use crate::report::{table, time};
use crate::workloads::WORKLOADS;
use std::process::Command;
use std::time::{Instant, SystemTime};

/// The rebuilds of which the best counts.
const ROUNDS: usize = 3;

/// The best seconds of a Cargo command, and of each workload's expansion in it.
struct Times {
    total: f64,
    expansions: Vec<f64>,
}

pub fn run() -> Result<()> {
    let mut columns = vec![];
    for feature in ["fixed", "aot", "jit"] {
        let check = best_rebuild(&["check"], feature)?;
        let release = best_rebuild(&["build", "--release"], feature)?;
        let mut sorted = check.expansions.clone();
        sorted.sort_by(f64::total_cmp);
        let summary = [sorted[sorted.len() / 2], sorted[sorted.len() - 1], check.total, release.total];
        columns.push([check.expansions, summary.to_vec()].concat());
    }
    let summary = [
        ("Expansion, median", "50 ms"),
        ("Expansion, worst", "500 ms"),
        ("Rebuild, `cargo check`", "3 s"),
        ("Rebuild, `cargo build --release`", "20 s"),
    ];
    let labels = WORKLOADS.iter().map(|workload| (workload.name, "")).chain(summary);
    let rows = labels.enumerate().map(|(row, (label, target))| {
        vec![
            label.to_owned(),
            time(columns[0][row]),
            time(columns[1][row]),
            time(columns[2][row]),
            target.to_owned(),
        ]
    });
    print!("{}", table(["Kernel", "Static sizes", "`aot`", "JIT", "Target"], rows));
    Ok(())
}

fn best_rebuild(command: &[&str], feature: &str) -> Result<Times> {
    eprintln!("cargo {}, for the `{feature}` kernels", command.join(" "));
    // The first round may also build the dependencies, in which case it is not the best.
    let mut best = rebuild(command, feature)?;
    for _ in 1..ROUNDS {
        let times = rebuild(command, feature)?;
        best.total = best.total.min(times.total);
        best.expansions.iter_mut().zip(times.expansions).for_each(|(best, time)| *best = best.min(time));
    }
    Ok(best)
}

fn rebuild(command: &[&str], feature: &str) -> Result<Times> {
    // A directory of its own, so that the benchmark's build stays fresh.
    let target =
        std::env::current_exe()?.ancestors().nth(2).ok_or("no target directory")?.join("build-times");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(env!("CARGO_MANIFEST_DIR")).args(command).arg("--target-dir").arg(target);
    cargo.args(["--quiet", "--package", "kernels", "--no-default-features", "--features", feature]);
    // The crate reads `STOPWATCH`, so a new value rebuilds it.
    cargo.env("STOPWATCH", format!("{:?}", SystemTime::now())).env("CARGO_INCREMENTAL", "0");

    let start = Instant::now();
    let output = cargo.output().map_err(|error| format!("cannot run Cargo: {error}"))?;
    let total = start.elapsed().as_secs_f64();
    let messages = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        return Err(format!("Cargo failed:\n{messages}").into());
    }
    let expansion = |name: &str| {
        let prefix = format!("stopwatch {name} ");
        let seconds = messages.lines().find_map(|line| line.strip_prefix(&prefix)?.parse().ok());
        seconds.ok_or_else(|| format!("the expansion of `{name}` was not timed"))
    };
    let expansions = WORKLOADS.iter().map(|workload| expansion(workload.name)).collect::<Result<_, _>>()?;
    Ok(Times { total, expansions })
}
