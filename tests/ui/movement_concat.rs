morok::kernel! {
    fn f<M, N>(a: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        let _ = concat(0, [a, a.t()]);
        let _ = concat(0, [a, a.sum_axis(0)]);
        let _ = concat(0, a);
        a
    }
}

fn main() {}
