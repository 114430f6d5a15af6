//! The options, and the NVRTC that the child processes use. This process never loads the driver itself.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use morok::cuda::{Device, machine_code};

use harness::remote::python;

use crate::{Result, child};

/// The time that each step of the search gets.
const PROBE_LIMIT: Duration = Duration::from_secs(30);

/// The exit codes of [`probe`].
const NO_GPU: u8 = 2;
const NO_NVRTC: u8 = 3;

pub struct Setup {
    pub simulate: bool,
    pub is_small: bool,
    /// What `--limit` gave.
    pub limit: Option<Duration>,
    pub start: Instant,
    nvrtc: Option<PathBuf>,
}

impl Setup {
    /// Reads the options that precede the command, and gives the other arguments.
    pub fn parse<'a>(mut args: &'a [&'a str]) -> Result<(Self, &'a [&'a str])> {
        let mut setup =
            Self { simulate: false, is_small: false, limit: None, start: Instant::now(), nvrtc: None };
        loop {
            match args {
                ["--simulate", ..] => (setup.simulate, setup.is_small) = (true, true),
                ["--small", ..] => setup.is_small = true,
                ["--limit", rest @ ..] => {
                    let seconds =
                        rest.first().and_then(|text| text.parse().ok()).filter(|&seconds| seconds > 0);
                    let seconds: u32 = seconds.ok_or("`--limit` needs a whole number of seconds, above 0")?;
                    (setup.limit, args) = (Some(Duration::from_secs(seconds.into())), rest);
                }
                _ => return Ok((setup, args)),
            }
            args = &args[1..];
        }
    }

    /// The time that one test or workload gets.
    pub fn limit(&self) -> Duration {
        self.limit.unwrap_or(Duration::from_secs(600))
    }

    /// A command that has the chosen NVRTC, and whose calls on CPU tensors stay on the CPU.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_remove("MOROK_OFFLOAD").envs(self.nvrtc.iter().map(|file| ("MOROK_NVRTC", file)));
        command
    }

    /// This program, with these options.
    pub fn itself(&self, args: &[&str]) -> Result<Command> {
        let mut command = self.command(std::env::current_exe()?);
        command
            .args(self.simulate.then_some("--simulate"))
            .args(self.is_small.then_some("--small"))
            .args(args);
        Ok(command)
    }

    pub fn gpu(&self) -> Result<Device> {
        Ok(if self.simulate { Device::simulated() } else { Device::new(0)? })
    }

    /// Names the GPU if there must be one, and takes one of Python's NVRTCs if Morok finds none that suits.
    pub fn prepare(&mut self, needs_gpu: bool) -> Result<()> {
        let (args, mut others) = (["probe", if needs_gpu { "gpu" } else { "nvrtc" }], None);
        let mut first_failure = None;
        loop {
            let ending = child::run(&mut self.itself(&args)?, self.limit.unwrap_or(PROBE_LIMIT))?;
            let code = ending.status.and_then(|status| u8::try_from(status.code()?).ok());
            match (code, ending.failure()) {
                (Some(NO_GPU), Some(why)) => return Err(why.into()),
                (Some(NO_NVRTC), Some(why)) => {
                    let why = first_failure.get_or_insert(why);
                    self.nvrtc = Some(others.get_or_insert_with(pythons_nvrtcs).pop().ok_or(&**why)?);
                }
                (_, failure) => {
                    print!("{}", ending.stdout);
                    self.nvrtc.iter().for_each(|file| println!("NVRTC is {}.", file.display()));
                    failure.iter().for_each(|why| println!("A first small kernel failed: {why}"));
                    return Ok(());
                }
            }
        }
    }

    /// The child process of [`Self::prepare`].
    pub fn probe(&self, needs_gpu: bool) -> ExitCode {
        let outcome = match needs_gpu.then(|| self.gpu()) {
            None => machine_code("", 90).map(drop),
            Some(Ok(gpu)) => {
                println!("On {}.", gpu.name());
                gpu.zeros::<f32>([2, 2]).and_then(|x| x.t().to_tensor()).map(drop)
            }
            Some(Err(error)) => return crate::fail(&error.to_string(), NO_GPU),
        };
        outcome.map_or_else(
            |error| {
                let message = error.to_string().replace('\n', " ");
                crate::fail(&message, if message.contains("NVRTC") { NO_NVRTC } else { 1 })
            },
            |()| ExitCode::SUCCESS,
        )
    }
}

/// The NVRTCs that pip has installed, as PyTorch's dependencies or alone, with the newest last. There are none if the
/// user has named one.
fn pythons_nvrtcs() -> Vec<PathBuf> {
    const FIND: &str = "\
import glob, nvidia
for folder in nvidia.__path__:
    print(*glob.glob(glob.escape(folder) + '/*/lib/libnvrtc.so.*'), sep='\\n')";
    if std::env::var_os("MOROK_NVRTC").is_some_and(|named| !named.is_empty()) {
        return Vec::new();
    }
    let found = child::run(python().args(["-c", FIND]), PROBE_LIMIT).map(|ending| ending.stdout);
    let mut files: Vec<_> =
        found.unwrap_or_default().lines().map(PathBuf::from).filter(|file| file.is_file()).collect();
    files.sort_by(|a, b| a.file_name().cmp(&b.file_name()));
    files
}
