morok::kernel! {
    #[morok(helper)]
    fn third<N>(x: &Tensor<f32, N>) -> f32 {
        x[2]
    }

    fn f(x: &Tensor<f32, 2>) -> f32 {
        third(x)
    }
}

fn main() {}
