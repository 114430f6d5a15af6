morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> [f32; N] {
        x
    }
}

fn main() {}
