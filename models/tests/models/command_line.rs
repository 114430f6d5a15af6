//! The program, as its users run it.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use morok_models::classify::read_picture;
use morok_models::files::{Source, read_lines};
use morok_models::{MINILM, RESNET, highest};
use serde::Deserialize;
use tempfile::tempdir;

use crate::{DISTILGPT2, REFERENCE, pattern};

/// Runs the program in a folder, and gives its exit code, output and messages.
fn run(folder: &Path, arguments: &[&str]) -> Result<(Option<i32>, String, String)> {
    let output =
        Command::new(env!("CARGO_BIN_EXE_morok-models")).current_dir(folder).args(arguments).output()?;
    Ok((output.status.code(), String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?))
}

#[track_caller]
fn assert_refused(folder: &Path, arguments: &[&str], message: &str) {
    let (code, output, messages) = run(folder, arguments).unwrap();
    assert!(code == Some(1) && output.is_empty() && messages.contains(message), "{arguments:?}: {messages}");
}

#[test]
fn five_hundred_tokens_take_few_compilations() -> Result<()> {
    let (folder, expected) = (tempdir()?, &REFERENCE[DISTILGPT2]);
    let [prompt, text] = ["prompt", "text"].map(|key| expected[key].as_str().unwrap());
    fs::write(folder.path().join("prompt.txt"), format!("\u{feff}{prompt}\r\n"))?;
    let arguments = ["generate", "--model", DISTILGPT2, "--file", "prompt.txt", "--tokens", "500"];
    let (_, output, messages) = run(folder.path(), &arguments)?;
    assert!(output.starts_with(&format!("{prompt}{text}")), "{output}{messages}");
    assert!(messages.contains("500 tokens in"), "{messages}");
    let compilations: u32 = messages.split_whitespace().nth_back(1).context("no count")?.parse()?;
    assert!((u32::from(cfg!(feature = "jit"))..=24).contains(&compilations), "{messages}");
    Ok(())
}

#[test]
fn search_finds_lines_by_their_meaning() -> Result<()> {
    let arguments = ["search", "--top", "1", "sentences.txt", "baking bread", "a broken computer"];
    let (_, output, messages) = run(env!("CARGO_MANIFEST_DIR").as_ref(), &arguments)?;
    let lines: Vec<_> = output.lines().collect();
    assert_eq!(lines.len(), 4, "{output}{messages}");
    assert!(lines[1].contains("line 2: Knead") && lines[3].contains("line 9: My laptop"), "{output}");
    Ok(())
}

#[test]
fn classify_names_the_likeliest_class() -> Result<()> {
    let (folder, expected) = (tempdir()?, &REFERENCE[RESNET][1]);
    let [height, width] = <[u32; 2]>::deserialize(&expected["size"])?;
    let pixel = |j, i| image::Rgb([0, 1, 2].map(|c| pattern([i as usize, j as usize, c])));
    image::RgbImage::from_fn(width, height, pixel).save(folder.path().join("rings.png"))?;
    let class = highest(&Vec::deserialize(&expected["logits"])?, 1)[0].0;
    let label = &morok_models::classify::imagenet_labels()?[class];

    let (_, output, messages) = run(folder.path(), &["classify", "--top", "1", "rings.png"])?;
    assert!(
        output.starts_with("rings.png\n") && output.ends_with(&format!("%  {label}\n")),
        "{output}{messages}"
    );
    Ok(())
}

#[test]
fn a_picture_is_read_as_a_viewer_shows_it() -> Result<()> {
    let folder = tempdir()?;
    let (png, jpeg) = (folder.path().join("ink.png"), folder.path().join("cut.jpg"));
    let ink = [[0, 0, 0, 0], [0, 0, 0, 255], [0, 100, 255, 51], [1, 128, 254, 255]];
    image::RgbaImage::from_fn(4, 1, |x, _| image::Rgba(ink[x as usize])).save(&png)?;
    assert_eq!(read_picture(&png)?.as_slice(), [[255; 3], [0; 3], [204, 224, 255], [1, 128, 254]].concat());

    image::RgbImage::from_fn(64, 64, |j, i| image::Rgb([pattern([i as usize, j as usize, 0]); 3]))
        .save(&jpeg)?;
    assert_eq!(read_picture(&jpeg)?.shape(), [64, 64, 3]);
    let whole = fs::read(&jpeg)?;
    fs::write(&jpeg, &whole[..whole.len() - 200])?;
    assert_refused(folder.path(), &["classify", "cut.jpg"], "the JPEG is cut short");
    Ok(())
}

/// Searches with the hub's client offline, and checks that nothing connects to what stands for the hub.
fn search_offline(set_up: impl Fn(&mut Command) -> &mut Command) -> Result<String> {
    let hub = std::net::TcpListener::bind("127.0.0.1:0")?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_morok-models"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).args(["search", "sentences.txt", "baking bread"]);
    command.env("HF_HUB_OFFLINE", "1").env("HF_ENDPOINT", format!("http://{}", hub.local_addr()?));
    let (sender, connections) = std::sync::mpsc::channel();
    std::thread::spawn(move || hub.incoming().try_for_each(|_connection| sender.send(())));
    let output = set_up(&mut command).output()?;
    assert_eq!(connections.try_iter().count(), 0);
    Ok(String::from_utf8([output.stdout, output.stderr].concat())?)
}

#[test]
fn offline_only_the_cache_is_used() -> Result<()> {
    let empty = tempdir()?;
    let said = search_offline(|command| command.env("HF_HUB_CACHE", empty.path()))?;
    assert!(said.contains("config.json is not in") && said.contains("HF_HUB_OFFLINE"), "{said}");
    morok_models::search::Embedder::load(&morok_models::hardware::Host, &Source::new(MINILM)?)?;
    let said = search_offline(|command| command)?;
    assert!(said.contains("line 2: Knead"), "{said}");
    Ok(())
}

/// Windows has no `HOME`.
#[test]
fn the_cache_is_in_the_users_home_without_the_variable() -> Result<()> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_morok-models"));
    for name in ["HOME", "HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "XDG_CACHE_HOME"] {
        command.env_remove(name);
    }
    let output = command.env("HF_HUB_OFFLINE", "1").args(["generate", "a", "--model", "no/such"]).output()?;
    let said = String::from_utf8(output.stderr)?;
    // The client alone falls back on /tmp.
    assert!(said.contains("huggingface") && !said.contains("is not in /tmp/.cache"), "{said}");
    Ok(())
}

#[test]
fn text_files_are_read_as_people_save_them() -> Result<()> {
    let folder = tempdir()?;
    let path = folder.path().join("lines.txt");
    let windows = "\u{feff}café\r\n\r\n \t\r\n  tea \r\n";
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.as_bytes(), &utf16, "café\n\n\ntea".as_bytes(), "café\r\r\rtea\r".as_bytes()] {
        fs::write(&path, bytes)?;
        assert_eq!(read_lines(&path)?, [(1, "café".to_owned()), (4, "tea".to_owned())]);
    }
    Ok(())
}

#[test]
fn bad_input_gets_a_message() -> Result<()> {
    let folder = tempdir()?;
    let folder = folder.path();
    fs::write(folder.join("blank.txt"), "\u{feff}\r\n  \r\n")?;
    fs::write(folder.join("latin1.txt"), b"tea\ncaf\xe9\n")?;
    fs::write(folder.join("long.txt"), ["word"; 1100].join(" "))?;
    assert_refused(folder, &["generate", " "], "the prompt is empty");
    assert_refused(folder, &["generate", "--file", "blank.txt"], "the prompt is empty");
    assert_refused(folder, &["generate", "Hello", "--temperature", "NaN"], "the temperature must be");
    let long = ["generate", "--model", DISTILGPT2, "--file", "long.txt"];
    assert_refused(folder, &long, "the prompt has 1100 tokens, but the model can see at most 1024");
    assert_refused(folder, &["search", "blank.txt", "tea"], "blank.txt has no text");
    assert_refused(folder, &["search", "absent.txt", "tea"], "cannot read absent.txt");
    assert_refused(folder, &["search", "latin1.txt", "tea"], "line 2 of latin1.txt is not UTF-8");
    assert_refused(folder, &["search", "long.txt", ""], "a query is empty");
    assert_refused(folder, &["classify", "long.txt"], "\"long.txt\": it is neither a PNG nor a JPEG");
    assert_refused(
        folder,
        &["classify", "x.png", "--labels", "long.txt"],
        "1000 classes, but there are 1 labels",
    );
    Ok(())
}

#[test]
fn a_missing_or_truncated_model_gets_a_message() -> Result<()> {
    let (folder, source) = (tempdir()?, Source::new(RESNET)?);
    let folder = folder.path();
    let refused = |model, message| assert_refused(folder, &["classify", "x.png", "--model", model], message);
    refused("./absent", "there is no folder `./absent`");
    refused(MINILM, "does not describe one of timm's models");
    refused(".", "the folder . has no config.json");
    fs::copy(source.path("config.json")?, folder.join("config.json"))?;
    refused("config.json", "config.json is a file; name the folder");
    refused(".", "the folder . has no model.safetensors");

    let weights = fs::read(source.path("model.safetensors")?)?;
    for len in [0, 100, weights.len() - 1] {
        fs::write(folder.join("model.safetensors"), &weights[..len])?;
        refused(".", "model.safetensors is truncated");
    }
    fs::copy(Source::new(MINILM)?.path("model.safetensors")?, folder.join("model.safetensors"))?;
    refused(".", "has no tensor `conv1.weight`");
    Ok(())
}

#[test]
fn cuda_without_a_gpu_gets_a_message() {
    match morok::cuda::Device::new(0) {
        Ok(_) => println!("skipped: this machine has a GPU"),
        Err(error) => assert_refused(".".as_ref(), &["generate", "--cuda", "Hello"], &error.to_string()),
    }
}
