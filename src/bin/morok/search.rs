//! The search for a schedule: it changes one choice at a time, and keeps each change that pays.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use morok::trial::code::{identity, runners_up};
use morok::trial::{Bench, Call, Code, Compiler, Rustc};
use morok_core::Program;
use morok_core::tuning::{Knob, Tuning};

use crate::{Result, note};

/// A candidate must take at most this share of the time of the best so far. Less of a gain may be noise.
const GAIN: f64 = 0.97;

/// The sides of a register tile, which pay only together.
const TILE: [Knob; 2] = [Knob::TileRows, Knob::TileVectors];

struct Best {
    tuning: Tuning,
    program: Program,
    /// `None` for the code with no schedule.
    code: Option<Code>,
}

struct Search<'a> {
    compiler: &'a Compiler,
    rustc: Rustc,
    call: &'a Call,
    bench: Bench<'a>,
    unscheduled: Code,
    best: Best,
    /// The programs that have been measured.
    seen: HashSet<String>,
    start: Instant,
    budget: Duration,
    progress: ProgressBar,
}

/// The fastest schedule that is found in about this time.
pub fn tune(compiler: &Compiler, call: &Call, budget: Duration) -> Result<Tuning> {
    let tuning = Tuning::default();
    // Sizes that the function refuses are reported before anything is built.
    compiler.explain(call)?;
    let program = compiler.lower(&tuning, call)?;
    note(&format!("tuning `{}` as {}, for up to {budget:?}", program.name, compiler.describe(&program)));
    let rustc = Rustc::default();
    let unscheduled = compiler.build(&rustc, &tuning, &program)?;
    let bench = Bench::new(call, &unscheduled)?;
    let style =
        ProgressStyle::with_template("[{bar:30}] {elapsed} {wide_msg}").expect("the template is valid");
    let progress = ProgressBar::new(budget.as_millis() as u64).with_style(style.progress_chars("=> "));
    let (seen, best) = (HashSet::from([identity(&program)]), Best { tuning, program, code: None });
    let start = Instant::now();
    let mut search =
        Search { compiler, rustc, call, bench, unscheduled, best, seen, start, budget, progress };
    search.explore();
    search.progress.finish_and_clear();
    search.conclude()
}

impl Search<'_> {
    fn explore(&mut self) {
        self.attempt(self.compiler.function.options.tuning.clone());
        loop {
            let before = self.best.tuning.clone();
            for knob in Knob::ALL {
                for tuning in self.changes(knob) {
                    if self.start.elapsed() >= self.budget {
                        return self.say("the time ran out before the search did; `--seconds` gives it more");
                    }
                    self.attempt(tuning);
                }
            }
            if self.best.tuning == before {
                return;
            }
        }
    }

    /// The best schedule so far, with each other value of a knob that bears on it.
    fn changes(&self, knob: Knob) -> Vec<Tuning> {
        let (best, knobs) = (&self.best.tuning, self.best.program.knobs());
        let is_open = |knob: &Knob| knobs.contains(knob) && self.compiler.function.misfit(*knob).is_none();
        let values = |from: &Tuning, knob: Knob| -> Vec<(Tuning, u32)> {
            knob.candidates()
                .iter()
                .filter_map(|&value| Some((from.clone().with(knob, value)?, value)))
                .collect()
        };
        if knob == Knob::Candidate {
            return runners_up(best, &self.best.program);
        }
        if !is_open(&knob) {
            return Vec::new();
        }
        if !TILE.contains(&knob) || !TILE.iter().all(is_open) {
            return values(best, knob).into_iter().map(|(tuning, _)| tuning).collect();
        }
        // Tiles that fill a fair part of the registers, the fullest first.
        let registers = self.best.program.target.registers;
        let mut tiles: Vec<(Tuning, u32)> = values(best, TILE[0])
            .iter()
            .flat_map(|(tuning, rows)| {
                values(tuning, TILE[1]).into_iter().map(move |(tuning, vectors)| (tuning, rows * vectors))
            })
            .filter(|(_, accumulators)| knob == TILE[0] && (registers / 8..registers).contains(accumulators))
            .collect();
        tiles.sort_by_key(|&(_, accumulators)| std::cmp::Reverse(accumulators));
        tiles.into_iter().map(|(tuning, _)| tuning).collect()
    }

    fn attempt(&mut self, tuning: Tuning) {
        self.progress.set_position(self.start.elapsed().as_millis() as u64);
        self.progress.set_message(tuning.to_string());
        if let Err(why) = self.challenge(&tuning) {
            self.say(&format!("warning: \"{tuning}\" is dropped: {why}"));
        }
    }

    /// Makes a schedule the best one, if it is right and clearly faster.
    fn challenge(&mut self, tuning: &Tuning) -> Result<()> {
        let program = self.compiler.lower(tuning, self.call)?;
        if !self.seen.insert(identity(&program)) {
            return Ok(());
        }
        let code = self.compiler.build(&self.rustc, tuning, &program)?;
        self.bench.check(&code)?;
        let mut times = [0.0; 2];
        for _ in 0..2 {
            times = self.bench.race([self.best.code.as_ref().unwrap_or(&self.unscheduled), &code])?;
            if times[1] > GAIN * times[0] {
                return Ok(());
            }
        }
        self.say(&format!("{} -> {}  {tuning}", show(times[0]), show(times[1])));
        self.best = Best { tuning: tuning.clone(), program, code: Some(code) };
        Ok(())
    }

    /// Measures the winner afresh, since it may have won by luck.
    fn conclude(mut self) -> Result<Tuning> {
        let winner = self.best.code.as_ref();
        let [usual, tuned] = self.bench.race([&self.unscheduled, winner.unwrap_or(&self.unscheduled)])?;
        let effort = format!("{} candidates in {:.1?}", self.seen.len() - 1, self.start.elapsed());
        if winner.is_none() || tuned > GAIN * usual {
            note(&format!("{effort}: none is clearly faster than no schedule, at {}", show(usual)));
            return Ok(Tuning::default());
        }
        note(&format!(
            "{effort}: {}, against {} with no schedule ({:.2}×)",
            show(tuned),
            show(usual),
            usual / tuned
        ));
        Ok(self.best.tuning)
    }

    fn say(&self, line: &str) {
        self.progress.suspend(|| note(line));
    }
}

fn show(seconds: f64) -> String {
    format!("{:.2?}", Duration::from_secs_f64(seconds))
}
