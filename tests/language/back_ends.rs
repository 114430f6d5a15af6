//! Every other test again, on each back end and instruction set.

use morok::{Backend, kernel};

use crate::rerun::rerun;
use crate::support::*;

#[test]
fn rerun_compiled() {
    rerun("", &[("MOROK_BACKEND", "rust")]);
}

#[cfg(feature = "jit")]
#[test]
fn rerun_through_the_jit() {
    rerun("", &[("MOROK_BACKEND", "jit")]);
}

#[cfg(feature = "jit")]
#[test]
fn rerun_through_the_jit_for_sse2() {
    rerun("", &[("MOROK_BACKEND", "jit"), ("MOROK_ISA", "sse2")]);
}

#[cfg(feature = "jit")]
#[test]
fn rerun_through_the_jit_without_its_emitter() {
    rerun("", &[("MOROK_BACKEND", "cranelift")]);
}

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
fn rerun_interpreted_for_avx512() {
    rerun("", &[("MOROK_BACKEND", "interp"), ("MOROK_ISA", "avx512")]);
}

#[test]
fn the_environment_chooses_the_back_end() -> Outcome {
    kernel!(
        fn negate(x: &Tensor<f32, 64>) -> Tensor<f32, 64> {
            -x
        }
    );
    if offloaded("the choice of a CPU's back end") {
        return Ok(());
    }
    let backend = negate::explain(&whole::<f32>([64], 0))?.backend();
    assert_eq!(backend == Backend::Interpreter, interpreted());
    assert_eq!(
        backend == Backend::Jit,
        std::env::var("MOROK_BACKEND").is_ok_and(|name| name == "jit" || name == "cranelift")
    );
    Ok(())
}
