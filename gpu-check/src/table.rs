//! Runs each workload in a process of its own, and prints its row as soon as that has ended.

use std::time::Duration;

use crate::bench::{MOROK, SCRIPTS};
use crate::setup::Setup;
use crate::{Result, child, parts, verdict, workloads};

/// These reach each mapping, simplest first.
const FIRST: [&str; 7] = ["add", "softmax", "transpose", "matmul_odd", "matmul", "attention", "conv_relu"];

/// The time of the first pass, from the start of the program.
const FIRST_BUDGET: Duration = Duration::from_secs(115);

/// Calls a few workloads once each, and compares their results with the CPU's.
pub fn first(setup: &Setup) -> Result<()> {
    let mut failed = Vec::new();
    for (at, name) in FIRST.into_iter().enumerate() {
        // Each may take twice its share of what is left, so one that hangs leaves time for the rest.
        let share = FIRST_BUDGET.saturating_sub(setup.start.elapsed()) * 2 / (FIRST.len() - at + 1) as u32;
        let mut command = setup.itself(&["bench-one", name, "--once"])?;
        let ending = child::run(&mut command, setup.limit.unwrap_or(share))?;
        eprint!("{}", ending.stderr);
        match ending.failure() {
            None => println!("{name}: agrees with the CPU ({:.1} s)", ending.time.as_secs_f64()),
            Some(why) => {
                println!("{name}: failed: {why}");
                failed.push(name);
            }
        }
    }
    verdict("workloads of the first pass", &failed)
}

/// Prints the benchmark as Markdown.
pub fn bench(setup: &Setup, args: &[&str]) -> Result<()> {
    let (flags, names): (Vec<&str>, Vec<&str>) = args.iter().partition(|arg| arg.starts_with('-'));
    let known = ["--no-python", "--explain", "--once"];
    if let Some(flag) = flags.iter().find(|flag| !known.contains(flag)) {
        return Err(format!("`bench` has no flag `{flag}`; there are {}", known.join(", ")).into());
    }
    let (rows, [no_python, _, once]) = (workloads::select(&names)?, known.map(|flag| flags.contains(&flag)));
    if cfg!(debug_assertions) && !setup.simulate && !once {
        return Err("a debug build has nothing worth timing: run `gpu-check/build` without `--debug`".into());
    }
    let scripts = if no_python || once { None } else { Some(parts::unpack()?) };
    let (mut ratios, mut failed) = ([Vec::new(), Vec::new()], Vec::new());
    println!("\n| Workload | Type | Morok, µs | Peers, µs | Best peer ÷ Morok |\n|---|---|--:|---|--:|");
    for row in rows {
        let mut command = setup.itself(&["bench-one", row.name])?;
        command.args(&flags).envs(scripts.iter().map(|folder| (SCRIPTS, folder.path())));
        let ending = child::run(&mut command, setup.limit())?;
        eprint!("{}", ending.stderr);
        let outcomes = ending.stdout.lines().filter_map(|line| line.split_once('\t'));
        let (ours, theirs): (Vec<_>, Vec<_>) = outcomes.partition(|&(who, _)| who == MOROK);
        let least = |outcomes: &[(&str, &str)]| {
            outcomes.iter().filter_map(|(_, time)| time.parse::<f64>().ok()).reduce(f64::min)
        };
        let ratio = least(&theirs).zip(least(&ours)).map(|(theirs, ours)| theirs / ours);
        ratios[usize::from(row.elem == "bf16")].extend(ratio);

        let mut cells = [ours.iter().map(|(_, time)| micros(time)).collect(), Vec::new()];
        cells[1].extend(theirs.iter().map(|(peer, time)| format!("{peer} {}", micros(time))));
        if let Some(why) = ending.failure() {
            // Once Morok has its time, a failure is the peers'.
            cells[ours.len().min(1)].push(format!("failed: {why}"));
            failed.push(row.name);
        }
        let ([ours, theirs], ratio) =
            (cells.map(|cell| cell.join(", ")), ratio.map(|ratio| format!("{ratio:.2}")));
        println!("| {} | {} | {ours} | {theirs} | {} |", row.name, row.elem, ratio.unwrap_or_default());
    }
    for (ratios, rows) in
        ratios.iter().zip(["other than `bf16`", "in `bf16`"]).filter(|(ratios, _)| !ratios.is_empty())
    {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let least = ratios.iter().copied().fold(f64::INFINITY, f64::min);
        println!("\nThe {} rows {rows}: geometric mean {mean:.2}, least {least:.2}.", ratios.len());
    }
    if setup.simulate {
        println!("\nThese times are a simulator's, and say nothing of a GPU.");
    }
    verdict("workloads", &failed)
}

/// Seconds as microseconds, and any other outcome as it is.
fn micros(outcome: &str) -> String {
    outcome.parse::<f64>().map_or(outcome.into(), |seconds| format!("{:.1}", seconds * 1e6))
}

/// Has NVRTC compile the workloads.
pub fn compile(setup: &Setup, names: &[&str]) -> Result<()> {
    let mut failed = Vec::new();
    for row in workloads::select(names)? {
        let ending = child::run(&mut setup.itself(&["compile-one", row.name])?, setup.limit())?;
        eprint!("{}", ending.stderr);
        failed.extend(ending.failure().map(|_| row.name));
        let outcome = ending.failure().map_or(ending.stdout, |why| format!("failed: {why}"));
        println!("{}: {}", row.name, outcome.trim_end());
    }
    verdict("workloads", &failed)
}
