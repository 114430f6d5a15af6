//! The kernels that several of these tests call.

morok::kernel!(
    pub fn add<M, N>(a: &Tensor<f32, M, N>, b: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        a + b
    }

    pub fn double<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
        x * 2.0
    }

    pub fn total<N>(x: &Tensor<f32, N>) -> f32 {
        x.sum()
    }

    pub fn matmul<M, K, N>(a: &Tensor<f32, M, K>, b: &Tensor<f32, K, N>) -> Tensor<f32, M, N> {
        tensor(|i, j| sum(|k| a[[i, k]] * b[[k, j]]))
    }

    pub fn softmax<M, N>(x: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        x.softmax(1)
    }

    pub fn axpy<N>(y: &mut Tensor<f32, N>, a: f32, x: &Tensor<f32, N>) {
        *y += a * x;
    }

    pub fn divide<N>(y: &mut Tensor<i32, N>, by: &Tensor<i32, N>) {
        *y /= by;
    }

    pub fn summary<N>(x: &Tensor<f32, N>) -> (Tensor<f32, N>, f32, [f32; 2]) {
        (x + 1.0, x.sum(), [x.min(), x.max()])
    }
);
