//! Times kernels forced fused, forced split, and as the scheduler chooses.

use super::best_in_turns;
use super::plot::{self, Panel};
use crate::report::{table, time};
use crate::{Options, Result};
use morok::Tensor;
use std::hint::black_box;
use studies::fusion::{MOMENTS, WRITERS, Writer};

const FORMS: [&str; 3] = ["fused", "split", "chosen"];
/// The elements of all the buffers together: a quarter of a second-level cache, and far more than any cache.
const SIZES: [(&str, usize); 2] = [("in the cache", 1 << 15), ("beyond the cache", 1 << 26)];
/// The elements in 4 KiB. Addresses that are a multiple of that apart share a set of the first-level cache.
const PAGE: usize = 1024;
/// How far each buffer is moved on from the last, modulo a page.
const LAYOUTS: [(&str, usize); 2] = [("aligned", 0), ("staggered", 5 * 16)];

pub fn run(options: &Options) -> Result<()> {
    let (mut rows, mut panels) = (Vec::new(), Vec::new());
    for (place, elements) in SIZES {
        rows.push((format!("Σa and Σa², {place}"), moments(elements, options)?));
        for (layout, shift) in LAYOUTS {
            let mut panel = Panel { title: format!("{place}, {layout}"), points: Vec::new() };
            for (count, writers) in WRITERS {
                let length = (elements / (count + 1)).next_multiple_of(PAGE);
                let seconds = outputs(writers, count, length, shift, options)?;
                rows.push((format!("{count} written, {}", panel.title), seconds));
                panel
                    .points
                    .push((count as f64, seconds.map(|seconds| seconds * 1e9 / (count * length) as f64)));
            }
            panels.push(panel);
        }
    }
    let excess = |[fused, split, chosen]: [f64; 3]| chosen / fused.min(split);
    let worst = rows.iter().map(|row| excess(row.1)).fold(0.0, f64::max);
    let line = |(name, seconds): (String, [f64; 3])| {
        [&[name], &seconds.map(time)[..], &[format!("{:.2}", excess(seconds))]].concat()
    };
    print!(
        "{}",
        table(["Kernel", "Fused", "Split", "Chosen", "Chosen ÷ better"], rows.into_iter().map(line))
    );
    println!("\nWorst: {worst:.2} (target 1.10).");
    options
        .chart
        .as_ref()
        .map_or(Ok(()), |path| plot::lines(path, FORMS, "ns for each element written", &panels))
}

fn moments(length: usize, options: &Options) -> Result<[f64; 3]> {
    let a = Tensor::full([length], 0.5f32);
    for (form, moments) in FORMS.into_iter().zip(MOMENTS) {
        if moments(a.as_slice())? != (length as f32 / 2.0, length as f32 / 4.0) {
            return Err(format!("the {form} sums are wrong").into());
        }
    }
    Ok(best_in_turns(options.budget, |form| _ = black_box(MOMENTS[form](a.as_slice()))))
}

fn outputs(
    writers: [Writer; 3],
    count: usize,
    length: usize,
    shift: usize,
    options: &Options,
) -> Result<[f64; 3]> {
    let mut memory = Tensor::<f32>::try_zeros([(count + 1) * (length + shift)])?;
    let mut buffers = memory.as_mut_slice().chunks_mut(length + shift).map(|buffer| &mut buffer[..length]);
    let (input, mut outputs): (_, Vec<_>) = (buffers.next().ok_or("no input")?, buffers.collect());
    input.iter_mut().zip(0..).for_each(|(x, at)| *x = (at % 1000) as f32);
    for (form, writer) in FORMS.into_iter().zip(writers) {
        outputs.iter_mut().for_each(|output| output.fill(f32::NAN));
        writer(input, &mut outputs)?;
        let is_right = |(output, factor): (&&mut [f32], u8)| {
            output.iter().zip(&*input).all(|(y, x)| *y == x * f32::from(factor))
        };
        if !outputs.iter().zip(2..).all(is_right) {
            return Err(format!("the {form} kernel with {count} outputs is wrong").into());
        }
    }
    Ok(best_in_turns(options.budget, |form| _ = black_box(writers[form](input, &mut outputs))))
}
