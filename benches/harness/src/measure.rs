//! Checking and timing. `python/serve.py` does both in the same way.

use crate::values::Results;
use peers::{Candidate, Input, Outputs};
use std::convert::Infallible;
use std::time::{Duration, Instant};

/// The error allowed in a result that is computed in `f32`, as a share of its largest element.
pub const F32: f64 = 1e-4;

/// The same for `f64`.
pub const F64: f64 = 1e-9;

/// The same for a workload on this element type.
pub fn tolerance(element: &str) -> f64 {
    match element {
        "bf16" => 1e-2,
        "f64" => F64,
        _ => F32,
    }
}

/// A workload's arguments and the right results.
pub struct Case {
    /// What the peers know it by.
    pub name: String,
    /// The arguments.
    pub inputs: Vec<Input>,
    /// The results.
    pub expected: Outputs,
    /// The error allowed in any element, as a share of the largest element of its result.
    pub tolerance: f64,
}

impl Case {
    /// The seconds that a call takes, if its results are right.
    pub fn time(&self, candidate: &mut dyn Candidate, budget: Duration) -> Result<f64, String> {
        check(&candidate.outputs(), &self.expected, self.tolerance)?;
        Ok(best_mean(budget, || candidate.run()))
    }
}

/// Fails if an element is further from the expected one than this share of the largest of its result.
pub fn check(got: &[Vec<f64>], expected: &[Vec<f64>], tolerance: f64) -> Result<(), String> {
    if !got.iter().map(Vec::len).eq(expected.iter().map(Vec::len)) {
        return Err("gives results of the wrong size".to_owned());
    }
    for (got, expected) in got.iter().zip(expected) {
        let allowed = tolerance * expected.iter().fold(0.0, |max, x| x.abs().max(max));
        let close = |at: &usize| {
            (got[*at] - expected[*at]).abs() <= allowed || (got[*at].is_nan() && expected[*at].is_nan())
        };
        if let Some(at) = (0..got.len()).find(|at| !close(at)) {
            return Err(format!(
                "gives {} at element {at}, where the reference has {}",
                got[at], expected[at]
            ));
        }
    }
    Ok(())
}

/// A candidate whose calls change `state`, which is its result. `reset` comes before the call that is checked.
pub fn in_place<'a, S: Results + 'a>(
    state: S,
    reset: impl Fn(&mut S) + 'a,
    call: impl FnMut(&mut S) + 'a,
) -> Box<dyn Candidate + 'a> {
    struct InPlace<S, R, C>(S, R, C);

    impl<S: Results, R: Fn(&mut S), C: FnMut(&mut S)> Candidate for InPlace<S, R, C> {
        fn run(&mut self) {
            self.2(std::hint::black_box(&mut self.0));
        }

        fn outputs(&mut self) -> Outputs {
            self.1(&mut self.0);
            self.run();
            self.0.outputs()
        }
    }

    Box::new(InPlace(state, reset, call))
}

/// The best mean of the seconds that `call` takes, over at least three batches of about 20 ms.
pub fn best_mean(budget: Duration, mut call: impl FnMut()) -> f64 {
    let Ok(seconds) = best_batch_mean(budget, |calls| {
        (0..calls).for_each(|_| call());
        Ok::<_, Infallible>(())
    });
    seconds
}

/// The same, where `batch` makes a number of calls and waits for them.
pub fn best_batch_mean<E>(budget: Duration, mut batch: impl FnMut(u32) -> Result<(), E>) -> Result<f64, E> {
    let mut mean = |calls: u32| {
        let start = Instant::now();
        batch(calls).map(|()| start.elapsed().as_secs_f64() / f64::from(calls))
    };
    mean(1)?;
    let calls = ((0.02 / mean(1)?) as u32).clamp(1, 2000);
    let start = Instant::now();
    let mut rounds = (0..).take_while(|&round| round < 3 || start.elapsed() < budget);
    rounds.try_fold(f64::INFINITY, |best, _| Ok(best.min(mean(calls)?)))
}

/// The mean in which a ratio and its inverse cancel.
pub fn geometric_mean(ratios: &[f64]) -> f64 {
    ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64)
}

#[cfg(test)]
mod tests {
    use super::check;

    #[test]
    fn the_check_refuses_what_is_wrong() {
        let expected = [vec![100.0, 0.0]];
        assert_eq!(check(&[vec![100.0, 0.05]], &expected, 1e-3), Ok(()));
        for got in [vec![100.0, 0.2], vec![100.0, f64::NAN], vec![100.0]] {
            assert!(check(&[got], &expected, 1e-3).is_err());
        }
        assert!(check(&[], &expected, 1e-3).is_err());
    }

    #[test]
    fn only_nan_matches_nan() {
        let expected = [vec![f64::NAN, 1.0]];
        assert_eq!(check(&expected, &expected, 0.0), Ok(()));
        for got in [vec![0.0, 1.0], vec![f64::NAN, 2.0]] {
            assert!(check(&[got], &expected, 1e-3).is_err());
        }
    }
}
