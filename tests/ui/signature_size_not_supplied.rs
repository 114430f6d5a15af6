morok::kernel! {
    fn f<N>(x: &Tensor<f32, { N + 1 }>) -> f32 {
        x.sum()
    }
}

fn main() {}
