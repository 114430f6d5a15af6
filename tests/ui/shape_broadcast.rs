morok::kernel! {
    fn f(x: &Tensor<f32, 64, 32>, bias: &Tensor<f32, 64, 16>) -> Tensor<f32, 64, 32> {
        x + bias
    }
}

fn main() {}
