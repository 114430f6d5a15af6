//! GPT-2, MiniLM and ResNet-18, with all of their arithmetic in Morok kernels.
//!
//! [`gpt2`], [`bert`] and [`resnet`] are the networks. [`generate`], [`search`] and [`classify`] put each to work
//! on text or pictures.

pub mod bert;
pub mod classify;
pub mod files;
pub mod generate;
pub mod gpt2;
pub mod hardware;
pub mod hub;
#[path = "../../examples/common/input.rs"]
mod input;
mod layers;
pub mod recipe;
pub mod resnet;
pub mod search;
mod settings;
pub mod weights;

/// The hub's name for GPT-2.
pub const GPT2: &str = "openai-community/gpt2";
/// The hub's name for MiniLM.
pub const MINILM: &str = "sentence-transformers/all-MiniLM-L6-v2";
/// The hub's name for ResNet-18.
pub const RESNET: &str = "timm/resnet18.a1_in1k";

/// The place and value of the `count` highest scores, the highest first.
pub fn highest(scores: &[f32], count: usize) -> Vec<(usize, f32)> {
    let mut ranked: Vec<_> = scores.iter().copied().enumerate().collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked.truncate(count);
    ranked
}
