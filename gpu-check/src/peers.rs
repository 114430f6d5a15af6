//! Has `benches/python/serve.py` check and time PyTorch and JAX, in one child process.
//!
//! `benches/src/remote.rs` describes the requests and the replies.

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::Result;
use crate::bench::{BUDGET, Input, Values};
use crate::workloads::Workload;

pub fn python() -> Command {
    Command::new(std::env::var_os("PYTHON").unwrap_or_else(|| "python3".into()))
}

pub struct Peers {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Peers {
    /// Returns once the libraries have loaded.
    pub fn start(scripts: &Path, on_cpu: bool) -> Result<Self> {
        const ADVICE: &str = "set PYTHON to an interpreter that has them, or pass `--no-python`";
        let mut python = python();
        python.arg(scripts.join("serve.py")).arg(if on_cpu { "cpu" } else { "cuda" });
        python.args(["torch", "torch.compile", "jax"]);
        let child = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.map_err(|error| format!("cannot start the peers ({error}); {ADVICE}"))?;
        let replies = BufReader::new(child.stdout.take().ok_or("no pipe")?);
        let mut peers = Self { child, replies };
        peers.reply().map_err(|_| format!("the peers did not load; {ADVICE}"))?;
        Ok(peers)
    }

    /// Each peer's name, and the seconds that it takes or why it has no time.
    pub fn time(
        &mut self,
        row: &Workload,
        inputs: &[Input],
        expected: &Values,
        tolerance: f64,
    ) -> Result<Vec<(String, String)>> {
        let mut pipe = BufWriter::with_capacity(1 << 20, self.child.stdin.as_mut().ok_or("no pipe")?);
        let (Workload { name, elem, .. }, seconds) = (row, BUDGET.as_secs_f64());
        let types = vec![*elem; inputs.len()].join(",");
        writeln!(pipe, "{name} {types} {tolerance} {seconds} {}", expected.len())?;
        for Input { shape, values } in inputs {
            shape.iter().try_for_each(|size| write!(pipe, "{size} "))?;
            writeln!(pipe)?;
            values.iter().try_for_each(|value| pipe.write_all(&value.to_ne_bytes()))?;
        }
        for values in expected {
            writeln!(pipe, "{}", values.len())?;
            values.iter().try_for_each(|value| pipe.write_all(&value.to_ne_bytes()))?;
        }
        pipe.into_inner().map_err(|error| error.into_error())?;
        self.reply()
    }

    fn reply(&mut self) -> Result<Vec<(String, String)>> {
        let (mut lines, mut reply) = ((&mut self.replies).lines(), Vec::new());
        while let Some((peer, outcome)) =
            lines.next().ok_or("the peers' process has ended")??.split_once('\t')
        {
            reply.push((peer.to_owned(), outcome.to_owned()));
        }
        Ok(reply)
    }
}

impl Drop for Peers {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.child.wait();
    }
}
