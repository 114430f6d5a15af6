//! A model's files, from a folder or from the Hugging Face hub, and the user's text files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokenizers::Tokenizer;

use crate::hub::Repository;
use crate::weights::WeightsFile;

/// Where a model's files are.
pub enum Source {
    /// In a folder.
    Folder(PathBuf),
    /// On the hub, or already in its cache on this machine.
    Hub(Repository),
}

impl Source {
    /// The folder of this name if there is one, and else the hub's model.
    pub fn new(name: &str) -> Result<Self> {
        if Path::new(name).is_dir() {
            return Ok(Self::Folder(name.into()));
        }
        ensure!(!Path::new(name).exists(), "{name} is a file; name the folder that holds the model's files");
        let is_word = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let Some((owner, model)) = name.split_once('/').filter(|(a, b)| is_word(a) && is_word(b)) else {
            bail!(
                "there is no folder `{name}`, and a model on the hub has a name like `openai-community/gpt2`"
            );
        };
        Ok(Self::Hub(Repository::new(owner, model)?))
    }

    /// The path of a file, which is downloaded if need be, or `None` if the model has no such file.
    fn find(&self, file: &str) -> Result<Option<PathBuf>> {
        let is_inside = Path::new(file).components().all(|part| matches!(part, Component::Normal(_)));
        ensure!(is_inside, "the model names the file `{file}`, which is outside it");
        match self {
            Self::Folder(folder) => {
                Ok(Some(folder.join(file)).filter(|path| path.symlink_metadata().is_ok()))
            }
            Self::Hub(model) => model.find(file),
        }
    }

    fn lacks(&self, file: &str) -> anyhow::Error {
        match self {
            Self::Folder(folder) => anyhow!("the folder {} has no {file}", folder.display()),
            Self::Hub(model) => {
                anyhow!("`{}` is not a folder, and the hub has no {file} for it", model.name())
            }
        }
    }

    /// The path of a file that the model must have.
    pub fn path(&self, file: &str) -> Result<PathBuf> {
        self.find(file)?.ok_or_else(|| self.lacks(file))
    }

    /// The contents of a file, if the model has it. It must describe a `kind` of thing.
    pub fn json<T: DeserializeOwned>(&self, file: &str, kind: &str) -> Result<Option<T>> {
        let Some(path) = self.find(file)? else { return Ok(None) };
        serde_json::from_str(&read_text(&path)?)
            .map(Some)
            .with_context(|| format!("{} does not describe {kind}", path.display()))
    }

    /// The same, for a file that the model must have.
    pub fn required<T: DeserializeOwned>(&self, file: &str, kind: &str) -> Result<T> {
        self.json(file, kind)?.ok_or_else(|| self.lacks(file))
    }

    /// The contents of `config.json`, which must describe a `kind` of model.
    pub fn config<T: DeserializeOwned>(&self, kind: &str) -> Result<T> {
        self.required("config.json", kind)
    }

    /// The model's tokenizer, which neither pads nor truncates.
    pub fn tokenizer(&self) -> Result<Tokenizer> {
        let path = self.path("tokenizer.json")?;
        let mut tokenizer: Tokenizer = read_text(&path)?
            .parse()
            .map_err(|error| anyhow!("{} is truncated or not a tokenizer: {error}", path.display()))?;
        tokenizer.with_padding(None).with_truncation(None).map_err(anyhow::Error::from_boxed)?;
        Ok(tokenizer)
    }

    /// The model's weights, from one file or from shards.
    pub fn weights(&self) -> Result<WeightsFile> {
        const WHOLE: &str = "model.safetensors";
        const INDEX: &str = "model.safetensors.index.json";
        #[derive(Deserialize)]
        struct Index {
            weight_map: BTreeMap<String, String>,
        }
        let has_cached_shards =
            matches!(self, Self::Hub(model) if model.is_cached(INDEX) && !model.is_cached(WHOLE));
        if !has_cached_shards && let Some(path) = self.find(WHOLE)? {
            return WeightsFile::open(path.clone(), vec![path]);
        }
        let index: Index = self.json(INDEX, "shards")?.ok_or_else(|| self.lacks(WHOLE))?;
        let shards = BTreeSet::from_iter(index.weight_map.into_values());
        WeightsFile::open(
            self.path(INDEX)?,
            shards.iter().map(|shard| self.path(shard)).collect::<Result<_>>()?,
        )
    }
}

/// The text of a file in UTF-8, or with a byte-order mark in UTF-16. Each line ends with `\n` alone.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if let Some(at) = text.find(|c| c == '\0' || malformed && c == char::REPLACEMENT_CHARACTER) {
        let line = text[..at].matches('\n').count() + 1;
        bail!("line {line} of {} is not UTF-8 text; save the file as UTF-8", path.display());
    }
    Ok(text)
}

/// The lines of a text file that are not blank, each with its number.
pub fn read_lines(path: &Path) -> Result<Vec<(usize, String)>> {
    let text = read_text(path)?;
    let lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let lines: Vec<_> = lines.map(|(number, line)| (number, line.to_owned())).collect();
    ensure!(!lines.is_empty(), "{} has no text", path.display());
    Ok(lines)
}
