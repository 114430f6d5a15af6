morok::kernel! {
    fn f<N>(weights: &Tensor<f32, N>) -> f32 {
        wieghts.sum() + bias
    }
}

fn main() {}
