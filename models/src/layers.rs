//! The layers that more than one model has. Each takes a matrix with a row for each token.

use anyhow::Result;
use morok::Tensor;

use crate::hardware::{Hardware, On};
use crate::settings::Settings;
use crate::weights::Weights;

morok::kernel!(
    fn layer_norm<T, C>(
        x: &Tensor<f32, T, C>,
        gain: &Tensor<f32, C>,
        bias: &Tensor<f32, C>,
        epsilon: f32,
    ) -> Tensor<f32, T, C> {
        let d = x - x.mean_keepdim(-1);
        d * ((d * d).mean_keepdim(-1) + epsilon).rsqrt() * gain + bias
    }

    fn linear<T, K, N>(
        x: &Tensor<f32, T, K>,
        w: &Tensor<f32, K, N>,
        bias: &Tensor<f32, N>,
    ) -> Tensor<f32, T, N> {
        x.matmul(w) + bias
    }

    fn linear_gelu<T, K, N>(
        x: &Tensor<f32, T, K>,
        w: &Tensor<f32, K, N>,
        bias: &Tensor<f32, N>,
    ) -> Tensor<f32, T, N> {
        linear(x, w, bias).gelu()
    }

    fn linear_gelu_tanh<T, K, N>(
        x: &Tensor<f32, T, K>,
        w: &Tensor<f32, K, N>,
        bias: &Tensor<f32, N>,
    ) -> Tensor<f32, T, N> {
        linear(x, w, bias).gelu_tanh()
    }

    fn linear_relu<T, K, N>(
        x: &Tensor<f32, T, K>,
        w: &Tensor<f32, K, N>,
        bias: &Tensor<f32, N>,
    ) -> Tensor<f32, T, N> {
        linear(x, w, bias).relu()
    }

    fn linear_silu<T, K, N>(
        x: &Tensor<f32, T, K>,
        w: &Tensor<f32, K, N>,
        bias: &Tensor<f32, N>,
    ) -> Tensor<f32, T, N> {
        linear(x, w, bias).silu()
    }

    fn linear_plus<T, K, N>(
        x: &Tensor<f32, T, K>,
        w: &Tensor<f32, K, N>,
        bias: &Tensor<f32, N>,
        residual: &Tensor<f32, T, N>,
    ) -> Tensor<f32, T, N> {
        linear(x, w, bias) + residual
    }
);

/// What follows the first dense layer of a block.
#[derive(Clone, Copy)]
pub enum Activation {
    Gelu,
    GeluTanh,
    Relu,
    Silu,
}

impl Activation {
    /// The one that a setting names, as transformers does.
    pub fn named(settings: &Settings, name: &str, usual: Self) -> Result<Self> {
        const NAMES: [(&str, Activation); 9] = [
            ("gelu", Activation::Gelu),
            ("gelu_python", Activation::Gelu),
            ("gelu_new", Activation::GeluTanh),
            ("gelu_fast", Activation::GeluTanh),
            ("gelu_accurate", Activation::GeluTanh),
            ("gelu_pytorch_tanh", Activation::GeluTanh),
            ("relu", Activation::Relu),
            ("silu", Activation::Silu),
            ("swish", Activation::Silu),
        ];
        settings.get(name).map_or(Ok(usual), |_| settings.choose(name, &NAMES))
    }
}

/// Layer normalisation.
pub struct Norm<H: Hardware> {
    gain: On<H>,
    bias: On<H>,
    epsilon: f32,
}

impl<H: Hardware> Norm<H> {
    pub fn load(hardware: &H, weights: &Weights, name: &str, width: usize, epsilon: f32) -> Result<Self> {
        let load = |part| hardware.upload(weights.get(&format!("{name}.{part}"), &[width])?);
        Ok(Self { gain: load("weight")?, bias: load("bias")?, epsilon })
    }

    pub fn apply(&self, x: &On<H>) -> Result<On<H>> {
        Ok(layer_norm(x, &self.gain, &self.bias, self.epsilon)?)
    }
}

/// A dense layer.
pub struct Linear<H: Hardware> {
    /// A row for each input, and a column for each output.
    weight: On<H>,
    bias: On<H>,
}

impl<H: Hardware> Linear<H> {
    /// Loads a layer whose weight has a row for each input, as GPT-2's do.
    pub fn load(hardware: &H, weights: &Weights, name: &str, inputs: usize, outputs: usize) -> Result<Self> {
        Ok(Self {
            weight: hardware.upload(weights.get(&format!("{name}.weight"), &[inputs, outputs])?)?,
            bias: hardware.upload(weights.get(&format!("{name}.bias"), &[outputs])?)?,
        })
    }

    /// Loads layers whose weights have a row for each output, as `torch.nn.Linear`'s do, as one layer that
    /// gives their outputs side by side.
    pub fn load_transposed(
        hardware: &H,
        weights: &Weights,
        names: &[String],
        inputs: usize,
        outputs: usize,
    ) -> Result<Self> {
        let (mut weight, mut bias) = (vec![], vec![]);
        for name in names {
            weight.extend_from_slice(weights.get(&format!("{name}.weight"), &[outputs, inputs])?.as_slice());
            bias.extend_from_slice(weights.get(&format!("{name}.bias"), &[outputs])?.as_slice());
        }
        let weight = Tensor::from_vec([bias.len(), inputs], weight)?.t().to_tensor();
        Ok(Self { weight: hardware.upload(weight)?, bias: hardware.upload(bias.into())? })
    }

    pub fn apply(&self, x: &On<H>) -> Result<On<H>> {
        Ok(linear(x, &self.weight, &self.bias)?)
    }

    pub fn apply_then(&self, x: &On<H>, activation: Activation) -> Result<On<H>> {
        let Self { weight, bias } = self;
        Ok(match activation {
            Activation::Gelu => linear_gelu(x, weight, bias)?,
            Activation::GeluTanh => linear_gelu_tanh(x, weight, bias)?,
            Activation::Relu => linear_relu(x, weight, bias)?,
            Activation::Silu => linear_silu(x, weight, bias)?,
        })
    }

    pub fn apply_plus(&self, x: &On<H>, residual: &On<H>) -> Result<On<H>> {
        Ok(linear_plus(x, &self.weight, &self.bias, residual)?)
    }
}
