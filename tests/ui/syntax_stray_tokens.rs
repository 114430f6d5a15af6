morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        let _ = [0.0; 2, 3];
        let _ = x.1e3;
        for k 0..3 {}
        x[0]
    }

    + fn g() {}
}

fn main() {}
