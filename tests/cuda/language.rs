//! A module of the suite `language`, which runs its other tests again on the GPU back end.

#[path = "support.rs"]
mod gpu;

use crate::rerun::rerun;

/// `interp` makes the tests choose their smaller sizes.
const SMALL: (&str, &str) = ("MOROK_BACKEND", "interp");

#[test]
fn rerun_on_the_simulated_gpu() {
    rerun("", &[SMALL, ("MOROK_OFFLOAD", if gpu::has_nvrtc() { "simulator+nvrtc" } else { "simulator" })]);
}

#[cfg(target_os = "linux")]
fn emulate(name: &str, modules: &[&str]) {
    let Some(emulator) = gpu::emulator::Emulator::build(name) else { return };
    for module in modules {
        rerun(module, &[emulator.variables(), vec![SMALL]].concat());
    }
}

/// These have the operations whose rendering could be wrong.
#[cfg(target_os = "linux")]
#[test]
fn rerun_the_source_of_operations_under_the_emulator() {
    emulate("operations", &["operators::", "casts::"]);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "runs the C++ compiler for every kernel"]
fn rerun_all_source_under_the_emulator() {
    emulate("all", &[""]);
}
