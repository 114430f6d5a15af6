//! Image classification with ResNet-18.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Error, Result, ensure};
use morok::Tensor;
use serde::Deserialize;

use crate::files::Source;
use crate::hardware::{Hardware, On};
use crate::input;
use crate::resnet::ResNet;
use crate::settings::Settings;

morok::kernel!(
    /// The Catmull-Rom filter, which is 0 from a distance of 2.
    #[morok(helper)]
    fn cubic(distance: f32) -> f32 {
        let d = distance.abs().min(2.0);
        if d < 1.0 { (1.5 * d - 2.5) * d * d + 1.0 } else { ((2.5 - 0.5 * d) * d - 4.0) * d + 2.0 }
    }

    /// The middle `side` rows of `x`, once it is scaled to `rows` of them. Shrinking widens the filter.
    #[morok(helper)]
    fn resample<N, A, B>(
        x: &Tensor<f32, N, A, B>,
        rows: i64,
        side: usize,
        is_cubic: bool,
    ) -> Tensor<f32, side, A, B> {
        let (step, skipped) = (N as f32 / rows as f32, ((rows - side) as f32 / 2.0).round_ties_even());
        let width = step.max(1.0);
        tensor(|i, a, b| {
            let centre = (i as f32 + skipped + 0.5) * step;
            let first = ((centre - 2.0 * width + 0.5) as i64).max(0);
            let count = ((centre + 2.0 * width + 0.5) as i64).min(N) - first;
            let weight = |k| {
                let distance = ((first + k) as f32 + 0.5 - centre) / width;
                if is_cubic { cubic(distance) } else { (1.0 - distance.abs()).max(0.0) }
            };
            sum([count], |k| weight(k) * x[[first + k, a, b]]) / sum([count], |k| weight(k))
        })
    }

    /// Scales a picture so that its shorter side is `shorter`, and standardises a square from its middle.
    fn prepare<H, W>(
        picture: &Tensor<u8, H, W, 3>,
        shorter: i64,
        side: usize,
        is_cubic: bool,
        mean: [f32; 3],
        deviation: [f32; 3],
    ) -> Tensor<f32, side, side, 3> {
        let strip = resample(picture as f32, H * shorter / H.min(W), side, is_cubic).permute([1, 0, 2]);
        let square = resample(strip, W * shorter / H.min(W), side, is_cubic).permute([1, 0, 2]);
        (square.clamp(0.0, 255.0) / 255.0 - mean) / deviation
    }

    fn probabilities<N>(logits: &Tensor<f32, 1, N>) -> Tensor<f32, N> {
        logits.squeeze(0).softmax(0)
    }
);

/// What timm's `config.json` says of the model.
#[derive(Deserialize)]
struct Config {
    num_classes: usize,
    pretrained_cfg: Preparation,
    label_names: Option<Vec<String>>,
    #[serde(flatten)]
    others: Settings,
}

#[derive(Deserialize)]
struct Preparation {
    input_size: [usize; 3],
    /// The share of the shorter side that the network sees.
    crop_pct: f64,
    mean: [f32; 3],
    std: [f32; 3],
    #[serde(flatten)]
    others: Settings,
}

/// A network, and how it wants its pictures.
pub struct Classifier<H: Hardware> {
    /// The network.
    pub model: ResNet<H>,
    /// The number of classes.
    pub classes: usize,
    /// Their names, if the model has them.
    pub labels: Option<Vec<String>>,
    hardware: H,
    preparation: Preparation,
    is_cubic: bool,
}

impl<H: Hardware> Classifier<H> {
    /// Loads the model on to the device.
    pub fn load(hardware: &H, source: &Source) -> Result<Self> {
        let Config { num_classes: classes, pretrained_cfg: preparation, label_names: labels, others } =
            source.config("one of timm's models")?;
        others.allow("architecture", &["resnet18", "resnet34"])?;
        others.allow("global_pool", &["avg"])?;
        others.forbid(&["model_args"])?;
        let Preparation { input_size: [channels, height, width], crop_pct, others, .. } = &preparation;
        ensure!(*channels == 3 && height == width, "the model's `input_size` must be a square of 3 channels");
        ensure!(*crop_pct > 0.0 && *crop_pct <= 1.0, "the model's `crop_pct` must be above 0, and at most 1");
        others.allow("crop_mode", &["center"])?;
        let is_cubic = others.choose("interpolation", &[("bicubic", true), ("bilinear", false)])?;

        let model = ResNet::load(hardware, classes, &source.weights()?)?;
        Ok(Self { model, classes, labels, hardware: hardware.clone(), preparation, is_cubic })
    }

    /// What the network takes, from a picture of shape `[height, width, 3]`.
    pub fn prepare(&self, picture: Tensor<u8>) -> Result<On<H>> {
        ensure!(!picture.is_empty(), "the picture is empty");
        let Preparation { input_size: [_, side, _], crop_pct, mean, std, .. } = self.preparation;
        let shorter = (side as f64 / crop_pct) as i64;
        Ok(prepare(&self.hardware.upload(picture)?, shorter, side, self.is_cubic, mean, std)?)
    }

    /// The number and probability of the `count` likeliest classes, the likeliest first.
    pub fn classify(&self, picture: Tensor<u8>, count: usize) -> Result<Vec<(usize, f32)>> {
        let logits = self.model.forward(&self.prepare(picture)?)?;
        Ok(crate::highest(self.hardware.download(probabilities(&logits)?)?.as_slice(), count))
    }
}

/// The pixels of a PNG or JPEG over a white ground, the way up that its camera recorded.
pub fn read_picture(path: &Path) -> Result<Tensor<u8>> {
    let picture = input::read(path).map_err(Error::from_boxed)?.into_rgba8();
    let shape = [picture.height() as usize, picture.width() as usize, 3];
    Ok(Tensor::try_from_fn(shape, |[i, j, c]| {
        let pixel = picture[(j as u32, i as u32)];
        (255.0 * input::over_white(f32::from(pixel[c]) / 255.0, f32::from(pixel[3]) / 255.0)).round() as u8
    })?)
}

/// The names of ImageNet's 1,000 classes. timm's models lack them, so they come from another's configuration.
pub fn imagenet_labels() -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Labelled {
        id2label: BTreeMap<usize, String>,
    }
    let config: Labelled = Source::new("microsoft/resnet-50")?.config("the classes")?;
    Ok(config.id2label.into_values().collect())
}
