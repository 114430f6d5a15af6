//! These tests download the models, unless the hub's cache on this machine has them.

mod command_line;
mod reference;
mod settings;

use std::sync::LazyLock;

use serde_json::Value;

/// What PyTorch gives, as `pytorch.py record` wrote it.
static REFERENCE: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../reference.json")).expect("the reference is JSON"));

const DISTILGPT2: &str = "distilbert/distilgpt2";

/// The channel `c` of a pixel of the picture that `pytorch.py` draws.
fn pattern([i, j, c]: [usize; 3]) -> u8 {
    let rings = (i.abs_diff(90).pow(2) + j.abs_diff(130).pow(2)) / (40 + 25 * c) % 200;
    (rings + (i + 2 * j) / 16 % 2 * 55) as u8
}
