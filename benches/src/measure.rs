//! Checking and timing. `peers.py` does both in the same way.

use peers::{Candidate, Input, Outputs};
use std::time::{Duration, Instant};

/// A workload's arguments and what plain loops make of them.
pub struct Case {
    pub name: String,
    pub inputs: Vec<Input>,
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

pub fn check(got: &[Vec<f64>], expected: &[Vec<f64>], tolerance: f64) -> Result<(), String> {
    if !got.iter().map(Vec::len).eq(expected.iter().map(Vec::len)) {
        return Err("gives results of the wrong size".to_owned());
    }
    for (got, expected) in got.iter().zip(expected) {
        let allowed = tolerance * expected.iter().fold(0.0, |max, x| x.abs().max(max));
        let close = |at: &usize| (got[*at] - expected[*at]).abs() <= allowed;
        if let Some(at) = (0..got.len()).find(|at| !close(at)) {
            return Err(format!(
                "gives {} at element {at}, where plain loops give {}",
                got[at], expected[at]
            ));
        }
    }
    Ok(())
}

/// The best mean of the seconds that `call` takes, over at least three batches of about 20 ms.
pub fn best_mean(budget: Duration, mut call: impl FnMut()) -> f64 {
    let mut mean = |calls: u32| {
        let start = Instant::now();
        (0..calls).for_each(|_| call());
        start.elapsed().as_secs_f64() / f64::from(calls)
    };
    mean(1);
    let batch = ((0.02 / mean(1)) as u32).clamp(1, 2000);
    let start = Instant::now();
    let rounds = (0..).take_while(|&round| round < 3 || start.elapsed() < budget);
    rounds.map(|_| mean(batch)).fold(f64::INFINITY, f64::min)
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
}
