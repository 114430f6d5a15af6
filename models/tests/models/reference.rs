//! Each model beside PyTorch's recorded results.

use anyhow::Result;
use morok::Tensor;
use morok_models::classify::Classifier;
use morok_models::files::Source;
use morok_models::generate::{Generator, Sampling};
use morok_models::gpt2::sample;
use morok_models::hardware::Host;
use morok_models::search::{BATCH, Embedder};
use morok_models::{GPT2, MINILM, RESNET, highest};
use serde::Deserialize;

use crate::{DISTILGPT2, REFERENCE, pattern};

#[track_caller]
pub fn assert_close(found: &[f32], expected: &[f32]) {
    assert_eq!(found.len(), expected.len());
    let errors = found.iter().zip(expected).map(|(found, expected)| (found - expected).abs());
    let worst = errors.max_by(f32::total_cmp).expect("there are values");
    println!("the worst error is {worst:.1e}");
    assert!(worst <= 1e-3, "the worst error is {worst}");
}

fn check_generation(name: &str) -> Result<()> {
    #[derive(Deserialize)]
    struct Expected {
        prompt: String,
        tokens: Vec<u32>,
        logit_step: usize,
        first_logits: Vec<f32>,
        last_logits: Vec<f32>,
    }
    let expected = Expected::deserialize(&REFERENCE[name])?;
    let generator = Generator::load(&Host, &Source::new(name)?)?;
    let prompt = generator.encode(&expected.prompt)?;
    let tokens = generator.tokens(&prompt, 50, Sampling::GREEDY)?.collect::<Result<Vec<_>>>()?;
    assert_eq!(tokens, expected.tokens);

    // Many tokens at once, into an empty cache and into one that is not.
    let mut cache = generator.model.cache(prompt.len() + tokens.len())?;
    for (tokens, logits) in [(prompt, expected.first_logits), (tokens, expected.last_logits)] {
        let found = generator.model.forward(&tokens, &mut cache)?;
        assert_close(&found.step_by(0, expected.logit_step)?.to_vec(), &logits);
    }
    Ok(())
}

#[test]
fn distilgpt2_gives_the_same_logits_and_tokens() -> Result<()> {
    check_generation(DISTILGPT2)
}

#[test]
fn gpt2_gives_the_same_logits_and_tokens() -> Result<()> {
    check_generation(GPT2)
}

#[test]
fn samples_follow_the_softmax() -> Result<()> {
    let (shares, draws) = ([0.5f32, 0.3, 0.15, 0.05, 0.0], 4000);
    let mut counts = [0.0; 5];
    for draw in 0..draws {
        counts[sample(&shares.map(|share| 0.7 * share.ln()), 0.7, draw % 8, draw / 8)? as usize] += 1.0;
    }
    for (count, share) in counts.into_iter().zip(shares) {
        let deviation = (draws as f32 * share * (1.0 - share)).sqrt();
        assert!((count - draws as f32 * share).abs() <= 4.0 * deviation, "{counts:?}");
    }
    Ok(())
}

#[test]
fn minilm_gives_the_same_embeddings() -> Result<()> {
    #[derive(Deserialize)]
    struct Expected {
        sentences: Vec<String>,
        vectors: Vec<f32>,
    }
    let Expected { sentences, vectors } = Expected::deserialize(&REFERENCE[MINILM])?;
    let embedder = Embedder::load(&Host, &Source::new(MINILM)?)?;

    // Copies of one sentence spread the others over two batches.
    let mut sentences: Vec<_> = sentences.iter().map(String::as_str).collect();
    sentences.resize(BATCH + 2, sentences[2]);
    let found = embedder.embed(&sentences)?;
    assert_close(&found.vectors.as_slice()[..vectors.len()], &vectors);
    assert_close(&found.vectors.index_axis(0, BATCH + 1)?.to_vec(), &vectors[2 * 384..3 * 384]);
    assert_eq!(found.cut, [1]);
    Ok(())
}

#[test]
fn resnet_gives_the_same_logits_and_classes() -> Result<()> {
    #[derive(Deserialize)]
    struct Expected {
        size: [usize; 2],
        logits: Vec<f32>,
    }
    let classifier = Classifier::load(&Host, &Source::new(RESNET)?)?;
    for Expected { size: [height, width], logits } in <[Expected; 2]>::deserialize(&REFERENCE[RESNET])? {
        let picture = Tensor::from_fn([height, width, 3], pattern);
        assert_close(classifier.model.forward(&classifier.prepare(picture.clone())?)?.as_slice(), &logits);

        let total: f32 = logits.iter().map(|logit| logit.exp()).sum();
        let expected = highest(&logits, 5).into_iter().map(|(class, logit)| (class, logit.exp() / total));
        let expected: (Vec<_>, Vec<_>) = expected.unzip();
        let found: (Vec<_>, Vec<_>) = classifier.classify(picture, 5)?.into_iter().unzip();
        assert_eq!(found.0, expected.0);
        assert_close(&found.1, &expected.1);
    }
    Ok(())
}
