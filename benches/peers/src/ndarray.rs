//! The workloads in ndarray, with its parallel `Zip` wherever that fits. It has no convolution.

use crate::{Candidate, Input, Outputs, candidate};
use ndarray::prelude::*;
use ndarray::{Ix1, Ix2, Ix4, Zip};

fn array<D: Dimension>(input: &Input) -> Array<f32, D> {
    let array = Array::from_shape_vec(input.shape.clone(), input.values.clone());
    array.and_then(Array::into_dimensionality).expect("the workload has this rank")
}

fn read<T: Copy + Into<f64>, D: Dimension>(array: Array<T, D>) -> Outputs {
    vec![array.iter().map(|&x| x.into()).collect()]
}

pub fn prepare(workload: &str, inputs: &[Input]) -> Option<Box<dyn Candidate>> {
    macro_rules! on {
        ($($name:ident: $rank:ty),* => $body:expr, $read:expr) => {{
            let mut inputs = inputs.iter();
            $(let $name = array::<$rank>(inputs.next()?);)*
            candidate(move || $body, $read)
        }};
    }

    Some(match workload {
        "add" => on!(a: Ix2, b: Ix2 => &a + &b, read),
        "gelu_chain" => on!(a: Ix1, b: Ix1, c: Ix1 => gelu_chain(&a, &b, &c), read),
        "moments" => {
            let a = array::<Ix1>(&inputs[0]).mapv(f64::from);
            candidate(move || (a.sum(), a.dot(&a)), |(sum, squares)| vec![vec![sum], vec![squares]])
        }
        "two_writes" => on!(a: Ix1 => two_writes(&a), |[x, y]| [read(x), read(y)].concat()),
        "column_sum" => on!(a: Ix2 => a.sum_axis(Axis(0)), read),
        "transpose" => on!(a: Ix2 => a.t().as_standard_layout().into_owned(), read),
        "softmax" => on!(x: Ix2 => by_rows(x.clone(), softmax), read),
        "layernorm" => on!(x: Ix2, g: Ix1, b: Ix1 => by_rows(x.clone(), |row| layernorm(row, &g, &b)), read),
        "blur" => on!(x: Ix2 => blur(&x), read),
        "matvec" => on!(a: Ix2, x: Ix1 => Zip::from(a.rows()).par_map_collect(|row| row.dot(&x)), read),
        "matmul" | "matmul_odd" => on!(a: Ix2, b: Ix2 => a.dot(&b), read),
        "linear_gelu" => on!(x: Ix2, w: Ix2, bias: Ix1 => linear_gelu(&x, &w, &bias), read),
        "attention" => on!(q: Ix4, k: Ix4, v: Ix4 => attention(&q, &k, &v), read),
        "nearest" => on!(points: Ix2, centres: Ix2 => nearest(&points, &centres), read),
        "nbody" => on!(p: Ix2, mass: Ix1 => nbody(&p, &mass), read),
        _ => return None,
    })
}

fn gelu(x: f32) -> f32 {
    0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044715 * x * x * x)).tanh())
}

fn gelu_chain(a: &Array1<f32>, b: &Array1<f32>, c: &Array1<f32>) -> Array1<f32> {
    Zip::from(a).and(b).and(c).par_map_collect(|a, b, c| gelu(a * b + c))
}

fn two_writes(a: &Array1<f32>) -> [Array1<f32>; 2] {
    [Zip::from(a).par_map_collect(|a| a + 1.0), Zip::from(a).par_map_collect(|a| a * 2.0)]
}

fn by_rows(mut x: Array2<f32>, update: impl Fn(ArrayViewMut1<f32>) + Send + Sync) -> Array2<f32> {
    Zip::from(x.rows_mut()).par_for_each(update);
    x
}

fn softmax(mut row: ArrayViewMut1<f32>) {
    let max = row.fold(f32::NEG_INFINITY, |max, &x| max.max(x));
    row.mapv_inplace(|x| (x - max).exp());
    row /= row.sum();
}

fn layernorm(mut row: ArrayViewMut1<f32>, gain: &Array1<f32>, bias: &Array1<f32>) {
    row -= row.sum() / row.len() as f32;
    let scale = (row.dot(&row) / row.len() as f32 + 1e-5).sqrt().recip();
    Zip::from(row).and(gain).and(bias).for_each(|x, gain, bias| *x = *x * scale * gain + bias);
}

#[allow(clippy::reversed_empty_ranges, reason = "in `s!`, a negative end counts from the back")]
fn blur(x: &Array2<f32>) -> Array2<f32> {
    let mean = |[a, b, c]: [ArrayView2<f32>; 3]| {
        Zip::from(a).and(b).and(c).par_map_collect(|a, b, c| (a + b + c) / 3.0)
    };
    let h = mean([x.slice(s![.., ..-2]), x.slice(s![.., 1..-1]), x.slice(s![.., 2..])]);
    mean([h.slice(s![..-2, ..]), h.slice(s![1..-1, ..]), h.slice(s![2.., ..])])
}

fn linear_gelu(x: &Array2<f32>, w: &Array2<f32>, bias: &Array1<f32>) -> Array2<f32> {
    let mut y = x.dot(w) + bias;
    y.par_mapv_inplace(gelu);
    y
}

fn attention(q: &Array4<f32>, k: &Array4<f32>, v: &Array4<f32>) -> Array4<f32> {
    let (batches, heads, _, depth) = q.dim();
    let mut out = Array4::zeros(q.dim());
    for (b, h) in ndarray::indices((batches, heads)) {
        let head = s![b, h, .., ..];
        let mut scores = q.slice(head).dot(&k.slice(head).t()) / (depth as f32).sqrt();
        Zip::indexed(scores.rows_mut()).par_for_each(|i, row| {
            let (past, mut future) = row.split_at(Axis(0), i + 1);
            softmax(past);
            future.fill(0.0);
        });
        out.slice_mut(head).assign(&scores.dot(&v.slice(head)));
    }
    out
}

fn nearest(points: &Array2<f32>, centres: &Array2<f32>) -> Array1<u32> {
    Zip::from(points.rows()).par_map_collect(|point| {
        let distance = |centre| Zip::from(point).and(centre).fold(0.0, |sum, p, c| sum + (p - c) * (p - c));
        let distances = (0..).zip(centres.rows().into_iter().map(distance));
        distances.min_by(|a, b| f32::total_cmp(&a.1, &b.1)).map_or(0, |(index, _)| index)
    })
}

fn nbody(p: &Array2<f32>, mass: &Array1<f32>) -> Array2<f32> {
    let mut out = Array2::zeros(p.dim());
    Zip::from(out.columns_mut()).and(p.columns()).par_for_each(|mut force, body| {
        let d = p - &body.insert_axis(Axis(1));
        let r2 = (&d * &d).sum_axis(Axis(0)) + 0.01;
        force.assign(&d.dot(&(mass / r2.mapv(|r2| r2 * r2.sqrt()))));
    });
    out
}
