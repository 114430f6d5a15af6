//! The Mandelbrot set: a loop that stops at a different step for each pixel, and is still vectorised.
//!
//! `cargo run --release --example mandelbrot` draws it in a new PNG.

#[path = "common/output.rs"]
mod output;

use morok::kernel;

kernel! {
    /// For each pixel around `re + im·i`, the steps that it takes to escape, with a fraction that makes them
    /// vary smoothly. Infinite for a pixel that lasts `limit` steps.
    fn escape_time(
        height: usize,
        width: usize,
        re: f64,
        im: f64,
        pixel: f64,
        limit: usize,
    ) -> Tensor<f32, height, width> {
        tensor(|i, j| {
            let re = re + pixel * (j - width / 2) as f64;
            let im = im - pixel * (i - height / 2) as f64;
            let (x, y, steps) = fold_while(
                limit,
                (0.0, 0.0, 0.0f32),
                |(x, y, _)| x * x + y * y < 256.0,
                |(x, y, steps), _| (x * x - y * y + re, 2.0 * x * y + im, steps + 1.0),
            );
            let size = (x * x + y * y) as f32;
            if size < 256.0 { f32::INFINITY } else { steps + 3.0 - size.log2().log2() }
        })
    }

    /// Runs each channel through a wave of its own phase, and leaves the set itself black.
    fn paint<H, W>(time: &Tensor<f32, H, W>) -> Tensor<u8, H, W, 3> {
        let time = time.unsqueeze(-1);
        let wave = (2.2 * time.ln() + [0.0, 0.6, 1.2]).cos();
        select(time.is_finite(), 127.5 - 127.5 * wave, 0.0) as u8
    }
}

fn main() -> output::Result<()> {
    let output = output::Output::from_command_line("mandelbrot")?;
    let (height, width) = (1000, 1400);
    let start = std::time::Instant::now();
    let rgb = paint(&escape_time(height, width, -0.65, 0.0, 2.4 / height as f64, 500)?)?;
    println!("computed {width}×{height} pixels in {:.1?}", start.elapsed());
    let picture =
        image::RgbImage::from_raw(width as u32, height as u32, rgb.into_vec()).ok_or("too few pixels")?;
    println!("wrote {}", output.write(picture)?.display());
    Ok(())
}

#[test]
fn agrees_with_plain_loops() {
    let (height, width, pixel, limit) = (19, 27, 0.11, 20);
    let time = escape_time(height, width, -0.6, 0.1, pixel, limit).unwrap();
    let rgb = paint(&time).unwrap();
    for (i, j) in (0..height * width).map(|at| (at / width, at % width)) {
        let (re, im) = (-0.6 + pixel * (j as f64 - 13.0), 0.1 - pixel * (i as f64 - 9.0));
        let orbit =
            std::iter::successors(Some((0.0, 0.0)), |(x, y)| Some((x * x - y * y + re, 2.0 * x * y + im)));
        let escape =
            orbit.map(|(x, y)| x * x + y * y).enumerate().take(limit + 1).find(|(_, size)| *size >= 256.0);
        let (got, green) = (f64::from(time[[i, j]]), f64::from(rgb[[i, j, 1]]));
        match escape {
            Some((steps, size)) => {
                let want = steps as f64 + 3.0 - size.log2().log2();
                assert!((got - want).abs() < 1e-4, "{got}, not {want}, at {i}, {j}");
                assert!((green + 0.5 - (127.5 - 127.5 * (2.2 * want.ln() + 0.6).cos())).abs() < 0.51);
            }
            None => assert_eq!((got, green), (f64::INFINITY, 0.0)),
        }
    }
}
