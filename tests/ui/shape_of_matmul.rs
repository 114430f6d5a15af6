morok::kernel! {
    fn f<M, K, N>(a: &Tensor<f32, M, K>, b: &Tensor<f32, N, K>, c: &Tensor<f32, 2, K, K>, d: &Tensor<f32, 3, K, K>) {
        let _ = a.matmul(b);
        let _ = a.matmul(2.0);
        let _ = c.matmul(d);
    }
}

fn main() {}
