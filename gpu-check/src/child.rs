//! Runs one piece of the check in a process of its own, so that its crash, hang or failed GPU costs no other result.

use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::Result;

/// The most processes that share the GPU.
const MOST_AT_ONCE: usize = 16;

/// How a process ended, and what it had printed.
pub struct Ending {
    /// `None` if it reached its limit.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
    pub time: Duration,
}

impl Ending {
    /// What went wrong, if anything did.
    pub fn failure(&self) -> Option<String> {
        match self.status {
            None => Some(format!("stopped after {:.0} s", self.time.as_secs_f64())),
            Some(status) if status.success() => None,
            Some(status) if status.code().is_none() => Some(format!("crashed with {status}")),
            Some(status) => {
                let error = self.stderr.lines().rev().find_map(|line| line.strip_prefix("error: "));
                Some(error.map_or_else(|| status.to_string(), str::to_owned))
            }
        }
    }
}

/// Does some work for each item, as many at once as can have this many cores each. The results keep their order.
pub fn each<T: Sync, R: Send>(items: &[T], cores: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let waiting = Mutex::new(items.iter().enumerate());
    let worker = || {
        Vec::from_iter(std::iter::from_fn(|| waiting.lock().ok()?.next()).map(|(at, item)| (at, work(item))))
    };
    let count =
        std::thread::available_parallelism().map_or(1, |all| (all.get() / cores).clamp(1, MOST_AT_ONCE));
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..count).map(|_| scope.spawn(worker)).collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().expect("a worker only waits and prints"))
            .collect()
    });
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

/// Waits for the command, and at the limit kills it with all that it has started.
pub fn run(command: &mut Command, limit: Duration) -> Result<Ending> {
    // Unlike pipes, files are never full, and do not wait for a process that cannot be killed.
    let (mut stdout, mut stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).process_group(0);
    // Ctrl-C does not reach another group.
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call, which is safe after a fork.
    unsafe {
        command.pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?));
    }
    let (start, mut child) = (Instant::now(), command.spawn()?);
    let group = Pid::from_child(&child);
    let mut wait = |until: Duration| loop {
        match child.try_wait() {
            Ok(None) if start.elapsed() < until => std::thread::sleep(Duration::from_millis(5)),
            ended => return ended,
        }
    };
    let (status, time) = (wait(limit)?, start.elapsed());
    if status.is_none() {
        kill_process_group(group, Signal::KILL)?;
        // A process that is stuck in the driver is left behind.
        wait(time + Duration::from_millis(500))?;
    }
    let text = |file: &mut std::fs::File| {
        let mut bytes = Vec::new();
        file.rewind()
            .and_then(|()| file.read_to_end(&mut bytes))
            .map(|_| String::from_utf8_lossy(&bytes).into_owned())
    };
    Ok(Ending { status, stdout: text(&mut stdout)?, stderr: text(&mut stderr)?, time })
}
