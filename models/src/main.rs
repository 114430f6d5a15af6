//! The command line of the three models.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser, Subcommand};
use morok_models::classify::{Classifier, imagenet_labels, read_picture};
use morok_models::files::{Source, read_lines, read_text};
use morok_models::generate::{Generator, Sampling};
use morok_models::hardware::{Hardware, Host};
use morok_models::search::Embedder;
use morok_models::{GPT2, MINILM, RESNET};

/// Published models, with all of their arithmetic in Morok kernels.
#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    task: Task,
    /// Run on the first NVIDIA GPU
    #[arg(long, global = true)]
    cuda: bool,
}

#[derive(Subcommand)]
enum Task {
    /// Continue a text, with GPT-2 or distilgpt2
    Generate(Generate),
    /// Find the lines of a text file that are nearest in meaning to a query, with all-MiniLM-L6-v2
    Search(Search),
    /// Say what pictures show, with ResNet-18
    Classify(Classify),
}

#[derive(Args)]
struct Generate {
    /// The start of the text
    #[arg(required_unless_present = "file")]
    prompt: Option<String>,
    /// A text file that holds the prompt
    #[arg(long, conflicts_with = "prompt")]
    file: Option<PathBuf>,
    /// A folder, or a name on the Hugging Face hub such as distilbert/distilgpt2
    #[arg(long, default_value = GPT2)]
    model: String,
    /// The most tokens to add
    #[arg(long, default_value_t = 50)]
    tokens: usize,
    /// Above 0, draw tokens at random; 0.8 reads well. At 0, take the likeliest
    #[arg(long, default_value_t = 0.0)]
    temperature: f32,
    /// The same seed draws the same tokens
    #[arg(long, default_value_t = 0)]
    seed: u32,
}

#[derive(Args)]
struct Search {
    /// A text file with a sentence or a short paragraph on each line
    file: PathBuf,
    /// What to look for. Without any, each line of the standard input is a query
    queries: Vec<String>,
    /// A folder, or a name on the Hugging Face hub
    #[arg(long, default_value = MINILM)]
    model: String,
    /// How many lines to show
    #[arg(long, default_value_t = 5)]
    top: usize,
}

#[derive(Args)]
struct Classify {
    /// PNG or JPEG files
    #[arg(required = true)]
    pictures: Vec<PathBuf>,
    /// A folder, or a name on the Hugging Face hub
    #[arg(long, default_value = RESNET)]
    model: String,
    /// A text file with the name of a class on each line [default: the model's own, or ImageNet's]
    #[arg(long)]
    labels: Option<PathBuf>,
    /// How many classes to show
    #[arg(long, default_value_t = 5)]
    top: usize,
}

fn main() -> ExitCode {
    // SAFETY: this is the only thread.
    unsafe { morok_models::hub::set_home() };
    let Cli { task, cuda } = Cli::parse();
    // A thread of the pool starts a threaded kernel sooner than one outside it does.
    let outcome = rayon::scope(|_| match cuda {
        true => task.run(&morok::cuda::Device::new(0)?),
        false => task.run(&Host),
    });
    match outcome {
        Err(error) if error.downcast_ref().map(io::Error::kind) != Some(io::ErrorKind::BrokenPipe) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

impl Task {
    fn run(self, hardware: &impl Hardware) -> Result<()> {
        let out = &mut io::stdout();
        match self {
            Self::Generate(task) => task.run(hardware, out),
            Self::Search(task) => task.run(hardware, out),
            Self::Classify(task) => task.run(hardware, out),
        }
    }
}

impl Generate {
    fn run(self, hardware: &impl Hardware, out: &mut impl Write) -> Result<()> {
        let text = match &self.file {
            Some(file) => read_text(file)?.trim().to_owned(),
            None => self.prompt.unwrap_or_default(),
        };
        ensure!(!text.trim().is_empty(), "the prompt is empty; give the start of a text");
        ensure!((0.0..=100.0).contains(&self.temperature), "the temperature must be from 0 to 100");
        let generator = Generator::load(hardware, &Source::new(&self.model)?)?;
        let prompt = generator.encode(&text)?;
        let sampling = Sampling { temperature: self.temperature, seed: self.seed };

        write!(out, "{text}")?;
        let (start, mut decode, mut count) = (Instant::now(), generator.decoder(), 0);
        for token in generator.tokens(&prompt, self.tokens, sampling)? {
            write!(out, "{}", decode(token?)?)?;
            out.flush()?;
            count += 1;
        }
        writeln!(out)?;
        if count < self.tokens && count == generator.room(&prompt) {
            eprintln!(
                "stopped early: the model can see at most {} tokens",
                generator.model.config.n_positions
            );
        }
        eprintln!("{count} tokens in {:.2?}, with {} compilations", start.elapsed(), compilations());
        Ok(())
    }
}

fn compilations() -> u64 {
    #[cfg(feature = "jit")]
    return morok::jit::stats().compilations;
    #[cfg(not(feature = "jit"))]
    0
}

impl Search {
    fn run(self, hardware: &impl Hardware, out: &mut impl Write) -> Result<()> {
        ensure!(self.queries.iter().all(|query| !query.trim().is_empty()), "a query is empty");
        let lines = read_lines(&self.file)?;
        let embedder = Embedder::load(hardware, &Source::new(&self.model)?)?;

        let start = Instant::now();
        let embeddings = embedder.embed(&lines.iter().map(|(_, line)| line.as_str()).collect::<Vec<_>>())?;
        eprintln!("{} lines in {:.2?}", lines.len(), start.elapsed());
        if let [first, others @ ..] = &embeddings.cut[..] {
            let more =
                if others.is_empty() { String::new() } else { format!(" (and {} more)", others.len()) };
            eprintln!(
                "line {}{more} is too long for the model, so only its start is searched",
                lines[*first].0
            );
        }
        let index = embedder.index(embeddings)?;

        let mut answer = |query: &str| {
            let embedding = embedder.embed_query(query)?;
            if !embedding.cut.is_empty() {
                eprintln!("the query is too long for the model, so only its start counts");
            }
            writeln!(out, "{query}")?;
            for (place, score) in embedder.rank(&index, embedding, self.top)? {
                let (number, line) = &lines[place];
                writeln!(out, "  {score:6.3}  line {number}: {line}")?;
            }
            Ok(())
        };
        if !self.queries.is_empty() {
            return self.queries.iter().try_for_each(|query| answer(query));
        }
        eprintln!("type a query on each line");
        io::stdin().lines().try_for_each(|line| match line.context("cannot read a query")?.trim() {
            "" => Ok(()),
            query => answer(query),
        })
    }
}

impl Classify {
    fn run(self, hardware: &impl Hardware, out: &mut impl Write) -> Result<()> {
        let classifier = Classifier::load(hardware, &Source::new(&self.model)?)?;
        let labels = match (&self.labels, &classifier.labels) {
            (Some(file), _) => read_lines(file)?.into_iter().map(|(_, label)| label).collect(),
            (None, Some(own)) => own.clone(),
            (None, None) => {
                imagenet_labels().context("cannot get ImageNet's labels; give them with `--labels`")?
            }
        };
        let (count, classes) = (labels.len(), classifier.classes);
        ensure!(
            count == classes,
            "the model has {classes} classes, but there are {count} labels; see `--labels`"
        );
        for path in &self.pictures {
            let likeliest = classifier.classify(read_picture(path)?, self.top)?;
            writeln!(out, "{}", path.display())?;
            for (class, probability) in likeliest {
                writeln!(out, "  {:5.1}%  {}", 100.0 * probability, labels[class])?;
            }
        }
        Ok(())
    }
}
