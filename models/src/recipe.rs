//! What the files of sentence-transformers say about the steps round a BERT model.

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::bert::Pooling;
use crate::files::Source;
use crate::settings::{Settings, choose};

/// Each way to pool: its name, the flag that older files have for it, and its meaning. Only a vector's direction
/// counts, so what a sum is divided by does not.
const POOLINGS: [(&str, &str, Pooling); 6] = [
    ("mean", "pooling_mode_mean_tokens", Pooling::Mean),
    ("cls", "pooling_mode_cls_token", Pooling::First),
    ("max", "pooling_mode_max_tokens", Pooling::Max),
    ("mean_sqrt_len_tokens", "pooling_mode_mean_sqrt_len_tokens", Pooling::Mean),
    ("weightedmean", "pooling_mode_weightedmean_tokens", Pooling::ByPlace),
    ("lasttoken", "pooling_mode_lasttoken", Pooling::Last),
];

/// The tokens of a sentence that count, if the model does not say.
const USUAL_TOKENS: usize = 256;

/// The steps round the network. A model without these files has mean pooling, and no prompts.
pub struct Recipe {
    /// How the tokens of a sentence become one vector.
    pub pooling: Pooling,
    /// The tokens of a sentence that count.
    pub tokens: usize,
    /// What precedes each query.
    pub query_prompt: String,
    /// What precedes each text that is searched.
    pub text_prompt: String,
}

#[derive(Deserialize)]
struct Module {
    path: String,
    #[serde(rename = "type")]
    class: String,
}

impl Recipe {
    /// Reads the model's files.
    pub fn read(source: &Source) -> Result<Self> {
        let modules: Option<Vec<Module>> = source.json("modules.json", "a list of modules")?;
        // The hub is not asked for files that only such a model has.
        let has_more = modules.is_some() || matches!(source, Source::Folder(_));
        let settings = |file: &str| -> Result<Settings> {
            Ok(if has_more {
                source.json(file, "settings")?.unwrap_or_default()
            } else {
                Settings::default()
            })
        };
        let (mut pooler, mut is_normalised) = (None, false);
        for Module { path, class } in modules.iter().flatten() {
            match class.strip_prefix("sentence_transformers.").and_then(|class| class.rsplit('.').next()) {
                Some("Transformer") if path.is_empty() => {}
                Some("Pooling") => pooler = Some(source.required(&format!("{path}/config.json"), "pooling")?),
                Some("Normalize") => is_normalised = true,
                _ => bail!(
                    "the model's modules.json has `{class}` in `{path}`, which this program does not support"
                ),
            }
        }
        let pooler = pooler.map_or_else(|| settings("1_Pooling/config.json"), Ok)?;
        let (network, model) =
            (settings("sentence_bert_config.json")?, settings("config_sentence_transformers.json")?);
        network.allow("do_lower_case", &[false])?;
        model.allow("similarity_fn_name", &["cosine", "dot"][..1 + usize::from(is_normalised)])?;
        model.forbid(&["truncate_dim"])?;

        let prompt = |names: &[&str]| {
            let names = names.iter().copied().chain(model.get("default_prompt_name").and_then(Value::as_str));
            let mut prompts = names.filter_map(|name| model.get("prompts")?.get(name)?.as_str());
            prompts.find(|prompt| !prompt.is_empty()).unwrap_or_default().to_owned()
        };
        let (query_prompt, text_prompt) = (prompt(&["query"]), prompt(&["document", "passage", "corpus"]));
        let pooling = pooling(&pooler)?;
        if !(query_prompt.is_empty() && text_prompt.is_empty()) {
            pooler.allow("include_prompt", &[true])?;
        }
        let tokens = network.get("max_seq_length").map_or(Ok(USUAL_TOKENS), usize::deserialize).unwrap_or(0);
        ensure!(tokens > 2, "the model's `max_seq_length` must be a whole number above 2");
        Ok(Self { pooling, tokens, query_prompt, text_prompt })
    }
}

fn pooling(settings: &Settings) -> Result<Pooling> {
    let flags = settings.iter().filter(|&(name, value)| name.starts_with("pooling_mode_") && *value == true);
    let name_of = |flag| POOLINGS.iter().find(|way| way.1 == flag).map_or(flag, |way| way.0);
    let modes = match settings.get("pooling_mode") {
        Some(Value::Array(modes)) => modes.clone(),
        Some(mode) => vec![mode.clone()],
        None => flags.map(|(flag, _)| json!(name_of(flag))).collect(),
    };
    match &modes[..] {
        [] => Ok(Pooling::Mean),
        [mode] => choose("pooling_mode", mode, &POOLINGS.map(|(name, _, meaning)| (name, meaning))),
        _ => bail!(
            "the model's `pooling_mode` is {}, but this program supports only one at a time",
            json!(modes)
        ),
    }
}
