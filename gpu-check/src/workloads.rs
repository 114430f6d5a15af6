//! The rows of the benchmark, at the sizes and in the types that suit a GPU.

use morok::cuda::Device;

use crate::Result;
use crate::bench::{Input, Prepared, Values};

pub struct Workload {
    pub name: &'static str,
    /// The type of its inputs.
    pub elem: &'static str,
    /// The shapes of its inputs, and smaller ones for the simulator.
    pub shapes: [&'static [&'static [usize]]; 2],
    pub source: fn() -> Result<String, morok::Error>,
    pub on_cpu: fn(&[Input], is_small: bool) -> Result<Values>,
    pub prepare: fn(&Device, &[Input], Sizes) -> Result<Prepared>,
}

/// What the code for the GPU knows of the sizes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sizes {
    Static,
    /// They are the small ones, given at run time.
    Small,
    /// They are the full ones, given at run time.
    Varying,
}

/// The workloads that have these names, or all of them.
pub fn select(names: &[&str]) -> Result<Vec<&'static Workload>> {
    if let Some(name) = names.iter().find(|&&name| !ALL.iter().any(|row| row.name == name)) {
        let known: Vec<_> = ALL.iter().map(|row| row.name).collect();
        return Err(format!("no workload `{name}`; there are {}", known.join(", ")).into());
    }
    Ok(ALL.iter().filter(|row| names.is_empty() || names.contains(&row.name)).collect())
}

/// Each size is written `full / small`. The full ones are known at build time.
macro_rules! workloads {
    ($(
        $name:ident<$($size:ident = $full:literal / $small:literal),*>($elem:ident; $($arg:ident: [$($axis:tt),*]),*)
            -> $result:ty { $($body:tt)* }
    )*) => {
        const ALL: &[Workload] = &[$($name::ROW),*];

        $(mod $name {
            use super::Sizes;
            use crate::bench::{Prepared, Results};

            morok::kernel! {
                $(const $size: usize = $full;)*
                fn full($($arg: &Tensor<$elem, $($axis),*>),*) -> $result { $($body)* }
            }

            mod small {
                $(const $size: usize = $small;)*
                pub const SHAPES: &[&[usize]] = &[$(&[$($axis),*]),*];
            }

            morok::kernel! {
                fn any<$($size),*>($($arg: &Tensor<$elem, $($axis),*>),*) -> $result { $($body)* }
            }

            pub const ROW: super::Workload = super::Workload {
                name: stringify!($name),
                elem: stringify!($elem),
                shapes: [&[$(&[$($axis),*]),*], small::SHAPES],
                source: || full::source(morok::Target::Cuda),
                on_cpu: |inputs, is_small| {
                    let [$($arg),*] = inputs else { unreachable!("there is an input for each shape") };
                    $(let $arg = $arg.tensor()?;)*
                    Ok(if is_small { any($(&$arg),*)? } else { full($(&$arg),*)? }.values()?)
                },
                prepare: |gpu, inputs, sizes| {
                    let [$($arg),*] = inputs else { unreachable!("there is an input for each shape") };
                    $(let $arg = gpu.upload(&$arg.tensor()?)?;)*
                    let is_static = sizes == Sizes::Static;
                    let plan = if is_static { full::explain($(&$arg),*)? } else { any::explain($(&$arg),*)? };
                    Prepared::new(plan, move || if is_static { full($(&$arg),*) } else { any($(&$arg),*) })
                },
            };
        })*
    };
}

workloads! {
    add<M = 100 / 100, N = 100 / 100>(f32; a: [M, N], b: [M, N]) -> Tensor<f32, M, N> { a + b }

    gelu_chain<N = 67_108_864 / 4096>(f32; a: [N], b: [N], c: [N]) -> Tensor<f32, N> { (a * b + c).gelu_tanh() }

    moments<N = 40_000_000 / 40_000>(f64; a: [N]) -> (f64, f64) { (a.sum(), (a * a).sum()) }

    two_writes<N = 67_108_864 / 4096>(f32; a: [N]) -> (Tensor<f32, N>, Tensor<f32, N>) { (a + 1.0, a * 2.0) }

    column_sum<M = 8192 / 256, N = 8192 / 128>(f32; a: [M, N]) -> Tensor<f32, N> { a.sum_axis(0) }

    transpose<M = 8192 / 128, N = 8192 / 128>(f32; a: [M, N]) -> Tensor<f32, N, M> { a.t() }

    softmax<M = 32768 / 8, N = 1024 / 1024>(f32; x: [M, N]) -> Tensor<f32, M, N> {
        let e = (x - x.max_keepdim(-1)).exp();
        e / e.sum_keepdim(-1)
    }

    layernorm<M = 32768 / 8, N = 1024 / 1024>(f32; x: [M, N], gain: [N], bias: [N]) -> Tensor<f32, M, N> {
        let d = x - x.mean_keepdim(-1);
        d * ((d * d).mean_keepdim(-1) + 1e-5).rsqrt() * gain + bias
    }

    blur<H = 8194 / 66, W = 8194 / 130>(f32; x: [H, W]) -> Tensor<f32, { H - 2 }, { W - 2 }> {
        let h = tensor([H, W - 2], |i, j| (x[[i, j]] + x[[i, j + 1]] + x[[i, j + 2]]) / 3.0);
        tensor([H - 2, W - 2], |i, j| (h[[i, j]] + h[[i + 1, j]] + h[[i + 2, j]]) / 3.0)
    }

    matvec<M = 8192 / 32, K = 8192 / 1024>(f32; a: [M, K], x: [K]) -> Tensor<f32, M> {
        tensor(|i| sum(|k| a[[i, k]] * x[k]))
    }

    matmul<M = 4096 / 128, K = 4096 / 128, N = 4096 / 128>(bf16; a: [M, K], b: [K, N]) -> Tensor<bf16, M, N> {
        tensor(|i, j| sum(|k| a[[i, k]] * b[[k, j]]))
    }

    matmul_odd<M = 321 / 67, K = 953 / 53, N = 614 / 70>(f32; a: [M, K], b: [K, N]) -> Tensor<f32, M, N> {
        tensor(|i, j| sum(|k| a[[i, k]] * b[[k, j]]))
    }

    linear_gelu<M = 8192 / 64, K = 768 / 96, N = 3072 / 128>(bf16; x: [M, K], w: [K, N], bias: [N])
        -> Tensor<bf16, M, N> { (x.matmul(w) + bias).gelu_tanh() }

    attention<B = 8 / 1, H = 16 / 2, T = 2048 / 128, D = 64 / 64>(bf16; q: [B, H, T, D], k: [B, H, T, D], v: [B, H, T, D])
        -> Tensor<bf16, B, H, T, D>
    {
        let scores = q.matmul(k.t()) * (D as f32).rsqrt() as bf16;
        let causal = tensor([T, T], |i, j| j <= i);
        select(causal, scores, f32::NEG_INFINITY as bf16).softmax(-1).matmul(v)
    }

    conv_relu<B = 32 / 1, C = 64 / 16, H = 56 / 8, W = 56 / 8, O = 64 / 64>(bf16; x: [B, C, H, W], w: [O, C, 3, 3])
        -> Tensor<bf16, B, O, H, W>
    {
        tensor([B, O, H, W], |b, o, i, j| {
            sum(|c, p, q| x.get([b, c, i + p - 1, j + q - 1]).unwrap_or(0.0) * w[[o, c, p, q]]).relu()
        })
    }

    nearest<N = 262_144 / 256, C = 256 / 32, D = 32 / 32>(f32; points: [N, D], centres: [C, D]) -> Tensor<i64, N> {
        tensor(|n| argmin(|c| sum(|d| (points[[n, d]] - centres[[c, d]]).powi(2))))
    }

    nbody<N = 16384 / 256>(f32; p: [3, N], mass: [N]) -> Tensor<f32, 3, N> {
        let d = tensor(|a, i, j| p[[a, j]] - p[[a, i]]);
        let r2 = (d * d).sum_axis(0) + 0.01;
        (d * (mass / (r2 * r2.sqrt()))).sum_axis(-1)
    }
}
