//! The kernels that several of these tests call.

morok::kernel!(
    pub fn add<M, N>(a: &Tensor<i32, M, N>, b: &Tensor<i32, M, N>) -> Tensor<i32, M, N> {
        a + b
    }

    /// It saves what it overwrites, and so has a temporary.
    pub fn divide<M, N>(y: &mut Tensor<i32, M, N>, by: &Tensor<i32, M, N>) {
        *y /= by;
    }

    pub fn total_of<M, N>(x: &Tensor<i32, M, N>) -> i32 {
        x.sum()
    }
);
