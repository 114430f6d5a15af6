morok::kernel! {
    fn f<T: Copy>(x: f32) -> f32 {
        x
    }

    fn g<const S: f32>(x: f32) -> f32 {
        x
    }

    fn h<N>(x: &Tensor<f32, N>) -> f32 where N: Sized {
        x[0]
    }
}

fn main() {}
