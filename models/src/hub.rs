//! Models on the Hugging Face hub, and in the cache that its Python client shares.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClientSync, HFError, HFRepositorySync, RepoTypeModel};
use indicatif::{ProgressBar, ProgressStyle};

/// Makes the hub's client find the user's cache and token. It takes their home from `HOME` alone, which Windows does
/// not set.
///
/// # Safety
/// No other thread may have started.
pub unsafe fn set_home() {
    if let Some(home) = env::home_dir() {
        // SAFETY: no other thread reads the environment.
        unsafe { env::set_var("HOME", home) };
    }
}

/// The variable that forbids the network, if one does.
fn offline() -> Option<&'static str> {
    let is_on = |value: String| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase());
    ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"].into_iter().find(|name| env::var(name).is_ok_and(is_on))
}

/// A model on the hub.
pub struct Repository(HFRepositorySync<RepoTypeModel>);

impl Repository {
    pub(crate) fn new(owner: &str, model: &str) -> Result<Self> {
        Ok(Self(HFClientSync::new()?.model(owner, model)))
    }

    pub(crate) fn name(&self) -> String {
        self.0.repo_path().to_string()
    }

    pub(crate) fn is_cached(&self, file: &str) -> bool {
        self.0.download_file().filename(file).local_files_only(true).send().is_ok()
    }

    /// The path of a file, which is downloaded if need be, or `None` if the model has no such file.
    pub(crate) fn find(&self, file: &str) -> Result<Option<PathBuf>> {
        let (request, name) = (|| self.0.download_file().filename(file), self.name());
        let outcome = match (request().local_files_only(true).send(), offline()) {
            (known @ (Ok(_) | Err(HFError::EntryNotFound { .. })), _) => known,
            (Err(_), Some(variable)) => bail!(
                "`{name}` is not a folder, its {file} is not in {}, and {variable} forbids asking the hub",
                hf_hub::resolve_cache_dir().display()
            ),
            // Forcing the download replaces what the cache may still hold of a damaged file.
            (Err(_), None) => request().force_download(true).progress(Bar::new(file)).send(),
        };
        match outcome {
            Ok(path) => Ok(Some(path)),
            Err(HFError::EntryNotFound { .. }) => Ok(None),
            Err(error) => {
                Err(anyhow!("`{name}` is not a folder, and the hub did not give its {file}: {error}"))
            }
        }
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
