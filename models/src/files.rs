//! A model's files, from a folder or from the Hugging Face hub, and the user's text files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClientSync, HFRepositorySync, RepoTypeModel};
use indicatif::{ProgressBar, ProgressStyle};
use serde::de::DeserializeOwned;
use tokenizers::Tokenizer;

use crate::weights::WeightsFile;

/// Where a model's files are.
pub enum Source {
    /// In a folder.
    Folder(PathBuf),
    /// On the hub, or already in its cache on this machine.
    Hub(HFRepositorySync<RepoTypeModel>),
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
        Ok(Self::Hub(HFClientSync::new()?.model(owner, model)))
    }

    /// The path of one file, which is downloaded if need be.
    pub fn path(&self, file: &str) -> Result<PathBuf> {
        match self {
            Self::Folder(folder) => {
                let path = folder.join(file);
                ensure!(path.is_file(), "the folder {} has no {file}", folder.display());
                Ok(path)
            }
            Self::Hub(model) => {
                let request = || model.download_file().filename(file);
                // Forcing the download replaces what the cache may still hold of a damaged file.
                let download = |_| request().force_download(true).progress(Bar::new(file)).send();
                request().local_files_only(true).send().or_else(download).map_err(|error| {
                    anyhow!(
                        "`{}` is not a folder, and the hub did not give its {file}: {error}",
                        model.repo_path()
                    )
                })
            }
        }
    }

    /// The contents of `config.json`, which must describe a `kind` of model.
    pub fn config<T: DeserializeOwned>(&self, kind: &str) -> Result<T> {
        let path = self.path("config.json")?;
        serde_json::from_str(&read_text(&path)?)
            .with_context(|| format!("{} does not describe {kind}", path.display()))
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

    /// The model's weights.
    pub fn weights(&self) -> Result<WeightsFile> {
        WeightsFile::open(&self.path("model.safetensors")?)
    }
}

/// Shows a download on the terminal.
struct Bar(ProgressBar);

impl Bar {
    fn new(file: &str) -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left");
        Self(
            ProgressBar::no_length()
                .with_style(style.expect("the template is valid"))
                .with_message(file.to_owned()),
        )
    }
}

impl ProgressHandler for Bar {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else { return };
        match event {
            DownloadEvent::Start { total_bytes, .. } => self.0.set_length(*total_bytes),
            DownloadEvent::Progress { files } => {
                self.0.set_position(files.iter().map(|f| f.bytes_completed).sum())
            }
            DownloadEvent::AggregateProgress { bytes_completed, .. } => self.0.set_position(*bytes_completed),
            DownloadEvent::Complete => self.0.finish_and_clear(),
        }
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
