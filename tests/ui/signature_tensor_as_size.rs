morok::kernel! {
    fn f(a: &Tensor<f32, b>, b: &Tensor<f32, 2>) {
    }
}

fn main() {}
