//! BERT and its pooling: from sentences' tokens to unit vectors.

use anyhow::{Result, ensure};
use morok::Tensor;
use serde::Deserialize;

use crate::hardware::{Hardware, On};
use crate::layers::{Activation, Linear, Norm};
use crate::settings::Settings;
use crate::weights::WeightsFile;

// A batch is `B` sentences, padded to `T` tokens. `real` is false for the padding.
morok::kernel!(
    fn embed<B, T, V, L, S, C>(
        tokens: &Tensor<u32, B, T>,
        words: &Tensor<f32, V, C>,
        places: &Tensor<f32, L, C>,
        segments: &Tensor<f32, S, C>,
    ) -> Tensor<f32, { B * T }, C> {
        let x = tensor([B, T, C], |b, t, c| words[[tokens[[b, t]], c]] + segments[[0, c]] + places[[t, c]]);
        x.reshape([B * T, C])
    }

    fn attend<B, T>(
        qkv: &Tensor<f32, { B * T }, { 3 * heads * width }>,
        real: &Tensor<bool, B, T>,
        heads: usize,
        width: usize,
    ) -> Tensor<f32, { B * T }, { heads * width }> {
        let qkv = qkv.reshape([B, T, 3 * heads, width]).permute([0, 2, 1, 3]);
        let (q, k, v) =
            (qkv.narrow(1, 0, heads), qkv.narrow(1, heads, heads), qkv.narrow(1, 2 * heads, heads));
        let scores = q.matmul(k.t()) * (width as f32).rsqrt();
        let shares = select(real.reshape([B, 1, 1, T]), scores, f32::NEG_INFINITY).softmax(-1);
        shares.matmul(v).permute([0, 2, 1, 3]).reshape([B * T, heads * width])
    }

    #[morok(helper)]
    fn direction<B, C>(x: &Tensor<f32, B, C>) -> Tensor<f32, B, C> {
        x / (x * x).sum_keepdim(-1).sqrt().max(1e-12)
    }

    fn pool_sum<B, T, C>(x: &Tensor<f32, { B * T }, C>, shares: &Tensor<f32, B, T>) -> Tensor<f32, B, C> {
        direction((x.reshape([B, T, C]) * shares.unsqueeze(-1)).sum_axis(1))
    }

    fn pool_max<B, T, C>(x: &Tensor<f32, { B * T }, C>, real: &Tensor<bool, B, T>) -> Tensor<f32, B, C> {
        direction(select(real.unsqueeze(-1), x.reshape([B, T, C]), f32::NEG_INFINITY).max_axis(1))
    }
);

/// How the vectors of a sentence's tokens become one.
#[derive(Clone, Copy)]
pub enum Pooling {
    /// Their mean.
    Mean,
    /// Their mean, in which the token at place `t` counts `t + 1` times.
    ByPlace,
    /// The first.
    First,
    /// The last.
    Last,
    /// The greatest value in each channel.
    Max,
}

/// What `config.json` says of the model.
#[derive(Deserialize)]
pub struct Config {
    vocab_size: usize,
    type_vocab_size: usize,
    /// The most tokens in a sentence.
    pub max_position_embeddings: usize,
    /// The numbers for each token and sentence.
    pub hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    layer_norm_eps: f32,
    #[serde(flatten)]
    others: Settings,
}

/// The model's weights.
pub struct Bert<H: Hardware> {
    /// Its sizes.
    pub config: Config,
    hardware: H,
    activation: Activation,
    words: On<H>,
    places: On<H>,
    segments: On<H>,
    norm: Norm<H>,
    blocks: Vec<Block<H>>,
}

struct Block<H: Hardware> {
    qkv: Linear<H>,
    merge: Linear<H>,
    attention_norm: Norm<H>,
    up: Linear<H>,
    down: Linear<H>,
    mlp_norm: Norm<H>,
}

impl<H: Hardware> Bert<H> {
    /// Loads the model on to the device.
    pub fn load(hardware: &H, config: Config, file: &WeightsFile) -> Result<Self> {
        config.others.require_type("bert")?;
        config.others.allow("position_embedding_type", &["absolute"])?;
        config.others.allow("is_decoder", &[false])?;
        let activation = Activation::named(&config.others, "hidden_act", Activation::Gelu)?;

        let weights = file.weights("bert.")?;
        let Config { hidden_size: width, intermediate_size: wide, num_attention_heads: heads, .. } = config;
        ensure!(heads > 0 && width.is_multiple_of(heads), "`num_attention_heads` must divide `hidden_size`");
        let norm = |name: &str| Norm::load(hardware, &weights, name, width, config.layer_norm_eps);
        let table = |name, rows| {
            hardware.upload(weights.get(&format!("embeddings.{name}_embeddings.weight"), &[rows, width])?)
        };
        let block = |n| {
            let path = |name: &str| format!("encoder.layer.{n}.{name}");
            let linear = |names: &[String], inputs, outputs| {
                Linear::load_transposed(hardware, &weights, names, inputs, outputs)
            };
            let qkv = ["attention.self.query", "attention.self.key", "attention.self.value"].map(path);
            Ok(Block {
                qkv: linear(&qkv, width, width)?,
                merge: linear(&[path("attention.output.dense")], width, width)?,
                attention_norm: norm(&path("attention.output.LayerNorm"))?,
                up: linear(&[path("intermediate.dense")], width, wide)?,
                down: linear(&[path("output.dense")], wide, width)?,
                mlp_norm: norm(&path("output.LayerNorm"))?,
            })
        };
        Ok(Self {
            hardware: hardware.clone(),
            activation,
            words: table("word", config.vocab_size)?,
            places: table("position", config.max_position_embeddings)?,
            segments: table("token_type", config.type_vocab_size)?,
            norm: norm("embeddings.LayerNorm")?,
            blocks: (0..config.num_hidden_layers).map(block).collect::<Result<_>>()?,
            config,
        })
    }

    /// A unit vector for each sentence. Their lengths may differ.
    pub fn forward(&self, sentences: &[&[u32]], pooling: Pooling) -> Result<Tensor<f32>> {
        let shape = [sentences.len(), sentences.iter().map(|tokens| tokens.len()).max().unwrap_or(0)];
        let tokens = Tensor::try_from_fn(shape, |[b, t]| sentences[b].get(t).copied().unwrap_or(0))?;
        let real = self.hardware.upload(Tensor::try_from_fn(shape, |[b, t]| t < sentences[b].len())?)?;
        let heads = self.config.num_attention_heads;

        let x = embed(&self.hardware.upload(tokens)?, &self.words, &self.places, &self.segments)?;
        let mut x = self.norm.apply(&x)?;
        for block in &self.blocks {
            let attended = attend(&block.qkv.apply(&x)?, &real, heads, self.config.hidden_size / heads)?;
            x = block.attention_norm.apply(&block.merge.apply_plus(&attended, &x)?)?;
            let hidden = block.up.apply_then(&x, self.activation)?;
            x = block.mlp_norm.apply(&block.down.apply_plus(&hidden, &x)?)?;
        }
        let share: fn(usize, usize) -> f32 = match pooling {
            Pooling::Mean => |t, len| f32::from(t < len),
            Pooling::ByPlace => |t, len| if t < len { (t + 1) as f32 } else { 0.0 },
            Pooling::First => |t, _| f32::from(t == 0),
            Pooling::Last => |t, len| f32::from(t + 1 == len),
            Pooling::Max => return self.hardware.download(pool_max(&x, &real)?),
        };
        let shares = Tensor::try_from_fn(shape, |[b, t]| share(t, sentences[b].len()))?;
        self.hardware.download(pool_sum(&x, &self.hardware.upload(shares)?)?)
    }
}
