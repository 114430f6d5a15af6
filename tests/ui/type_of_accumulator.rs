morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        let _ = fold(N, x, |acc, k| acc + x[k]);
        fold(N, 0, |acc, k| x[k])
    }
}

fn main() {}
