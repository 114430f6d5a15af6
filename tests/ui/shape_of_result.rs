morok::kernel! {
    fn f<M, N>(a: &Tensor<f32, M, N>) -> Tensor<f32, N, M> {
        a
    }

    fn g<N>(x: &Tensor<f32, N>) -> f32 {
        x
    }

    fn h<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
        0.0
    }

    fn k<M, N>(a: &Tensor<f32, M, N>) -> Tensor<f32, M> {
        a.sum_keepdim(1)
    }
}

fn main() {}
