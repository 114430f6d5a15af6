//! Long runs. Child processes check the seeds, a slice each, so that a crash or a hang costs one seed and is reported
//! and shrunk like any other failure.

use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use crate::back_end::{self, rustc};
use crate::batch::Batch;
use crate::{BackEnd, Counts, Failure, Program, generate, shrink};

/// A seed that takes longer than this hangs.
const PATIENCE: Duration = Duration::from_secs(120);

/// Shrinking is slow, and one cause often fails many seeds.
const MOST_REPORTS: usize = 12;

/// What a child prints between the parts of a verdict, and after each verdict.
const SEPARATOR: char = '\x1f';
const END: u8 = 0x1e;

type Verdict = Result<Counts, Failure>;

/// The kinds of long run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Campaign {
    /// The interpreter, the JIT and the GPU simulation.
    RunTime,
    /// The macro and rustc.
    Rustc,
}

/// Reads a range such as `0..1000`, or one seed.
pub fn parse_seeds(text: &str) -> Option<Range<u64>> {
    let seeds = match text.split_once("..") {
        Some((start, end)) => start.parse().ok()?..end.parse().ok()?,
        None => text.parse().ok().and_then(|seed: u64| Some(seed..seed.checked_add(1)?))?,
    };
    Some(seeds).filter(|seeds| !seeds.is_empty())
}

impl Campaign {
    /// The seeds of a slice. It starts at a multiple of this, and its number chooses what a process can choose only
    /// once, so a seed is treated alike in every run.
    fn slice_length(self) -> u64 {
        match self {
            Self::RunTime => 250,
            Self::Rustc => 25,
        }
    }

    /// Checks some seeds in as many processes as rayon would have threads. It prints the progress, the failures and the
    /// counts, and tells whether all is well.
    pub fn run(self, seeds: Range<u64>) -> bool {
        let (length, start) = (self.slice_length(), Instant::now());
        let slices = (seeds.start / length..seeds.end.div_ceil(length))
            .map(|slice| (slice * length).max(seeds.start)..((slice + 1) * length).min(seeds.end));
        let (slices, tally) = (Mutex::new(slices), Mutex::new((Counts::default(), Vec::new())));
        let next = || slices.lock().expect("no thread panics").next();
        let work = || {
            while let Some(slice) = next() {
                let programs: Vec<Program> = slice.clone().map(generate).collect();
                for (program, verdict) in programs.iter().zip(self.check(&programs)) {
                    let mut tally = tally.lock().expect("no thread panics");
                    match verdict {
                        Ok(counts) => tally.0.merge(counts),
                        Err(failure) => {
                            tally.1.push(program.seed);
                            let is_reported = tally.1.len() <= MOST_REPORTS;
                            drop(tally);
                            self.report(program, failure, is_reported);
                        }
                    }
                }
                let (counts, failed) = &*tally.lock().expect("no thread panics");
                let (passed, seconds) = (counts.get("programs"), start.elapsed().as_secs());
                println!("{slice:?} done: {passed} passed and {} failed after {seconds} s", failed.len());
            }
        };
        std::thread::scope(|scope| (0..rayon::current_num_threads()).for_each(|_| _ = scope.spawn(work)));
        let (counts, failed) = tally.into_inner().expect("no thread panics");
        println!("Seeds {seeds:?}:\n{counts}{:>12}  failures {failed:?}", failed.len());
        failed.is_empty()
    }

    fn report(self, program: &Program, failure: Failure, shrinks: bool) {
        println!(
            "seed {}: {}: {}",
            program.seed,
            failure.kind,
            failure.detail.lines().next().unwrap_or_default()
        );
        if shrinks {
            let attempts = if self == Self::Rustc || failure.kind == "hang" { 30 } else { 400 };
            let check = |program: &Program| self.check(std::slice::from_ref(program)).remove(0).map(drop);
            let (program, failure) = shrink(program.clone(), failure, attempts, check);
            println!("\n{}", shrink::report(&program, &failure));
        }
    }

    /// The verdict on each of some programs, whose seeds are neighbours in one slice.
    fn check(self, programs: &[Program]) -> Vec<Verdict> {
        let slice = programs[0].seed / self.slice_length();
        let own_path = std::env::current_exe().expect("the program has a path");
        let sse2 = [("MOROK_ISA", if cfg!(target_arch = "x86_64") { "sse2" } else { "" })];
        if self == Self::RunTime {
            let variables = [sse2[0], ("MOROK_DEBUG", "verify")];
            let variables = match slice % 8 {
                3 => &variables[..1],
                5 => &variables[1..],
                7 => &variables[..],
                _ => &[],
            };
            return watch(&own_path, variables, programs);
        }
        let batch = rustc::batch(programs).and_then(|items| {
            let text = items + "\nfn main() {\n    morok_differential::campaign::serve_batch(CALLS);\n}\n";
            let is_optimised = slice.is_multiple_of(8);
            Batch::build(
                &programs[0].seed.to_string(),
                &text,
                if is_optimised { 3 } else { 0 },
                !is_optimised,
            )
            .map_err(|errors| Failure::new("rejected", errors))
        });
        match batch {
            Ok(batch) => {
                let backend = ("MOROK_BACKEND", "rust");
                let widest = watch(&batch.program(), &[backend], programs);
                let both = widest.into_iter().zip(watch(&batch.program(), &[backend, sse2[0]], programs));
                both.map(|(widest, sse2)| sse2.and(widest)).collect()
            }
            Err(failure) if programs.len() == 1 => vec![Err(failure)],
            Err(_) => programs.chunks(programs.len().div_ceil(4)).flat_map(|part| self.check(part)).collect(),
        }
    }
}

/// The verdicts of a child that [serves](serve) these programs. After a crash or a hang, another takes the rest.
fn watch(path: &Path, variables: &[(&str, &str)], programs: &[Program]) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    while let [first, ..] = &programs[verdicts.len()..] {
        // Under an emulator, the child needs one too.
        let runner = std::env::var("MOROK_TEST_RUNNER").unwrap_or_default();
        let mut words = runner.split_whitespace().map(std::path::Path::new).chain([path]);
        let mut command = Command::new(words.next().expect("there is a program"));
        command.args(words);
        command.args(["serve", &format!("{}..{}", first.seed, programs[programs.len() - 1].seed + 1)]);
        command.args(first.steps.iter().map(usize::to_string)).envs(variables.iter().copied());
        let mut child = command.stdout(Stdio::piped()).spawn().expect("a child can be started");
        let (output, (sender, receiver)) = (child.stdout.take().expect("it is piped"), mpsc::channel());
        std::thread::spawn(move || {
            let messages = BufReader::new(output).split(END).map_while(Result::ok);
            messages
                .map_while(|message| decode(&String::from_utf8_lossy(&message)))
                .for_each(|verdict| _ = sender.send(verdict));
        });
        let hangs = loop {
            match receiver.recv_timeout(PATIENCE) {
                Ok(verdict) => verdicts.push(verdict),
                Err(error) => break error == mpsc::RecvTimeoutError::Timeout,
            }
        };
        if hangs {
            let _ = child.kill();
        }
        let status = child.wait().expect("the child was started");
        if verdicts.len() < programs.len() {
            verdicts.push(Err(Failure::new(if hangs { "hang" } else { "crash" }, status)));
        }
        if let [Err(failure)] = &mut verdicts[..] {
            failure.detail += &format!("\nin {command:?}");
        }
    }
    verdicts
}

fn encode(verdict: &Verdict) -> String {
    match verdict {
        Ok(counts) => counts.to_string(),
        Err(Failure { kind, detail, attribute, run }) => {
            let run = run.map_or_else(String::new, |run| run.to_string());
            [kind, &run, attribute, detail].map(String::as_str).join(&SEPARATOR.to_string())
        }
    }
}

fn decode(message: &str) -> Option<Verdict> {
    match message.splitn(4, SEPARATOR).collect::<Vec<_>>()[..] {
        [kind, run, attribute, detail] => Some(Err(Failure {
            attribute: attribute.into(),
            run: run.parse().ok(),
            ..Failure::new(kind, detail)
        })),
        _ => Counts::parse(message).map(Ok),
    }
}

/// The work of a child, whose arguments are `serve`, the seeds, and the steps by which to shrink their programs.
fn serve(check: impl Fn(&Program) -> Verdict) {
    use std::io::Write;
    // A panic becomes a verdict.
    std::panic::set_hook(Box::new(|_| ()));
    let mut arguments = std::env::args().skip(2);
    let seeds = arguments.next().and_then(|text| parse_seeds(&text)).expect("the parent gives seeds");
    let steps: Vec<usize> = arguments.map(|step| step.parse().expect("the parent gives numbers")).collect();
    for seed in seeds {
        let message = encode(&check(&shrink::replay(generate(seed), &steps))) + &char::from(END).to_string();
        let mut output = std::io::stdout();
        output.write_all(message.as_bytes()).and_then(|()| output.flush()).expect("the parent listens");
    }
}

/// The work of a child in a run of [`Campaign::RunTime`].
pub fn serve_run_time() {
    serve(|program| back_end::check(program, &[BackEnd::Interpreter, BackEnd::Jit, BackEnd::Gpu]));
}

/// The work of a compiled batch.
pub fn serve_batch(calls: &[(u64, rustc::Call)]) {
    serve(|program| {
        let (_, call) = calls.iter().find(|(seed, _)| *seed == program.seed).expect("the batch has the seed");
        rustc::check(program, *call)
    });
}
