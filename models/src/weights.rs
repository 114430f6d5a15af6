//! The tensors of a safetensors file, by name.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use memmap2::Mmap;
use morok::Tensor;
use safetensors::{SafeTensorError, SafeTensors};

/// An open safetensors file.
pub struct WeightsFile {
    path: PathBuf,
    bytes: Mmap,
}

impl WeightsFile {
    /// Opens the file.
    pub fn open(path: &Path) -> Result<Self> {
        let map = || {
            // SAFETY: the map is only read, while a model loads, and nothing changes a model's file then.
            unsafe { Mmap::map(&File::open(path)?) }
        };
        let bytes = map().with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { path: path.to_owned(), bytes })
    }

    /// Its tensors. Files saved with a task's head put `prefix` before the names of the others.
    pub fn weights<'a>(&'a self, prefix: &'a str) -> Result<Weights<'a>> {
        use SafeTensorError::{HeaderTooSmall, InvalidHeaderLength, MetadataIncompleteBuffer};
        let (path, len) = (self.path.display(), self.bytes.len());
        let tensors = SafeTensors::deserialize(&self.bytes).map_err(|error| match error {
            HeaderTooSmall | InvalidHeaderLength | MetadataIncompleteBuffer => anyhow!(
                "{path} is truncated or damaged: its {len} bytes are not what its header describes; delete it \
                 and download it again"
            ),
            error => anyhow!("{path} is not a safetensors file ({error})"),
        })?;
        Ok(Weights { path: &self.path, prefix, tensors })
    }
}

/// The tensors of a [`WeightsFile`].
pub struct Weights<'a> {
    path: &'a Path,
    prefix: &'a str,
    tensors: SafeTensors<'a>,
}

impl Weights<'_> {
    /// Whether there is a tensor of this name.
    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// A copy of the tensor, which must have this shape.
    pub fn get(&self, name: &str, shape: &[usize]) -> Result<Tensor<f32>> {
        let path = self.path.display();
        let view = self
            .find(name)
            .with_context(|| format!("{path} has no tensor `{name}`, so it holds another kind of model"))?;
        let found = view.shape();
        ensure!(found == shape, "`{name}` in {path} has shape {found:?}, but this model needs {shape:?}");
        Tensor::try_from(&view).with_context(|| format!("cannot load `{name}` from {path}"))
    }

    fn find(&self, name: &str) -> Option<safetensors::tensor::TensorView<'_>> {
        self.tensors.tensor(name).or_else(|_| self.tensors.tensor(&format!("{}{name}", self.prefix))).ok()
    }
}
