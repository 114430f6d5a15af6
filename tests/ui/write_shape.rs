morok::kernel! {
    fn f<M, N>(y: &mut Tensor<f32, M, N>, x: &Tensor<f32, M>) {
        *y += x;
    }
}

fn main() {}
