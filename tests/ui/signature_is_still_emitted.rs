morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
        x + unknown
    }
}

fn main() {
    let y: morok::Tensor<f32> = f(&[1.0f32]).unwrap();
    f::into(&mut [0.0f32], &y).unwrap();
}
