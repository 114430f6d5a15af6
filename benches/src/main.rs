//! Times Morok beside other tensor libraries, and prints the tables as Markdown.

mod build_times;
mod chart;
mod cliffs;
mod machine;
mod ours;
mod plain;
mod report;
mod servers;
mod small;
#[cfg(feature = "studies")]
mod study;
#[cfg(feature = "suites")]
mod suite;
mod workloads;

use crate::workloads::{WORKLOADS, Workload};
use harness::Result;
use harness::remote::{Peers, keep_best};
use report::{Report, Row};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

const USAGE: &str = "\
usage: morok-bench [OPTION ...] [WORKLOAD ...]       time the workloads (by default, all)
       morok-bench everyday [OPTION ...] [NAME ...]  time ordinary kernels, each beside its best peer
       morok-bench images [OPTION ...] [NAME ...]    time image processing beside Halide and OpenCV
       morok-bench npbench [OPTION ...] [NAME ...]   time NPBench's programs beside NumPy, Numba, JAX and BLAS
       morok-bench fusion [OPTION ...]               time kernels fused, split and as the scheduler chooses
       morok-bench sweep [OPTION ...] [NAME ...]     look for sizes that are slower than their neighbours
       morok-bench cliffs [--static] [SEEDS]         hunt for slow spellings of generated kernels (default 0..120)
       morok-bench prices [--static] [SEEDS] [SVG]   time every candidate of those kernels, to check the cost model
       morok-bench fit [--static] SEEDS FILE         fit the model's constants to such times, which FILE keeps
       morok-bench build-times                       time macro expansion and rebuilds

  --no-python    skip the Python peers
  --debug        also time a debug build
  --chart FILE   draw the workloads, or the fusion study, as SVG
  --explain      print each kernel's plan to stderr
  --turns N      time each workload N times, Morok and the peers by turns, and keep each best
  --seconds S    time each figure for S seconds (default 1)";

struct Options {
    python: bool,
    debug: bool,
    explain: bool,
    chart: Option<PathBuf>,
    budget: Duration,
    turns: u32,
    names: Vec<String>,
}

impl Options {
    /// `known` are the names that may be selected.
    fn parse(args: &[&str], known: &[&str]) -> Result<Self> {
        let mut options = Self {
            python: true,
            debug: false,
            explain: false,
            chart: None,
            budget: Duration::from_secs(1),
            turns: 1,
            names: vec![],
        };

        let mut args = args.iter().copied();
        while let Some(arg) = args.next() {
            match arg {
                "--no-python" => options.python = false,
                "--debug" => options.debug = true,
                "--chart" => {
                    options.chart = Some(args.next().ok_or("`--chart` needs the name of a file")?.into())
                }
                "--explain" => options.explain = true,
                "--turns" => {
                    let turns = args.next().and_then(|turns| turns.parse().ok()).filter(|&turns| turns > 0);
                    options.turns = turns.ok_or("`--turns` needs a whole number above 0")?;
                }
                "--seconds" => {
                    let seconds = args.next().and_then(|seconds| seconds.parse::<f32>().ok());
                    let budget = seconds.and_then(|seconds| Duration::try_from_secs_f32(seconds).ok());
                    options.budget = budget.ok_or("`--seconds` needs a number that is not negative")?;
                }
                _ if known.contains(&arg) => options.names.push(arg.to_owned()),
                _ if arg.starts_with('-') => return Err(format!("no option `{arg}`\n{USAGE}").into()),
                _ => return Err(format!("no workload `{arg}`; there are {}", known.join(", ")).into()),
            }
        }
        Ok(options)
    }

    fn python(&self) -> Peers {
        if self.python { servers::python() } else { servers::no_python() }
    }

    fn selects(&self, name: &str) -> bool {
        self.names.is_empty() || self.names.iter().any(|selected| selected == name)
    }
}

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    let outcome = match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["-h" | "--help"] => {
            println!("{USAGE}");
            Ok(())
        }
        ["build-times"] => build_times::run(),
        [servers::SERVE] => servers::serve(),
        [servers::SERVE_MOROK] => servers::serve_morok(),
        _ if cfg!(debug_assertions) => Err("a debug build has nothing worth timing: add `--release`".into()),
        ["cliffs", ref args @ ..] => cliffs::run(args),
        ["fit", ref args @ ..] => cliffs::fit::run(args),
        ["prices", ref args @ ..] => cliffs::prices::run(args),
        #[cfg(feature = "suites")]
        ["everyday", ref args @ ..] => suite::run("everyday", suite::everyday::KERNELS, args),
        #[cfg(feature = "suites")]
        ["images", ref args @ ..] => suite::run("images", suite::images::KERNELS, args),
        #[cfg(feature = "npbench")]
        ["npbench", ref args @ ..] => suite::run("npbench", suite::npbench::KERNELS, args),
        #[cfg(feature = "studies")]
        ["fusion", ref args @ ..] => with_options(args, &[], study::fusion::run),
        #[cfg(feature = "studies")]
        ["sweep", ref args @ ..] => {
            with_options(args, &studies::sweep::KERNELS.map(|kernel| kernel.name), study::sweep::run)
        }
        ref args => {
            let known: Vec<_> = WORKLOADS.iter().map(|workload| workload.name).chain([small::NAME]).collect();
            with_options(args, &known, run)
        }
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn with_options(args: &[&str], known: &[&str], command: fn(&Options) -> Result<()>) -> Result<()> {
    command(&Options::parse(args, known)?)
}

fn run(options: &Options) -> Result<()> {
    let mut debug = options.debug.then(servers::debug_build);
    let mut report = Report::new(machine::Machine::measure(options.budget));
    let mut peers = [servers::rust(), options.python()];
    let selected = WORKLOADS.iter().filter(|workload| options.selects(workload.name));
    let verdict = each_row(selected.map(|workload| (workload.name, workload)), |workload| {
        let row = time_row(workload, &mut peers, debug.as_mut(), options)?;
        eprintln!("{}", row.summary());
        report.rows.push(row);
        Ok(())
    });
    if options.selects(small::NAME) {
        report.small = Some(small::time(options.budget)?);
    }
    print!("{report}");
    if let Some(path) = &options.chart {
        report.chart(path)?;
    }
    verdict
}

/// Times each of some named rows. One that fails does not stop the others, and is named in the error.
fn each_row<'a, T>(
    rows: impl Iterator<Item = (&'a str, T)>,
    mut time: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let mut wrong = vec![];
    for (name, row) in rows {
        if let Err(error) = time(row) {
            eprintln!("{name}: {error}");
            wrong.push(name);
        }
    }
    if wrong.is_empty() { Ok(()) } else { Err(format!("left out as wrong: {}", wrong.join(", ")).into()) }
}

fn time_row(
    workload: &'static Workload,
    peers: &mut [Peers],
    debug: Option<&mut Peers>,
    options: &Options,
) -> Result<Row> {
    let case = workload.case();
    let mut ours = (workload.ours)(&case.inputs)?;
    if options.explain {
        eprintln!("{}", ours.plan);
    }
    let mut row = Row::new(workload, ours.first, ours.plan.scratch_bytes(), workload.work(&case));
    // Everyone takes turns, so that a slow spell of the machine does not fall on one candidate alone.
    for _ in 0..options.turns {
        let forms = [
            ("the call", &mut ours.call, &mut row.call),
            ("`into`", &mut ours.into, &mut row.into),
            ("`aot`", &mut ours.aot, &mut row.aot),
            ("the JIT", &mut ours.jit, &mut row.jit),
        ];
        for (form, candidate, best) in forms {
            *best =
                best.min(case.time(&mut **candidate, options.budget).map_err(|why| format!("{form} {why}"))?);
        }
        keep_best(&mut row.peers, peers.iter_mut().flat_map(|peers| peers.time(&case, options.budget)));
    }
    row.debug = debug.map(|debug| debug.time(&case, options.budget)).unwrap_or_default();
    Ok(row)
}
