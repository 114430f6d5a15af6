//! Image processing: six pipelines on planes, then single steps on bytes.

forms! {
    harris(H = 2560, W = 1536),
    fn(x: &Tensor<f32, 3, H, W>) -> Tensor<f32, { H - 4 }, { W - 4 }> {
        let g = tensor([H, W], |i, j| 0.299 * x[[0, i, j]] + 0.587 * x[[1, i, j]] + 0.114 * x[[2, i, j]]);
        let dy = tensor([H - 2, W - 2], |i, j| {
            (g[[i + 2, j]] - g[[i, j]] + 2.0 * (g[[i + 2, j + 1]] - g[[i, j + 1]]) + g[[i + 2, j + 2]]
                - g[[i, j + 2]])
                * (1.0 / 12.0)
        });
        let dx = tensor([H - 2, W - 2], |i, j| {
            (g[[i, j + 2]] - g[[i, j]] + 2.0 * (g[[i + 1, j + 2]] - g[[i + 1, j]]) + g[[i + 2, j + 2]]
                - g[[i + 2, j]])
                * (1.0 / 12.0)
        });
        let window = |f| tensor([H - 4, W - 4], |i, j| sum([3, 3], |p, q| f[[i + p, j + q]]));
        let (xx, yy, xy) = (window(dx * dx), window(dy * dy), window(dx * dy));
        xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy)
    }
}

forms! {
    unsharp(H = 2560, W = 1536),
    fn(x: &Tensor<f32, 3, H, W>, k: &Tensor<f32, 7>) -> Tensor<f32, 3, H, W> {
        let g = tensor([H, W], |i, j| 0.299 * x[[0, i, j]] + 0.587 * x[[1, i, j]] + 0.114 * x[[2, i, j]]);
        let v = tensor([H, W], |i, j| sum(|p| k[p] * g[[(i + p - 3).clamp(0, H - 1), j]]));
        let b = tensor([H, W], |i, j| sum(|q| k[q] * v[[i, (j + q - 3).clamp(0, W - 1)]]));
        (2.0 * g - b) / g * x
    }
}

forms! {
    blur_u16(H = 2560, W = 1536),
    fn(x: &Tensor<u16, H, W>) -> Tensor<u16, { H - 2 }, { W - 2 }> {
        let h = tensor([H, W - 2], |i, j| (x[[i, j]] + x[[i, j + 1]] + x[[i, j + 2]]) / 3);
        tensor([H - 2, W - 2], |i, j| (h[[i, j]] + h[[i + 1, j]] + h[[i + 2, j]]) / 3)
    }
}

forms! {
    iir_blur(H = 2560, W = 1536),
    fn(x: &Tensor<f32, 3, H, W>, a: f32) -> Tensor<f32, 3, H, W> {
        pass(pass(pass(pass(x.t(), a), a).t(), a), a)
    }

    #[morok(helper)]
    fn pass<M, N>(x: &Tensor<f32, 3, M, N>, a: f32) -> Tensor<f32, 3, M, N> {
        scan([3, M, N], |c, i| x[[c, i, 0]], |y, c, i, j| (1.0 - a) * y + a * x[[c, i, j]]).flip(2)
    }
}

forms! {
    bilateral_grid(H = 2560, W = 1536),
    fn(x: &Tensor<f32, H, W>) -> Tensor<f32, H, W> {
        let (gh, gw) = ((H - 1) / 8 + 6, (W - 1) / 8 + 6);
        let at = |i, j| x[[(i - 20).clamp(0, H - 1), (j - 20).clamp(0, W - 1)]].clamp(0.0, 1.0);
        let h = scatter_add([gh, gw, 16, 2], [gh, 8, gw, 8, 2], |i, p, j, q, c| {
            let v = at(8 * i + p, 8 * j + q);
            ([i, j, (v / 0.1 + 0.5) as i32 + 2, c], if c == 0 { v } else { 1.0 })
        });
        let taps = [1.0, 4.0, 6.0, 4.0, 1.0];
        let bz = tensor([gh, gw, 12, 2], |i, j, z, c| sum(|t| taps[t] * h[[i, j, z + t, c]]));
        let bx = tensor([gh, gw - 4, 12, 2], |i, j, z, c| sum(|t| taps[t] * bz[[i, j + t, z, c]]));
        let by = tensor([gh - 4, gw - 4, 12, 2], |i, j, z, c| sum(|t| taps[t] * bx[[i + t, j, z, c]]));
        tensor(|i, j| {
            let level = x[[i, j]].clamp(0.0, 1.0) / 0.1;
            let z = level as i32;
            let mix = |a, b, t| a + (b - a) * t;
            let row = |i, z, c| mix(by[[i, j / 8, z, c]], by[[i, j / 8 + 1, z, c]], (j % 8) as f32 / 8.0);
            let plane = |z, c| mix(row(i / 8, z, c), row(i / 8 + 1, z, c), (i % 8) as f32 / 8.0);
            let cube = |c| mix(plane(z, c), plane(z + 1, c), level - z as f32);
            cube(0) / cube(1)
        })
    }
}

// Each level of a pyramid is clamped at its own edge.
forms! {
    local_laplacian(H = 2560, W = 1536),
    fn(x: &Tensor<u16, 3, H, W>, alpha: f32, beta: f32) -> Tensor<u16, 3, H, W> {
        let remap = tensor([3585], |n| {
            let v = (n - 1792) as f32 / 256.0;
            alpha * v * (-v * v / 2.0).exp()
        })
        .contiguous();
        let f = x as f32 / 65535.0;
        let i0 = tensor([1, H, W], |_, i, j| {
            0.299 * f[[0, i, j]] + 0.587 * f[[1, i, j]] + 0.114 * f[[2, i, j]]
        });
        let g0 = tensor([8, H, W], |k, i, j| {
            let (g, l) = (i0[[0, i, j]], k as f32 * (1.0 / 7.0));
            beta * (g - l) + l + remap[((g * 7.0 * 256.0) as i32).clamp(0, 1792) as i64 - 256 * k + 1792]
        });
        let (g1, i1) = (down(g0), down(i0));
        let (g2, i2) = (down(g1), down(i1));
        let (g3, i3) = (down(g2), down(i2));
        let (g4, i4) = (down(g3), down(i3));
        let (g5, i5) = (down(g4), down(i4));
        let o5 = tensor([1, H / 2 / 2 / 2 / 2 / 2, W / 2 / 2 / 2 / 2 / 2], |_, i, j| {
            let l = i5[[0, i, j]] * 7.0;
            let k = (l as i32).clamp(0, 6);
            (1.0 - (l - k as f32)) * g5[[k, i, j]] + (l - k as f32) * g5[[k + 1, i, j]]
        });
        let o3 = level(i3, g3, g4, level(i4, g4, g5, o5));
        let o0 = level(i0, g0, g1, level(i1, g1, g2, level(i2, g2, g3, o3)));
        ((o0 * (f + 0.01) / (i0 + 0.01)).clamp(0.0, 1.0) * 65535.0) as u16
    }

    #[morok(helper)]
    fn down<K, M, N>(f: &Tensor<f32, K, M, N>) -> Tensor<f32, K, { M / 2 }, { N / 2 }> {
        let v = tensor([K, M / 2, N], |k, i, j| {
            (f[[k, (2 * i - 1).max(0), j]]
                + 3.0 * (f[[k, 2 * i, j]] + f[[k, 2 * i + 1, j]])
                + f[[k, (2 * i + 2).min(M - 1), j]])
                / 8.0
        });
        tensor(|k, i, j| {
            (v[[k, i, (2 * j - 1).max(0)]]
                + 3.0 * (v[[k, i, 2 * j]] + v[[k, i, 2 * j + 1]])
                + v[[k, i, (2 * j + 2).min(N - 1)]])
                / 8.0
        })
    }

    #[morok(helper)]
    fn up<K, M, N>(f: &Tensor<f32, K, M, N>, k: i64, i: i64, j: i64) -> f32 {
        let mix = |a, b, at| a + (b - a) * (((at % 2) * 2 + 1) as f32 / 4.0);
        let row = |i| mix(f[[k, i, ((j + 1) / 2).min(N - 1)]], f[[k, i, (j - 1).max(0) / 2]], j);
        mix(row(((i + 1) / 2).min(M - 1)), row((i - 1).max(0) / 2), i)
    }

    #[morok(helper)]
    fn level<M, N, P, Q>(
        gray: &Tensor<f32, 1, M, N>,
        fine: &Tensor<f32, 8, M, N>,
        coarse: &Tensor<f32, 8, P, Q>,
        below: &Tensor<f32, 1, P, Q>,
    ) -> Tensor<f32, 1, M, N> {
        tensor(|_, i, j| {
            let l = gray[[0, i, j]] * 7.0;
            let k = (l as i32).clamp(0, 6);
            let f = l - k as f32;
            let detail = |k| fine[[k, i, j]] - up(coarse, k as i64, i, j);
            up(below, 0, i, j) + (1.0 - f) * detail(k) + f * detail(k + 1)
        })
    }
}

forms! {
    rgb_gray(H = 2160, W = 3840),
    fn(x: &Tensor<u8, H, W, 3>) -> Tensor<u8, H, W> {
        tensor(|i, j| {
            ((77 * x[[i, j, 0]] as u16 + 150 * x[[i, j, 1]] as u16 + 29 * x[[i, j, 2]] as u16 + 128) >> 8) as u8
        })
    }
}

forms! {
    rgb_bgr(H = 2160, W = 3840),
    fn(x: &Tensor<u8, H, W, 3>) -> Tensor<u8, H, W, 3> {
        x.flip(2)
    }
}

forms! {
    rgb_ycc(H = 2160, W = 3840),
    fn(x: &Tensor<u8, H, W, 3>) -> Tensor<u8, H, W, 3> {
        let m = [[0.299, 0.587, 0.114], [0.5, -0.418688, -0.081312], [-0.168736, -0.331264, 0.5]];
        ((x as f32).matmul(m.t()) + [0.5, 128.5, 128.5]) as u8
    }
}

forms! {
    hwc_chw(H = 2160, W = 3840),
    fn(x: &Tensor<u8, H, W, 3>) -> Tensor<f32, 3, H, W> {
        x.permute([2, 0, 1]) as f32 * (1.0 / 255.0)
    }
}

forms! {
    resize(H = 2160, W = 3840; h = 1440, w = 2560),
    fn(x: &Tensor<u8, H, W, 3>) -> Tensor<u8, h, w, 3> {
        tensor(|i, j, c| {
            let place = |i, from, to| {
                let s = ((i as f32 + 0.5) * (from as f32 / to as f32) - 0.5).max(0.0);
                let a = (s as i64).min(from - 1);
                (a, (a + 1).min(from - 1), s - a as f32)
            };
            let ((i0, i1, u), (j0, j1, v)) = (place(i, H, h), place(j, W, w));
            let row = |i| x[[i, j0, c]] as f32 * (1.0 - v) + x[[i, j1, c]] as f32 * v;
            (row(i0) * (1.0 - u) + row(i1) * u + 0.5) as u8
        })
    }
}

forms! {
    half(H = 2160, W = 3840),
    fn(x: &Tensor<u8, H, W, 3>) -> Tensor<u8, { H / 2 }, { W / 2 }, 3> {
        tensor(|i, j, c| ((sum([2, 2], |p, q| x[[2 * i + p, 2 * j + q, c]] as u16) + 2) >> 2) as u8)
    }
}

forms! {
    gauss_rgb(H = 2160, W = 3840),
    fn(x: &Tensor<u8, H, W, 3>) -> Tensor<u8, H, W, 3> {
        let k = [1u16, 4, 6, 4, 1];
        let v = tensor([H, W, 3], |i, j, c| sum(|p| k[p] * x[[(i + p - 2).clamp(0, H - 1), j, c]] as u16));
        tensor(|i, j, c| ((sum(|q| k[q] * v[[i, (j + q - 2).clamp(0, W - 1), c]]) + 128) >> 8) as u8)
    }
}

forms! {
    gauss_gray(H = 2160, W = 3840),
    fn(x: &Tensor<u8, H, W>) -> Tensor<u8, H, W> {
        let k = [1u16, 4, 6, 4, 1];
        let v = tensor([H, W], |i, j| sum(|p| k[p] * x[[(i + p - 2).clamp(0, H - 1), j]] as u16));
        tensor(|i, j| ((sum(|q| k[q] * v[[i, (j + q - 2).clamp(0, W - 1)]]) + 128) >> 8) as u8)
    }
}

forms! {
    dilate(H = 2160, W = 3840),
    fn(x: &Tensor<u8, H, W>) -> Tensor<u8, H, W> {
        tensor([H, W], |i, j| max([3, 3], |p, q| x.get([i + p - 1, j + q - 1]).unwrap_or(0)))
    }
}

forms! {
    lut(H = 2160, W = 3840),
    fn(x: &Tensor<u8, H, W>, table: &Tensor<u8, 256>) -> Tensor<u8, H, W> {
        x.map(|v| table[v])
    }
}

forms! {
    integral(H = 2160, W = 3840),
    fn(x: &Tensor<u8, H, W>) -> Tensor<i32, H, W> {
        (x as i32).cumsum(1).cumsum(0)
    }
}
