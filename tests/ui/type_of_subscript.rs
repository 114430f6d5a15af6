morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        x[x[0]] + x[x]
    }
}

fn main() {}
