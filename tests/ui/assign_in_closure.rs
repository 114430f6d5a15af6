morok::kernel! {
    fn f<N>(y: &mut Tensor<f32, N>, x: &Tensor<f32, N>) {
        let mut count = 0;
        let _ = sum(|k| {
            count += 1;
            y[k] = 0.0;
            x[k]
        });
    }
}

fn main() {}
