//! Looks for sizes that are much slower, element for element, than their neighbours.

use crate::report::{table, time};
use crate::{Options, Result};
use morok::Tensor;
use std::hint::black_box;
use std::time::{Duration, Instant};
use studies::sweep::{Call, KERNELS, Swept};

/// A step above this is measured again, in case the machine was busy.
const SUSPECT: f64 = 1.5;

/// Runs of neighbouring sizes.
fn runs() -> Vec<Vec<usize>> {
    let powers = (9..=12).map(|power| vec![(1 << power) - 1, 1 << power, (1 << power) + 1]);
    std::iter::once((1..=300).collect()).chain(powers).collect()
}

pub fn run(options: &Options) -> Result<()> {
    let mut rows = Vec::new();
    for kernel in KERNELS.iter().filter(|kernel| options.selects(kernel.name)) {
        for (backend, call) in ["`aot`", "JIT"].into_iter().zip(kernel.calls) {
            let mut sweep = Sweep { kernel, call, budget: options.budget / 500, fixed: 0.0 };
            let (step, [from, to]) = sweep.steepest()?;
            let sizes = format!("{} ({}) to {} ({})", from.0, time(from.1), to.0, time(to.1));
            rows.push(vec![
                kernel.name.into(),
                backend.into(),
                time(sweep.fixed),
                format!("{step:.2}"),
                sizes,
            ]);
        }
    }
    print!("{}", table(["Kernel", "Code", "Fixed cost", "Steepest step", "From side"], rows));
    Ok(())
}

/// A side, and the seconds that it takes.
type Point = (usize, f64);

struct Sweep<'a> {
    kernel: &'a Swept,
    call: Call,
    budget: Duration,
    /// The seconds for a single element.
    fixed: f64,
}

impl Sweep<'_> {
    fn steepest(&mut self) -> Result<(f64, [Point; 2])> {
        // Until its sizes have varied, the JIT folds in the first of each class. These vary them.
        (301..320).try_for_each(|side| self.seconds(side).map(drop))?;
        self.fixed = self.seconds(1)?;
        let mut steepest = (0.0, [(0, 0.0); 2]);
        for run in runs() {
            let mut last = (run[0], self.seconds(run[0])?);
            for &side in &run[1..] {
                let mut pair = [last, (side, self.seconds(side)?)];
                for _ in 0..3 {
                    if self.step(pair) > SUSPECT {
                        for (side, seconds) in &mut pair {
                            *seconds = seconds.min(self.seconds(*side)?);
                        }
                    }
                }
                if self.step(pair) > steepest.0 {
                    steepest = (self.step(pair), pair);
                }
                last = pair[1];
            }
        }
        Ok(steepest)
    }

    /// How many times longer one of two sizes takes than the fixed cost and the other's time for each element imply.
    fn step(&self, [a, b]: [Point; 2]) -> f64 {
        let work = |point: Point| (point.0 as f64).powi(self.kernel.power);
        let excess = |slow: Point, other: Point| {
            slow.1 / (self.fixed + (other.1 - self.fixed).max(0.0) * work(slow) / work(other))
        };
        excess(a, b).max(excess(b, a))
    }

    fn seconds(&self, side: usize) -> Result<f64> {
        let x = Tensor::try_full([side, side], 1.0f32)?;
        let (got, wanted) = ((self.call)(&x)?, (self.kernel.first)(side as f32));
        if got != wanted {
            return Err(format!("{} gives {got} at side {side}, not {wanted}", self.kernel.name).into());
        }
        let (calls, start, mut best) = (1 + 10_000 / (100 + side * side), Instant::now(), f64::INFINITY);
        for _ in (0..).take_while(|&round| round < 2 || start.elapsed() < self.budget) {
            let batch = Instant::now();
            (0..calls).for_each(|_| _ = black_box((self.call)(&x)));
            best = best.min(batch.elapsed().as_secs_f64() / calls as f64);
        }
        Ok(best)
    }
}
