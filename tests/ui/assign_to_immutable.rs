morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        let total = 0.0;
        total += x[0];
        *x = 0.0;
        total
    }
}

fn main() {}
