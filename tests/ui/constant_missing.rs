morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        x[0] * EPS
    }
}

fn main() {}
