//! Transposes and stencils.

use crate::support::case;

#[test]
fn a_transpose_goes_through_shared_memory() {
    for (elem, sizes) in
        [("f32", [1, 64, 32]), ("f32", [2, 37, 45]), ("u8", [1, 33, 70]), ("f64", [1, 40, 13])]
    {
        let source = format!(
            "fn f<B, M, N>(x: &Tensor<{elem}, B, M, N>, y: &Tensor<{elem}, M>) -> Tensor<{elem}, B, N, M> {{ x.t() + y }}"
        );
        case(&source, &sizes).shows(&["a transpose"]).runs_every_way();
    }
    case("fn f<N>(y: &mut Tensor<f32, N, N>) { *y += y.t(); }", &[35]).runs_every_way();
}

#[test]
fn a_filter_with_many_taps_stages_its_halo() {
    let image = "fn f<H, W>(x: &Tensor<f32, H, W>, w: &Tensor<f32, 5, 4>) -> Tensor<f32, H, W> {
        tensor([H, W], |i, j| sum(|p, q| x.get([i + p - 2, j - q + 1]).unwrap_or(0.0) * w[[p, q]]))
    }";
    case(image, &[35, 37]).shows(&["a stencil, in tiles of 32×32"]).runs_every_way();
    let signal = "fn f<N>(x: &Tensor<f32, N>, w: &Tensor<f32, 17>) -> Tensor<f32, { N - 16 }> {
        tensor([N - 16], |i| sum(|q| x[i + q] * w[q]))
    }";
    case(signal, &[1100]).shows(&["a stencil, in tiles of 1×1024"]).runs();
}

#[test]
fn a_filter_with_few_taps_shares_them_in_registers() {
    let source = "fn f<H, W>(x: &Tensor<f32, H, W>) -> Tensor<f32, { H - 2 }, W> {
        tensor([H - 2, W], |i, j| x[[i, j]] + x[[i + 1, j]] + x[[i + 2, j]])
    }";
    assert_eq!(case(source, &[4098, 4096]).text().matches("*(const uint4*)").count(), 4 + 2);
    case(source, &[14, 24]).runs_every_way();
}
