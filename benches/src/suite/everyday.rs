//! The rows of the everyday suite. Their references and their other peers are in `python/everyday.py`.

use super::arguments::{Pass, bytes, changed, drawn, floats, integers, real, reals};
use super::forms::{forms, row};
use super::{EXACT, Kernel, loops};
use harness::measure::{F32, F64};
use harness::values::Number;
use morok::{Tensor, bf16, f16};

macro_rules! grouped_product {
    ($name:ident) => {
        row!(everyday::$name(
            x = &signed_bytes([T, B, 32]), s = &scales::<f32>([T, B]),
            q = &signed_bytes([N, B, 32]), d = &scales::<f16>([N, B])
        ), F32,
            { let (x_scaled, weights) = (&scaled::<f32>(x, s), &scaled::<bf16>(q, d)); }
            => forms!(spellings::$name(x_scaled, weights)).rivals("in `bf16`"))
    };
}

#[rustfmt::skip]
pub const KERNELS: &[Kernel] = &[
    row!(everyday::two_products(a = &reals::<f64>([N, N]), b = &reals::<f64>([N, N])), F64,
        => forms!(spellings::two_products(a, b)).rivals("one stored")),
    row!(everyday::weight_gradient(x = &floats([B, T, K]), d = &floats([B, T, N])), F32,
        => forms!(spellings::weight_gradient(x, d)).rivals("`einsum`")),
    row!(everyday::chain(a = &floats([N, N]), b = &floats([N, N]), c = &floats([N, N])), F32),
    row!(everyday::triangular(a = &reals::<f64>([N, N]), b = &reals::<f64>([N, N])), F64,
        => forms!(spellings::triangular(a, b)).rivals("one factor masked")),
    row!(everyday::symmetric(a = &reals::<f64>([N, K])), F64),
    row!(everyday::first_layer_gradient(x = &floats([B, H, W, C]), d = &floats([B, H, W, O])), F32),
    row!(everyday::input_gradient(d = &floats([B, O, H, W]), w = &floats([O, C, 3, 3])), F32),
    row!(everyday::gathered_product(x = &floats([R, K]), at = &subscripts::<i64>(B, R), c = &floats([K, N])), F32,
        => forms!(spellings::gathered_product(x, at, c)).rivals("gather stored")),
    row!(everyday::over_gaps(x = &drawn::<f64>([S, T], real_or_gap)), F64),
    row!(everyday::rolling_mean(x = &reals::<f64>([S, T]); w), F64),
    row!(everyday::transposed_convolution(d = &floats([B, H, W, O]), w = &floats([3, 3, C, O])), F32),
    row!(everyday::dequantised(x = &floats([T, B * 32]), q = &bytes([N, B, 16]), d = &reals::<f16>([N, B])), F32,
        => forms!(spellings::dequantised(x, q, d)).rivals("nested sums")),
    row!(everyday::depthwise(x = &floats([C, H, W]), w = &floats([C, 3, 3])), F32),
    row!(everyday::decimate(x = &floats([N]), h = &floats([H]); down), F32,
        {
            let padded = &Tensor::from([&[0.0; H / 2], x.as_slice(), &[0.0; H / 2]].concat());
            let reversed = &h.flip(0)?.to_tensor();
        }
        => forms!(spellings::decimate(padded, reversed; down)).rivals("padded")),
    row!(everyday::clamped(x = &floats([H, W])), F32,
        { let padded = &Tensor::from_fn([H, W + 6], |[i, j]| x[[i, j.clamp(3, W + 2) - 3]]); }
        => forms!(spellings::clamped(padded)).rivals("padded")),
    row!(everyday::points(p = &floats([N, 3]), m = &floats([3, 3])), F32, => loops::points(p, m)),
    row!(everyday::forces(p = &floats([N, 3])), F32,
        => vec![forms!(everyday::forces(p)).fixed.rival("static sizes")]),
    row!(everyday::rows(x = &floats([R, D]), at = &subscripts::<i64>(K, R)), EXACT, => loops::rows(x, at)),
    row!(everyday::rows_f16(x = &reals::<f16>([R, D]), at = &subscripts::<i64>(K, R)), EXACT),
    row!(everyday::left_max(x = &bytes([H, W, 3])), EXACT,
        { let merged = &x.clone().into_shape([H, 3 * W])?; }
        => forms!(spellings::left_max(merged)).rivals("channels merged")),
    row!(everyday::average(x = &bytes([N]), y = &bytes([N])), EXACT,
        => forms!(spellings::average(x, y)).rivals("bit tricks")),
    row!(everyday::byte_product(a = &signed_bytes([N, N]), b = &signed_bytes([N, N])), EXACT),
    grouped_product!(grouped_product),
    grouped_product!(grouped_product_128),
    row!(everyday::accumulate(
        g = changed(floats([V, C])), at = &subscripts::<u32>(N, V), d = &floats([N, C])
    ), F32),
    row!(everyday::overlap_add(f = &floats([T, W]); hop), F32),
    row!(everyday::both_sums(a = &reals::<f64>([N, N])), F64,
        => forms!(spellings::both_sums(a)).rivals("two size names")),
    row!(everyday::bias(x = &floats([M, N]), b = &floats([N])), F32,
        => forms!(spellings::bias(x, b)).rivals("`bypass=off`")),
    row!(everyday::bias_100(x = &floats([M, N]), b = &floats([N])), F32,
        => forms!(spellings::bias_100(x, b)).rivals("`bypass=off`")),
    row!(everyday::trailing(a = changed(floats([N, N])); k), F32,
        {
            // As in a factorisation, other corners have come first, and have had the code that folds in sizes.
            for earlier in k - 5..k {
                jit::prepare(a.clone().pass(), earlier)?;
                suites::spellings::trailing::jit::prepare(a.clone().pass(), earlier, N - earlier)?;
            }
        }
        => forms!(spellings::trailing(a; k, len)).rivals("length given")),
    row!(everyday::down_columns(x = &floats([H, W])), F32, => loops::down_columns(x)),
    row!(everyday::found(x = &Tensor::full([N], false)), EXACT, => loops::found(x)),
    row!(everyday::found_early(x = &Tensor::from_fn([N], |[at]| at == N / 1000)), EXACT, => loops::found(x)),
    row!(everyday::squares(x = &floats([N])), F32),
];

fn signed_bytes(shape: impl AsRef<[usize]>) -> Tensor<i8> {
    integers(shape, -128..128)
}

fn subscripts<T: Number>(count: usize, bound: usize) -> Tensor<T> {
    integers([count], 0..bound as i64)
}

/// One in ten is NaN.
fn real_or_gap() -> f32 {
    if fastrand::u8(..10) == 0 { f32::NAN } else { real() }
}

/// Powers of two, so that `bf16` holds a byte times its scale exactly.
fn scales<T: Number>(shape: [usize; 2]) -> Tensor<T> {
    drawn(shape, || 0.5f32.powi(fastrand::i32(5..9)))
}

/// Each row's groups of 32, times their scales and joined.
fn scaled<T: Number>(groups: &Tensor<i8>, scales: &Tensor<impl Number>) -> Tensor<T> {
    Tensor::from_fn([groups.shape()[0], 32 * groups.shape()[1]], |[row, k]| {
        T::of(f32::from(groups[[row, k / 32, k % 32]]) * scales[[row, k / 32]].widen() as f32)
    })
}
