morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        sum(|k| x[2 * k])
    }
}

fn main() {}
