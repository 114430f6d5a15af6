//! The `morok` program: explains, prints and tunes the kernels in a Rust file. `docs/tuning.md` is its manual.

mod constants;
mod search;
mod source;
mod values;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Arg, ArgMatches, Command, value_parser};
use morok::__private::simd::TARGETS;
use morok::trial::{Call, Compiler, Result, code, listed};
use morok_core::tuning::Tuning;
use morok_core::{Gpu, Target, render};

use source::Kernel;

/// The front end recurses on nested expressions, and is made for a stack as large as rustc's.
const STACK_BYTES: usize = 16 << 20;

fn command() -> Command {
    let about_function = |name: &'static str, about: &'static str| {
        Command::new(name).about(about).args([
            Arg::new("FILE")
                .required(true)
                .value_parser(value_parser!(PathBuf))
                .help("A Rust file with kernels"),
            Arg::new("FUNCTION").required(true).help("The name of one of them"),
            Arg::new("line")
                .long("line")
                .value_name("LINE")
                .value_parser(value_parser!(usize))
                .help("The line that has the name, if several functions share it"),
            Arg::new("schedule")
                .long("schedule")
                .value_name("SCHEDULE")
                .value_parser(str::parse::<Tuning>)
                .help("Replaces the function's own schedule"),
        ])
    };
    let of_call = [
        Arg::new("VALUES")
            .num_args(1..)
            .action(clap::ArgAction::Append)
            .value_name("NAME=VALUE")
            .help("A size or scalar, as in N=4096, or the range of a tensor's elements, as in at=0..100"),
        Arg::new("backend")
            .long("backend")
            .value_name("BACKEND")
            .value_parser(["rust", "jit"])
            .help("The back end [default: the one that a release build uses]"),
    ];
    let seconds = Arg::new("seconds")
        .long("seconds")
        .value_name("SECONDS")
        .default_value("30")
        .value_parser(budget)
        .help("The time budget");
    let target = Arg::new("target")
        .long("target")
        .value_name("TARGET")
        .value_parser(TARGETS.iter().map(|target| target.name).chain(["cuda", "sm_90a"]).collect::<Vec<_>>())
        .help("What the code is for [default: this processor]");
    Command::new("morok")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Explains, prints and tunes the kernels in a Rust file")
        .after_help("Example:\n  morok tune src/lib.rs matmul M=321 K=953 N=614")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands([
            about_function("tune", "Searches for the fastest schedule on this machine")
                .args(&of_call)
                .arg(seconds),
            about_function("explain", "Shows the loops that a call would run, and why").args(&of_call),
            about_function("emit", "Prints the generated code").arg(target),
        ])
}

fn budget(text: &str) -> Result<Duration> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0 && seconds <= 1e6);
    seconds.map(Duration::from_secs_f64).ok_or("it must be more than 0, and at most a million".into())
}

fn main() -> ExitCode {
    let matches = command().get_matches();
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || print(&run(&matches)?));
    let outcome = worker.map_err(|error| format!("cannot start a thread: {error}")).and_then(|worker| {
        worker.join().unwrap_or_else(|_| Err("this is a fault in Morok, not in your kernel".into()))
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            note(&format!("error: {message}"));
            ExitCode::FAILURE
        }
    }
}

/// Gives what the command prints.
fn run(matches: &ArgMatches) -> Result<String> {
    let (name, options) = matches.subcommand().expect("a subcommand is required");
    let text = |id: &str| options.get_one::<String>(id).map(String::as_str);
    let (path, function) =
        options.get_one::<PathBuf>("FILE").zip(text("FUNCTION")).expect("they are required");
    let mut kernel = Kernel::read(path, function, options.get_one("line").copied())?;
    if let Some(tuning) = options.get_one::<Tuning>("schedule") {
        kernel.function.schedule_misfit(tuning).map_or(Ok(()), Err)?;
        kernel.function.options.tuning = tuning.clone();
    }
    if name == "emit" {
        return emit(&kernel, text("target"));
    }
    if name == "tune" && kernel.function.options.inline {
        return Err(format!(
            "`{function}` takes only plain arrays and scalars, so its speed depends on its callers"
        ));
    }
    let given: Vec<&str> =
        options.get_many::<String>("VALUES").into_iter().flatten().map(String::as_str).collect();
    let call = Call::new(&kernel.function, values::resolve(&kernel, &given)?)?;
    let compiler = Compiler::new(kernel.function, text("backend"))?;
    match name {
        "explain" => compiler.explain(&call),
        _ => {
            let tuning =
                search::tune(&compiler, &call, *options.get_one("seconds").expect("it has a default"))?;
            Ok(format!("#[morok(schedule = \"{tuning}\")]\n"))
        }
    }
}

fn emit(kernel: &Kernel, target: Option<&str>) -> Result<String> {
    let target = match target {
        Some("cuda") => Target::cuda(Gpu::SM80),
        Some("sm_90a") => Target::cuda(Gpu::SM90),
        Some(name) => code::named(name)?,
        None => code::target(&kernel.function)?,
    };
    let program = code::lower(&kernel.function, target)?;
    Ok(if target.gpu.is_some() { render::cuda(&program) } else { render::rust(&program) })
}

/// Writes to stdout. A reader that has had enough, as `head` has, is no error.
fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}"))
        }
        _ => Ok(()),
    }
}

/// Writes a line to stderr, if that is open.
fn note(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}
