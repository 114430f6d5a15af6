morok::kernel! {
    fn f<M, N>(a: &Tensor<f32, M, N>, b: &Tensor<f32, N, M>) -> Tensor<f32, M, N> {
        a * b
    }
}

fn main() {}
