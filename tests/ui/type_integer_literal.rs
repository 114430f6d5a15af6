morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
        x * 2
    }
}

fn main() {}
