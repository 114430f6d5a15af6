//! The code that talks to NVIDIA's driver and to cudarc. Without a GPU it runs under the emulator.

#[path = "../support/rerun.rs"]
mod rerun;

use std::process::Command;

use morok::cuda::cudarc::driver::CudaContext;
use morok::cuda::{CudaView, CudaViewMut, Device};
use morok::{Tensor, kernel};

use crate::support::emulator::Emulator;
use crate::support::*;

kernel!(
    fn axpy<M, N>(y: &mut Tensor<f32, M, N>, a: f32, x: &Tensor<f32, M, N>) -> Tensor<f32, M> {
        *y += a * x;
        y.sum_axis(1)
    }
);

fn is_skipped() -> bool {
    if !has_driver() {
        eprintln!("skipped here: it needs a driver, and runs again under the emulator");
    }
    !has_driver()
}

#[test]
fn rerun_under_the_emulator() {
    let Some(emulator) = Emulator::build("cuda") else { return };
    for module in ["tensors::", "calls::", "cases::", "mappings::", "driver::"] {
        rerun::rerun(module, &emulator.variables());
    }
}

#[test]
fn slices_of_cudarc_are_used_where_they_are() -> Result<(), Box<dyn std::error::Error>> {
    if is_skipped() {
        return Ok(());
    }
    let context = CudaContext::new(0)?;
    for stream in [context.default_stream(), context.per_thread_stream(), context.new_stream()?] {
        let gpu = Device::from_stream(stream.clone())?;
        let (x, mut y) = (stream.clone_htod(ramp([6]).as_slice())?, stream.clone_htod(&[1.0f32; 7])?);
        let sums = axpy(
            &mut CudaViewMut::strided(&gpu, &mut y, 1, [2, 3], [1, 2])?,
            10.0,
            &CudaView::from_slice(&gpu, [2, 3], &x)?,
        )?;
        assert_eq!(stream.clone_dtoh(&y)?, [1.0, 1.0, 31.0, 11.0, 41.0, 21.0, 51.0]);
        assert_eq!(stream.clone_dtoh(&sums.into_slice()?)?, [33.0, 123.0]);
        assert!(gpu.zeros::<f32>([0])?.into_slice()?.is_empty());

        assert_eq!(CudaView::strided(&gpu, &x.slice(1..), 4, [2], [-3])?.download()?.as_slice(), [5.0, 2.0]);
        assert_eq!(CudaViewMut::from_slice(&gpu, [7], &mut y)?.download()?[2], 31.0);
        assert_says(CudaView::from_slice(&gpu, [7], &x), &["7 elements", "has 6"]);
        assert_says(CudaView::strided(&gpu, &x, 1, [2], [5]), &["the data has 6"]);
        assert_says(CudaViewMut::strided(&gpu, &mut y, 0, [2, 2], [1, 1]), &["overlap"]);
        assert_says(CudaView::from_slice(&own_gpu(), [6], &x), &["another stream", "from_stream"]);
    }
    Ok(())
}

#[test]
fn a_stream_has_one_device() -> Result<(), Box<dyn std::error::Error>> {
    if is_skipped() {
        return Ok(());
    }
    let context = CudaContext::new(0)?;
    assert_eq!(Device::new(0)?, Device::new(0)?);
    assert_eq!(Device::new(0)?, Device::from_stream(context.per_thread_stream())?);
    let stream = context.new_stream()?;
    assert_ne!(Device::new(0)?, Device::from_stream(stream.clone())?);
    // It keeps what it has compiled, even while nothing refers to it.
    let (gpu, x) = (Device::from_stream(stream.clone())?, ramp([2, 2]));
    axpy(&mut gpu.upload(&x)?, 1.0, &gpu.upload(&x)?)?;
    drop(gpu);
    assert_eq!(Device::from_stream(stream)?.counts().loads.get(), 1);
    assert_says(Device::new(usize::MAX), &["no GPU 18446744073709551615", "nvidia-smi"]);
    Ok(())
}

/// Makes a call, and prints how it ends.
#[test]
#[ignore = "the tests of failures run it in a process of its own"]
fn probe() {
    let call = || {
        let gpu = Device::new(0)?;
        let x = gpu.upload(&Tensor::full([1, 1], 3.0))?;
        axpy(&mut gpu.zeros([1, 1])?, 2.0, &x)?.download()
    };
    println!("{}", call().map_or_else(|error| error.to_string(), |sums| format!("the sum is {}", sums[0])));
}

#[track_caller]
fn assert_probe_says(variables: &[(&str, &str)], words: &[&str]) {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "driver::probe", "--ignored", "--nocapture"]).envs(variables.iter().copied());
    let output = child.output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && words.iter().all(|words| said.contains(words)),
        "{variables:?}: {said}"
    );
}

#[test]
fn rerun_without_a_gpu() {
    // A machine that has a driver is told that it has no GPU.
    let expected = if Device::new(0).is_ok() { "nvidia-smi" } else { "driver" };
    assert_probe_says(&[("CUDA_VISIBLE_DEVICES", "")], &[expected]);
}

#[test]
fn rerun_with_each_failure_of_the_driver() {
    let Some(emulator) = Emulator::build("failures") else { return };
    for (variable, words) in [
        (("EMULATOR_FAIL", ""), &["the sum is 6"][..]),
        (("EMULATOR_VERSION", "10020"), &["CUDA 10.2", "update it"]),
        (("EMULATOR_VERSION", "12040"), &["`axpy`", "CUDA 12", "NVRTC 13", "MOROK_NVRTC"]),
        (("MOROK_NVRTC", "/no/such/folder"), &["`axpy`", "MOROK_NVRTC is `/no/such/folder`"]),
        (("EMULATOR_FAIL", "cuInit 100"), &["CUDA_ERROR_NO_DEVICE", "nvidia-smi"]),
        (("EMULATOR_FAIL", "cuInit 34"), &["stubs"]),
        (("EMULATOR_FAIL", "cuMemAllocAsync 2"), &["no room for 4 more bytes"]),
        (("EMULATOR_FAIL", "nvrtcCompileProgram 7"), &["`axpy`", "nvrtc-builtins"]),
        (("EMULATOR_FAIL", "cuModuleLoadData 222"), &["`axpy`", "loading kernels", "older NVRTC"]),
        (("EMULATOR_FAIL", "cuLaunchKernel 701"), &["`axpy`", "launching a kernel", "registers"]),
        (("EMULATOR_FAIL", "cuMemcpyDtoHAsync_v2 700"), &["CUDA_ERROR_ILLEGAL_ADDRESS", "restarts"]),
        (("EMULATOR_FAIL", "cuStreamSynchronize 719"), &["waiting for the GPU", "compute-sanitizer"]),
    ] {
        assert_probe_says(&[emulator.variables(), vec![variable]].concat(), words);
    }
}
