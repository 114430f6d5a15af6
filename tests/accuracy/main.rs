//! Measures the error of each elementary function through real kernels. `docs/accuracy.md` has the method
//! and the results.

mod functions;
mod measure;
mod sweep;
mod wide;

use std::process::Command;

use functions::{Function, Promise};
use measure::{Float, Worst, sampled};

/// Prints the worst error, and fails if it breaks the promise.
fn report<T: Float>(function: &Function, worst: Worst) {
    let Worst { error, arguments } = worst;
    let (bound, size) = match function.promise {
        Promise::Ulp => (4.0, format!("{error:.3} ULP")),
        Promise::Activation => (T::ACTIVATION_BOUND, format!("{error:.2e}")),
    };
    let place = &arguments[..if function.is_binary { 2 } else { 1 }];
    let line = format!("{} in {}: {size} at {place:?}", function.name, T::NAME);
    println!("{line}");
    assert!(error <= bound, "{line}");
}

fn quick(function: &Function) {
    report::<f32>(function, sampled::<f32>(function, 40_000));
    report::<f64>(function, sampled::<f64>(function, 4_000));
}

fn thorough(function: &Function) {
    let single = if function.is_binary {
        sampled::<f32>(function, 50_000_000)
    } else {
        sweep::every_f32(function, sampled::<f32>(function, 1_000_000))
    };
    report::<f32>(function, single);
    report::<f64>(function, sampled::<f64>(function, 2_000_000));
}

/// A process keeps to one instruction set, so the code without FMA needs a process of its own.
#[test]
fn without_fma() {
    if !cfg!(target_arch = "x86_64") {
        return println!("skipped: SSE2 needs an x86-64 processor");
    }
    let tests = std::env::current_exe().expect("the test has a path");
    let output = Command::new(tests).arg("::quick").env("MOROK_ISA", "sse2").output().expect("the test runs");
    let log = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && log.contains("::exp::quick ... ok"), "{log}");
}
