morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f64 {
        x.sum()
    }
}

fn main() {}
