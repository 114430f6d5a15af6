morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        let (a, b) = (x, x, x);
        let pair = (a, b);
        let _ = (1, 2).2;
        (x[0], x[1]) + 1.0
    }
}

fn main() {}
