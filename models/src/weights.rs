//! The tensors of a model's safetensors files, by name.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use memmap2::Mmap;
use morok::safetensors::Loaded;
use morok::{Element, Tensor, bf16, f16};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError, SafeTensors};

/// A model's open safetensors files: one, or its shards.
pub struct WeightsFile {
    /// The one file, or the index of the shards.
    path: PathBuf,
    shards: Vec<(PathBuf, Mmap)>,
}

impl WeightsFile {
    /// Opens the shards. `path` stands for them all in messages.
    pub fn open(path: PathBuf, shards: Vec<PathBuf>) -> Result<Self> {
        let open = |shard: PathBuf| {
            // SAFETY: the map is only read, while a model loads, and nothing changes a model's file then.
            let bytes = File::open(&shard).and_then(|file| unsafe { Mmap::map(&file) });
            let bytes = bytes.with_context(|| format!("cannot read {}", shard.display()))?;
            Ok((shard, bytes))
        };
        Ok(Self { path, shards: shards.into_iter().map(open).collect::<Result<_>>()? })
    }

    /// Its tensors. Files saved with a task's head put `prefix` before the names of the others.
    pub fn weights<'a>(&'a self, prefix: &'a str) -> Result<Weights<'a>> {
        use SafeTensorError::{HeaderTooSmall, InvalidHeaderLength, MetadataIncompleteBuffer};
        let parse = |(path, bytes): &'a (PathBuf, Mmap)| {
            let (path, len) = (path.display(), bytes.len());
            SafeTensors::deserialize(bytes).map_err(|error| match error {
                HeaderTooSmall | InvalidHeaderLength | MetadataIncompleteBuffer => anyhow!(
                    "{path} is truncated or damaged: its {len} bytes are not what its header describes; delete it \
                     and download it again"
                ),
                error => anyhow!("{path} is not a safetensors file ({error})"),
            })
        };
        Ok(Weights { file: self, prefix, shards: self.shards.iter().map(parse).collect::<Result<_>>()? })
    }
}

/// The tensors of a [`WeightsFile`].
pub struct Weights<'a> {
    file: &'a WeightsFile,
    prefix: &'a str,
    shards: Vec<SafeTensors<'a>>,
}

impl Weights<'_> {
    /// Whether there is a tensor of this name.
    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// A copy of the tensor as `f32`. It must have this shape.
    pub fn get(&self, name: &str, shape: &[usize]) -> Result<Tensor<f32>> {
        let path = self.file.path.display();
        let view = self
            .find(name)
            .with_context(|| format!("{path} has no tensor `{name}`, so it holds another kind of model"))?;
        let found = view.shape();
        ensure!(found == shape, "`{name}` in {path} has shape {found:?}, but this model needs {shape:?}");
        let tensor = match view.dtype() {
            Dtype::F32 => Tensor::try_from(&view),
            Dtype::F16 => converted(&view, f16::to_f32),
            Dtype::BF16 => converted(&view, bf16::to_f32),
            Dtype::F64 => converted(&view, |x: f64| x as f32),
            other => bail!("`{name}` in {path} holds {other}, but must hold F32, F16, BF16 or F64"),
        };
        tensor.with_context(|| format!("cannot load `{name}` from {path}"))
    }

    fn find(&self, name: &str) -> Option<TensorView<'_>> {
        let find = |name: &str| self.shards.iter().find_map(|shard| shard.tensor(name).ok());
        find(name).or_else(|| find(&format!("{}{name}", self.prefix)))
    }
}

fn converted<T: Element>(
    stored: &TensorView,
    convert: impl Fn(T) -> f32,
) -> Result<Tensor<f32>, morok::Error> {
    let (loaded, mut tensor) = (Loaded::<T>::new(stored)?, Tensor::try_zeros(stored.shape())?);
    tensor.as_mut_slice().iter_mut().zip(loaded.view().iter()).for_each(|(to, &from)| *to = convert(from));
    Ok(tensor)
}
