//! The rows of the NPBench suite. Their references and their peers are in `python/npbench.py`.

use super::arguments::{bytes, changed, drawn, floats, fractions, integers, real, reals};
use super::forms::{forms, row};
use super::{EXACT, Kernel};
use harness::measure::{F32, F64};
use harness::values::Number;
use morok::Tensor;

const ALPHA: f64 = 1.5;

/// Below 1, so that what it scales stays finite however often a kernel is called.
const BETA: f64 = 0.75;

/// Orbits near the edge of the Mandelbrot set magnify rounding errors. In the window below, that stays
/// within this tolerance, which leaves the counts of steps exact. In most windows it does not.
const ORBITS: f64 = 1e-3;

macro_rules! mandelbrot {
    ($name:ident) => {
        row!(npbench::$name(
            x0 = -2.0f64, x1 = 1.0f64, y0 = -1.125f64, y1 = 1.125f64, horizon = 2.0f64; nx, ny, limit
        ), ORBITS)
    };
}

#[rustfmt::skip]
pub const KERNELS: &[Kernel] = &[
    row!(npbench::arc_distance(
        t1 = &fractions::<f64>([N]), p1 = &fractions::<f64>([N]),
        t2 = &fractions::<f64>([N]), p2 = &fractions::<f64>([N])
    ), F64),
    row!(npbench::atax(a = &doubles([M, N]), x = &doubles([N])), F64),
    row!(npbench::azimint_hist(data = &fractions::<f64>([N]), radius = &fractions::<f64>([N]); bins), F64),
    row!(npbench::azimint_naive(data = &fractions::<f64>([N]), radius = &fractions::<f64>([N]); bins), F64),
    row!(npbench::bicg(a = &doubles([N, M]), p = &doubles([M]), r = &doubles([N])), F64),
    row!(npbench::compute(
        x = &integers::<i64>([M, N], 0..1000), y = &integers::<i64>([M, N], 0..1000), a = 4i64, b = 3i64, c = 9i64
    ), EXACT),
    row!(npbench::conv2d_bias(x = &floats([B, H, W, C]), w = &floats([K, K, C, D]), bias = &floats([D])), F32),
    row!(npbench::correlation(x = &doubles([N, M])), F64),
    row!(npbench::covariance(x = &doubles([N, M])), F64),
    row!(npbench::covariance2(x = &doubles([N, M])), F64),
    row!(npbench::crc16(data = &bytes([N])), EXACT),
    row!(npbench::deriche(alpha = 0.25f64, x = &fractions::<f64>([H, W])), F64),
    row!(npbench::doitgen(a = changed(doubles([R, Q, P])), c = &weights::<f64>(&[P, P])), F64),
    row!(npbench::gemm(
        alpha = ALPHA, beta = BETA, c = changed(doubles([I, J])), a = &doubles([I, K]), b = &doubles([K, J])
    ), F64),
    row!(npbench::gemver(
        alpha = ALPHA, beta = BETA, a = changed(doubles([N, N])),
        u1 = &doubles([N]), v1 = &doubles([N]), u2 = &doubles([N]), v2 = &doubles([N]),
        w = changed(doubles([N])), x = changed(doubles([N])), y = &doubles([N]), z = &doubles([N])
    ), F64),
    row!(npbench::gesummv(
        alpha = ALPHA, beta = BETA, a = &doubles([N, N]), b = &doubles([N, N]), x = &doubles([N])
    ), F64),
    row!(npbench::go_fast(a = &doubles([N, N])), F64),
    row!(npbench::hdiff(
        x = &doubles([I + 4, J + 4, K]), out = changed(doubles([I, J, K])), coeff = &doubles([I, J, K])
    ), F64),
    row!(npbench::k2mm(
        alpha = ALPHA, beta = BETA,
        a = &doubles([I, K]), b = &doubles([K, J]), c = &doubles([J, L]), d = changed(doubles([I, L]))
    ), F64),
    row!(npbench::k3mm(
        a = &doubles([I, K]), b = &doubles([K, J]), c = &doubles([J, M]), d = &doubles([M, L])
    ), F64),
    row!(npbench::lenet(
        x = &floats([B, H, W, 1]),
        c1 = &weights::<f32>(&[5, 5, 1, 6]), b1 = &floats([6]),
        c2 = &weights::<f32>(&[5, 5, 6, 16]), b2 = &floats([16]),
        w3 = &weights::<f32>(&[F, 120]), b3 = &floats([120]),
        w4 = &weights::<f32>(&[120, 84]), b4 = &floats([84]),
        w5 = &weights::<f32>(&[84, 10]), b5 = &floats([10])
    ), F32),
    mandelbrot!(mandelbrot1),
    mandelbrot!(mandelbrot2),
    row!(npbench::mlp(
        x = &floats([B, C]),
        w1 = &weights::<f32>(&[C, P]), b1 = &floats([P]),
        w2 = &weights::<f32>(&[P, Q]), b2 = &floats([Q]),
        w3 = &weights::<f32>(&[Q, R]), b3 = &floats([R])
    ), F32),
    row!(npbench::mvt(
        x1 = changed(doubles([N])), x2 = changed(doubles([N])),
        y1 = &doubles([N]), y2 = &doubles([N]), a = &doubles([N, N])
    ), F64),
    row!(npbench::resnet(
        x = &floats([B, H, W, C]),
        c1 = &weights::<f32>(&[1, 1, C, D]), c2 = &weights::<f32>(&[3, 3, D, D]), c3 = &weights::<f32>(&[1, 1, D, C])
    ), F32),
    row!(npbench::scattering_self_energies(
        near = &integers::<i32>([A, B], 0..A as i64), dh = &doubles([A, B, X, O, O, 2]),
        g = &doubles([K, E, A, O, O, 2]), d = &doubles([Q, V, A, B, X, X, 2]),
        sigma = changed(doubles([K, E, A, O, O, 2]))
    ), F64),
    row!(npbench::softmax(x = &floats([A, B, C, D])), F32),
    row!(npbench::spmv(
        starts = &row_starts(R - 1, E), columns = &integers::<u32>([E], 0..N as i64),
        values = &doubles([E]), x = &doubles([N])
    ), F64),
    row!(npbench::symm(
        alpha = ALPHA, beta = BETA, c = changed(doubles([M, N])), a = &doubles([M, M]), b = &doubles([M, N])
    ), F64),
    row!(npbench::syr2k(
        alpha = ALPHA, beta = BETA, c = changed(doubles([N, N])), a = &doubles([N, M]), b = &doubles([N, M])
    ), F64),
    row!(npbench::syrk(alpha = ALPHA, beta = BETA, c = changed(doubles([N, N])), a = &doubles([N, M])), F64),
    row!(npbench::trmm(alpha = ALPHA, a = &doubles([M, M]), b = changed(doubles([M, N]))), F64),
    // With this `dtr`, no pivot is near zero.
    row!(npbench::vadv(
        out = changed(doubles([I, J, K])), u = &doubles([I, J, K]), w = &fractions::<f64>([I + 1, J, K]),
        pos = &doubles([I, J, K]), tens = &doubles([I, J, K]), dtr = 0.75f64
    ), F64),
];

fn doubles(shape: impl AsRef<[usize]>) -> Tensor<f64> {
    reals(shape)
}

/// Scaled so that a sum of products over all axes but the last keeps the size of the other factor.
fn weights<T: Number>(shape: &[usize]) -> Tensor<T> {
    let terms: usize = shape.iter().rev().skip(1).product();
    let scale = (3.0 / terms as f32).sqrt();
    drawn(shape, || scale * real())
}

/// Where each row of a sparse matrix starts, and where the last ends, if each entry falls in any row.
fn row_starts(rows: usize, entries: usize) -> Tensor<u32> {
    let mut starts = vec![0; rows + 1];
    (0..entries).for_each(|_| starts[fastrand::usize(1..=rows)] += 1);
    (0..rows).for_each(|row| starts[row + 1] += starts[row]);
    Tensor::from(starts)
}
