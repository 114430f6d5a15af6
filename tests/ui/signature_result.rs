morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> &Tensor<f32, N> {
        x
    }

    fn g<N>(x: &Tensor<f32, N>) -> usize {
        N
    }
}

fn main() {}
