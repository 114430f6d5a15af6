morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        let mut total = 0.0;
        for v in x {
            total += v;
        }
        for _ in (0..4).step_by(0) {}
        total
    }
}

fn main() {}
