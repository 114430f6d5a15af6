//! Measurements beside the main table.

pub mod fusion;
mod plot;
pub mod sweep;

use std::time::Duration;

use harness::measure::best_mean;

/// The best seconds of each of some calls. They take turns, so that a slow spell of the machine meets them all.
fn best_in_turns<const N: usize>(budget: Duration, mut call: impl FnMut(usize)) -> [f64; N] {
    const TURNS: u32 = 4;
    let mut best = [f64::INFINITY; N];
    for which in (0..TURNS).flat_map(|_| 0..N) {
        best[which] = best[which].min(best_mean(budget / TURNS, || call(which)));
    }
    best
}
