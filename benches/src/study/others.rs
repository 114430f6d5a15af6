//! Times ten more kernels beside PyTorch. Its results are compared with Morok's, so each checks the other.

use crate::report::{table, time};
use crate::{Options, Result, servers};
use harness::measure::{Case, F32, best_mean, geometric_mean};
use harness::values::{Results, random_inputs, tensor};
use std::hint::black_box;
use studies::others::KERNELS;

pub fn run(options: &Options) -> Result<()> {
    let (mut python, mut rows, mut ratios) = (servers::python(), Vec::new(), Vec::new());
    for kernel in KERNELS.iter().filter(|kernel| options.selects(kernel.name)) {
        let inputs = random_inputs(kernel.name, "f32", kernel.shapes);
        let tensors = inputs.iter().map(tensor).collect::<Result<Vec<_>, _>>()?;
        let expected = (kernel.call)(&tensors)?.outputs();
        let ours = best_mean(options.budget, || _ = black_box((kernel.call)(&tensors)));
        let timings =
            python.time(&Case { name: kernel.name.into(), inputs, expected, tolerance: F32 }, options.budget);
        let of = |peer: &str| {
            let timing =
                timings.iter().find(|timing| timing.peer == peer).or(timings.first()).ok_or("no reply")?;
            timing.seconds.clone().map_err(|why| format!("{}: {}: {why}", kernel.name, timing.peer))
        };
        let (eager, compiled) = (of("torch")?, of("torch.compile")?);
        ratios.push(compiled / ours);
        rows.push(vec![
            kernel.name.into(),
            time(eager),
            time(compiled),
            time(ours),
            format!("{:.2}", compiled / ours),
        ]);
    }
    print!("{}", table(["Kernel", "torch", "torch.compile", "Morok", "torch.compile ÷ Morok"], rows));
    let least = ratios.iter().copied().fold(f64::INFINITY, f64::min);
    println!("\nGeometric mean {:.2} (target 1), least {least:.2} (target 0.7).", geometric_mean(&ratios));
    Ok(())
}
