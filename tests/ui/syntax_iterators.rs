morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        let _ = x.iter().map(|v| v * v).sum::<f32>();
        let _ = x.sum::<f32>();
        (0..N).map(|k| x[k]).sum()
    }
}

fn main() {}
