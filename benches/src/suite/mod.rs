//! Times the kernels of the `suites` crate with run-time and with static sizes, each beside its own peers.

mod arguments;
pub mod everyday;
mod forms;
pub mod images;
mod loops;
#[cfg(feature = "npbench")]
pub mod npbench;
mod table;

use crate::{Options, Result, each_row};
use forms::{Forms, Rival};
use harness::measure::Case;
use harness::remote::{Peers, Timing, keep_best};
use peers::Input;
use table::Row;

/// The tolerance of integers and copies.
const EXACT: f64 = 0.0;

pub struct Kernel {
    name: &'static str,
    tolerance: f64,
    /// Makes the arguments and the candidates that borrow them, and has them timed.
    trial: fn(Timer) -> Result<()>,
}

type Timer<'a> = &'a mut dyn FnMut(Trial) -> Result<()>;

struct Trial<'a> {
    inputs: Vec<Input>,
    ours: Forms<'a>,
    /// The peers that are in Rust.
    rivals: Vec<Rival<'a>>,
}

pub fn run(suite: &str, kernels: &[Kernel], args: &[&str]) -> Result<()> {
    let options = Options::parse(args, &kernels.iter().map(|kernel| kernel.name).collect::<Vec<_>>())?;
    if options.debug || options.chart.is_some() {
        return Err(format!("`{suite}` has no `--debug` and no `--chart`").into());
    }
    let (mut python, mut rows) = (options.python(), vec![]);
    let selected = kernels.iter().filter(|kernel| options.selects(kernel.name));
    let verdict = each_row(selected.map(|kernel| (kernel.name, kernel)), |kernel| {
        fastrand::seed(1);
        (kernel.trial)(&mut |trial| {
            let row = time_row(suite, kernel, trial, &mut python, &options)?;
            eprintln!("{}", row.summary());
            rows.push(row);
            Ok(())
        })
    });
    table::print(&rows);
    verdict
}

fn time_row(
    suite: &str,
    kernel: &Kernel,
    trial: Trial,
    python: &mut Peers,
    options: &Options,
) -> Result<Row> {
    let (Trial { inputs, mut ours, mut rivals }, name) = (trial, format!("{suite}/{}", kernel.name));
    if options.explain {
        eprintln!("{}\n{}", ours.jit.plan, ours.fixed.plan);
    }
    let (reference, expected) = match python.reference(&name, &inputs) {
        Ok(expected) => ("NumPy", expected),
        Err(_) => ("each other", ours.fixed.call.outputs()),
    };
    let case = Case { name, inputs, expected, tolerance: kernel.tolerance };
    let mut row =
        Row { name: kernel.name, reference, jit: f64::INFINITY, fixed: f64::INFINITY, peers: vec![] };
    for _ in 0..options.turns {
        let time = |who: &str, call| case.time(call, options.budget).map_err(|why| format!("{who} {why}"));
        row.jit = row.jit.min(time("the JIT", &mut *ours.jit.call)?);
        row.fixed = row.fixed.min(time("the static form", &mut *ours.fixed.call)?);
        let mut timings = vec![];
        for Rival { name, call } in &mut rivals {
            timings.push(Timing { seconds: Ok(time(name, &mut **call)?), peer: name.clone() });
        }
        keep_best(&mut row.peers, timings.into_iter().chain(python.time(&case, options.budget)));
    }
    Ok(row)
}
