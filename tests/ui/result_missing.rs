morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        x.sum();
    }

    fn g<N>(x: &Tensor<f32, N>) {
        x.sum()
    }

    fn h<N>(x: &Tensor<f32, N>) -> f32 {
        let _ = x;
    }
}

fn main() {}
