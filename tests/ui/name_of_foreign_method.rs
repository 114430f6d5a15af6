morok::kernel! {
    fn f<M, N>(a: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        let _ = a.len();
        let _ = a.dot(a);
        let _ = a.transpose();
        let _ = a.log();
        let _ = a.clip(0.0, 1.0);
        let _ = a.mapv(|v| v);
        let _ = a.product();
        let _ = a.flatten();
        let _ = a.row(0);
        let _ = a.astype();
        let _ = a.select(a);
        let _ = a.unwrap_or(0.0);
        a
    }
}

fn main() {}
