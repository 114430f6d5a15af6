//! Kernels whose results show where each element was taken from, or put.

use morok::Tensor;

morok::kernel!(
    pub fn twice<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        x * 2.0
    }

    pub fn add_places<M, N>(x: &mut Tensor<f32, M, N>) {
        *x += tensor([M, N], |i, j| (1000 * i + j) as f32);
    }

    pub fn running_sum<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
        x.cumsum(0)
    }
);

/// A different number for each place.
pub fn element(i: usize, j: usize) -> f32 {
    (100 * i + j) as f32 + 0.5
}

/// What `add_places` adds.
pub fn place(i: usize, j: usize) -> f32 {
    (1000 * i + j) as f32
}

/// What `twice` must give for a matrix.
pub fn doubled(rows: usize, columns: usize, matrix: impl Fn(usize, usize) -> f32) -> Tensor<f32> {
    Tensor::from_fn([rows, columns], |[i, j]| 2.0 * matrix(i, j))
}
