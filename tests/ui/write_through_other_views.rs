morok::kernel! {
    fn f<N>(y: &mut Tensor<f32, N>, x: &Tensor<f32, N>) {
        *y.reshape([N, 1]) = 0.0;
        *(y + x) = 0.0;
    }
}

fn main() {}
