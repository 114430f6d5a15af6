morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        let _ = None;
        x.shape
    }
}

fn main() {}
