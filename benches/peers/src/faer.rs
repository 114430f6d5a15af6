//! The products in faer, on its own column-major matrices.

use crate::{Candidate, Input, candidate};
use faer::Mat;

/// A vector becomes one column.
fn matrix(input: &Input) -> Mat<f32> {
    let columns = input.shape.get(1).copied().unwrap_or(1);
    Mat::from_fn(input.shape[0], columns, |i, j| input.values[i * columns + j])
}

pub fn prepare(workload: &str, inputs: &[Input]) -> Option<Box<dyn Candidate>> {
    matches!(workload, "matvec" | "matmul" | "matmul_odd").then(|| {
        let (a, b) = (matrix(&inputs[0]), matrix(&inputs[1]));
        candidate(
            move || &a * &b,
            |c| vec![c.row_iter().flat_map(|row| row.iter().map(|&x| f64::from(x))).collect()],
        )
    })
}
