//! Where a model runs. Kernels take tensors on any device, so only the transfers differ.

use anyhow::Result;
use morok::{Cpu, Device, Element, Tensor};

/// A tensor on the device of `H`.
pub type On<H, T = f32> = <<H as Hardware>::Device as Device>::Tensor<T>;

/// A device that holds tensors.
pub trait Hardware: Clone {
    /// What kernels call it.
    type Device: Device;

    /// Moves a tensor to the device.
    fn upload<T: Element>(&self, tensor: Tensor<T>) -> Result<On<Self, T>>;

    /// Moves a tensor from the device.
    fn download<T: Element>(&self, tensor: On<Self, T>) -> Result<Tensor<T>>;
}

/// The CPU, with the threads of rayon's current pool.
#[derive(Clone, Copy)]
pub struct Host;

impl Hardware for Host {
    type Device = Cpu;

    fn upload<T: Element>(&self, tensor: Tensor<T>) -> Result<Tensor<T>> {
        Ok(tensor)
    }

    fn download<T: Element>(&self, tensor: Tensor<T>) -> Result<Tensor<T>> {
        Ok(tensor)
    }
}

impl Hardware for morok::cuda::Device {
    type Device = Self;

    fn upload<T: Element>(&self, tensor: Tensor<T>) -> Result<On<Self, T>> {
        Ok(Self::upload(self, &tensor)?)
    }

    fn download<T: Element>(&self, tensor: On<Self, T>) -> Result<Tensor<T>> {
        Ok(tensor.download()?)
    }
}
