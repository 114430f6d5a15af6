//! Text generation with GPT-2.

use anyhow::{Error, Result, ensure};
use tokenizers::Tokenizer;

use crate::files::Source;
use crate::gpt2::{Gpt2, likeliest, sample};
use crate::hardware::Hardware;

/// How tokens are chosen.
#[derive(Clone, Copy)]
pub struct Sampling {
    /// What the logits are divided by. At 0, each token is the likeliest.
    pub temperature: f32,
    /// The same seed gives the same text.
    pub seed: u32,
}

impl Sampling {
    /// The likeliest token at each step.
    pub const GREEDY: Self = Self { temperature: 0.0, seed: 0 };
}

/// A network and its tokenizer.
pub struct Generator<H: Hardware> {
    /// The network.
    pub model: Gpt2<H>,
    tokenizer: Tokenizer,
}

impl<H: Hardware> Generator<H> {
    /// Loads the model on to the device.
    pub fn load(hardware: &H, source: &Source) -> Result<Self> {
        let config = source.config("a GPT-2 model")?;
        Ok(Self { tokenizer: source.tokenizer()?, model: Gpt2::load(hardware, config, &source.weights()?)? })
    }

    /// The tokens of a prompt, which must leave the model room for another.
    pub fn encode(&self, prompt: &str) -> Result<Vec<u32>> {
        let tokens = self.tokenizer.encode(prompt, false).map_err(Error::from_boxed)?.get_ids().to_vec();
        let (len, limit) = (tokens.len(), self.model.config.n_positions);
        ensure!(len > 0, "the prompt is empty");
        ensure!(
            len <= limit,
            "the prompt has {len} tokens, but the model can see at most {limit}; shorten it"
        );
        Ok(tokens)
    }

    /// The most tokens that the model can add to a prompt.
    pub fn room(&self, prompt: &[u32]) -> usize {
        (self.model.config.n_positions + 1).saturating_sub(prompt.len())
    }

    /// Up to `count` tokens after the prompt, each computed when it is asked for. They end early with the text,
    /// or with the model's [room](Self::room).
    pub fn tokens(
        &self,
        prompt: &[u32],
        count: usize,
        Sampling { temperature, seed }: Sampling,
    ) -> Result<impl Iterator<Item = Result<u32>>> {
        let count = count.min(self.room(prompt));
        let (mut cache, mut unseen) = (self.model.cache(prompt.len() + count)?, prompt.to_vec());
        let next = move |step: usize| {
            let logits = self.model.forward(&unseen, &mut cache)?;
            let token = match temperature {
                0.0 => likeliest(&logits)?,
                _ => sample(&logits, temperature, seed, step as u32)?,
            };
            unseen = vec![token];
            Ok(token)
        };
        let end = self.model.config.eos_token_id;
        Ok((0..count).map(next).take_while(move |token| !matches!(token, Ok(token) if *token == end)))
    }

    /// A function that gives the text of each token in turn. It holds back a part of a character until the
    /// token that completes it.
    pub fn decoder(&self) -> impl FnMut(u32) -> Result<String> {
        let mut stream = self.tokenizer.decode_stream(false);
        move |token| Ok(stream.step(token).map_err(Error::from_boxed)?.unwrap_or_default())
    }
}
