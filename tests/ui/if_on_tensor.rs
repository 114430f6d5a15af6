morok::kernel! {
    fn f<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
        if x > 0.0 { x } else { -x }
    }
}

fn main() {}
