//! Image classification with ResNet-18.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::{DynamicImage, ImageDecoder, ImageReader};
use morok::Tensor;
use serde::Deserialize;

use crate::files::Source;
use crate::hardware::{Hardware, On};
use crate::resnet::ResNet;

morok::kernel!(
    /// The Catmull-Rom filter, which is 0 from a distance of 2.
    #[morok(helper)]
    fn cubic(distance: f32) -> f32 {
        let d = distance.abs().min(2.0);
        if d < 1.0 { (1.5 * d - 2.5) * d * d + 1.0 } else { ((2.5 - 0.5 * d) * d - 4.0) * d + 2.0 }
    }

    /// The middle `side` rows of `x`, once it is scaled to `rows` of them. Shrinking widens the filter.
    #[morok(helper)]
    fn resample<N, A, B>(x: &Tensor<f32, N, A, B>, rows: i64, side: usize) -> Tensor<f32, side, A, B> {
        let (step, skipped) = (N as f32 / rows as f32, ((rows - side) as f32 / 2.0).round_ties_even());
        let width = step.max(1.0);
        tensor(|i, a, b| {
            let centre = (i as f32 + skipped + 0.5) * step;
            let first = ((centre - 2.0 * width + 0.5) as i64).max(0);
            let count = ((centre + 2.0 * width + 0.5) as i64).min(N) - first;
            let weight = |k| cubic(((first + k) as f32 + 0.5 - centre) / width);
            sum([count], |k| weight(k) * x[[first + k, a, b]]) / sum([count], |k| weight(k))
        })
    }

    /// Scales a picture so that its shorter side is `shorter`, and standardises a square from its middle.
    fn prepare<H, W>(
        picture: &Tensor<u8, H, W, 3>,
        shorter: i64,
        side: usize,
        mean: [f32; 3],
        deviation: [f32; 3],
    ) -> Tensor<f32, side, side, 3> {
        let strip = resample(picture as f32, H * shorter / H.min(W), side).permute([1, 0, 2]);
        let square = resample(strip, W * shorter / H.min(W), side).permute([1, 0, 2]);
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
}

#[derive(Deserialize)]
struct Preparation {
    input_size: [usize; 3],
    /// The share of the shorter side that the network sees.
    crop_pct: f64,
    mean: [f32; 3],
    std: [f32; 3],
}

/// A network, and how it wants its pictures.
pub struct Classifier<H: Hardware> {
    /// The network.
    pub model: ResNet<H>,
    /// The number of classes.
    pub classes: usize,
    hardware: H,
    preparation: Preparation,
}

impl<H: Hardware> Classifier<H> {
    /// Loads the model on to the device.
    pub fn load(hardware: &H, source: &Source) -> Result<Self> {
        let Config { num_classes: classes, pretrained_cfg: preparation } =
            source.config("one of timm's models")?;
        let model = ResNet::load(hardware, classes, &source.weights()?)?;
        Ok(Self { model, classes, hardware: hardware.clone(), preparation })
    }

    /// What the network takes, from a picture of shape `[height, width, 3]`.
    pub fn prepare(&self, picture: Tensor<u8>) -> Result<On<H>> {
        ensure!(!picture.is_empty(), "the picture is empty");
        let Preparation { input_size: [_, side, _], crop_pct, mean, std } = self.preparation;
        Ok(prepare(&self.hardware.upload(picture)?, (side as f64 / crop_pct) as i64, side, mean, std)?)
    }

    /// The number and probability of the `count` likeliest classes, the likeliest first.
    pub fn classify(&self, picture: Tensor<u8>, count: usize) -> Result<Vec<(usize, f32)>> {
        let logits = self.model.forward(&self.prepare(picture)?)?;
        Ok(crate::highest(self.hardware.download(probabilities(&logits)?)?.as_slice(), count))
    }
}

/// The pixels of a PNG or JPEG, the way up that its camera recorded.
pub fn read_picture(path: &Path) -> Result<Tensor<u8>> {
    let decode = || -> Result<_> {
        let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
        let orientation = decoder.orientation()?;
        let mut picture = DynamicImage::from_decoder(decoder)?;
        picture.apply_orientation(orientation);
        Ok(picture.into_rgb8())
    };
    let picture = decode().with_context(|| format!("cannot read {} as a PNG or JPEG", path.display()))?;
    Ok(Tensor::from_vec([picture.height() as usize, picture.width() as usize, 3], picture.into_raw())?)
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
