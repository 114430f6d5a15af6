morok::kernel! {
    fn square(v: f32) -> f32 {
        v * v
    }

    fn f<N>(x: &Tensor<f32, N>) -> Tensor<f32, N> {
        x.map(square) + square
    }
}

fn main() {}
