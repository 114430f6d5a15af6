morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        x[0] * std::f64::consts::PI
    }
}

fn main() {}
