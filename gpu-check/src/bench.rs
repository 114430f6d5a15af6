//! Checks and times each workload, and prints a table as Markdown.
//!
//! Morok on the GPU and each peer must agree with Morok on the CPU, so no one program vouches for itself.

use std::time::{Duration, Instant};

use morok::cuda::{CudaTensor, Device, machine_code};
use morok::{Element, Error, Plan, Tensor, bf16};

use crate::Result;
use crate::peers::Peers;
use crate::workloads::{self, Workload};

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

/// A workload whose inputs are on the GPU, and which has run once.
pub struct Prepared {
    on_cpu: Values,
    on_gpu: Values,
    plan: Plan,
    call: Box<dyn Fn() -> Result<(), Error>>,
}

impl Prepared {
    pub fn new<R: Results>(
        on_cpu: &impl Results,
        plan: Plan,
        call: impl Fn() -> Result<R, Error> + 'static,
    ) -> Result<Self> {
        Ok(Self {
            on_cpu: on_cpu.values()?,
            on_gpu: call()?.values()?,
            plan,
            call: Box::new(move || call().map(drop)),
        })
    }

    /// Fails if an element is further from the CPU's than this share of the largest of its result.
    fn check(&self, tolerance: f64) -> Result<()> {
        for (on_cpu, on_gpu) in self.on_cpu.iter().zip(&self.on_gpu) {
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

pub fn run(gpu: &Device, simulate: bool, args: &[&str]) -> Result<()> {
    let (options, names): (Vec<&str>, Vec<&str>) = args.iter().partition(|arg| arg.starts_with('-'));
    let known = ["--no-python", "--explain", "--once"];
    if let Some(option) = options.iter().find(|option| !known.contains(option)) {
        return Err(format!("no option `{option}`; there are {}", known.join(", ")).into());
    }
    let (rows, [no_python, explain, once]) =
        (workloads::select(&names)?, known.map(|option| options.contains(&option)));
    if cfg!(debug_assertions) && !simulate && !once {
        return Err("a debug build has nothing worth timing: run `gpu-check/build` without `--debug`".into());
    }
    let mut peers = if no_python || once { None } else { Some(Peers::start(simulate)?) };
    let (mut ratios, mut wrong) = ([Vec::new(), Vec::new()], Vec::new());
    println!("\n| Workload | Type | Morok, µs | Peers, µs | Best peer ÷ Morok |\n|---|---|--:|---|--:|");
    for row in rows {
        let mut time = || -> Result<()> {
            let inputs = inputs(row, simulate);
            let prepared = (row.prepare)(gpu, &inputs, simulate)?;
            if explain {
                eprintln!("{}", prepared.plan);
            }
            // The peers keep the intermediate values of `bf16` rows in that type.
            let (ours, theirs) = match row.elem {
                "bf16" => (1e-2, 5e-2),
                "f64" => (1e-9, 1e-9),
                _ => (1e-4, 1e-4),
            };
            prepared.check(ours)?;
            let seconds = if once { f64::NAN } else { prepared.seconds(gpu)? };
            let timings = peers.as_mut().map(|peers| peers.time(row, &inputs, &prepared.on_cpu, theirs));
            let timings = timings.transpose()?.unwrap_or_default();
            let ratio = timings
                .iter()
                .filter_map(|(_, time)| time.parse::<f64>().ok())
                .reduce(f64::min)
                .map(|best| best / seconds);
            ratios[usize::from(row.elem == "bf16")].extend(ratio);
            let shown = timings
                .iter()
                .map(|(peer, time)| format!("{peer} {}", time.parse().map_or(time.clone(), micros)));
            let (shown, ratio) =
                (shown.collect::<Vec<_>>().join(", "), ratio.map(|ratio| format!("{ratio:.2}")));
            println!(
                "| {} | {} | {} | {shown} | {} |",
                row.name,
                row.elem,
                micros(seconds),
                ratio.unwrap_or_default()
            );
            Ok(())
        };
        if let Err(error) = time() {
            println!("| {} | {} | failed: {error} | | |", row.name, row.elem);
            wrong.push(row.name);
        }
    }
    for (ratios, rows) in
        ratios.iter().zip(["other than `bf16`", "in `bf16`"]).filter(|(ratios, _)| !ratios.is_empty())
    {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let least = ratios.iter().copied().fold(f64::INFINITY, f64::min);
        println!("\nThe {} rows {rows}: geometric mean {mean:.2}, least {least:.2}.", ratios.len());
    }
    if simulate {
        println!("\nThese times are a simulator's, and say nothing of a GPU.");
    }
    if wrong.is_empty() {
        Ok(())
    } else {
        Err(format!("these workloads failed: {}", wrong.join(", ")).into())
    }
}

fn micros(seconds: f64) -> String {
    if seconds.is_nan() { "not timed".into() } else { format!("{:.1}", seconds * 1e6) }
}

/// Has NVRTC compile the workloads at their full sizes, for an H100.
pub fn compile(names: &[&str]) -> Result<()> {
    for row in workloads::select(names)? {
        let code = machine_code(&(row.source)()?, 90).map_err(|error| format!("{}: {error}", row.name))?;
        println!("{}: {} bytes for sm_90", row.name, code.len());
    }
    Ok(())
}
