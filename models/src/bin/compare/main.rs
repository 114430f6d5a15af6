//! Times the models in Morok, PyTorch and candle, and checks that all three agree.
//!
//! Each library runs in a process of its own, so that no thread pool disturbs another, and they take turns. A
//! process reads a [`Job`] as a line of JSON and loads its models. It then answers each line, the name of a
//! [`Row`], with a [`Timing`].

mod candle;
mod ours;

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use morok_models::files::Source;
use morok_models::{GPT2, MINILM, RESNET};
use serde::{Deserialize, Serialize};

/// The tokens of GPT-2's prompt, the tokens that it then generates, and MiniLM's sentences.
const PROMPT: usize = 128;
const STEPS: usize = 32;
const SENTENCES: usize = 128;

/// The most that a result may differ from PyTorch's.
const TOLERANCE: f32 = 1e-3;

/// Times the models in Morok, PyTorch and candle. RAYON_NUM_THREADS sets the threads of all three, and PYTHON
/// names an interpreter that has the packages in requirements.txt.
#[derive(Parser)]
struct Cli {
    /// What to time [default: all]
    rows: Vec<Row>,
    /// The turns that each library gets. The best counts
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    turns: u32,
    #[arg(long, hide = true)]
    serve: Option<Library>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Row {
    Prefill,
    Decode,
    Sentences,
    Picture,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Library {
    #[value(name = "Morok")]
    Morok,
    #[value(name = "Candle")]
    Candle,
}

/// The folders of the models, and their inputs.
#[derive(Serialize, Deserialize)]
struct Job {
    gpt2: PathBuf,
    minilm: PathBuf,
    resnet: PathBuf,
    prompt: Vec<u32>,
    steps: usize,
    sentences: Vec<String>,
    /// 224 by 224 by 3.
    picture: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct Timing {
    seconds: f64,
    /// Logits, tokens or embeddings.
    result: Vec<f32>,
}

impl Timing {
    fn of(work: impl FnOnce() -> Result<Vec<f32>>) -> Result<Self> {
        let start = Instant::now();
        let result = work()?;
        Ok(Self { seconds: start.elapsed().as_secs_f64(), result })
    }
}

/// One library's models.
trait Models: Sized {
    fn load(job: &Job) -> Result<Self>;

    /// Does a row's work once.
    fn time(&self, job: &Job, row: Row) -> Result<Timing>;
}

fn main() -> Result<()> {
    // SAFETY: this is the only thread.
    unsafe { morok_models::hub::set_home() };
    let Cli { mut rows, turns, serve: library } = Cli::parse();
    match library {
        Some(Library::Morok) => return rayon::scope(|_| serve::<ours::Morok>()),
        Some(Library::Candle) => return rayon::scope(|_| serve::<candle::Candle>()),
        None if rows.is_empty() => rows = Row::value_variants().to_vec(),
        None => {}
    }
    let job = serde_json::to_string(&Job::new()?)?;
    let python = std::env::var_os("PYTHON").unwrap_or_else(|| "python3".into());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/pytorch.py");
    let this = std::env::current_exe()?;
    let mut peers = [
        Peer::start("Morok", Command::new(&this).args(["--serve", "Morok"]), &job)?,
        Peer::start("PyTorch", Command::new(python).args([script, "serve"]), &job)?,
        Peer::start("candle", Command::new(&this).args(["--serve", "Candle"]), &job)?,
    ];

    println!("{} threads. The ratio is the faster peer's time over Morok's.\n", rayon::current_num_threads());
    println!("| Work | Morok | PyTorch | candle | Ratio |\n|---|--:|--:|--:|--:|");
    for row in rows {
        let mut best = [f64::INFINITY; 3];
        for _ in 0..turns {
            let timings = peers.iter_mut().map(|peer| peer.time(row)).collect::<Result<Vec<_>>>()?;
            for ((peer, timing), best) in peers.iter().zip(&timings).zip(&mut best) {
                check(&timing.result, &timings[1].result)
                    .with_context(|| format!("{} disagrees with PyTorch on {}", peer.name, row.title()))?;
                *best = best.min(timing.seconds);
            }
        }
        let figures = best.map(|seconds| row.figure(seconds)).join(" | ");
        println!("| {} | {figures} | {:.2} |", row.title(), best[1].min(best[2]) / best[0]);
    }
    Ok(())
}

impl Row {
    fn title(self) -> String {
        match self {
            Self::Prefill => format!("GPT-2 prefill, {PROMPT} tokens"),
            Self::Decode => format!("GPT-2 decode, the next {STEPS}"),
            Self::Sentences => format!("MiniLM, {SENTENCES} sentences"),
            Self::Picture => "ResNet-18, one picture".to_owned(),
        }
    }

    fn figure(self, seconds: f64) -> String {
        match self {
            Self::Prefill | Self::Picture => format!("{:.1} ms", seconds * 1e3),
            Self::Decode => format!("{:.1} tokens/s", STEPS as f64 / seconds),
            Self::Sentences => format!("{:.0} sentences/s", SENTENCES as f64 / seconds),
        }
    }
}

fn check(found: &[f32], expected: &[f32]) -> Result<()> {
    ensure!(found.len() == expected.len(), "it gives {} numbers, not {}", found.len(), expected.len());
    for (n, (found, expected)) in found.iter().zip(expected).enumerate() {
        ensure!((found - expected).abs() <= TOLERANCE, "number {n} is {found}, not {expected}");
    }
    Ok(())
}

impl Job {
    fn new() -> Result<Self> {
        let folder = |name: &str, others: &[&str]| -> Result<PathBuf> {
            let source = Source::new(name)?;
            others.iter().chain(&["config.json"]).try_for_each(|file| source.path(file).map(drop))?;
            Ok(source.path("model.safetensors")?.with_file_name(""))
        };
        let words: Vec<_> = include_str!("../../../sentences.txt").split_whitespace().collect();
        let prompt = Source::new(GPT2)?.tokenizer()?.encode(words.join(" "), false);
        // From 4 to 40 words each.
        let sentence = |n: usize| words[n * 7 % (words.len() - 40)..][..4 + n * 11 % 37].join(" ");
        Ok(Self {
            gpt2: folder(GPT2, &[])?,
            minilm: folder(MINILM, &["tokenizer.json"])?,
            resnet: folder(RESNET, &[])?,
            prompt: prompt.map_err(anyhow::Error::from_boxed)?.get_ids()[..PROMPT].to_vec(),
            steps: STEPS,
            sentences: (0..SENTENCES).map(sentence).collect(),
            picture: (0..224 * 224 * 3).map(|n| (n as f32 * 0.013).sin()).collect(),
        })
    }

    fn sentences(&self) -> Vec<&str> {
        self.sentences.iter().map(String::as_str).collect()
    }
}

struct Peer {
    name: &'static str,
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Peer {
    /// Returns once the process has loaded its models.
    fn start(name: &'static str, command: &mut Command, job: &str) -> Result<Self> {
        for library in ["RAYON", "CANDLE", "OMP", "MKL"] {
            command.env(format!("{library}_NUM_THREADS"), rayon::current_num_threads().to_string());
        }
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.with_context(|| format!("cannot run {}", command.get_program().display()))?;
        let mut peer =
            Self { name, replies: BufReader::new(child.stdout.take().expect("it is piped")), child };
        peer.ask(job)?;
        Ok(peer)
    }

    fn time(&mut self, row: Row) -> Result<Timing> {
        // The last library's threads spin for a while before they sleep.
        std::thread::sleep(Duration::from_millis(50));
        Ok(serde_json::from_str(&self.ask(&serde_json::to_string(&row)?)?)?)
    }

    fn ask(&mut self, line: &str) -> Result<String> {
        let (mut reply, input) = (String::new(), self.child.stdin.as_mut().expect("it is piped"));
        let read = writeln!(input, "{line}").and_then(|()| self.replies.read_line(&mut reply));
        ensure!(read.is_ok_and(|bytes| bytes > 0), "{}'s process ended; see its message above", self.name);
        Ok(reply)
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Waiting closes the process's input, which ends it. If it failed, `ask` has said so.
        let _ = self.child.wait();
    }
}

fn serve<M: Models>() -> Result<()> {
    let mut lines = io::stdin().lines();
    let job: Job = serde_json::from_str(&lines.next().context("there is no job")??)?;
    let models = M::load(&job)?;
    println!();
    for line in lines {
        // The quicker of two, as the first finds the caches cold and may have to compile.
        let row = serde_json::from_str(&line?)?;
        let (first, second) = (models.time(&job, row)?, models.time(&job, row)?);
        println!(
            "{}",
            serde_json::to_string(&Timing { seconds: first.seconds.min(second.seconds), ..second })?
        );
    }
    Ok(())
}
