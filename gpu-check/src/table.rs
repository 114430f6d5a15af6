//! Runs each workload in a process of its own, and prints its row as soon as that has ended.

use std::time::Duration;

use harness::measure::geometric_mean;

use crate::bench::{MOROK, SCRIPTS, TURN, VARYING};
use crate::setup::Setup;
use crate::workloads::Workload;
use crate::{Result, child, parts, verdict, workloads};

/// These reach each mapping, simplest first.
const FIRST: [&str; 7] = ["add", "softmax", "transpose", "matmul_odd", "matmul", "attention", "conv_relu"];

/// The time of the first pass, from the start of the program.
const FIRST_BUDGET: Duration = Duration::from_secs(115);

/// The cores that each of the workloads that run together has.
const CORES_A_WORKLOAD: usize = 4;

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
    let turn = tempfile::NamedTempFile::new()?;
    println!("\n| Workload | Type | Static, µs | Varying, µs | Peers, µs | Ratio | Ratio, varying |");
    println!("|---|---|--:|--:|---|--:|--:|");
    let measure = |row: &&'static Workload| {
        let ending = setup.itself(&["bench-one", row.name]).and_then(|mut command| {
            command
                .args(&flags)
                .envs(scripts.iter().map(|folder| (SCRIPTS, folder.path())))
                .env(TURN, turn.path());
            child::run(&mut command, setup.limit())
        });
        let (stdout, failure) = match ending {
            Ok(ending) => {
                eprint!("{}", ending.stderr);
                (ending.stdout.clone(), ending.failure())
            }
            Err(error) => (String::new(), Some(error.to_string())),
        };
        (*row, print_row(row, &stdout, failure.as_deref()), failure.is_some())
    };
    // A workload spends most of its time making inputs and loading the peers, for which it needs no turn on the GPU.
    let outcomes = child::each(&rows, CORES_A_WORKLOAD, measure);
    for (is_half, kind) in [(false, "other than `bf16`"), (true, "in `bf16`")] {
        for (at, sizes) in ["static", "varying"].into_iter().enumerate() {
            let own = outcomes.iter().filter(|(row, ..)| (row.elem == "bf16") == is_half);
            let ratios: Vec<f64> = own.filter_map(|(_, ratios, _)| ratios[at]).collect();
            let mean = geometric_mean(&ratios);
            if let Some(least) = ratios.iter().copied().reduce(f64::min) {
                println!(
                    "\nThe {} rows {kind}, {sizes}: geometric mean {mean:.2}, least {least:.2}.",
                    ratios.len()
                );
            }
        }
    }
    let failed: Vec<&str> = outcomes.iter().filter(|outcome| outcome.2).map(|(row, ..)| row.name).collect();
    if setup.simulate {
        println!("\nThese times are a simulator's, and say nothing of a GPU.");
    }
    verdict("workloads", &failed)
}

/// Prints what a workload's process said, and gives the best peer's time over each of Morok's.
fn print_row(row: &Workload, said: &str, failure: Option<&str>) -> [Option<f64>; 2] {
    let (mut cells, mut least) = ([const { Vec::new() }; 3], [None::<f64>; 3]);
    for (who, outcome) in said.lines().filter_map(|line| line.split_once('\t')) {
        let column = [MOROK, VARYING].iter().position(|&name| name == who);
        cells[column.unwrap_or(2)]
            .push(column.map_or(format!("{who} "), |_| String::new()) + &micros(outcome));
        let best = &mut least[column.unwrap_or(2)];
        *best = best.iter().copied().chain(outcome.parse().ok()).reduce(f64::min);
    }
    let unfinished = cells.iter().position(Vec::is_empty).unwrap_or(2);
    cells[unfinished].extend(failure.map(|why| format!("failed: {why}")));
    let ratios = [0, 1].map(|at| least[2].zip(least[at]).map(|(theirs, ours)| theirs / ours));
    let shown = ratios.map(|ratio| ratio.map_or(String::new(), |ratio| format!("{ratio:.2}")));
    println!(
        "| {} | {} | {} | {} |",
        row.name,
        row.elem,
        cells.map(|cell| cell.join(", ")).join(" | "),
        shown.join(" | ")
    );
    ratios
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
