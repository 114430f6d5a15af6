//! The `morok` program, run on files as a user would.

mod files;
mod optimised;
mod tune;

use std::path::Path;
use std::process::Command;

use morok::{Target, Tensor};
use tempfile::TempDir;

/// Compiles some kernels here, and keeps their text for the program.
macro_rules! both {
    ($($kernels:tt)*) => {
        morok::kernel! { $($kernels)* }
        const KERNELS: &str = concat!("morok::kernel! {\n", stringify!($($kernels)*), "\n}\n");
    };
}

both! {
    fn matmul<M, K, N>(a: &Tensor<f32, M, K>, b: &Tensor<f32, K, N>) -> Tensor<f32, M, N> {
        a.matmul(b)
    }

    #[morok(aot, schedule = "v1 vectors=2")]
    fn window<N>(x: &Tensor<f32, N>, length: usize, gain: f32) -> f32 {
        (x.narrow(0, 1, length) * gain).sum()
    }

    fn dot(a: &[f32; 4], b: &[f32; 4]) -> f32 {
        sum(|k| a[k] * b[k])
    }
}

/// How a run of the program ended.
#[derive(Debug)]
struct Run {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

/// Runs the program in a new folder whose `lib.rs` holds these bytes, and checks that it leaves nothing behind.
fn morok_with(file: impl AsRef<[u8]>, line: &str, variables: &[(&str, &Path)]) -> Run {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("lib.rs"), &file).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_morok"));
    // An underscore before a space keeps that space in its word.
    command.args(line.replace("_ ", "\0").split_whitespace().map(|word| word.replace('\0', " ")));
    command.current_dir(&folder).env("TMPDIR", folder.path()).envs(variables.iter().copied());
    let output = command.output().unwrap();
    assert_eq!(std::fs::read(folder.path().join("lib.rs")).unwrap(), file.as_ref());
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code(), stdout, stderr }
}

fn morok(file: impl AsRef<[u8]>, line: &str) -> Run {
    morok_with(file, line, &[])
}

impl Run {
    #[track_caller]
    fn output(&self) -> &str {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        &self.stdout
    }

    #[track_caller]
    fn fails(&self, status: i32, words: &str) {
        assert!(self.status == Some(status) && self.stdout.is_empty(), "{self:?}");
        assert!(self.stderr.contains(words) && !self.stderr.contains("panicked"), "{}", self.stderr);
    }
}

#[test]
fn explain_gives_the_plan_that_the_function_does() -> Result<(), morok::Error> {
    let plans = [
        (
            "matmul M=70 K=1_000 N=33",
            matmul::explain(&Tensor::zeros([70, 1000]), &Tensor::zeros([1000, 33]))?,
        ),
        ("window length=500 N=900", window::explain(&[0.0; 900], 500, 1.0)?),
        ("dot", dot::explain(&[0.0; 4], &[0.0; 4])?),
    ];
    for (call, plan) in plans {
        assert_eq!(
            morok(KERNELS, &format!("explain lib.rs {call}")).output().trim(),
            plan.to_string().trim()
        );
    }
    let huge = morok(KERNELS, "explain lib.rs matmul M=1000000 K=1000000 N=1000000 --backend rust");
    assert!(huge.output().contains("contraction") && !huge.output().contains("jit"));
    Ok(())
}

#[test]
fn emit_gives_the_source_that_the_function_does() -> Result<(), morok::Error> {
    assert_eq!(morok(KERNELS, "emit lib.rs window").output(), window::source(Target::Rust)?);
    assert_eq!(morok(KERNELS, "emit lib.rs dot").output(), dot::source(Target::Rust)?);
    assert_ne!(
        morok(KERNELS, "emit lib.rs window --schedule v1_ vectors=1").output(),
        window::source(Target::Rust)?
    );
    assert!(morok(KERNELS, "emit lib.rs matmul --target avx512").output().contains("avx512f"));
    assert!(morok(KERNELS, "emit lib.rs matmul --target cuda").output().contains("__global__"));
    assert!(morok(KERNELS, "emit lib.rs matmul --target sm_90a").output().contains("__global__"));
    Ok(())
}

#[test]
fn mistakes_in_values_are_explained() {
    for (call, words) in [
        ("matmul K=3", "needs a value for `M`, `N`\nhelp: add `M=256 N=256`"),
        ("matmul M=1 K=1 N=1 Q=1", "no size or parameter `Q`\nhelp: it has `M`, `K`, `N`, `a`, `b`"),
        ("matmul M=1 K=1 N=1 M=2", "`M` is given twice"),
        ("matmul 1 2 3", "expected `NAME=VALUE`, but found `1`"),
        ("matmul M=-1 K=1 N=1", "`M` must be a whole number from 0 to 281474976710656, but it is `-1`"),
        ("matmul M=1.5 K=1 N=1", "but it is `1.5`"),
        ("matmul M=1 K=1 N=1 a=3", "`a` is a tensor, so it takes a range of `f32`"),
        ("matmul M=1 K=1 N=1 a=2..1", "and not `2..1`"),
        ("window N=5 length=2 gain=loud", "`gain` must be of type `f32`, but it is `loud`"),
        ("window N=5 length=5", "`window`: "),
        ("window N=5 length=2 --schedule v1_ pack=on", "`pack` is for a contraction"),
    ] {
        for command in ["explain", "tune"] {
            morok(KERNELS, &format!("{command} lib.rs {call}")).fails(1, words);
        }
    }
}

#[test]
fn mistakes_in_the_command_line_are_explained() {
    for (line, words) in [
        ("", "Usage"),
        ("tune lib.rs", "<FUNCTION>"),
        ("tnue lib.rs dot", "tnue"),
        ("tune lib.rs dot --seconds 0", "more than 0"),
        ("tune lib.rs dot --seconds NaN", "more than 0"),
        ("emit lib.rs dot --target mmx", "avx2"),
        ("emit lib.rs dot --schedule fast", "starts with its format"),
    ] {
        morok(KERNELS, line).fails(2, words);
    }
    morok_with(KERNELS, "emit lib.rs matmul", &[("MOROK_ISA", "mmx".as_ref())])
        .fails(1, "no instruction set `mmx`");
}
