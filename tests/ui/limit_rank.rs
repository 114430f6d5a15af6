morok::kernel! {
    fn f(x: &Tensor<f32, 1, 1, 1, 1, 1, 1, 1, 1, 1>) {
    }

    fn g(x: &Tensor<f32, 1, 1, 1, 1, 1, 1, 1, 1>) {
        let _ = x.unsqueeze(0);
    }
}

fn main() {}
