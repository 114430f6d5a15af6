//! The rows of the image suite. Their references and their peers are in `python/images.py`.

use super::arguments::{bytes, fractions, integers};
use super::forms::{forms, row};
use super::{EXACT, Kernel};
use harness::measure::F32;
use morok::Tensor;

/// For bytes that are truncated from floats, whose last bit can tip them either way.
const ONE_LEVEL: f64 = 1.01 / 255.0;

/// A Gaussian whose standard deviation is 1.5.
const TAPS: [f32; 7] = [0.0366, 0.1113, 0.2167, 0.2707, 0.2167, 0.1113, 0.0366];

#[rustfmt::skip]
pub const KERNELS: &[Kernel] = &[
    row!(images::harris(x = &fractions::<f32>([3, H, W])), F32),
    row!(images::unsharp(x = &fractions::<f32>([3, H, W]), k = &Tensor::from(TAPS.to_vec())), F32),
    // With 12 bits, no sum wraps.
    row!(images::blur_u16(x = &integers::<u16>([H, W], 0..1 << 12)), EXACT),
    row!(images::iir_blur(x = &fractions::<f32>([3, H, W]), a = 0.1f32), F32),
    row!(images::bilateral_grid(x = &fractions::<f32>([H, W])), F32),
    row!(images::local_laplacian(x = &integers::<u16>([3, H, W], 0..1 << 16), alpha = 0.125f32, beta = 0.75f32), F32),
    row!(images::rgb_gray(x = &bytes([H, W, 3])), EXACT),
    row!(images::rgb_bgr(x = &bytes([H, W, 3])), EXACT),
    row!(images::rgb_ycc(x = &bytes([H, W, 3])), ONE_LEVEL),
    row!(images::hwc_chw(x = &bytes([H, W, 3])), F32),
    row!(images::resize(x = &bytes([H, W, 3]); h, w), ONE_LEVEL),
    row!(images::half(x = &bytes([H, W, 3])), EXACT),
    row!(images::gauss_rgb(x = &bytes([H, W, 3])), EXACT),
    row!(images::gauss_gray(x = &bytes([H, W])), EXACT),
    row!(images::dilate(x = &bytes([H, W])), EXACT),
    row!(images::lut(x = &bytes([H, W]), table = &bytes([256])), EXACT),
    row!(images::integral(x = &bytes([H, W])), EXACT),
];
