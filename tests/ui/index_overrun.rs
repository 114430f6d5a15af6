morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
        tensor(|i| x[i + 1] - x[i])
    }
}

fn main() {}
