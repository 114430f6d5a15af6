morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        return x[0];
    }
}

fn main() {}
