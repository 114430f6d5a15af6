morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
        let y: Tensor<f32, N, 1> = x;
        x
    }
}

fn main() {}
