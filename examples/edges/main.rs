//! Finds the edges in a PNG or JPEG, and writes them as another.
//!
//! `cargo run --release --example edges [-- INPUT [NEW_FILE | --output FILE]]`

#[path = "../common/input.rs"]
mod input;
#[path = "../common/output.rs"]
mod output;
mod picture;

use morok::kernel;
use output::{Output, Result};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

const USAGE: &str = "\
usage: edges [INPUT [NEW_FILE | --output FILE]]
With no input it draws its own. It writes edges.png, or if that exists edges-2.png, and so on.
Only `--output` replaces a file.";

/// The pixels that the two filters use up on each side.
const MARGIN: usize = 2;

kernel! {
    /// Smooths brightness in 0..1 with a 3×3 Gaussian, then measures its slope with Sobel's filters.
    fn edges<H, W>(x: &Tensor<f32, H, W>) -> Tensor<u8, { H - 4 }, { W - 4 }> {
        let rows = tensor([H, W - 2], |i, j| x[[i, j]] + 2.0 * x[[i, j + 1]] + x[[i, j + 2]]);
        let smooth = tensor([H - 2, W - 2], |i, j| rows[[i, j]] + 2.0 * rows[[i + 1, j]] + rows[[i + 2, j]]);
        tensor([H - 4, W - 4], |i, j| {
            let across = |p| smooth[[i + p, j + 2]] - smooth[[i + p, j]];
            let down = |q| smooth[[i + 2, j + q]] - smooth[[i, j + q]];
            let dx = across(0) + 2.0 * across(1) + across(2);
            let dy = down(0) + 2.0 * down(1) + down(2);
            ((dx * dx + dy * dy).sqrt() * 12.0) as u8
        })
    }
}

/// The same as plain Rust loops.
fn plain_edges(x: &[f32], width: usize) -> Vec<u8> {
    let mut rows = Vec::with_capacity(x.len());
    for row in x.chunks_exact(width) {
        rows.extend(row.windows(3).map(|x| x[0] + 2.0 * x[1] + x[2]));
    }
    let width = width - 2;
    let columns = rows.iter().zip(&rows[width..]).zip(&rows[2 * width..]);
    let smooth: Vec<f32> = columns.map(|((a, b), c)| a + 2.0 * b + c).collect();
    let mut out = Vec::with_capacity(smooth.len());
    for band in smooth.windows(3 * width).step_by(width) {
        let [top, middle, bottom] = [0, 1, 2].map(|row| band[row * width..][..width].windows(3));
        out.extend(top.zip(middle).zip(bottom).map(|((a, b), c)| {
            let dx = (a[2] - a[0]) + 2.0 * (b[2] - b[0]) + (c[2] - c[0]);
            let dy = (c[0] - a[0]) + 2.0 * (c[1] - a[1]) + (c[2] - a[2]);
            ((dx * dx + dy * dy).sqrt() * 12.0) as u8
        }));
    }
    out
}

fn main() -> ExitCode {
    let report = command(std::env::args_os().skip(1).map(PathBuf::from).collect());
    match report.and_then(|report| Ok(writeln!(std::io::stdout(), "{report}")?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Does what the arguments say, and returns what to print.
fn command(mut args: Vec<PathBuf>) -> Result<String> {
    let output = Output::take("edges", &mut args)?;
    match (&args[..], output) {
        ([flag], _) if matches!(flag.to_str(), Some("-h" | "--help")) => Ok(USAGE.to_owned()),
        ([], output) => run(None, output),
        ([input], output) => run(Some(input), output),
        ([input, new], Output::Numbered(_)) => run(Some(input), Output::New(new.clone())),
        _ => Err(USAGE.into()),
    }
}

fn run(input: Option<&Path>, output: Output) -> Result<String> {
    if let (Some(input), Output::New(path) | Output::Replaced(path)) = (input, &output)
        && same_file::is_same_file(input, path).unwrap_or(false)
    {
        return Err(format!("{path:?} is the input; name another file for the output").into());
    }
    let source = input.map_or_else(|| Ok(picture::draw()), input::read)?;
    let x = picture::brightness(&source, MARGIN)?;

    let (found, time) = fastest(|| edges(&x));
    let (plain, plain_time) = fastest(|| plain_edges(x.as_slice(), x.shape()[1]));
    let found = found?;
    if found.as_slice() != plain {
        return Err("the kernel and the plain loops disagree".into());
    }
    let grey = image::GrayImage::from_raw(source.width(), source.height(), found.into_vec());
    let written = output.write(grey.ok_or("the edges have another size than the picture")?)?;

    let plan = edges::explain(&x)?.to_string();
    let speed_up = plain_time.as_secs_f64() / time.as_secs_f64();
    Ok([
        format!("{}\n", plan.trim_end()),
        format!("kernel       {time:>9.2?}   {speed_up:.1} times the speed, with the same result"),
        format!("plain loops  {plain_time:>9.2?}"),
        format!("wrote {} ({}×{})", written.display(), source.width(), source.height()),
    ]
    .join("\n"))
}

/// The result of `call`, and its best time in a few tries.
fn fastest<T>(mut call: impl FnMut() -> T) -> (T, Duration) {
    let (start, mut best) = (Instant::now(), Duration::MAX);
    for _ in 0..10 {
        let this = Instant::now();
        std::hint::black_box(call());
        best = best.min(this.elapsed());
        if start.elapsed() > Duration::from_millis(500) {
            break;
        }
    }
    (call(), best)
}

#[cfg(test)]
mod tests;
