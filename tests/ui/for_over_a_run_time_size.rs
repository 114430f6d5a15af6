morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        let mut total = 0.0;
        for k in 0..N {
            total += x[k];
        }
        total
    }
}

fn main() {}
