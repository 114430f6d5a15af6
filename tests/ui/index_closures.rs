morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        let _ = sum(x);
        let _ = max(x[0], x[1]);
        let _ = tensor([N], 0.0);
        let _ = argmax(|i, j| x[i] * x[j]);
        let _ = fold(N, 0.0, |acc| acc);
        x[0]
    }
}

fn main() {}
