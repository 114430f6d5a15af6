//! Runs each test of the suites in a process of its own, with every call sent to the GPU.

use std::path::Path;
use std::process::Command;

use crate::setup::Setup;
use crate::{Result, child, parts, verdict};

/// Each suite, and the tests in it that reach the GPU.
const SUITES: [(&str, &[&str]); 4] =
    [("cuda", &[]), ("language", &[]), ("differential", &["gpu_seeds"]), ("accuracy", &["::quick"])];

/// The arguments are a suite and what its harness takes, or nothing for all of them.
pub fn run(setup: &Setup, args: &[&str]) -> Result<()> {
    let is_chosen = |name: &&str| args.first().is_none_or(|chosen| chosen == name);
    if !SUITES.iter().any(|(name, _)| is_chosen(name)) {
        return Err(
            format!("no suite `{}`; there are {}", args[0], SUITES.map(|suite| suite.0).join(", ")).into()
        );
    }
    let (folder, mut failed) = (parts::unpack()?, Vec::new());
    for (name, tests) in SUITES.into_iter().filter(|(name, _)| is_chosen(name)) {
        println!("\nThe suite `{name}`:");
        let suite = Suite { setup, file: &folder.path().join(name), args: args.get(1..).unwrap_or_default() };
        match suite.list(tests) {
            Ok(tests) => failed.extend(suite.run_all(&tests).iter().map(|test| format!("{name} {test}"))),
            Err(error) => failed.push(format!("{name} ({error})")),
        }
    }
    verdict("tests", &failed)
}

struct Suite<'a> {
    setup: &'a Setup,
    file: &'a Path,
    /// The user's, for the harness.
    args: &'a [&'a str],
}

impl Suite<'_> {
    fn command(&self) -> Command {
        // With `interp` the tests choose their smaller sizes.
        let [device, backend] = if self.setup.simulate { ["simulator", "interp"] } else { ["gpu", ""] };
        let mut command = self.setup.command(self.file);
        command.env("MOROK_OFFLOAD", device).env("MOROK_BACKEND", backend);
        command
    }

    /// The tests that the user's arguments select, or else the usual filters.
    fn list(&self, usual: &[&str]) -> Result<Vec<String>> {
        let (mut command, filters) = (self.command(), if self.args.is_empty() { usual } else { self.args });
        let ending =
            child::run(command.args(["--list", "--skip", "rerun"]).args(filters), self.setup.limit())?;
        let tests = Vec::from_iter(
            ending.stdout.lines().filter_map(|line| Some(line.strip_suffix(": test")?.into())),
        );
        match ending.failure() {
            Some(why) => Err(why.into()),
            None if tests.is_empty() => Err("no test is selected".into()),
            None => Ok(tests),
        }
    }

    /// Gives those that fail.
    fn run_all<'t>(&self, tests: &'t [String]) -> Vec<&'t String> {
        let has_failed = child::each(tests, 1, |test| {
            let outcome = self.run_one(test);
            println!("{test} ... {}", outcome.as_ref().unwrap_or_else(|report| report).trim_end());
            outcome.is_err()
        });
        let failed: Vec<_> = tests
            .iter()
            .zip(has_failed)
            .filter_map(|(test, has_failed)| has_failed.then_some(test))
            .collect();
        println!("{} of {} tests failed.", failed.len(), tests.len());
        failed
    }

    /// What to say of a test, whether or not it fails.
    fn run_one(&self, test: &str) -> Result<String, String> {
        let ignored = self.args.iter().filter(|&&arg| matches!(arg, "--ignored" | "--include-ignored"));
        let mut command = self.command();
        command.args(["--exact", test, "--nocapture"]).args(ignored);
        let ending =
            child::run(&mut command, self.setup.limit()).map_err(|error| format!("FAILED: {error}"))?;
        let (output, is_shown) = (ending.stdout.clone() + &ending.stderr, self.args.contains(&"--nocapture"));
        let skip = ending.stderr.lines().find(|line| line.starts_with("skipped"));
        match ending.failure() {
            Some(why) => Err(format!("FAILED: {why}\n{output}")),
            None if ending.stdout.contains("ok. 0 passed") => Ok("ignored".into()),
            None if is_shown => Ok(format!("ok\n{output}")),
            None => Ok(skip.map_or("ok".into(), |skip| format!("ok, but {skip}"))),
        }
    }
}
