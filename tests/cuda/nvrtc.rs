//! How NVRTC is found, and what it is told.

#[cfg(unix)]
use std::{path::Path, process::Command};

use morok::cuda::machine_code;
use morok::{Target, Tensor, kernel};

use crate::support::*;

/// A GPU that no NVRTC knows, and so gets PTX, from the newest of its compilers.
const FUTURE: u32 = 990;

fn instructions(source: &str) -> Result<Vec<String>, morok::Error> {
    let ptx = String::from_utf8_lossy(&machine_code(source, FUTURE)?).into_owned();
    Ok(ptx.lines().filter_map(|line| line.split_whitespace().next()).map(str::to_owned).collect())
}

kernel!(
    fn arithmetic<N>(x: &Tensor<f32, 3, N>, y: &Tensor<f64, 3, N>) -> (Tensor<f32, N>, Tensor<f64, N>) {
        (
            tensor(|i| (x[[0, i]] * x[[1, i]]).sqrt() / x[[2, i]]),
            tensor(|i| (y[[0, i]] * y[[1, i]]).sqrt() / y[[2, i]]),
        )
    }
);

#[test]
fn arithmetic_is_rounded_as_in_rust() -> Outcome {
    if has_nvrtc() {
        let plain = r#"extern "C" __global__ void k(float* x) { x[0] = sqrtf(x[1] * x[2] + x[3]) / x[4]; }"#;
        for source in [plain, &arithmetic::source(Target::Cuda)?] {
            let all = instructions(source)?;
            let is_loose =
                |name: &&String| ["fma", "approx", "full", "ftz"].iter().any(|&way| name.contains(way));
            assert_eq!(all.iter().find(is_loose), None);
            // The assembler fuses only what does not name its rounding.
            for name in ["mul.rn.f32", "sqrt.rn.f32", "div.rn.f32"] {
                assert!(all.iter().any(|found| found == name), "{name}: {all:?}");
            }
        }
    }
    Ok(())
}

macro_rules! signs {
    ($($test:ident: $float:ident, $nan:literal;)*) => {$(
        #[test]
        fn $test() -> Outcome {
            kernel!(
                fn signs<N>(x: &Tensor<$float, N>) -> Tensor<$float, 4, N> {
                    [-x, x.abs(), x.copysign(-1.0), (1.0 as $float).copysign(x)]
                }
            );
            let nan = $float::from_bits($nan);
            for len in [4, 67] {
                let x = Tensor::from_fn([len], |[i]| [nan, -nan, -0.0, 2.5][i % 4]);
                let found = signs(&gpu().upload(&x)?)?.download()?;
                let expected = Tensor::from_fn([4, len], |[way, i]| {
                    [-x[i], x[i].abs(), x[i].copysign(-1.0), $float::copysign(1.0, x[i])][way]
                });
                assert!(found.iter().map(|x| x.to_bits()).eq(expected.iter().map(|x| x.to_bits())));
            }
            if has_nvrtc() {
                let all = instructions(&signs::source(Target::Cuda)?)?;
                assert_eq!(all.iter().find(|name| name.starts_with("neg.f") || name.starts_with("abs.f")), None);
            }
            Ok(())
        }
    )*};
}

signs! {
    the_sign_of_an_f32_is_only_a_bit: f32, 0x7fa0_1234;
    the_sign_of_an_f64_is_only_a_bit: f64, 0x7ff4_0000_0000_1234;
}

/// Runs one of the ignored tests below in a process of its own, whose stack limit could be lifted.
#[cfg(unix)]
fn alone(test: &str, nvrtc: Option<&Path>) {
    let mut child = Command::new("sh");
    child.args(["-c", r#"ulimit -S -s 4096 && exec "$0" "$@""#]).arg(std::env::current_exe().unwrap());
    child.args(["--exact", test, "--ignored"]).envs(nvrtc.map(|path| ("MOROK_NVRTC", path)));
    let output = child.output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && said.contains("1 passed"), "{nvrtc:?}: {said}");
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "it must make the first compilation of a process"]
fn watch_the_stack_limit() {
    let limit = || {
        let limits = std::fs::read_to_string("/proc/self/limits").unwrap();
        limits.lines().find(|line| line.starts_with("Max stack size")).unwrap().to_owned()
    };
    let before = limit();
    let compiler = std::thread::spawn(|| machine_code(&arithmetic::source(Target::Cuda)?, 90));
    while !compiler.is_finished() {
        assert_eq!(limit(), before);
    }
    compiler.join().unwrap().unwrap();
    assert_eq!(limit(), before);
}

#[cfg(target_os = "linux")]
#[test]
fn the_stack_limit_of_the_process_is_left_alone() {
    if has_nvrtc() {
        alone("nvrtc::watch_the_stack_limit", None);
    }
}

#[test]
#[ignore = "another test runs it with each way to name NVRTC"]
fn compile() {
    machine_code("", 90).unwrap();
}

/// Release 13.0.88, which CI has, does not look beside itself.
#[cfg(unix)]
#[test]
fn the_builtins_are_found_beside_nvrtc() {
    let named = std::env::var_os("MOROK_NVRTC").and_then(|path| Path::new(&path).canonicalize().ok());
    let Some(file) = named.filter(|path| path.is_file()) else {
        return eprintln!("skipped: MOROK_NVRTC does not name a file");
    };
    let link = std::env::temp_dir().join(format!("morok-nvrtc-{}.so", std::process::id()));
    std::os::unix::fs::symlink(&file, &link).unwrap();
    for path in [&file, file.parent().unwrap(), &link] {
        alone("nvrtc::compile", Some(path));
    }
    std::fs::remove_file(link).unwrap();
}
