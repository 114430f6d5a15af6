//! Ordinary kernels, each a sample of a kind, spelled as a user first writes them.

// Sums of products.

forms! {
    two_products(N = 1000),
    fn(a: &Tensor<f64, N, N>, b: &Tensor<f64, N, N>) -> Tensor<f64, N, N> {
        a.matmul(b.t()) + b.matmul(a.t())
    }
}

forms! {
    weight_gradient(B = 8, T = 128, K = 256, N = 1024),
    fn(x: &Tensor<f32, B, T, K>, d: &Tensor<f32, B, T, N>) -> Tensor<f32, K, N> {
        x.t().matmul(d).sum_axis(0)
    }
}

forms! {
    chain(N = 128),
    fn(a: &Tensor<f32, N, N>, b: &Tensor<f32, N, N>, c: &Tensor<f32, N, N>) -> Tensor<f32, N, N> {
        einsum("ij,jk,kl->il", a, b, c)
    }
}

forms! {
    triangular(N = 1000),
    fn(a: &Tensor<f64, N, N>, b: &Tensor<f64, N, N>) -> Tensor<f64, N, N> {
        tensor(|i, j| sum(|k| if k <= i { a[[i, k]] * b[[k, j]] } else { 0.0 }))
    }
}

forms! {
    symmetric(N = 1000, K = 900),
    fn(a: &Tensor<f64, N, K>) -> Tensor<f64, N, N> {
        a.matmul(a.t())
    }
}

forms! {
    first_layer_gradient(B = 32, H = 32, W = 32, C = 3, O = 32),
    fn(x: &Tensor<f32, B, H, W, C>, d: &Tensor<f32, B, H, W, O>) -> Tensor<f32, 3, 3, C, O> {
        tensor(|p, q, c, o| {
            sum([B, H, W], |b, i, j| x.get([b, i + p - 1, j + q - 1, c]).unwrap_or(0.0) * d[[b, i, j, o]])
        })
    }
}

forms! {
    input_gradient(B = 64, H = 14, W = 14, C = 32, O = 64),
    fn(d: &Tensor<f32, B, O, H, W>, w: &Tensor<f32, O, C, 3, 3>) -> Tensor<f32, B, C, H, W> {
        tensor(|b, c, i, j| {
            sum([O, 3, 3], |o, p, q| d.get([b, o, i + 1 - p, j + 1 - q]).unwrap_or(0.0) * w[[o, c, p, q]])
        })
    }
}

forms! {
    gathered_product(R = 1200, K = 400, B = 3000, N = 201),
    fn(x: &Tensor<f32, R, K>, at: &Tensor<i64, B>, c: &Tensor<f32, K, N>) -> Tensor<f32, B, N> {
        tensor(|b, k| x[[at[b], k]]).matmul(c)
    }
}

forms! {
    over_gaps(S = 300, T = 5000),
    fn(x: &Tensor<f64, S, T>) -> Tensor<f64, S, S> {
        tensor([S, S], |i, j| {
            let both = |t| !x[[i, t]].is_nan() && !x[[j, t]].is_nan();
            sum([T], |t| if both(t) { x[[i, t]] * x[[j, t]] } else { 0.0 })
                / sum([T], |t| both(t) as i64) as f64
        })
    }
}

// Long windows.

forms! {
    rolling_mean(S = 2000, T = 5000; w = 250),
    fn(x: &Tensor<f64, S, T>) -> Tensor<f64, S, T> {
        tensor([S, T], |s, t| if t + 1 < w { f64::NAN } else { mean([w], |k| x[[s, t - k]]) })
    }
}

// `/` and `%` in subscripts, and steps.

forms! {
    transposed_convolution(B = 16, H = 16, W = 16, C = 64, O = 64),
    fn(d: &Tensor<f32, B, H, W, O>, w: &Tensor<f32, 3, 3, C, O>) -> Tensor<f32, B, { 2 * H }, { 2 * W }, C> {
        tensor(|b, i, j, c| {
            sum([3, 3, O], |p, q, o| {
                let (u, v) = (i + 1 - p, j + 1 - q);
                (if u % 2 == 0 && v % 2 == 0 { d.get([b, u / 2, v / 2, o]).unwrap_or(0.0) } else { 0.0 })
                    * w[[p, q, c, o]]
            })
        })
    }
}

forms! {
    dequantised(T = 1, B = 18, N = 3072),
    fn(x: &Tensor<f32, T, { B * 32 }>, q: &Tensor<u8, N, B, 16>, d: &Tensor<f16, N, B>) -> Tensor<f32, T, N> {
        let weights = (concat(2, [q & 15, q >> 4]) as f32 - 8.0) * (d as f32).unsqueeze(2);
        x.matmul(weights.reshape([N, B * 32]).t())
    }
}

forms! {
    depthwise(C = 96, H = 112, W = 112),
    fn(x: &Tensor<f32, C, H, W>, w: &Tensor<f32, C, 3, 3>) -> Tensor<f32, C, { H / 2 }, { W / 2 }> {
        tensor([C, H / 2, W / 2], |c, i, j| {
            sum([3, 3], |p, q| x.get([c, 2 * i + p - 1, 2 * j + q - 1]).unwrap_or(0.0) * w[[c, p, q]])
        })
    }
}

forms! {
    decimate(N = 1_323_000, H = 61; down = 3),
    fn(x: &Tensor<f32, N>, h: &Tensor<f32, H>) -> Tensor<f32, { N / down }> {
        tensor([N / down], |n| sum(|k| h[k] * x.get([n * down + H / 2 - k]).unwrap_or(0.0)))
    }
}

// Edges.

forms! {
    clamped(H = 2560, W = 1536),
    fn(x: &Tensor<f32, H, W>) -> Tensor<f32, H, W> {
        tensor([H, W], |i, j| sum([7], |q| x[[i, (j + q - 3).clamp(0, W - 1)]]))
    }
}

// A short last axis.

forms! {
    points(N = 500_000),
    fn(p: &Tensor<f32, N, 3>, m: &Tensor<f32, 3, 3>) -> Tensor<f32, N, 3> {
        p.matmul(m)
    }
}

forms! {
    forces(N = 1500),
    fn(p: &Tensor<f32, N, 3>) -> Tensor<f32, N, 3> {
        let d = p.unsqueeze(0) - p.unsqueeze(1);
        let r2 = (d * d).sum_keepdim(2) + 0.01;
        (d / (r2 * r2.sqrt())).sum_axis(1)
    }
}

macro_rules! gather {
    ($name:ident $sizes:tt, $element:ident) => {
        forms! {
            $name $sizes,
            fn(x: &Tensor<$element, R, D>, at: &Tensor<i64, K>) -> Tensor<$element, K, D> {
                tensor(|k, d| x[[at[k], d]])
            }
        }
    };
}

gather!(rows(R = 100_000, D = 3, K = 500_000), f32);
gather!(rows_f16(R = 32768, D = 768, K = 4096), f16);

forms! {
    left_max(H = 2160, W = 3840),
    fn(x: &Tensor<u8, H, W, 3>) -> Tensor<u8, H, W, 3> {
        tensor(|i, j, c| x.get([i, j - 1, c]).unwrap_or(0).max(x[[i, j, c]]))
    }
}

// Narrow integers.

forms! {
    average(N = 8_388_608),
    fn(x: &Tensor<u8, N>, y: &Tensor<u8, N>) -> Tensor<u8, N> {
        ((x as u16 + y as u16 + 1) >> 1) as u8
    }
}

forms! {
    byte_product(N = 384),
    fn(a: &Tensor<i8, N, N>, b: &Tensor<i8, N, N>) -> Tensor<i32, N, N> {
        (a as i32).matmul(b as i32)
    }
}

forms! {
    grouped_product(T = 1, B = 18, N = 3072),
    grouped_product_128(T = 128, B = 18, N = 3072),
    fn(x: &Tensor<i8, T, B, 32>, s: &Tensor<f32, T, B>, q: &Tensor<i8, N, B, 32>, d: &Tensor<f16, N, B>)
        -> Tensor<f32, T, N>
    {
        tensor(|t, n| {
            sum(|b| s[[t, b]] * d[[n, b]] as f32 * sum(|k| x[[t, b, k]] as i32 * q[[n, b, k]] as i32) as f32)
        })
    }
}

// Scatters.

forms! {
    accumulate(N = 1024, C = 576, V = 49152),
    fn(g: &mut Tensor<f32, V, C>, at: &Tensor<u32, N>, d: &Tensor<f32, N, C>) {
        *g += scatter_add([V, C], |n, c| ([at[n], c], d[[n, c]]));
    }
}

forms! {
    overlap_add(T = 1290, W = 1024; hop = 256),
    fn(f: &Tensor<f32, T, W>) -> Tensor<f32, { (T - 1) * hop + W }> {
        scatter_add([(T - 1) * hop + W], |t, k| ([t * hop + k], f[[t, k]]))
    }
}

// Fusion, streaming and scans.

forms! {
    both_sums(N = 4500),
    fn(a: &Tensor<f64, N, N>) -> (Tensor<f64, N>, Tensor<f64, N>) {
        (a.sum_axis(0), a.sum_axis(1))
    }
}

forms! {
    bias(M = 400_000, N = 20),
    bias_100(M = 80_000, N = 100),
    fn(x: &Tensor<f32, M, N>, b: &Tensor<f32, N>) -> Tensor<f32, M, N> {
        x + b
    }
}

forms! {
    trailing(N = 1000; k = 100),
    fn(a: &mut Tensor<f32, N, N>) {
        *a.narrow(0, k, N - k).narrow(1, k, N - k) += 1.0;
    }
}

forms! {
    down_columns(H = 2160, W = 4096),
    fn(x: &Tensor<f32, H, W>) -> Tensor<f32, H, W> {
        x.cumsum(0)
    }
}

forms! {
    found(N = 16_000_000),
    found_early(N = 16_000_000),
    fn(x: &Tensor<bool, N>) -> bool {
        x.any()
    }
}

forms! {
    squares(N = 500_000),
    fn(x: &Tensor<f32, N>) -> Tensor<f32, N> {
        x.powf(2.0)
    }
}
