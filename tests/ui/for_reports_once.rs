morok::kernel! {
    fn f(x: &Tensor<f32, 4>) -> f32 {
        let mut total = 0.0;
        for k in 0..8 {
            total += x[k];
        }
        total
    }
}

fn main() {}
