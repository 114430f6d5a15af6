morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
        let _ = x as bool;
        x as Tensor<f32, N>
    }
}

fn main() {}
