morok::kernel! {
    fn dot<K>(a: &Tensor<f32, K>, b: &Tensor<f32, K>) -> f32 {
        sum(|k| a[k] * b[k])
    }

    fn f<M, N>(a: &Tensor<f32, M, N>, x: &Tensor<f32, N>, y: &Tensor<f32, M>) {
        let twice = |v| v * 2.0;
        let _ = dot(x);
        let _ = dot(a, x);
        let _ = dot(x, y);
        let _ = dot::<4>(x, x);
        let _ = twice(x, x);
    }
}

fn main() {}
