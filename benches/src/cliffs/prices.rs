//! Checks the cost model on the cliff finder's kernels: it forces each candidate of each nest, and times it.

use std::path::Path;

use morok::trial::code::{identity, runners_up};
use morok::trial::{Bench, Rustc};
use morok_core::Program;
use morok_core::cost::Price;
use morok_core::tuning::{Knob, Tuning};

use super::regret::Entrant;
use super::{Subject, kinds, quantile, seeds, shown};
use crate::report::{table, time};
use crate::{Result, chart};

/// The model has chosen well if nothing is faster by more than this.
pub const GOOD: f64 = 1.25;
/// One that seems faster by more than this is timed again.
const CLOSE: f64 = 1.15;

/// A kernel under one schedule.
struct Timed {
    /// The candidate of each nest.
    label: String,
    price: Price,
    predicted: f64,
    measured: f64,
}

impl Timed {
    fn new(program: &Program, measured: f64) -> Self {
        let (mut price, mut label) = (Price::default(), Vec::new());
        for plan in program.launches.iter().map(|launch| &launch.kernel.plan) {
            price.add(&plan.price, 1.0);
            label.extend(
                plan.decisions.iter().map(|decision| decision.candidates[decision.chosen].words(plan)),
            );
        }
        Self { label: label.join("; "), price, predicted: program.seconds(), measured }
    }
}

/// No schedule, and then those that force each other choice on the program that that gives.
pub fn schedules(program: &Program) -> Vec<Tuning> {
    let usual = Tuning::default();
    let shapes = [0, 1].into_iter().filter(|_| program.knobs().contains(&Knob::Reshape));
    let shapes = shapes.filter_map(|value| Tuning::default().with(Knob::Reshape, value));
    let others = runners_up(&usual, program);
    [usual].into_iter().chain(others).chain(shapes).collect()
}

/// The model's own choice, and then every other.
fn measure(subject: &Subject, is_static: bool) -> Result<Vec<Timed>> {
    let (rustc, usual) = (Rustc::default(), Tuning::default());
    let Entrant { compiler, call } =
        Entrant::new(&subject.kernel, &subject.kernel.functions()[subject.spelling], is_static)?;
    let program = compiler.lower(&usual, &call)?;
    let mut codes = vec![compiler.build(&rustc, &usual, &program)?];
    let mut bench = Bench::new(&call, &codes[0])?;
    let mut all = vec![Timed::new(&program, bench.seconds(&codes[0])?)];
    let own = identity(&program);
    for tuning in schedules(&program).into_iter().skip(1) {
        let program = compiler.lower(&tuning, &call)?;
        if identity(&program) == own {
            continue;
        }
        let code = compiler.build(&rustc, &tuning, &program)?;
        bench.check(&code).map_err(|why| format!("\"{tuning}\" is wrong: {why}"))?;
        all.push(Timed::new(&program, bench.seconds(&code)?));
        codes.push(code);
    }
    // The machine's speed drifts, so each that seems to beat the choice then runs in turns with it.
    for at in 1..all.len() {
        if all[at].measured * CLOSE < all[0].measured {
            let [own, other] = bench.race([&codes[0], &codes[at]])?;
            all[at].measured = all[0].measured * other / own;
        }
    }
    Ok(all)
}

fn best(all: &[Timed]) -> &Timed {
    all.iter().min_by(|a, b| a.measured.total_cmp(&b.measured)).expect("the model makes a choice")
}

fn regret(all: &[Timed]) -> f64 {
    all[0].measured / best(all).measured
}

pub fn run(args: &[&str]) -> Result<()> {
    let (is_static, args) = args.strip_prefix(&["--static"]).map_or((false, args), |rest| (true, rest));
    let (args, plot) = match args {
        [seeds @ .., plot] if plot.ends_with(".svg") => (seeds, Some(Path::new(plot))),
        _ => (args, None),
    };
    let seeds = seeds(args)
        .ok_or("`prices` takes one seed or a range such as 0..500, and then perhaps an SVG file")?;
    let mut found = Vec::new();
    for subject in seeds.map(Subject::new) {
        let Subject { seed, kind, .. } = subject;
        let all = measure(&subject, is_static).map_err(|why| format!("seed {seed}: {why}"))?;
        let ([own, best], sizes) = ([&all[0], best(&all)].map(described), shown(&subject.kernel.sizes));
        eprintln!(
            "{seed}: {kind} ({}) at {sizes}: {:.2}\n  chosen: {own}\n  best:   {best}",
            subject.traits(),
            regret(&all)
        );
        found.push((subject, all));
    }
    if let [(subject, all)] = &found[..] {
        println!("{}\n", subject.kernel.functions()[subject.spelling].text(is_static));
        all.iter().for_each(|timed| println!("{}", described(timed)));
    } else {
        print_summary(&found);
    }
    let cycles =
        |timed: &Timed| [timed.predicted, timed.measured].map(|seconds| seconds * morok_core::Timing::CLOCK);
    let points = |own: bool| {
        found.iter().flat_map(move |(_, all)| if own { &all[..1] } else { &all[1..] }).map(cycles).collect()
    };
    plot.map_or(Ok(()), |path| {
        chart::predictions(path, [("runners-up", points(false)), ("chosen", points(true))])
    })
}

fn described(Timed { label, price, predicted, measured }: &Timed) -> String {
    let share = |cycles: f64| (100.0 * cycles / price.cycles()).round();
    format!(
        "{} for {} predicted (arithmetic {}%, latency {}%, traffic {:?}%): {label}",
        time(*measured),
        time(*predicted),
        share(price.arithmetic),
        share(price.latency),
        price.traffic.map(|cycles| share(cycles) as u32)
    )
}

fn print_summary(found: &[(Subject, Vec<Timed>)]) {
    let row = |kind: Option<&str>| {
        let own = || {
            found.iter().filter(|pair| kind.is_none_or(|kind| pair.0.kind == kind)).map(|pair| &pair.1[..])
        };
        own().next()?;
        let error = |all: &[Timed]| (all[0].measured / all[0].predicted).ln().abs().exp();
        Some(vec![
            kind.unwrap_or("All").into(),
            own().count().to_string(),
            own().filter(|all| regret(all) <= GOOD).count().to_string(),
            format!("{:.2}", quantile(own().map(regret), 0.9)),
            format!("{:.2}", quantile(own().map(regret), 1.0)),
            format!("{:.2}", quantile(own().map(error), 0.5)),
        ])
    };
    let rows = kinds::ALL.iter().map(|kind| Some(kind.0)).chain([None]).filter_map(row);
    let good = format!("Within {GOOD} of the best");
    print!("{}", table(["Kind", "Kernels", &good, "9 in 10", "Worst", "Median error of the time"], rows));
}
