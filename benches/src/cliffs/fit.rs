//! Fits the cost model's constants to the times of every candidate of the cliff finder's kernels.
//!
//! The logarithm of each price is taken to be linear in those of the constants, near their present values. A descent on that
//! then lessens the regret of the choices and the errors between each kernel's candidates, and all is priced anew.

use std::collections::HashMap;
use std::fs::OpenOptions;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Write};

use morok::trial::code::identity;
use morok::trial::{Bench, Rustc};
use morok_core::tuning::Tuning;
use morok_core::{Program, Target, Timing};
use rayon::prelude::*;

use super::prices::{GOOD, schedules};
use super::regret::Entrant;
use super::{Subject, seeds};
use crate::Result;

/// The times that all is priced anew, and the steps of each descent.
const ROUNDS: usize = 6;
const STEPS: usize = 150;
/// How far a logarithm moves in a step, and in a round.
const PACE: f64 = 0.01;
const REACH: f64 = 0.3;
/// A candidate is `e` times less likely to be chosen for each such share that it is dearer.
const SOFTNESS: f64 = 0.06;
/// The weights, beside the regret, of errors between candidates, of errors in a kernel's time, and of moving a constant.
const BETWEEN: f64 = 0.5;
const WHOLE: f64 = 0.03;
const INERTIA: f64 = 0.0006;

/// One kernel. Its programs would take megabytes each, and so are compiled again when they are needed.
struct Timed {
    entrant: Entrant,
    /// The schedule of each candidate, and the logarithm of its cycles.
    candidates: Vec<(Tuning, f64)>,
}

impl Timed {
    fn program(&self, tuning: &Tuning) -> Program {
        self.entrant.compiler.lower(tuning, &self.entrant.call).expect("it was compiled to be timed")
    }
}

/// Times each candidate of a kernel, unless the same code has a time in the file already.
fn measure(
    subject: &Subject,
    is_static: bool,
    known: &mut HashMap<u64, f64>,
    file: &mut impl Write,
) -> Result<Timed> {
    let Entrant { compiler, call } =
        Entrant::new(&subject.kernel, &subject.kernel.functions()[subject.spelling], is_static)?;
    let (rustc, mut bench, mut all, mut seen) = (Rustc::default(), None, Vec::new(), Vec::new());
    for tuning in schedules(&compiler.lower(&Default::default(), &call)?) {
        let (program, mut hasher) = (compiler.lower(&tuning, &call)?, DefaultHasher::new());
        (subject.seed, program.target.name, identity(&program)).hash(&mut hasher);
        let key = hasher.finish();
        if seen.contains(&key) {
            continue;
        }
        seen.push(key);
        if let std::collections::hash_map::Entry::Vacant(entry) = known.entry(key) {
            let code = compiler.build(&rustc, &tuning, &program)?;
            let bench = match &mut bench {
                Some(bench) => bench,
                None => bench.insert(Bench::new(&call, &code)?),
            };
            bench.check(&code).map_err(|why| format!("\"{tuning}\" is wrong: {why}"))?;
            writeln!(file, "{key} {}", entry.insert(bench.seconds(&code)?))?;
        }
        all.push((tuning, (known[&key] * Timing::CLOCK).ln()));
    }
    drop(bench);
    Ok(Timed { entrant: Entrant { compiler, call }, candidates: all })
}

/// Some constants, each multiplied by `e` to a power.
fn scaled(mut timing: Timing, powers: &[f64]) -> Timing {
    timing.constants().into_iter().zip(powers).for_each(|(constant, power)| *constant *= power.exp());
    timing
}

/// A candidate's measured and predicted cycles, and how those follow each constant, all as logarithms.
struct Sample {
    measured: f64,
    predicted: f64,
    slopes: Vec<f64>,
}

fn samples(kernels: &[Timed], timing: Timing) -> Vec<Vec<Sample>> {
    const NUDGE: f64 = 0.1;
    let count = { timing }.constants().len();
    let nudged = |at: usize| Vec::from_iter((0..count).map(|other| if other == at { NUDGE } else { 0.0 }));
    let timings: &'static [Timing] = Vec::leak((0..=count).map(|at| scaled(timing, &nudged(at))).collect());
    let sample = |kernel: &Timed, (tuning, measured): &(Tuning, f64)| {
        let program = kernel.program(tuning);
        let targets = Vec::from_iter(timings.iter().map(|timing| Target { timing, ..program.target }));
        let scores = Vec::from_iter(program.scores(&targets).into_iter().map(|score| score.max(1.0).ln()));
        let slopes = scores[..count].iter().map(|score| (score - scores[count]) / NUDGE).collect();
        Sample { measured: *measured, predicted: scores[count], slopes }
    };
    kernels
        .par_iter()
        .map(|kernel| kernel.candidates.iter().map(|one| sample(kernel, one)).collect())
        .collect()
}

/// Adds the gradient of one kernel's loss, with the constants moved by these powers.
fn add_gradient(kernel: &[Sample], powers: &[f64], gradient: &mut [f64]) {
    let moved = |sample: &Sample| {
        sample.predicted + sample.slopes.iter().zip(powers).map(|(a, b)| a * b).sum::<f64>()
    };
    let predicted: Vec<f64> = kernel.iter().map(moved).collect();
    let (cheapest, best) =
        (least(predicted.iter().copied()), least(kernel.iter().map(|sample| sample.measured)));
    let shares =
        |weights: Vec<f64>| Vec::from_iter(weights.iter().map(|weight| weight / weights.iter().sum::<f64>()));
    let chances = shares(predicted.iter().map(|own| ((cheapest - own) / SOFTNESS).exp()).collect());
    // Errors matter most among the candidates that are near the best, or are thought to be.
    let nearness = |(sample, own): (&Sample, &f64)| (best - sample.measured).max(cheapest - own).exp();
    let weights = shares(kernel.iter().zip(&predicted).map(nearness).collect());
    let errors = Vec::from_iter(kernel.iter().zip(&predicted).map(|(sample, own)| own - sample.measured));
    let expected: f64 = kernel.iter().zip(&chances).map(|(sample, chance)| sample.measured * chance).sum();
    let bias: f64 = errors.iter().zip(&weights).map(|(error, weight)| error * weight).sum();
    for (at, sample) in kernel.iter().enumerate() {
        let regret = chances[at] * (expected - sample.measured) / SOFTNESS;
        let error = BETWEEN * (4.0 * (errors[at] - bias)).tanh() + WHOLE * (2.0 * bias).tanh();
        gradient
            .iter_mut()
            .zip(&sample.slopes)
            .for_each(|(sum, slope)| *sum += slope * (regret + weights[at] * error));
    }
}

fn least(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::INFINITY, f64::min)
}

/// The powers to move the constants by, which have moved by `so_far` already.
fn descend(kernels: &[Vec<Sample>], so_far: &[f64]) -> Vec<f64> {
    let [mut powers, mut squares] = [(); 2].map(|()| vec![0.0; so_far.len()]);
    for step in 1..=STEPS {
        let pull = |(a, b): (&f64, &f64)| 2.0 * INERTIA * (a + b) * kernels.len() as f64;
        let mut gradient: Vec<f64> = so_far.iter().zip(&powers).map(pull).collect();
        kernels.iter().for_each(|kernel| add_gradient(kernel, &powers, &mut gradient));
        for ((power, square), slope) in powers.iter_mut().zip(&mut squares).zip(gradient) {
            *square += slope * slope;
            *power = (*power - PACE * slope / (*square / step as f64 + 1e-9).sqrt()).clamp(-REACH, REACH);
        }
    }
    powers
}

fn report(kernels: &[Vec<Sample>]) -> String {
    let regret = |kernel: &Vec<Sample>| {
        let chosen =
            kernel.iter().min_by(|a, b| a.predicted.total_cmp(&b.predicted)).expect("there is a candidate");
        chosen.measured - least(kernel.iter().map(|sample| sample.measured))
    };
    let mean = (kernels.iter().map(regret).sum::<f64>() / kernels.len() as f64).exp();
    let good = kernels.iter().filter(|kernel| regret(kernel) <= GOOD.ln()).count();
    format!("mean regret {mean:.3}, {good} of {} within {GOOD}", kernels.len())
}

pub fn run(args: &[&str]) -> Result<()> {
    const USAGE: &str = "`fit` takes a range of seeds such as 0..500, and a file to keep their times in";
    let (is_static, args) = args.strip_prefix(&["--static"]).map_or((false, args), |rest| (true, rest));
    let [range, path] = *args else { return Err(USAGE.into()) };
    let (seeds, mut text) = (seeds(&[range]).ok_or(USAGE)?, String::new());
    let file = OpenOptions::new().read(true).append(true).create(true).open(path);
    let mut file = file.map_err(|error| format!("{path}: {error}"))?;
    file.read_to_string(&mut text)?;
    let entry =
        |line: &str| line.split_once(' ').and_then(|(key, time)| key.parse().ok().zip(time.parse().ok()));
    let known: Option<_> = text.lines().map(entry).collect();
    let mut known = known.ok_or_else(|| format!("{path} is not a file of times that `fit` wrote"))?;
    let timed = |seed: u64| {
        measure(&Subject::new(seed), is_static, &mut known, &mut file)
            .map_err(|why| format!("seed {seed}: {why}").into())
    };
    let kernels = seeds.map(timed).collect::<Result<Vec<Timed>>>()?;

    let start = *kernels[0].program(&Tuning::default()).target.timing;
    let mut powers = vec![0.0; { start }.constants().len()];
    for round in 0..=ROUNDS {
        let all = samples(&kernels, scaled(start, &powers));
        let (fitted, kept_back) = all.split_at(all.len() - all.len() / 6);
        eprintln!("round {round}: {}; kept back: {}", report(fitted), report(kept_back));
        if round < ROUNDS {
            powers = descend(fitted, &powers).iter().zip(&powers).map(|(a, b)| a + b).collect();
        }
    }
    let mut timing = scaled(start, &powers);
    for constant in timing.constants() {
        *constant = format!("{constant:.1e}").parse()?;
    }
    println!("{timing:#?}");
    Ok(())
}
