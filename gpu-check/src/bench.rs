//! Checks and times one workload.
//!
//! Morok on the GPU and each peer must agree with Morok on the CPU, so no one program vouches for itself.

use std::fs::File;
use std::time::{Duration, Instant};

use morok::cuda::{CudaTensor, Device, machine_code};
use morok::{Element, Error, Plan, Tensor, bf16};

use crate::Result;
use crate::peers::Peers;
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
pub const BUDGET: Duration = Duration::from_millis(300);

/// The elements of each result.
pub type Values = Vec<Vec<f64>>;

/// An argument, whose values every type of input holds exactly.
pub struct Input {
    pub shape: &'static [usize],
    pub values: Vec<f32>,
}

impl Input {
    pub fn tensor<T: Number>(&self) -> Result<Tensor<T>, Error> {
        Tensor::from_vec(self.shape, self.values.iter().map(|&value| T::of(value)).collect())
    }
}

/// The same random values in -1..1 on every run.
fn inputs(row: &Workload, is_small: bool) -> Vec<Input> {
    // On the grid of `bf16` every distance is exact in `f32`, so rounding cannot change which one is least.
    let bits = if row.elem == "bf16" || row.name == "nearest" { 8 } else { 24 };
    let mut state = 1u64;
    let mut next = |_| {
        state = state.wrapping_mul(0x2545_f491_4f6c_dd1d).wrapping_add(1);
        (state as i64 >> (64 - bits)) as f32 / (1 << (bits - 1)) as f32
    };
    let input = |&shape: &&'static [usize]| Input {
        shape,
        values: (0..shape.iter().product::<usize>()).map(&mut next).collect(),
    };
    row.shapes[usize::from(is_small)].iter().map(input).collect()
}

pub trait Number: Element {
    fn of(value: f32) -> Self;
    fn real(self) -> f64;
}

macro_rules! numbers {
    ($($elem:ty: $of:expr, $real:expr;)*) => {$(
        impl Number for $elem {
            fn of(value: f32) -> Self {
                $of(value)
            }

            fn real(self) -> f64 {
                $real(self)
            }
        }
    )*};
}

numbers! {
    bf16: bf16::from_f32, f64::from;
    f32: f32::from, f64::from;
    f64: f64::from, f64::from;
    i64: |value| value as i64, |value| value as f64;
}

/// What a call returns.
pub trait Results {
    fn values(&self) -> Result<Values, Error>;
}

impl Results for f64 {
    fn values(&self) -> Result<Values, Error> {
        Ok(vec![vec![*self]])
    }
}

impl<T: Number> Results for Tensor<T> {
    fn values(&self) -> Result<Values, Error> {
        Ok(vec![self.iter().map(|value| value.real()).collect()])
    }
}

impl<T: Number> Results for CudaTensor<T> {
    fn values(&self) -> Result<Values, Error> {
        self.download()?.values()
    }
}

impl<R: Results> Results for (R, R) {
    fn values(&self) -> Result<Values, Error> {
        Ok([self.0.values()?, self.1.values()?].concat())
    }
}

/// A call whose inputs are on the GPU, and which has run once.
pub struct Prepared {
    on_gpu: Values,
    plan: Plan,
    call: Box<dyn Fn() -> Result<(), Error>>,
}

impl Prepared {
    pub fn new<R: Results>(plan: Plan, call: impl Fn() -> Result<R, Error> + 'static) -> Result<Self> {
        Ok(Self { on_gpu: call()?.values()?, plan, call: Box::new(move || call().map(drop)) })
    }

    /// Fails if an element is further from the CPU's than this share of the largest of its result.
    fn check(&self, on_cpu: &Values, tolerance: f64) -> Result<()> {
        for (on_cpu, on_gpu) in on_cpu.iter().zip(&self.on_gpu) {
            let allowed = tolerance * on_cpu.iter().map(|value| value.abs()).fold(0.0, f64::max);
            let is_close =
                |at: usize| on_gpu.get(at).is_some_and(|value| (value - on_cpu[at]).abs() <= allowed);
            if let Some(at) = (0..on_cpu.len()).find(|&at| !is_close(at)) {
                return Err(format!(
                    "element {at} is {:?} on the GPU, and {} on the CPU",
                    on_gpu.get(at),
                    on_cpu[at]
                )
                .into());
            }
        }
        Ok(())
    }

    /// The least mean time of a call, over batches of about 20 ms that each end in a wait, as the peers are timed.
    fn seconds(&self, gpu: &Device) -> Result<f64, Error> {
        let batch = |calls: u32| {
            let start = Instant::now();
            (0..calls).try_for_each(|_| (self.call)())?;
            gpu.synchronize().map(|()| start.elapsed().as_secs_f64() / f64::from(calls))
        };
        let mut best = batch(1)?;
        let (calls, start) = ((0.02 / best).clamp(1.0, 2000.0) as u32, Instant::now());
        while start.elapsed() < BUDGET {
            best = best.min(batch(calls)?);
        }
        Ok(best)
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
    let (inputs, is_timed) = (inputs(row, setup.is_small), !flags.contains(&"--once"));
    let on_cpu = (row.on_cpu)(&inputs, setup.is_small)?;
    // The peers keep the intermediate values of `bf16` rows in that type.
    let (ours, theirs) = match row.elem {
        "bf16" => (1e-2, 5e-2),
        "f64" => (1e-9, 1e-9),
        _ => (1e-4, 1e-4),
    };
    let first = if setup.is_small { Sizes::Small } else { Sizes::Static };
    let second = (is_timed && !setup.is_small).then_some((VARYING, Sizes::Varying));
    for (who, sizes) in [(MOROK, first)].into_iter().chain(second) {
        let (turn, gpu) = (turn()?, setup.gpu()?);
        let prepared = (row.prepare)(&gpu, &inputs, sizes)?;
        let outcome = if is_timed { prepared.seconds(&gpu)?.to_string() } else { "not timed".into() };
        drop(turn);
        if flags.contains(&"--explain") {
            eprintln!("{}", prepared.plan);
        }
        prepared.check(&on_cpu, ours)?;
        println!("{who}\t{outcome}");
    }
    if let Some(scripts) = std::env::var_os(SCRIPTS) {
        let mut peers = Peers::start(scripts.as_ref(), setup.simulate)?;
        for (peer, outcome) in peers.time(row, &inputs, &on_cpu, theirs)? {
            println!("{peer}\t{outcome}");
        }
    }
    Ok(())
}

/// Has NVRTC compile a workload at its full size, for an H100.
pub fn compile(row: &Workload) -> Result<()> {
    println!("{} bytes for sm_90", machine_code(&(row.source)()?, 90)?.len());
    Ok(())
}
