morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>, y: &Tensor<f64, N>) -> Tensor<f32, N> {
        x + y
    }
}

fn main() {}
