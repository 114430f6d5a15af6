//! Ten kernels beyond the main table, at odd sizes. `python/workloads.py` has the same ten, with the same names.

use morok::{Error, Tensor, kernel};

/// Runs a kernel on its inputs.
pub type Call = fn(&[Tensor<f32>]) -> Result<Tensor<f32>, Error>;

/// One kernel.
pub struct Other {
    /// Its name.
    pub name: &'static str,
    /// The shapes of its inputs as they are stored, before any is transposed.
    pub shapes: &'static [&'static [usize]],
    /// Runs it on such inputs.
    pub call: Call,
}

kernel!(
    fn rms_norm(x: &Tensor<f32, 3001, 777>, gain: &Tensor<f32, 777>) -> Tensor<f32, 3001, 777> {
        x * ((x * x).mean_keepdim(-1) + 1e-6).rsqrt() * gain
    }

    fn cross_entropy(
        logits: &Tensor<f32, 2049, 1001>,
        weights: &Tensor<f32, 2049, 1001>,
    ) -> Tensor<f32, 2049> {
        -(logits.log_softmax(-1) * weights.abs()).sum_axis(-1)
    }

    fn swiglu(gate: &Tensor<f32, 1501, 2003>, x: &Tensor<f32, 1501, 2003>) -> Tensor<f32, 1501, 2003> {
        gate.silu() * x
    }

    fn log_sum_exp(x: &Tensor<f32, 1003, 3001>) -> Tensor<f32, 1003> {
        let top = x.max_axis(1);
        (x - top.unsqueeze(1)).exp().sum_axis(1).ln() + top
    }

    fn batch_norm(x: &Tensor<f32, 33, 61, 29, 31>) -> Tensor<f32, 33, 61, 29, 31> {
        let centre = tensor(|c| mean(|b, i, j| x[[b, c, i, j]]));
        let variance = tensor(|c| mean(|b, i, j| (x[[b, c, i, j]] - centre[c]).powi(2)));
        tensor(|b, c, i, j| (x[[b, c, i, j]] - centre[c]) * (variance[c] + 1e-5).rsqrt())
    }

    fn max_pool(x: &Tensor<f32, 231, 111, 113>) -> Tensor<f32, 231, 55, 56> {
        tensor(|c, i, j| max([3, 3], |p, q| x[[c, 2 * i + p, 2 * j + q]]))
    }

    fn depthwise(x: &Tensor<f32, 97, 113, 115>, w: &Tensor<f32, 97, 3, 3>) -> Tensor<f32, 97, 113, 115> {
        tensor([97, 113, 115], |c, i, j| {
            sum(|p, q| x.get([c, i + p - 1, j + q - 1]).unwrap_or(0.0) * w[[c, p, q]])
        })
    }

    fn cosine(a: &Tensor<f32, 1001, 129>, b: &Tensor<f32, 767, 129>) -> Tensor<f32, 1001, 767> {
        a.matmul(b.t()) * (a * a).sum_keepdim(1).rsqrt() * (b * b).sum_axis(1).rsqrt()
    }

    fn covariance(x: &Tensor<f32, 67, 20011>) -> Tensor<f32, 67, 67> {
        let d = x - x.mean_keepdim(1);
        d.matmul(d.t()) / 20010.0
    }

    fn running_mean(x: &Tensor<f32, 2003, 1009>) -> Tensor<f32, 2003, 1009> {
        x.cumsum(1) / tensor([1009], |j| (j + 1) as f32)
    }
);

/// All ten. Five are passed a transposed view.
pub const KERNELS: [Other; 10] = [
    Other { name: "rms_norm", shapes: &[&[3001, 777], &[777]], call: |x| rms_norm(&x[0], &x[1]) },
    Other {
        name: "cross_entropy",
        shapes: &[&[2049, 1001], &[2049, 1001]],
        call: |x| cross_entropy(&x[0], &x[1]),
    },
    Other { name: "swiglu", shapes: &[&[2003, 1501], &[1501, 2003]], call: |x| swiglu(&x[0].t(), &x[1]) },
    Other { name: "log_sum_exp", shapes: &[&[3001, 1003]], call: |x| log_sum_exp(&x[0].t()) },
    Other { name: "batch_norm", shapes: &[&[33, 61, 29, 31]], call: |x| batch_norm(&x[0]) },
    Other { name: "max_pool", shapes: &[&[231, 111, 113]], call: |x| max_pool(&x[0]) },
    Other { name: "depthwise", shapes: &[&[97, 113, 115], &[97, 3, 3]], call: |x| depthwise(&x[0], &x[1]) },
    Other { name: "cosine", shapes: &[&[1001, 129], &[129, 767]], call: |x| cosine(&x[0], &x[1].t()) },
    Other { name: "covariance", shapes: &[&[20011, 67]], call: |x| covariance(&x[0].t()) },
    Other { name: "running_mean", shapes: &[&[1009, 2003]], call: |x| running_mean(&x[0].t()) },
];
