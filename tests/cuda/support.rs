//! The device under test, and what the machine has.

#![allow(dead_code, reason = "three suites share it")]

#[cfg(target_os = "linux")]
#[path = "emulator/mod.rs"]
pub mod emulator;

use std::sync::LazyLock;

use morok::cuda::{Device, Simulation, machine_code};
use morok::{Error, Tensor};

pub type Outcome = Result<(), Error>;

/// Whether the tests run through NVIDIA's driver, or something that stands in for it.
pub fn has_driver() -> bool {
    std::env::var("MOROK_OFFLOAD").is_ok_and(|device| device == "gpu")
}

/// The simulator, behind NVRTC if that is installed.
pub fn simulation() -> Simulation {
    static HAS_NVRTC: LazyLock<bool> = LazyLock::new(|| machine_code("", 90).is_ok());
    Simulation { compiles: *HAS_NVRTC, ..Simulation::default() }
}

pub fn gpu() -> Device {
    if has_driver() { Device::new(0).unwrap() } else { Device::simulation(simulation()).unwrap() }
}

pub fn is_real(gpu: &Device) -> bool {
    !["a simulated GPU", "an emulated GPU"].contains(&gpu.name())
}

pub fn has_tensor_cores(gpu: &Device) -> bool {
    gpu.capability() >= 80
}

/// A device that no other test uses.
pub fn own_gpu() -> Device {
    if has_driver() { Device::apart(0).unwrap() } else { gpu() }
}

/// Whether NVRTC is installed. If not, it says that a test is skipped, or in CI fails.
pub fn has_nvrtc() -> bool {
    let Err(error) = machine_code("", 90) else { return true };
    assert!(std::env::var_os("CI").is_none(), "{error}");
    eprintln!("skipped: {error}");
    false
}

/// The tensor of 0, 1, 2, … in row-major order.
pub fn ramp(shape: impl AsRef<[usize]>) -> Tensor<f32> {
    let count = shape.as_ref().iter().product::<usize>();
    Tensor::from_vec(shape, (0..count).map(|n| n as f32).collect()).unwrap()
}

/// The call failed, with a message that has all these words.
#[track_caller]
pub fn assert_says<T: std::fmt::Debug>(result: Result<T, Error>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|words| message.contains(words)), "{message}");
}
