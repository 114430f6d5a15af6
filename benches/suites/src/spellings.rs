//! Other ways to write the everyday kernels of the same names, which serve as their peers.

forms! {
    two_products(N = 1000),
    fn(a: &Tensor<f64, N, N>, b: &Tensor<f64, N, N>) -> Tensor<f64, N, N> {
        a.matmul(b.t()).contiguous() + b.matmul(a.t())
    }
}

forms! {
    weight_gradient(B = 8, T = 128, K = 256, N = 1024),
    fn(x: &Tensor<f32, B, T, K>, d: &Tensor<f32, B, T, N>) -> Tensor<f32, K, N> {
        einsum("btk,btn->kn", x, d)
    }
}

forms! {
    triangular(N = 1000),
    fn(a: &Tensor<f64, N, N>, b: &Tensor<f64, N, N>) -> Tensor<f64, N, N> {
        tensor(|i, j| sum(|k| (if k <= i { a[[i, k]] } else { 0.0 }) * b[[k, j]]))
    }
}

forms! {
    gathered_product(R = 1200, K = 400, B = 3000, N = 201),
    fn(x: &Tensor<f32, R, K>, at: &Tensor<i64, B>, c: &Tensor<f32, K, N>) -> Tensor<f32, B, N> {
        tensor(|b, k| x[[at[b], k]]).contiguous().matmul(c)
    }
}

forms! {
    dequantised(T = 1, B = 18, N = 3072),
    fn(x: &Tensor<f32, T, { B * 32 }>, q: &Tensor<u8, N, B, 16>, d: &Tensor<f16, N, B>) -> Tensor<f32, T, N> {
        tensor(|t, n| {
            sum(|b| {
                let low = |k| x[[t, 32 * b + k]] * ((q[[n, b, k]] & 15) as f32 - 8.0);
                let high = |k| x[[t, 32 * b + 16 + k]] * ((q[[n, b, k]] >> 4) as f32 - 8.0);
                d[[n, b]] as f32 * sum([16], |k| low(k) + high(k))
            })
        })
    }
}

// The signal comes padded, and the filter reversed.
forms! {
    decimate(N = 1_323_060, H = 61; down = 3),
    fn(x: &Tensor<f32, N>, h: &Tensor<f32, H>) -> Tensor<f32, { (N - H + 1) / down }> {
        tensor(|n| sum(|k| h[k] * x[n * down + k]))
    }
}

// The rows come padded.
forms! {
    clamped(H = 2560, W = 1542),
    fn(x: &Tensor<f32, H, W>) -> Tensor<f32, H, { W - 6 }> {
        tensor([H, W - 6], |i, j| sum([7], |q| x[[i, j + q]]))
    }
}

// The channels are merged into the rows.
forms! {
    left_max(H = 2160, W = 11520),
    fn(x: &Tensor<u8, H, W>) -> Tensor<u8, H, W> {
        tensor(|i, j| x.get([i, j - 3]).unwrap_or(0).max(x[[i, j]]))
    }
}

forms! {
    average(N = 8_388_608),
    fn(x: &Tensor<u8, N>, y: &Tensor<u8, N>) -> Tensor<u8, N> {
        (x | y) - ((x ^ y) >> 1)
    }
}

// Both factors come with their scales multiplied in.
forms! {
    grouped_product(T = 1, K = 576, N = 3072),
    grouped_product_128(T = 128, K = 576, N = 3072),
    fn(x: &Tensor<f32, T, K>, w: &Tensor<bf16, N, K>) -> Tensor<f32, T, N> {
        x.matmul((w as f32).t())
    }
}

forms! {
    both_sums(M = 4500, N = 4500),
    fn(a: &Tensor<f64, M, N>) -> (Tensor<f64, N>, Tensor<f64, M>) {
        (a.sum_axis(0), a.sum_axis(1))
    }
}

forms! {
    bias(M = 400_000, N = 20),
    bias_100(M = 80_000, N = 100),
    #[morok(schedule = "v1 bypass=off")]
    fn(x: &Tensor<f32, M, N>, b: &Tensor<f32, N>) -> Tensor<f32, M, N> {
        x + b
    }
}

forms! {
    trailing(N = 1000; k = 100, len = 900),
    fn(a: &mut Tensor<f32, N, N>) {
        *a.narrow(0, k, len).narrow(1, k, len) += 1.0;
    }
}
