//! Plain loops on one thread, as peers. They write into existing storage, so they pay for no page faults.

use super::forms::Rival;
use crate::ours::overwriting;
use harness::values::Results;
use morok::Tensor;
use peers::Candidate;
use std::hint::black_box;

fn rival<'a>(call: Box<dyn Candidate + 'a>) -> Vec<Rival<'a>> {
    vec![Rival { name: "plain loop".to_owned(), call }]
}

fn writing<'a>(len: usize, write: impl Fn(&mut [f32]) + 'a) -> Vec<Rival<'a>> {
    rival(overwriting(Tensor::zeros([len]), move |result| write(result.as_mut_slice())))
}

pub fn points<'a>(p: &'a Tensor<f32>, m: &Tensor<f32>) -> Vec<Rival<'a>> {
    let m: [[f32; 3]; 3] = std::array::from_fn(|i| std::array::from_fn(|j| m[[i, j]]));
    writing(p.len(), move |result| {
        for (to, &[x, y, z]) in result.as_chunks_mut::<3>().0.iter_mut().zip(p.as_slice().as_chunks().0) {
            *to = std::array::from_fn(|j| x * m[0][j] + y * m[1][j] + z * m[2][j]);
        }
    })
}

pub fn rows<'a>(x: &'a Tensor<f32>, at: &'a Tensor<i64>) -> Vec<Rival<'a>> {
    let rows = x.as_slice().as_chunks::<3>().0;
    writing(3 * at.len(), move |result| {
        result.as_chunks_mut().0.iter_mut().zip(at.as_slice()).for_each(|(to, &at)| *to = rows[at as usize]);
    })
}

pub fn down_columns(x: &Tensor<f32>) -> Vec<Rival<'_>> {
    let width = x.shape()[1];
    writing(x.len(), move |result| {
        let mut above = &vec![0.0; width][..];
        for (sums, row) in result.chunks_exact_mut(width).zip(x.as_slice().chunks_exact(width)) {
            sums.iter_mut().zip(above.iter().zip(row)).for_each(|(sum, (above, x))| *sum = above + x);
            above = sums;
        }
    })
}

pub fn found(x: &Tensor<bool>) -> Vec<Rival<'_>> {
    // With no exit inside a chunk, its loop is vectorised.
    let any = || black_box(x.as_slice()).chunks(4096).any(|chunk| chunk.iter().fold(false, |any, x| any | x));
    rival(peers::candidate(any, |result| result.outputs()))
}
