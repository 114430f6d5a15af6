//! The picture that the kernel is given.

use crate::Result;
use crate::input::over_white;
use image::{DynamicImage, GrayImage, Luma};
use morok::Tensor;

/// The brightness of each pixel over a white ground, in 0..1, with the outermost repeated `margin` times.
pub fn brightness(picture: &DynamicImage, margin: usize) -> Result<Tensor<f32>> {
    let pixels = picture.to_luma_alpha16();
    let (width, height) = (pixels.width() as usize, pixels.height() as usize);
    let inside = |at: usize, len: usize| at.saturating_sub(margin).min(len - 1) as u32;
    Ok(Tensor::try_from_fn([height + 2 * margin, width + 2 * margin], |[i, j]| {
        let [grey, alpha] = pixels[(inside(j, width), inside(i, height))].0.map(|x| f32::from(x) / 65535.0);
        over_white(grey, alpha)
    })?)
}

/// A sun with rays, over three ranges of hills.
pub fn draw() -> DynamicImage {
    let scene = GrayImage::from_fn(1920, 1080, |column, row| {
        let (x, y) = (column as f32 / 1080.0, row as f32 / 1080.0);
        let ridge = |range: f32| {
            0.4 + 0.15 * range + 0.06 * (x * 5.0 + range * 2.0).sin() + 0.015 * (x * 9.0 * range).sin()
        };
        let (distance, angle) = ((x - 1.25).hypot(y - 0.27), (y - 0.27).atan2(x - 1.25));
        let shade = match [3.0, 2.0, 1.0].into_iter().find(|&range| y > ridge(range)) {
            Some(range) => 0.65 - 0.2 * range,
            None if distance < 0.1 => 1.0,
            None if (0.13..0.22).contains(&distance) && (angle * 14.0).sin() > 0.3 => 0.9,
            None => 0.6 + 0.2 * y,
        };
        Luma([(255.0 * shade) as u8])
    });
    scene.into()
}
