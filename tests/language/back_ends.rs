//! Every other test again, on each back end and instruction set.

#[path = "../support/rerun.rs"]
mod rerun;

use morok::{Backend, kernel};
use rerun::rerun;

use crate::support::*;

#[test]
fn rerun_compiled_for_sse2() {
    rerun("", &[("MOROK_BACKEND", "rust"), ("MOROK_ISA", "sse2")]);
}

#[test]
fn rerun_interpreted() {
    rerun("", &[("MOROK_BACKEND", "interp")]);
}

#[test]
fn rerun_interpreted_for_any_processor() {
    rerun("", &[("MOROK_BACKEND", "interp"), ("MOROK_ISA", "portable")]);
}

#[test]
fn the_environment_chooses_the_back_end() -> Outcome {
    kernel!(
        fn negate(x: &Tensor<f32, 64>) -> Tensor<f32, 64> {
            -x
        }
    );
    let backend = negate::explain(&whole::<f32>([64], 0))?.backend();
    assert_eq!(backend == Backend::Interpreter, interpreted());
    Ok(())
}
