//! The JIT, through the runtime, with guard zones round every buffer.

use morok::__private::{Callable, Operand};
use morok::{Error, Input, Output, View, ViewMut};
use morok_core::graph::Function;

use super::{buffers, same_bits};
use crate::case::Ending;
use crate::{Case, Counts, Failure, Placed, Random, Setup};

pub fn run(case: &Case, setup: &Setup, function: Function, counts: &mut Counts) -> Result<(), Failure> {
    let [callable, cranelift] = [true, false].map(|wants_emitter| {
        Callable::with_options(function.clone(), setup.known_run.is_none(), wants_emitter)
    });
    let random = Random::new(!setup.seed);
    let past = setup.known_run.is_some().then(|| history(case, setup, function, &random)).transpose()?;
    for run in case.served(setup) {
        let (ending, operands) = call(case, setup, run, &callable, false)?;
        let (other, theirs) = call(case, setup, run, &cranelift, false)?;
        same_bits((&ending, &operands), (&other, &theirs), "with the emitter off")
            .map_err(|failure| failure.in_run(run))?;
        counts.add("JIT: calls repeated with the emitter off", 1);
        if let Some(past) = &past {
            let (threads, prepares) = (1 + random.below(64), random.chance(50));
            let (later, theirs) = in_pool(threads, || call(case, setup, run, past, prepares))?;
            same_bits(
                (&ending, &operands),
                (&later, &theirs),
                &format!("after other calls, in a pool of {threads}"),
            )
            .map_err(|failure| failure.in_run(run))?;
            counts.add("JIT: calls repeated after others, in another pool", 1);
        }
        case.judge((setup, run), ending, operands, counts)?;
    }
    Ok(())
}

fn in_pool<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can start").install(work)
}

/// The same function, after some calls with any of the case's sizes and with other strides.
fn history(case: &Case, setup: &Setup, function: Function, random: &Random) -> Result<Callable, Failure> {
    let (callable, mut other) = (Callable::new(function), setup.clone());
    other.known_run = None;
    let runs = case.served(&other);
    for _ in 0..random.below(4).min(3 * runs.len()) {
        (other.is_strided, other.seed) = (random.chance(20), random.bits());
        let _ = call(case, &other, random.pick(&runs), &callable, random.chance(20))?;
    }
    Ok(callable)
}

/// How a run ends and what it leaves in its operands, perhaps with the code that preparing it gives.
fn call(
    case: &Case,
    setup: &Setup,
    run: usize,
    callable: &Callable,
    prepares: bool,
) -> Result<(Ending, Vec<Placed>), Failure> {
    // More than the widest vector, and often no multiple of it.
    let mut operands = case.operands(setup, run, 64 + setup.seed as usize % 3, 1);
    let mut views: Vec<Bytes> = buffers(case, &mut operands).into_iter().map(Bytes::new).collect();
    let mut described: Vec<Operand> = views.iter_mut().map(Bytes::operand).collect();
    let (mut vars, inputs) = (case.expected(run).vars.clone(), described.len() - case.function.outputs.len());
    let prepared = if prepares { callable.prepare(&described[..inputs], &mut vars) } else { Ok(()) };
    // SAFETY: each operand points to exclusive elements of its type, and the evaluator has made the variables.
    match prepared.and_then(|()| unsafe { callable.call(&mut described, &mut vars) }) {
        Ok(()) => Ok((Ok(()), operands)),
        Err(Error::Fault { message, .. }) => Ok((Err(message), operands)),
        Err(error) => Err(Failure::new("compile error", error)),
    }
}

/// An operand has no element type, so a view of bytes gives it its first element, shape and strides.
enum Bytes<'a> {
    Read(View<'a, u8>),
    Written(ViewMut<'a, u8>),
}

impl<'a> Bytes<'a> {
    fn new((buffer, is_written): (&'a mut Placed, bool)) -> Self {
        let (origin, shape, strides) =
            (buffer.origin * buffer.elem.bytes(), buffer.shape.clone(), buffer.strides.clone());
        let view = match is_written {
            true => ViewMut::strided(buffer.bytes(), origin, shape, strides).map(Self::Written),
            false => View::strided(buffer.bytes(), origin, shape, strides).map(Self::Read),
        };
        view.expect("bytes are no further apart than elements")
    }

    fn operand(&mut self) -> Operand<'_> {
        match self {
            Self::Read(view) => Input::operand(&*view),
            Self::Written(view) => Output::operand_mut(view),
        }
    }
}
