//! The models in Morok.

use anyhow::Result;
use morok::Tensor;
use morok_models::classify::Classifier;
use morok_models::files::Source;
use morok_models::gpt2::{Gpt2, likeliest};
use morok_models::hardware::Host;
use morok_models::search::Embedder;

use crate::{Job, Models, Row, Timing};

pub struct Morok {
    gpt2: Gpt2<Host>,
    embedder: Embedder<Host>,
    classifier: Classifier<Host>,
}

impl Models for Morok {
    fn load(job: &Job) -> Result<Self> {
        let [gpt2, minilm, resnet] =
            [&job.gpt2, &job.minilm, &job.resnet].map(|path| Source::Folder(path.clone()));
        Ok(Self {
            gpt2: Gpt2::load(&Host, gpt2.config("GPT-2")?, &gpt2.weights()?)?,
            embedder: Embedder::load(&Host, &minilm)?,
            classifier: Classifier::load(&Host, &resnet)?,
        })
    }

    fn time(&self, job: &Job, row: Row) -> Result<Timing> {
        let prefill = || -> Result<_> {
            let mut cache = self.gpt2.cache(job.prompt.len() + job.steps)?;
            Ok((self.gpt2.forward(&job.prompt, &mut cache)?, cache))
        };
        match row {
            Row::Prefill => Timing::of(|| Ok(prefill()?.0.into_vec())),
            Row::Decode => {
                let (mut logits, mut cache) = prefill()?;
                let step = |_| {
                    let token = likeliest(&logits)?;
                    logits = self.gpt2.forward(&[token], &mut cache)?;
                    Ok(token as f32)
                };
                Timing::of(|| (0..job.steps).map(step).collect())
            }
            Row::Sentences => Timing::of(|| Ok(self.embedder.embed(&job.sentences())?.vectors.into_vec())),
            Row::Picture => {
                let picture = Tensor::from_slice([224, 224, 3], &job.picture)?;
                Timing::of(|| Ok(self.classifier.model.forward(&picture)?.into_vec()))
            }
        }
    }
}
