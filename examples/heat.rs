//! Heat spreading through an insulated plate: a stencil that updates its argument in place.
//!
//! `cargo run --release --example heat` prints a table and draws four moments in a new PNG.

#[path = "common/output.rs"]
mod output;

use image::{Rgb, RgbImage};
use morok::{Tensor, kernel};

kernel! {
    /// One explicit time step, which is stable for a `rate` of up to 0.25.
    fn diffuse<H, W>(u: &mut Tensor<f32, H, W>, rate: f32) {
        // The right side sees the old values. Beyond the rim, a cell meets its own temperature.
        *u += rate * tensor([H, W], |i, j| {
            let flow = |di, dj| u.get([i + di, j + dj]).unwrap_or(u[[i, j]]) - u[[i, j]];
            flow(-1, 0) + flow(1, 0) + flow(0, -1) + flow(0, 1)
        });
    }

    /// The lowest, mean and highest temperature.
    fn summary<H, W>(u: &Tensor<f32, H, W>) -> (f32, f32, f32) {
        (u.min(), u.mean(), u.max())
    }
}

const SIDE: usize = 300;

fn main() -> output::Result<()> {
    let output = output::Output::from_command_line("heat")?;
    // A hot ring, crossed by a hot bar.
    let mut u = Tensor::from_fn([SIDE, SIDE], |[i, j]| {
        let radius = (i as f32 - 130.0).hypot(j as f32 - 150.0);
        f32::from((60.0..95.0).contains(&radius) || i > 120 && (135..165).contains(&j))
    });
    let moments = [0, 100, 600, 3000];
    let mut picture = RgbImage::new((SIDE * moments.len()) as u32, SIDE as u32);
    let mut step = 0;
    println!(" step  lowest    mean  highest");
    for (frame, moment) in moments.into_iter().enumerate() {
        while step < moment {
            diffuse(&mut u, 0.2)?;
            step += 1;
        }
        let (lowest, mean, highest) = summary(&u)?;
        println!("{step:5} {lowest:7.4} {mean:7.4} {highest:8.4}");
        for (at, heat) in u.iter().enumerate() {
            let glow = Rgb([0.0, 1.0, 2.2].map(|start| (255.0 * (3.0 * heat - start)) as u8));
            picture.put_pixel((frame * SIDE + at % SIDE) as u32, (at / SIDE) as u32, glow);
        }
    }
    println!("wrote {}", output.write(picture)?.display());
    Ok(())
}

#[test]
fn a_cosine_decays_at_its_known_rate() {
    use std::f32::consts::PI;
    let (height, width, rate, steps) = (13, 21, 0.2, 25);
    let wave = |at: usize, len: usize| (PI * (at as f32 + 0.5) / len as f32).cos();
    let start = Tensor::from_fn([height, width], |[i, j]| 2.0 + wave(i, height) * wave(j, width));
    let mut u = start.clone();
    (0..steps).for_each(|_| diffuse(&mut u, rate).unwrap());

    let loss = |len: usize| rate * (2.0 - 2.0 * (PI / len as f32).cos());
    let left = (1.0 - loss(height) - loss(width)).powi(steps);
    let decayed = |start: f32| 2.0 + left * (start - 2.0);
    let (lowest, mean, highest) = summary(&u).unwrap();
    let totals = [(lowest, start[[0, width - 1]]), (mean, 2.0), (highest, start[[0, 0]])];
    for (got, start) in u.to_vec().into_iter().zip(start.to_vec()).chain(totals) {
        assert!((got - decayed(start)).abs() < 1e-5, "{got}, not {}", decayed(start));
    }
}
