//! Measures the error of each elementary function through real kernels. `docs/accuracy.md` has the method
//! and the results.

mod functions;
mod measure;
#[path = "../support/rerun.rs"]
mod rerun;
mod sweep;
mod wide;

use functions::{Function, Promise};
use measure::{Float, Worst, sampled};
use rerun::rerun;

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

#[test]
fn rerun_without_fma() {
    rerun("::quick", &[("MOROK_ISA", "sse2")]);
}

/// With the JIT, the other tests measure its code.
#[cfg(feature = "jit")]
#[test]
fn rerun_compiled_with_and_without_fma() {
    #[cfg(feature = "jit")]
    rerun("::quick", &[("MOROK_BACKEND", "jit")]);
    rerun("::quick", &[("MOROK_BACKEND", "rust"), ("MOROK_ISA", "sse2")]);
}
