//! The benchmark's kernels. Each is a module with its sizes as constants, the function `fixed` that is
//! compiled for those sizes, and the functions `aot` and `jit` that take them from their arguments.

// Makes Cargo rebuild this crate whenever the variable changes.
const _: Option<&str> = option_env!("STOPWATCH");

macro_rules! workload {
    ($name:ident($($size:ident = $value:tt),*), fn $($function:tt)*) => {
        #[doc = concat!("The workload `", stringify!($name), "`.")]
        pub mod $name {
            ::stopwatch::start!();
            #[cfg(feature = "fixed")]
            ::morok::kernel! {
                $(
                    /// A size.
                    pub const $size: usize = $value;
                )*

                /// The kernel, with sizes known at build time.
                pub fn fixed $($function)*
            }
            #[cfg(feature = "aot")]
            ::morok::kernel! {
                /// The kernel, with sizes known at run time.
                #[morok(aot)]
                pub fn aot<$($size),*> $($function)*
            }
            #[cfg(feature = "jit")]
            ::morok::kernel! {
                /// The kernel, compiled at its first call.
                pub fn jit<$($size),*> $($function)*
            }
            ::stopwatch::stop!($name);
        }
    };
}

workload! {
    add(M = 100, N = 100),
    fn(a: &Tensor<f32, M, N>, b: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        a + b
    }
}

workload! {
    gelu_chain(N = 16_777_216),
    fn(a: &Tensor<f32, N>, b: &Tensor<f32, N>, c: &Tensor<f32, N>) -> Tensor<f32, N> {
        (a * b + c).gelu_tanh()
    }
}

workload! {
    moments(N = 40_000_000),
    fn(a: &Tensor<f64, N>) -> (f64, f64) {
        (a.sum(), (a * a).sum())
    }
}

workload! {
    two_writes(N = 16_777_216),
    fn(a: &Tensor<f32, N>) -> (Tensor<f32, N>, Tensor<f32, N>) {
        (a + 1.0, a * 2.0)
    }
}

workload! {
    column_sum(M = 4096, N = 4096),
    fn(a: &Tensor<f32, M, N>) -> Tensor<f32, N> {
        a.sum_axis(0)
    }
}

workload! {
    transpose(M = 4096, N = 4096),
    fn(a: &Tensor<f32, M, N>) -> Tensor<f32, N, M> {
        a.t()
    }
}

workload! {
    softmax(M = 4096, N = 1024),
    fn(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        let e = (x - x.max_keepdim(-1)).exp();
        e / e.sum_keepdim(-1)
    }
}

workload! {
    layernorm(M = 4096, N = 1024),
    fn(x: &Tensor<f32, M, N>, gain: &Tensor<f32, N>, bias: &Tensor<f32, N>) -> Tensor<f32, M, N> {
        let d = x - x.mean_keepdim(-1);
        d * ((d * d).mean_keepdim(-1) + 1e-5).rsqrt() * gain + bias
    }
}

workload! {
    blur(H = 4098, W = 4098),
    fn(x: &Tensor<f32, H, W>) -> Tensor<f32, { H - 2 }, { W - 2 }> {
        let h = tensor([H, W - 2], |i, j| (x[[i, j]] + x[[i, j + 1]] + x[[i, j + 2]]) / 3.0);
        tensor([H - 2, W - 2], |i, j| (h[[i, j]] + h[[i + 1, j]] + h[[i + 2, j]]) / 3.0)
    }
}

workload! {
    matvec(M = 4096, K = 4096),
    fn(a: &Tensor<f32, M, K>, x: &Tensor<f32, K>) -> Tensor<f32, M> {
        tensor(|i| sum(|k| a[[i, k]] * x[k]))
    }
}

macro_rules! product {
    ($name:ident $sizes:tt) => {
        workload! {
            $name $sizes,
            fn(a: &Tensor<f32, M, K>, b: &Tensor<f32, K, N>) -> Tensor<f32, M, N> {
                tensor(|i, j| sum(|k| a[[i, k]] * b[[k, j]]))
            }
        }
    };
}

product!(matmul(M = 1024, K = 1024, N = 1024));
product!(matmul_odd(M = 321, K = 953, N = 614));

workload! {
    linear_gelu(M = 512, K = 768, N = 3072),
    fn(x: &Tensor<f32, M, K>, w: &Tensor<f32, K, N>, bias: &Tensor<f32, N>) -> Tensor<f32, M, N> {
        (x.matmul(w) + bias).gelu_tanh()
    }
}

workload! {
    attention(B = 1, H = 12, T = 1024, D = 64),
    fn(
        q: &Tensor<f32, B, H, T, D>,
        k: &Tensor<f32, B, H, T, D>,
        v: &Tensor<f32, B, H, T, D>,
    ) -> Tensor<f32, B, H, T, D> {
        let scores = q.matmul(k.t()) * (D as f32).rsqrt();
        let causal = tensor([T, T], |i, j| j <= i);
        select(causal, scores, f32::NEG_INFINITY).softmax(-1).matmul(v)
    }
}

workload! {
    conv_relu(B = 1, C = 64, H = 56, W = 56, O = 64),
    fn(x: &Tensor<f32, B, C, H, W>, w: &Tensor<f32, O, C, 3, 3>) -> Tensor<f32, B, O, H, W> {
        tensor([B, O, H, W], |b, o, i, j| {
            sum(|c, p, q| x.get([b, c, i + p - 1, j + q - 1]).unwrap_or(0.0) * w[[o, c, p, q]]).relu()
        })
    }
}

workload! {
    nearest(N = 16384, C = 256, D = 32),
    fn(points: &Tensor<f32, N, D>, centres: &Tensor<f32, C, D>) -> Tensor<i64, N> {
        tensor(|n| argmin(|c| sum(|d| (points[[n, d]] - centres[[c, d]]).powi(2))))
    }
}

workload! {
    nbody(N = 4096),
    fn(p: &Tensor<f32, 3, N>, mass: &Tensor<f32, N>) -> Tensor<f32, 3, N> {
        let d = tensor(|a, i, j| p[[a, j]] - p[[a, i]]);
        let r2 = (d * d).sum_axis(0) + 0.01;
        (d * (mass / (r2 * r2.sqrt()))).sum_axis(-1)
    }
}

#[cfg(feature = "fixed")]
::morok::kernel! {
    /// The product of two plain arrays.
    pub fn product_4x4(a: &[[f32; 4]; 4], b: &[[f32; 4]; 4]) -> [[f32; 4]; 4] {
        a.matmul(b)
    }
}
