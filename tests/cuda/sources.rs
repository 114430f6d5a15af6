//! The generated source and the trace, which need no GPU.

use std::process::Command;

use morok::cuda::machine_code;
use morok::{Error, Target, Tensor, kernel};

use crate::support::*;

kernel!(
    fn fixed(x: &Tensor<f32, 64, 100>) -> Tensor<f32, 64, 100> {
        x.softmax(-1)
    }
    fn any<M, K, N>(a: &Tensor<f16, M, K>, b: &Tensor<f16, K, N>) -> Tensor<bf16, M, N> {
        a.matmul(b).sin() as bf16
    }
    fn plain(a: &[f32; 4]) -> f32 {
        a.sum()
    }
);

#[test]
fn nvrtc_alone_compiles_the_source() -> Outcome {
    let sources = [fixed::source(Target::Cuda)?, any::source(Target::Cuda)?, plain::source(Target::Cuda)?];
    for source in &sources {
        assert!(source.contains("__global__") && !source.contains("#include"), "{source}");
    }
    if has_nvrtc() {
        for (source, capability) in sources.iter().flat_map(|source| [(source, 80), (source, 90)]) {
            assert!(machine_code(source, capability)?.starts_with(b"\x7fELF"));
        }
    }
    Ok(())
}

#[test]
fn nvrtc_checks_inline_ptx_and_serves_gpus_that_it_does_not_know() -> Outcome {
    if has_nvrtc() {
        let nonsense = machine_code(r#"extern "C" __global__ void k() { asm volatile("nonsense;"); }"#, 90);
        assert!(matches!(nonsense, Err(Error::Internal { .. })), "{nonsense:?}");
        let for_the_future = machine_code(&fixed::source(Target::Cuda)?, 990)?;
        assert!(String::from_utf8_lossy(&for_the_future).contains(".entry kernel0"));
        assert_says(machine_code("", 20), &["compute capability 2.0", "MOROK_NVRTC"]);
    }
    Ok(())
}

#[test]
fn a_long_chain_compiles_whatever_the_callers_stack() {
    // NVRTC needs more stack for this than a thread of the usual size has.
    let steps: String = (1..6000).map(|at| format!("unsigned v{at} = v{} * 3 + v0;\n", at - 1)).collect();
    let source =
        format!("extern \"C\" __global__ void k(unsigned* x) {{ unsigned v0 = *x;\n{steps} *x = v5999; }}");
    if has_nvrtc() {
        let caller =
            std::thread::Builder::new().stack_size(256 << 10).spawn(move || machine_code(&source, 90));
        assert!(caller.unwrap().join().unwrap().unwrap().starts_with(b"\x7fELF"));
    }
}

/// CUDA's `expf` ends in a product, which NVRTC may fuse with any sum that does not name its rounding.
#[test]
fn an_exponential_overflows_before_it_is_added() -> Outcome {
    kernel!(
        fn less(x: &Tensor<f32, 2, 1>) -> Tensor<f32, 1> {
            tensor([1], |i| x[[0, i]].exp() - x[[1, i]])
        }
    );
    let x = gpu().upload(&Tensor::from_vec([2, 1], vec![89.0, f32::MAX])?)?;
    assert_eq!(less(&x)?.download()?.as_slice(), [f32::INFINITY]);
    if has_nvrtc() {
        let ptx = String::from_utf8_lossy(&machine_code(&less::source(Target::Cuda)?, 990)?).into_owned();
        assert!(ptx.contains("sub.rn.f32") && !ptx.contains("sub.f32"), "{ptx}");
    }
    Ok(())
}

#[test]
fn a_softmax_runs() -> Outcome {
    assert_eq!(fixed(&gpu().zeros([64, 100])?)?.download()?, Tensor::full([64, 100], 0.01));
    Ok(())
}

#[test]
fn the_trace_shows_every_stage_for_the_gpu() {
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output =
        child.args(["--exact", "sources::a_softmax_runs"]).env("MOROK_DEBUG", "ir").output().unwrap();
    let trace = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{trace}");
    assert!((1..=22).all(|stage| trace.contains(&format!("== stage {stage} "))), "{trace}");
    assert!(trace.contains("THREAD_ID"), "{trace}");
}
