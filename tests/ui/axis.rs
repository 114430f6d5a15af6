morok::kernel! {
    fn f<M, N>(a: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        let _ = a.sum_axis(2);
        let _ = a.flip(N);
        let _ = a.sum(1);
        let _ = a.permute([0, 0]);
        let _ = a.sum_axis(0).t();
        a
    }
}

fn main() {}
