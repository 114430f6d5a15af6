//! Peers run in child processes, so that their allocator settings and thread pools cannot touch ours.
//!
//! A request is a line `NAME TYPES TOLERANCE SECONDS RESULTS`, an array for each of the inputs' types, which
//! commas divide, and one for each expected result. An array is a line of sizes followed by its native bytes:
//! `f32` for an input, `f64` for a result. The reply has a line `PEER<tab>OUTCOME` for each peer, then an empty
//! line. An outcome is seconds, or why there are none.
//!
//! A request that has only `NAME TYPES` and the inputs asks Python for the results of its reference. The reply has
//! those arrays, then an empty line.

use crate::Result;
use crate::measure::Case;
use peers::{Input, Outputs};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

/// How one peer did.
pub struct Timing {
    /// Its name.
    pub peer: String,
    /// The time of a call, or why there is none.
    pub seconds: Result<f64, String>,
}

/// Keeps the least time of each peer, unless it has failed in any turn.
pub fn keep_best(best: &mut Vec<Timing>, timings: impl Iterator<Item = Timing>) {
    for timing in timings {
        match best.iter_mut().find(|known| known.peer == timing.peer) {
            Some(known) => {
                known.seconds = known.seconds.clone().and_then(|least| Ok(least.min(timing.seconds?)))
            }
            None => best.push(timing),
        }
    }
}

/// The peer with the least time, and that time.
pub fn fastest(timings: &[Timing]) -> Option<(&str, f64)> {
    timed(timings).min_by(|a, b| a.1.total_cmp(&b.1))
}

/// The peers that have a time, each with it.
pub fn timed(timings: &[Timing]) -> impl Iterator<Item = (&str, f64)> {
    timings.iter().filter_map(|timing| Some((&*timing.peer, *timing.seconds.as_ref().ok()?)))
}

/// The interpreter that `PYTHON` names, or else `python3`.
pub fn python() -> Command {
    Command::new(std::env::var_os("PYTHON").unwrap_or_else(|| "python3".into()))
}

/// The peers of one language.
pub struct Peers {
    label: &'static str,
    /// The process, or why there is none.
    child: Result<Child, String>,
}

impl Peers {
    /// Starts their process, and returns once it has loaded. If that fails, each request says so.
    pub fn start(label: &'static str, command: &mut Command) -> Self {
        let program = command.get_program().display().to_string();
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        // An empty line says that it has loaded, and so no longer takes processor time from our measurements.
        if let Some(output) = child.as_mut().ok().and_then(|child| child.stdout.as_mut()) {
            let _ = BufReader::new(output).skip_until(b'\n');
        }
        Self { label, child: child.map_err(|error| format!("cannot run {program}: {error}")) }
    }

    /// Peers that answer each request with why they are not there.
    pub fn absent(label: &'static str, why: String) -> Self {
        Self { label, child: Err(why) }
    }

    /// Has each peer check and time a workload.
    pub fn try_time(&mut self, case: &Case, budget: Duration) -> Result<Vec<Timing>, String> {
        self.ask(|child| timings(child, case, budget))
    }

    /// The same, but the lack of a process counts as one missing peer.
    pub fn time(&mut self, case: &Case, budget: Duration) -> Vec<Timing> {
        let reply = self.try_time(case, budget);
        reply.unwrap_or_else(|why| vec![Timing { peer: self.label.to_owned(), seconds: Err(why) }])
    }

    /// What a workload's reference in NumPy makes of its inputs, or why it cannot be had.
    pub fn reference(&mut self, name: &str, inputs: &[Input]) -> Result<Outputs, String> {
        self.ask(|child| reference(child, name, inputs))
    }

    fn ask<T>(&mut self, exchange: impl FnOnce(&mut Child) -> Result<T>) -> Result<T, String> {
        exchange(self.child.as_mut().map_err(|why| why.clone())?)
            .map_err(|_| "the process ended early; see its message above".to_owned())
    }
}

impl Drop for Peers {
    fn drop(&mut self) {
        // Waiting closes the child's input, which ends it. If it failed, `time` has said so.
        let _ = self.child.as_mut().map(Child::wait);
    }
}

fn pipes(child: &mut Child) -> Result<(impl Write, impl BufRead)> {
    let (input, output) = child.stdin.as_mut().zip(child.stdout.as_mut()).ok_or("no pipes")?;
    Ok((BufWriter::with_capacity(1 << 16, input), BufReader::new(output)))
}

fn timings(child: &mut Child, case: &Case, budget: Duration) -> Result<Vec<Timing>> {
    let ((mut requests, replies), Case { name, inputs, expected, tolerance }) = (pipes(child)?, case);
    send(&mut requests, name, inputs, &format!(" {tolerance} {} {}", budget.as_secs_f64(), expected.len()))?;
    for result in expected {
        writeln!(requests, "{}", result.len())?;
        result.iter().try_for_each(|x| requests.write_all(&x.to_ne_bytes()))?;
    }
    requests.flush()?;
    let (mut lines, mut timings) = (replies.lines(), vec![]);
    while let Some((peer, outcome)) = lines.next().ok_or("no reply")??.split_once('\t') {
        timings
            .push(Timing { peer: peer.to_owned(), seconds: outcome.parse().map_err(|_| outcome.to_owned()) });
    }
    Ok(timings)
}

fn reference(child: &mut Child, name: &str, inputs: &[Input]) -> Result<Outputs> {
    let ((mut requests, mut replies), mut results) = (pipes(child)?, vec![]);
    send(&mut requests, name, inputs, "")?;
    while replies.fill_buf()? != b"\n" {
        results.push(array(&mut replies, f64::from_ne_bytes)?.1);
    }
    Ok(results)
}

/// Sends a request as far as the end of its inputs. `rest` ends its first line.
fn send(pipe: &mut impl Write, name: &str, inputs: &[Input], rest: &str) -> io::Result<()> {
    let types: Vec<_> = inputs.iter().map(|input| &*input.element).collect();
    writeln!(pipe, "{name} {}{rest}", types.join(","))?;
    for input in inputs {
        writeln!(pipe, "{}", input.shape.iter().map(usize::to_string).collect::<Vec<_>>().join(" "))?;
        input.values.iter().try_for_each(|x| pipe.write_all(&x.to_ne_bytes()))?;
    }
    pipe.flush()
}

/// The next request, or `None` at the end of the input.
pub fn receive(pipe: &mut impl BufRead) -> Result<Option<(Case, Duration)>> {
    let Some(line) = pipe.lines().next().transpose()? else { return Ok(None) };
    let [name, types, tolerance, seconds, results] = line.split(' ').collect::<Vec<_>>()[..] else {
        return Err(format!("not a request: {line}").into());
    };
    let input = |element: &str| {
        array(pipe, f32::from_ne_bytes).map(|(shape, values)| Input {
            element: element.into(),
            shape,
            values,
        })
    };
    let inputs = types.split(',').map(input).collect::<Result<_>>()?;
    let result = |_| array(pipe, f64::from_ne_bytes).map(|(_, values)| values);
    let expected = (0..results.parse::<usize>()?).map(result).collect::<Result<_>>()?;
    let case = Case { name: name.to_owned(), inputs, expected, tolerance: tolerance.parse()? };
    Ok(Some((case, Duration::try_from_secs_f64(seconds.parse()?)?)))
}

fn array<T, const N: usize>(
    pipe: &mut impl BufRead,
    decode: fn([u8; N]) -> T,
) -> Result<(Vec<usize>, Vec<T>)> {
    let sizes = pipe.lines().next().ok_or("no array")??;
    let shape = sizes.split_whitespace().map(str::parse).collect::<Result<Vec<usize>, _>>()?;
    let mut bytes = vec![[0; N]; shape.iter().product()];
    pipe.read_exact(bytes.as_flattened_mut())?;
    Ok((shape, bytes.into_iter().map(decode).collect()))
}

/// Prints one line of a reply.
pub fn reply(peer: &str, seconds: Result<f64, String>) {
    println!("{peer}\t{}", seconds.map_or_else(|why| why, |seconds| seconds.to_string()));
}
