morok::kernel! {
    fn f(x: &Tensor<f32, 8>) {
        let _ = x.narrow(0, 4, 6);
        let _ = x.narrow(0, 4);
        let _ = x.step_by(0, 0);
    }
}

fn main() {}
