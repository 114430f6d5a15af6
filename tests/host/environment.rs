//! The environment variables. They are read once, so each setting needs a process of its own.

use std::process::Command;

use morok::Tensor;

use crate::kernels::{axpy, matmul, summary};
use crate::ramp;

/// What runs a function with run-time sizes unless a variable says otherwise.
const USUAL: &str = if cfg!(feature = "jit") { "Jit" } else { "Rust" };

/// Calls some kernels, checks what they give, and prints how they ran.
#[test]
fn probe() {
    let a = Tensor::from_vec([2, 3], ramp(6)).unwrap();
    let mut product = Tensor::zeros([2, 2]);
    if let Err(error) = matmul::into(&mut product.view_mut().t(), &a, &a.t()) {
        panic!("refused: {error}");
    }
    assert_eq!(product.as_slice(), [5.0, 14.0, 14.0, 50.0]);
    let (mut shifted, sum, range) = summary(&ramp(11)).unwrap();
    assert_eq!((sum, range), (55.0, [0.0, 10.0]));
    axpy(&mut shifted, -1.0, &ramp(11)).unwrap();
    assert_eq!(shifted.as_slice(), [1.0; 11]);
    let plan = matmul::explain(&a, &a.t()).unwrap();
    let large = matmul::explain(&Tensor::zeros([64, 64]), &Tensor::zeros([64, 64])).unwrap().to_string();
    let wide = ["avx512", "avx2"].into_iter().find(|isa| large.contains(isa));
    println!("ran on {:?}, {wide:?}", plan.backend());
}

/// What [`probe`] prints to stdout and to stderr with these variables, under the harness's capture.
fn probe_with(variables: &[(&str, &str)]) -> (String, String) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "environment::probe", "--show-output"]).env_remove("RUST_TEST_NOCAPTURE");
    for variable in ["MOROK_BACKEND", "MOROK_ISA", "MOROK_DEBUG"] {
        command.env_remove(variable);
    }
    let output = command.envs(variables.iter().copied()).output().unwrap();
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[track_caller]
fn expect(variables: &[(&str, &str)], words: &str) {
    let (stdout, _) = probe_with(variables);
    assert!(stdout.contains(words), "{stdout}");
}

/// The instruction sets beyond SSE2 that this processor has, the widest first.
fn wide_sets() -> Vec<&'static str> {
    #[cfg(target_arch = "x86_64")]
    macro_rules! has {
        ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    #[cfg(target_arch = "x86_64")]
    let sets =
        [("avx512", has!("avx512bw" "avx512cd" "avx512dq" "avx512vl")), ("avx2", has!("avx2" "fma" "f16c"))];
    #[cfg(not(target_arch = "x86_64"))]
    let sets = [("", false)];
    sets.into_iter().filter_map(|(name, has)| has.then_some(name)).collect()
}

#[test]
fn the_back_end_can_be_forced() {
    expect(&[], &format!("ran on {USUAL}, {:?}", wide_sets().first()));
    expect(&[("MOROK_BACKEND", "")], &format!("ran on {USUAL}"));
    let refused = "refused: MOROK_BACKEND is `jit`, but this build has only `rust`, `interp`";
    expect(&[("MOROK_BACKEND", "jit")], if cfg!(feature = "jit") { "ran on Jit" } else { refused });
    // With the JIT, the only Rust is a fallback.
    let tuned = wide_sets().first().copied().filter(|_| !cfg!(feature = "jit"));
    expect(&[("MOROK_BACKEND", "rust")], &format!("ran on Rust, {tuned:?}"));
    expect(&[("MOROK_BACKEND", "interp")], &format!("ran on Interpreter, {:?}", wide_sets().first()));
}

#[test]
fn the_instruction_set_can_be_forced() {
    let (x86, arm) = (cfg!(target_arch = "x86_64"), cfg!(target_arch = "aarch64"));
    let wide = ["avx512", "avx2"].map(|isa| (isa, wide_sets().contains(&isa)));
    for (isa, available) in wide.into_iter().chain([("sse2", x86), ("neon", arm), ("portable", !x86 && !arm)])
    {
        let ran = |backend| format!("ran on {backend}, {:?}", isa.starts_with("avx").then_some(isa));
        expect(
            &[("MOROK_ISA", isa)],
            &if available {
                ran(if isa == "portable" { "Rust" } else { USUAL })
            } else {
                format!("refused: MOROK_ISA is `{isa}`")
            },
        );
        expect(&[("MOROK_ISA", isa), ("MOROK_BACKEND", "interp")], &ran("Interpreter"));
    }
}

#[test]
fn an_unknown_value_is_reported_with_the_known_ones() {
    expect(
        &[("MOROK_BACKEND", "llvm")],
        "refused: MOROK_BACKEND is `llvm`, but this build has only `rust`, ",
    );
    expect(&[("MOROK_ISA", "mmx")], "refused: MOROK_ISA is `mmx`, but this build has only `avx512`, `avx2`");
    let (stdout, stderr) = probe_with(&[("MOROK_DEBUG", "1")]);
    assert!(stdout.contains("ran on "), "{stdout}");
    assert!(stderr.starts_with("warning: MOROK_DEBUG is `1`, but this build has only `ir`"), "{stderr}");
}

#[test]
fn a_program_built_without_the_trace_prints_it_once_for_each_function() {
    if option_env!("MOROK_DEBUG") == Some("ir") {
        return println!("skipped: the macro has printed the trace");
    }
    assert_eq!(probe_with(&[]).1, "");
    for backend in ["", "rust"] {
        let (stdout, stderr) = probe_with(&[("MOROK_DEBUG", "ir"), ("MOROK_BACKEND", backend)]);
        assert!(stdout.contains("ran on "), "{stdout}");
        crate::assert_traces(&stderr, &["matmul", "summary", "axpy"]);
    }
}

#[cfg(feature = "cuda")]
#[test]
fn the_plan_of_an_offloaded_call_is_the_gpus() {
    expect(&[("MOROK_OFFLOAD", "simulator")], "ran on Cuda");
}
