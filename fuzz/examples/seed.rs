//! Fills `corpus/` for every target, from the kernels and the IR files in the repository.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use morok_core::syntax::check_source;
use morok_core::tuning::{Knob, Tuning};

/// The longest seed, which is also the longest input that libFuzzer then makes.
const MAX_BYTES: usize = 2048;

/// The text up to the end of its first pair of braces that no other bracket encloses, and the place of that pair.
fn through_braces(text: &str) -> Option<(&str, usize)> {
    let (mut depth, mut open) = (0u32, 0);
    for (at, byte) in text.bytes().enumerate().take(MAX_BYTES) {
        match byte {
            b'(' | b'[' | b'{' => (depth, open) = (depth + 1, if depth == 0 { at } else { open }),
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        // Braces in a type, as in `{ N - 1 }>`, are not the body.
        if (byte, depth) == (b'}', 0) && !text[at + 1..].starts_with(['>', ',']) {
            return Some((&text[..=at], open));
        }
    }
    None
}

fn main() -> io::Result<()> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut count = 0;
    let mut add = |target: &str, seed: &str| {
        let folder = here.join("corpus").join(target);
        count += 1;
        fs::create_dir_all(&folder)?;
        if seed.len() <= MAX_BYTES { fs::write(folder.join(format!("seed{count}")), seed) } else { Ok(()) }
    };
    let root = here.join("..");
    let files = Command::new("git").args(["ls-files", "*.rs", "*.md", "*.ir"]).current_dir(&root).output()?;
    for path in String::from_utf8_lossy(&files.stdout).lines() {
        let text = fs::read_to_string(root.join(path))?;
        if path.ends_with(".ir") {
            text.split("; expect\n").try_for_each(|listing| add("ir", listing))?;
        }
        let starting = |word| text.match_indices(word).filter_map(|(at, _)| through_braces(&text[at..]));
        for (block, open) in starting("kernel! {") {
            add("front_end", &block[open + 1..block.len() - 1])?;
        }
        for (source, _) in starting("fn ") {
            for function in check_source(source).unwrap_or_default() {
                add("front_end", source)?;
                add("compiler", source)?;
                add("graph", &function.to_text())?;
            }
        }
    }
    for knob in Knob::ALL {
        let tuning = Tuning::default().with(knob, *knob.legal().end()).expect("the value is legal");
        add("schedule", &tuning.to_string())?;
    }
    Ok(())
}
