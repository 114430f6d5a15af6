morok::kernel! {
    fn f<M, N>(a: &Tensor<f32, M, N>) -> Tensor<f32, M, N> {
        tensor([M, N], |i, j| a * 2.0)
    }
}

fn main() {}
