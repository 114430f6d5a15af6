//! Runs tests again on the other back ends, which a process chooses once, from its environment.

use std::process::Command;

/// Runs the tests of this binary that `filter` selects, in a child process with these variables.
///
/// The calling test must have `rerun` in its name: that keeps it out of the child.
pub fn rerun(filter: &str, variables: &[(&str, &str)]) {
    let needs_x86 = variables.iter().any(|&variable| matches!(variable, ("MOROK_ISA", "sse2" | "avx2")));
    if needs_x86 && !cfg!(target_arch = "x86_64") {
        eprintln!("skipped: {variables:?} needs an x86-64 processor");
        return;
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args([filter, "--skip", "rerun"]).env_remove("MOROK_BACKEND").env_remove("MOROK_ISA");
    let output = child.envs(variables.iter().copied()).output().unwrap();
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "with {variables:?}, {}:\n{stdout}\n{stderr}", output.status);
    assert!(!stdout.contains("running 0 tests"), "no test matches `{filter}`");
}
