morok::kernel! {
    fn f<M, N>(a: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        let _ = a.pad([(1, 1)], 0.0);
        let _ = a.pad([1, 1], 0.0);
        let _ = a.pad([(1, 1), (1, 1)], a);
        a
    }
}

fn main() {}
