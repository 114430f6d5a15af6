morok::kernel! {
    fn f(x: &Tensor<f32, 2, 3>) {
        let _ = x.reshape([4, 2]);
        let _ = x.squeeze(0);
        let _ = x.broadcast([3, 2]);
    }
}

fn main() {}
