//! Times one spelling of a kernel against its rivals, each of which must first give the results of plain loops.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use morok::trial::code::{identity, runners_up};
use morok::trial::{Bench, Call, Code, Compiler, Result, Rustc};
use morok_core::tuning::Tuning;

use super::kernel::{Kernel, Spelling};
use super::plain;

/// The time after which no more schedules are tried for a kernel.
const PATIENCE: Duration = Duration::from_secs(3);

/// What a kernel is compared with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rivals {
    Spellings,
    Sizes,
    Schedules,
    Static,
    Loops,
}

impl Rivals {
    pub const ALL: [Self; 5] = [Self::Spellings, Self::Sizes, Self::Schedules, Self::Static, Self::Loops];

    pub fn name(self) -> &'static str {
        ["another spelling", "a neighbouring size", "a forced schedule", "static sizes", "plain loops"]
            [self as usize]
    }
}

/// The best of some rivals.
#[derive(Clone)]
pub struct Rival {
    pub among: Rivals,
    pub label: String,
    /// The kernel's time over the rival's.
    pub regret: f64,
}

pub struct Measured {
    pub seconds: f64,
    pub bytes: usize,
    /// The best rival of each kind, the very best first.
    pub rivals: Vec<Rival>,
}

/// A function with run-time sizes, as the JIT compiles it, or with static ones, as rustc does.
pub struct Entrant {
    pub compiler: Compiler,
    pub call: Call,
}

impl Entrant {
    pub fn new(kernel: &Kernel, spelling: &Spelling, is_static: bool) -> Result<Self> {
        let function = spelling.function(is_static)?;
        let call = kernel.call(&function)?;
        Ok(Self { compiler: Compiler::new(function, Some(if is_static { "rust" } else { "jit" }))?, call })
    }

    fn code(&self, rustc: &Rustc) -> Result<Code> {
        let tuning = Tuning::default();
        self.compiler.build(rustc, &tuning, &self.compiler.lower(&tuning, &self.call)?)
    }
}

/// The bench of a kernel, on which its plain loops have given the right results.
struct Trial<'a> {
    bench: Bench<'a>,
    subject: (&'a Call, &'a Code),
    /// The subject's best time so far.
    seconds: f64,
}

impl<'a> Trial<'a> {
    fn time(&mut self, (call, code): (&'a Call, &Code), label: &str) -> Result<f64> {
        self.bench.switch_to(call)?;
        self.bench.check(code).map_err(|why| format!("{label} disagrees with plain loops: {why}"))?;
        self.bench.seconds(code)
    }

    /// The least time of some rivals, and the label of that one. It and the subject are then timed again, in case the
    /// machine was busy.
    fn best(
        &mut self,
        rivals: impl Iterator<Item = Result<(String, &'a Call, Code)>>,
    ) -> Result<Option<(String, f64)>> {
        let mut best: Option<(f64, (String, &Call, Code))> = None;
        for rival in rivals {
            let rival = rival?;
            let seconds = self.time((rival.1, &rival.2), &rival.0)?;
            best = best.filter(|best| best.0 <= seconds).or(Some((seconds, rival)));
        }
        let Some((seconds, (label, call, code))) = best else { return Ok(None) };
        self.seconds = self.seconds.min(self.time(self.subject, "the kernel")?);
        let again = self.time((call, &code), &label)?;
        Ok(Some((label, seconds.min(again))))
    }
}

/// The kernel with each size that is not small moved a little: down, up, and to a round number.
fn neighbours(kernel: &Kernel) -> Vec<Kernel> {
    let moves: [fn(u64) -> u64; 3] = [|size| size - 1, |size| size + 1, |size| (size + 8) / 16 * 16];
    // A size that equals the bound of some subscripts may have one name with it.
    let is_free = |size: u64| {
        size >= 32
            && kernel
                .inputs
                .iter()
                .all(|input| input.bound.and_then(|bound| kernel.size(bound)) != Some(size))
    };
    let moved = |step: &fn(u64) -> u64| Kernel {
        sizes: kernel
            .sizes
            .iter()
            .map(|&(name, size)| (name, if is_free(size) { step(size) } else { size }))
            .collect(),
        ..kernel.clone()
    };
    moves.iter().map(moved).filter(|other| other.sizes != kernel.sizes).collect()
}

/// The least time of a kernel at a neighbouring size, as if that had as many terms.
fn best_neighbour(rustc: &Rustc, kernel: &Kernel, spelling: &Spelling) -> Result<Option<(String, f64)>> {
    let mut times = Vec::new();
    for other in neighbours(kernel) {
        let entrant = Entrant::new(&other, spelling, false)?;
        let code = entrant.code(rustc)?;
        let seconds = Bench::new(&entrant.call, &code)?.seconds(&code)?;
        times.push((super::shown(&other.sizes), seconds * kernel.terms() / other.terms()));
    }
    Ok(times.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)))
}

/// The code for each runner-up, and for each other value of each setting that bears on a function, where that changes
/// the code.
fn schedules<'a>(
    rustc: &'a Rustc,
    entrant: &'a Entrant,
) -> Result<impl Iterator<Item = Result<(String, &'a Call, Code)>>> {
    let Entrant { compiler, call } = entrant;
    let (usual, start) = (compiler.lower(&Tuning::default(), call)?, Instant::now());
    let knobs = usual.knobs().into_iter().filter(|&knob| compiler.function.misfit(knob).is_none());
    let tunings = knobs.flat_map(|knob| {
        knob.candidates().iter().filter_map(move |&value| Tuning::default().with(knob, value))
    });
    let tunings = runners_up(&Tuning::default(), &usual).into_iter().chain(tunings);
    let mut seen = HashSet::from([identity(&usual)]);
    let build = move |tuning: Tuning| {
        let program = compiler.lower(&tuning, call)?;
        let code = seen.insert(identity(&program)).then(|| compiler.build(rustc, &tuning, &program));
        code.map(|code| Ok((tuning.to_string(), call, code?))).transpose()
    };
    Ok(tunings.take_while(move |_| start.elapsed() < PATIENCE).map(build).filter_map(Result::transpose))
}

/// Times the spelling with this number, and these kinds of rival.
pub fn measure(rustc: &Rustc, kernel: &Kernel, subject: usize, kinds: &[Rivals]) -> Result<Measured> {
    let spellings = kernel.functions();
    let entrants =
        spellings.iter().map(|spelling| Entrant::new(kernel, spelling, false)).collect::<Result<Vec<_>>>()?;
    let (own, fixed) = (&entrants[subject], Entrant::new(kernel, &spellings[subject], true)?);
    // SAFETY: the loops are run with the first spelling's call, and have that spelling's subscripts. It is first run by
    // the compiler, which checks them.
    let loops = unsafe { Code::of_loops(rustc, &plain::source(kernel))? };
    Bench::new(&entrants[0].call, &entrants[0].code(rustc)?)?;
    let (bench, code) = (Bench::new(&entrants[0].call, &loops)?, own.code(rustc)?);
    let mut trial = Trial { bench, subject: (&own.call, &code), seconds: f64::INFINITY };
    trial.seconds = trial.time(trial.subject, "the kernel")?;

    let (mut times, mut loops) = (Vec::new(), Some(loops));
    for &among in kinds {
        let others = spellings.iter().zip(&entrants).filter(|pair| pair.0.label != spellings[subject].label);
        let best = match among {
            Rivals::Spellings => trial.best(
                others.map(|(spelling, other)| Ok((spelling.label.clone(), &other.call, other.code(rustc)?))),
            )?,
            Rivals::Sizes => best_neighbour(rustc, kernel, &spellings[subject])?,
            Rivals::Schedules => trial.best(schedules(rustc, own)?)?,
            Rivals::Static => trial
                .best([fixed.code(rustc).map(|code| (among.name().into(), &fixed.call, code))].into_iter())?,
            Rivals::Loops => trial.best(
                loops.take().map(|code| Ok((among.name().into(), &entrants[0].call, code))).into_iter(),
            )?,
        };
        times.extend(best.map(|best| (among, best)));
    }
    times.sort_by(|a, b| a.1.1.total_cmp(&b.1.1));
    let rival = |(among, (label, seconds)): (Rivals, (String, f64))| Rival {
        among,
        label,
        regret: trial.seconds / seconds,
    };
    Ok(Measured {
        seconds: trial.seconds,
        bytes: own.call.bytes(),
        rivals: times.into_iter().map(rival).collect(),
    })
}
