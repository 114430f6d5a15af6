morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        if x[0] { 1.0 } else { 0.0 }
    }
}

fn main() {}
