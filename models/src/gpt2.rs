//! GPT-2, from tokens to the logits of the next one.

use anyhow::{Result, ensure};
use morok::Tensor;
use serde::Deserialize;

use crate::hardware::{Hardware, On};
use crate::layers::{Activation, Linear, Norm};
use crate::settings::Settings;
use crate::weights::WeightsFile;

morok::kernel!(
    fn embed<T, V, L, C>(
        tokens: &Tensor<u32, T>,
        words: &Tensor<f32, V, C>,
        places: &Tensor<f32, L, C>,
        start: usize,
    ) -> Tensor<f32, T, C> {
        tensor(|t, c| words[[tokens[t], c]] + places[[start + t, c]])
    }

    /// Adds the keys and values of `T` tokens to the cache, after `start` others, and attends to them all.
    fn attend<T, H, L, D>(
        qkv: &Tensor<f32, T, { 3 * H * D }>,
        keys: &mut Tensor<f32, H, L, D>,
        values: &mut Tensor<f32, H, L, D>,
        start: usize,
    ) -> Tensor<f32, T, { H * D }> {
        let heads = qkv.reshape([T, 3 * H, D]).permute([1, 0, 2]);
        *keys.narrow(1, start, T) = heads.narrow(0, H, H);
        *values.narrow(1, start, T) = heads.narrow(0, 2 * H, H);

        let seen = start + T;
        let scores = heads.narrow(0, 0, H).matmul(keys.narrow(1, 0, seen).t()) * (D as f32).rsqrt();
        let causal = tensor([T, seen], |i, j| j <= start + i);
        let shares = select(causal, scores, f32::NEG_INFINITY).softmax(-1);
        shares.matmul(values.narrow(1, 0, seen)).permute([1, 0, 2]).reshape([T, H * D])
    }

    fn last_logits<T, V, C>(x: &Tensor<f32, T, C>, words: &Tensor<f32, V, C>) -> Tensor<f32, V> {
        tensor(|v| sum(|c| x[[T - 1, c]] * words[[v, c]]))
    }

    /// The token with the highest logit.
    pub fn likeliest<V>(logits: &Tensor<f32, V>) -> u32 {
        logits.argmax() as u32
    }

    /// A token drawn from the softmax of `logits / temperature`: the likeliest, once each has Gumbel noise.
    pub fn sample<V>(logits: &Tensor<f32, V>, temperature: f32, seed: u32, step: u32) -> u32 {
        let noise = tensor([V], |v| {
            // SplitMix64, whose top bits make a number strictly between 0 and 1.
            let z = ((seed as u64) << 32) + (step as u64 * V as u64 + v as u64) * 0x9e37_79b9_7f4a_7c15;
            let z = (z ^ (z >> 30)) * 0xbf58_476d_1ce4_e5b9;
            let z = (z ^ (z >> 27)) * 0x94d0_49bb_1331_11eb;
            let uniform = ((z >> 41) as f32 + 0.5) / 8_388_608.0;
            -(-uniform.ln()).ln()
        });
        (logits + temperature * noise).argmax() as u32
    }
);

/// What `config.json` says of the model.
#[derive(Clone, Deserialize)]
pub struct Config {
    /// The number of different tokens.
    pub vocab_size: usize,
    /// The most tokens that it can see.
    pub n_positions: usize,
    /// The numbers for each token.
    pub n_embd: usize,
    /// The number of attention heads.
    pub n_head: usize,
    /// The number of blocks.
    pub n_layer: usize,
    /// What normalisation adds to a variance.
    pub layer_norm_epsilon: f32,
    /// The token that ends a text.
    pub eos_token_id: u32,
    n_inner: Option<usize>,
    #[serde(flatten)]
    others: Settings,
}

/// The model's weights.
pub struct Gpt2<H: Hardware> {
    /// Its sizes.
    pub config: Config,
    hardware: H,
    activation: Activation,
    words: On<H>,
    /// What gives the logits, if `words` does not.
    head: Option<On<H>>,
    places: On<H>,
    blocks: Vec<Block<H>>,
    norm: Norm<H>,
}

struct Block<H: Hardware> {
    attention_norm: Norm<H>,
    qkv: Linear<H>,
    merge: Linear<H>,
    mlp_norm: Norm<H>,
    up: Linear<H>,
    down: Linear<H>,
}

/// The keys and values of the tokens so far, in each block.
pub struct Cache<H: Hardware> {
    blocks: Vec<(On<H>, On<H>)>,
    len: usize,
}

impl<H: Hardware> Gpt2<H> {
    /// Loads the model on to the device.
    pub fn load(hardware: &H, config: Config, file: &WeightsFile) -> Result<Self> {
        config.others.require_type("gpt2")?;
        config.others.allow("scale_attn_weights", &[true])?;
        config.others.allow("scale_attn_by_inverse_layer_idx", &[false])?;
        let activation = Activation::named(&config.others, "activation_function", Activation::GeluTanh)?;
        let has_head = config.others.choose("tie_word_embeddings", &[(true, false), (false, true)])?;

        let (weights, width) = (file.weights("transformer.")?, config.n_embd);
        ensure!(config.n_head > 0 && width.is_multiple_of(config.n_head), "`n_head` must divide `n_embd`");
        let norm = |name: &str| Norm::load(hardware, &weights, name, width, config.layer_norm_epsilon);
        let table = |name, rows| hardware.upload(weights.get(name, &[rows, width])?);
        let wide = config.n_inner.unwrap_or(4 * width);
        let block = |n| {
            let linear = |name, inputs, outputs| {
                Linear::load(hardware, &weights, &format!("h.{n}.{name}"), inputs, outputs)
            };
            Ok(Block {
                attention_norm: norm(&format!("h.{n}.ln_1"))?,
                qkv: linear("attn.c_attn", width, 3 * width)?,
                merge: linear("attn.c_proj", width, width)?,
                mlp_norm: norm(&format!("h.{n}.ln_2"))?,
                up: linear("mlp.c_fc", width, wide)?,
                down: linear("mlp.c_proj", wide, width)?,
            })
        };
        Ok(Self {
            hardware: hardware.clone(),
            activation,
            words: table("wte.weight", config.vocab_size)?,
            head: has_head.then(|| table("lm_head.weight", config.vocab_size)).transpose()?,
            places: table("wpe.weight", config.n_positions)?,
            blocks: (0..config.n_layer).map(block).collect::<Result<_>>()?,
            norm: norm("ln_f")?,
            config,
        })
    }

    /// An empty cache with room for `capacity` tokens.
    pub fn cache(&self, capacity: usize) -> Result<Cache<H>> {
        let Config { n_head, n_embd, .. } = self.config;
        let zeros = || self.hardware.upload(Tensor::try_zeros([n_head, capacity, n_embd / n_head])?);
        Ok(Cache {
            blocks: self.blocks.iter().map(|_| Ok((zeros()?, zeros()?))).collect::<Result<_>>()?,
            len: 0,
        })
    }

    /// The logits of the token after `tokens`, which follow those in the cache and are added to it.
    pub fn forward(&self, tokens: &[u32], cache: &mut Cache<H>) -> Result<On<H>> {
        let mut x =
            embed(&self.hardware.upload(tokens.to_vec().into())?, &self.words, &self.places, cache.len)?;
        for (block, (keys, values)) in self.blocks.iter().zip(&mut cache.blocks) {
            let qkv = block.qkv.apply(&block.attention_norm.apply(&x)?)?;
            x = block.merge.apply_plus(&attend(&qkv, keys, values, cache.len)?, &x)?;
            let hidden = block.up.apply_then(&block.mlp_norm.apply(&x)?, self.activation)?;
            x = block.down.apply_plus(&hidden, &x)?;
        }
        cache.len += tokens.len();
        Ok(last_logits(&self.norm.apply(&x)?, self.head.as_ref().unwrap_or(&self.words))?)
    }
}
