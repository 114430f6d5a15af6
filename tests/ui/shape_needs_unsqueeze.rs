morok::kernel! {
    fn f<M, N>(a: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        a - a.max_axis(1)
    }
}

fn main() {}
