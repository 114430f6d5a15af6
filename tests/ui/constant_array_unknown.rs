morok::kernel! {
    const TABLE: [f32; 2] = std::convert::identity([1.0, 2.0]);

    fn f<N>(x: &Tensor<f32, N>) -> f32 {
        x[0] * TABLE[1]
    }
}

fn main() {}
