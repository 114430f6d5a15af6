//! One crash, failed GPU or hang hides no later result. The GPU is the emulator's.

#![cfg(target_os = "linux")]

#[path = "../../tests/cuda/emulator/mod.rs"]
mod emulator;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use emulator::Emulator;

const PROGRAM: &str = env!("CARGO_BIN_EXE_morok-gpu-check");

/// Whether it succeeds, and what it prints.
fn run(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn assert_has(said: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| said.contains(part)), "{parts:?} in:\n{said}");
}

#[test]
fn workloads_outlast_one_that_fails() {
    let Some(emulator) = Emulator::build("workloads") else { return };
    let folder = tempfile::tempdir().unwrap();
    let with_failure = |failure: &str, args: &[&str]| {
        let ticket = folder.path().join("ticket");
        fs::write(&ticket, "").unwrap();
        let mut command = Command::new(PROGRAM);
        command.envs(emulator.variables()).env("EMULATOR_FAIL", format!("cuMemcpyHtoDAsync_v2 {failure}"));
        let (succeeded, said) = run(command.env("EMULATOR_ONCE", ticket).arg("--small").args(args));
        assert!(!succeeded, "{said}");
        said
    };
    let said = with_failure("700", &["first"]);
    assert_has(
        &said,
        &["add: failed: uploading failed with CUDA_ERROR_ILLEGAL_ADDRESS", "pass failed: add\n"],
    );
    assert_eq!(said.matches("agrees with the CPU").count(), 6, "{said}");
    for (failure, why) in [("crash", "crashed"), ("hang", "stopped after")] {
        let said = with_failure(failure, &["--limit", "8", "bench", "--once", "add", "two_writes"]);
        assert_has(&said, &[&format!("| add | f32 | failed: {why}"), "| two_writes | f32 | not timed |"]);
    }
}

#[test]
fn nvrtc_is_taken_from_python() {
    let Some(emulator) = Emulator::build("python") else { return };
    let (folder, emulated) = (tempfile::tempdir().unwrap(), emulator.variables()[0].1.to_owned());
    let (driver, packages) = (folder.path().join("driver"), folder.path().join("packages"));
    fs::create_dir_all(&driver).unwrap();
    fs::create_dir_all(packages.join("nvidia/cu13")).unwrap();
    symlink(format!("{emulated}/libcuda.so.1"), driver.join("libcuda.so.1")).unwrap();
    symlink(&emulated, packages.join("nvidia/cu13/lib")).unwrap();
    let mut command = Command::new(PROGRAM);
    command.env_remove("MOROK_NVRTC").env("LD_LIBRARY_PATH", driver).env("PYTHONPATH", packages);
    // Only the emulator's NVRTC 12 suits this GPU.
    let (succeeded, said) =
        run(command.env("EMULATOR_CAPABILITY", "70").args(["--small", "bench", "--once", "add"]));
    if !said.contains("NVRTC is") && morok::cuda::machine_code("", 70).is_ok() {
        return eprintln!("skipped: the system has an NVRTC for that GPU");
    }
    assert!(succeeded, "{said}");
    assert_has(&said, &["nvidia/cu13/lib/libnvrtc.so.12.", "| add | f32 | not timed |"]);
}

/// The suite of the test below.
mod victims {
    #[test]
    #[ignore = "it is a victim"]
    fn aborts() {
        std::process::abort();
    }

    #[test]
    #[ignore = "it is a victim"]
    fn hangs() {
        std::thread::sleep(std::time::Duration::MAX);
    }

    #[test]
    #[ignore = "it is a victim"]
    fn panics() {
        panic!("its last words");
    }

    #[test]
    #[ignore = "it is a victim"]
    fn survives() {
        assert_eq!(std::env::var("MOROK_OFFLOAD").unwrap(), "simulator");
    }
}

#[test]
fn tests_outlast_those_that_fail() {
    let script = format!("#!/bin/sh\nexec '{}' \"$@\"\n", std::env::current_exe().unwrap().display());
    let mut header = tar::Header::new_gnu();
    header.set_size(script.len() as u64);
    header.set_mode(0o755);
    let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    archive.append_data(&mut header, "cuda", script.as_bytes()).unwrap();
    let (folder, offset) = (tempfile::tempdir().unwrap(), fs::metadata(PROGRAM).unwrap().len());
    let (tail, packed) = (folder.path().join("tail"), folder.path().join("packed"));
    let archive = archive.into_inner().unwrap().finish().unwrap();
    fs::write(&tail, [archive, format!("{offset:016}").into()].concat()).unwrap();
    // A file that this process had open for writing could be busy when it is run.
    let mut cat = Command::new("sh");
    assert!(run(cat.args(["-c", r#"cat "$0" "$1" > "$2""#, PROGRAM]).arg(tail).arg(&packed)).0);
    fs::set_permissions(&packed, fs::Permissions::from_mode(0o755)).unwrap();

    let args = ["--simulate", "--limit", "5", "test", "cuda", "victims", "--ignored"];
    let (succeeded, said) = run(Command::new(packed).args(args));
    assert!(!succeeded, "{said}");
    let endings =
        ["aborts ... FAILED: crashed", "hangs ... FAILED: stopped", "its last words", "survives ... ok"];
    assert_has(&said, &endings);
    assert_has(&said, &["3 of 4 tests failed"]);
}
