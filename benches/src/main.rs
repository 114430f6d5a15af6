//! Times Morok beside other tensor libraries, and prints the tables as Markdown.

mod build_times;
mod machine;
mod measure;
mod ours;
mod plain;
mod remote;
mod report;
mod small;
mod workloads;

use measure::Case;
use remote::Peers;
use report::{Report, Row};
use std::process::ExitCode;
use std::time::Duration;
use workloads::{WORKLOADS, Workload};

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

const USAGE: &str = "\
usage: morok-bench [OPTION ...] [WORKLOAD ...]   time the workloads (by default, all)
       morok-bench build-times                   time macro expansion and rebuilds

  --no-python    skip the Python peers
  --explain      print each kernel's plan to stderr
  --seconds S    time each figure for S seconds (default 1)";

struct Options {
    python: bool,
    explain: bool,
    budget: Duration,
    names: Vec<String>,
}

impl Options {
    fn parse(args: &[&str]) -> Result<Self> {
        let mut options =
            Self { python: true, explain: false, budget: Duration::from_secs(1), names: vec![] };
        let known: Vec<_> = WORKLOADS.iter().map(|workload| workload.name).chain([small::NAME]).collect();
        let mut args = args.iter().copied();
        while let Some(arg) = args.next() {
            match arg {
                "--no-python" => options.python = false,
                "--explain" => options.explain = true,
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
        [remote::SERVE] => remote::serve(),
        ref args => Options::parse(args).and_then(|options| run(&options)),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(options: &Options) -> Result<()> {
    if cfg!(debug_assertions) {
        return Err("a debug build has nothing worth timing: add `--release`".into());
    }
    let mut report = Report::new(machine::Machine::measure(options.budget));
    let mut peers = [Peers::rust(), if options.python { Peers::python() } else { Peers::no_python() }];
    let mut wrong = vec![];
    for workload in WORKLOADS.iter().filter(|workload| options.selects(workload.name)) {
        match time_row(workload, &mut peers, options) {
            Ok(row) => {
                eprintln!("{}", row.summary());
                report.rows.push(row);
            }
            Err(error) => {
                eprintln!("{}: {error}", workload.name);
                wrong.push(workload.name);
            }
        }
    }
    if options.selects(small::NAME) {
        report.small = Some(small::time(options.budget)?);
    }
    print!("{report}");
    if wrong.is_empty() { Ok(()) } else { Err(format!("left out as wrong: {}", wrong.join(", ")).into()) }
}

fn time_row(workload: &'static Workload, peers: &mut [Peers], options: &Options) -> Result<Row> {
    let inputs = workload.inputs();
    let expected = (workload.plain)(&inputs);
    let case = Case { name: workload.name.to_owned(), tolerance: workload.tolerance, inputs, expected };
    let mut ours = (workload.ours)(&case.inputs)?;
    if options.explain {
        eprintln!("{}", ours.plan);
    }
    let time = |form, candidate| case.time(candidate, options.budget).map_err(|why| format!("{form} {why}"));
    Ok(Row {
        workload,
        call: time("the call", &mut *ours.call)?,
        into: time("`into`", &mut *ours.into)?,
        aot: time("`aot`", &mut *ours.aot)?,
        scratch_bytes: ours.plan.scratch_bytes(),
        work: workload.work(&case),
        peers: peers.iter_mut().flat_map(|peers| peers.time(&case, options.budget)).collect(),
    })
}
