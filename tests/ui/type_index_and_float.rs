morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
        tensor(|i| i * x[i])
    }
}

fn main() {}
