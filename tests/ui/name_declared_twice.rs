morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>, x: f32) -> f32 {
        sum([2, 2], |k, k| x)
    }
}

fn main() {}
