morok::kernel! {
    fn f<M, N>(a: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        let _ = a[0, 1];
        a
    }
}

fn main() {}
