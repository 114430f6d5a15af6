morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
        x.narrow(0, 1, N - 1)
    }
}

fn main() {}
