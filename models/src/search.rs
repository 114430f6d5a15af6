//! Sentence search with MiniLM.

use anyhow::{Error, Result};
use morok::Tensor;
use tokenizers::{Encoding, Tokenizer, TruncationParams};

use crate::bert::Bert;
use crate::files::Source;
use crate::hardware::{Hardware, On};
use crate::recipe::Recipe;

morok::kernel!(
    /// The cosine of the angle between each unit vector and the query's.
    fn similarities<N, C>(sentences: &Tensor<f32, N, C>, query: &Tensor<f32, 1, C>) -> Tensor<f32, N> {
        (sentences * query).sum_axis(1)
    }
);

/// The sentences that go through the network at once.
pub const BATCH: usize = 32;

/// A network and its tokenizer.
pub struct Embedder<H: Hardware> {
    hardware: H,
    model: Bert<H>,
    tokenizer: Tokenizer,
    recipe: Recipe,
}

/// What an [`Embedder`] makes of sentences.
pub struct Embeddings {
    /// A row of unit length for each sentence.
    pub vectors: Tensor<f32>,
    /// The places of the sentences that were too long, and of which only the start counts.
    pub cut: Vec<usize>,
}

impl<H: Hardware> Embedder<H> {
    /// Loads the model on to the device.
    pub fn load(hardware: &H, source: &Source) -> Result<Self> {
        let (config, recipe) = (source.config("a BERT model")?, Recipe::read(source)?);
        let model = Bert::load(hardware, config, &source.weights()?)?;
        let tokenizer = tokenizer(source, recipe.tokens.min(model.config.max_position_embeddings))?;
        Ok(Self { hardware: hardware.clone(), model, tokenizer, recipe })
    }

    /// The vectors of any number of sentences that are to be searched.
    pub fn embed(&self, sentences: &[&str]) -> Result<Embeddings> {
        self.embed_after(&self.recipe.text_prompt, sentences)
    }

    /// The vector of a query.
    pub fn embed_query(&self, query: &str) -> Result<Embeddings> {
        self.embed_after(&self.recipe.query_prompt, &[query])
    }

    fn embed_after(&self, prompt: &str, sentences: &[&str]) -> Result<Embeddings> {
        let texts: Vec<_> = sentences.iter().map(|sentence| format!("{prompt}{sentence}")).collect();
        let texts: Vec<_> = texts.iter().map(String::as_str).collect();
        embed_in_batches(&self.tokenizer, &texts, self.model.config.hidden_size, |batch| {
            Ok(self.model.forward(batch, self.recipe.pooling)?.into_vec())
        })
    }

    /// Puts vectors where [`Self::rank`] needs them.
    pub fn index(&self, embeddings: Embeddings) -> Result<On<H>> {
        self.hardware.upload(embeddings.vectors)
    }

    /// The place and similarity of the `count` sentences that are nearest to a query, the nearest first.
    pub fn rank(&self, index: &On<H>, query: Embeddings, count: usize) -> Result<Vec<(usize, f32)>> {
        let scores = self.hardware.download(similarities(index, &self.index(query)?)?)?;
        Ok(crate::highest(scores.as_slice(), count))
    }
}

/// The model's tokenizer, which cuts a sentence after this many tokens.
pub fn tokenizer(source: &Source, tokens: usize) -> Result<Tokenizer> {
    let mut tokenizer = source.tokenizer()?;
    let limit = TruncationParams { max_length: tokens, ..TruncationParams::default() };
    tokenizer.with_truncation(Some(limit)).map_err(Error::from_boxed)?;
    Ok(tokenizer)
}

/// Gives `forward` sentences of about one length at a time, so that little of its work is padding. It returns
/// `width` numbers for each.
pub fn embed_in_batches(
    tokenizer: &Tokenizer,
    sentences: &[&str],
    width: usize,
    forward: impl Fn(&[&[u32]]) -> Result<Vec<f32>>,
) -> Result<Embeddings> {
    let encodings = tokenizer.encode_batch_fast(sentences.to_vec(), true).map_err(Error::from_boxed)?;
    let mut order: Vec<(usize, &Encoding)> = encodings.iter().enumerate().collect();
    let cut =
        order.iter().filter(|(_, tokens)| !tokens.get_overflowing().is_empty()).map(|&(n, _)| n).collect();
    order.sort_by_key(|(_, tokens)| tokens.len());

    let mut vectors = Tensor::try_zeros([sentences.len(), width])?;
    for batch in order.chunks(BATCH) {
        let rows = forward(&batch.iter().map(|(_, tokens)| tokens.get_ids()).collect::<Vec<_>>())?;
        for ((n, _), row) in batch.iter().zip(rows.chunks(width)) {
            vectors.as_mut_slice()[n * width..][..width].copy_from_slice(row);
        }
    }
    Ok(Embeddings { vectors, cut })
}
