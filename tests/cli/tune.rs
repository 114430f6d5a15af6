//! The search. Which schedule wins depends on the machine, so these look only at what is true of any.

use morok_core::syntax::check_source;

use crate::{KERNELS, Run, morok, morok_with};

/// Has a temporary, a write that must be undone after a fault, and variables of several types.
const LOOKUP: &str = "fn lookup<N>(y: &mut Tensor<f32, N>, x: &Tensor<f16, 64>, at: &Tensor<i32, N>, by: f32, on: bool, step: i8) -> f32 {
    *y += (x as f32).sin().contiguous().sum() * by;
    sum(|n| if on { x[at[n] + step as i32] as f32 * y[n] } else { 0.0 })
}";

fn block(function: &str) -> String {
    format!("morok::kernel! {{ {function} }}")
}

/// The output is one line, which compiles on its function, and no candidate gave another result.
#[track_caller]
fn assert_tuned(run: &Run, function: &str, backend: &str) {
    assert!(
        run.output().starts_with("#[morok(schedule = \"v1") && run.output().lines().count() == 1,
        "{run:?}"
    );
    assert_eq!(check_source(&format!("{}{function}", run.output())).err(), None);
    assert!(run.stderr.contains(backend) && !run.stderr.contains("warning"), "{}", run.stderr);
}

#[test]
fn run_time_sizes_are_tuned_on_the_jit() {
    let function =
        "fn f<M, K>(a: &Tensor<f32, M, K>, b: &Tensor<f32, K, M>) -> Tensor<f32, M, M> { a.matmul(b) }";
    let no_rustc = [("RUSTC", "/no/rustc".as_ref())];
    let run = morok_with(
        block(function),
        "tune lib.rs f M=45 K=70 --seconds 3 --schedule v1_ tile_rows=1",
        &no_rustc,
    );
    assert_tuned(&run, function, "code from the JIT");
    assert!(!run.stderr.contains("\n0 candidates"), "{}", run.stderr);
    assert_tuned(
        &morok(block(function), "tune lib.rs f M=0 K=0 --seconds 0.5"),
        function,
        "code from the JIT",
    );
    morok_with(block(function), "tune lib.rs f M=9 K=9 --backend rust", &no_rustc)
        .fails(1, "cannot run `/no/rustc`");
}

#[test]
fn aot_functions_are_tuned_through_rustc() {
    let function = format!("#[morok(aot)] {LOOKUP}");
    let run = morok(
        block(&function),
        "tune lib.rs lookup N=3000 at=9..70 step=-9 --seconds 0.001 --schedule v1_ vectors=3",
    );
    assert_tuned(&run, &function, "Rust from rustc");
    assert!(run.stderr.contains("\n1 candidates"), "{}", run.stderr);
    morok(block(&function), "tune lib.rs lookup N=3000 at=9..70 step=0").fails(1, "give one a range");
}

#[cfg(unix)]
#[test]
fn a_candidate_with_a_wrong_result_is_dropped() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::TempDir::new().unwrap();
    let rustc = folder.path().join("rustc");
    // Every candidate after the first subtracts where it should add.
    let script = r#"#!/bin/sh
        for word; do case $word in *candidate.rs) source=$word;; esac; done
        case "$*" in *candidate[1-9]*) sed s/add_f32/sub_f32/ "$source" >"$source.new"; mv "$source.new" "$source";; esac
        exec rustc "$@""#;
    std::fs::write(&rustc, script).unwrap();
    std::fs::set_permissions(&rustc, std::fs::Permissions::from_mode(0o755)).unwrap();
    let file = block(
        "#[morok(schedule = \"v1 vectors=3\")] fn f(a: &Tensor<f32, 999>) -> Tensor<f32, 999> { a + 1.0 }",
    );
    let run = morok_with(file, "tune lib.rs f --seconds 0.001", &[("RUSTC", &rustc)]);
    assert_eq!(run.output(), "#[morok(schedule = \"v1\")]\n");
    assert!(run.stderr.contains("\"v1 vectors=3\" is dropped: element 0 of result 0 is -"), "{}", run.stderr);
}

#[test]
fn what_cannot_be_tuned_is_explained() {
    morok(KERNELS, "tune lib.rs dot").fails(1, "takes only plain arrays and scalars");
    morok(KERNELS, "tune lib.rs matmul M=200000000000000 K=1000 N=1").fails(1, "there is no memory for `a`");
    morok_with(KERNELS, "tune lib.rs matmul M=1 K=1 N=1", &[("MOROK_BACKEND", "interp".as_ref())])
        .fails(1, "`interp`");
}
