morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        let _ = f32::from(1u8);
        let _ = Tensor::zeros([3]);
        let _ = std::cmp::max(1, 2);
        x[0]
    }
}

fn main() {}
