//! The text and the sizes of the workloads, for the benchmark and gpu-check.

/// Gives the macro `$define` every workload, each written as
/// `name(SIZE = [cpu, gpu, simulator], …) (element; argument: [AXIS, …], …) -> Result { body }`.
///
/// `$narrow` is the element type of the rows that can use a GPU's tensor cores.
#[macro_export]
macro_rules! list {
    ($define:ident, $narrow:ident) => {
        $define! {
            add(M = [100, 100, 100], N = [100, 100, 100])
            (f32; a: [M, N], b: [M, N]) -> Tensor<f32, M, N> {
                a + b
            }

            gelu_chain(N = [16_777_216, 67_108_864, 4096])
            (f32; a: [N], b: [N], c: [N]) -> Tensor<f32, N> {
                (a * b + c).gelu_tanh()
            }

            moments(N = [40_000_000, 40_000_000, 40_000])
            (f64; a: [N]) -> (f64, f64) {
                (a.sum(), (a * a).sum())
            }

            two_writes(N = [16_777_216, 67_108_864, 4096])
            (f32; a: [N]) -> (Tensor<f32, N>, Tensor<f32, N>) {
                (a + 1.0, a * 2.0)
            }

            column_sum(M = [4096, 8192, 256], N = [4096, 8192, 128])
            (f32; a: [M, N]) -> Tensor<f32, N> {
                a.sum_axis(0)
            }

            transpose(M = [4096, 8192, 128], N = [4096, 8192, 128])
            (f32; a: [M, N]) -> Tensor<f32, N, M> {
                a.t()
            }

            softmax(M = [4096, 32768, 8], N = [1024, 1024, 1024])
            (f32; x: [M, N]) -> Tensor<f32, M, N> {
                let e = (x - x.max_keepdim(-1)).exp();
                e / e.sum_keepdim(-1)
            }

            layernorm(M = [4096, 32768, 8], N = [1024, 1024, 1024])
            (f32; x: [M, N], gain: [N], bias: [N]) -> Tensor<f32, M, N> {
                let d = x - x.mean_keepdim(-1);
                d * ((d * d).mean_keepdim(-1) + 1e-5).rsqrt() * gain + bias
            }

            blur(H = [4098, 8194, 66], W = [4098, 8194, 130])
            (f32; x: [H, W]) -> Tensor<f32, { H - 2 }, { W - 2 }> {
                let h = tensor([H, W - 2], |i, j| (x[[i, j]] + x[[i, j + 1]] + x[[i, j + 2]]) / 3.0);
                tensor([H - 2, W - 2], |i, j| (h[[i, j]] + h[[i + 1, j]] + h[[i + 2, j]]) / 3.0)
            }

            matvec(M = [4096, 8192, 32], K = [4096, 8192, 1024])
            (f32; a: [M, K], x: [K]) -> Tensor<f32, M> {
                tensor(|i| sum(|k| a[[i, k]] * x[k]))
            }

            matmul(M = [1024, 4096, 128], K = [1024, 4096, 128], N = [1024, 4096, 128])
            ($narrow; a: [M, K], b: [K, N]) -> Tensor<$narrow, M, N> {
                tensor(|i, j| sum(|k| a[[i, k]] * b[[k, j]]))
            }

            matmul_odd(M = [321, 321, 67], K = [953, 953, 53], N = [614, 614, 70])
            (f32; a: [M, K], b: [K, N]) -> Tensor<f32, M, N> {
                tensor(|i, j| sum(|k| a[[i, k]] * b[[k, j]]))
            }

            linear_gelu(M = [512, 8192, 64], K = [768, 768, 96], N = [3072, 3072, 128])
            ($narrow; x: [M, K], w: [K, N], bias: [N]) -> Tensor<$narrow, M, N> {
                (x.matmul(w) + bias).gelu_tanh()
            }

            attention(B = [1, 8, 1], H = [12, 16, 2], T = [1024, 2048, 128], D = [64, 64, 64])
            ($narrow; q: [B, H, T, D], k: [B, H, T, D], v: [B, H, T, D]) -> Tensor<$narrow, B, H, T, D> {
                let scores = q.matmul(k.t()) * (D as f32).rsqrt() as $narrow;
                let causal = tensor([T, T], |i, j| j <= i);
                select(causal, scores, f32::NEG_INFINITY as $narrow).softmax(-1).matmul(v)
            }

            conv_relu(B = [1, 32, 1], C = [64, 64, 16], H = [56, 56, 8], W = [56, 56, 8], O = [64, 64, 64])
            ($narrow; x: [B, C, H, W], w: [O, C, 3, 3]) -> Tensor<$narrow, B, O, H, W> {
                tensor([B, O, H, W], |b, o, i, j| {
                    sum(|c, p, q| x.get([b, c, i + p - 1, j + q - 1]).unwrap_or(0.0) * w[[o, c, p, q]]).relu()
                })
            }

            nearest(N = [16384, 262_144, 256], C = [256, 256, 32], D = [32, 32, 32])
            (f32; points: [N, D], centres: [C, D]) -> Tensor<i64, N> {
                tensor(|n| argmin(|c| sum(|d| (points[[n, d]] - centres[[c, d]]).powi(2))))
            }

            nbody(N = [4096, 16384, 256])
            (f32; p: [3, N], mass: [N]) -> Tensor<f32, 3, N> {
                let d = tensor(|a, i, j| p[[a, j]] - p[[a, i]]);
                let r2 = (d * d).sum_axis(0) + 0.01;
                (d * (mass / (r2 * r2.sqrt()))).sum_axis(-1)
            }
        }
    };
}
