morok::kernel! {
    fn f<N>(y: &mut Tensor<f32, N>, x: &Tensor<f32, N>) {
        let _ = select(x > 0.0, { *y = x; 1.0 }, 0.0);
    }
}

fn main() {}
