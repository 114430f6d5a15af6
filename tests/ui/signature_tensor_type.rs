morok::kernel! {
    fn f<N>(a: &Tensor, b: &Tensor<usize, N>, c: &Tensor<f32, N - 1>, d: &[f32]) {
    }
}

fn main() {}
