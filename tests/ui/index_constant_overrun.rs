morok::kernel! {
    fn f(x: &Tensor<f32, 4>, at: &Tensor<u8>) -> f32 {
        x[4] + x[-1] + x[at as i64 + 4]
    }
}

fn main() {}
