//! The models in candle. BERT and ResNet are candle's own. It has no GPT-2, so that is built from its layers.

use anyhow::Result;
use candle_core::Device::Cpu;
use candle_core::{DType, IndexOp, Module, Tensor};
use candle_nn::kv_cache::KvCache;
use candle_nn::{Func, LayerNorm, Linear, VarBuilder};
use candle_transformers::models::{bert, resnet};
use morok_models::files::Source;
use morok_models::recipe::Recipe;
use morok_models::{gpt2, search};
use tokenizers::Tokenizer;

use crate::{Job, Models, Row, Timing};

pub struct Candle {
    gpt2: Gpt2,
    bert: bert::BertModel,
    width: usize,
    tokenizer: Tokenizer,
    resnet: Func<'static>,
}

impl Models for Candle {
    fn load(job: &Job) -> Result<Self> {
        let [gpt2, minilm, resnet] =
            [&job.gpt2, &job.minilm, &job.resnet].map(|path| Source::Folder(path.clone()));
        let weights = |source: &Source| -> Result<_> {
            let bytes = std::fs::read(source.path("model.safetensors")?)?;
            Ok(VarBuilder::from_buffered_safetensors(bytes, DType::F32, &Cpu)?)
        };
        let config: bert::Config = minilm.config("BERT")?;
        Ok(Self {
            gpt2: Gpt2::load(gpt2.config("GPT-2")?, &weights(&gpt2)?)?,
            bert: bert::BertModel::load(weights(&minilm)?, &config)?,
            width: config.hidden_size,
            tokenizer: search::tokenizer(&minilm, Recipe::read(&minilm)?.tokens)?,
            resnet: resnet::resnet18(1000, weights(&resnet)?)?,
        })
    }

    fn time(&self, job: &Job, row: Row) -> Result<Timing> {
        let prefill = || -> Result<_> {
            let cache = |_| KvCache::new(1, job.prompt.len() + job.steps);
            let mut caches: Vec<_> = self.gpt2.blocks.iter().map(cache).collect();
            Ok((self.gpt2.forward(&job.prompt, &mut caches)?, caches))
        };
        match row {
            Row::Prefill => Timing::of(|| Ok(prefill()?.0.to_vec1()?)),
            Row::Decode => {
                let (mut logits, mut caches) = prefill()?;
                let step = |_| {
                    let token: u32 = logits.argmax(0)?.to_scalar()?;
                    logits = self.gpt2.forward(&[token], &mut caches)?;
                    Ok(token as f32)
                };
                Timing::of(|| (0..job.steps).map(step).collect())
            }
            Row::Sentences => Timing::of(|| {
                let embed = |batch: &[&[u32]]| self.embed(batch);
                Ok(search::embed_in_batches(&self.tokenizer, &job.sentences(), self.width, embed)?
                    .vectors
                    .into_vec())
            }),
            Row::Picture => {
                let picture = Tensor::from_slice(&job.picture, (1, 224, 224, 3), &Cpu)?;
                let picture = picture.permute((0, 3, 1, 2))?.contiguous()?;
                Timing::of(|| Ok(self.resnet.forward(&picture)?.flatten_all()?.to_vec1()?))
            }
        }
    }
}

impl Candle {
    fn embed(&self, batch: &[&[u32]]) -> Result<Vec<f32>> {
        let longest = batch.iter().map(|tokens| tokens.len()).max().unwrap_or(0);
        let padded = |value: fn(&u32) -> u32| {
            let all =
                batch.iter().flat_map(|tokens| (0..longest).map(move |t| tokens.get(t).map_or(0, value)));
            Tensor::from_vec(all.collect(), (batch.len(), longest), &Cpu)
        };
        let (tokens, real) = (padded(|&token| token)?, padded(|_| 1)?);
        let x = self.bert.forward(&tokens, &tokens.zeros_like()?, Some(&real))?;
        let total = x.broadcast_mul(&real.to_dtype(DType::F32)?.unsqueeze(2)?)?.sum(1)?;
        Ok(total.broadcast_div(&total.sqr()?.sum_keepdim(1)?.sqrt()?)?.flatten_all()?.to_vec1()?)
    }
}

struct Gpt2 {
    config: gpt2::Config,
    words: Tensor,
    places: Tensor,
    blocks: Vec<Block>,
    norm: LayerNorm,
}

struct Block {
    norms: [LayerNorm; 2],
    qkv: Linear,
    merge: Linear,
    up: Linear,
    down: Linear,
}

impl Gpt2 {
    fn load(config: gpt2::Config, weights: &VarBuilder) -> Result<Self> {
        let width = config.n_embd;
        let norm =
            |name: &str| candle_nn::layer_norm(width, f64::from(config.layer_norm_epsilon), weights.pp(name));
        let block = |n| {
            let linear = |name, inputs: usize, outputs: usize| -> Result<_> {
                let layer = weights.pp(format!("h.{n}.{name}"));
                let weight = layer.get((inputs, outputs), "weight")?.t()?.contiguous()?;
                Ok(Linear::new(weight, Some(layer.get(outputs, "bias")?)))
            };
            Ok(Block {
                norms: [norm(&format!("h.{n}.ln_1"))?, norm(&format!("h.{n}.ln_2"))?],
                qkv: linear("attn.c_attn", width, 3 * width)?,
                merge: linear("attn.c_proj", width, width)?,
                up: linear("mlp.c_fc", width, 4 * width)?,
                down: linear("mlp.c_proj", 4 * width, width)?,
            })
        };
        Ok(Self {
            words: weights.get((config.vocab_size, width), "wte.weight")?,
            places: weights.get((config.n_positions, width), "wpe.weight")?,
            blocks: (0..config.n_layer).map(block).collect::<Result<_>>()?,
            norm: norm("ln_f")?,
            config,
        })
    }

    fn forward(&self, tokens: &[u32], caches: &mut [KvCache]) -> Result<Tensor> {
        let (len, start, heads) = (tokens.len(), caches[0].current_seq_len(), self.config.n_head);
        let head_width = self.config.n_embd / heads;
        let hidden = |i, j| if j > start + i { f32::NEG_INFINITY } else { 0.0 };
        let mask = (0..len).flat_map(|i| (0..start + len).map(move |j| hidden(i, j)));
        let mask = Tensor::from_vec(mask.collect(), (len, start + len), &Cpu)?;

        let mut x =
            (self.words.embedding(&Tensor::new(tokens, &Cpu)?)? + self.places.narrow(0, start, len)?)?;
        for (block, cache) in self.blocks.iter().zip(caches) {
            let qkv = x.apply(&block.norms[0])?.apply(&block.qkv)?.reshape((len, 3, heads, head_width))?;
            let part = |n: usize| qkv.i((.., n))?.transpose(0, 1)?.contiguous();
            let (keys, values) = cache.append(&part(1)?, &part(2)?)?;
            let scores = (part(0)? / (head_width as f64).sqrt())?.matmul(&keys.t()?)?;
            let scores = if len > 1 { scores.broadcast_add(&mask)? } else { scores };
            let attended = candle_nn::ops::softmax_last_dim(&scores)?.matmul(&values)?;
            x = (attended.transpose(0, 1)?.flatten_from(1)?.apply(&block.merge)? + x)?;
            x = (x.apply(&block.norms[1])?.apply(&block.up)?.gelu()?.apply(&block.down)? + x)?;
        }
        Ok(x.narrow(0, len - 1, 1)?.apply(&self.norm)?.matmul(&self.words.t()?)?.squeeze(0)?)
    }
}
