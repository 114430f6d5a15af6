//! Checks and times one workload.
//!
//! Morok on the GPU and each peer must agree with Morok on the CPU, so no one program vouches for itself.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use harness::Outputs;
use harness::measure::{Case, best_batch_mean, check, tolerance};
use harness::remote::{Peers, Timing, python, reply};
use harness::values::{Number, Results, random_inputs};
use morok::cuda::{CudaTensor, Device, machine_code};
use morok::{Error, Plan};

use crate::Result;
use crate::setup::Setup;
use crate::workloads::{Sizes, Workload};

/// Morok's name among the peers.
pub const MOROK: &str = "morok";

/// The variable that names the folder of the peers' scripts, if they are to be timed.
pub const SCRIPTS: &str = "MOROK_GPU_CHECK_SCRIPTS";

/// The name of its time in code that was compiled for a range of sizes.
pub const VARYING: &str = "varying";

/// The variable that names a file to lock while using the GPU, if other workloads run at the same time.
pub const TURN: &str = "MOROK_GPU_CHECK_TURN";

/// How long each figure is timed for.
const BUDGET: Duration = Duration::from_millis(300);

/// What a call on the GPU returns.
pub trait Download {
    fn outputs(&self) -> Result<Outputs, Error>;
}

impl Download for f64 {
    fn outputs(&self) -> Result<Outputs, Error> {
        Ok(Results::outputs(self))
    }
}

impl<T: Number> Download for CudaTensor<T> {
    fn outputs(&self) -> Result<Outputs, Error> {
        Ok(self.download()?.outputs())
    }
}

impl<R: Download> Download for (R, R) {
    fn outputs(&self) -> Result<Outputs, Error> {
        Ok([self.0.outputs()?, self.1.outputs()?].concat())
    }
}

/// A call whose inputs are on the GPU, and which has run once.
pub struct Prepared {
    on_gpu: Outputs,
    plan: Plan,
    call: Box<dyn Fn() -> Result<(), Error>>,
}

impl Prepared {
    pub fn new<R: Download>(plan: Plan, call: impl Fn() -> Result<R, Error> + 'static) -> Result<Self> {
        Ok(Self { on_gpu: call()?.outputs()?, plan, call: Box::new(move || call().map(drop)) })
    }

    /// The time of a call. Each batch ends in a wait, as the peers' batches do.
    fn seconds(&self, gpu: &Device) -> Result<f64, Error> {
        best_batch_mean(BUDGET, |calls| {
            (0..calls).try_for_each(|_| (self.call)())?;
            gpu.synchronize()
        })
    }
}

/// Waits until no other workload is using the GPU, and keeps them off it until the result is dropped.
fn turn() -> Result<Option<File>> {
    let file = std::env::var_os(TURN).map(File::open).transpose()?;
    file.iter().try_for_each(File::lock)?;
    Ok(file)
}

/// Prints a line `WHO<tab>OUTCOME` for Morok and then for each peer. An outcome is seconds, or why there are none.
pub fn run(setup: &Setup, row: &Workload, flags: &[&str]) -> Result<()> {
    let inputs = random_inputs(row.name, row.elem, row.shapes[usize::from(setup.is_small)]);
    let (expected, is_timed) = ((row.on_cpu)(&inputs, setup.is_small)?, !flags.contains(&"--once"));
    let case = Case { name: row.name.to_owned(), inputs, expected, tolerance: tolerance(row.elem) };
    let first = if setup.is_small { Sizes::Small } else { Sizes::Static };
    let second = (is_timed && !setup.is_small).then_some((VARYING, Sizes::Varying));
    for (who, sizes) in [(MOROK, first)].into_iter().chain(second) {
        let (turn, gpu) = (turn()?, setup.gpu()?);
        let prepared = (row.prepare)(&gpu, &case.inputs, sizes)?;
        let outcome = if is_timed { Ok(prepared.seconds(&gpu)?) } else { Err("not timed".into()) };
        drop(turn);
        if flags.contains(&"--explain") {
            eprintln!("{}", prepared.plan);
        }
        check(&prepared.on_gpu, &case.expected, case.tolerance).map_err(|why| format!("the GPU {why}"))?;
        reply(who, outcome);
    }
    if let Some(scripts) = std::env::var_os(SCRIPTS) {
        // The peers keep the intermediate values of `bf16` rows in that type.
        let case = Case { tolerance: if row.elem == "bf16" { 5e-2 } else { case.tolerance }, ..case };
        for timing in time_peers(scripts.as_ref(), setup, &case)? {
            reply(&timing.peer, timing.seconds);
        }
    }
    Ok(())
}

fn time_peers(scripts: &Path, setup: &Setup, case: &Case) -> Result<Vec<Timing>> {
    const ADVICE: &str = "set PYTHON to an interpreter that has them, or pass `--no-python`";
    let mut command = python();
    command.arg(scripts.join("serve.py")).arg(if setup.simulate { "cpu" } else { "cuda" });
    let mut peers = Peers::start("the peers", command.args(["torch", "torch.compile", "jax"]));
    Ok(peers.try_time(case, BUDGET).map_err(|why| format!("the peers did not answer ({why}); {ADVICE}"))?)
}

/// Has NVRTC compile a workload at its full size, for an H100.
pub fn compile(row: &Workload) -> Result<()> {
    println!("{} bytes for sm_90", machine_code(&(row.source)()?, 90)?.len());
    Ok(())
}
