//! Runs candidates: once to check them, and then against the clock.

use std::time::{Duration, Instant};

use super::Result;
use super::call::{Call, Memory};
use super::code::Code;

/// The least time that is measured at once.
const BATCH: Duration = Duration::from_millis(5);
/// The batches that each side of a comparison gets.
const ROUNDS: usize = 7;
/// The time after which two batches each will do.
const PATIENCE: Duration = Duration::from_secs(1);

/// The memory that every candidate runs on.
pub struct Bench<'a> {
    call: &'a Call,
    memory: Memory,
    /// What the written buffers hold before a call, and must hold after it.
    before: Memory,
    after: Memory,
}

impl<'a> Bench<'a> {
    /// Takes the results of this code to be the right ones.
    pub fn new(call: &'a Call, reference: &Code) -> Result<Self> {
        let mut memory = call.memory()?;
        let before = call.written(&memory)?;
        reference.prepare(call)?;
        reference.run(call, &mut memory, 1)?;
        Ok(Self { call, after: call.written(&memory)?, memory, before })
    }

    /// Goes on with the call of another function, which has the same buffers.
    pub fn switch_to(&mut self, call: &'a Call) -> Result<()> {
        self.call.is_like(call).then(|| self.call = call).ok_or("the functions have different buffers".into())
    }

    /// The seconds that a call takes, roughly: the best of a few batches, or of one that is long.
    pub fn seconds(&mut self, code: &Code) -> Result<f64> {
        let once = self.time(code, 1)?;
        if once > 10 * BATCH {
            return Ok(once.as_secs_f64());
        }
        let calls = (BATCH.div_duration_f64(once) as u32).max(1);
        let best =
            (0..3).try_fold(Duration::MAX, |best, _| self.time(code, calls).map(|time| time.min(best)))?;
        Ok(best.as_secs_f64() / f64::from(calls))
    }

    pub fn check(&mut self, code: &Code) -> Result<()> {
        self.call.restore(&mut self.memory, &self.before, true);
        code.prepare(self.call)?;
        code.run(self.call, &mut self.memory, 1)?;
        self.call.compare(&self.memory, &self.after)
    }

    /// The seconds that a call of each takes. They run in turns, so that both meet the same disturbances, and the
    /// best batch counts. It stops early if the second is hopeless, or the calls are long.
    pub fn race(&mut self, codes: [&Code; 2]) -> Result<[f64; 2]> {
        let (calls, start) = (self.batch(codes[0])?, Instant::now());
        let mut best = [Duration::MAX; 2];
        for round in 0..ROUNDS {
            for side in [round % 2, 1 - round % 2] {
                best[side] = best[side].min(self.time(codes[side], calls)?);
            }
            if round >= 1 && (best[1] > best[0].mul_f64(1.25) || start.elapsed() > PATIENCE) {
                break;
            }
        }
        Ok(best.map(|batch| batch.as_secs_f64() / f64::from(calls)))
    }

    /// The number of calls that fill a batch, with what it takes to restore their arguments.
    fn batch(&mut self, code: &Code) -> Result<u32> {
        let mut calls = 1;
        loop {
            let start = Instant::now();
            self.time(code, calls)?;
            if start.elapsed() >= BATCH {
                return Ok(calls);
            }
            calls *= 2;
        }
    }

    /// A function that updates its arguments starts from the same ones at every call, since others might overflow,
    /// or make it fail or finish early.
    fn time(&mut self, code: &Code, calls: u32) -> Result<Duration> {
        let at_once = if self.call.updates() { 1 } else { calls };
        (0..calls / at_once).try_fold(Duration::ZERO, |total, _| {
            self.call.restore(&mut self.memory, &self.before, false);
            let start = Instant::now();
            code.run(self.call, &mut self.memory, at_once)?;
            Ok(total + start.elapsed())
        })
    }
}
