//! The workloads as plain loops in `f64`, which every candidate must agree with.

use peers::{Input, Outputs};

fn wide(values: &[f32]) -> impl Iterator<Item = f64> + Clone {
    values.iter().map(|&x| x.into())
}

/// The runs along the last axis.
fn rows(input: &Input) -> std::slice::ChunksExact<'_, f32> {
    input.values.chunks_exact(input.shape[input.shape.len() - 1])
}

/// Every index of a shape, in row-major order.
fn indices<const RANK: usize>(shape: [usize; RANK]) -> impl Iterator<Item = [usize; RANK]> {
    (0..shape.iter().product()).map(move |mut flat: usize| {
        let mut index = shape;
        for axis in (0..RANK).rev() {
            (flat, index[axis]) = (flat / shape[axis], flat % shape[axis]);
        }
        index
    })
}

fn at<const RANK: usize>(input: &Input, index: [usize; RANK]) -> f64 {
    input.values[index.iter().zip(&input.shape).fold(0, |flat, (i, size)| flat * size + i)].into()
}

fn shape<const RANK: usize>(input: &Input) -> [usize; RANK] {
    input.shape[..].try_into().expect("the workload has this rank")
}

/// The sum of rows of `len` elements, each times its weight.
fn combine(weights: impl Iterator<Item = f64>, rows: &[f32], len: usize) -> Vec<f64> {
    let mut sums = vec![0.0; len];
    for (weight, row) in weights.zip(rows.chunks_exact(len)) {
        sums.iter_mut().zip(wide(row)).for_each(|(sum, x)| *sum += weight * x);
    }
    sums
}

fn gelu(x: f64) -> f64 {
    0.5 * x * (1.0 + (std::f64::consts::FRAC_2_PI.sqrt() * (x + 0.044715 * x * x * x)).tanh())
}

/// The inputs are too small for `exp` to overflow.
fn softmax_of(scores: impl Iterator<Item = f64>) -> impl Iterator<Item = f64> {
    let exponentials: Vec<_> = scores.map(f64::exp).collect();
    let total: f64 = exponentials.iter().sum();
    exponentials.into_iter().map(move |e| e / total)
}

pub fn add(x: &[Input]) -> Outputs {
    vec![wide(&x[0].values).zip(wide(&x[1].values)).map(|(a, b)| a + b).collect()]
}

pub fn gelu_chain(x: &[Input]) -> Outputs {
    vec![indices(shape::<1>(&x[0])).map(|i| gelu(at(&x[0], i) * at(&x[1], i) + at(&x[2], i))).collect()]
}

pub fn moments(x: &[Input]) -> Outputs {
    vec![vec![wide(&x[0].values).sum()], vec![wide(&x[0].values).map(|a| a * a).sum()]]
}

pub fn two_writes(x: &[Input]) -> Outputs {
    let a = wide(&x[0].values);
    vec![a.clone().map(|a| a + 1.0).collect(), a.map(|a| a * 2.0).collect()]
}

pub fn column_sum(x: &[Input]) -> Outputs {
    vec![combine(std::iter::repeat(1.0), &x[0].values, x[0].shape[1])]
}

pub fn transpose(x: &[Input]) -> Outputs {
    let [m, n] = shape(&x[0]);
    vec![indices([n, m]).map(|[j, i]| at(&x[0], [i, j])).collect()]
}

pub fn softmax(x: &[Input]) -> Outputs {
    vec![rows(&x[0]).flat_map(|row| softmax_of(wide(row))).collect()]
}

pub fn layernorm(x: &[Input]) -> Outputs {
    let normalised = rows(&x[0]).flat_map(|row| {
        let mean = wide(row).sum::<f64>() / row.len() as f64;
        let variance = wide(row).map(|v| (v - mean).powi(2)).sum::<f64>() / row.len() as f64;
        let scale = move |(j, v)| (v - mean) / (variance + 1e-5).sqrt() * at(&x[1], [j]) + at(&x[2], [j]);
        wide(row).enumerate().map(scale)
    });
    vec![normalised.collect()]
}

pub fn blur(x: &[Input]) -> Outputs {
    let [h, w] = shape(&x[0]);
    let mean =
        |[i, j]: [usize; 2]| indices([3, 3]).map(|[p, q]| at(&x[0], [i + p, j + q])).sum::<f64>() / 9.0;
    vec![indices([h - 2, w - 2]).map(mean).collect()]
}

/// A vector on the right counts as one column.
pub fn matmul(x: &[Input]) -> Outputs {
    let columns = x[1].shape.get(1).copied().unwrap_or(1);
    vec![rows(&x[0]).flat_map(|row| combine(wide(row), &x[1].values, columns)).collect()]
}

pub fn linear_gelu(x: &[Input]) -> Outputs {
    vec![matmul(x)[0].iter().zip(wide(&x[2].values).cycle()).map(|(y, bias)| gelu(y + bias)).collect()]
}

pub fn attention(x: &[Input]) -> Outputs {
    let [_, _, tokens, depth] = shape(&x[0]);
    let attended = rows(&x[0]).enumerate().flat_map(|(row, query)| {
        let visible = (row - row % tokens) * depth..(row + 1) * depth;
        let score = |key| wide(query).zip(wide(key)).map(|(q, k)| q * k).sum::<f64>() / (depth as f64).sqrt();
        let weights = softmax_of(x[1].values[visible.clone()].chunks_exact(depth).map(score));
        combine(weights, &x[2].values[visible], depth)
    });
    vec![attended.collect()]
}

pub fn conv_relu(x: &[Input]) -> Outputs {
    let [batch, channels, h, w] = shape(&x[0]);
    let pixel = |[b, o, i, j]: [usize; 4]| {
        let mut sum = 0.0;
        for [p, q] in
            indices([3, 3]).filter(|[p, q]| (1..=h).contains(&(i + p)) && (1..=w).contains(&(j + q)))
        {
            for c in 0..channels {
                sum += at(&x[0], [b, c, i + p - 1, j + q - 1]) * at(&x[1], [o, c, p, q]);
            }
        }
        f64::max(sum, 0.0)
    };
    vec![indices([batch, x[1].shape[0], h, w]).map(pixel).collect()]
}

pub fn nearest(x: &[Input]) -> Outputs {
    let closest = |point| {
        let distance = |centre| wide(point).zip(wide(centre)).map(|(p, c)| (p - c).powi(2)).sum::<f64>();
        rows(&x[1])
            .map(distance)
            .enumerate()
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(0.0, |(c, _)| c as f64)
    };
    vec![rows(&x[0]).map(closest).collect()]
}

pub fn nbody(x: &[Input]) -> Outputs {
    let [_, bodies] = shape(&x[0]);
    let pull = |axis: usize, i, j| {
        let d = [0, 1, 2].map(|a| at(&x[0], [a, j]) - at(&x[0], [a, i]));
        let r2 = d.iter().map(|d| d * d).sum::<f64>() + 0.01;
        d[axis] * at(&x[1], [j]) / (r2 * r2.sqrt())
    };
    vec![indices([3, bodies]).map(|[axis, i]| (0..bodies).map(|j| pull(axis, i, j)).sum()).collect()]
}
