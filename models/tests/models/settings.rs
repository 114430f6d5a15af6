//! Tiny models in folders, with each setting and way of saving, beside plain loops.
//!
//! Their attention gives zeros and their other matrices are identities, which leaves the activation and the pooling.

use std::fs;

use anyhow::Result;
use morok::{Element, Tensor, bf16, f16};
use morok_models::classify::Classifier;
use morok_models::files::Source;
use morok_models::generate::Generator;
use morok_models::hardware::Host;
use morok_models::search::Embedder;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::reference::assert_close;

const WIDTH: usize = 4;
const WORDS: [&str; 5] = ["a", "b", "c", "d", "e"];

type Vector = [f32; WIDTH];

/// Every type holds these exactly.
fn word(token: usize) -> Vector {
    std::array::from_fn(|c| ((token * 7 + c * c * 3 + token * c) % 11) as f32 / 4.0 - 1.0)
}

fn norm(x: Vector) -> Vector {
    let centred = x.map(|value| value - x.iter().sum::<f32>() / WIDTH as f32);
    centred.map(|value| value / (dot(centred, centred) / WIDTH as f32 + 1e-5).sqrt())
}

fn dot(a: Vector, b: Vector) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn plus(a: Vector, b: Vector) -> Vector {
    std::array::from_fn(|c| a[c] + b[c])
}

type Activation = fn(f32) -> f32;

const ACTIVATIONS: [(&str, Activation); 3] = [
    ("relu", |x| x.max(0.0)),
    ("silu", |x| x / (1.0 + (-x).exp())),
    ("gelu_new", |x| 0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044715 * x * x * x)).tanh())),
];

struct Model {
    folder: TempDir,
    config: Value,
    tensors: Vec<(String, Tensor<f32>)>,
}

impl Model {
    fn new(config: Value, tables: [&str; 2]) -> Result<Self> {
        let words = Tensor::from_fn([WORDS.len(), WIDTH], |[token, c]| word(token)[c]);
        let tensors = vec![(tables[0].into(), words), (tables[1].into(), Tensor::zeros([8, WIDTH]))];
        let model = Self { folder: tempdir()?, config, tensors };
        let vocab: Value = WORDS.into_iter().zip(0..).collect();
        let words = json!({"type": "WordLevel", "vocab": vocab, "unk_token": "a"});
        model.write("tokenizer.json", json!({"model": words, "pre_tokenizer": {"type": "Whitespace"}}))?;
        Ok(model)
    }

    fn layer(&mut self, name: &str, weight: Tensor<f32>) {
        let bias = Tensor::zeros([weight.shape()[weight.rank() - 1]]);
        self.tensors.extend([(format!("{name}.weight"), weight), (format!("{name}.bias"), bias)]);
    }

    fn finish(
        mut self,
        prefix: &str,
        norms: [&str; 3],
        zeros: &[&str],
        identities: [&str; 2],
    ) -> Result<Self> {
        let identity = Tensor::from_fn([WIDTH; 2], |[i, j]| f32::from(i == j));
        norms.iter().for_each(|name| self.layer(name, Tensor::full([WIDTH], 1.0)));
        zeros.iter().for_each(|name| self.layer(&format!("{prefix}{name}"), Tensor::zeros([WIDTH; 2])));
        identities.iter().for_each(|name| self.layer(&format!("{prefix}{name}"), identity.clone()));
        self.save("model.safetensors", &self.tensors, |x| x)?;
        Ok(self)
    }

    fn bert() -> Result<Self> {
        let config = json!({
            "vocab_size": WORDS.len(), "type_vocab_size": 1, "max_position_embeddings": 8, "hidden_size": WIDTH,
            "intermediate_size": WIDTH, "num_attention_heads": 1, "num_hidden_layers": 1, "layer_norm_eps": 1e-5,
            "hidden_act": "relu",
        });
        let mut model = Self::new(
            config,
            ["embeddings.word_embeddings.weight", "embeddings.position_embeddings.weight"],
        )?;
        model.tensors.push(("embeddings.token_type_embeddings.weight".into(), Tensor::zeros([1, WIDTH])));
        model.finish(
            "encoder.layer.0.",
            [
                "embeddings.LayerNorm",
                "encoder.layer.0.attention.output.LayerNorm",
                "encoder.layer.0.output.LayerNorm",
            ],
            &["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"],
            ["intermediate.dense", "output.dense"],
        )
    }

    fn gpt2() -> Result<Self> {
        let config = json!({
            "vocab_size": WORDS.len(), "n_positions": 8, "n_embd": WIDTH, "n_inner": WIDTH, "n_head": 1, "n_layer": 1,
            "layer_norm_epsilon": 1e-5, "eos_token_id": 0,
        });
        let mut model = Self::new(config, ["wte.weight", "wpe.weight"])?;
        model.layer("h.0.attn.c_attn", Tensor::zeros([WIDTH, 3 * WIDTH]));
        model.tensors.push(("lm_head.weight".into(), model.tensors[0].1.flip(0)?.to_tensor()));
        model.finish("h.0.", ["h.0.ln_1", "h.0.ln_2", "ln_f"], &["attn.c_proj"], ["mlp.c_fc", "mlp.c_proj"])
    }

    fn save<T: Element>(
        &self,
        file: &str,
        tensors: &[(String, Tensor<f32>)],
        to: fn(f32) -> T,
    ) -> Result<()> {
        let convert =
            |x: &Tensor<f32>| Tensor::from_vec(x.shape(), x.iter().map(|&x| to(x)).collect()).unwrap();
        let tensors: Vec<_> = tensors.iter().map(|(name, x)| (name, convert(x))).collect();
        let bytes = safetensors::serialize(tensors.iter().map(|(name, x)| (name, x)), None)?;
        Ok(fs::write(self.folder.path().join(file), bytes)?)
    }

    fn write(&self, file: &str, value: Value) -> Result<()> {
        let path = self.folder.path().join(file);
        fs::create_dir_all(path.with_file_name(""))?;
        Ok(fs::write(path, value.to_string())?)
    }

    /// The folder, once its `config.json` has these settings too.
    fn with(&self, settings: Value) -> Result<Source> {
        let members = [&self.config, &settings].into_iter().filter_map(Value::as_object).flatten();
        self.write("config.json", members.map(|(name, value)| (name, value.clone())).collect())?;
        Ok(Source::Folder(self.folder.path().into()))
    }

    /// The vector of "b c d", which is padded to the length of another sentence.
    fn embed(&self, settings: Value) -> Result<Vec<f32>> {
        let vectors = Embedder::load(&Host, &self.with(settings)?)?.embed(&["b c d", "a a a a e"])?.vectors;
        Ok(vectors.index_axis(0, 0)?.to_vec())
    }

    fn logits(&self, settings: Value) -> Result<Vec<f32>> {
        let model = Generator::load(&Host, &self.with(settings)?)?.model;
        Ok(model.forward(&[1, 2], &mut model.cache(2)?)?.into_vec())
    }
}

/// What the tiny BERT makes of "b c d", when `pool` combines the three values of a channel.
fn embedding(activation: Activation, pool: fn([f32; 3]) -> f32) -> Vector {
    let tokens = [1, 2, 3].map(|token| norm(norm(word(token)))).map(|x| norm(plus(x, x.map(activation))));
    let pooled: Vector = std::array::from_fn(|c| pool(tokens.map(|x| x[c])));
    pooled.map(|value| value / dot(pooled, pooled).sqrt())
}

fn usual_embedding() -> Vector {
    embedding(ACTIVATIONS[0].1, |[a, b, c]| a + b + c)
}

#[track_caller]
fn assert_says<T>(result: Result<T>, words: &str) {
    let message = format!("{:#}", result.map(drop).expect_err(words));
    assert!(message.contains(words), "{message}");
}

#[test]
fn the_activation_and_the_head_are_those_of_the_configuration() -> Result<()> {
    let (bert, gpt2) = (Model::bert()?, Model::gpt2()?);
    for (name, activation) in ACTIVATIONS {
        assert_close(
            &bert.embed(json!({"hidden_act": name}))?,
            &embedding(activation, |[a, b, c]| a + b + c),
        );
        let last = norm(plus(word(2), norm(word(2)).map(activation)));
        for (is_tied, order) in [(true, [0, 1, 2, 3, 4]), (false, [4, 3, 2, 1, 0])] {
            let found = gpt2.logits(json!({"activation_function": name, "tie_word_embeddings": is_tied}))?;
            assert_close(&found, &order.map(|token| dot(last, word(token))));
        }
    }
    Ok(())
}

#[test]
fn the_pooling_is_that_of_the_modules() -> Result<()> {
    type Pool = fn([f32; 3]) -> f32;
    let bert = Model::bert()?;
    bert.write("modules.json", json!([{"path": "pool", "type": "sentence_transformers.models.Pooling"}]))?;
    assert_says(bert.embed(json!({})), "has no pool/config.json");
    let ways: [(Value, Pool); 5] = [
        (json!({"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}), |[a, _, _]| a),
        (json!({"pooling_mode_max_tokens": true}), |[a, b, c]| a.max(b).max(c)),
        (json!({"pooling_mode_mean_sqrt_len_tokens": true}), |[a, b, c]| a + b + c),
        (json!({"pooling_mode": "lasttoken"}), |[_, _, c]| c),
        (json!({"pooling_mode": ["weightedmean"]}), |[a, b, c]| a + 2.0 * b + 3.0 * c),
    ];
    for (settings, pool) in ways {
        bert.write("pool/config.json", settings)?;
        assert_close(&bert.embed(json!({}))?, &embedding(ACTIVATIONS[0].1, pool));
    }
    Ok(())
}

#[test]
fn prompts_and_the_limit_on_tokens_count() -> Result<()> {
    let bert = Model::bert()?;
    bert.write("sentence_bert_config.json", json!({"max_seq_length": 3}))?;
    bert.write("config_sentence_transformers.json", json!({"prompts": {"query": "b c ", "document": "b "}}))?;
    let embedder = Embedder::load(&Host, &bert.with(json!({}))?)?;
    for found in [embedder.embed_query("d")?, embedder.embed(&["c d e"])?] {
        assert_close(found.vectors.as_slice(), &usual_embedding());
    }
    Ok(())
}

#[test]
fn any_other_setting_that_matters_is_refused_by_name() -> Result<()> {
    let (bert, gpt2) = (Model::bert()?, Model::gpt2()?);
    let each = |settings: Value| {
        let settings = settings.as_object().cloned().into_iter().flatten();
        settings.map(|(name, value)| (format!("`{name}`"), json!({name: value})))
    };
    let for_bert = json!({
        "hidden_act": "mish", "model_type": "roberta", "position_embedding_type": "relative_key", "is_decoder": true,
        "auto_map": {"AutoModel": "own.Model"}, "quantization_config": {"bits": 4},
    });
    each(for_bert).for_each(|(name, setting)| assert_says(bert.embed(setting), &name));
    let for_gpt2 = json!({
        "activation_function": "tanh", "model_type": "gpt_bigcode", "scale_attn_weights": false,
        "scale_attn_by_inverse_layer_idx": true,
    });
    each(for_gpt2).for_each(|(name, setting)| assert_says(gpt2.logits(setting), &name));
    for (file, settings, words) in [
        (
            "modules.json",
            json!([{"path": "2_Dense", "type": "sentence_transformers.models.Dense"}]),
            "Dense`",
        ),
        ("1_Pooling/config.json", json!({"pooling_mode": ["cls", "max"]}), "`pooling_mode`"),
        ("1_Pooling/config.json", json!({"pooling_mode_median": true}), "pooling_mode_median"),
        ("sentence_bert_config.json", json!({"do_lower_case": true}), "`do_lower_case`"),
        ("config_sentence_transformers.json", json!({"similarity_fn_name": "dot"}), "`similarity_fn_name`"),
    ] {
        bert.write(file, settings)?;
        assert_says(bert.embed(json!({})), words);
        fs::remove_file(bert.folder.path().join(file))?;
    }

    let usual = json!({"input_size": [3, 8, 8], "crop_pct": 1.0, "mean": [0, 0, 0], "std": [1, 1, 1]});
    let timm = Model::new(json!({"num_classes": 2, "pretrained_cfg": usual}), ["a", "b"])?;
    let refused =
        |name: &str, settings| assert_says(Classifier::load(&Host, &timm.with(settings).unwrap()), name);
    let for_network =
        json!({"architecture": "seresnet18", "global_pool": "max", "model_args": {"act_layer": "silu"}});
    each(for_network).for_each(|(name, setting)| refused(&name, setting));
    let for_pictures =
        json!({"interpolation": "lanczos", "crop_mode": "squash", "input_size": [3, 8, 9], "crop_pct": 2});
    for (name, value) in for_pictures.as_object().into_iter().flatten() {
        let mut preparation = usual.clone();
        preparation[name] = value.clone();
        refused(&format!("`{name}`"), json!({"pretrained_cfg": preparation}));
    }
    Ok(())
}

#[test]
fn weights_may_be_halves_and_in_shards() -> Result<()> {
    let bert = Model::bert()?;
    let (whole, (first, second)) = (bert.folder.path().join("model.safetensors"), bert.tensors.split_at(6));
    bert.save("model.safetensors", &bert.tensors, f16::from_f32)?;
    assert_close(&bert.embed(json!({}))?, &usual_embedding());
    bert.save("model.safetensors", &bert.tensors, |x| x as i8)?;
    assert_says(bert.embed(json!({})), "holds I8");
    fs::remove_file(whole)?;

    let index = |other: &str| {
        let places = bert
            .tensors
            .iter()
            .enumerate()
            .map(|(at, (name, _))| (name, if at < 6 { "1.st" } else { other }));
        bert.write("model.safetensors.index.json", json!({"weight_map": places.collect::<Value>()}))
    };
    index("2.st")?;
    bert.save("1.st", first, bf16::from_f32)?;
    assert_says(bert.embed(json!({})), "has no 2.st");
    bert.save("2.st", second, f64::from)?;
    assert_close(&bert.embed(json!({}))?, &usual_embedding());
    index("../2.st")?;
    assert_says(bert.embed(json!({})), "`../2.st`, which is outside");
    Ok(())
}

#[test]
fn a_picture_is_scaled_with_the_model_s_filter() -> Result<()> {
    let (folder, resnet) = (tempdir()?, Source::new(morok_models::RESNET)?);
    fs::copy(resnet.path("model.safetensors")?, folder.path().join("model.safetensors"))?;
    let preparation = json!({
        "input_size": [3, 4, 4], "crop_pct": 1.0, "mean": [0, 0, 0], "std": [1, 1, 1], "interpolation": "bilinear",
    });
    let config = json!({"num_classes": 1000, "pretrained_cfg": preparation});
    fs::write(folder.path().join("config.json"), config.to_string())?;
    let classifier = Classifier::load(&Host, &Source::Folder(folder.path().into()))?;
    let scaled = classifier.prepare(Tensor::from_fn([2, 2, 3], |[_, j, _]| 255 * j as u8))?;
    assert_close(&scaled.index_axis(2, 0)?.index_axis(0, 1)?.to_vec(), &[0.0, 0.25, 0.75, 1.0]);
    Ok(())
}
