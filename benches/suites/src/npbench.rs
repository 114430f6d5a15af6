//! Those programs of NPBench (github.com/spcl/npbench) that are one function, written from their mathematics.

forms! {
    arc_distance(N = 1_000_000),
    fn(t1: &Tensor<f64, N>, p1: &Tensor<f64, N>, t2: &Tensor<f64, N>, p2: &Tensor<f64, N>) -> Tensor<f64, N> {
        let h = ((t2 - t1) / 2.0).sin().powi(2) + t1.cos() * t2.cos() * ((p2 - p1) / 2.0).sin().powi(2);
        2.0 * h.sqrt().atan2((1.0 - h).sqrt())
    }
}

forms! {
    atax(M = 4000, N = 5000),
    fn(a: &Tensor<f64, M, N>, x: &Tensor<f64, N>) -> Tensor<f64, N> {
        a.matmul(x).matmul(a)
    }
}

forms! {
    azimint_hist(N = 4_000_000; bins = 1000),
    fn(data: &Tensor<f64, N>, radius: &Tensor<f64, N>) -> Tensor<f64, bins> {
        let (low, high) = (radius.min(), radius.max());
        let bin = |n| (((radius[n] - low) * (bins as f64 / (high - low))) as i64).min(bins - 1);
        scatter_add([bins], [N], |n| ([bin(n)], data[n])) / scatter_add([bins], [N], |n| ([bin(n)], 1.0))
    }
}

forms! {
    azimint_naive(N = 100_000; bins = 1000),
    fn(data: &Tensor<f64, N>, radius: &Tensor<f64, N>) -> Tensor<f64, bins> {
        let top = radius.max();
        tensor(|b| {
            let inside =
                top * b as f64 / bins as f64 <= radius && radius < top * (b + 1) as f64 / bins as f64;
            select(inside, data, 0.0).sum() / (inside as f64).sum()
        })
    }
}

forms! {
    bicg(N = 5000, M = 4000),
    fn(a: &Tensor<f64, N, M>, p: &Tensor<f64, M>, r: &Tensor<f64, N>) -> (Tensor<f64, M>, Tensor<f64, N>) {
        (r.matmul(a), a.matmul(p))
    }
}

forms! {
    compute(M = 2000, N = 2000),
    fn(x: &Tensor<i64, M, N>, y: &Tensor<i64, M, N>, a: i64, b: i64, c: i64) -> Tensor<i64, M, N> {
        x.clamp(2, 10) * a + y * b + c
    }
}

forms! {
    conv2d_bias(B = 8, H = 128, W = 128, C = 3, K = 10, D = 8),
    fn(x: &Tensor<f32, B, H, W, C>, w: &Tensor<f32, K, K, C, D>, bias: &Tensor<f32, D>)
        -> Tensor<f32, B, { H - K + 1 }, { W - K + 1 }, D>
    {
        tensor(|b, i, j, d| sum(|p, q, c| x[[b, i + p, j + q, c]] * w[[p, q, c, d]]) + bias[d])
    }
}

forms! {
    correlation(N = 1200, M = 1000),
    fn(x: &Tensor<f64, N, M>) -> Tensor<f64, M, M> {
        let d = x - x.mean_axis(0);
        let s = d.powi(2).mean_axis(0).sqrt();
        let z = d / ((N as f64).sqrt() * select(s <= 0.1, 1.0, s));
        tensor(|i, j| if i == j { 1.0 } else { sum(|k| z[[k, i]] * z[[k, j]]) })
    }
}

forms! {
    covariance(N = 1200, M = 1000),
    covariance2(N = 1200, M = 1000),
    fn(x: &Tensor<f64, N, M>) -> Tensor<f64, M, M> {
        let d = x - x.mean_axis(0);
        d.t().matmul(d) / (N - 1) as f64
    }
}

forms! {
    crc16(N = 400_000),
    fn(data: &Tensor<u8, N>) -> u32 {
        let crc = fold(N, 0xFFFFu32, |crc, n| {
            let mut c = crc ^ data[n] as u32;
            for _ in 0..8 {
                c = if c & 1 != 0 { (c >> 1) ^ 0x8408 } else { c >> 1 };
            }
            c
        });
        let crc = !crc & 0xFFFF;
        ((crc << 8) | (crc >> 8)) & 0xFFFF
    }
}

forms! {
    deriche(H = 2000, W = 1500),
    fn(alpha: f64, x: &Tensor<f64, H, W>) -> Tensor<f64, H, W> {
        rows(rows(x, alpha).t(), alpha).t()
    }

    #[morok(helper)]
    fn rows<H, W>(x: &Tensor<f64, H, W>, alpha: f64) -> Tensor<f64, H, W> {
        let e = (-alpha).exp();
        let k = (1.0 - e) * (1.0 - e) / (1.0 + alpha * e - (2.0 * alpha).exp());
        let (b1, b2) = (2.0f64.powf(-alpha), -e * e);
        let (a2, a3, a4) = (k * e * (alpha - 1.0), k * e * (alpha + 1.0), -k * e * e);
        let back = x.flip(1);
        let y1 = scan([H, W], |i| (0.0, 0.0, 0.0), |(y, yy, x1), i, j| {
            (k * x[[i, j]] + a2 * x1 + b1 * y + b2 * yy, y, x[[i, j]])
        }).0;
        let y2 = scan([H, W], |i| (0.0, 0.0, 0.0, 0.0), |(y, yy, x1, x2), i, j| {
            (a3 * x1 + a4 * x2 + b1 * y + b2 * yy, y, back[[i, j]], x1)
        }).0;
        y1 + y2.flip(1)
    }
}

forms! {
    doitgen(R = 110, Q = 125, P = 256),
    fn(a: &mut Tensor<f64, R, Q, P>, c: &Tensor<f64, P, P>) {
        *a = a.matmul(c);
    }
}

forms! {
    gemm(I = 1000, J = 1100, K = 1200),
    fn(alpha: f64, beta: f64, c: &mut Tensor<f64, I, J>, a: &Tensor<f64, I, K>, b: &Tensor<f64, K, J>) {
        *c = alpha * a.matmul(b) + beta * c;
    }
}

forms! {
    gemver(N = 3000),
    fn(
        alpha: f64, beta: f64, a: &mut Tensor<f64, N, N>,
        u1: &Tensor<f64, N>, v1: &Tensor<f64, N>, u2: &Tensor<f64, N>, v2: &Tensor<f64, N>,
        w: &mut Tensor<f64, N>, x: &mut Tensor<f64, N>, y: &Tensor<f64, N>, z: &Tensor<f64, N>
    ) {
        *a += u1.unsqueeze(1) * v1 + u2.unsqueeze(1) * v2;
        *x += beta * y.matmul(a) + z;
        *w += alpha * a.matmul(x);
    }
}

forms! {
    gesummv(N = 4000),
    fn(alpha: f64, beta: f64, a: &Tensor<f64, N, N>, b: &Tensor<f64, N, N>, x: &Tensor<f64, N>)
        -> Tensor<f64, N>
    {
        alpha * a.matmul(x) + beta * b.matmul(x)
    }
}

forms! {
    go_fast(N = 3000),
    fn(a: &Tensor<f64, N, N>) -> Tensor<f64, N, N> {
        a + sum(|i| a[[i, i]].tanh())
    }
}

forms! {
    hdiff(I = 192, J = 192, K = 160),
    fn(x: &Tensor<f64, { I + 4 }, { J + 4 }, K>, out: &mut Tensor<f64, I, J, K>, coeff: &Tensor<f64, I, J, K>) {
        let lap = tensor([I + 2, J + 2, K], |i, j, k| {
            4.0 * x[[i + 1, j + 1, k]]
                - (x[[i + 2, j + 1, k]] + x[[i, j + 1, k]] + x[[i + 1, j + 2, k]] + x[[i + 1, j, k]])
        });
        let limit = |r, d| if r * d > 0.0 { 0.0 } else { r };
        let fx = tensor([I + 1, J, K], |i, j, k| {
            limit(lap[[i + 1, j + 1, k]] - lap[[i, j + 1, k]], x[[i + 2, j + 2, k]] - x[[i + 1, j + 2, k]])
        });
        let fy = tensor([I, J + 1, K], |i, j, k| {
            limit(lap[[i + 1, j + 1, k]] - lap[[i + 1, j, k]], x[[i + 2, j + 2, k]] - x[[i + 2, j + 1, k]])
        });
        *out = tensor([I, J, K], |i, j, k| {
            x[[i + 2, j + 2, k]]
                - coeff[[i, j, k]] * (fx[[i + 1, j, k]] - fx[[i, j, k]] + fy[[i, j + 1, k]] - fy[[i, j, k]])
        });
    }
}

forms! {
    k2mm(I = 800, J = 850, K = 900, L = 950),
    fn(
        alpha: f64, beta: f64,
        a: &Tensor<f64, I, K>, b: &Tensor<f64, K, J>, c: &Tensor<f64, J, L>, d: &mut Tensor<f64, I, L>
    ) {
        *d = (alpha * a).matmul(b).matmul(c) + beta * d;
    }
}

forms! {
    k3mm(I = 800, J = 850, K = 900, L = 950, M = 1000),
    fn(a: &Tensor<f64, I, K>, b: &Tensor<f64, K, J>, c: &Tensor<f64, J, M>, d: &Tensor<f64, M, L>)
        -> Tensor<f64, I, L>
    {
        a.matmul(b).matmul(c).matmul(d)
    }
}

forms! {
    // The layers leave 16 planes of 41 by 41, which is `F`.
    lenet(B = 8, H = 176, W = 176, F = 26_896),
    fn(
        x: &Tensor<f32, B, H, W, 1>,
        c1: &Tensor<f32, 5, 5, 1, 6>, b1: &Tensor<f32, 6>,
        c2: &Tensor<f32, 5, 5, 6, 16>, b2: &Tensor<f32, 16>,
        w3: &Tensor<f32, F, 120>, b3: &Tensor<f32, 120>,
        w4: &Tensor<f32, 120, 84>, b4: &Tensor<f32, 84>,
        w5: &Tensor<f32, 84, 10>, b5: &Tensor<f32, 10>
    ) -> Tensor<f32, B, 10> {
        let x = layer(layer(x, c1, b1), c2, b2).reshape([B, F]);
        ((x.matmul(w3) + b3).relu().matmul(w4) + b4).relu().matmul(w5) + b5
    }

    #[morok(helper)]
    fn layer<B, H, W, C, K, D>(x: &Tensor<f32, B, H, W, C>, w: &Tensor<f32, K, K, C, D>, bias: &Tensor<f32, D>)
        -> Tensor<f32, B, { (H - K + 1) / 2 }, { (W - K + 1) / 2 }, D>
    {
        let y = tensor([B, H - K + 1, W - K + 1, D], |b, i, j, d| {
            sum(|p, q, c| x[[b, i + p, j + q, c]] * w[[p, q, c, d]]) + bias[d]
        }).relu();
        tensor(|b, i, j, d| max([2, 2], |p, q| y[[b, 2 * i + p, 2 * j + q, d]]))
    }
}

forms! {
    mandelbrot1(; nx = 500, ny = 500, limit = 200),
    fn(x0: f64, x1: f64, y0: f64, y1: f64, horizon: f64)
        -> (Tensor<f64, ny, nx>, Tensor<f64, ny, nx>, Tensor<i64, ny, nx>)
    {
        tensor([ny, nx], |i, j| {
            let (re, im) =
                (x0 + (x1 - x0) / (nx - 1) as f64 * j as f64, y0 + (y1 - y0) / (ny - 1) as f64 * i as f64);
            let (x, y, n) = fold_while(
                limit,
                (0.0, 0.0, 0i64),
                |(x, y, _)| x * x + y * y < horizon * horizon,
                |(x, y, _), n| (x * x - y * y + re, 2.0 * x * y + im, n),
            );
            (x, y, if n == limit - 1 { 0 } else { n })
        })
    }
}

forms! {
    mandelbrot2(; nx = 500, ny = 500, limit = 80),
    fn(x0: f64, x1: f64, y0: f64, y1: f64, horizon: f64)
        -> (Tensor<f64, ny, nx>, Tensor<f64, ny, nx>, Tensor<i64, ny, nx>)
    {
        tensor([ny, nx], |i, j| {
            let (re, im) =
                (x0 + (x1 - x0) / (nx - 1) as f64 * j as f64, y0 + (y1 - y0) / (ny - 1) as f64 * i as f64);
            let (x, y, n) = fold_while(
                limit,
                (0.0, 0.0, 0i64),
                |(x, y, _)| x * x + y * y <= horizon * horizon,
                |(x, y, _), n| (x * x - y * y + re, 2.0 * x * y + im, n + 1),
            );
            if x * x + y * y > horizon * horizon { (x, y, n) } else { (0.0, 0.0, 0) }
        })
    }
}

forms! {
    mlp(B = 8, C = 3, P = 30_000, Q = 2000, R = 2000),
    fn(
        x: &Tensor<f32, B, C>,
        w1: &Tensor<f32, C, P>, b1: &Tensor<f32, P>,
        w2: &Tensor<f32, P, Q>, b2: &Tensor<f32, Q>,
        w3: &Tensor<f32, Q, R>, b3: &Tensor<f32, R>
    ) -> Tensor<f32, B, R> {
        (((x.matmul(w1) + b1).relu().matmul(w2) + b2).relu().matmul(w3) + b3).softmax(1)
    }
}

forms! {
    mvt(N = 4500),
    fn(
        x1: &mut Tensor<f64, N>, x2: &mut Tensor<f64, N>,
        y1: &Tensor<f64, N>, y2: &Tensor<f64, N>, a: &Tensor<f64, N, N>
    ) {
        *x1 += a.matmul(y1);
        *x2 += y2.matmul(a);
    }
}

forms! {
    resnet(B = 8, H = 56, W = 56, C = 128, D = 32),
    fn(
        x: &Tensor<f32, B, H, W, C>,
        c1: &Tensor<f32, 1, 1, C, D>, c2: &Tensor<f32, 3, 3, D, D>, c3: &Tensor<f32, 1, 1, D, C>
    ) -> Tensor<f32, B, H, W, C> {
        let y = norm(x.matmul(c1.reshape([C, D])).pad([(0, 0), (1, 1), (1, 1), (0, 0)], 0.0)).relu();
        let y = norm(tensor([B, H, W, D], |b, i, j, d| {
            sum(|p, q, c| y[[b, i + p, j + q, c]] * c2[[p, q, c, d]])
        })).relu();
        (norm(y.matmul(c3.reshape([D, C]))) + x).relu()
    }

    #[morok(helper)]
    fn norm<B, H, W, C>(x: &Tensor<f32, B, H, W, C>) -> Tensor<f32, B, H, W, C> {
        let d = x - x.mean_axis(0);
        d / (d.powi(2).mean_axis(0).sqrt() + 1e-5).sqrt()
    }
}

forms! {
    // Complex numbers are a last axis of 2.
    scattering_self_energies(A = 12, B = 4, X = 3, O = 4, K = 3, E = 10, Q = 3, V = 3),
    fn(
        near: &Tensor<i32, A, B>,
        dh: &Tensor<f64, A, B, X, O, O, 2>,
        g: &Tensor<f64, K, E, A, O, O, 2>,
        d: &Tensor<f64, Q, V, A, B, X, X, 2>,
        sigma: &mut Tensor<f64, K, E, A, O, O, 2>
    ) {
        let hg = tensor([K, E, A, B, X, O, O, 2], |k, e, a, b, i, r, s, c| {
            sum([O], |t| part(
                c,
                g[[k, e, near[[a, b]], r, t, 0]], g[[k, e, near[[a, b]], r, t, 1]],
                dh[[a, b, i, t, s, 0]], dh[[a, b, i, t, s, 1]],
            ))
        });
        let hd = tensor([V, A, B, X, O, O, 2], |w, a, b, i, r, s, c| {
            sum([Q, X], |q, j| part(
                c,
                dh[[a, b, j, r, s, 0]], dh[[a, b, j, r, s, 1]],
                d[[q, w, a, b, i, j, 0]], d[[q, w, a, b, i, j, 1]],
            ))
        });
        *sigma += tensor([K, E, A, O, O, 2], |k, e, a, r, s, c| {
            sum([V.min(e + 1), B, X, O], |w, b, i, t| part(
                c,
                hg[[k, e - w, a, b, i, r, t, 0]], hg[[k, e - w, a, b, i, r, t, 1]],
                hd[[w, a, b, i, t, s, 0]], hd[[w, a, b, i, t, s, 1]],
            ))
        });
    }

    #[morok(helper)]
    fn part(c: i64, ar: f64, ai: f64, br: f64, bi: f64) -> f64 {
        if c == 0 { ar * br - ai * bi } else { ar * bi + ai * br }
    }
}

forms! {
    softmax(A = 32, B = 8, C = 256, D = 256),
    fn(x: &Tensor<f32, A, B, C, D>) -> Tensor<f32, A, B, C, D> {
        x.softmax(-1)
    }
}

forms! {
    spmv(R = 262_145, E = 4_000_000, N = 262_144),
    fn(starts: &Tensor<u32, R>, columns: &Tensor<u32, E>, values: &Tensor<f64, E>, x: &Tensor<f64, N>)
        -> Tensor<f64, { R - 1 }>
    {
        tensor([R - 1], |row| {
            let first = starts[row] as i64;
            sum([starts[row + 1] as i64 - first], |k| values[first + k] * x[columns[first + k]])
        })
    }
}

forms! {
    symm(M = 900, N = 1000),
    fn(alpha: f64, beta: f64, c: &mut Tensor<f64, M, N>, a: &Tensor<f64, M, M>, b: &Tensor<f64, M, N>) {
        *c = beta * c + alpha * tensor([M, M], |i, k| a[[i.max(k), i.min(k)]]).matmul(b);
    }
}

forms! {
    syr2k(N = 1000, M = 900),
    fn(alpha: f64, beta: f64, c: &mut Tensor<f64, N, N>, a: &Tensor<f64, N, M>, b: &Tensor<f64, N, M>) {
        *c = tensor([N, N], |i, j| {
            if j <= i {
                beta * c[[i, j]] + alpha * sum(|k| a[[j, k]] * b[[i, k]] + b[[j, k]] * a[[i, k]])
            } else {
                c[[i, j]]
            }
        });
    }
}

forms! {
    syrk(N = 1000, M = 900),
    fn(alpha: f64, beta: f64, c: &mut Tensor<f64, N, N>, a: &Tensor<f64, N, M>) {
        *c = tensor([N, N], |i, j| {
            if j <= i { beta * c[[i, j]] + alpha * sum(|k| a[[i, k]] * a[[j, k]]) } else { c[[i, j]] }
        });
    }
}

forms! {
    trmm(M = 900, N = 1000),
    fn(alpha: f64, a: &Tensor<f64, M, M>, b: &mut Tensor<f64, M, N>) {
        *b = alpha * (b + tensor([M, N], |i, j| sum(|k| if k > i { a[[k, i]] * b[[k, j]] } else { 0.0 })));
    }
}

forms! {
    vadv(I = 128, J = 128, K = 160),
    fn(
        out: &mut Tensor<f64, I, J, K>, u: &Tensor<f64, I, J, K>, w: &Tensor<f64, { I + 1 }, J, K>,
        pos: &Tensor<f64, I, J, K>, tens: &Tensor<f64, I, J, K>, dtr: f64
    ) {
        let (c, d) = scan([I, J, K], |i, j| (0.0, 0.0), |(c, d), i, j, k| {
            let (below, above) = ((k - 1).max(0), (k + 1).min(K - 1));
            let lower = if k > 0 { -0.125 * (w[[i + 1, j, k]] + w[[i, j, k]]) } else { 0.0 };
            let upper = if k < K - 1 { 0.125 * (w[[i + 1, j, above]] + w[[i, j, above]]) } else { 0.0 };
            let right = dtr * pos[[i, j, k]] + tens[[i, j, k]] + out[[i, j, k]]
                - lower * (u[[i, j, below]] - u[[i, j, k]])
                - upper * (u[[i, j, above]] - u[[i, j, k]]);
            let inverse = 1.0 / (dtr - lower - upper - c * lower);
            (upper * inverse, (right - d * lower) * inverse)
        });
        let x = scan([I, J, K], |i, j| 0.0, |x, i, j, k| d[[i, j, K - 1 - k]] - c[[i, j, K - 1 - k]] * x);
        *out = dtr * (x.flip(2) - pos);
    }
}
