morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
        let _ = x.get([0]);
        tensor(|i| x.get([i - 1]).unwrap_or(0) + x[i])
    }
}

fn main() {}
