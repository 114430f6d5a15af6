//! A system that refuses executable memory. Linux does so for a process that asks, for the rest of its life.

#![cfg(target_os = "linux")]

use std::ffi::{c_int, c_ulong};

use morok::jit::stats;
use morok::{Backend, Error, Target, kernel};

use crate::rerun::rerun;
use crate::{Outcome, turn};

kernel!(
    fn double<N>(x: &mut Tensor<i32, N>) {
        *x *= 2;
    }
);

/// Set in the child processes, to when the refusal starts.
const WHEN: &str = "MOROK_TEST_REFUSE";

fn refuse_executable_memory() -> bool {
    const PR_SET_MDWE: c_int = 65;
    const PR_MDWE_REFUSE_EXEC_GAIN: c_ulong = 1;
    unsafe extern "C" {
        fn prctl(option: c_int, ...) -> c_int;
    }
    // SAFETY: the option takes these four integers, and only restricts this process.
    unsafe { prctl(PR_SET_MDWE, PR_MDWE_REFUSE_EXEC_GAIN, 0 as c_ulong, 0 as c_ulong, 0 as c_ulong) == 0 }
}

#[test]
fn without_executable_memory() -> Outcome {
    let Ok(when) = std::env::var(WHEN) else {
        println!("skipped: this runs in a process of its own");
        return Ok(());
    };
    if when == "later" {
        double(&mut [1])?;
    }
    if !refuse_executable_memory() {
        eprintln!("skipped: this kernel cannot refuse executable memory");
        return Ok(());
    }
    let (mut x, before) = ([1, 2, 3], stats());
    if std::env::var_os("MOROK_BACKEND").is_some() {
        let error = double(&mut x).unwrap_err();
        assert!(
            matches!(error, Error::Unsupported { .. }) && error.to_string().contains("`#[morok(aot)]`"),
            "{error}"
        );
        assert_eq!(x, [1, 2, 3]);
    } else {
        double(&mut x)?;
        double(&mut x)?;
        assert_eq!((x, double::explain(&mut x)?.backend()), ([4, 8, 12], Backend::Rust));
    }
    assert!(double::source(Target::Cranelift)?.contains("store"));
    #[cfg(feature = "syntax")]
    {
        let program = morok::jit::Program::parse("fn one(x: &Tensor<f32, 1>) -> f32 { x[0] }")?;
        assert!(program.call::<f32>("one", (&[1.0f32],)).unwrap_err().to_string().contains("aot"));
        assert!(program.source("one", Target::Rust)?.contains("unsafe fn"));
    }
    assert_eq!((stats().compilations, stats().bytes), (before.compilations, before.bytes));
    Ok(())
}

#[test]
fn rerun_refused_from_the_start_and_later() {
    let Some(_turn) = turn() else { return };
    for when in ["at once", "later"] {
        rerun("without_executable_memory", &[(WHEN, when)]);
        rerun("without_executable_memory", &[(WHEN, when), ("MOROK_BACKEND", "jit")]);
    }
}
