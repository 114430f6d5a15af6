//! ResNet-18, from a prepared picture to the logits of its classes.
//!
//! Channels come last, as they do in a picture, and each batch normalisation is folded into its convolution.

use anyhow::Result;

use crate::hardware::{Hardware, On};
use crate::layers::Linear;
use crate::weights::{Weights, WeightsFile};

morok::kernel!(
    /// The filters and biases that do the work of a convolution and the normalisation after it.
    fn fold_norm<O, C, K>(
        filters: &Tensor<f32, O, C, K, K>,
        gain: &Tensor<f32, O>,
        bias: &Tensor<f32, O>,
        mean: &Tensor<f32, O>,
        variance: &Tensor<f32, O>,
    ) -> (Tensor<f32, K, K, C, O>, Tensor<f32, O>) {
        let scale = gain / (variance + 1e-5).sqrt();
        (filters.permute([2, 3, 1, 0]) * scale, bias - mean * scale)
    }

    /// A convolution with filters of an odd size `K`, and zeros beyond the edges.
    #[morok(helper)]
    fn convolve<H, W, C, K, O>(
        x: &Tensor<f32, H, W, C>,
        filters: &Tensor<f32, K, K, C, O>,
        bias: &Tensor<f32, O>,
        stride: usize,
    ) -> Tensor<f32, { (H + stride - 1) / stride }, { (W + stride - 1) / stride }, O> {
        tensor(|i, j, o| {
            let pixel = |p, q, c| x.get([i * stride + p - K / 2, j * stride + q - K / 2, c]).unwrap_or(0.0);
            sum([K, K, C], |p, q, c| pixel(p, q, c) * filters[[p, q, c, o]]) + bias[o]
        })
    }

    fn stem<H, W, O>(
        x: &Tensor<f32, H, W, 3>,
        filters: &Tensor<f32, 7, 7, 3, O>,
        bias: &Tensor<f32, O>,
    ) -> Tensor<f32, { (H + 1) / 2 }, { (W + 1) / 2 }, O> {
        convolve(x, filters, bias, 2).relu()
    }

    fn max_pool<H, W, C>(x: &Tensor<f32, H, W, C>) -> Tensor<f32, { (H + 1) / 2 }, { (W + 1) / 2 }, C> {
        tensor(|i, j, c| {
            max([3, 3], |p, q| x.get([2 * i + p - 1, 2 * j + q - 1, c]).unwrap_or(f32::NEG_INFINITY))
        })
    }

    fn conv_relu<H, W, C, O>(
        x: &Tensor<f32, H, W, C>,
        filters: &Tensor<f32, 3, 3, C, O>,
        bias: &Tensor<f32, O>,
    ) -> Tensor<f32, H, W, O> {
        convolve(x, filters, bias, 1).relu()
    }

    fn conv_plus_relu<H, W, C, O>(
        x: &Tensor<f32, H, W, C>,
        filters: &Tensor<f32, 3, 3, C, O>,
        bias: &Tensor<f32, O>,
        residual: &Tensor<f32, H, W, O>,
    ) -> Tensor<f32, H, W, O> {
        (convolve(x, filters, bias, 1) + residual).relu()
    }

    fn halving_conv_relu<H, W, C, O>(
        x: &Tensor<f32, H, W, C>,
        filters: &Tensor<f32, 3, 3, C, O>,
        bias: &Tensor<f32, O>,
    ) -> Tensor<f32, { (H + 1) / 2 }, { (W + 1) / 2 }, O> {
        convolve(x, filters, bias, 2).relu()
    }

    fn halving_shortcut<H, W, C, O>(
        x: &Tensor<f32, H, W, C>,
        filters: &Tensor<f32, 1, 1, C, O>,
        bias: &Tensor<f32, O>,
    ) -> Tensor<f32, { (H + 1) / 2 }, { (W + 1) / 2 }, O> {
        convolve(x, filters, bias, 2)
    }

    fn mean_pool<H, W, C>(x: &Tensor<f32, H, W, C>) -> Tensor<f32, 1, C> {
        x.reshape([H * W, C]).mean_keepdim(0)
    }
);

/// The channels of each stage. Each but the first halves the height and the width.
const STAGES: [usize; 4] = [64, 128, 256, 512];

/// The model's weights.
pub struct ResNet<H: Hardware> {
    stem: Conv<H>,
    blocks: Vec<Block<H>>,
    classifier: Linear<H>,
}

struct Block<H: Hardware> {
    first: Conv<H>,
    second: Conv<H>,
    /// Only a block that halves has one.
    shortcut: Option<Conv<H>>,
}

struct Conv<H: Hardware> {
    filters: On<H>,
    bias: On<H>,
}

impl<H: Hardware> Conv<H> {
    fn load(hardware: &H, weights: &Weights, [conv, norm]: [String; 2], shape: [usize; 4]) -> Result<Self> {
        let filters = hardware.upload(weights.get(&format!("{conv}.weight"), &shape)?)?;
        let [gain, bias, mean, variance] = ["weight", "bias", "running_mean", "running_var"]
            .map(|part| hardware.upload(weights.get(&format!("{norm}.{part}"), &shape[..1])?));
        let (filters, bias) = fold_norm(&filters, &gain?, &bias?, &mean?, &variance?)?;
        Ok(Self { filters, bias })
    }
}

impl<H: Hardware> ResNet<H> {
    /// Loads the model, with the names that timm and torchvision give its weights, on to the device.
    pub fn load(hardware: &H, classes: usize, file: &WeightsFile) -> Result<Self> {
        let weights = file.weights("")?;
        let stem = Conv::load(hardware, &weights, ["conv1", "bn1"].map(String::from), [STAGES[0], 3, 7, 7])?;
        let (mut blocks, mut inputs) = (vec![], STAGES[0]);
        for (stage, outputs) in (1..).zip(STAGES) {
            // ResNet-18 has two blocks in each stage, and ResNet-34 has more.
            for n in (0..).take_while(|n| *n < 2 || weights.has(&format!("layer{stage}.{n}.conv1.weight"))) {
                let conv = |names: [&str; 2], inputs, size| {
                    let names = names.map(|name| format!("layer{stage}.{n}.{name}"));
                    Conv::load(hardware, &weights, names, [outputs, inputs, size, size])
                };
                let shortcut = (inputs != outputs).then(|| conv(["downsample.0", "downsample.1"], inputs, 1));
                blocks.push(Block {
                    first: conv(["conv1", "bn1"], inputs, 3)?,
                    second: conv(["conv2", "bn2"], outputs, 3)?,
                    shortcut: shortcut.transpose()?,
                });
                inputs = outputs;
            }
        }
        let classifier = Linear::load_transposed(hardware, &weights, &["fc".to_owned()], inputs, classes)?;
        Ok(Self { stem, blocks, classifier })
    }

    /// One row of logits, for a picture of shape `[height, width, 3]`.
    pub fn forward(&self, picture: &On<H>) -> Result<On<H>> {
        let mut x = max_pool(&stem(picture, &self.stem.filters, &self.stem.bias)?)?;
        for Block { first, second, shortcut } in &self.blocks {
            let (hidden, residual) = match shortcut {
                None => (conv_relu(&x, &first.filters, &first.bias)?, x),
                Some(shortcut) => (
                    halving_conv_relu(&x, &first.filters, &first.bias)?,
                    halving_shortcut(&x, &shortcut.filters, &shortcut.bias)?,
                ),
            };
            x = conv_plus_relu(&hidden, &second.filters, &second.bias, &residual)?;
        }
        self.classifier.apply(&mean_pool(&x)?)
    }
}
